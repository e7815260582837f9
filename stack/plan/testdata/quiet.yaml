# Mutations from the harmless classes, which can be applied together to init's cluster.
Resources:
  S3Endpoint: null
  Vpc: {Properties: {Tags: null}}
  Etcd1Record: {Properties: {TTL: "63"}}
  Etcd2Group: {CreationPolicy: null}
  InternalApiTargetGroup: {Properties: {TargetType: null, HealthyThresholdCount: 3, HealthCheckIntervalSeconds: 7}}
  InternalApiSecurityGroup: {Properties: {Tags: null}}
  ControllerGroup: {UpdatePolicy: {AutoScalingRollingUpdate: {SuspendProcesses: null}}}
  ControllerLaunchTemplate: {Properties: {LaunchTemplateData: {TagSpecifications: null, MetadataOptions: {HttpEndpoint: null}}}}
  SubnetPrivateA: {Properties: {MapPublicIpOnLaunch: null}}
