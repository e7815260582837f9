package manifest

// Release is what runs once for each of its versions: a chart's hooks, or a Job that is not a hook.
type Release struct {
	Name string `json:"name"`
	// Digest tells its versions apart. Comments, layout and the order of keys and objects do not count.
	Digest string `json:"digest"`
	Job    bool   `json:"job,omitempty"`
	// Files names the manifests that it comes from.
	Files []string `json:"files"`
	Tasks []Task   `json:"tasks"`
	Steps Steps    `json:"steps"`
}

// Task is a hook or a Job, which is applied apart from the rest of its manifest.
type Task struct {
	Object
	File   string `json:"file"`
	Digest string `json:"digest"`
	Text   string `json:"text"`
	// DeleteOnFailure is the delete policy hook-failed.
	DeleteOnFailure bool `json:"deleteOnFailure,omitempty"`
}

// Steps say what controllers do, in order, if a release is new to the cluster and if it has changed.
type Steps struct {
	Install []Step `json:"install"`
	Upgrade []Step `json:"upgrade"`
}

// Step is one thing to do.
type Step struct {
	Action Action `json:"action"`
	// Task is an index of the release's tasks. The first three actions need none.
	Task int `json:"task"`
}

// Action names a function of the controllers' addons-runs.sh.
type Action string

// The actions.
const (
	// Intercept creates the release's webhooks, so that no other manifest's custom resource gets in unchecked.
	Intercept Action = "intercept"
	// Prepare applies the namespaces and CRDs of the release's manifests.
	Prepare Action = "prepare"
	// Apply applies those manifests, which are held back until then.
	Apply  Action = "apply"
	Delete Action = "delete"
	Create Action = "create"
	// Start creates a task without its time to live, and Await waits for it to succeed.
	Start Action = "start"
	Await Action = "await"
)

// Webhooks is a webhook configuration, which controllers create before the objects that it checks.
type Webhooks struct {
	Object
	File string `json:"file"`
	// Servers has the Service of each webhook that could block its own server, by the webhook's name.
	// Until those are ready, they get only the asset's AppRequests.
	Servers map[string]Service `json:"servers,omitempty"`
}

// Service names a Service.
type Service struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}
