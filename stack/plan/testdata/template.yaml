# A small stack in the shape of a rendered one, for tests that edit it as a patch could.
Metadata:
  KubeAws:
    FormatVersion: 1
    ClusterName: demo
    Region: us-west-2
    KubernetesVersion: v1.33.4
    EtcdVersion: v3.6.4
    PodCIDR: 10.2.0.0/16
    ServiceCIDR: 10.3.0.0/24
    AssetPrefix: kube-aws/us-west-2/demo
    ApiNames: [api.demo.internal]
    Groups:
      - {Name: etcd-0, Role: etcd, Resource: Etcd0Group, FixedSize: true}
      - {Name: pool-web, Role: worker, Resource: PoolWebGroup, KubernetesVersion: v1.32.1, ConfigHash: hash1}
    Settings:
      Vpc: {CidrBlock: vpcCIDR}
      SubnetA: {CidrBlock: "subnets[a].instanceCIDR", AvailabilityZone: "subnets[a].availabilityZone", Resource: "subnets[a]"}
      SubnetSpare: {Resource: "subnets[spare]"}
      SubnetWeb: {Resource: "subnets[web]"}
      Etcd0Volume: {Size: etcd.dataVolume.size, AvailabilityZone: etcd.subnets}
Parameters:
  WorkerCredentialsVersion: {Type: String}
  Range: {Type: String, Default: 10.0.0.0/16}
Mappings:
  Ranges: {us-west-2: {A: 10.0.0.0/24}, aws: {A: 10.0.0.0/24}}
Conditions:
  Here: !Equals [!Ref "AWS::Region", us-west-2]
  Elsewhere: !Not [!Condition Here]
  Unknowable: !Equals [!Ref "AWS::AccountId", "123456789012"]
Resources:
  Vpc:
    Type: AWS::EC2::VPC
    Properties:
      CidrBlock: !Ref Range
      EnableDnsHostnames: true
  SubnetA:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      AvailabilityZone: !Sub ${AWS::Region}a
      CidrBlock: !FindInMap [Ranges, !Ref "AWS::Region", A]
  SubnetSpare: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Vpc, CidrBlock: 10.0.9.0/24}}
  SubnetWeb: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Vpc, CidrBlock: 10.0.8.0/24}}
  Firewall:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: nodes
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 400, ToPort: 500, CidrIp: 10.0.0.0/16}
      SecurityGroupEgress: [{IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: 0.0.0.0/0}]
  Role:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: arn:boundary
      AssumeRolePolicyDocument:
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: ec2.amazonaws.com}}]
      Policies:
        - PolicyName: node
          PolicyDocument:
            Statement:
              - {Effect: Allow, Action: ["s3:Get*"], Resource: "arn:assets/*"}
              - {Effect: Allow, Action: ec2:AttachVolume, Resource: "*", Condition: {Bool: {Ours: true}}}
              - {Effect: Deny, Action: s3:GetObject, Resource: arn:assets/secret}
  Etcd0Volume:
    Type: AWS::EC2::Volume
    DeletionPolicy: Snapshot
    Properties:
      AvailabilityZone: us-west-2a
      Size: 30
      Encrypted: true
  Etcd0Interface:
    Type: AWS::EC2::NetworkInterface
    Properties:
      SubnetId: !Ref SubnetA
  Etcd0LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        InstanceType: t3.small
        UserData: {"Fn::Base64": !Sub "volume=${Etcd0Volume}"}
  Etcd0Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    UpdatePolicy: {AutoScalingRollingUpdate: {MinInstancesInService: 0}}
    Properties:
      MinSize: 1
      MaxSize: 1
      LaunchTemplate: {LaunchTemplateId: !Ref Etcd0LaunchTemplate, Version: !GetAtt Etcd0LaunchTemplate.LatestVersionNumber}
  PoolWebLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        InstanceType: t3.large
        SecurityGroupIds: [!GetAtt Firewall.GroupId]
        MetadataOptions: {HttpTokens: required, HttpPutResponseHopLimit: 1}
        UserData:
          Fn::Base64: !Sub |
            config=hash1
            credentials=${WorkerCredentialsVersion}
  PoolWebGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    UpdatePolicy: {AutoScalingRollingUpdate: {MinInstancesInService: 3, MaxBatchSize: 2}}
    Properties:
      MinSize: 3
      MaxSize: 10
      VPCZoneIdentifier: [!Ref SubnetWeb]
      LaunchTemplate: {LaunchTemplateId: !Ref PoolWebLaunchTemplate, Version: !GetAtt PoolWebLaunchTemplate.LatestVersionNumber}
