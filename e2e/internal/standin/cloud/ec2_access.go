package cloud

import (
	"maps"
	"slices"
	"strings"

	"kube-aws/e2e/internal/standin/iam"
	"kube-aws/e2e/internal/standin/wire"
)

// identifyEC2 lists the resources that IAM judges a call by, as in AWS's Service Authorization Reference.
func (c *Cloud) identifyEC2(r *wire.Request) {
	add := func(kind string, ids ...string) {
		for _, id := range ids {
			if id != "" {
				r.Targets = append(r.Targets, c.ec2Target(r, kind, id))
			}
		}
	}
	switch r.Action {
	case "CreateVolume":
		r.Targets = append(r.Targets, newResource(r, "volume"))
	case "CreateNetworkInterface":
		r.Targets = append(r.Targets, newResource(r, "network-interface"))
		add("subnet", r.Get("SubnetId"))
	case "CreateTags":
		add("network-interface", r.List("ResourceId")...)
		for _, target := range r.Targets {
			maps.Copy(target.Keys, requestKeys(r))
		}
	case "DetachNetworkInterface":
		if eni := c.withAttachment(r.Get("AttachmentId")); eni != nil {
			add("network-interface", eni.ID)
			add("instance", eni.holder)
		}
	case "ModifyNetworkInterfaceAttribute":
		if eni := c.resources[r.Get("NetworkInterfaceId")]; eni != nil {
			add("instance", eni.holder)
		}
	}
	add("network-interface", r.Get("NetworkInterfaceId"))
	add("volume", r.Get("VolumeId"))
	add("instance", r.Get("InstanceId"))
	add("security-group", append(r.List("SecurityGroupId"), r.Get("GroupId"))...)
	add("vpc", r.Get("VpcId"))
}

// ec2Target is a resource that exists, with its tags and its place in the network as condition keys.
func (c *Cloud) ec2Target(r *wire.Request, kind, id string) wire.Target {
	arn := func(kind, id string) string { return wire.ARN("ec2", r.Region, kind+"/"+id) }
	if i := c.instance(id); i != nil {
		return tagged("ec2", arn(kind, id), i.Tags)
	}
	resource := c.resources[id]
	if resource == nil {
		return tagged("ec2", arn(kind, id), nil)
	}
	target := tagged("ec2", arn(kind, id), resource.Tags())
	switch resource.Type {
	case interfaceType:
		view := c.interfaceView(resource)
		target.Keys["ec2:Vpc"], target.Keys["ec2:Subnet"] = arn("vpc", view.VPCID), arn("subnet", view.SubnetID)
	case subnetType, securityGroupType:
		target.Keys["ec2:Vpc"] = arn("vpc", resource.Properties.Text("VpcId"))
	}
	return target
}

// requestedTags are those of CreateTags, or of a call that creates one resource.
func requestedTags(r *wire.Request) map[string]string {
	list := "TagSpecification.1.Tag"
	if r.Action == "CreateTags" {
		list = "Tag"
	}
	tags, values := map[string]string{}, r.Column(list, "Value")
	for n, key := range r.Column(list, "Key") {
		tags[key] = values[n]
	}
	return tags
}

func requestKeys(r *wire.Request) map[string]string {
	keys, tags := map[string]string{}, requestedTags(r)
	for key, value := range tags {
		keys["aws:RequestTag/"+key] = value
	}
	if len(tags) > 0 {
		keys["aws:TagKeys"] = strings.Join(slices.Sorted(maps.Keys(tags)), iam.ValueSeparator)
	}
	return keys
}

// newResource is the target of a call that creates one.
func newResource(r *wire.Request, kind string) wire.Target {
	keys := requestKeys(r)
	keys["ec2:CreateAction"] = r.Action
	return wire.Target{ARN: wire.ARN("ec2", r.Region, kind+"/*"), Keys: keys}
}

// mayTagAtCreation checks the further permission that it takes to create a resource with tags.
func mayTagAtCreation(r *wire.Request, kind string) error {
	if len(requestedTags(r)) > 0 && !r.Allowed("ec2:CreateTags", newResource(r, kind)) {
		return wire.Errorf("UnauthorizedOperation",
			"User: %s is not authorized to perform: ec2:CreateTags", r.CallerARN)
	}
	return nil
}
