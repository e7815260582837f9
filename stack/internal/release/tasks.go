package release

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/shared/yamltree"
	"kube-aws/stack/internal/manifest"
)

func isTask(o manifest.Object) bool { return o.Hook != "" || o.IsJob() }

// piece is an object with its text.
type piece struct {
	manifest.Object
	text string
}

// takeTasks returns a file's hooks and Jobs, and gives it a text without them. Hooks that never run are dropped.
func takeTasks(file *manifest.File) (tasks []manifest.Task, err error) {
	if !slices.ContainsFunc(file.Objects, isTask) {
		return nil, nil
	}
	var ordinary strings.Builder
	file.Objects = []manifest.Object{}
	for text := range manifest.DocumentsIn(file.Text) {
		pieces, err := piecesOf(text)
		if err != nil {
			return nil, err
		}
		for _, p := range pieces {
			if p.NeverRuns() {
				continue
			}
			if file.Objects = append(file.Objects, p.Object); !isTask(p.Object) {
				ordinary.WriteString(p.text)
				continue
			}
			tasks = append(tasks, manifest.Task{
				Object: p.Object, File: file.Name, Digest: digest(p.Node), Text: p.text,
				DeleteOnFailure: p.HasDeletePolicy("hook-failed"),
			})
		}
	}
	file.Ordinary = new(ordinary.String())
	return tasks, nil
}

// piecesOf keeps a document's text as it is, unless it is a list.
func piecesOf(text string) (pieces []piece, err error) {
	roots, err := yamltree.Documents([]byte(text))
	if err != nil || len(roots) == 0 {
		return nil, err
	}
	objects, err := manifest.Objects(roots[0])
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		if o.Node == roots[0] {
			return []piece{{o, text}}, nil
		}
		item := standalone(o.Node)
		// The items of a typed list need not say these.
		yamltree.Put(item, scalar("apiVersion"), scalar(o.APIVersion))
		yamltree.Put(item, scalar("kind"), scalar(o.Kind))
		written, err := yamltree.Marshal(item)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, piece{o, "---\n" + string(written)})
	}
	return pieces, nil
}

func scalar(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

// standalone copies a tree without aliases. It quotes texts of several lines, which the encoder may otherwise alter.
func standalone(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return standalone(node.Alias)
	}
	twin := &yaml.Node{Kind: node.Kind, Style: node.Style &^ yaml.FlowStyle, Tag: node.Tag, Value: node.Value}
	if strings.Contains(node.Value, "\n") {
		twin.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		twin.Content = append(twin.Content, standalone(child))
	}
	return twin
}

// digest hashes what a tree means.
func digest(node *yaml.Node) string {
	if node.Alias != nil {
		return digest(node.Alias)
	}
	if node.Kind == yaml.ScalarNode {
		return shortHash(node.ShortTag(), node.Value)
	}
	var parts []string
	for _, field := range manifest.Fields(node) {
		parts = append(parts, field.Key+"="+digest(field.Value))
	}
	slices.Sort(parts)
	for _, item := range yamltree.Items(node) {
		parts = append(parts, digest(item))
	}
	return shortHash(parts...)
}
