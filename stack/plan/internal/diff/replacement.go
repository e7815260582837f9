package diff

import (
	"slices"
	"strings"

	"kube-aws/stack/internal/cfn"
)

// EffectOf returns what a change to one property does to its resource: Update, MayReplace or Replace.
func EffectOf(resourceType, property string) Action {
	properties, known := replacing[resourceType]
	switch {
	case slices.Contains(strings.Fields(properties.always), property):
		return Replace
	case slices.Contains(strings.Fields(properties.sometimes), property),
		property == cfn.AllProperties,
		!known && property != "Tags":
		return MayReplace
	}
	return Update
}

// KnowsType reports whether EffectOf knows which properties replace a resource of this type.
func KnowsType(resourceType string) bool {
	_, known := replacing[resourceType]
	return known
}

// replacing lists the properties whose change replaces a resource, from CloudFormation's registry schemas.
var replacing = map[string]struct{ always, sometimes string }{
	cfn.VPC: {always: "CidrBlock Ipv4IpamPoolId Ipv4NetmaskLength", sometimes: "InstanceTenancy"},
	cfn.Subnet: {
		always: "VpcId AvailabilityZone AvailabilityZoneId CidrBlock OutpostArn Ipv6Native " +
			"Ipv4IpamPoolId Ipv4NetmaskLength Ipv6IpamPoolId Ipv6NetmaskLength",
		sometimes: "Ipv6CidrBlock",
	},
	// The schema lists none, because these cannot be updated at all: other values need another volume.
	cfn.Volume: {always: "AvailabilityZone AvailabilityZoneId Encrypted KmsKeyId SnapshotId SourceVolumeId OutpostArn"},
	cfn.Interface: {
		always:    "SubnetId PrivateIpAddress InterfaceType",
		sometimes: "PrivateIpAddresses EnablePrimaryIpv6 ConnectionTrackingSpecification",
	},
	cfn.LaunchTemplate: {always: "LaunchTemplateName"},
	// The schema's conditional properties roll or replace a group, depending on its UpdatePolicy.
	cfn.Group: {always: "AutoScalingGroupName InstanceId"},

	cfn.SecurityGroup: {always: "GroupDescription GroupName VpcId"},
	"AWS::EC2::SecurityGroupIngress": {
		always: "GroupId GroupName IpProtocol FromPort ToPort CidrIp CidrIpv6 SourcePrefixListId " +
			"SourceSecurityGroupId SourceSecurityGroupName SourceSecurityGroupOwnerId",
	},
	"AWS::EC2::SecurityGroupEgress": {
		always: "GroupId IpProtocol FromPort ToPort CidrIp CidrIpv6 DestinationPrefixListId DestinationSecurityGroupId",
	},

	"AWS::EC2::VPCCidrBlock": {
		always: "VpcId CidrBlock Ipv4IpamPoolId Ipv4NetmaskLength AmazonProvidedIpv6CidrBlock Ipv6CidrBlock " +
			"Ipv6CidrBlockNetworkBorderGroup Ipv6IpamPoolId Ipv6NetmaskLength Ipv6Pool",
	},
	cfn.InternetGateway:       {},
	cfn.GatewayAttachment:     {always: "VpcId"},
	cfn.RouteTable:            {always: "VpcId"},
	cfn.RouteTableAssociation: {always: "SubnetId RouteTableId"},
	cfn.Route: {
		always: "RouteTableId DestinationCidrBlock DestinationIpv6CidrBlock DestinationPrefixListId",
	},
	"AWS::EC2::EIP": {always: "Address IpamPoolId NetworkBorderGroup TransferAddress"},
	cfn.NATGateway:  {always: "AllocationId AvailabilityMode ConnectivityType PrivateIpAddress SubnetId VpcId"},
	cfn.VPCEndpoint: {
		always:    "ResourceConfigurationArn ServiceName ServiceNetworkArn ServiceRegion VpcEndpointType VpcId",
		sometimes: "DnsOptions",
	},

	cfn.LoadBalancer: {always: "Name Scheme Type"},
	cfn.TargetGroup:  {always: "IpAddressType Name Port Protocol ProtocolVersion TargetType VpcId"},
	cfn.Listener:     {always: "LoadBalancerArn"},
	cfn.HostedZone:   {always: "Name"},
	cfn.Record:       {always: "HostedZoneId HostedZoneName Name"},

	cfn.Role:            {always: "Path RoleName"},
	cfn.InstanceProfile: {always: "InstanceProfileName Path"},
	cfn.ManagedPolicy:   {always: "Description ManagedPolicyName Path"},
	cfn.OIDCProvider:    {always: "Url"},
	"AWS::IAM::Policy":  {},

	cfn.Alarm:        {always: "AlarmName"},
	cfn.Subscription: {always: "Endpoint Protocol TopicArn", sometimes: "Region"},
	cfn.Topic:        {always: "FifoTopic TopicName"},

	"AWS::S3::Bucket":       {always: "BucketName BucketNamePrefix BucketNamespace"},
	"AWS::S3::BucketPolicy": {always: "Bucket"},

	"AWS::CloudFormation::WaitCondition":       {},
	"AWS::CloudFormation::WaitConditionHandle": {},

	// Patches may add these, and most of them hold data.
	"AWS::Backup::BackupVault": {always: "BackupVaultName EncryptionKeyArn"},
	"AWS::Cognito::UserPool":   {},
	"AWS::DocDB::DBCluster": {
		always: "AvailabilityZones DBClusterIdentifier DBSubnetGroupName KmsKeyId MasterUsername " +
			"SnapshotIdentifier SourceDBClusterIdentifier StorageEncrypted",
	},
	"AWS::DynamoDB::GlobalTable": {
		always:    "TableName",
		sometimes: "GlobalTableSourceArn KeySchema LocalSecondaryIndexes",
	},
	"AWS::DynamoDB::Table": {
		always:    "ImportSourceSpecification TableName",
		sometimes: "KeySchema",
	},
	"AWS::ECR::Repository": {always: "EncryptionConfiguration RepositoryName"},
	"AWS::EFS::FileSystem": {
		always: "AvailabilityZoneName Encrypted KmsKeyId PerformanceMode",
	},
	"AWS::ElastiCache::CacheCluster": {
		always: "CacheSubnetGroupName ClusterName Engine NetworkType Port SnapshotArns SnapshotName",
	},
	"AWS::ElastiCache::ReplicationGroup": {
		always: "AtRestEncryptionEnabled CacheSubnetGroupName DataTieringEnabled GlobalReplicationGroupId " +
			"KmsKeyId NetworkType Port PreferredCacheClusterAZs ReplicasPerNodeGroup ReplicationGroupId " +
			"SnapshotArns SnapshotName",
		sometimes: "AuthToken NodeGroupConfiguration",
	},
	"AWS::ElasticLoadBalancing::LoadBalancer": {always: "LoadBalancerName Scheme"},
	"AWS::FSx::FileSystem": {
		always: "BackupId FileSystemType KmsKeyId SecurityGroupIds SubnetIds",
	},
	"AWS::Kinesis::Stream": {always: "Name"},
	"AWS::KMS::Key":        {},
	"AWS::Logs::LogGroup":  {always: "LogGroupName"},
	"AWS::MSK::Cluster": {
		always:    "ClusterName",
		sometimes: "BrokerNodeGroupInfo EncryptionInfo",
	},
	"AWS::Neptune::DBCluster": {
		always: "AvailabilityZones DBClusterIdentifier DBSubnetGroupName KmsKeyId RestoreToTime RestoreType " +
			"SnapshotIdentifier SourceDBClusterIdentifier StorageEncrypted UseLatestRestorableTime",
	},
	"AWS::OpenSearchService::Domain": {
		always:    "DomainName",
		sometimes: "AdvancedSecurityOptions EncryptionAtRestOptions",
	},
	"AWS::RDS::DBCluster": {
		always: "AvailabilityZones ClusterScalabilityType DBClusterIdentifier DBSubnetGroupName DBSystemId " +
			"DatabaseName EngineMode KmsKeyId PubliclyAccessible RestoreToTime RestoreType " +
			"SnapshotIdentifier SourceDBClusterIdentifier SourceDbClusterResourceId SourceRegion " +
			"StorageEncrypted UseLatestRestorableTime",
		sometimes: "Engine GlobalClusterIdentifier MasterUsername",
	},
	"AWS::RDS::DBInstance": {
		always: "BackupTarget CharacterSetName CustomIAMInstanceProfile DBClusterIdentifier " +
			"DBInstanceIdentifier DBName DBSubnetGroupName DBSystemId KmsKeyId MasterUsername " +
			"NcharCharacterSetName SourceRegion StorageEncrypted Timezone",
		sometimes: "AutoMinorVersionUpgrade AvailabilityZone BackupRetentionPeriod DBClusterSnapshotIdentifier " +
			"DBParameterGroupName DBSnapshotIdentifier Engine MultiAZ PerformanceInsightsKMSKeyId " +
			"PreferredMaintenanceWindow RestoreTime SourceDBClusterIdentifier " +
			"SourceDBInstanceAutomatedBackupsArn SourceDBInstanceIdentifier SourceDbiResourceId StorageType " +
			"UseLatestRestorableTime",
	},
	"AWS::Redshift::Cluster": {
		always: "ClusterIdentifier ClusterSubnetGroupName DBName MasterUsername OwnerAccount " +
			"SnapshotClusterIdentifier SnapshotIdentifier",
	},
	"AWS::SecretsManager::Secret": {always: "Name"},
	"AWS::SQS::Queue":             {always: "FifoQueue QueueName"},
}

// StartsRoll reports whether a change to a group's property sets off the group's UpdatePolicy.
func StartsRoll(property string) bool {
	switch property {
	case "LaunchTemplate", "MixedInstancesPolicy", "LaunchConfigurationName", "VPCZoneIdentifier", "PlacementGroup":
		return true
	}
	return false
}
