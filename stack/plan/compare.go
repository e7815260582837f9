package plan

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"kube-aws/stack"
	"kube-aws/stack/internal/manifest"
	"kube-aws/stack/plan/internal/diff"
	"kube-aws/stack/plan/internal/guard"
	"kube-aws/stack/plan/internal/machine"
	"kube-aws/stack/plan/internal/state"
)

// Side is a stack before or after an update.
type Side struct {
	// Rendered needs the template. With the groups' Ignition configs, the plan also names and shows files.
	Rendered stack.Rendered
	// Parameters holds the known values. Any other parameter has its default or, without one, its previous value.
	Parameters map[string]string
	// CertificateNames are the names in the API server's certificate, if known. Without them, both
	// sides are assumed to have the certificate that the earlier template asks for.
	CertificateNames []string
	// EtcdCertificateNames are the names in etcd's certificate, if known.
	EtcdCertificateNames []string
	// RegistryLogins are the hosts for which the nodes' credentials have a login. It is nil if that is not known.
	RegistryLogins []string
	// UnreadyMembers names the running etcd members that are down or have no vote, if that is known.
	UnreadyMembers []string
	// Launches has what each of the groups that Held lists really launches, by the group's name.
	Launches map[string]Launch
	// LostImages are the AMIs of Plan.HeldImages that no longer exist, if that is known.
	LostImages []string
}

func (s Side) read(previous map[string]string) (*state.Side, error) {
	side, err := state.Read(s.Rendered, s.Parameters, previous)
	if err != nil {
		return nil, err
	}
	side.Facts = state.Facts{
		CertificateNames: s.CertificateNames, EtcdCertificateNames: s.EtcdCertificateNames,
		RegistryLogins: s.RegistryLogins, UnreadyMembers: s.UnreadyMembers, LostImages: s.LostImages,
	}
	return side, nil
}

// Options are the operator's exceptions to the guard, and what is known of their folder.
type Options struct {
	// RemoveSubnets names subnets that may go if nothing uses them, as in cluster.yaml or by logical id.
	RemoveSubnets []string
	// Allow lists the refusals that go to Plan.Allowed, and do not stop the update. Each entry is a refusal's Name,
	// or one of AllowableRules for all of that rule's refusals.
	Allow []string
	// Only names the groups after which the update stops. Control-plane groups that roll earlier are included.
	Only []string
	// Sources let remedies name the file that has a setting, a patch or a node's file. They change no verdict.
	Sources stack.Sources
	// ReadNodes makes the plan of a new cluster judge its nodes' files even without parameters, as `up` will.
	ReadNodes bool
}

// Compare plans the update from one side to the other, and asks the guard.
// If the first side has no template, it plans to create the stack.
func Compare(before, after Side, options Options) (*Plan, error) {
	if err := CheckRules(options.Allow); err != nil {
		return nil, err
	}
	next, err := after.read(before.Parameters)
	if err != nil {
		return nil, fmt.Errorf("the new %s: %w", stack.TemplateFile, err)
	}
	p := newPlan(state.Empty(), next, options)
	p.Create = len(before.Rendered[stack.TemplateFile]) == 0
	// Reading the nodes' configs is most of the work. It is skipped if nothing changes, and in a first render,
	// which has no parameters yet: `up` reads them before it creates the stack.
	withNodes := len(after.Parameters) > 0 || options.ReadNodes
	if !p.Create {
		withNodes = !deploysAlike(before, after, next.Meta)
		err = p.readBefore(before, withNodes)
	}
	if errors.Is(err, stack.ErrForeignTemplate) {
		p.record(p.sides().Foreign(p.Cluster, before.Rendered[stack.TemplateFile]))
		return p, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the previous %s: %w", stack.TemplateFile, err)
	}
	if err := readModels(p.before, p.after, withNodes); err != nil {
		return nil, err
	}
	p.fill(withNodes)
	if withNodes && !p.Create && !p.refusedWhateverIsHeld() {
		if p, err = inStages(p); err != nil {
			return nil, err
		}
	}
	warnOfIdleAllowances(p)
	maskSecrets(p)
	return p, nil
}

func newPlan(before, after *state.Side, options Options) *Plan {
	return &Plan{
		Cluster: after.Meta.ClusterName, Region: after.Meta.Region,
		before: before, after: after, options: options, surging: surgingGroups(after),
		compared: map[filePair]FileDiff{},
	}
}

// deploysAlike reports whether both sides deploy the same thing. That is the most common plan, and needs less work.
func deploysAlike(before, after Side, meta *stack.Metadata) bool {
	equal := func(name string) bool { return bytes.Equal(before.Rendered[name], after.Rendered[name]) }
	return equal(stack.TemplateFile) && len(before.Launches) == 0 &&
		maps.Equal(meta.WithHolds(before.Parameters, nil), meta.WithHolds(after.Parameters, nil)) &&
		slices.Equal(before.CertificateNames, after.CertificateNames) &&
		!slices.ContainsFunc(meta.Groups, func(g stack.Group) bool { return !equal(stack.NodeConfigFile(g.Name)) })
}

// readBefore reads the deployed side. If nothing differs, it reuses the new side's template.
func (p *Plan) readBefore(before Side, differs bool) (err error) {
	deployed := new(*p.after)
	deployed.Files = before.Rendered
	if differs {
		if deployed, err = before.read(nil); err != nil {
			return err
		}
	}
	p.before = deployed.AsLaunched(before.Launches, p.after)
	return nil
}

func readModels(before, after *state.Side, withNodes bool) error {
	var reader *machine.Reader
	if withNodes {
		reader = machine.NewReader()
	}
	if err := before.ReadModel(reader); err != nil {
		return fmt.Errorf("the previous %w", err)
	}
	if err := after.ReadModel(reader); err != nil {
		return fmt.Errorf("the new %w", err)
	}
	return nil
}

// sides returns as much of the update as it takes to word a remedy.
func (p *Plan) sides() *guard.Update {
	return &guard.Update{Before: p.before, After: p.after, Sources: p.options.Sources}
}

// fill lists the differences between the plan's two sides, and the guard's findings.
func (p *Plan) fill(withNodes bool) {
	update := guard.Update{
		Before: p.before, After: p.after, Sources: p.options.Sources, Create: p.Create, WithNodes: withNodes,
		Outcomes: diff.Resources(p.before.Template, p.after.Template), RemoveSubnets: p.options.RemoveSubnets,
	}
	p.Resources = changedResources(p.before, p.after, update.Outcomes)
	compareGroups(p, update.Outcomes, compareFiles(p))
	p.Access = widenings(p)
	if p.Create {
		asset, _ := p.after.Addons()
		p.Runs = dueRuns(manifest.Asset{}, asset)
	} else {
		update.Addons, update.Departures = compareAddons(p)
		compareStack(p)
	}
	for _, g := range p.Groups {
		update.Groups = append(update.Groups, guard.Group{
			Name:     g.Name,
			Resource: g.Resource,
			Role:     g.Role,
			Action:   g.Action,
		})
	}
	p.update = update
	verdict := guard.Judge(update)
	p.RemovedSubnets, p.Lost = verdict.RemovedSubnets, verdict.Losses
	for _, finding := range verdict.Findings {
		p.record(finding)
	}
	if withNodes && !p.Create {
		noteOwnFiles(p)
	}
}

// Running returns a stack's Metadata with the versions that its nodes really get.
// An override can make those differ from the versions in cluster.yaml.
func Running(deployed Side) (*stack.Metadata, error) {
	s, err := deployed.read(nil)
	if err != nil {
		return nil, err
	}
	s = s.AsLaunched(deployed.Launches, s)
	if err := s.ReadModel(machine.NewReader()); err != nil {
		return nil, err
	}
	running := *s.Meta
	running.KubernetesVersion, running.EtcdVersion = s.Cluster.API().Version, s.Cluster.EtcdVersion()
	for i, g := range s.Cluster.Groups {
		if components := g.Components(); len(components) > 0 {
			running.Groups[i].KubernetesVersion = components[0].Version
		}
	}
	return &running, nil
}
