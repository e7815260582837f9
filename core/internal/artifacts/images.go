package artifacts

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/config"
	"kube-aws/core/shared/yamltree"
	"kube-aws/stack"
)

// Image is a container image.
type Image struct {
	// Name is its key in images.overrides. A user's own image has none.
	Name string `json:"name,omitempty"`
	// Publisher is its original reference. For a user's own image, it is the same as Reference.
	Publisher string `json:"publisher"`
	// Reference is what the rendered files call it.
	Reference string `json:"reference"`
	// Location is where nodes look first: at the first of its registry's mirrors, or else at Reference.
	Location string `json:"location"`
	// Files are those under rendered/ that name it.
	Files []string `json:"files"`
}

var (
	documentStart = regexp.MustCompile(`(?m)^---\s`)
	sandboxImage  = regexp.MustCompile(`(?m)^\s*sandbox(?:_image)?\s*=\s*["']([^"']+)`)
	// reference matches only what a shell reads as one plain word, and what holds no login.
	reference = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:/-]*(@sha[0-9]+:[A-Za-z0-9]+)?$`)
)

// images reads the rendered files, and so covers the user's manifests and replaced files too.
func images(c *config.Cluster, rendered stack.Rendered) (found []Image, warnings []string) {
	files := map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(rendered)) {
		named, err := imagesIn(file, rendered[file])
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("the list may lack images of %s: %v", file, err))
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(named.partial))) {
			warnings = append(warnings, fmt.Sprintf(
				"%s names %q, which may be an image but has no tag, so the list leaves it out", file, name))
		}
		for _, image := range named.images {
			if reference.MatchString(image) {
				files[image] = append(files[image], file)
			} else {
				warnings = append(warnings, fmt.Sprintf(
					"%s names %q, which is no image, so the list leaves it out", file, image))
			}
		}
	}
	for _, image := range slices.Sorted(maps.Keys(files)) {
		name, publisher := c.ImageOrigin(image)
		found = append(found, Image{
			Name:      name,
			Publisher: publisher,
			Reference: image,
			Location:  mirrored(c, image),
			Files:     slices.Compact(files[image]),
		})
	}
	return found, warnings
}

// mirrored returns an image's reference at the first mirror that containerd asks.
// It returns the image unchanged if there is no mirror, or if no reference can express the mirror's path.
func mirrored(c *config.Cluster, image string) string {
	const hub = "docker.io"
	host, repository, hasSlash := strings.Cut(image, "/")
	if !hasSlash || !strings.ContainsAny(host, ".:") && host != "localhost" {
		host, repository = hub, image
	}
	if host == hub && !strings.Contains(repository, "/") {
		repository = "library/" + repository
	}
	mirrors := c.RegistryMirrors(host)
	if len(mirrors) == 0 {
		return image
	}
	_, address, _ := strings.Cut(mirrors[0].URL, "://")
	server, folder, _ := strings.Cut(address, "/")
	project, isAPIPath := strings.CutPrefix(folder+"/", "v2/")
	switch {
	case folder == "":
		return server + "/" + repository
	case isAPIPath:
		return server + "/" + project + repository
	}
	return image
}

func imagesIn(file string, content []byte) (named mentions, err error) {
	if strings.HasSuffix(file, "/etc/containerd/config.toml") {
		for _, match := range sandboxImage.FindAllSubmatch(content, -1) {
			named.images = append(named.images, string(match[1]))
		}
		return named, nil
	}
	if strings.Contains(file, "/etc/systemd/system/") {
		named.text(string(content))
		return named, nil
	}
	isAddon := strings.HasPrefix(file, stack.AddonsTree) && path.Base(file) != ".gitignore"
	if !isAddon && !strings.HasSuffix(path.Dir(file), "/etc/kubernetes/manifests") {
		return named, nil
	}
	documents, err := readableDocuments(content)
	for _, root := range documents {
		named.node("", root, false)
	}
	return named, err
}

// readableDocuments returns the documents that parse, even with an error.
// The kubelet runs a static pod whatever follows it in the file.
func readableDocuments(content []byte) ([]*yaml.Node, error) {
	documents, err := yamltree.Documents(content)
	if err != nil {
		for _, text := range documentStart.Split(string(content), -1) {
			roots, _ := yamltree.Documents([]byte(text)) // err has the first fault, with its line in the file
			documents = append(documents, roots...)
		}
	}
	return documents, err
}

func resolved(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }
