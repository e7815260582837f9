package template

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/awslabs/goformation/v7/cloudformation/ec2"

	"kube-aws/stack"
	"kube-aws/stack/internal/fn"
	"kube-aws/stack/internal/group"
	"kube-aws/stack/internal/nodepath"
)

func securityGroups(g group.Group) []string {
	return append([]string{securityGroup(roleID(g.Role))}, sorted(g.SecurityGroupIDs)...)
}

func (b *builder) addLaunchTemplate(g group.Group, described stack.Group) {
	instanceTags := map[string]string{"Name": b.name(g.Name)}
	maps.Copy(instanceTags, g.InstanceTags)
	volumeTags := tagList(instanceTags)
	if g.Role == stack.Worker {
		instanceTags[stack.JoinsWithTag] = "proof"
	}

	data := &ec2.LaunchTemplate_LaunchTemplateData{
		ImageId:            new(cmp.Or(g.AMIID, fn.Ref(described.ImageParameter))),
		InstanceType:       &g.InstanceType,
		KeyName:            optional(g.KeyName),
		IamInstanceProfile: &ec2.LaunchTemplate_IamInstanceProfile{Arn: new(instanceProfile(g))},
		// With a hop limit of one, only pods on the host's network can get the role's credentials.
		MetadataOptions: &ec2.LaunchTemplate_MetadataOptions{
			HttpEndpoint: new("enabled"), HttpTokens: new("required"), HttpPutResponseHopLimit: new(1),
		},
		BlockDeviceMappings: b.blockDevices(g),
		TagSpecifications: []ec2.LaunchTemplate_TagSpecification{
			{ResourceType: new("instance"), Tags: tagList(instanceTags)},
			{ResourceType: new("volume"), Tags: volumeTags},
		},
		UserData: new(fn.Base64(fn.Sub(b.userData(g, described)))),
	}
	data.TagSpecifications = append(data.TagSpecifications, b.primaryInterfaceTags(g.Role)...)
	if g.Role == stack.Etcd {
		data.NetworkInterfaces = []ec2.LaunchTemplate_NetworkInterface{{
			DeviceIndex: new(0), NetworkInterfaceId: new(fn.Ref(g.ID + "Interface")), DeleteOnTermination: new(false),
		}}
	} else {
		data.SecurityGroupIds = securityGroups(g)
	}
	if b.cluster.InstanceMetadataTags == "disabled" {
		data.MetadataOptions.InstanceMetadataTags = new("disabled")
	}
	if g.Tenancy == "dedicated" {
		data.Placement = &ec2.LaunchTemplate_Placement{Tenancy: &g.Tenancy}
	}
	if pool := g.Pool; pool != nil && pool.Spot && !pool.MixedInstances.Enabled {
		data.InstanceMarketOptions = &ec2.LaunchTemplate_InstanceMarketOptions{MarketType: new("spot")}
		if pool.SpotPrice != "" {
			data.InstanceMarketOptions.SpotOptions = &ec2.LaunchTemplate_SpotOptions{MaxPrice: &pool.SpotPrice}
		}
	}
	b.Add(described.LaunchTemplate, "Any change here replaces the group's instances.",
		&ec2.LaunchTemplate{LaunchTemplateData: data})
}

// userDataStub is text, not Ignition's types, so that it reads well in the template.
const userDataStub = `{
  "ignition": {
    "version": "3.4.0",%s
    "config": {"merge": [
      {"source": "s3://${AssetBucket}/%s",
       "verification": {"hash": "sha256-%s"}},
      {"source": "s3://${AssetBucket}/%s",
       "verification": {"hash": "sha256-%s"}}
    ]}
  },
  "storage": {"files": [
    {"path": "` + nodepath.StackEnv + `", "mode": 420,
     "contents": {"source": "data:,%s"}}
  ]}
}
`

// userData points at the group's config and credentials, and holds what is known only at deploy time.
func (b *builder) userData(g group.Group, described stack.Group) string {
	environment := "STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0A"
	switch g.Role {
	case stack.Etcd:
		environment += nodepath.VolumeIDVar + "=${" + g.ID + "Volume}%0A"
	case stack.Controller:
		environment += "TARGET_GROUP_ARN=${" + internalAPI + "TargetGroup}%0A"
	case stack.Worker:
		if g.IAM.InstanceProfile.ARN == "" {
			environment += nodepath.RoleIDVar + "=${" + identity(g) + "Role.RoleId}%0A"
		}
	}
	if described.RollParameter != "" { // it starts empty, so gaining it replaces no node
		environment += "${" + described.RollParameter + "}"
	}
	credentials := "${" + stack.CredentialsParameter(g.Role) + "}"
	var fromFeatures string
	for _, f := range b.features {
		fromFeatures += f.UserData
	}
	return fmt.Sprintf(userDataStub, fromFeatures,
		b.meta.NodeConfigKey(described), described.ConfigHash,
		b.meta.CredentialsKey(g.Role, credentials), credentials,
		environment)
}
