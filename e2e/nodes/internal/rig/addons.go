//go:build linux

package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"kube-aws/core/shared/yamltree"
)

// Applied is what a fake kubectl has applied, and the record that controllers keep of it.
type Applied struct {
	// Objects are keyed by kind and name, such as "Deployment coredns". There are no namespaces.
	Objects map[string]*Object
	// Refusals maps an object's name to the API server's reason.
	Refusals map[string]string
	// Blocks, if set, reports whether admission refuses a write to any object but a webhook or a policy.
	Blocks func() bool
	// Pods are listed by the label selector that finds them.
	Pods map[string][]*Object
	// Logs are those of pods, and Served lists the Services that have a ready pod. Both go by name.
	Logs   map[string]string
	Served []string
	// History has an entry such as "+Job migrate" for each creation, and "-Job migrate" for each deletion.
	History []string
	Record  *Record

	c       *Cluster
	created int
}

// Object is any object of Kubernetes.
type Object struct {
	APIVersion string         `json:"apiVersion" yaml:"apiVersion"`
	Kind       string         `json:"kind"`
	Metadata   ObjectMeta     `json:"metadata"`
	Spec       map[string]any `json:"spec,omitempty"`
	Data       map[string]any `json:"data,omitempty"`
	Status     map[string]any `json:"status,omitempty"`
	Webhooks   []Webhook      `json:"webhooks,omitempty"`
	// Restarts counts the patches of its pod template.
	Restarts int `json:"-"`
}

// ObjectMeta is an Object's metadata.
type ObjectMeta struct {
	Name        string              `json:"name"`
	Namespace   string              `json:"namespace,omitempty"`
	UID         string              `json:"uid"`
	Labels      map[string]string   `json:"labels"`
	Annotations map[string]string   `json:"annotations"`
	Created     time.Time           `json:"creationTimestamp"`
	Finalizers  []string            `json:"finalizers,omitempty"`
	Owners      []map[string]string `json:"ownerReferences,omitempty" yaml:"-"`
	Managers    []map[string]string `json:"managedFields,omitempty"   yaml:"-"`
}

// Webhook is one of a webhook configuration's.
type Webhook struct {
	Name          string              `json:"name"`
	FailurePolicy string              `json:"failurePolicy,omitempty" yaml:"failurePolicy"`
	Client        map[string]any      `json:"clientConfig,omitempty" yaml:"clientConfig"`
	Conditions    []map[string]string `json:"matchConditions,omitempty" yaml:"matchConditions"`
}

// Record is the ConfigMap kube-aws-addons.
type Record struct {
	Metadata struct {
		ResourceVersion string `json:"resourceVersion"`
	} `json:"metadata"`
	Data map[string]string `json:"data"`
}

// FakeKubectl gives controllers a kubectl that applies, gets, patches and deletes.
func (c *Cluster) FakeKubectl(controllers ...*Node) *Applied {
	a := &Applied{Objects: map[string]*Object{}, Refusals: map[string]string{}, Pods: map[string][]*Object{}, c: c}
	a.Logs = map[string]string{}
	const configMaps = "/api/v1/namespaces/kube-system/configmaps"
	c.Kubernetes.Routes.Handle("POST "+configMaps, adminOnly(a.serveRecord))
	c.Kubernetes.Routes.Handle(configMaps+"/kube-aws-addons", adminOnly(a.serveRecord))
	c.Kubernetes.Routes.Handle("GET /api/v1/namespaces/{namespace}/pods", adminOnly(a.servePods))
	c.Kubernetes.Routes.Handle("GET /api/v1/namespaces/{namespace}/pods/{name}/log", adminOnly(a.serveLog))
	c.Kubernetes.Routes.Handle("GET /api/v1/namespaces/{namespace}/events", adminOnly(list(new([]json.RawMessage))))
	c.Kubernetes.Routes.Handle("GET /apis/discovery.k8s.io/v1/namespaces/{namespace}/endpointslices",
		adminOnly(a.serveEndpoints))
	for _, n := range controllers {
		n.Fake("kubectl", a.kubectl)
	}
	return a
}

// StartAddonsUpdate starts `update stack`, and returns once the stack waits for the controllers' answer.
// It lifts the guard's rules on data and pod networks, so that only the controllers' own care is tested.
func (c *Cluster) StartAddonsUpdate() {
	c.t.Helper()
	earlier := c.addonWaits.Load()
	_, err := c.Ask("update stack --yes --skip-wait --allow data-loss --allow second-network")
	c.check(err)
	c.AwaitWaits(earlier + 1)
}

// AwaitWaits returns once that many wait conditions in all have been left to the scripts.
func (c *Cluster) AwaitWaits(count int64) {
	c.t.Helper()
	c.Await("the wait for the add-ons", func() bool { return c.addonWaits.Load() >= count })
}

// WriteInput puts a file in the cluster's folder, or removes it if the content is empty.
func (c *Cluster) WriteInput(name, content string) {
	name = filepath.Join(c.dir, name)
	if content == "" {
		c.check(os.Remove(name))
		return
	}
	c.check(os.MkdirAll(filepath.Dir(name), 0o755))
	c.check(os.WriteFile(name, []byte(content), 0o644))
}

func (a *Applied) serveRecord(w http.ResponseWriter, r *http.Request) {
	var next Record
	switch {
	case a.Record == nil && r.Method != http.MethodPost:
		refuse(w, http.StatusNotFound, "NotFound")
	case r.Method == http.MethodGet:
		reply(w, a.Record)
	case json.NewDecoder(r.Body).Decode(&next) != nil:
		refuse(w, http.StatusBadRequest, "BadRequest")
	case a.Record != nil && a.Record.Metadata != next.Metadata:
		refuse(w, http.StatusConflict, "Conflict")
	case a.isBlocked():
		refuse(w, http.StatusForbidden, "Forbidden")
	default:
		version, _ := strconv.Atoi(next.Metadata.ResourceVersion) // a new one has none
		next.Metadata.ResourceVersion, a.Record = strconv.Itoa(version+1), &next
		reply(w, a.Record)
	}
}

func (a *Applied) servePods(w http.ResponseWriter, r *http.Request) {
	reply(w, map[string][]*Object{"items": append([]*Object{}, a.Pods[r.FormValue("labelSelector")]...)})
}

func (a *Applied) serveLog(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, a.Logs[r.PathValue("name")]) // the script has gone
}

func (a *Applied) serveEndpoints(w http.ResponseWriter, r *http.Request) {
	_, service, _ := strings.Cut(r.FormValue("labelSelector"), "=")
	const format = `{"items": [{"endpoints": [{"conditions": {"ready": %t}}]}]}`
	reply(w, json.RawMessage(fmt.Sprintf(format, slices.Contains(a.Served, service))))
}

func (a *Applied) isBlocked() bool { return a.Blocks != nil && a.Blocks() }

func (o *Object) key() string { return o.Kind + " " + o.Metadata.Name }

func decodeObjects(text string) (objects []*Object, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(strings.ReplaceAll(text, "}\n{", "}\n---\n{"))); ; {
		object := &Object{}
		if err := decoder.Decode(object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return objects, err
		}
		objects = append(objects, object)
	}
}

// Put applies manifests, and skips the objects that are refused.
func (a *Applied) Put(text string) (applied []*Object, err error) {
	objects, err := decodeObjects(text)
	for _, object := range objects {
		if reason := a.Refusals[object.Metadata.Name]; reason != "" {
			err = errors.Join(err, errors.New(reason))
		} else if !strings.HasPrefix(object.APIVersion, "admissionregistration.") && a.isBlocked() {
			err = errors.Join(err, errors.New("admission webhook denied the request"))
		} else {
			a.store(object)
			applied = append(applied, object)
		}
	}
	return applied, err
}

// store keeps what an apply leaves alone: the object's identity and status, and what patches have set.
func (a *Applied) store(object *Object) {
	meta, old := &object.Metadata, a.Objects[object.key()]
	if a.Objects[object.key()] = object; old == nil {
		a.created++
		a.History = append(a.History, "+"+object.key())
		meta.UID, meta.Created = "uid-"+strconv.Itoa(a.created), a.c.now
		return
	}
	was := old.Metadata
	meta.UID, meta.Created, meta.Owners, meta.Managers = was.UID, was.Created, was.Owners, was.Managers
	object.Status, object.Restarts = old.Status, old.Restarts
	if config, labelled := was.Labels[configLabel]; labelled {
		object.label(configLabel, config)
	}
	if meta.Managers != nil {
		object.Webhooks = old.Webhooks
		meta.Managers = append(meta.Managers[:1:1], map[string]string{"manager": "kube-aws"})
	}
}

const configLabel = "kube-aws/config"

func (o *Object) label(name, value string) {
	if o.Metadata.Labels == nil {
		o.Metadata.Labels = map[string]string{}
	}
	o.Metadata.Labels[name] = value
}

// Own makes one object the owner of another. Both are named by their keys.
func (a *Applied) Own(owner, dependent string) {
	o, meta := a.Objects[owner], &a.Objects[dependent].Metadata
	meta.Owners = append(meta.Owners,
		map[string]string{"apiVersion": o.APIVersion, "kind": o.Kind, "name": o.Metadata.Name, "uid": o.Metadata.UID})
}

// remove also does the garbage collector's work.
func (a *Applied) remove(key string) {
	gone := a.Objects[key]
	if delete(a.Objects, key); gone == nil {
		return
	}
	a.History = append(a.History, "-"+key)
	for dependent, object := range a.Objects {
		if slices.ContainsFunc(object.Metadata.Owners, hasUID(gone.Metadata.UID)) {
			a.remove(dependent)
		}
	}
}

func hasUID(uid string) func(map[string]string) bool {
	return func(owner map[string]string) bool { return owner["uid"] == uid }
}

// patch understands the patches that the scripts make.
func (o *Object) patch(text string) error {
	var patch Object
	if err := json.Unmarshal([]byte(text), &patch); err != nil {
		return err
	}
	for name, value := range patch.Metadata.Labels {
		o.label(name, value)
	}
	for _, owner := range patch.Metadata.Owners {
		o.Metadata.Owners = slices.DeleteFunc(o.Metadata.Owners, hasUID(owner["uid"]))
	}
	if o.Spec = yamltree.MergeMaps(o.Spec, patch.Spec); patch.Spec["template"] != nil {
		o.Restarts++
	}
	return nil
}
