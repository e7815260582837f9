# Rendered by kube-aws from cluster.yaml and overrides/. Edit those, not this file.
AWSTemplateFormatVersion: "2010-09-09"

Description: Kubernetes cluster pools, managed by kube-aws

Parameters:
  AssetBucket:
    Type: String
    Description: The S3 bucket with the node configs and credentials
  EtcdCredentialsVersion:
    Type: String
    Description: The SHA-256 of the etcd credentials object
    AllowedPattern: ^[0-9a-f]{64}$
  ControllerCredentialsVersion:
    Type: String
    Description: The SHA-256 of the controller credentials object
    AllowedPattern: ^[0-9a-f]{64}$
  WorkerCredentialsVersion:
    Type: String
    Description: The SHA-256 of the worker credentials object
    AllowedPattern: ^[0-9a-f]{64}$
  FedoraCoreosStableAmd64Image:
    Type: AWS::EC2::Image::Id
    Description: An AMI of fedora-coreos stable for amd64
  FlatcarLtsArm64Image:
    Type: AWS::EC2::Image::Id
    Description: An AMI of flatcar lts for arm64
  Etcd0Roll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of etcd-0
    AllowedPattern: ^(ROLL=[0-9]+)?$
  ControllerRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of controller
    AllowedPattern: ^(ROLL=[0-9]+)?$
  PoolArmRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of pool-arm
    AllowedPattern: ^(ROLL=[0-9]+)?$
  PoolFedoraRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of pool-fedora
    AllowedPattern: ^(ROLL=[0-9]+)?$
  PoolGpuRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of pool-gpu
    AllowedPattern: ^(ROLL=[0-9]+)?$
  PoolGpuMinInService:
    Type: Number
    Default: 0
    Description: The nodes of pool-gpu that a roll keeps in service, below its MaxSize. With the live size, replacements launch first
  PoolMixedRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of pool-mixed
    AllowedPattern: ^(ROLL=[0-9]+)?$
  PoolMixedMinInService:
    Type: Number
    Default: 2
    Description: The nodes of pool-mixed that a roll keeps in service, below its MaxSize. With the live size, replacements launch first
  PoolMixedBatch:
    Type: Number
    Default: 1
    Description: The nodes of pool-mixed that a roll replaces at a time
  PoolSpotRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of pool-spot
    AllowedPattern: ^(ROLL=[0-9]+)?$
  PoolStagedRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of pool-staged
    AllowedPattern: ^(ROLL=[0-9]+)?$
  HeldVersions:
    Type: String
    Default: ""
    Description: Groups that stay on a version of their launch template, each as GROUP=VERSION and a colon
    AllowedPattern: ^([^ =]+=[0-9]+:[0-9a-f]* ?)*$

Conditions:
  Etcd0GroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' etcd-0=', !Sub " ${HeldVersions} etcd-0=:"]]]]]]
  ControllerGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' controller=', !Sub " ${HeldVersions} controller=:"]]]]]]
  PoolArmGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' pool-arm=', !Sub " ${HeldVersions} pool-arm=:"]]]]]]
  PoolFedoraGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' pool-fedora=', !Sub " ${HeldVersions} pool-fedora=:"]]]]]]
  PoolGpuGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' pool-gpu=', !Sub " ${HeldVersions} pool-gpu=:"]]]]]]
  PoolMixedGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' pool-mixed=', !Sub " ${HeldVersions} pool-mixed=:"]]]]]]
  PoolSpotGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' pool-spot=', !Sub " ${HeldVersions} pool-spot=:"]]]]]]
  PoolStagedGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' pool-staged=', !Sub " ${HeldVersions} pool-staged=:"]]]]]]

Resources:
  # ==== Network ====
  # Protected: no update may replace it.
  Vpc:
    Type: AWS::EC2::VPC
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      CidrBlock: 10.0.0.0/16
      EnableDnsHostnames: true
      EnableDnsSupport: true
      Tags:
        - {Key: Name, Value: pools-vpc}
        - {Key: kubernetes.io/cluster/pools, Value: owned}

  InternetGateway:
    Type: AWS::EC2::InternetGateway
    Properties:
      Tags:
        - {Key: Name, Value: pools-gateway}

  InternetGatewayAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Properties:
      InternetGatewayId: !Ref InternetGateway
      VpcId: !Ref Vpc

  # Protected: no update may replace it.
  SubnetDefault:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}b
      CidrBlock: 10.0.0.0/24
      MapPublicIpOnLaunch: true
      Tags:
        - {Key: Name, Value: pools-default}
        - {Key: kubernetes.io/cluster/pools, Value: owned}
        - {Key: kubernetes.io/role/elb, Value: "1"}
      VpcId: !Ref Vpc

  SubnetDefaultRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: pools-default}
      VpcId: !Ref Vpc

  SubnetDefaultAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetDefaultRouteTable
      SubnetId: !Ref SubnetDefault

  SubnetDefaultRoute:
    Type: AWS::EC2::Route
    DependsOn:
      - InternetGatewayAttachment
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: !Ref InternetGateway
      RouteTableId: !Ref SubnetDefaultRouteTable

  # Configs, snapshots and ECR layers bypass the NAT gateways.
  S3Endpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      RouteTableIds:
        - !Ref SubnetDefaultRouteTable
      ServiceName: !Sub com.amazonaws.${AWS::Region}.s3
      VpcId: !Ref Vpc

  # Fixed names let certificates be made before any address exists.
  InternalZone:
    Type: AWS::Route53::HostedZone
    Properties:
      Name: pools.internal
      VPCs:
        - VPCId: !Ref Vpc
          VPCRegion: !Ref AWS::Region

  # ==== Security groups ====
  EtcdSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws etcd nodes
      Tags:
        - {Key: Name, Value: pools-etcd}
      VpcId: !Ref Vpc

  ControllerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws controller nodes
      Tags:
        - {Key: Name, Value: pools-controller}
        - {Key: kubernetes.io/cluster/pools, Value: owned}
      VpcId: !Ref Vpc

  WorkerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws worker nodes
      Tags:
        - {Key: Name, Value: pools-worker}
        - {Key: kubernetes.io/cluster/pools, Value: owned}
      VpcId: !Ref Vpc

  EtcdAllowsPeerFromEtcd:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 2379
      GroupId: !Ref EtcdSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref EtcdSecurityGroup
      ToPort: 2380

  EtcdAllowsClientFromController:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 2379
      GroupId: !Ref EtcdSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref ControllerSecurityGroup
      ToPort: 2379

  ControllerAllowsAllFromController:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: "-1"
      SourceSecurityGroupId: !Ref ControllerSecurityGroup

  ControllerAllowsApiFromWorker:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 6443
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref WorkerSecurityGroup
      ToPort: 6443

  ControllerAllowsKubeletFromWorker:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 10250
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref WorkerSecurityGroup
      ToPort: 10250

  ControllerAllowsVxlanFromWorker:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 8472
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: udp
      SourceSecurityGroupId: !Ref WorkerSecurityGroup
      ToPort: 8472

  WorkerAllowsAllFromController:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: !Ref WorkerSecurityGroup
      IpProtocol: "-1"
      SourceSecurityGroupId: !Ref ControllerSecurityGroup

  WorkerAllowsAllFromWorker:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: !Ref WorkerSecurityGroup
      IpProtocol: "-1"
      SourceSecurityGroupId: !Ref WorkerSecurityGroup

  # ==== IAM: each role reads only its own credentials ====
  EtcdRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: !Sub ec2.${AWS::URLSuffix}
            Action: sts:AssumeRole
      Policies:
        - PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Boot
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/nodes/etcd-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/credentials/etcd/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/logs/etcd/*
              - Sid: Signal
                Effect: Allow
                Action:
                  - cloudformation:DescribeStacks
                  - cloudformation:SignalResource
                Resource:
                  - !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
              - Sid: SessionManager
                Effect: Allow
                Action:
                  - ssm:UpdateInstanceInformation
                  - ssmmessages:CreateControlChannel
                  - ssmmessages:CreateDataChannel
                  - ssmmessages:OpenControlChannel
                  - ssmmessages:OpenDataChannel
                Resource:
                  - '*'
              - Sid: UseAssetKey
                Effect: Allow
                Action:
                  - kms:Decrypt
                  - kms:GenerateDataKey
                Resource:
                  - !Sub arn:${AWS::Partition}:kms:${AWS::Region}:${AWS::AccountId}:key/*
                Condition:
                  StringLike:
                    kms:EncryptionContext:aws:s3:arn: !Sub arn:${AWS::Partition}:s3:::${AssetBucket}*
                    kms:ViaService: !Sub s3.${AWS::Region}.amazonaws.com*
              - Sid: TakeOverVolume
                Effect: Allow
                Action:
                  - ec2:AttachVolume
                Resource:
                  - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
                  - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:volume/*
                Condition:
                  StringEquals:
                    ec2:ResourceTag/kube-aws:cluster: pools
                    ec2:ResourceTag/kube-aws:role: etcd
              - Sid: KeepSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObject
                  - s3:GetObject
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/etcd/*
              - Sid: ExpireSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObjectVersion
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/etcd/snapshots/????????T??????Z-etcd-?.db
              - Sid: RecordSecretsKeys
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/summaries/controller/*
              - Sid: ListSnapshots
                Effect: Allow
                Action:
                  - s3:ListBucket
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}
                Condition:
                  StringLike:
                    s3:prefix: kube-aws/us-west-2/pools/etcd/*
          PolicyName: kube-aws

  EtcdProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles:
        - !Ref EtcdRole

  ControllerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: !Sub ec2.${AWS::URLSuffix}
            Action: sts:AssumeRole
      Policies:
        - PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Boot
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/nodes/controller/*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/credentials/controller/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/logs/controller/*
              - Sid: Signal
                Effect: Allow
                Action:
                  - cloudformation:DescribeStacks
                  - cloudformation:SignalResource
                Resource:
                  - !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
              - Sid: SessionManager
                Effect: Allow
                Action:
                  - ssm:UpdateInstanceInformation
                  - ssmmessages:CreateControlChannel
                  - ssmmessages:CreateDataChannel
                  - ssmmessages:OpenControlChannel
                  - ssmmessages:OpenDataChannel
                Resource:
                  - '*'
              - Sid: UseAssetKey
                Effect: Allow
                Action:
                  - kms:Decrypt
                  - kms:GenerateDataKey
                Resource:
                  - !Sub arn:${AWS::Partition}:kms:${AWS::Region}:${AWS::AccountId}:key/*
                Condition:
                  StringLike:
                    kms:EncryptionContext:aws:s3:arn: !Sub arn:${AWS::Partition}:s3:::${AssetBucket}*
                    kms:ViaService: !Sub s3.${AWS::Region}.amazonaws.com*
              - Sid: CheckNodes
                Effect: Allow
                Action:
                  - ec2:DescribeInstances
                  - elasticloadbalancing:DescribeTargetHealth
                Resource:
                  - '*'
              - Sid: FollowAddons
                Effect: Allow
                Action:
                  - cloudformation:DescribeStackResource
                Resource:
                  - !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
              - Sid: FetchAddons
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/addons/*
              - Sid: ReportAddons
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/logs/addons/*
              - Sid: ReadProofs
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/identities/*
              - Sid: WatchGroups
                Effect: Allow
                Action:
                  - autoscaling:DescribeAutoScalingGroups
                Resource:
                  - '*'
              - Sid: Heal
                Effect: Allow
                Action:
                  - autoscaling:SetInstanceHealth
                Resource:
                  - !Sub arn:${AWS::Partition}:autoscaling:${AWS::Region}:${AWS::AccountId}:autoScalingGroup:*:autoScalingGroupName/*
                Condition:
                  StringEquals:
                    autoscaling:ResourceTag/kube-aws:cluster: pools
              - Sid: ReportHealth
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/health/*
              - Sid: PaceDrains
                Effect: Allow
                Action:
                  - autoscaling:CompleteLifecycleAction
                  - autoscaling:RecordLifecycleActionHeartbeat
                  - autoscaling:TerminateInstanceInAutoScalingGroup
                Resource:
                  - !Sub arn:${AWS::Partition}:autoscaling:${AWS::Region}:${AWS::AccountId}:autoScalingGroup:*:autoScalingGroupName/*
                Condition:
                  StringEquals:
                    autoscaling:ResourceTag/kube-aws:cluster: pools
              - Sid: CloudRead
                Effect: Allow
                Action:
                  - ec2:DescribeAccountAttributes
                  - ec2:DescribeAddresses
                  - ec2:DescribeAvailabilityZones
                  - ec2:DescribeInstanceTopology
                  - ec2:DescribeInstances
                  - ec2:DescribeInternetGateways
                  - ec2:DescribeRouteTables
                  - ec2:DescribeSecurityGroups
                  - ec2:DescribeSubnets
                  - ec2:DescribeVpcs
                  - elasticloadbalancing:Describe*
                Resource:
                  - '*'
              - Sid: CloudCreateGroupInVpc
                Effect: Allow
                Action:
                  - ec2:CreateSecurityGroup
                Resource:
                  - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:vpc/*
              - Sid: CloudCreateGroup
                Effect: Allow
                Action:
                  - ec2:CreateSecurityGroup
                Resource:
                  - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:security-group/*
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/pools: owned
              - Sid: CloudTagNewGroup
                Effect: Allow
                Action:
                  - ec2:CreateTags
                Resource:
                  - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:security-group/*
                Condition:
                  StringEquals:
                    ec2:CreateAction: CreateSecurityGroup
              - Sid: CloudChangeGroup
                Effect: Allow
                Action:
                  - ec2:AuthorizeSecurityGroupIngress
                  - ec2:CreateTags
                  - ec2:DeleteSecurityGroup
                  - ec2:RevokeSecurityGroupIngress
                Resource:
                  - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:security-group/*
                Condition:
                  StringEquals:
                    aws:ResourceTag/kubernetes.io/cluster/pools: owned
              - Sid: CloudCreateBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:CreateLoadBalancer
                  - elasticloadbalancing:CreateTargetGroup
                Resource:
                  - '*'
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/pools: owned
              - Sid: CloudTagNewBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:AddTags
                Resource:
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:*
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/pools: owned
                  StringLike:
                    elasticloadbalancing:CreateAction: Create*
              - Sid: CloudChangeBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:AddTags
                  - elasticloadbalancing:ApplySecurityGroupsToLoadBalancer
                  - elasticloadbalancing:AttachLoadBalancerToSubnets
                  - elasticloadbalancing:ConfigureHealthCheck
                  - elasticloadbalancing:CreateListener
                  - elasticloadbalancing:CreateLoadBalancerListeners
                  - elasticloadbalancing:CreateLoadBalancerPolicy
                  - elasticloadbalancing:DeleteListener
                  - elasticloadbalancing:DeleteLoadBalancer
                  - elasticloadbalancing:DeleteLoadBalancerListeners
                  - elasticloadbalancing:DeleteTargetGroup
                  - elasticloadbalancing:DeregisterInstancesFromLoadBalancer
                  - elasticloadbalancing:DeregisterTargets
                  - elasticloadbalancing:DetachLoadBalancerFromSubnets
                  - elasticloadbalancing:ModifyListener
                  - elasticloadbalancing:ModifyLoadBalancerAttributes
                  - elasticloadbalancing:ModifyTargetGroup
                  - elasticloadbalancing:ModifyTargetGroupAttributes
                  - elasticloadbalancing:RegisterInstancesWithLoadBalancer
                  - elasticloadbalancing:RegisterTargets
                  - elasticloadbalancing:SetLoadBalancerPoliciesForBackendServer
                  - elasticloadbalancing:SetLoadBalancerPoliciesOfListener
                  - elasticloadbalancing:SetSecurityGroups
                Resource:
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:*
                Condition:
                  StringEquals:
                    aws:ResourceTag/kubernetes.io/cluster/pools: owned
              - Sid: AutoscalerRead
                Effect: Allow
                Action:
                  - autoscaling:DescribeAutoScalingGroups
                  - autoscaling:DescribeAutoScalingInstances
                  - autoscaling:DescribeScalingActivities
                  - ec2:DescribeImages
                  - ec2:DescribeInstanceTypes
                  - ec2:DescribeLaunchTemplateVersions
                  - ec2:GetInstanceTypesFromInstanceRequirements
                Resource:
                  - '*'
              - Sid: AutoscalerResize
                Effect: Allow
                Action:
                  - autoscaling:SetDesiredCapacity
                  - autoscaling:TerminateInstanceInAutoScalingGroup
                Resource:
                  - !Sub arn:${AWS::Partition}:autoscaling:${AWS::Region}:${AWS::AccountId}:autoScalingGroup:*
                Condition:
                  StringEquals:
                    aws:ResourceTag/kube-aws:cluster: pools
                    aws:ResourceTag/kube-aws:role: worker
              - Sid: FindOwnGroup
                Effect: Allow
                Action:
                  - autoscaling:DescribeAutoScalingInstances
                  - autoscaling:DescribeLifecycleHooks
                Resource:
                  - '*'
              - Sid: EndDrain
                Effect: Allow
                Action:
                  - autoscaling:CompleteLifecycleAction
                  - autoscaling:RecordLifecycleActionHeartbeat
                Resource:
                  - !Sub arn:${AWS::Partition}:autoscaling:${AWS::Region}:${AWS::AccountId}:autoScalingGroup:*:autoScalingGroupName/*
                Condition:
                  StringEquals:
                    autoscaling:ResourceTag/kube-aws:cluster: pools
                    autoscaling:ResourceTag/kube-aws:role: controller
          PolicyName: kube-aws

  ControllerProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles:
        - !Ref ControllerRole

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: !Sub ec2.${AWS::URLSuffix}
            Action: sts:AssumeRole
      Policies:
        - PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Boot
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/nodes/pool-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/credentials/worker/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/logs/worker/${!aws:userid}.log
              - Sid: Signal
                Effect: Allow
                Action:
                  - cloudformation:DescribeStacks
                  - cloudformation:SignalResource
                Resource:
                  - !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
              - Sid: SessionManager
                Effect: Allow
                Action:
                  - ssm:UpdateInstanceInformation
                  - ssmmessages:CreateControlChannel
                  - ssmmessages:CreateDataChannel
                  - ssmmessages:OpenControlChannel
                  - ssmmessages:OpenDataChannel
                Resource:
                  - '*'
              - Sid: UseAssetKey
                Effect: Allow
                Action:
                  - kms:Decrypt
                  - kms:GenerateDataKey
                Resource:
                  - !Sub arn:${AWS::Partition}:kms:${AWS::Region}:${AWS::AccountId}:key/*
                Condition:
                  StringLike:
                    kms:EncryptionContext:aws:s3:arn: !Sub arn:${AWS::Partition}:s3:::${AssetBucket}*
                    kms:ViaService: !Sub s3.${AWS::Region}.amazonaws.com*
              - Sid: ProveIdentity
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-west-2/pools/identities/${!aws:userid}
              - Sid: FindOwnGroup
                Effect: Allow
                Action:
                  - autoscaling:DescribeAutoScalingInstances
                  - autoscaling:DescribeLifecycleHooks
                Resource:
                  - '*'
              - Sid: EndDrain
                Effect: Allow
                Action:
                  - autoscaling:CompleteLifecycleAction
                  - autoscaling:RecordLifecycleActionHeartbeat
                Resource:
                  - !Sub arn:${AWS::Partition}:autoscaling:${AWS::Region}:${AWS::AccountId}:autoScalingGroup:*:autoScalingGroupName/*
                Condition:
                  StringEquals:
                    autoscaling:ResourceTag/kube-aws:cluster: pools
                    autoscaling:ResourceTag/kube-aws:role: worker
          PolicyName: kube-aws

  WorkerProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles:
        - !Ref WorkerRole

  # ==== The API for nodes: apart from people's endpoints, so that changing those cannot cut nodes off ====
  InternalApiSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws API load balancer
      Tags:
        - {Key: Name, Value: pools-api-internal}
      VpcId: !Ref Vpc

  ControllerAllowsApiFromInternalApi:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 6443
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref InternalApiSecurityGroup
      ToPort: 6443

  InternalApiLoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      LoadBalancerAttributes:
        - {Key: load_balancing.cross_zone.enabled, Value: "true"}
      Scheme: internal
      SecurityGroups:
        - !Ref InternalApiSecurityGroup
      Subnets:
        - !Ref SubnetDefault
      Tags:
        - {Key: Name, Value: pools-api-internal}
      Type: network

  # With clients' addresses preserved, a controller could not reach itself this way.
  InternalApiTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      HealthCheckIntervalSeconds: 5
      HealthCheckPath: /readyz
      HealthCheckProtocol: HTTPS
      HealthCheckTimeoutSeconds: 4
      HealthyThresholdCount: 2
      Port: 6443
      Protocol: TCP
      TargetGroupAttributes:
        - {Key: preserve_client_ip.enabled, Value: "false"}
        - {Key: deregistration_delay.timeout_seconds, Value: "30"}
        - {Key: deregistration_delay.connection_termination.enabled, Value: "true"}
      TargetType: instance
      UnhealthyThresholdCount: 2
      VpcId: !Ref Vpc

  InternalApiListener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      DefaultActions:
        - TargetGroupArn: !Ref InternalApiTargetGroup
          Type: forward
      LoadBalancerArn: !Ref InternalApiLoadBalancer
      Port: 443
      Protocol: TCP

  InternalApiAllowsHttpsFromController:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 443
      GroupId: !Ref InternalApiSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref ControllerSecurityGroup
      ToPort: 443

  InternalApiAllowsHttpsFromWorker:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 443
      GroupId: !Ref InternalApiSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref WorkerSecurityGroup
      ToPort: 443

  InternalApiRecord:
    Type: AWS::Route53::RecordSet
    Properties:
      AliasTarget:
        DNSName: !GetAtt InternalApiLoadBalancer.DNSName
        HostedZoneId: !GetAtt InternalApiLoadBalancer.CanonicalHostedZoneID
      HostedZoneId: !Ref InternalZone
      Name: api.pools.internal
      Type: A

  # ==== API endpoint default ====
  ApiDefaultSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws API load balancer
      SecurityGroupIngress:
        - CidrIp: 0.0.0.0/0
          FromPort: 443
          IpProtocol: tcp
          ToPort: 443
      Tags:
        - {Key: Name, Value: pools-api-default}
      VpcId: !Ref Vpc

  ControllerAllowsApiFromApiDefault:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 6443
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref ApiDefaultSecurityGroup
      ToPort: 6443

  ApiDefaultLoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    DependsOn:
      - SubnetDefaultAssociation
      - SubnetDefaultRoute
    Properties:
      LoadBalancerAttributes:
        - {Key: load_balancing.cross_zone.enabled, Value: "true"}
      Scheme: internet-facing
      SecurityGroups:
        - !Ref ApiDefaultSecurityGroup
      Subnets:
        - !Ref SubnetDefault
      Tags:
        - {Key: Name, Value: pools-api-default}
      Type: network

  # With clients' addresses preserved, a controller could not reach itself this way.
  ApiDefaultTargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      HealthCheckIntervalSeconds: 5
      HealthCheckPath: /readyz
      HealthCheckProtocol: HTTPS
      HealthCheckTimeoutSeconds: 4
      HealthyThresholdCount: 2
      Port: 6443
      Protocol: TCP
      TargetGroupAttributes:
        - {Key: preserve_client_ip.enabled, Value: "false"}
        - {Key: deregistration_delay.timeout_seconds, Value: "30"}
        - {Key: deregistration_delay.connection_termination.enabled, Value: "true"}
      TargetType: instance
      UnhealthyThresholdCount: 2
      VpcId: !Ref Vpc

  ApiDefaultListener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      DefaultActions:
        - TargetGroupArn: !Ref ApiDefaultTargetGroup
          Type: forward
      LoadBalancerArn: !Ref ApiDefaultLoadBalancer
      Port: 443
      Protocol: TCP

  # ==== etcd-0 ====
  # Protected: the member's data.
  Etcd0Volume:
    Type: AWS::EC2::Volume
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}b
      Encrypted: true
      Size: 30
      Tags:
        - {Key: Name, Value: pools-etcd-0}
        - {Key: "kube-aws:cluster", Value: pools}
        - {Key: "kube-aws:role", Value: etcd}
        - {Key: "kube-aws:group", Value: etcd-0}
      VolumeType: gp3

  # Protected: the member's address. Each of its instances in turn boots on it.
  Etcd0Interface:
    Type: AWS::EC2::NetworkInterface
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      GroupSet:
        - !Ref EtcdSecurityGroup
      SubnetId: !Ref SubnetDefault
      Tags:
        - {Key: Name, Value: pools-etcd-0}

  Etcd0Record:
    Type: AWS::Route53::RecordSet
    Properties:
      HostedZoneId: !Ref InternalZone
      Name: etcd-0.pools.internal
      ResourceRecords:
        - !GetAtt Etcd0Interface.PrimaryPrivateIpAddress
      TTL: "60"
      Type: A

  # Any change here replaces the group's instances.
  Etcd0LaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              DeleteOnTermination: true
              Encrypted: true
              VolumeSize: 30
              VolumeType: gp3
        IamInstanceProfile:
          Arn: !GetAtt EtcdProfile.Arn
        ImageId: ami-0123456789abcdef0
        InstanceType: t3.medium
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        NetworkInterfaces:
          - DeleteOnTermination: false
            DeviceIndex: 0
            NetworkInterfaceId: !Ref Etcd0Interface
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: pools-etcd-0}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: pools-etcd-0}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/nodes/etcd-0/b27a9e0362f392fa4d8603a197ed46ca9b8b646041b34de828c5a1cc439b4439.ign",
                   "verification": {"hash": "sha256-b27a9e0362f392fa4d8603a197ed46ca9b8b646041b34de828c5a1cc439b4439"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/credentials/etcd/${EtcdCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${EtcdCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AVOLUME_ID=${Etcd0Volume}%0A${Etcd0Roll}"}}
              ]}
            }
      VersionDescription: !If [Etcd0GroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  Etcd0Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - Etcd0Record
      - SubnetDefaultAssociation
      - SubnetDefaultRoute
    UpdatePolicy:
      AutoScalingRollingUpdate:
        MaxBatchSize: 1
        MinInstancesInService: 0
        PauseTime: PT15M
        SuspendProcesses:
          - HealthCheck
          - ReplaceUnhealthy
          - AZRebalance
          - AlarmNotification
          - ScheduledActions
        WaitOnResourceSignals: true
    CreationPolicy:
      ResourceSignal:
        Count: 1
        Timeout: PT15M
    Properties:
      AvailabilityZones:
        - !Sub ${AWS::Region}b
      LaunchTemplate:
        LaunchTemplateId: !Ref Etcd0LaunchTemplate
        Version: !If [Etcd0GroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' etcd-0=', !Sub " ${HeldVersions} etcd-0=:"]]]], !GetAtt Etcd0LaunchTemplate.LatestVersionNumber]
      MaxSize: "1"
      MinSize: "1"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: pools}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: etcd}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: etcd-0}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}

  # ==== controller ====
  # Any change here replaces the group's instances.
  ControllerLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              DeleteOnTermination: true
              Encrypted: true
              VolumeSize: 30
              VolumeType: gp3
        IamInstanceProfile:
          Arn: !GetAtt ControllerProfile.Arn
        ImageId: ami-0123456789abcdef0
        InstanceType: t3.medium
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        SecurityGroupIds:
          - !Ref ControllerSecurityGroup
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: pools-controller}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: pools-controller}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/nodes/controller/5660e94f0d35daabc964ae72ff74f33cad98b3314b873b44887ac1b280d80bb5.ign",
                   "verification": {"hash": "sha256-5660e94f0d35daabc964ae72ff74f33cad98b3314b873b44887ac1b280d80bb5"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/credentials/controller/${ControllerCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${ControllerCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0ATARGET_GROUP_ARN=${InternalApiTargetGroup}%0A${ControllerRoll}"}}
              ]}
            }
      VersionDescription: !If [ControllerGroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  ControllerGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - Etcd0Group
      - InternalApiListener
      - InternalApiRecord
      - Addons
      - SubnetDefaultAssociation
      - SubnetDefaultRoute
    UpdatePolicy:
      AutoScalingRollingUpdate:
        MaxBatchSize: 1
        MinInstancesInService: 1
        PauseTime: PT15M
        SuspendProcesses:
          - HealthCheck
          - ReplaceUnhealthy
          - AZRebalance
          - AlarmNotification
          - ScheduledActions
        WaitOnResourceSignals: true
    CreationPolicy:
      ResourceSignal:
        Count: 1
        Timeout: PT15M
    Properties:
      LaunchTemplate:
        LaunchTemplateId: !Ref ControllerLaunchTemplate
        Version: !If [ControllerGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' controller=', !Sub " ${HeldVersions} controller=:"]]]], !GetAtt ControllerLaunchTemplate.LatestVersionNumber]
      LifecycleHookSpecificationList:
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 630
          LifecycleHookName: drain
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 600
          LifecycleHookName: hold
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
      MaxSize: "2"
      MinSize: "1"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: pools}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: controller}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: controller}
        - {Key: kubernetes.io/cluster/pools, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=0 force=false}
      TargetGroupARNs:
        - !Ref InternalApiTargetGroup
        - !Ref ApiDefaultTargetGroup
      VPCZoneIdentifier:
        - !Ref SubnetDefault
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== add-ons ====
  # This launches nothing. Controllers follow its Metadata, and apply the manifests that it names.
  Addons:
    Type: AWS::EC2::LaunchTemplate
    Metadata:
      Hash: "69ee6aee6ba03befdce33a425e2a3c538b93522ab5732cea09b8a477eedd69ad"
      Kubernetes: v1.36.3
      Wait: AddonsWait9b78a6cf78c0
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpTokens: required

  # A controller signals this once they apply. It waits only when created, so its id changes with them.
  AddonsWait9b78a6cf78c0:
    Type: AWS::CloudFormation::WaitCondition
    DependsOn:
      - ControllerGroup
    CreationPolicy:
      ResourceSignal:
        Count: 1
        Timeout: PT15M

  # This launches nothing. It changes with the wait.
  AddonsGate:
    Type: AWS::EC2::LaunchTemplate
    Metadata:
      After: !Ref AddonsWait9b78a6cf78c0
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpTokens: required

  # Depend on this to come after the add-ons.
  AddonsApplied:
    Type: AWS::CloudFormation::WaitConditionHandle
    DependsOn:
      - AddonsGate

  # ==== pool-arm ====
  # Any change here replaces the group's instances.
  PoolArmLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              DeleteOnTermination: true
              Encrypted: true
              VolumeSize: 30
              VolumeType: gp3
        IamInstanceProfile:
          Arn: !GetAtt WorkerProfile.Arn
        ImageId: !Ref FlatcarLtsArm64Image
        InstanceType: m7g.large
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        SecurityGroupIds:
          - !Ref WorkerSecurityGroup
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: pools-pool-arm}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: pools-pool-arm}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/nodes/pool-arm/0a407511d60697b06c731c40d05e29f6643ece3400556becdde1970481ef459f.ign",
                   "verification": {"hash": "sha256-0a407511d60697b06c731c40d05e29f6643ece3400556becdde1970481ef459f"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/credentials/worker/${WorkerCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${WorkerCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AROLE_ID=${WorkerRole.RoleId}%0A${PoolArmRoll}"}}
              ]}
            }
      VersionDescription: !If [PoolArmGroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  PoolArmGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - ControllerGroup
      - AddonsApplied
      - SubnetDefaultAssociation
      - SubnetDefaultRoute
    UpdatePolicy:
      AutoScalingRollingUpdate:
        MaxBatchSize: 1
        MinInstancesInService: 1
        PauseTime: PT15M
        SuspendProcesses:
          - HealthCheck
          - ReplaceUnhealthy
          - AZRebalance
          - AlarmNotification
          - ScheduledActions
        WaitOnResourceSignals: true
    CreationPolicy:
      ResourceSignal:
        Count: 1
        Timeout: PT15M
    Properties:
      LaunchTemplate:
        LaunchTemplateId: !Ref PoolArmLaunchTemplate
        Version: !If [PoolArmGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' pool-arm=', !Sub " ${HeldVersions} pool-arm=:"]]]], !GetAtt PoolArmLaunchTemplate.LatestVersionNumber]
      LifecycleHookSpecificationList:
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 630
          LifecycleHookName: drain
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 600
          LifecycleHookName: hold
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
      MaxSize: "2"
      MinSize: "1"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: pools}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-arm}
        - {Key: kubernetes.io/cluster/pools, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=120 force=false}
      VPCZoneIdentifier:
        - !Ref SubnetDefault
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== pool-fedora ====
  # Any change here replaces the group's instances.
  PoolFedoraLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              DeleteOnTermination: true
              Encrypted: true
              VolumeSize: 30
              VolumeType: gp3
        IamInstanceProfile:
          Arn: !GetAtt WorkerProfile.Arn
        ImageId: !Ref FedoraCoreosStableAmd64Image
        InstanceType: m6i.large
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        Placement:
          Tenancy: dedicated
        SecurityGroupIds:
          - !Ref WorkerSecurityGroup
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: pools-pool-fedora}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: pools-pool-fedora}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/nodes/pool-fedora/879693cfec96f8af45e51a0af1f5aee5d57a156bb0d298681fc704234b51244e.ign",
                   "verification": {"hash": "sha256-879693cfec96f8af45e51a0af1f5aee5d57a156bb0d298681fc704234b51244e"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/credentials/worker/${WorkerCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${WorkerCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AROLE_ID=${WorkerRole.RoleId}%0A${PoolFedoraRoll}"}}
              ]}
            }
      VersionDescription: !If [PoolFedoraGroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  PoolFedoraGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - ControllerGroup
      - AddonsApplied
      - SubnetDefaultAssociation
      - SubnetDefaultRoute
    UpdatePolicy:
      AutoScalingRollingUpdate:
        MaxBatchSize: 1
        MinInstancesInService: 1
        PauseTime: PT15M
        SuspendProcesses:
          - HealthCheck
          - ReplaceUnhealthy
          - AZRebalance
          - AlarmNotification
          - ScheduledActions
        WaitOnResourceSignals: true
    CreationPolicy:
      ResourceSignal:
        Count: 1
        Timeout: PT15M
    Properties:
      LaunchTemplate:
        LaunchTemplateId: !Ref PoolFedoraLaunchTemplate
        Version: !If [PoolFedoraGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' pool-fedora=', !Sub " ${HeldVersions} pool-fedora=:"]]]], !GetAtt PoolFedoraLaunchTemplate.LatestVersionNumber]
      LifecycleHookSpecificationList:
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 630
          LifecycleHookName: drain
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 600
          LifecycleHookName: hold
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
      MaxSize: "2"
      MinSize: "1"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: pools}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-fedora}
        - {Key: kubernetes.io/cluster/pools, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=120 force=false}
      VPCZoneIdentifier:
        - !Ref SubnetDefault
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== pool-gpu ====
  # Any change here replaces the group's instances.
  PoolGpuLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              DeleteOnTermination: true
              Encrypted: true
              Iops: 4000
              Throughput: 250
              VolumeSize: 200
              VolumeType: gp3
        IamInstanceProfile:
          Arn: !GetAtt WorkerProfile.Arn
        ImageId: ami-0123456789abcdef0
        InstanceType: g5.xlarge
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        SecurityGroupIds:
          - !Ref WorkerSecurityGroup
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: pools-pool-gpu}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: pools-pool-gpu}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/nodes/pool-gpu/cdec1d85f7377329d568658e078f4729fa32b7e4854e5a47bde2d974fdbf0b42.ign",
                   "verification": {"hash": "sha256-cdec1d85f7377329d568658e078f4729fa32b7e4854e5a47bde2d974fdbf0b42"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/credentials/worker/${WorkerCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${WorkerCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AROLE_ID=${WorkerRole.RoleId}%0A${PoolGpuRoll}"}}
              ]}
            }
      VersionDescription: !If [PoolGpuGroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  PoolGpuGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - ControllerGroup
      - AddonsApplied
      - SubnetDefaultAssociation
      - SubnetDefaultRoute
    UpdatePolicy:
      AutoScalingRollingUpdate:
        MaxBatchSize: 1
        MinInstancesInService: !Ref PoolGpuMinInService
        PauseTime: PT15M
        SuspendProcesses:
          - HealthCheck
          - ReplaceUnhealthy
          - AZRebalance
          - AlarmNotification
          - ScheduledActions
        WaitOnResourceSignals: true
    Properties:
      LaunchTemplate:
        LaunchTemplateId: !Ref PoolGpuLaunchTemplate
        Version: !If [PoolGpuGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' pool-gpu=', !Sub " ${HeldVersions} pool-gpu=:"]]]], !GetAtt PoolGpuLaunchTemplate.LatestVersionNumber]
      LifecycleHookSpecificationList:
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 630
          LifecycleHookName: drain
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 600
          LifecycleHookName: hold
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
      MaxSize: "4"
      MinSize: "0"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: pools}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-gpu}
        - {Key: kubernetes.io/cluster/pools, PropagateAtLaunch: true, Value: owned}
        - {Key: k8s.io/cluster-autoscaler/enabled, PropagateAtLaunch: false, Value: "true"}
        - {Key: k8s.io/cluster-autoscaler/node-template/label/kube-aws/pool, PropagateAtLaunch: false, Value: gpu}
        - {Key: k8s.io/cluster-autoscaler/node-template/label/kube-aws/role, PropagateAtLaunch: false, Value: worker}
        - {Key: k8s.io/cluster-autoscaler/node-template/label/nvidia.com/gpu.present, PropagateAtLaunch: false, Value: "true"}
        - {Key: k8s.io/cluster-autoscaler/node-template/resources/ephemeral-storage, PropagateAtLaunch: false, Value: "200Gi"}
        - {Key: k8s.io/cluster-autoscaler/node-template/taint/nvidia.com/gpu, PropagateAtLaunch: false, Value: "true:NoSchedule"}
        - {Key: k8s.io/cluster-autoscaler/pools, PropagateAtLaunch: false, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=0 signal=900 drain=600 balancers=120 force=false}
      VPCZoneIdentifier:
        - !Ref SubnetDefault
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== pool-mixed ====
  # Any change here replaces the group's instances.
  PoolMixedLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              DeleteOnTermination: true
              Encrypted: true
              VolumeSize: 30
              VolumeType: gp3
        IamInstanceProfile:
          Arn: !GetAtt WorkerProfile.Arn
        ImageId: ami-0123456789abcdef0
        InstanceType: m6i.large
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        SecurityGroupIds:
          - !Ref WorkerSecurityGroup
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: pools-pool-mixed}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: pools-pool-mixed}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/nodes/pool-mixed/faf39f3e6acb6e4ec63e3f9961283c35e71dff1b18a760332adaff3df7607c0c.ign",
                   "verification": {"hash": "sha256-faf39f3e6acb6e4ec63e3f9961283c35e71dff1b18a760332adaff3df7607c0c"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/credentials/worker/${WorkerCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${WorkerCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AROLE_ID=${WorkerRole.RoleId}%0A${PoolMixedRoll}"}}
              ]}
            }
      VersionDescription: !If [PoolMixedGroupIsHeld, Held back, Mix of instances c6730a603eda]

  # No DesiredCapacity: an update must not reset the live size.
  PoolMixedGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - ControllerGroup
      - AddonsApplied
      - SubnetDefaultAssociation
      - SubnetDefaultRoute
    UpdatePolicy:
      AutoScalingRollingUpdate:
        MaxBatchSize: !Ref PoolMixedBatch
        MinInstancesInService: !Ref PoolMixedMinInService
        PauseTime: PT15M
        SuspendProcesses:
          - HealthCheck
          - ReplaceUnhealthy
          - AZRebalance
          - AlarmNotification
          - ScheduledActions
        WaitOnResourceSignals: true
    CreationPolicy:
      ResourceSignal:
        Count: 2
        Timeout: PT15M
    Properties:
      LifecycleHookSpecificationList:
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 630
          LifecycleHookName: drain
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 600
          LifecycleHookName: hold
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
      MaxSize: "10"
      MinSize: "2"
      MixedInstancesPolicy:
        InstancesDistribution:
          OnDemandAllocationStrategy: prioritized
          OnDemandBaseCapacity: 1
          OnDemandPercentageAboveBaseCapacity: 0
          SpotAllocationStrategy: price-capacity-optimized
        LaunchTemplate:
          LaunchTemplateSpecification:
            LaunchTemplateId: !Ref PoolMixedLaunchTemplate
            Version: !If [PoolMixedGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' pool-mixed=', !Sub " ${HeldVersions} pool-mixed=:"]]]], !GetAtt PoolMixedLaunchTemplate.LatestVersionNumber]
          Overrides:
            - InstanceType: m6i.large
            - InstanceType: m5.large
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: pools}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-mixed}
        - {Key: kubernetes.io/cluster/pools, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=2 signal=900 drain=600 balancers=120 force=false}
      VPCZoneIdentifier:
        - !Ref SubnetDefault
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== pool-spot ====
  # Any change here replaces the group's instances.
  PoolSpotLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              DeleteOnTermination: true
              Encrypted: true
              VolumeSize: 30
              VolumeType: gp3
        IamInstanceProfile:
          Arn: !GetAtt WorkerProfile.Arn
        ImageId: ami-0123456789abcdef0
        InstanceMarketOptions:
          MarketType: spot
          SpotOptions:
            MaxPrice: "0.05"
        InstanceType: t3.medium
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        SecurityGroupIds:
          - !Ref WorkerSecurityGroup
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: cheap}
              - {Key: Note, Value: "caf\u00E9: yes"}
              - {Key: Text, Value: '${NotAVariable}'}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: cheap}
              - {Key: Note, Value: "caf\u00E9: yes"}
              - {Key: Text, Value: '${NotAVariable}'}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/nodes/pool-spot/b30965eccb4e6458445cc10e58a10bca10d39e3b12ba1dc1fbcec82985dbe892.ign",
                   "verification": {"hash": "sha256-b30965eccb4e6458445cc10e58a10bca10d39e3b12ba1dc1fbcec82985dbe892"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/credentials/worker/${WorkerCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${WorkerCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AROLE_ID=${WorkerRole.RoleId}%0A${PoolSpotRoll}"}}
              ]}
            }
      VersionDescription: !If [PoolSpotGroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  PoolSpotGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - ControllerGroup
      - AddonsApplied
      - SubnetDefaultAssociation
      - SubnetDefaultRoute
    UpdatePolicy:
      AutoScalingRollingUpdate:
        MaxBatchSize: 1
        MinInstancesInService: 0
        PauseTime: PT5M
        SuspendProcesses:
          - HealthCheck
          - ReplaceUnhealthy
          - AZRebalance
          - AlarmNotification
          - ScheduledActions
    Properties:
      LaunchTemplate:
        LaunchTemplateId: !Ref PoolSpotLaunchTemplate
        Version: !If [PoolSpotGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' pool-spot=', !Sub " ${HeldVersions} pool-spot=:"]]]], !GetAtt PoolSpotLaunchTemplate.LatestVersionNumber]
      MaxSize: "1"
      MinSize: "1"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: pools}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-spot}
        - {Key: kubernetes.io/cluster/pools, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
      VPCZoneIdentifier:
        - !Ref SubnetDefault

  # ==== pool-staged ====
  # Any change here replaces the group's instances.
  PoolStagedLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs:
              DeleteOnTermination: true
              Encrypted: true
              VolumeSize: 30
              VolumeType: gp3
        IamInstanceProfile:
          Arn: !GetAtt WorkerProfile.Arn
        ImageId: ami-0123456789abcdef1
        InstanceType: t3.medium
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        SecurityGroupIds:
          - !Ref WorkerSecurityGroup
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: pools-pool-staged}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: pools-pool-staged}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/nodes/pool-staged/2739ceb95f536744e2977d549435b4673b00bcdd58c2f0308df65774ff3d8056.ign",
                   "verification": {"hash": "sha256-2739ceb95f536744e2977d549435b4673b00bcdd58c2f0308df65774ff3d8056"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-west-2/pools/credentials/worker/${WorkerCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${WorkerCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AROLE_ID=${WorkerRole.RoleId}%0A${PoolStagedRoll}"}}
              ]}
            }
      VersionDescription: !If [PoolStagedGroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  PoolStagedGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - ControllerGroup
      - AddonsApplied
      - SubnetDefaultAssociation
      - SubnetDefaultRoute
    UpdatePolicy:
      AutoScalingRollingUpdate:
        MaxBatchSize: 1
        MinInstancesInService: 1
        PauseTime: PT15M
        SuspendProcesses:
          - HealthCheck
          - ReplaceUnhealthy
          - AZRebalance
          - AlarmNotification
          - ScheduledActions
        WaitOnResourceSignals: true
    CreationPolicy:
      ResourceSignal:
        Count: 1
        Timeout: PT15M
    Properties:
      LaunchTemplate:
        LaunchTemplateId: !Ref PoolStagedLaunchTemplate
        Version: !If [PoolStagedGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' pool-staged=', !Sub " ${HeldVersions} pool-staged=:"]]]], !GetAtt PoolStagedLaunchTemplate.LatestVersionNumber]
      LifecycleHookSpecificationList:
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 630
          LifecycleHookName: drain
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 600
          LifecycleHookName: hold
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
      MaxSize: "2"
      MinSize: "1"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: pools}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-staged}
        - {Key: kubernetes.io/cluster/pools, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=120 force=false}
      TargetGroupARNs:
        - arn:aws:elasticloadbalancing:us-west-2:111122223333:targetgroup/web/0123456789abcdef
      VPCZoneIdentifier:
        - !Ref SubnetDefault
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

Outputs:
  VpcId:
    Description: The VPC
    Value: !Ref Vpc
  SubnetDefaultId:
    Description: Subnet default
    Value: !Ref SubnetDefault
  EtcdSecurityGroupId:
    Description: The security group of the etcd nodes
    Value: !Ref EtcdSecurityGroup
  ControllerSecurityGroupId:
    Description: The security group of the controller nodes
    Value: !Ref ControllerSecurityGroup
  WorkerSecurityGroupId:
    Description: The security group of the worker nodes
    Value: !Ref WorkerSecurityGroup
  EtcdRoleArn:
    Description: An IAM role of the etcd nodes
    Value: !GetAtt EtcdRole.Arn
  ControllerRoleArn:
    Description: An IAM role of the controller nodes
    Value: !GetAtt ControllerRole.Arn
  WorkerRoleArn:
    Description: An IAM role of the worker nodes
    Value: !GetAtt WorkerRole.Arn
  ApiDefaultLoadBalancerName:
    Description: The DNS name of endpoint default's load balancer
    Value: !GetAtt ApiDefaultLoadBalancer.DNSName
  ApiEndpoint:
    Description: The Kubernetes API
    Value: !Sub https://${ApiDefaultLoadBalancer.DNSName}
  EtcdSnapshotSchedule:
    Description: What etcd's leader follows. A change here replaces no member
    Value: snapshot every 3600s, keep 48
  Etcd0GroupName:
    Description: The Auto Scaling group of etcd-0
    Value: !Ref Etcd0Group
  ControllerGroupName:
    Description: The Auto Scaling group of controller
    Value: !Ref ControllerGroup
  PoolArmGroupName:
    Description: The Auto Scaling group of pool-arm
    Value: !Ref PoolArmGroup
  PoolFedoraGroupName:
    Description: The Auto Scaling group of pool-fedora
    Value: !Ref PoolFedoraGroup
  PoolGpuGroupName:
    Description: The Auto Scaling group of pool-gpu
    Value: !Ref PoolGpuGroup
  PoolMixedGroupName:
    Description: The Auto Scaling group of pool-mixed
    Value: !Ref PoolMixedGroup
  PoolSpotGroupName:
    Description: The Auto Scaling group of pool-spot
    Value: !Ref PoolSpotGroup
  PoolStagedGroupName:
    Description: The Auto Scaling group of pool-staged
    Value: !Ref PoolStagedGroup
  RollbackSizes:
    Description: The nodes that a rollback keeps in service, in each group whose size varies
    Value: !Sub ${PoolGpuMinInService} ${PoolMixedMinInService}

Metadata:
  KubeAws:
    FormatVersion: 1
    Revision: 3
    ClusterName: pools
    Region: us-west-2
    KubernetesVersion: v1.36.3
    EtcdVersion: v3.6.12
    PodCIDR: 10.2.0.0/16
    ServiceCIDR: 10.3.0.0/24
    DnsServiceIP: "10.3.0.10"
    NetworkPlugin: flannel
    AssetPrefix: kube-aws/us-west-2/pools
    ApiNames:
      - "10.3.0.1"
      - "127.0.0.1"
      - api.pools.internal
      - kubernetes
      - kubernetes.default
      - kubernetes.default.svc
      - kubernetes.default.svc.cluster.local
      - localhost
    Groups:
      - Name: etcd-0
        Role: etcd
        Resource: Etcd0Group
        LaunchTemplate: Etcd0LaunchTemplate
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: b27a9e0362f392fa4d8603a197ed46ca9b8b646041b34de828c5a1cc439b4439
        RollParameter: Etcd0Roll
      - Name: controller
        Role: controller
        Resource: ControllerGroup
        LaunchTemplate: ControllerLaunchTemplate
        KubernetesVersion: v1.36.3
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: "5660e94f0d35daabc964ae72ff74f33cad98b3314b873b44887ac1b280d80bb5"
        RollParameter: ControllerRoll
      - Name: pool-arm
        Role: worker
        Resource: PoolArmGroup
        LaunchTemplate: PoolArmLaunchTemplate
        KubernetesVersion: v1.36.3
        OS: flatcar
        Channel: lts
        Architecture: arm64
        ImageParameter: FlatcarLtsArm64Image
        FixedSize: true
        ConfigHash: "0a407511d60697b06c731c40d05e29f6643ece3400556becdde1970481ef459f"
        RollParameter: PoolArmRoll
        BalancerSeconds: 120
      - Name: pool-fedora
        Role: worker
        Resource: PoolFedoraGroup
        LaunchTemplate: PoolFedoraLaunchTemplate
        KubernetesVersion: v1.36.3
        OS: fedora-coreos
        Channel: stable
        Architecture: amd64
        ImageParameter: FedoraCoreosStableAmd64Image
        FixedSize: true
        ConfigHash: "879693cfec96f8af45e51a0af1f5aee5d57a156bb0d298681fc704234b51244e"
        RollParameter: PoolFedoraRoll
        BalancerSeconds: 120
      - Name: pool-gpu
        Role: worker
        Resource: PoolGpuGroup
        LaunchTemplate: PoolGpuLaunchTemplate
        KubernetesVersion: v1.36.3
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: false
        ConfigHash: cdec1d85f7377329d568658e078f4729fa32b7e4854e5a47bde2d974fdbf0b42
        RollParameter: PoolGpuRoll
        InServiceParameter: PoolGpuMinInService
        Surge: "20%"
        BatchSize: "20%"
        BalancerSeconds: 120
      - Name: pool-mixed
        Role: worker
        Resource: PoolMixedGroup
        LaunchTemplate: PoolMixedLaunchTemplate
        KubernetesVersion: v1.36.3
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: false
        ConfigHash: faf39f3e6acb6e4ec63e3f9961283c35e71dff1b18a760332adaff3df7607c0c
        RollParameter: PoolMixedRoll
        InServiceParameter: PoolMixedMinInService
        BatchParameter: PoolMixedBatch
        Surge: "20%"
        BatchSize: "20%"
        BalancerSeconds: 120
      - Name: pool-spot
        Role: worker
        Resource: PoolSpotGroup
        LaunchTemplate: PoolSpotLaunchTemplate
        KubernetesVersion: v1.36.3
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: b30965eccb4e6458445cc10e58a10bca10d39e3b12ba1dc1fbcec82985dbe892
        RollParameter: PoolSpotRoll
      - Name: pool-staged
        Role: worker
        Resource: PoolStagedGroup
        LaunchTemplate: PoolStagedLaunchTemplate
        KubernetesVersion: v1.35.7
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: "2739ceb95f536744e2977d549435b4673b00bcdd58c2f0308df65774ff3d8056"
        RollParameter: PoolStagedRoll
        BalancerSeconds: 120
    Settings:
      Etcd0Interface:
        Resource: etcd.count
        SubnetId: etcd.subnets
      Etcd0Volume:
        AvailabilityZone: etcd.subnets
        KmsKeyId: etcd.kmsKeyArn
        Resource: etcd.count
        Size: etcd.dataVolume.size
      SubnetDefault:
        AvailabilityZone: availabilityZone
        CidrBlock: instanceCIDR
        Resource: availabilityZone
        VpcId: vpc.id
      Vpc:
        CidrBlock: vpcCIDR
        Resource: vpc.id
    Subnets:
      SubnetDefault: default
    Pools:
      pool-arm: arm
      pool-fedora: fedora
      pool-gpu: gpu
      pool-mixed: mixed
      pool-spot: spot
      pool-staged: staged
    Members:
      - Group: etcd-0
        Volume: Etcd0Volume
        Interface: Etcd0Interface
    Endpoints:
      - Name: default
        LoadBalancer: ApiDefaultLoadBalancer
    Addons:
      Hash: "69ee6aee6ba03befdce33a425e2a3c538b93522ab5732cea09b8a477eedd69ad"
      Wait: AddonsWait9b78a6cf78c0
    DefaultKey: alias/kube-aws
