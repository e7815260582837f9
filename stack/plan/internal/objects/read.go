package objects

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"kube-aws/core/shared/yamltree"
	"kube-aws/stack/internal/manifest"
	"kube-aws/stack/plan/internal/diff"
)

// Reader parses each document once, because the two sides of an update and its stages share most of them.
type Reader struct {
	parsed map[string]document
}

// document has one object, or the items of a list.
type document struct {
	objects []Object
	// flawed means that some of it could not be read.
	flawed bool
}

// Read returns the objects of the manifests.
func (r *Reader) Read(asset manifest.Asset) *Set {
	set := newSet()
	withDefinitions := filesWithRepeatedDefinitions(asset)
	for _, file := range asset.Files {
		for text := range manifest.DocumentsIn(file.Text) {
			// Definitions are most of a chart's bytes, and matter only if there are two copies.
			if isDefinition(text) && !withDefinitions[file.Name] {
				continue
			}
			read := r.document(text)
			for _, o := range read.objects {
				o.File, o.Source = file.Name, file.Source
				set.add(&o)
			}
			if read.flawed {
				set.Flawed[text] = origin(file.Name, file.Source)
			}
		}
	}
	set.index()
	return set
}

func isDefinition(text string) bool {
	return strings.Contains(text, "\nkind: CustomResourceDefinition\n")
}

func filesWithRepeatedDefinitions(asset manifest.Asset) map[string]bool {
	files, lastFile := map[string]bool{}, map[string]string{}
	for _, file := range asset.Files {
		for _, o := range file.Objects {
			if o.Kind != "CustomResourceDefinition" {
				continue
			}
			if earlier, repeated := lastFile[o.Name]; repeated {
				files[earlier], files[file.Name] = true, true
			}
			lastFile[o.Name] = file.Name
		}
	}
	return files
}

func (r *Reader) document(text string) document {
	read, known := r.parsed[text]
	if known {
		return read
	}
	roots, err := yamltree.Documents([]byte(text))
	read.flawed = err != nil
	for _, root := range roots {
		spellOut(root)
		objects, err := manifest.Objects(root)
		read.flawed = read.flawed || err != nil
		for _, listed := range objects {
			// Of the hooks, only those that stay in the cluster bear on other objects.
			if listed.Hook == "" || !listed.NeverRuns() && !listed.Transient && !listed.Ends() {
				read.add(listed)
			}
		}
	}
	if r.parsed == nil {
		r.parsed = map[string]document{}
	}
	r.parsed[text] = read
	return read
}

func (d *document) add(listed manifest.Object) {
	tree := listed.Node
	o := Object{ID: diff.Identify(listed), Builtin: listed.Builtin, hook: listed.Hook != "", tree: tree}
	var head struct{ Metadata metadata }
	if tree.Decode(&head) != nil {
		d.flawed = true
	}
	o.metadata, o.body = head.Metadata, newBody(o.ID)
	if o.body != nil && tree.Decode(o.body) != nil {
		d.flawed = true
	}
	d.objects = append(d.objects, o)
}

// spellOut leaves a tree as kubectl reads it: without aliases and merge keys, and with the last value of each key.
func spellOut(node *yaml.Node) {
	for i, child := range node.Content {
		if child.Kind == yaml.AliasNode {
			node.Content[i] = child.Alias // its anchor comes earlier, and so is spelled out already
		} else {
			spellOut(child)
		}
	}
	if node.Kind != yaml.MappingNode {
		return
	}
	places := map[string]int{}
	var kept []*yaml.Node
	for _, mapping := range append(mergedInto(node), node) {
		for key, value := range yamltree.Pairs(mapping) {
			if place, repeated := places[key.Value]; repeated {
				kept[place+1] = value
			} else if key.Value != mergeKey {
				places[key.Value], kept = len(kept), append(kept, key, value)
			}
		}
	}
	node.Content = kept
}

const mergeKey = "<<"

// mergedInto returns the mappings that a mapping's merge key names, and last the one that takes precedence.
func mergedInto(mapping *yaml.Node) []*yaml.Node {
	merged := yamltree.Child(mapping, mergeKey)
	if merged == nil {
		return nil
	}
	all := append(slices.Clone(yamltree.Items(merged)), merged)
	slices.Reverse(all)
	return all
}

// newBody returns what an object of that kind is decoded into, or nil if only its metadata matters.
func newBody(id ID) any {
	if create := bodies[id.Kind+diff.Prefixed(".", id.Group)]; create != nil {
		return create()
	}
	return nil
}

func body[T any]() any { return new(T) }

var bodies = map[string]func() any{
	"Pod":                   body[barePod],
	"ReplicationController": body[workload],
	"DaemonSet.apps":        body[workload],
	"Deployment.apps":       body[workload],
	"ReplicaSet.apps":       body[workload],
	"StatefulSet.apps":      body[workload],
	"Job.batch":             body[workload],
	"CronJob.batch":         body[cronJob],

	"ConfigMap":                           body[configMap],
	"ServiceAccount":                      body[serviceAccount],
	"LimitRange":                          body[limitRange],
	"ResourceQuota":                       body[resourceQuota],
	"PodDisruptionBudget.policy":          body[disruptionBudget],
	"HorizontalPodAutoscaler.autoscaling": body[podAutoscaler],

	"PersistentVolume":            body[persistentVolume],
	"PersistentVolumeClaim":       body[claim],
	"StorageClass.storage.k8s.io": body[storageClass],

	"Service":                             body[service],
	"Ingress.networking.k8s.io":           body[ingress],
	"NetworkPolicy.networking.k8s.io":     body[networkPolicy],
	"GRPCRoute.gateway.networking.k8s.io": body[route],
	"HTTPRoute.gateway.networking.k8s.io": body[route],

	"Role." + rbacGroup:               body[role],
	"ClusterRole." + rbacGroup:        body[role],
	"RoleBinding." + rbacGroup:        body[binding],
	"ClusterRoleBinding." + rbacGroup: body[binding],

	"APIService.apiregistration.k8s.io":                  body[apiService],
	"MutatingWebhookConfiguration." + admissionGroup:     body[webhooks],
	"ValidatingWebhookConfiguration." + admissionGroup:   body[webhooks],
	"MutatingAdmissionPolicy." + admissionGroup:          body[admissionPolicy],
	"ValidatingAdmissionPolicy." + admissionGroup:        body[admissionPolicy],
	"ValidatingAdmissionPolicyBinding." + admissionGroup: body[policyBinding],
}
