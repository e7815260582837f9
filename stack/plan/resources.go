package plan

import (
	"cmp"
	"slices"
	"strings"

	"kube-aws/stack/internal/cfn"
)

// outcome is what happens to a resource, and through which of its properties.
type outcome struct {
	action     Action
	properties []propertyChange
	attributes []Change
}

// propertyChange is a top-level property that gets another value, or may.
type propertyChange struct {
	name    string
	effect  Action
	changes []Change
}

// Besides its properties, these decide whether a resource stays the same one.
const (
	typeField      = "Type"
	conditionField = "Condition"
)

type resourceComparison struct {
	before, after *side
	outcomes      map[string]*outcome
}

func compareResources(before, after *side) map[string]*outcome {
	c := resourceComparison{before, after, map[string]*outcome{}}
	for _, id := range sortedKeys(before.Resources, after.Resources) {
		c.outcome(id)
	}
	return c.outcomes
}

func (c resourceComparison) outcome(id string) *outcome {
	if known := c.outcomes[id]; known != nil {
		return known
	}
	// Stored at once, so that a circle of references, which CloudFormation rejects, ends.
	o := &outcome{action: Keep}
	c.outcomes[id] = o
	before, existed := c.before.Resources[id]
	after, exists := c.after.Resources[id]
	switch {
	case !existed && !exists:
	case !existed:
		o.action = Create
	case !exists:
		o.action = Remove
	case before.Type != after.Type:
		o.add(typeField, Replace, differences(typeField, before.Type, after.Type))
	default:
		if before.Condition != after.Condition {
			o.add(conditionField, MayReplace, differences(conditionField, before.Condition, after.Condition))
		}
		for _, name := range sortedKeys(before.Properties, after.Properties) {
			c.compareProperty(o, after, name, before.Properties[name])
		}
		if o.attributes = differences("", before.Attributes, after.Attributes); len(o.attributes) > 0 {
			o.action = graver(o.action, Update)
		}
	}
	return o
}

func (c resourceComparison) compareProperty(o *outcome, resource cfn.Resource, name string, before any) {
	after := resource.Properties[name]
	changes := differences(name, before, after)
	certain := len(changes) > 0
	for _, reference := range cfn.References(after) {
		effect := c.effectOnReference(reference)
		if effect == Keep || !slices.Contains(cfn.References(before), reference) {
			continue
		}
		if change := (Change{Name: name, Because: reference.Resource}); !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
		certain = certain || effect == Replace
	}
	if len(changes) == 0 {
		return
	}
	effect := effectOf(resource.Type, name)
	if resource.Type == cfn.Group && launches(name) && cfn.At(resource.Attributes, "UpdatePolicy", "AutoScalingReplacingUpdate", "WillReplace") == "true" {
		effect = Replace
	}
	if effect == Replace && !certain {
		effect = MayReplace
	}
	o.add(name, effect, changes)
}

// effectOnReference says whether a reference gets another value: Replace, MayReplace or Keep.
func (c resourceComparison) effectOnReference(reference cfn.Reference) Action {
	target := c.outcome(reference.Resource)
	resourceType := c.after.Resources[reference.Resource].Type
	_, _, known := createOnly(resourceType)
	switch {
	case target.action == Replace || target.action == MayReplace:
		return target.action
	case target.action != Update || reference.Attribute == "":
		return Keep
	case resourceType == cfn.LaunchTemplate && reference.Attribute == "LatestVersionNumber" && len(target.properties) > 0,
		target.property(reference.Attribute) != nil:
		return Replace
	case !known && len(target.properties) > 0:
		return MayReplace
	}
	return Keep
}

func (o *outcome) add(name string, effect Action, changes []Change) {
	for i := range changes {
		changes[i].Replaces = effect != Update
	}
	o.properties = append(o.properties, propertyChange{name, effect, changes})
	o.action = graver(o.action, effect)
}

func (o *outcome) property(name string) *propertyChange {
	for i := range o.properties {
		if o.properties[i].name == name {
			return &o.properties[i]
		}
	}
	return nil
}

func graver(a, b Action) Action {
	order := []Action{Keep, Update, MayReplace, Replace, Create, Remove}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

func (p *Plan) listResources(outcomes map[string]*outcome) {
	for _, id := range sortedKeys(outcomes, nil) {
		o := outcomes[id]
		if o.action == Keep {
			continue
		}
		resource := Resource{LogicalID: id, Type: cmp.Or(p.before.Resources[id].Type, p.after.Resources[id].Type), Action: o.action}
		resource.Protected = cfn.Protected(resource.Type)
		for _, property := range o.properties {
			resource.Changes = append(resource.Changes, property.changes...)
		}
		resource.Changes = append(resource.Changes, o.attributes...)
		p.Resources = append(p.Resources, resource)
	}
}

func (p *Plan) warnOfNewAddresses() {
	for _, resource := range p.Resources {
		if resource.Type == cfn.LoadBalancer && (resource.Action == Replace || resource.Action == Remove) && !p.Refused() {
			p.warn("the DNS name of %s goes with it; a kubeconfig or a record outside the stack that holds that name stops working", resource.LogicalID)
		}
	}
}

// visibleToCloudFormation is false for a change to a resource's policies or order alone.
func (r Resource) visibleToCloudFormation() bool {
	return r.Action != Update || slices.ContainsFunc(r.Changes, func(change Change) bool {
		return !slices.ContainsFunc([]string{"UpdatePolicy", "CreationPolicy", "DeletionPolicy", "UpdateReplacePolicy", "DependsOn"},
			func(attribute string) bool { return strings.HasPrefix(change.Name, attribute) })
	})
}
