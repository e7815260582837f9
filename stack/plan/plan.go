// Package plan says what an update would do to a cluster, and whether the guard
// allows it. It is a pure function of two rendered stacks.
package plan

import (
	"slices"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/diff"
	"kube-aws/stack/plan/internal/guard"
	"kube-aws/stack/plan/internal/model"
	"kube-aws/stack/plan/internal/state"
)

// Plan is what an update would do. The comments on its fields make docs/reference/json.md.
type Plan struct {
	Cluster string `json:"cluster"`
	Region  string `json:"region"`
	// Create means that there is no stack yet.
	Create bool `json:"create"`
	// Settings are changes to the cluster as a whole, such as its Kubernetes version.
	Settings []Change `json:"settings"`
	// Deletions are the Kubernetes objects that have left the manifests, and that controllers will delete.
	Deletions []Object `json:"deletions,omitempty"`
	// Runs are the hooks and Jobs that will run, in their order within each chart.
	Runs []Run `json:"runs,omitempty"`
	// Groups holds every group, changed or not, in the order in which they roll.
	Groups []Group `json:"groups"`
	// Stages lists, for an update of several change sets, the groups that get or lose nodes in each.
	Stages [][]string `json:"stages,omitempty"`
	// Held names the groups whose changes --only leaves for a later update.
	Held []string `json:"held,omitempty"`
	// EstimatedSeconds is how long the groups take to roll, if nodes boot in 120 seconds and drain in 60.
	EstimatedSeconds int `json:"estimatedSeconds,omitempty"`
	// ExtraInstances is the most instances that run at one time beyond the groups' sizes.
	ExtraInstances int `json:"extraInstances,omitempty"`
	// Resources holds the resources that change, sorted by logical id.
	Resources []Resource `json:"resources"`
	// Stack holds changes to parameters, outputs, stack tags and the template's own Metadata.
	Stack []Change `json:"stack"`
	// Access lists what the update allows that was not allowed before.
	Access []Widening `json:"access"`
	// Lost lists what the cluster has today, and will not have after the update.
	Lost     []Loss     `json:"lost"`
	Files    []FileDiff `json:"files"`
	Refusals []Refusal  `json:"refusals"`
	Warnings []string   `json:"warnings"`
	// Allowed holds the refusals that --allow has lifted.
	Allowed []Refusal `json:"allowed,omitempty"`
	// ChangeSet names the change set that holds this plan, for --change-set.
	// There is none if nothing would change, or if the guard refuses.
	ChangeSet string `json:"changeSet,omitempty"`
	// RemovedSubnets are the logical ids that --remove-subnet lets go.
	RemovedSubnets []string `json:"removedSubnets"`

	before, after *state.Side
	options       Options
	// update is what the guard has judged.
	update guard.Update
	// surging has the new side's groups, with only the parameters that their rolling policies use.
	surging map[string]stack.Group
	// compared holds each diff once, because most groups share most files, and so do the plans of the stages.
	compared map[filePair]FileDiff
	// idleAllowances are the warnings of the values of --allow that have lifted nothing so far.
	idleAllowances []string
	// live is what has been added about the running cluster.
	live        guard.Live
	etcdMayRoll bool
}

type (
	// Action is what happens to a group, a resource or a file.
	Action = diff.Action
	// Change is one value that differs.
	Change = diff.Change
	// Object is a Kubernetes object.
	Object = diff.Object
	// Loss is something that the update takes away.
	Loss = guard.Loss
	// Size is a group's bounds.
	Size = diff.Size
)

// The actions. Only a group rolls or is kept, and only a resource may be replaced.
const (
	Create     = diff.Create
	Update     = diff.Update // in place
	Roll       = diff.Roll
	MayReplace = diff.MayReplace
	Replace    = diff.Replace
	Remove     = diff.Remove
	Keep       = diff.Keep
)

// Group is what happens to one Auto Scaling group.
type Group struct {
	Name     string     `json:"name"`
	Role     stack.Role `json:"role,omitempty"` // empty for a group that a patch added
	Resource string     `json:"resource"`
	Action   Action     `json:"action"`
	// Nodes is the live size if Live is true, and otherwise the minimum size.
	Nodes int  `json:"nodes"`
	Live  bool `json:"live"`
	// A group that is created has no OldSize, and one that is removed has no Size.
	OldSize *Size `json:"oldSize,omitempty"`
	Size    *Size `json:"size,omitempty"`
	// FixedSize means that the group runs its minimum size, and the rest is room to roll in.
	FixedSize bool `json:"fixedSize"`
	// BatchSize is the number of nodes that a roll replaces at a time.
	BatchSize int `json:"batchSize,omitempty"`
	// Batches is the number of batches that the roll takes.
	Batches int `json:"batches,omitempty"`
	// FullBatchSize is what BatchSize would be with enough vCPUs and addresses, if they are short.
	FullBatchSize int `json:"fullBatchSize,omitempty"`
	// ExtraInstances is the most that the group runs beyond its size during the roll.
	ExtraInstances int `json:"extraInstances,omitempty"`
	// EstimatedSeconds is how long the roll takes, until its last old node has ended.
	EstimatedSeconds int `json:"estimatedSeconds,omitempty"`
	// TerminatesFirst means that in this roll nodes terminate before their replacements launch.
	TerminatesFirst bool    `json:"terminatesFirst,omitempty"`
	Causes          []Cause `json:"causes,omitempty"`

	// minInService and maxBatch are those of the rolling policy.
	minInService, maxBatch int
	// surges means that minInService follows the live size.
	surges bool
}

// Cause is one reason for a group's action.
type Cause struct {
	Kind CauseKind `json:"kind"`
	// Builtin marks one of kube-aws's own files, which another version of kube-aws has changed.
	Builtin bool `json:"builtin,omitempty"`
	Change
}

// CauseKind says what a Cause's name is.
type CauseKind string

// A cause is named by a node's file, a property's path, a role or a command.
const (
	FileCause        CauseKind = "file"
	PropertyCause    CauseKind = "property"
	CredentialsCause CauseKind = "credentials"
	RollCause        CauseKind = "roll"
)

// Resource is what happens to one resource of the template.
type Resource struct {
	LogicalID string   `json:"logicalId"`
	Type      string   `json:"type"`
	Action    Action   `json:"action"`
	Protected bool     `json:"protected,omitempty"`
	Changes   []Change `json:"changes,omitempty"`
}

// Widening is access that the update grants.
type Widening struct {
	Kind        string `json:"kind"`     // iam or network
	Resource    string `json:"resource"` // a logical id, or the name of a program
	Description string `json:"description"`
}

// FileDiff is one change to a file, in all the groups that get that same change.
type FileDiff struct {
	Path string `json:"path"`
	// Groups is empty for a file of the stack's own, such as its policy or a manifest.
	Groups []string `json:"groups,omitempty"`
	Action Action   `json:"action"`
	// Note describes what the diff does not show: a mode, an owner, binary content, or changed keys of Secrets.
	Note string `json:"note,omitempty"`
	// Diff holds the hunks of a unified diff, with *** for each secret.
	Diff string `json:"diff,omitempty"`
}

// Refusal is one reason for which the guard stops an update.
type Refusal struct {
	// Rule is the name of one of the guard's rules.
	Rule     string `json:"rule"`
	Resource string `json:"resource,omitempty"`
	Problem  string `json:"problem"`
	// File is the file to edit, if it is known: cluster.yaml, a base or an override.
	File string `json:"file,omitempty"`
	// Setting is the key to restore, as File spells it, and Old the value that it had.
	Setting string `json:"setting,omitempty"`
	Old     string `json:"old,omitempty"`
	Remedy  string `json:"remedy"`
	// Allowable means that --allow can lift the rule.
	Allowable bool `json:"allowable,omitempty"`
	// Name is the RULE:SUBJECT with which --allow lifts this refusal and no other. Only an allowable refusal has one.
	Name string `json:"name,omitempty"`
	// AllowedByName means that --allow has lifted the refusal by its name, and not only by its rule.
	AllowedByName bool `json:"allowedByName,omitempty"`
}

// Changed reports whether the two sides differ in anything that gets deployed.
func (p *Plan) Changed() bool {
	return p.Create || len(p.Settings)+len(p.Resources)+len(p.Stack)+len(p.Files)+len(p.Refusals) > 0
}

// Refused reports whether the guard stops the update.
func (p *Plan) Refused() bool { return len(p.Refusals) > 0 }

// NeedsSnapshot reports whether the update touches etcd or changes the Kubernetes minor version.
func (p *Plan) NeedsSnapshot() bool {
	if p.before.Cluster == nil {
		return false
	}
	return p.etcdMayRoll || upgrades(p.before, p.after) ||
		slices.ContainsFunc(p.Groups, func(g Group) bool { return g.Role == stack.Etcd && g.Action.ReplacesNodes() }) ||
		slices.ContainsFunc(p.Resources, func(r Resource) bool { return r.Type == cfn.Volume })
}

// upgrades reports whether the API servers get another minor version.
func upgrades(before, after *state.Side) bool {
	return model.MinorOf(before.Cluster.API().Version) != model.MinorOf(after.Cluster.API().Version)
}
