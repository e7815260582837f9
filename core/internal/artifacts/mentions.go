package artifacts

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/shared/yamltree"
)

// mentions are the images that a file names. Operators take the images of the pods that they start from arguments,
// variables and custom resources, which have no schema here, so those images are recognised by their form.
type mentions struct {
	// images are those of containers, and whatever else is clearly an image.
	images []string
	// partial may be images, but lack the tag that a program will add.
	partial []string
}

const (
	repositoryPath = `[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*`
	registryHost   = `[a-z0-9-]+((\.[a-z0-9-]+)*\.[a-z]+(:[0-9]+)?|(\.[a-z0-9-]+)*:[0-9]+)`
	digest         = `@sha256:[0-9a-f]{64}`
	anyTag         = `:\w[\w.-]*`
	// versionTag tells an image from a taint such as example.com/gpu:NoSchedule.
	versionTag = `:([\w.-]*[0-9][\w.-]*|latest|stable|main|master)`
)

var (
	// evident is an image wherever it stands, and tagged is one under a name that says so.
	evident = regexp.MustCompile(`^` + registryHost + `/` + repositoryPath +
		`(` + versionTag + `|(` + anyTag + `)?` + digest + `)$`)
	tagged = regexp.MustCompile(`^(` + registryHost + `/)?` + repositoryPath +
		`(` + anyTag + `|(` + anyTag + `)?` + digest + `)$`)
	untagged = regexp.MustCompile(`^(` + registryHost + `/)?` + repositoryPath + `$`)
	// imageKey matches the name of a key, flag or variable whose value is an image.
	imageKey = regexp.MustCompile(`(?i)image([-_]?(name|ref|reference|repo|repository))?$|^RELATED_IMAGE_`)
)

// node reads the value of a key. Outside a spec, a bare word under the key image is more likely a picture.
func (m *mentions) node(name string, node *yaml.Node, inSpec bool) {
	switch node = resolved(node); node.Kind {
	case yaml.ScalarNode:
		m.value(name, node.Value, inSpec)
	case yaml.SequenceNode:
		m.list(name, node, inSpec)
	case yaml.MappingNode:
		m.mapping(name, node, inSpec)
	}
}

func (m *mentions) mapping(name string, mapping *yaml.Node, inSpec bool) {
	switch kind := yamltree.Value(mapping, "kind"); {
	case kind == "Secret": // its content must not be printed
	case kind == "CustomResourceDefinition":
		m.defaults(mapping)
	case imageKey.MatchString(name) && joinedImage(mapping) != "":
		m.value(name, joinedImage(mapping), inSpec)
	default:
		for key, value := range yamltree.Pairs(mapping) {
			if key.Value == "value" { // of a variable or a parameter
				m.node(yamltree.Value(mapping, "name"), value, inSpec)
			} else {
				m.node(key.Value, value, inSpec || key.Value == "spec")
			}
		}
	}
}

// defaults reads only a schema's default values, since its descriptions have examples.
func (m *mentions) defaults(schema *yaml.Node) {
	if value := yamltree.Child(schema, "default"); value != nil && value.Kind == yaml.ScalarNode {
		m.text(value.Value)
	}
	for _, inner := range schema.Content {
		m.defaults(inner)
	}
}

func (m *mentions) list(name string, list *yaml.Node, inSpec bool) {
	flag := ""
	for _, item := range list.Content {
		if slices.Contains([]string{"initContainers", "containers"}, name) {
			item = m.container(resolved(item))
		}
		m.node(flag, item, inSpec)
		if flag = ""; strings.HasPrefix(item.Value, "-") && !strings.Contains(item.Value, "=") {
			flag = item.Value
		}
	}
}

// container takes a container's image, whatever its form, and returns the rest of the container.
func (m *mentions) container(container *yaml.Node) *yaml.Node {
	rest := &yaml.Node{Kind: yaml.MappingNode}
	for key, value := range yamltree.Pairs(container) {
		if image := resolved(value); key.Value != "image" || image.Kind != yaml.ScalarNode {
			rest.Content = append(rest.Content, key, value)
		} else if !yamltree.IsBlank(image) {
			m.images = append(m.images, image.Value)
		}
	}
	return rest
}

// joinedImage returns the image that a mapping gives in parts, as charts' values and image volumes do, or "".
func joinedImage(mapping *yaml.Node) string {
	part := func(key string) string { return yamltree.Value(mapping, key) }
	image := part("reference") + part("repository")
	if image == "" {
		return ""
	}
	if part("registry") != "" {
		image = part("registry") + "/" + image
	}
	if part("tag") != "" {
		image += ":" + part("tag")
	}
	if part("digest") != "" {
		image += "@" + part("digest")
	}
	return image
}

func (m *mentions) value(name, value string, inSpec bool) {
	if flag, flagsValue, isFlag := strings.Cut(value, "="); isFlag && strings.HasPrefix(flag, "-") {
		name, value = flag, flagsValue
	}
	isSwitch := value == "true" || value == "false"
	switch isImage := imageKey.MatchString(name); {
	case isImage && tagged.MatchString(value):
		m.images = append(m.images, value)
	case isImage && inSpec && !isSwitch && untagged.MatchString(value):
		m.partial = append(m.partial, value)
	default:
		m.text(value)
	}
}

// text finds the evident images in a script, a unit or an embedded file.
func (m *mentions) text(text string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, endsWord) {
			if strings.Contains(word, "/") && evident.MatchString(word) {
				m.images = append(m.images, word)
			}
		}
	}
}

func endsWord(r rune) bool { return strings.ContainsRune(" \t\r\n\"',;=[]{}()", r) }
