// Package layers merges a cluster.yaml over the bases that it extends.
package layers

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/internal/document"
	"kube-aws/core/shared/yamltree"
)

// Key is the top-level key that names a file's bases.
const Key = "extends"

// Limits on one cluster's bases. Their content shares the limits of a single file.
const (
	maxBases = 32
	maxBytes = 2 * document.MaxSize
)

// Merged is a cluster.yaml with its bases.
type Merged struct {
	// Root holds the settings that result. It is nil if a file could not be read.
	Root *yaml.Node
	// Bases are the bases' paths in the order in which they apply, each once.
	Bases []string
	// Report has the faults, and knows the file of each node.
	Report *document.Report
	// Pools holds the pools of every file, even those that a later one removes, with the first Layer of each.
	Pools map[string]int

	read func(path string) ([]byte, error)
}

// ReadFile reads as much of a file as it takes to accept or refuse it.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, document.MaxSize+1))
}

// Substitute returns a function like ReadFile that returns text for the file at path.
func Substitute(path string, text []byte) func(path string) ([]byte, error) {
	return func(wanted string) ([]byte, error) {
		if Same(wanted, path) {
			return text, nil
		}
		return ReadFile(wanted)
	}
}

// Load is Merge for files on disk. Only a failure to read the file itself is an error here; Report has the rest.
func Load(path string) (*Merged, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Merge(path, data, ReadFile), nil
}

// Merge applies each base after the bases that it extends in turn, and the file itself last.
func Merge(path string, data []byte, read func(path string) ([]byte, error)) *Merged {
	m := &Merged{Report: &document.Report{File: path}, Pools: map[string]int{}, read: read}
	doc := document.Read(data, m.Report)
	if doc == nil {
		return m
	}
	own, r := doc.Content[0], resolver{Merged: m, bytes: len(data)}
	if r.follow(own, []string{path}); r.failed {
		return m // errors about what a missing base leaves unset would hide the cause
	}
	for i, layer := range append(r.trees, own) {
		for _, name := range namesOf(yamltree.Items(yamltree.Get(layer, "worker.nodePools"))) {
			if _, known := m.Pools[name]; !known {
				m.Pools[name] = i
			}
		}
		m.Root = m.merge(m.Root, withoutHolders(layer), "")
	}
	return m
}

// Alone reads a file as it is written, without its bases. Root is nil if the file cannot be read.
func Alone(path string, data []byte) *Merged {
	m := &Merged{Report: &document.Report{File: path}}
	if doc := document.Read(data, m.Report); doc != nil {
		m.Root = withoutHolders(doc.Content[0])
	}
	return m
}

// withoutHolders drops the keys that are only there to hold anchors.
func withoutHolders(root *yaml.Node) *yaml.Node {
	var kept []*yaml.Node
	for key, value := range yamltree.Pairs(root) {
		if key.Value != Key && !strings.HasPrefix(key.Value, "x-") {
			kept = append(kept, key, value)
		}
	}
	root.Content = kept
	return root
}

// resolver finds and reads the bases.
type resolver struct {
	*Merged
	trees        []*yaml.Node // of Bases
	count, bytes int
	failed       bool
}

// follow reads the bases of the last file of a chain, in which each extends the next.
func (r *resolver) follow(root *yaml.Node, chain []string) {
	references := []*yaml.Node{yamltree.Get(root, Key)}
	if list := references[0]; list != nil && list.Kind == yaml.SequenceNode {
		references = list.Content
	}
	for _, reference := range references {
		if yamltree.IsBlank(reference) || r.count > maxBases || r.bytes > maxBytes || r.Report.Full() {
			continue
		}
		if err := r.add(reference, chain); err != nil {
			r.Report.Error(reference, Key, err.Error())
			r.failed = true
		}
	}
}

func (r *resolver) add(reference *yaml.Node, chain []string) error {
	path, err := locate(reference, chain[len(chain)-1])
	if err != nil {
		return err
	}
	isThis := func(other string) bool { return Same(path, other) }
	if i := slices.IndexFunc(chain, isThis); i >= 0 {
		return fmt.Errorf("the files form a cycle: %s extends %s; remove one of these links",
			strings.Join(chain[i:], " extends "), chain[i])
	}
	if slices.ContainsFunc(r.Bases, isThis) {
		return nil // applying it again would undo what later bases changed
	}
	if r.count++; r.count > maxBases {
		return fmt.Errorf("a cluster may have %d bases, and %s is one more; join some of them", maxBases, path)
	}
	data, err := r.read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist; the path starts from this file's folder. A copy that has to work "+
			"without its bases is made with `kube-aws render stack --out`", path)
	} else if err != nil {
		return err
	}
	if r.bytes += len(data); r.bytes > maxBytes {
		return fmt.Errorf("with %s, the file and its bases are larger than %d MiB; move big files to overrides/nodes/",
			path, maxBytes>>20)
	}
	doc := r.Report.Include(path, data)
	if doc == nil {
		r.failed = true
		return nil
	}
	r.follow(doc.Content[0], append(slices.Clip(chain), path))
	r.Bases, r.trees = append(r.Bases, path), append(r.trees, doc.Content[0])
	return nil
}

// locate returns the path of a base that the file from names.
func locate(reference *yaml.Node, from string) (string, error) {
	if reference.Kind != yaml.ScalarNode {
		return "", fmt.Errorf("expected a path such as ../base.yaml, or a list of paths, found %s",
			document.Describe(reference))
	}
	path, err := resolve(reference.Value, from)
	switch {
	case errors.Is(err, errURL):
		return "", fmt.Errorf("a base is a file, since %w", err)
	case err != nil:
		return "", fmt.Errorf("%w; name the base's file, such as ../base.yaml", err)
	}
	return path, nil
}

// ReadNamed reads the file that a setting names. Its path starts from the folder of the file that has the setting.
func (m *Merged) ReadNamed(setting *yaml.Node) (path string, data []byte, err error) {
	from, _ := m.Report.Origin(setting)
	if path, err = resolve(setting.Value, from); err != nil {
		return "", nil, err
	}
	if data, err = m.read(path); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s does not exist; the path starts from this file's folder", path)
	}
	return path, data, err
}

var errURL = errors.New("rendering uses no network; keep a copy in the repository")

// resolve starts a path from the real location of the file that names it, so that symlinks change nothing.
func resolve(name, from string) (string, error) {
	name = strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")
	if strings.Contains(name, "://") {
		return "", errURL
	}
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(withoutLinks(from)), path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file", path)
	}
	return withoutLinks(path), nil
}

// withoutLinks leaves a path that is not on disk as it is.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Same reports whether two paths name one file or folder.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return filepath.Clean(a) == filepath.Clean(b) || errA == nil && errB == nil && os.SameFile(first, second)
}
