package pacing

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"kube-aws/e2e/internal/jq"
)

// Report is what the pacer tells kube-aws.
type Report struct {
	Leaving []struct {
		Instance, State, Why string
		Blocked, Kept        bool
	}
	Moving []struct {
		App, Why string
		Blocked  bool
	}
	Stopped *struct{ Group, Why string }
}

type decision struct {
	Ledger   json.RawMessage
	Report   Report
	Requests []struct {
		ID, Method, Path string
		Body             json.RawMessage
	}
	Calls []struct{ Verb, Instance, Hook string }
}

func (w *World) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *World) startRules() {
	w.objects = jq.Start(w.t, "pace/objects.jq", listing{})
	w.decider = jq.Start(w.t, "pace/decide.jq", facts{})
}

// listing holds the arguments and the input that lib/follow.sh passes to objects.jq.
type listing struct {
	Kind  string `json:"kind"`
	Known [2]any `json:"known"`
	Input struct {
		Meta  Meta `json:"metadata"`
		Items any  `json:"items"`
	} `json:"input"`
}

// facts holds the arguments that bin/pacer passes to decide.jq. Each list stands for a file that jq slurps.
type facts struct {
	Self         string              `json:"self"`
	Pause        string              `json:"pause"`
	Now          int64               `json:"now"`
	Ledger       []json.RawMessage   `json:"ledger"`
	Answers      []map[string]string `json:"answers"`
	Stack        []stackFacts        `json:"stack"`
	Groups       []groupFacts        `json:"groups"`
	Nodes        []json.RawMessage   `json:"nodes"`
	Pods         []json.RawMessage   `json:"pods"`
	Services     []json.RawMessage   `json:"services"`
	ReplicaSets  []json.RawMessage   `json:"replicasets"`
	StatefulSets []json.RawMessage   `json:"statefulsets"`
}

type stackFacts struct {
	Status string `json:"status"`
	Began  int64  `json:"began"`
}

// groupFacts is a group as lib/groups.jq prints it.
type groupFacts struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Min       int             `json:"min"`
	Desired   int             `json:"desired"`
	Max       int             `json:"max"`
	Rolling   Rolling         `json:"rolling"`
	Data      bool            `json:"data"`
	Erase     bool            `json:"erase"`
	Instances []instanceFacts `json:"instances"`
}

type instanceFacts struct {
	ID        string `json:"id"`
	State     string `json:"state"`
	Current   bool   `json:"current"`
	Unhealthy bool   `json:"unhealthy"`
}

// list passes one page of objects through objects.jq.
func (w *World) list(kind string, items any) []json.RawMessage {
	w.t.Helper()
	page := listing{Kind: kind, Known: [2]any{0, struct{}{}}}
	page.Input.Meta.Version, page.Input.Items = "1", items
	return w.objects.Run(page)
}

type object struct {
	Meta Meta `json:"metadata"`
	Spec struct {
		Replicas int    `json:"replicas"`
		Type     string `json:"type"`
	} `json:"spec"`
}

func (w *World) owners(kind string) (owners []object) {
	for _, app := range w.Apps {
		if owner := (object{Meta: app.meta()}); app.Kind == kind {
			owner.Spec.Replicas = app.Replicas
			owners = append(owners, owner)
		}
	}
	return owners
}

func (w *World) describeGroups() (groups []groupFacts) {
	for _, g := range w.Groups {
		instances := []instanceFacts{}
		for _, node := range g.Nodes {
			if !node.Gone() {
				instances = append(instances, instanceFacts{
					ID: node.Meta.Name, State: node.Lifecycle, Current: node.Current, Unhealthy: node.Unhealthy,
				})
			}
		}
		groups = append(groups, groupFacts{
			ID: g.Name, Name: g.Name, Min: g.Min, Desired: g.Desired, Max: 1000,
			Rolling: g.Rolling, Data: g.Data, Erase: g.Erase, Instances: instances,
		})
	}
	return groups
}

func (w *World) decide() (decided decision) {
	w.t.Helper()
	service := object{Meta: Meta{UID: "service"}}
	if w.Balanced {
		service.Spec.Type = "NodePort"
	}
	outputs := w.decider.Run(facts{
		Self:         "i-controller",
		Pause:        "pause",
		Now:          w.Now.Unix(),
		Ledger:       []json.RawMessage{w.ledger},
		Answers:      []map[string]string{w.answers},
		Stack:        []stackFacts{{w.StackStatus, w.Began.Unix()}},
		Groups:       w.describeGroups(),
		Nodes:        w.list("nodes", w.sortedNodes()),
		Pods:         w.list("pods", w.Pods),
		Services:     w.list("services", []object{service}),
		ReplicaSets:  w.list("replicasets", w.owners("")),
		StatefulSets: w.list("statefulsets", w.owners("StatefulSet")),
	})
	if len(outputs) != 1 {
		w.t.Fatalf("decide.jq made %d decisions, want 1", len(outputs))
	}
	w.check(json.Unmarshal(outputs[0], &decided))
	return decided
}

// ForgetAnswers drops the API server's answers of the last turn, as happens when another controller takes over.
func (w *World) ForgetAnswers() { w.answers = nil }

// stateAfter maps a call about the "hold" hook to the lifecycle state in which it leaves the instance.
var stateAfter = map[string]string{"release": "Terminated", "end": "Terminated", "retain": "Terminating:Retained"}

func (w *World) carryOut(decided decision) {
	w.ledger = decided.Ledger
	w.Report, w.answers = decided.Report, map[string]string{}
	for _, request := range decided.Requests {
		i := slices.IndexFunc(w.Pods, func(p *Pod) bool { return p.Meta.UID == request.ID })
		switch w.answers[request.ID] = ""; {
		case request.Method == http.MethodPatch:
			w.patch(w.nodes()[filepath.Base(request.Path)], request.Body)
		case request.Method == http.MethodDelete:
			w.delete(w.Pods[i])
		case strings.HasSuffix(request.Path, "/eviction"):
			w.answers[request.ID] = w.evict(w.Pods[i])
		case strings.HasSuffix(request.Path, "/events"):
			var event struct{ Message string }
			w.check(json.Unmarshal(request.Body, &event))
			w.Events = append(w.Events, event.Message)
		default:
			pod := &Pod{}
			w.check(json.Unmarshal(request.Body, pod))
			pod.Meta.UID, pod.Meta.Namespace, pod.Meta.Created = pod.Meta.Name, "kube-system", w.Now
			w.Pods = append(w.Pods, pod)
		}
	}
	for _, call := range decided.Calls {
		w.Calls = append(w.Calls, call.Verb+" "+call.Instance+" "+call.Hook)
		if state := stateAfter[call.Verb]; state != "" && call.Hook == "hold" {
			w.nodes()[call.Instance].Lifecycle = state
		}
	}
}

// patch applies a merge patch. Go's decoder ignores a null flag, and decodes a null map entry as "".
func (w *World) patch(node *Node, body []byte) {
	body = bytes.ReplaceAll(body, []byte(`"unschedulable":null`), []byte(`"unschedulable":false`))
	w.check(json.Unmarshal(body, node))
	for _, values := range []map[string]string{node.Meta.Labels, node.Meta.Annotations} {
		maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	}
}
