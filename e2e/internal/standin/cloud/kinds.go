package cloud

import (
	"slices"
	"strings"
)

// The types that the stand-in imitates. It only stores resources of other types.
const (
	GroupType          = "AWS::AutoScaling::AutoScalingGroup"
	WaitType           = "AWS::CloudFormation::WaitCondition"
	AlarmType          = "AWS::CloudWatch::Alarm"
	topicType          = "AWS::SNS::Topic"
	subscriptionType   = "AWS::SNS::Subscription"
	vpcType            = "AWS::EC2::VPC"
	subnetType         = "AWS::EC2::Subnet"
	volumeType         = "AWS::EC2::Volume"
	snapshotType       = "AWS::EC2::Snapshot"
	interfaceType      = "AWS::EC2::NetworkInterface"
	securityGroupType  = "AWS::EC2::SecurityGroup"
	ingressType        = "AWS::EC2::SecurityGroupIngress"
	launchTemplateType = "AWS::EC2::LaunchTemplate"
	imageType          = "AWS::EC2::Image"
	classicType        = "AWS::ElasticLoadBalancing::LoadBalancer"
	balancerType       = "AWS::ElasticLoadBalancingV2::LoadBalancer"
	targetGroupType    = "AWS::ElasticLoadBalancingV2::TargetGroup"
	listenerType       = "AWS::ElasticLoadBalancingV2::Listener"
	roleType           = "AWS::IAM::Role"
	profileType        = "AWS::IAM::InstanceProfile"
	recordType         = "AWS::Route53::RecordSet"
	natType            = "AWS::EC2::NatGateway"
	addressType        = "AWS::EC2::EIP"
	endpointType       = "AWS::EC2::VPCEndpoint"
	zoneType           = "AWS::Route53::HostedZone"
)

// kind is what CloudFormation's resource schemas say of a type.
type kind struct {
	prefix      string // of its ids, or the resource part of its ARN
	idAttribute string
	createOnly  string // properties whose change always replaces it
	conditional string // properties whose change may replace it
	pinned      bool   // it cannot be deleted while another resource names it
	untagged    bool
	deleteFirst bool // a replacement is made only once the old one is gone
}

var kinds = map[string]kind{
	vpcType: {
		prefix:      "vpc",
		idAttribute: "VpcId",
		pinned:      true,
		createOnly:  "CidrBlock Ipv4IpamPoolId Ipv4NetmaskLength",
		conditional: "InstanceTenancy",
	},
	subnetType: {
		prefix:      "subnet",
		idAttribute: "SubnetId",
		pinned:      true,
		conditional: "Ipv6CidrBlock",
		createOnly: "VpcId AvailabilityZone AvailabilityZoneId CidrBlock OutpostArn Ipv6Native " +
			"Ipv4IpamPoolId Ipv4NetmaskLength Ipv6IpamPoolId Ipv6NetmaskLength",
	},
	volumeType:   {prefix: "vol", idAttribute: "VolumeId"},
	snapshotType: {prefix: "snap"},
	interfaceType: {
		prefix:      "eni",
		idAttribute: "Id",
		createOnly:  "SubnetId PrivateIpAddress InterfaceType",
		conditional: "PrivateIpAddresses EnablePrimaryIpv6 ConnectionTrackingSpecification",
	},
	securityGroupType: {
		prefix:      "sg",
		idAttribute: "GroupId",
		pinned:      true,
		createOnly:  "GroupDescription GroupName VpcId",
	},
	ingressType: {
		prefix:      "sgr",
		idAttribute: "Id",
		untagged:    true,
		createOnly: "GroupId GroupName IpProtocol FromPort ToPort CidrIp CidrIpv6 SourcePrefixListId " +
			"SourceSecurityGroupId SourceSecurityGroupName SourceSecurityGroupOwnerId",
	},
	launchTemplateType: {
		prefix:      "lt",
		idAttribute: "LaunchTemplateId",
		untagged:    true,
		createOnly:  "LaunchTemplateName",
	},
	GroupType: {
		prefix:      "autoScalingGroup",
		createOnly:  "AutoScalingGroupName InstanceId",
		conditional: "LaunchTemplate MixedInstancesPolicy LaunchConfigurationName VPCZoneIdentifier",
	},
	classicType: {prefix: "elb", createOnly: "LoadBalancerName Scheme"},
	balancerType: {
		prefix:      "loadbalancer/net",
		idAttribute: "LoadBalancerArn",
		createOnly:  "Name Type Scheme",
	},
	targetGroupType: {
		prefix:      "targetgroup",
		idAttribute: "TargetGroupArn",
		createOnly:  "Name Port Protocol ProtocolVersion TargetType VpcId IpAddressType",
	},
	listenerType: {
		prefix:      "listener/net",
		idAttribute: "ListenerArn",
		untagged:    true,
		createOnly:  "LoadBalancerArn",
	},
	roleType: {prefix: "role", createOnly: "RoleName Path"},
	profileType: {
		prefix:     "instance-profile",
		untagged:   true,
		createOnly: "InstanceProfileName Path",
	},
	zoneType: {prefix: "hostedzone", idAttribute: "Id", createOnly: "Name"},
	recordType: {
		prefix:     "record",
		untagged:   true,
		createOnly: "Name HostedZoneId HostedZoneName",
	},
	"AWS::IAM::OIDCProvider":    {prefix: "oidc-provider", idAttribute: "Arn", createOnly: "Url"},
	"AWS::EC2::InternetGateway": {prefix: "igw", idAttribute: "InternetGatewayId"},
	"AWS::EC2::VPCCidrBlock": {
		prefix:   "vpc-cidr-assoc",
		untagged: true,
		createOnly: "VpcId CidrBlock Ipv4IpamPoolId Ipv4NetmaskLength AmazonProvidedIpv6CidrBlock Ipv6CidrBlock " +
			"Ipv6CidrBlockNetworkBorderGroup Ipv6IpamPoolId Ipv6NetmaskLength Ipv6Pool",
	},
	"AWS::EC2::VPCGatewayAttachment": {
		prefix:      "attachment",
		untagged:    true,
		deleteFirst: true,
		createOnly:  "VpcId",
	},
	"AWS::EC2::RouteTable": {prefix: "rtb", idAttribute: "RouteTableId", createOnly: "VpcId"},
	"AWS::EC2::Route": {
		prefix:     "route",
		untagged:   true,
		createOnly: "RouteTableId DestinationCidrBlock DestinationIpv6CidrBlock DestinationPrefixListId",
	},
	"AWS::EC2::SubnetRouteTableAssociation": {
		prefix:      "rtbassoc",
		idAttribute: "Id",
		untagged:    true,
		deleteFirst: true,
		createOnly:  "SubnetId RouteTableId",
	},
	addressType: {
		prefix:      "eipalloc",
		idAttribute: "AllocationId",
		createOnly:  "NetworkBorderGroup TransferAddress Address IpamPoolId",
	},
	natType: {
		prefix:      "nat",
		idAttribute: "NatGatewayId",
		createOnly:  "SubnetId AllocationId ConnectivityType PrivateIpAddress VpcId AvailabilityMode",
	},
	endpointType: {
		prefix:      "vpce",
		idAttribute: "Id",
		conditional: "DnsOptions",
		createOnly:  "ServiceName VpcEndpointType VpcId ServiceNetworkArn ResourceConfigurationArn ServiceRegion",
	},
	"AWS::EC2::SecurityGroupEgress": {
		prefix:      "sgr",
		idAttribute: "Id",
		untagged:    true,
		createOnly: "GroupId IpProtocol FromPort ToPort CidrIp CidrIpv6 DestinationPrefixListId " +
			"DestinationSecurityGroupId",
	},
	AlarmType: {prefix: "alarm", createOnly: "AlarmName"},
	topicType: {prefix: "topic", idAttribute: "TopicArn", createOnly: "TopicName FifoTopic"},
	subscriptionType: {
		prefix:      "subscription",
		idAttribute: "Arn",
		untagged:    true,
		createOnly:  "TopicArn Protocol Endpoint",
		conditional: "Region",
	},
	"AWS::IAM::ManagedPolicy": {untagged: true, createOnly: "ManagedPolicyName Description Path"},
	"AWS::IAM::Policy":        {untagged: true},
	bucketType:                {createOnly: "BucketName BucketNamePrefix BucketNamespace"},
	"AWS::S3::BucketPolicy":   {untagged: true, createOnly: "Bucket"},
	WaitType:                  {untagged: true},
	"AWS::CloudFormation::WaitConditionHandle": {untagged: true},
}

func kindOf(resourceType string) kind { return kinds[resourceType] }

// Recreation returns whether changing a property replaces a resource: Always, Conditionally or Never.
func Recreation(resourceType, property string) string {
	switch kind := kindOf(resourceType); {
	case slices.Contains(strings.Fields(kind.createOnly), property):
		return "Always"
	case slices.Contains(strings.Fields(kind.conditional), property):
		return "Conditionally"
	}
	return "Never"
}

// DeletesFirst reports whether CloudFormation deletes a resource of a type before it makes its replacement.
func DeletesFirst(resourceType string) bool { return kindOf(resourceType).deleteFirst }

// Knows reports whether Recreation knows a type's schema.
func Knows(resourceType string) bool { return kindOf(resourceType) != kind{} }

// TakesStackTags reports whether a stack's tags reach resources of a type.
func TakesStackTags(resourceType string) bool { return !kindOf(resourceType).untagged }
