package mirror

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strconv"
)

const manifestType = "application/vnd.oci.image.manifest.v1+json"

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	Size      int64  `json:"size"`
}

type manifest struct {
	SchemaVersion int          `json:"schemaVersion"`
	MediaType     string       `json:"mediaType"`
	Config        descriptor   `json:"config"`
	Layers        []descriptor `json:"layers"`
}

type imageConfig struct {
	Architecture string `json:"architecture"`
	OS           string `json:"os"`
	Config       struct {
		Env        []string
		Entrypoint []string
		Cmd        []string
		User       string
		WorkingDir string
	} `json:"config"`
	RootFS struct {
		Type    string   `json:"type"`
		DiffIDs []string `json:"diff_ids"`
	} `json:"rootfs"`
}

func (m *Mirror) push(image image, environment []string) error {
	config := imageConfig{Architecture: "amd64", OS: "linux"}
	config.Config.Env = append([]string{"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}, environment...)
	config.Config.Entrypoint, config.Config.Cmd, config.Config.User = image.entrypoint, image.cmd, image.user
	config.Config.WorkingDir = image.workingDir
	entries := slices.Clone(image.base)
	if image.program.name != "" {
		entries = append(entries, image.program)
		config.Config.Entrypoint = []string{"/" + image.program.name}
	}
	layer, err := measure(archiveOf(entries...))
	if err != nil {
		return err
	}
	config.RootFS.Type, config.RootFS.DiffIDs = "layers", []string{layer.digest()}
	configBlob, err := document(config)
	if err != nil {
		return err
	}
	manifestBlob, err := document(manifest{
		SchemaVersion: 2,
		MediaType:     manifestType,
		Config:        descriptor{"application/vnd.oci.image.config.v1+json", configBlob.digest(), configBlob.size},
		Layers:        []descriptor{{"application/vnd.oci.image.layer.v1.tar", layer.digest(), layer.size}},
	})
	if err != nil {
		return err
	}
	m.blobs[layer.digest()], m.blobs[configBlob.digest()] = layer, configBlob
	m.manifests[image.name], m.manifests[manifestBlob.digest()] = manifestBlob, manifestBlob
	return nil
}

func document(value any) (*content, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return measure(literal(string(text)))
}

// serveRegistry answers /v2/.../NAME/manifests/REFERENCE and /v2/.../NAME/blobs/DIGEST.
func (m *Mirror) serveRegistry(w http.ResponseWriter, r *http.Request) {
	reference, folder := path.Base(r.URL.Path), path.Dir(r.URL.Path)
	blob := m.blobs[reference]
	if path.Base(folder) == "manifests" {
		name := path.Base(path.Dir(folder))
		blob = cmp.Or(m.manifests[reference], m.manifests[name+":"+reference], m.manifests[name])
		w.Header().Set("Content-Type", manifestType)
	}
	if blob == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Docker-Content-Digest", blob.digest())
	w.Header().Set("Content-Length", strconv.FormatInt(blob.size, 10))
	if r.Method != http.MethodHead {
		_ = blob.write(w) // the client checks the digest
	}
}
