package cloud

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"kube-aws/e2e/internal/standin/iam"
	"kube-aws/e2e/internal/standin/template"
	"kube-aws/e2e/internal/standin/wire"
)

// States of instances in EC2 and in their groups.
const (
	running             = "running"
	terminated          = "terminated"
	inService           = "InService"
	terminatingWait     = "Terminating:Wait"
	terminatingProceed  = "Terminating:Proceed"
	terminatingRetained = "Terminating:Retained"
)

type instance struct {
	Instance
	group    *Group
	profile  template.Tree
	settings string
	launched time.Time
	actions  map[string]*lifecycleAction // by hook
	health   string                      // Healthy or Unhealthy, once it has been set
	busy     bool                        // a call to the Launcher is under way
}

func (c *Cloud) instance(id string) *instance {
	if n := slices.IndexFunc(c.instances, func(i *instance) bool { return i.ID == id }); n >= 0 {
		return c.instances[n]
	}
	return nil
}

// launch adds an instance to a group, unless the interface that it needs is still held.
func (c *Cloud) launch(g *Group) bool {
	data := c.launchData(g.Properties)
	i := c.newInstance(g, data)
	var err error
	eni := c.resources[i.InterfaceID]
	if eni == nil {
		if i.SubnetID = cmp.Or(i.SubnetID, g.emptiestSubnet()); i.SubnetID != "" {
			eni, err = c.launchInterface(i, data)
		}
	} else if eni.holder != "" {
		return false
	}
	if eni != nil && err == nil {
		eni.holder = i.ID
		i.SubnetID, i.PrivateIP = eni.Properties.Text("SubnetId"), eni.attributes["PrimaryPrivateIpAddress"]
		i.SecurityGroups = eni.Properties.Texts("GroupSet")
	}
	if subnet := c.resources[i.SubnetID]; subnet != nil {
		i.Zone, i.VPCID = subnet.Properties.Text("AvailabilityZone"), subnet.Properties.Text("VpcId")
	}
	if c.removed[Offering(i.InstanceType, i.Zone)] {
		err = fmt.Errorf("Your requested instance type (%s) is not supported in your requested Availability Zone (%s).",
			i.InstanceType, i.Zone)
	}
	c.instances, g.launched = append(c.instances, i), append(g.launched, i)
	i.busy = true
	view := i.Instance
	c.world.Go(func() {
		if err == nil {
			err = c.world.Outside(func(ctx context.Context) error { return c.launcher.Launch(ctx, view) })
		}
		if i.busy = false; err != nil {
			i.Signal, i.LaunchError = "FAILURE", err.Error()
		}
	})
	return true
}

func (c *Cloud) newInstance(g *Group, data template.Tree) *instance {
	id, source := c.world.ID("i"), launchTemplateOf(g.Properties)
	i := &instance{
		group:    g,
		profile:  data.Tree("IamInstanceProfile"),
		settings: g.LaunchSettings(),
		launched: time.Now(),
	}
	i.Instance = Instance{
		ID:                    id,
		Region:                g.Region,
		Stack:                 g.Stack,
		Group:                 g.LogicalID,
		GroupName:             g.ID,
		Zone:                  g.Region + "a",
		ImageID:               data.Text("ImageId"),
		InstanceType:          data.Text("InstanceType"),
		UserData:              userData(data),
		Tags:                  instanceTags(g, data),
		Role:                  c.roleOf(data.Tree("IamInstanceProfile")),
		SecurityGroups:        data.Texts("SecurityGroupIds"),
		LaunchTemplateID:      source.Text("LaunchTemplateId"),
		LaunchTemplateVersion: source.Text("Version"),
		Credentials: wire.Credentials{
			AccessKeyID:     "STANDIN" + strings.ToUpper(id[2:]),
			SecretAccessKey: c.world.Hex(40),
			SessionToken:    c.world.Hex(60) + "+/==",
		},
		State:          running,
		LifecycleState: inService,
	}
	for _, mapping := range data.Trees("BlockDeviceMappings") {
		i.Devices = append(i.Devices, mapping.Text("DeviceName"))
	}
	if overrides := g.Properties.Trees("MixedInstancesPolicy", "LaunchTemplate", "Overrides"); len(overrides) > 0 {
		i.InstanceType = overrides[0].Text("InstanceType")
	}
	if interfaces := data.Trees("NetworkInterfaces"); len(interfaces) > 0 {
		i.InterfaceID, i.SubnetID = interfaces[0].Text("NetworkInterfaceId"), interfaces[0].Text("SubnetId")
		i.SecurityGroups = append(i.SecurityGroups, interfaces[0].Texts("Groups")...)
	}
	return i
}

func userData(launchData template.Tree) []byte {
	decoded, _ := base64.StdEncoding.DecodeString(launchData.Text("UserData")) // validate has checked it
	return decoded
}

func instanceTags(g *Group, data template.Tree) map[string]string {
	tags := map[string]string{"aws:autoscaling:groupName": g.ID}
	maps.Copy(tags, g.StackTags)
	maps.Copy(tags, specifiedTags(data, "instance"))
	for _, tag := range g.Properties.Trees("Tags") {
		if tag.Text("PropagateAtLaunch") == "true" {
			tags[tag.Text("Key")] = tag.Text("Value")
		}
	}
	return tags
}

// specifiedTags are those that a launch template gives to a kind of resource.
func specifiedTags(launchData template.Tree, kind string) map[string]string {
	for _, specification := range launchData.Trees("TagSpecifications") {
		if specification.Text("ResourceType") == kind {
			return (&Resource{Properties: specification}).Tags()
		}
	}
	return nil
}

// terminate takes an instance out of service, and ends it once its hooks, if they apply, have completed.
func (c *Cloud) terminate(i *instance, useHooks bool) {
	held := func() bool { return i.LifecycleState == terminatingWait || i.LifecycleState == terminatingRetained }
	if i.LifecycleState != inService {
		if held() && !useHooks {
			i.LifecycleState = terminatingProceed
		}
		return
	}
	i.LifecycleState = terminatingProceed
	if useHooks {
		c.startActions(i)
	}
	c.world.Go(func() {
		if drainer, ok := c.launcher.(Drainer); ok && held() {
			_ = c.tell(i, drainer.Drain) // the hooks' timeouts cover a failure
		}
		c.world.Wait(func() bool { return !held() })
		i.State, i.LifecycleState = "shutting-down", terminatingProceed
		_ = c.tell(i, func(ctx context.Context, view Instance) error { // EC2 has nobody to report a failure to
			return c.launcher.Terminate(context.WithoutCancel(ctx), view)
		})
		i.State, i.LifecycleState = terminated, "Terminated"
		c.release(i)
		for _, g := range c.groups {
			g.reconcile()
		}
	})
}

// release frees the volumes and interfaces of an instance that has ended, or deletes them with it.
func (c *Cloud) release(i *instance) {
	for _, r := range c.resources {
		if r.holder != i.ID {
			continue
		}
		r.holder, r.device, r.card.deviceIndex = "", "", 0
		if r.card.deleteOnTermination {
			c.Remove(r.ID)
		}
	}
}

// tell calls the Launcher, one call at a time for an instance.
func (c *Cloud) tell(i *instance, call func(context.Context, Instance) error) error {
	c.world.Wait(func() bool { return !i.busy })
	i.busy = true
	defer func() { i.busy = false }()
	view := i.Instance
	return c.world.Outside(func(ctx context.Context) error { return call(ctx, view) })
}

// Kill ends an instance without its hook, and lets its group replace it.
func (c *Cloud) Kill(id string) {
	if i := c.instance(id); i != nil {
		c.terminate(i, false)
		i.group.reconcile()
	}
}

// Signal records an instance's start-up signal. Only the first one counts.
func (c *Cloud) Signal(id, status string) {
	if i := c.instance(id); i != nil && i.Signal == "" {
		i.Signal = status
	}
}

// SpotNotice announces an instance's interruption.
func (c *Cloud) SpotNotice(id string) {
	if i := c.instance(id); i != nil {
		i.SpotNotice = true
	}
}

// Untag takes a tag off an instance. Views that were made earlier keep it.
func (c *Cloud) Untag(id, key string) {
	if i := c.instance(id); i != nil {
		i.Tags = maps.Clone(i.Tags)
		delete(i.Tags, key)
	}
}

// roleOf names a profile's role. A profile that the account lacks has a role of its own name.
func (c *Cloud) roleOf(profile template.Tree) string {
	name := cmp.Or(profile.Text("Name"), profile.Text("Arn"))
	name = name[strings.LastIndex(name, "/")+1:]
	if r := c.resources[name]; r != nil && r.Type == profileType {
		return cmp.Or(r.Properties.Texts("Roles")...)
	}
	return name
}

// RolePolicy is what a role may do now. A role that the account lacks is assumed to be the user's, and may do anything.
func (c *Cloud) RolePolicy(name string) iam.Policy {
	role := c.resources[name]
	if role == nil && !c.removed[name] {
		return iam.Everything("Allow", "*")
	}
	var policy iam.Policy
	for _, r := range c.resources {
		if r == role || r.Properties["PolicyDocument"] != nil &&
			template.Mentions([]any{r.Properties["Roles"], r.Properties["RoleName"]}, name) {
			for _, document := range policyDocuments(r.Properties) {
				statements, _ := iam.Parse(document) // a malformed policy allows nothing
				policy = append(policy, statements...)
			}
		}
	}
	return policy
}
