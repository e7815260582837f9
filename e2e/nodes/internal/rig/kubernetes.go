//go:build linux

package rig

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Kubernetes is a fake API server, with what the controller manager and kubelets would add to it.
// Its maps are keyed by name. A kubelet may change only its own Node and Pods, and sees no certificate requests.
type Kubernetes struct {
	Nodes    map[string]*KubeNode
	Pods     map[string]*Pod
	Requests map[string]*Request
	Leases   map[string]*Lease
	Events   []Event
	// DNS says, for each node with a DNS pod, whether that pod is Ready.
	DNS map[string]bool
	// Version is that of every controller's API server.
	Version string
	// Fail makes the requests that it picks end in a server error.
	Fail func(*http.Request) bool
	// Volumes and Claims are the PersistentVolumes and their claims, as JSON.
	Volumes, Claims []json.RawMessage
	// NoControllerManager leaves cordoned Nodes without their taint.
	NoControllerManager bool
	// Routes takes more handlers, which run with the cluster locked. A request without one fails the test.
	Routes *http.ServeMux

	c *Cluster
}

func newKubernetes(c *Cluster) *Kubernetes {
	k := &Kubernetes{
		Nodes: map[string]*KubeNode{}, Pods: map[string]*Pod{}, Requests: map[string]*Request{},
		Leases:  map[string]*Lease{},
		Version: KubernetesVersion, Routes: http.NewServeMux(), c: c,
	}
	const lease = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/{name}"
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /api/v1/nodes":    k.getNodes,
		"POST /api/v1/nodes":   k.createNode,
		"/api/v1/nodes/{name}": k.node,
		"GET /api/v1/pods":     k.listPods,
		"POST /api/v1/namespaces/{namespace}/pods/{name}/eviction":           k.evict,
		"DELETE /api/v1/namespaces/{namespace}/pods":                         adminOnly(k.deletePods),
		"POST /api/v1/namespaces/default/events":                             k.record,
		"GET " + requestsPath:                                                adminOnly(k.getRequests),
		"GET /apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases": adminOnly(k.listHeartbeats),
		"PATCH " + requestsPath + "/{name}/approval":                         adminOnly(object(k.Requests)),
		"GET /api/v1/persistentvolumes":                                      adminOnly(list(&k.Volumes)),
		"GET /api/v1/persistentvolumeclaims":                                 adminOnly(list(&k.Claims)),
		lease:                                                                adminOnly(object(k.Leases)),
	} {
		k.Routes.Handle(pattern, handler)
	}
	k.Routes.Handle("GET /apis/discovery.k8s.io/v1/namespaces/kube-system/endpointslices", adminOnly(k.listDNS))
	return k
}

// Register adds a Ready Node. The role is controller or worker.
func (k *Kubernetes) Register(name, role string) *KubeNode {
	node := &KubeNode{Meta: Meta{Name: name, Labels: map[string]string{"kube-aws/role": role}}}
	if role == "controller" {
		node.Labels["node-role.kubernetes.io/control-plane"] = ""
	}
	node.SetReady(true)
	k.Nodes[name] = node
	return node
}

// NetworkCheck is the folder in which the pod that checks a node's network leaves its result.
const NetworkCheck = "/run/kube-aws/network-check"

// Join does what a kubelet does: it leaves its certificate on the node, and registers it.
func (n *Node) Join() *KubeNode {
	c := n.c
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	c.check(err)
	subject := pkix.Name{CommonName: "system:node:" + n.ID, Organization: []string{"system:nodes"}}
	certificate := c.signClient(subject, key.Public())
	encodedKey, err := x509.MarshalECPrivateKey(key)
	c.check(err)
	n.Write("/var/lib/kubelet/pki/kubelet-client-current.pem", string(slices.Concat(
		certificate, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encodedKey}))))
	n.Write("/var/lib/kubelet/pki/kubelet-server-current.pem", "")
	n.Write("/run/flannel/subnet.env", "")
	n.Write(NetworkCheck+"/reached", "")
	return c.Kubernetes.Register(n.ID, n.Setting("ROLE"))
}

// AddPod runs a pod on a Node, in the namespace default, under an owner of that kind.
func (k *Kubernetes) AddPod(name, node, owner string) *Pod {
	k.Pods[name] = &Pod{
		Meta:   Meta{Name: name, Namespace: "default", Owners: []Owner{{owner}}},
		Status: Status{Phase: "Running"},
		Node:   node,
	}
	return k.Pods[name]
}

func (k *Kubernetes) serve(w http.ResponseWriter, r *http.Request) {
	maps.DeleteFunc(k.Pods, func(_ string, pod *Pod) bool {
		return !pod.Lingers && !pod.Deleted.IsZero() && !pod.Deleted.After(k.c.now)
	})
	_, pattern := k.Routes.Handler(r)
	switch {
	case k.Fail != nil && k.Fail(r):
		refuse(w, http.StatusInternalServerError, "InternalError")
	case r.URL.Path == "/version":
		reply(w, map[string]string{"gitVersion": k.Version})
	case slices.Contains([]string{"/readyz", "/healthz"}, r.URL.Path):
	case len(r.TLS.PeerCertificates) == 0:
		k.serveBootstrap(w, r)
	case pattern == "":
		k.c.t.Errorf("the fake API server does not know %s %s", r.Method, r.URL)
		refuse(w, http.StatusNotImplemented, "")
	default:
		k.Routes.ServeHTTP(w, r)
	}
}

// mayActFor reports whether the caller is that node's kubelet, or is not a kubelet at all.
func mayActFor(r *http.Request, node string) bool {
	own, isKubelet := strings.CutPrefix(r.TLS.PeerCertificates[0].Subject.CommonName, "system:node:")
	return !isKubelet || own == node
}

func adminOnly(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if mayActFor(r, "") {
			handle(w, r)
		} else {
			refuse(w, http.StatusForbidden, "Forbidden")
		}
	}
}

func list(items *[]json.RawMessage) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		reply(w, map[string][]json.RawMessage{"items": append([]json.RawMessage{}, *items...)})
	}
}

// object serves one object. Decoding into it is as good as a merge patch.
func object[T any](all map[string]*T) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		found := all[r.PathValue("name")]
		switch {
		case found == nil:
			refuse(w, http.StatusNotFound, "NotFound")
		case r.Method == http.MethodDelete:
			delete(all, r.PathValue("name"))
		case r.Method == http.MethodPatch && (r.Header.Get("Content-Type") != "application/merge-patch+json" ||
			json.NewDecoder(r.Body).Decode(found) != nil):
			refuse(w, http.StatusBadRequest, "BadRequest")
		default:
			reply(w, found)
		}
	}
}

func (k *Kubernetes) node(w http.ResponseWriter, r *http.Request) {
	if !mayActFor(r, r.PathValue("name")) {
		refuse(w, http.StatusForbidden, "Forbidden")
		return
	}
	taint := Taint{"node.kubernetes.io/unschedulable"}
	node := k.Nodes[r.PathValue("name")]
	if node != nil && node.Spec.Unschedulable && !k.NoControllerManager && !slices.Contains(node.Spec.Taints, taint) {
		node.Spec.Taints = append(node.Spec.Taints, taint)
	}
	object(k.Nodes)(w, r)
}

func (k *Kubernetes) createNode(w http.ResponseWriter, r *http.Request) {
	node := &KubeNode{}
	switch {
	case json.NewDecoder(r.Body).Decode(node) != nil:
		refuse(w, http.StatusBadRequest, "BadRequest")
	case !mayActFor(r, node.Name):
		refuse(w, http.StatusForbidden, "Forbidden")
	case k.Nodes[node.Name] != nil:
		refuse(w, http.StatusConflict, "AlreadyExists")
	default:
		k.Nodes[node.Name] = node
		reply(w, node)
	}
}

// getNodes ends a watch of one Node after its first event, as if it had timed out.
func (k *Kubernetes) getNodes(w http.ResponseWriter, r *http.Request) {
	name, one := strings.CutPrefix(r.FormValue("fieldSelector"), "metadata.name=")
	if !one || !mayActFor(r, name) {
		adminOnly(k.listNodes)(w, r)
	} else if node := k.Nodes[name]; node != nil {
		reply(w, map[string]*KubeNode{"object": node})
	}
}

// listNodes takes a selector that is one label's name, or that name after a !.
func (k *Kubernetes) listNodes(w http.ResponseWriter, r *http.Request) {
	type row struct {
		Cells []string `json:"cells"`
	}
	nodes, rows := []*KubeNode{}, []row{}
	for _, name := range slices.Sorted(maps.Keys(k.Nodes)) {
		node, selector := k.Nodes[name], r.FormValue("labelSelector")
		label, negated := strings.CutPrefix(selector, "!")
		if _, has := node.Labels[label]; has != negated || selector == "" {
			status := map[bool]string{true: "Ready", false: "NotReady"}[node.Status.Is("Ready")]
			if node.Spec.Unschedulable {
				status += ",SchedulingDisabled"
			}
			nodes, rows = append(nodes, node), append(rows, row{[]string{name, status}})
		}
	}
	if strings.Contains(r.Header.Get("Accept"), "as=Table") {
		reply(w, map[string][]row{"rows": rows})
	} else {
		reply(w, map[string][]*KubeNode{"items": nodes})
	}
}

func (k *Kubernetes) listPods(w http.ResponseWriter, r *http.Request) {
	node := strings.TrimPrefix(r.FormValue("fieldSelector"), "spec.nodeName=")
	if !mayActFor(r, node) {
		refuse(w, http.StatusForbidden, "Forbidden")
		return
	}
	pods := []*Pod{}
	for _, name := range slices.Sorted(maps.Keys(k.Pods)) {
		if node == "" || k.Pods[name].Node == node {
			pods = append(pods, k.Pods[name])
		}
	}
	reply(w, map[string][]*Pod{"items": pods})
}

// deletePods takes a Node and the key of a label. With no kubelet to stop them, pods go only if they get no time.
func (k *Kubernetes) deletePods(w http.ResponseWriter, r *http.Request) {
	maps.DeleteFunc(k.Pods, func(_ string, pod *Pod) bool {
		_, isLabelled := pod.Labels[r.FormValue("labelSelector")]
		return isLabelled && pod.Namespace == r.PathValue("namespace") &&
			r.FormValue("fieldSelector") == "spec.nodeName="+pod.Node && r.FormValue("gracePeriodSeconds") == "0"
	})
	reply(w, struct{}{})
}

func (k *Kubernetes) evict(w http.ResponseWriter, r *http.Request) {
	switch pod := k.Pods[r.PathValue("name")]; {
	case pod == nil || pod.Namespace != r.PathValue("namespace"):
		refuse(w, http.StatusNotFound, "NotFound")
	case !mayActFor(r, pod.Node):
		refuse(w, http.StatusForbidden, "Forbidden")
	case pod.Budget != "":
		refuse(w, http.StatusTooManyRequests, "TooManyRequests", status{
			Message: "The disruption budget " + pod.Budget + " needs more healthy pods",
		})
	case pod.Deleted.IsZero():
		pod.Deleted = k.c.now.Add(pod.Grace)
	}
}

func (k *Kubernetes) record(w http.ResponseWriter, r *http.Request) {
	var event Event
	if json.NewDecoder(r.Body).Decode(&event) != nil {
		refuse(w, http.StatusBadRequest, "BadRequest")
		return
	}
	k.Events = append(k.Events, event)
}

type status struct {
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message"`
	Details struct {
		Causes []status `json:"causes,omitempty"`
	} `json:"details,omitzero"`
}

func refuse(w http.ResponseWriter, code int, reason string, causes ...status) {
	body := status{Reason: reason, Message: http.StatusText(code)}
	body.Details.Causes = causes
	w.WriteHeader(code)
	reply(w, body)
}

func reply(w http.ResponseWriter, body any) {
	_ = json.NewEncoder(w).Encode(body) // the script may have been killed
}

func (k *Kubernetes) listDNS(w http.ResponseWriter, _ *http.Request) {
	type endpoint struct {
		NodeName   string          `json:"nodeName"`
		Conditions map[string]bool `json:"conditions"`
	}
	var endpoints []endpoint
	for node, ready := range k.DNS {
		endpoints = append(endpoints, endpoint{node, map[string]bool{"ready": ready}})
	}
	reply(w, map[string][]map[string][]endpoint{"items": {{"endpoints": endpoints}}})
}
