// Package cloud holds an account's resources and instances, and serves the
// EC2, Auto Scaling, load balancing, KMS, Route 53, SNS and STS calls about them.
package cloud

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"kube-aws/e2e/internal/standin/s3"
	"kube-aws/e2e/internal/standin/template"
	"kube-aws/e2e/internal/standin/wire"
	"kube-aws/e2e/internal/standin/world"
)

// Cloud is everything in the account but stacks and buckets. Its callers hold the World's lock.
type Cloud struct {
	Settings Settings
	Buckets  *s3.Store
	Monitor  Monitor

	world     *world.World
	launcher  Launcher
	resources map[string]*Resource
	removed   map[string]bool // also images, zones and instance types, which otherwise just exist
	groups    map[string]*Group
	instances []*instance
	sessions  map[string]Session // by access key
	serial    int

	subscriptions []*subscription
}

// Resource is any resource, described by CloudFormation's type and property names.
type Resource struct {
	Type, ID         string
	Region           string // empty for all regions
	Stack, LogicalID string
	Properties       template.Tree
	StackTags        map[string]string

	attributes     map[string]string
	created        time.Time
	serial         int
	versions       []template.Tree     // of a launch template's data
	holder, device string              // of an attached volume or interface
	card           card                // of an interface
	usedAddresses  map[netip.Addr]bool // of a subnet
}

// New makes an empty account.
func New(w *world.World, launcher Launcher) *Cloud {
	return &Cloud{
		world:     w,
		launcher:  launcher,
		resources: map[string]*Resource{},
		removed:   map[string]bool{},
		groups:    map[string]*Group{},
	}
}

// Tags are the resource's own and its stack's.
func (r *Resource) Tags() map[string]string {
	tags := map[string]string{}
	maps.Copy(tags, r.StackTags)
	for _, tag := range r.Properties.Trees("Tags") {
		tags[tag.Text("Key")] = tag.Text("Value")
	}
	return tags
}

// Attribute is the value of Fn::GetAtt or, for "", of Ref.
func (r *Resource) Attribute(name string) (string, error) {
	value := cmp.Or(r.attributes[name], r.Properties.Text(name))
	switch {
	case name == "":
		return r.ID, nil
	case value != "":
		return value, nil
	case kindOf(r.Type).prefix == "":
		return r.ID + "." + name, nil // a type that the stand-in only stores
	}
	return "", fmt.Errorf("Requested attribute %s does not exist in schema for %s", name, r.Type)
}

// Get returns nil if there is no such resource.
func (c *Cloud) Get(id string) *Resource { return c.resources[id] }

// All lists the resources of a type in a region, oldest first. An empty argument matches any.
func (c *Cloud) All(resourceType, region string) []*Resource {
	var found []*Resource
	for _, r := range c.resources {
		if (resourceType == "" || r.Type == resourceType) && (region == "" || r.Region == "" || r.Region == region) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b *Resource) int { return a.serial - b.serial })
	return found
}

// Create makes a resource, and gives it an id if it has none.
func (c *Cloud) Create(r *Resource) error {
	if r.ID == "" {
		r.ID = c.newID(r)
	}
	if c.resources[r.ID] != nil {
		return fmt.Errorf("%s already exists", r.ID)
	}
	if err := c.validate(r, r.Properties); err != nil {
		return err
	}
	c.Monitor.CatchUp()
	c.serial++
	r.serial, r.created = c.serial, time.Now()
	if err := c.initialize(r); err != nil {
		return err
	}
	c.resources[r.ID] = r
	delete(c.removed, r.ID)
	if r.Type == GroupType {
		c.groups[r.ID] = &Group{Resource: r, cloud: c}
	}
	c.configure(r, false)
	c.Monitor.CatchUp()
	return nil
}

// Update changes a resource in place. After a rollback, a launch template's latest version is the failed one.
func (c *Cloud) Update(id string, properties template.Tree, rollback bool) error {
	r := c.resources[id]
	if r == nil {
		return fmt.Errorf("Resource with identifier '%s' was not found.", id)
	}
	if err := c.validate(r, properties); err != nil {
		return err
	}
	c.Monitor.CatchUp()
	r.Properties = properties
	c.configure(r, rollback)
	return nil
}

// Delete removes a resource unless another uses it. A group first loses its instances.
func (c *Cloud) Delete(id string) error {
	r := c.resources[id]
	if r == nil {
		return nil
	}
	if g := c.groups[id]; g != nil {
		g.empty()
	}
	// CloudFormation retries for as long as the holder takes to stop.
	c.world.Wait(func() bool { return r.holder == "" || c.instance(r.holder).LifecycleState == inService })
	if r.holder != "" {
		return wire.Errorf("VolumeInUse", "%s is currently attached to %s", id, r.holder)
	}
	if user := c.userOf(r); user != "" {
		return wire.Errorf("DependencyViolation", "resource %s has a dependent object: %s", id, user)
	}
	c.Remove(id)
	return nil
}

// Remove makes a resource vanish, whatever uses it.
func (c *Cloud) Remove(id string) {
	c.Monitor.CatchUp()
	c.unsubscribe(id)
	delete(c.resources, id)
	delete(c.groups, id)
	c.removed[id] = true
}

// Snapshot takes a snapshot of a volume.
func (c *Cloud) Snapshot(volumeID string) error {
	volume := c.resources[volumeID]
	if volume == nil {
		return nil
	}
	return c.Create(&Resource{
		Type:       snapshotType,
		Region:     volume.Region,
		StackTags:  volume.Tags(),
		Properties: template.Tree{"VolumeId": volumeID},
	})
}

func (c *Cloud) userOf(r *Resource) string {
	if !kindOf(r.Type).pinned {
		return ""
	}
	for _, other := range c.All("", r.Region) {
		// CloudFormation retries until an instance's own interface has gone with it.
		if other != r && other.Type != launchTemplateType && !other.card.ofLaunch &&
			template.Mentions(other.Properties, r.ID) && kindOf(other.Type).prefix != "" {
			return other.ID
		}
	}
	return ""
}
