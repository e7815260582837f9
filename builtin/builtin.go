// Package builtin holds the files that kube-aws ships: node scripts and units,
// add-on manifests and the starter cluster.yaml.
package builtin

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"path"
	"sync"
	"text/template"
)

//go:embed all:files
var embedded embed.FS

// Files returns the shipped files.
func Files() fs.FS {
	files, err := fs.Sub(embedded, "files")
	if err != nil {
		panic(err) // only an invalid folder name fails
	}
	return files
}

// Render expands the shipped template at path, which may use the parts that a shared.tmpl beside it defines.
func Render(path string, data any) ([]byte, error) {
	parsed, err := shipped(path)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := parsed.Execute(&out, data); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// parsedByPath holds each shipped template that has been parsed.
var parsedByPath sync.Map

func shipped(name string) (*template.Template, error) {
	known, _ := parsedByPath.Load(name)
	if parsed, ok := known.(*template.Template); ok {
		return parsed, nil
	}
	content, err := fs.ReadFile(Files(), name)
	if err != nil {
		return nil, err
	}
	parsed := template.New(name)
	if parts := path.Join(path.Dir(name), "shared.tmpl"); parts != name {
		if shared, err := shipped(parts); err == nil {
			parsed = template.Must(shared.Clone()).New(name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	text := string(content)
	if _, err := parsed.Option(strictKeys).Funcs(mentionedIn(text)).Parse(text); err != nil {
		return nil, err
	}
	parsedByPath.Store(name, parsed)
	return parsed, nil
}
