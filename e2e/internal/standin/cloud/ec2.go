package cloud

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"kube-aws/e2e/internal/standin/template"
	"kube-aws/e2e/internal/standin/wire"
)

// EC2 is the EC2 API.
func (c *Cloud) EC2() wire.Service {
	actions := map[string]wire.Handler{
		"GetConsoleOutput":               c.consoleOutput,
		"DescribeVpcAttribute":           c.describeVPCAttribute,
		"DescribeLaunchTemplateVersions": c.describeLaunchTemplateVersions,
		"CreateVolume":                   unlessDryRun(c.createVolume),
		"DetachVolume":                   c.detachVolume,
		"AttachVolume":                   c.attachVolume,
		"RevokeSecurityGroupIngress":     c.revokeIngress,
		"DeleteVolume":                   c.deleter("VolumeId", "InvalidVolume.NotFound"),
		"DeleteSecurityGroup":            c.deleter("GroupId", "InvalidGroup.NotFound"),
	}
	maps.Copy(actions, c.interfaceCalls())
	for action, list := range c.listings() {
		actions[action] = list.handle
	}
	actions["DescribeAvailabilityZones"] = unlessDryRun(actions["DescribeAvailabilityZones"])
	return wire.Service{Protocol: wire.EC2, Identify: c.identifyEC2, Actions: c.withAccountCalls(actions)}
}

// listings returns the Describe calls that select and page their results in EC2's usual way.
func (c *Cloud) listings() map[string]listing {
	return map[string]listing{
		"DescribeInstances":         {"reservationSet", "InstanceId", "InvalidInstanceID.NotFound", c.instanceEntries},
		"DescribeImages":            {"imagesSet", "ImageId", "InvalidAMIID.NotFound", c.imageEntries},
		"DescribeAvailabilityZones": {"availabilityZoneInfo", "ZoneName", "InvalidParameterValue", c.zoneEntries},
		"DescribeInstanceTypes":     {"instanceTypeSet", "InstanceType", "InvalidInstanceType", c.instanceTypeEntries},
		"DescribeKeyPairs": {
			"keySet", "KeyName", "InvalidKeyPair.NotFound", c.each("AWS::EC2::KeyPair", describeKeyPair),
		},
		"DescribeVpcs":    {"vpcSet", "VpcId", "InvalidVpcID.NotFound", c.each(vpcType, c.describeVPC)},
		"DescribeSubnets": {"subnetSet", "SubnetId", "InvalidSubnetID.NotFound", c.each(subnetType, c.describeSubnet)},
		"DescribeVolumes": {"volumeSet", "VolumeId", "InvalidVolume.NotFound", c.each(volumeType, describeVolume)},
		"DescribeSecurityGroups": {
			"securityGroupInfo", "GroupId", "InvalidGroup.NotFound", c.each(securityGroupType, c.describeSecurityGroup),
		},
		"DescribeVpcEndpoints": {
			"vpcEndpointSet", "VpcEndpointId", "InvalidVpcEndpointId.NotFound", c.each(endpointType, describeEndpoint),
		},
		"DescribeVpcEndpointServices": {set: "serviceDetailSet", entries: c.serviceEntries},
		"DescribeNetworkInterfaces": {
			"networkInterfaceSet", "NetworkInterfaceId", interfaceNotFound, c.each(interfaceType, c.describeInterface),
		},
		"DescribeDhcpOptions": {
			"dhcpOptionsSet", "DhcpOptionsId", "InvalidDhcpOptionID.NotFound",
			c.each("AWS::EC2::DHCPOptions", describeDHCPOptions),
		},
		"DescribeInstanceTypeOfferings": {set: "instanceTypeOfferingSet", entries: c.offeringEntries},
		"DescribeInstanceTopology":      {set: "instanceSet", entries: func(*wire.Request) []entry { return nil }},
	}
}

// named finds the resource that a parameter names.
func (c *Cloud) named(r *wire.Request, parameter, notFound string) (*Resource, error) {
	if resource := c.resources[r.Get(parameter)]; resource != nil {
		return resource, nil
	}
	return nil, wire.Errorf(notFound, "The ID '%s' does not exist", r.Get(parameter))
}

func (c *Cloud) deleter(parameter, notFound string) wire.Handler {
	return func(r *wire.Request) (wire.Doc, error) {
		resource, err := c.named(r, parameter, notFound)
		if err != nil {
			return nil, err
		}
		return wire.Doc{"return": true}, c.Delete(resource.ID)
	}
}

// PrivateDNSName is the name that EC2 derives from an instance's address.
func (i Instance) PrivateDNSName() string {
	return "ip-" + strings.ReplaceAll(i.PrivateIP, ".", "-") + "." + i.Region + ".compute.internal"
}

func (c *Cloud) instanceEntries(r *wire.Request) []entry {
	var entries []entry
	for _, i := range c.instances {
		if i.Region != r.Region {
			continue
		}
		doc := wire.Doc{
			"instanceId":   i.ID,
			"imageId":      i.ImageID,
			"instanceType": i.InstanceType,
			"launchTime":   i.launched,
			"instanceState": wire.Doc{
				"code": map[string]int{running: 16, "shutting-down": 32, terminated: 48}[i.State],
				"name": i.State,
			},
			"placement": wire.Doc{"availabilityZone": i.Zone},
			"tagSet":    wire.Pairs(i.Tags, "key", "value"),
		}
		if i.State == running && c.isSpot(i) {
			doc["instanceLifecycle"] = "spot"
		}
		if i.State != terminated {
			doc["privateIpAddress"], doc["privateDnsName"] = i.PrivateIP, i.PrivateDNSName()
			doc["subnetId"], doc["vpcId"] = i.SubnetID, i.VPCID
			doc["blockDeviceMapping"] = c.blockDevices(i.ID)
			doc["groupSet"] = groupSet(i.SecurityGroups)
			doc["networkInterfaceSet"] = wire.Docs(c.attachedTo(i.ID), func(eni *Resource) wire.Doc {
				_, described := c.describeInterface(eni)
				return described
			})
		}
		entries = append(entries, entry{
			id: i.ID, tags: i.Tags, doc: wire.Doc{"ownerId": wire.Account, "instancesSet": []wire.Doc{doc}},
			facts: map[string]string{
				"instance-id": i.ID, "instance-state-name": i.State, "vpc-id": i.VPCID,
				"private-dns-name": i.PrivateDNSName(), "private-ip-address": i.PrivateIP,
			},
		})
	}
	return entries
}

func describeKeyPair(r *Resource) (map[string]string, wire.Doc) {
	return map[string]string{"key-name": r.ID}, wire.Doc{"keyName": r.ID}
}

func (c *Cloud) describeSubnet(r *Resource) (map[string]string, wire.Doc) {
	vpc, zone := r.Properties.Text("VpcId"), r.Properties.Text("AvailabilityZone")
	return map[string]string{"subnet-id": r.ID, "vpc-id": vpc, "availability-zone": zone},
		wire.Doc{
			"subnetId": r.ID, "vpcId": vpc, "availabilityZone": zone, "cidrBlock": r.Properties.Text("CidrBlock"),
			"availableIpAddressCount": c.freeAddresses(r),
		}
}

func describeVolume(r *Resource) (map[string]string, wire.Doc) {
	status, attachments := "available", []wire.Doc{}
	if r.holder != "" {
		status = "in-use"
		attachments = []wire.Doc{{"volumeId": r.ID, "instanceId": r.holder, "device": r.device, "status": "attached"}}
	}
	return map[string]string{"volume-id": r.ID, "status": status}, wire.Doc{
		"volumeId": r.ID, "status": status, "attachmentSet": attachments,
		"size": r.Properties.Text("Size"), "availabilityZone": r.Properties.Text("AvailabilityZone"),
	}
}

func (c *Cloud) describeVPCAttribute(r *wire.Request) (wire.Doc, error) {
	vpc, err := c.named(r, "VpcId", "InvalidVpcID.NotFound")
	if err != nil {
		return nil, err
	}
	attribute := r.Get("Attribute")
	value, known := map[string]string{
		"enableDnsSupport":   cmp.Or(vpc.Properties.Text("EnableDnsSupport"), "true"),
		"enableDnsHostnames": cmp.Or(vpc.Properties.Text("EnableDnsHostnames"), "false"),
	}[attribute]
	if !known {
		return nil, wire.Errorf("InvalidParameterValue", "Unknown attribute %q", attribute)
	}
	return wire.Doc{"vpcId": vpc.ID, attribute: wire.Doc{"value": value}}, nil
}

func (c *Cloud) describeLaunchTemplateVersions(r *wire.Request) (wire.Doc, error) {
	source, err := c.named(r, "LaunchTemplateId", "InvalidLaunchTemplateId.NotFound")
	if err != nil {
		return nil, err
	}
	wanted := r.List("LaunchTemplateVersion")
	if i := slices.Index(wanted, "$Latest"); i >= 0 {
		wanted[i] = strconv.Itoa(len(source.versions))
	}
	var docs []wire.Doc
	for n, data := range source.versions {
		if number := strconv.Itoa(n + 1); wanted == nil || slices.Contains(wanted, number) {
			docs = append(docs,
				wire.Doc{"launchTemplateId": source.ID, "versionNumber": number, "launchTemplateData": wire.Doc{
					"userData":     data.Text("UserData"),
					"imageId":      data.Text("ImageId"),
					"instanceType": data.Text("InstanceType"),
				}})
		}
	}
	if len(docs) < len(slices.Compact(slices.Sorted(slices.Values(wanted)))) {
		return nil, wire.Errorf("InvalidLaunchTemplateId.VersionNotFound",
			"Could not find launch template version %v", wanted)
	}
	docs, next := wire.Page(docs, r.Get("NextToken"), r.PageSize)
	return wire.Doc{"launchTemplateVersionSet": docs, "nextToken": next}, nil
}

func (c *Cloud) attachVolume(r *wire.Request) (wire.Doc, error) {
	volume, err := c.named(r, "VolumeId", "InvalidVolume.NotFound")
	i := c.instance(r.Get("InstanceId"))
	switch {
	case err != nil:
		return nil, err
	case i == nil || i.State != running:
		return nil, wire.Errorf("IncorrectState", "Instance '%s' is not 'running'.", r.Get("InstanceId"))
	case r.Get("Device") == "":
		return nil, wire.Errorf("MissingParameter", "The request must contain the parameter device")
	case volume.holder != "":
		return nil, wire.Errorf("VolumeInUse", "%s is already attached to an instance", volume.ID)
	case volume.Properties.Text("AvailabilityZone") != i.Zone:
		return nil, wire.Errorf("InvalidVolume.ZoneMismatch",
			"The volume '%s' is not in the same availability zone as instance '%s'", volume.ID, i.ID)
	}
	volume.holder, volume.device = i.ID, r.Get("Device")
	machine, disk := i.Instance, volume.volume()
	attach := func(ctx context.Context) error { return c.launcher.AttachVolume(ctx, machine, disk) }
	if err := c.world.Outside(attach); err != nil {
		volume.holder, volume.device = "", ""
		return nil, wire.Errorf("IncorrectState", "%v", err)
	}
	return wire.Doc{"volumeId": disk.ID, "instanceId": i.ID, "device": disk.Device, "status": "attaching"}, nil
}

func (c *Cloud) describeSecurityGroup(r *Resource) (map[string]string, wire.Doc) {
	rules := r.Properties.Trees("SecurityGroupIngress")
	for _, rule := range c.All(ingressType, r.Region) {
		if rule.Properties.Text("GroupId") == r.ID {
			rules = append(rules, rule.Properties)
		}
	}
	name, vpc := cmp.Or(r.Properties.Text("GroupName"), r.ID), r.Properties.Text("VpcId")
	return map[string]string{"group-id": r.ID, "group-name": name, "vpc-id": vpc}, wire.Doc{
		"groupId": r.ID, "groupName": name, "vpcId": vpc, "groupDescription": r.Properties.Text("GroupDescription"),
		"ipPermissions": wire.Docs(rules, func(rule template.Tree) wire.Doc {
			return wire.Doc{
				"ipProtocol": rule.Text("IpProtocol"),
				"fromPort":   rule.Text("FromPort"),
				"toPort":     rule.Text("ToPort"),
				"groups": wire.Docs(rule.Texts("SourceSecurityGroupId"), func(id string) wire.Doc {
					return wire.Doc{"groupId": id}
				}),
				"ipRanges": wire.Docs(rule.Texts("CidrIp"), func(block string) wire.Doc {
					return wire.Doc{"cidrIp": block}
				}),
			}
		}),
	}
}

func (c *Cloud) revokeIngress(r *wire.Request) (wire.Doc, error) {
	group, err := c.named(r, "GroupId", "InvalidGroup.NotFound")
	if err != nil {
		return nil, err
	}
	for n, protocol := range r.Column("IpPermissions", "IpProtocol") {
		permission := fmt.Sprintf("IpPermissions.%d.", n+1)
		sources := append(r.Column(permission+"Groups", "GroupId"), r.Column(permission+"IpRanges", "CidrIp")...)
		if !c.removeRules(group, func(rule template.Tree) bool {
			return rule.Text("IpProtocol") == protocol && rule.Text("FromPort") == r.Get(permission+"FromPort") &&
				rule.Text("ToPort") == r.Get(permission+"ToPort") &&
				slices.Contains(sources, cmp.Or(rule.Text("SourceSecurityGroupId"), rule.Text("CidrIp")))
		}) {
			return nil, wire.Errorf("InvalidPermission.NotFound",
				"The specified rule does not exist in this security group.")
		}
	}
	return wire.Doc{"return": true}, nil
}

// removeRules reports whether any rule matched.
func (c *Cloud) removeRules(group *Resource, matches func(template.Tree) bool) (found bool) {
	var kept []any
	for _, rule := range group.Properties.Trees("SecurityGroupIngress") {
		if !matches(rule) {
			kept = append(kept, rule)
		}
	}
	if found = len(kept) < len(group.Properties.Trees("SecurityGroupIngress")); found {
		group.Properties = group.Properties.With(template.Tree{"SecurityGroupIngress": kept})
	}
	for _, rule := range c.All(ingressType, group.Region) {
		if rule.Properties.Text("GroupId") == group.ID && matches(rule.Properties) {
			c.Remove(rule.ID)
			found = true
		}
	}
	return found
}
