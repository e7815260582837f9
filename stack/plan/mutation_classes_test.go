package plan_test

// A mutation's name is a verb, a kind of resource and a path, such as "alter PoolGroup.MaxSize".
var harmlessInTemplates = []harmlessClass{
	{`\.(Tags|TagSpecifications)\b|\.(Sid|PolicyName|RoleName|GroupDescription|VersionDescription)$`,
		"a label; the tags that scripts, policies and the cloud controller go by are judged"},
	{`\.(CreationPolicy|DependsOn)\b|(Vpc|Subnet\w*|Interface)\.DeletionPolicy`,
		"matters only when the stack is made or deleted; the order of a roll is judged when groups roll"},
	{`^\w+ (AddonsApplied\b|AddonsGate\b|Addons\.LaunchTemplateData)`,
		"two only put the pools after the add-ons, and the third launches nothing"},
	{`TargetGroup\.(HealthCheck\w+Seconds|\w+ThresholdCount|TargetGroupAttributes\[deregistration)|\.TTL$|` +
		`\.AutoScalingRollingUpdate\.(MaxBatchSize|MinInstancesInService|PauseTime|SuspendProcesses)|` +
		`PoolGroup\..*WaitOnResourceSignals|\.(DefaultResult|HeartbeatTimeout)$`,
		"the pace of a roll, a drain or a health check"},
	{`Group\.(MinSize|MaxSize|VPCZoneIdentifier\[\]|MixedInstancesPolicy\.(InstancesDistribution|` +
		`LaunchTemplate\.Overrides))|^remove PoolGroup$|Volume\.(Size|VolumeType)|` +
		`Data\.(BlockDeviceMappings|InstanceType|InstanceMarketOptions|Placement)|LoadBalancer\.Subnets\[\]|` +
		`^remove VpcEndpointFor\.SubnetIds\[\]`,
		"how many machines there are, of what size and in which working subnets"},
	{`Data\.KeyName|SecurityGroup\.SecurityGroupIngress|Role\.(ManagedPolicyArns|Policies\[extra\])|` +
		`PodRole\w+\.(ManagedPolicyArns|Policies)|PoolGroup\.TargetGroupARNs`,
		"access that the user asked for, made narrower: SSH, an endpoint's sources, extra policies"},
	{`^remove .*(\.TargetType|\.HttpEndpoint|\.InstanceMetadataTags|\.DeleteOnTermination|\.MapPublicIpOnLaunch|` +
		`\.Domain)$|^alter SubnetPublic\.MapPublicIpOnLaunch|\.InstanceMetadataTags$|` +
		`S3Endpoint|Role\.Policies.*\[(CheckNodes|CloudRead|AutoscalerRead|VolumeRead)\]|` +
		`^remove ControllerInterfacesPolicy\..*\[InterfaceRead\]\.Action\[\]|` +
		`ControllerRole\.Policies.*\[EndDrain\]|^remove \w+TargetGroup\.HealthCheckProtocol`,
		"the default is the same, or something else does the job: NAT for S3, another statement for that action"},
	{`^\w+ Alarm\w*\.(Alarm(Name|Description)|Threshold|Period|EvaluationPeriods|OKActions)|` +
		`^\w+ (Alarm\.TreatMissingData|AlertsTopic\.DisplayName)$`,
		"an alarm's wording, how soon it calls, and whether it says that it has cleared"},
	{`^\w+ AlertsGate\b`, "it only puts new alarms after the first measures"},
	{`AlertsPolicy\..*\[ListReports\]`, "the alarm ChecksFailing tells of a report that cannot be read"},
	{`Role\.Policies.*\[RecordSecretsKeys\]`,
		"snapshots go without their record, and their keys are worked out from their time"},
	{`^\w+ (\w+Allows\w*MetricsFrom\w+|EtcdMetricsRecord)\b`,
		"only Prometheus relies on these, and it shows a target that it cannot reach; a wider rule is judged"},
	{`Document\.Version$|^remove .*\.Effect$|^alter (NatGatewayAddress\.Domain|LoginIssuerRecord\.AliasTarget)`,
		"AWS rejects the value and changes nothing, or it has no effect on these statements"},
	{`^alter .*\.(ImageId|AllocationId|TransitGatewayId)$|^\w+ Subnet(Association|RouteTable|Route|` +
		`\.MapPublicIpOnLaunch)`,
		"the guard cannot see it: an image, a gateway or route table outside the stack, " +
			"a subnet in which nothing runs"},
}

var harmlessFlags = []harmlessClass{
	{`--(profiling|cluster-name)$`,
		"debugging pages for those who may see them, and a name that only built-in cloud providers used"},
	{`--\S*(shutdown-|timeout|interval|duration|period|ratio|retention)`, "timing"},
	{`--max-learners$`, "matters only while etcd grows, which is judged then"},
	{`--service-account-jwks-uri$`, "an address that the API server only publishes, for verifiers outside the cluster"},
	{`^remove .*--(secure-port|advertise-address|bind-address)$`, "the default serves as well"},
	{`(manager|scheduler) --(authentication-|authorization-|client-ca-file)`,
		"who may read the metrics of a component that serves nothing else"},
}
