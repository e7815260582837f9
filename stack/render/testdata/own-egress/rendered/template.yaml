# Rendered by kube-aws from cluster.yaml and overrides/. Edit those, not this file.
AWSTemplateFormatVersion: "2010-09-09"

Description: Kubernetes cluster egress, managed by kube-aws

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
  PoolGeneralRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of pool-general
    AllowedPattern: ^(ROLL=[0-9]+)?$
  HeldVersions:
    Type: String
    Default: ""
    Description: Groups that stay on a version of their launch template, each as GROUP=VERSION and a colon
    AllowedPattern: ^([^ =]+=[0-9]+:[0-9a-f]* ?)*$

Conditions:
  Etcd0GroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' etcd-0=', !Sub " ${HeldVersions} etcd-0=:"]]]]]]
  ControllerGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' controller=', !Sub " ${HeldVersions} controller=:"]]]]]]
  PoolGeneralGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' pool-general=', !Sub " ${HeldVersions} pool-general=:"]]]]]]

Resources:
  # ==== Network ====
  # Protected: no update may replace it.
  SubnetFixedAddress:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}a
      CidrBlock: 10.0.1.0/24
      MapPublicIpOnLaunch: false
      Tags:
        - {Key: Name, Value: egress-fixed-address}
        - {Key: kubernetes.io/cluster/egress, Value: owned}
        - {Key: kubernetes.io/role/internal-elb, Value: "1"}
      VpcId: vpc-0123456789abcdef0

  SubnetFixedAddressRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: egress-fixed-address}
      VpcId: vpc-0123456789abcdef0

  SubnetFixedAddressAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetFixedAddressRouteTable
      SubnetId: !Ref SubnetFixedAddress

  # The way out for the private subnets of us-east-2a.
  NatGatewayUsEast2a:
    Type: AWS::EC2::NatGateway
    DependsOn:
      - SubnetPublicAssociation
      - SubnetPublicRoute
    Properties:
      AllocationId: eipalloc-0123456789abcdef0
      SubnetId: !Ref SubnetPublic
      Tags:
        - {Key: Name, Value: egress-nat-us-east-2a}

  SubnetFixedAddressRoute:
    Type: AWS::EC2::Route
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: !Ref NatGatewayUsEast2a
      RouteTableId: !Ref SubnetFixedAddressRouteTable

  # Protected: no update may replace it.
  SubnetProxied:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}b
      CidrBlock: 10.0.2.0/24
      MapPublicIpOnLaunch: false
      Tags:
        - {Key: Name, Value: egress-proxied}
        - {Key: kubernetes.io/cluster/egress, Value: owned}
        - {Key: kubernetes.io/role/internal-elb, Value: "1"}
      VpcId: vpc-0123456789abcdef0

  SubnetProxiedRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: egress-proxied}
      VpcId: vpc-0123456789abcdef0

  SubnetProxiedAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetProxiedRouteTable
      SubnetId: !Ref SubnetProxied

  # Protected: no update may replace it.
  SubnetPublic:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}a
      CidrBlock: 10.0.0.0/24
      MapPublicIpOnLaunch: true
      Tags:
        - {Key: Name, Value: egress-public}
        - {Key: kubernetes.io/cluster/egress, Value: owned}
        - {Key: kubernetes.io/role/elb, Value: "1"}
      VpcId: vpc-0123456789abcdef0

  SubnetPublicRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: egress-public}
      VpcId: vpc-0123456789abcdef0

  SubnetPublicAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetPublicRouteTable
      SubnetId: !Ref SubnetPublic

  SubnetPublicRoute:
    Type: AWS::EC2::Route
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: igw-0123456789abcdef0
      RouteTableId: !Ref SubnetPublicRouteTable

  # Protected: no update may replace it.
  SubnetTransit:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}c
      CidrBlock: 10.0.3.0/24
      MapPublicIpOnLaunch: false
      Tags:
        - {Key: Name, Value: egress-transit}
        - {Key: kubernetes.io/cluster/egress, Value: owned}
        - {Key: kubernetes.io/role/internal-elb, Value: "1"}
      VpcId: vpc-0123456789abcdef0

  SubnetTransitRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: egress-transit}
      VpcId: vpc-0123456789abcdef0

  SubnetTransitAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetTransitRouteTable
      SubnetId: !Ref SubnetTransit

  SubnetTransitRoute:
    Type: AWS::EC2::Route
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      RouteTableId: !Ref SubnetTransitRouteTable
      TransitGatewayId: tgw-0123456789abcdef0

  # Configs, snapshots and ECR layers bypass the NAT gateways.
  S3Endpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      RouteTableIds:
        - !Ref SubnetFixedAddressRouteTable
        - !Ref SubnetProxiedRouteTable
        - !Ref SubnetPublicRouteTable
        - !Ref SubnetTransitRouteTable
      ServiceName: !Sub com.amazonaws.${AWS::Region}.s3
      VpcId: vpc-0123456789abcdef0

  # Fixed names let certificates be made before any address exists.
  InternalZone:
    Type: AWS::Route53::HostedZone
    Properties:
      Name: egress.internal
      VPCs:
        - VPCId: vpc-0123456789abcdef0
          VPCRegion: !Ref AWS::Region

  # ==== Security groups ====
  EtcdSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws etcd nodes
      Tags:
        - {Key: Name, Value: egress-etcd}
      VpcId: vpc-0123456789abcdef0

  ControllerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws controller nodes
      Tags:
        - {Key: Name, Value: egress-controller}
        - {Key: kubernetes.io/cluster/egress, Value: owned}
      VpcId: vpc-0123456789abcdef0

  WorkerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws worker nodes
      Tags:
        - {Key: Name, Value: egress-worker}
        - {Key: kubernetes.io/cluster/egress, Value: owned}
      VpcId: vpc-0123456789abcdef0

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

  ControllerAllowsAllFromWorker:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: "-1"
      SourceSecurityGroupId: !Ref WorkerSecurityGroup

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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/nodes/etcd-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/credentials/etcd/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/logs/etcd/*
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
                    ec2:ResourceTag/kube-aws:cluster: egress
                    ec2:ResourceTag/kube-aws:role: etcd
              - Sid: KeepSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObject
                  - s3:GetObject
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/etcd/*
              - Sid: ExpireSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObjectVersion
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/etcd/snapshots/????????T??????Z-etcd-?.db
              - Sid: RecordSecretsKeys
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/summaries/controller/*
              - Sid: ListSnapshots
                Effect: Allow
                Action:
                  - s3:ListBucket
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}
                Condition:
                  StringLike:
                    s3:prefix: kube-aws/us-east-2/egress/etcd/*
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/nodes/controller/*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/credentials/controller/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/logs/controller/*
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/addons/*
              - Sid: ReportAddons
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/logs/addons/*
              - Sid: ReadProofs
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/identities/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: egress
              - Sid: ReportHealth
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/health/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: egress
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
                    aws:RequestTag/kubernetes.io/cluster/egress: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/egress: owned
              - Sid: CloudCreateBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:CreateLoadBalancer
                  - elasticloadbalancing:CreateTargetGroup
                Resource:
                  - '*'
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/egress: owned
              - Sid: CloudTagNewBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:AddTags
                Resource:
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:*
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/egress: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/egress: owned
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
                    autoscaling:ResourceTag/kube-aws:cluster: egress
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/nodes/pool-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/credentials/worker/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/logs/worker/${!aws:userid}.log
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-2/egress/identities/${!aws:userid}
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
                    autoscaling:ResourceTag/kube-aws:cluster: egress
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
        - {Key: Name, Value: egress-api-internal}
      VpcId: vpc-0123456789abcdef0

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
        - !Ref SubnetFixedAddress
      Tags:
        - {Key: Name, Value: egress-api-internal}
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
      VpcId: vpc-0123456789abcdef0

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
      Name: api.egress.internal
      Type: A

  # ==== API endpoint inside ====
  ApiInsideSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws API load balancer
      SecurityGroupIngress:
        - CidrIp: 0.0.0.0/0
          FromPort: 443
          IpProtocol: tcp
          ToPort: 443
      Tags:
        - {Key: Name, Value: egress-api-inside}
      VpcId: vpc-0123456789abcdef0

  ControllerAllowsApiFromApiInside:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 6443
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref ApiInsideSecurityGroup
      ToPort: 6443

  ApiInsideLoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      LoadBalancerAttributes:
        - {Key: load_balancing.cross_zone.enabled, Value: "true"}
      Scheme: internal
      SecurityGroups:
        - !Ref ApiInsideSecurityGroup
      Subnets:
        - !Ref SubnetFixedAddress
        - !Ref SubnetProxied
        - !Ref SubnetTransit
      Tags:
        - {Key: Name, Value: egress-api-inside}
      Type: network

  # With clients' addresses preserved, a controller could not reach itself this way.
  ApiInsideTargetGroup:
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
      VpcId: vpc-0123456789abcdef0

  ApiInsideListener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      DefaultActions:
        - TargetGroupArn: !Ref ApiInsideTargetGroup
          Type: forward
      LoadBalancerArn: !Ref ApiInsideLoadBalancer
      Port: 443
      Protocol: TCP

  ApiInsideRecord:
    Type: AWS::Route53::RecordSet
    Properties:
      AliasTarget:
        DNSName: !GetAtt ApiInsideLoadBalancer.DNSName
        HostedZoneId: !GetAtt ApiInsideLoadBalancer.CanonicalHostedZoneID
      HostedZoneId: ZEXAMPLE0000002
      Name: api.corp.example.com
      Type: A

  # ==== API endpoint outside ====
  ApiOutsideSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws API load balancer
      SecurityGroupIngress:
        - CidrIp: 0.0.0.0/0
          FromPort: 443
          IpProtocol: tcp
          ToPort: 443
      Tags:
        - {Key: Name, Value: egress-api-outside}
      VpcId: vpc-0123456789abcdef0

  ControllerAllowsApiFromApiOutside:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 6443
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref ApiOutsideSecurityGroup
      ToPort: 6443

  ApiOutsideLoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    DependsOn:
      - SubnetPublicAssociation
      - SubnetPublicRoute
    Properties:
      LoadBalancerAttributes:
        - {Key: load_balancing.cross_zone.enabled, Value: "true"}
      Scheme: internet-facing
      SecurityGroups:
        - !Ref ApiOutsideSecurityGroup
      Subnets:
        - !Ref SubnetPublic
      Tags:
        - {Key: Name, Value: egress-api-outside}
      Type: network

  # With clients' addresses preserved, a controller could not reach itself this way.
  ApiOutsideTargetGroup:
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
      VpcId: vpc-0123456789abcdef0

  ApiOutsideListener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      DefaultActions:
        - TargetGroupArn: !Ref ApiOutsideTargetGroup
          Type: forward
      LoadBalancerArn: !Ref ApiOutsideLoadBalancer
      Port: 443
      Protocol: TCP

  # ==== etcd-0 ====
  # Protected: the member's data.
  Etcd0Volume:
    Type: AWS::EC2::Volume
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}a
      Encrypted: true
      Size: 30
      Tags:
        - {Key: Name, Value: egress-etcd-0}
        - {Key: "kube-aws:cluster", Value: egress}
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
      SubnetId: !Ref SubnetFixedAddress
      Tags:
        - {Key: Name, Value: egress-etcd-0}

  Etcd0Record:
    Type: AWS::Route53::RecordSet
    Properties:
      HostedZoneId: !Ref InternalZone
      Name: etcd-0.egress.internal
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
              - {Key: Name, Value: egress-etcd-0}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: egress-etcd-0}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-2/egress/nodes/etcd-0/75290cc8c0d9b783333117ec370500acc410ff00034f2fbcb2249a0940d7706d.ign",
                   "verification": {"hash": "sha256-75290cc8c0d9b783333117ec370500acc410ff00034f2fbcb2249a0940d7706d"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-2/egress/credentials/etcd/${EtcdCredentialsVersion}.ign",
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
      - SubnetFixedAddressAssociation
      - SubnetFixedAddressRoute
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
        - !Sub ${AWS::Region}a
      LaunchTemplate:
        LaunchTemplateId: !Ref Etcd0LaunchTemplate
        Version: !If [Etcd0GroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' etcd-0=', !Sub " ${HeldVersions} etcd-0=:"]]]], !GetAtt Etcd0LaunchTemplate.LatestVersionNumber]
      MaxSize: "1"
      MinSize: "1"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: egress}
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
              - {Key: Name, Value: egress-controller}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: egress-controller}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-2/egress/nodes/controller/ccf43928e07c4c13fcc90cefd63d16125f8ae48d2256b1ea4912b2ce90f1de85.ign",
                   "verification": {"hash": "sha256-ccf43928e07c4c13fcc90cefd63d16125f8ae48d2256b1ea4912b2ce90f1de85"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-2/egress/credentials/controller/${ControllerCredentialsVersion}.ign",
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
      - SubnetFixedAddressAssociation
      - SubnetFixedAddressRoute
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: egress}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: controller}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: controller}
        - {Key: kubernetes.io/cluster/egress, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=0 force=false}
      TargetGroupARNs:
        - !Ref InternalApiTargetGroup
        - !Ref ApiInsideTargetGroup
        - !Ref ApiOutsideTargetGroup
      VPCZoneIdentifier:
        - !Ref SubnetFixedAddress
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== add-ons ====
  # This launches nothing. Controllers follow its Metadata, and apply the manifests that it names.
  Addons:
    Type: AWS::EC2::LaunchTemplate
    Metadata:
      Hash: "98d9459eaa3c513c92324db189185f72fe1f44f82faca4f1c1b17ae4927540ad"
      Kubernetes: v1.33.13
      Wait: AddonsWait7b320eed5cb6
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpTokens: required

  # A controller signals this once they apply. It waits only when created, so its id changes with them.
  AddonsWait7b320eed5cb6:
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
      After: !Ref AddonsWait7b320eed5cb6
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpTokens: required

  # Depend on this to come after the add-ons.
  AddonsApplied:
    Type: AWS::CloudFormation::WaitConditionHandle
    DependsOn:
      - AddonsGate

  # ==== pool-general ====
  # Any change here replaces the group's instances.
  PoolGeneralLaunchTemplate:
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
              - {Key: Name, Value: egress-pool-general}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: egress-pool-general}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-2/egress/nodes/pool-general/d553ee426d62fb975e7ab64bfcaa728075095fd15df45322484e3feeee8bc9ad.ign",
                   "verification": {"hash": "sha256-d553ee426d62fb975e7ab64bfcaa728075095fd15df45322484e3feeee8bc9ad"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-2/egress/credentials/worker/${WorkerCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${WorkerCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AROLE_ID=${WorkerRole.RoleId}%0A${PoolGeneralRoll}"}}
              ]}
            }
      VersionDescription: !If [PoolGeneralGroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  PoolGeneralGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - ControllerGroup
      - AddonsApplied
      - S3Endpoint
      - SubnetFixedAddressAssociation
      - SubnetFixedAddressRoute
      - SubnetProxiedAssociation
      - SubnetTransitAssociation
      - SubnetTransitRoute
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
        LaunchTemplateId: !Ref PoolGeneralLaunchTemplate
        Version: !If [PoolGeneralGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' pool-general=', !Sub " ${HeldVersions} pool-general=:"]]]], !GetAtt PoolGeneralLaunchTemplate.LatestVersionNumber]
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: egress}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-general}
        - {Key: kubernetes.io/cluster/egress, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=120 force=false}
      VPCZoneIdentifier:
        - !Ref SubnetFixedAddress
        - !Ref SubnetProxied
        - !Ref SubnetTransit
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

Outputs:
  VpcId:
    Description: The VPC
    Value: vpc-0123456789abcdef0
  SubnetFixedAddressId:
    Description: Subnet fixed-address
    Value: !Ref SubnetFixedAddress
  SubnetProxiedId:
    Description: Subnet proxied
    Value: !Ref SubnetProxied
  SubnetPublicId:
    Description: Subnet public
    Value: !Ref SubnetPublic
  SubnetTransitId:
    Description: Subnet transit
    Value: !Ref SubnetTransit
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
  ApiInsideLoadBalancerName:
    Description: The DNS name of endpoint inside's load balancer
    Value: !GetAtt ApiInsideLoadBalancer.DNSName
  ApiOutsideLoadBalancerName:
    Description: The DNS name of endpoint outside's load balancer
    Value: !GetAtt ApiOutsideLoadBalancer.DNSName
  ApiEndpoint:
    Description: The Kubernetes API
    Value: https://api.example.com
  EtcdSnapshotSchedule:
    Description: What etcd's leader follows. A change here replaces no member
    Value: snapshot every 3600s, keep 48
  Etcd0GroupName:
    Description: The Auto Scaling group of etcd-0
    Value: !Ref Etcd0Group
  ControllerGroupName:
    Description: The Auto Scaling group of controller
    Value: !Ref ControllerGroup
  PoolGeneralGroupName:
    Description: The Auto Scaling group of pool-general
    Value: !Ref PoolGeneralGroup

Metadata:
  KubeAws:
    FormatVersion: 1
    Revision: 3
    ClusterName: egress
    Region: us-east-2
    KubernetesVersion: v1.33.13
    EtcdVersion: v3.6.12
    PodCIDR: 10.2.0.0/16
    ServiceCIDR: 10.3.0.0/24
    DnsServiceIP: "10.3.0.10"
    NetworkPlugin: none
    AssetPrefix: kube-aws/us-east-2/egress
    ApiNames:
      - "10.3.0.1"
      - "127.0.0.1"
      - api.corp.example.com
      - api.egress.internal
      - api.example.com
      - kubernetes
      - kubernetes.default
      - kubernetes.default.svc
      - kubernetes.default.svc.cluster.local
      - localhost
    ExistingVpc: vpc-0123456789abcdef0
    Groups:
      - Name: etcd-0
        Role: etcd
        Resource: Etcd0Group
        LaunchTemplate: Etcd0LaunchTemplate
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: "75290cc8c0d9b783333117ec370500acc410ff00034f2fbcb2249a0940d7706d"
        RollParameter: Etcd0Roll
      - Name: controller
        Role: controller
        Resource: ControllerGroup
        LaunchTemplate: ControllerLaunchTemplate
        KubernetesVersion: v1.33.13
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: ccf43928e07c4c13fcc90cefd63d16125f8ae48d2256b1ea4912b2ce90f1de85
        RollParameter: ControllerRoll
      - Name: pool-general
        Role: worker
        Resource: PoolGeneralGroup
        LaunchTemplate: PoolGeneralLaunchTemplate
        KubernetesVersion: v1.33.13
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: d553ee426d62fb975e7ab64bfcaa728075095fd15df45322484e3feeee8bc9ad
        RollParameter: PoolGeneralRoll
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
      SubnetFixedAddress:
        AvailabilityZone: subnets[fixed-address].availabilityZone
        CidrBlock: subnets[fixed-address].instanceCIDR
        Resource: subnets[fixed-address]
        VpcId: vpc.id
      SubnetProxied:
        AvailabilityZone: subnets[proxied].availabilityZone
        CidrBlock: subnets[proxied].instanceCIDR
        Resource: subnets[proxied]
        VpcId: vpc.id
      SubnetPublic:
        AvailabilityZone: subnets[public].availabilityZone
        CidrBlock: subnets[public].instanceCIDR
        Resource: subnets[public]
        VpcId: vpc.id
      SubnetTransit:
        AvailabilityZone: subnets[transit].availabilityZone
        CidrBlock: subnets[transit].instanceCIDR
        Resource: subnets[transit]
        VpcId: vpc.id
    Subnets:
      SubnetFixedAddress: fixed-address
      SubnetProxied: proxied
      SubnetPublic: public
      SubnetTransit: transit
    Pools:
      pool-general: general
    Members:
      - Group: etcd-0
        Volume: Etcd0Volume
        Interface: Etcd0Interface
    Endpoints:
      - Name: inside
        DnsName: api.corp.example.com
        LoadBalancer: ApiInsideLoadBalancer
      - Name: outside
        DnsName: api.example.com
        LoadBalancer: ApiOutsideLoadBalancer
    Addons:
      Hash: "98d9459eaa3c513c92324db189185f72fe1f44f82faca4f1c1b17ae4927540ad"
      Wait: AddonsWait7b320eed5cb6
    DefaultKey: alias/kube-aws
