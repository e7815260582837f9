package cloud

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"kube-aws/e2e/internal/standin/template"
	"kube-aws/e2e/internal/standin/wire"
)

func (c *Cloud) newID(r *Resource) string {
	prefix := kindOf(r.Type).prefix
	generated := r.Stack + "-" + r.LogicalID + "-" + strings.ToUpper(c.world.Hex(12))
	switch r.Type {
	case GroupType, roleType, profileType:
		p := r.Properties
		return cmp.Or(p.Text("AutoScalingGroupName"), p.Text("RoleName"), p.Text("InstanceProfileName"), generated)
	case balancerType, targetGroupType, listenerType:
		name := cmp.Or(r.Properties.Text("Name"), generated[:min(len(generated), 19)])
		return wire.ARN("elasticloadbalancing", r.Region, prefix+"/"+name+"/"+c.world.Hex(16))
	case bucketType:
		return cmp.Or(r.Properties.Text("BucketName"), strings.ToLower(generated))
	case AlarmType:
		return cmp.Or(r.Properties.Text("AlarmName"), generated)
	case topicType:
		return wire.ARN("sns", r.Region, cmp.Or(r.Properties.Text("TopicName"), generated))
	case subscriptionType:
		return r.Properties.Text("TopicArn") + ":" + c.world.Hex(32)
	case zoneType:
		return "Z" + strings.ToUpper(c.world.Hex(20))
	case providerType:
		return wire.ARN("iam", r.Region, prefix+"/"+strings.TrimPrefix(r.Properties.Text("Url"), "https://"))
	}
	if prefix == "" {
		return generated
	}
	return c.world.ID(prefix)
}

// initialize sets the attributes that a resource has for life.
func (c *Cloud) initialize(r *Resource) error {
	kind := kindOf(r.Type)
	r.attributes = map[string]string{kind.idAttribute: r.ID}
	switch r.Type {
	case roleType, profileType:
		r.attributes["Arn"] = wire.ARN("iam", r.Region, kind.prefix+cmp.Or(r.Properties.Text("Path"), "/")+r.ID)
		if r.Type == roleType {
			r.attributes["RoleId"] = RoleID(r.ID)
		}
	case GroupType:
		resource := kind.prefix + ":" + c.world.Hex(32) + ":autoScalingGroupName/" + r.ID
		r.attributes["AutoScalingGroupARN"] = wire.ARN("autoscaling", r.Region, resource)
	case balancerType, classicType:
		r.attributes["DNSName"] = fmt.Sprintf("%s-%s.elb.%s.%s",
			strings.ToLower(cmp.Or(r.LogicalID, "lb")), c.world.Hex(16), r.Region, wire.URLSuffix(r.Region))
		r.attributes["CanonicalHostedZoneID"] = "ZSTANDINELB"
	case AlarmType:
		r.attributes["Arn"] = AlarmARN(r.Region, r.ID)
	case topicType:
		r.attributes["TopicName"] = r.ID[strings.LastIndex(r.ID, ":")+1:]
	case subscriptionType:
		c.subscribe(r)
	case endpointType:
		r.attributes["DnsEntries"] = dnsEntries(r)
	case bucketType:
		c.Buckets.AddBucket(r.ID, r.Region, wire.Account)
	case addressType:
		r.attributes["PublicIp"] = fmt.Sprintf("203.0.113.%d", r.serial%256)
	case interfaceType:
		return c.initializeInterface(r)
	}
	return nil
}

// validate refuses properties that the service would.
func (c *Cloud) validate(r *Resource, next template.Tree) error {
	if err := c.checkClaims(r, next); err != nil {
		return err
	}
	switch r.Type {
	case subnetType:
		return c.checkSubnetRange(r, next)
	case balancerType:
		return c.checkBalancerSubnets(r, next)
	case recordType:
		return c.checkRecordName(next)
	case providerType:
		return c.checkThumbprints(r, next)
	case bucketType:
		return c.checkBucketName(r)
	case addressType:
		return c.checkAddressQuota(r)
	case AlarmType:
		return c.Monitor.CheckAlarm(next)
	case subscriptionType:
		return c.checkSubscription(next)
	case volumeType:
		return validateVolume(r, next)
	case launchTemplateType:
		return validateUserData(next)
	case GroupType:
		return c.validateGroup(next)
	case roleType:
		return checkRolePolicies(next, wire.Partition(r.Region))
	}
	return nil
}

func (c *Cloud) checkAddressQuota(r *Resource) error {
	if r.Stack != "" && c.resources[r.ID] == nil && c.addressesInUse(r.Region) >= c.addressQuota() {
		return wire.Errorf("AddressLimitExceeded", "The maximum number of addresses has been reached.")
	}
	return nil
}

func validateUserData(next template.Tree) error {
	userData, err := base64.StdEncoding.DecodeString(next.Text("LaunchTemplateData", "UserData"))
	if err != nil || len(userData) > 16384 {
		return errors.New("User data must be base64 and is limited to 16384 bytes")
	}
	return nil
}

func validateVolume(r *Resource, next template.Tree) error {
	for _, name := range []string{"AvailabilityZone", "Encrypted", "KmsKeyId", "SnapshotId"} {
		if r.Properties.Text(name) != next.Text(name) {
			return fmt.Errorf("Update to property %s of an AWS::EC2::Volume is not supported", name)
		}
	}
	if next.Int("Size", 0) < r.Properties.Int("Size", 0) {
		return errors.New("New size cannot be smaller than existing size")
	}
	return nil
}

func (c *Cloud) validateGroup(properties template.Tree) error {
	if properties.Int("MinSize", 0) > properties.Int("MaxSize", 0) {
		return errors.New("Max bound must be greater than or equal to min bound")
	}
	for _, id := range properties.Texts("VPCZoneIdentifier") {
		if c.resources[id] == nil {
			return fmt.Errorf("The subnet ID '%s' does not exist", id)
		}
	}
	data := c.launchData(properties)
	if data == nil {
		return errors.New("The specified launch template or version does not exist")
	}
	if image := data.Text("ImageId"); c.removed[image] {
		return fmt.Errorf("You must use a valid fully-formed launch template. The image id '[%s]' does not exist",
			image)
	}
	image := cmp.Or(c.resources[data.Text("ImageId")], &Resource{}).Properties
	for _, disk := range data.Trees("BlockDeviceMappings") {
		size := disk.Tree("Ebs").Int("VolumeSize", rootSize(image))
		if disk.Text("DeviceName") == rootDevice(image) && size < rootSize(image) {
			return fmt.Errorf("Volume of size %dGB is smaller than the snapshot, expect size >= %dGB",
				size, rootSize(image))
		}
	}
	return nil
}

// configure acts on a resource's new properties.
func (c *Cloud) configure(r *Resource, rollback bool) {
	switch r.Type {
	case launchTemplateType:
		if !rollback { // a rollback neither deletes the failed version nor makes another
			r.versions = append(r.versions, r.Properties.Tree("LaunchTemplateData"))
		}
		r.attributes["LatestVersionNumber"], r.attributes["DefaultVersionNumber"] = strconv.Itoa(len(r.versions)), "1"
	case profileType: // running instances get its new role
		for _, i := range c.instances {
			if template.Mentions(i.profile, r.ID) {
				i.Role = c.roleOf(i.profile)
			}
		}
	case GroupType:
		// Without a DesiredCapacity the live size stays, within the new bounds.
		g := c.groups[r.ID]
		g.completeOrphans()
		g.Resize(g.Properties.Int("MinSize", 0), g.Properties.Int("DesiredCapacity", g.Desired))
	}
}

func launchTemplateOf(group template.Tree) template.Tree {
	if mixed := group.Tree("MixedInstancesPolicy", "LaunchTemplate", "LaunchTemplateSpecification"); mixed != nil {
		return mixed
	}
	return group.Tree("LaunchTemplate")
}

// launchData is the LaunchTemplateData that a group's properties select, or nil.
func (c *Cloud) launchData(group template.Tree) template.Tree {
	reference := launchTemplateOf(group)
	source, version := c.resources[reference.Text("LaunchTemplateId")], reference.Int("Version", 0)
	if source == nil || version < 1 || version > len(source.versions) {
		return nil
	}
	return source.versions[version-1]
}
