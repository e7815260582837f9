# Rendered by kube-aws from cluster.yaml and overrides/. Edit those, not this file.
AWSTemplateFormatVersion: "2010-09-09"

Description: Kubernetes cluster prod, managed by kube-aws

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
  Etcd1Roll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of etcd-1
    AllowedPattern: ^(ROLL=[0-9]+)?$
  Etcd2Roll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of etcd-2
    AllowedPattern: ^(ROLL=[0-9]+)?$
  ControllerRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of controller
    AllowedPattern: ^(ROLL=[0-9]+)?$
  ControllerBatch:
    Type: Number
    Default: 2
    Description: The nodes of controller that a roll replaces at a time
  PoolGeneralRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of pool-general
    AllowedPattern: ^(ROLL=[0-9]+)?$
  PoolGeneralBatch:
    Type: Number
    Default: 2
    Description: The nodes of pool-general that a roll replaces at a time
  HeldVersions:
    Type: String
    Default: ""
    Description: Groups that stay on a version of their launch template, each as GROUP=VERSION and a colon
    AllowedPattern: ^([^ =]+=[0-9]+:[0-9a-f]* ?)*$

Conditions:
  Etcd0GroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' etcd-0=', !Sub " ${HeldVersions} etcd-0=:"]]]]]]
  Etcd1GroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' etcd-1=', !Sub " ${HeldVersions} etcd-1=:"]]]]]]
  Etcd2GroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' etcd-2=', !Sub " ${HeldVersions} etcd-2=:"]]]]]]
  ControllerGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' controller=', !Sub " ${HeldVersions} controller=:"]]]]]]
  PoolGeneralGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' pool-general=', !Sub " ${HeldVersions} pool-general=:"]]]]]]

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
        - {Key: Name, Value: prod-vpc}
        - {Key: kubernetes.io/cluster/prod, Value: owned}

  InternetGateway:
    Type: AWS::EC2::InternetGateway
    Properties:
      Tags:
        - {Key: Name, Value: prod-gateway}

  InternetGatewayAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Properties:
      InternetGatewayId: !Ref InternetGateway
      VpcId: !Ref Vpc

  # Protected: no update may replace it.
  SubnetPrivateA:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}a
      CidrBlock: 10.0.64.0/18
      MapPublicIpOnLaunch: false
      Tags:
        - {Key: Name, Value: prod-private-a}
        - {Key: kubernetes.io/cluster/prod, Value: owned}
        - {Key: kubernetes.io/role/internal-elb, Value: "1"}
      VpcId: !Ref Vpc

  SubnetPrivateARouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: prod-private-a}
      VpcId: !Ref Vpc

  SubnetPrivateAAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetPrivateARouteTable
      SubnetId: !Ref SubnetPrivateA

  NatGatewayEuWest1aAddress:
    Type: AWS::EC2::EIP
    DependsOn:
      - InternetGatewayAttachment
    Properties:
      Domain: vpc
      Tags:
        - {Key: Name, Value: prod-nat-eu-west-1a}

  # The way out for the private subnets of eu-west-1a.
  NatGatewayEuWest1a:
    Type: AWS::EC2::NatGateway
    DependsOn:
      - SubnetPublicAAssociation
      - SubnetPublicARoute
    Properties:
      AllocationId: !GetAtt NatGatewayEuWest1aAddress.AllocationId
      SubnetId: !Ref SubnetPublicA
      Tags:
        - {Key: Name, Value: prod-nat-eu-west-1a}

  SubnetPrivateARoute:
    Type: AWS::EC2::Route
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: !Ref NatGatewayEuWest1a
      RouteTableId: !Ref SubnetPrivateARouteTable

  # Protected: no update may replace it.
  SubnetPrivateB:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}b
      CidrBlock: 10.0.128.0/18
      MapPublicIpOnLaunch: false
      Tags:
        - {Key: Name, Value: prod-private-b}
        - {Key: kubernetes.io/cluster/prod, Value: owned}
        - {Key: kubernetes.io/role/internal-elb, Value: "1"}
      VpcId: !Ref Vpc

  SubnetPrivateBRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: prod-private-b}
      VpcId: !Ref Vpc

  SubnetPrivateBAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetPrivateBRouteTable
      SubnetId: !Ref SubnetPrivateB

  NatGatewayEuWest1bAddress:
    Type: AWS::EC2::EIP
    DependsOn:
      - InternetGatewayAttachment
    Properties:
      Domain: vpc
      Tags:
        - {Key: Name, Value: prod-nat-eu-west-1b}

  # The way out for the private subnets of eu-west-1b.
  NatGatewayEuWest1b:
    Type: AWS::EC2::NatGateway
    DependsOn:
      - SubnetPublicBAssociation
      - SubnetPublicBRoute
    Properties:
      AllocationId: !GetAtt NatGatewayEuWest1bAddress.AllocationId
      SubnetId: !Ref SubnetPublicB
      Tags:
        - {Key: Name, Value: prod-nat-eu-west-1b}

  SubnetPrivateBRoute:
    Type: AWS::EC2::Route
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: !Ref NatGatewayEuWest1b
      RouteTableId: !Ref SubnetPrivateBRouteTable

  # Protected: no update may replace it.
  SubnetPrivateC:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}c
      CidrBlock: 10.0.192.0/18
      MapPublicIpOnLaunch: false
      Tags:
        - {Key: Name, Value: prod-private-c}
        - {Key: kubernetes.io/cluster/prod, Value: owned}
        - {Key: kubernetes.io/role/internal-elb, Value: "1"}
      VpcId: !Ref Vpc

  SubnetPrivateCRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: prod-private-c}
      VpcId: !Ref Vpc

  SubnetPrivateCAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetPrivateCRouteTable
      SubnetId: !Ref SubnetPrivateC

  NatGatewayEuWest1cAddress:
    Type: AWS::EC2::EIP
    DependsOn:
      - InternetGatewayAttachment
    Properties:
      Domain: vpc
      Tags:
        - {Key: Name, Value: prod-nat-eu-west-1c}

  # The way out for the private subnets of eu-west-1c.
  NatGatewayEuWest1c:
    Type: AWS::EC2::NatGateway
    DependsOn:
      - SubnetPublicCAssociation
      - SubnetPublicCRoute
    Properties:
      AllocationId: !GetAtt NatGatewayEuWest1cAddress.AllocationId
      SubnetId: !Ref SubnetPublicC
      Tags:
        - {Key: Name, Value: prod-nat-eu-west-1c}

  SubnetPrivateCRoute:
    Type: AWS::EC2::Route
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: !Ref NatGatewayEuWest1c
      RouteTableId: !Ref SubnetPrivateCRouteTable

  # Protected: no update may replace it.
  SubnetPublicA:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}a
      CidrBlock: 10.0.0.0/24
      MapPublicIpOnLaunch: true
      Tags:
        - {Key: Name, Value: prod-public-a}
        - {Key: kubernetes.io/cluster/prod, Value: owned}
        - {Key: kubernetes.io/role/elb, Value: "1"}
      VpcId: !Ref Vpc

  SubnetPublicARouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: prod-public-a}
      VpcId: !Ref Vpc

  SubnetPublicAAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetPublicARouteTable
      SubnetId: !Ref SubnetPublicA

  SubnetPublicARoute:
    Type: AWS::EC2::Route
    DependsOn:
      - InternetGatewayAttachment
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: !Ref InternetGateway
      RouteTableId: !Ref SubnetPublicARouteTable

  # Protected: no update may replace it.
  SubnetPublicB:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}b
      CidrBlock: 10.0.1.0/24
      MapPublicIpOnLaunch: true
      Tags:
        - {Key: Name, Value: prod-public-b}
        - {Key: kubernetes.io/cluster/prod, Value: owned}
        - {Key: kubernetes.io/role/elb, Value: "1"}
      VpcId: !Ref Vpc

  SubnetPublicBRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: prod-public-b}
      VpcId: !Ref Vpc

  SubnetPublicBAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetPublicBRouteTable
      SubnetId: !Ref SubnetPublicB

  SubnetPublicBRoute:
    Type: AWS::EC2::Route
    DependsOn:
      - InternetGatewayAttachment
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: !Ref InternetGateway
      RouteTableId: !Ref SubnetPublicBRouteTable

  # Protected: no update may replace it.
  SubnetPublicC:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}c
      CidrBlock: 10.0.2.0/24
      MapPublicIpOnLaunch: true
      Tags:
        - {Key: Name, Value: prod-public-c}
        - {Key: kubernetes.io/cluster/prod, Value: owned}
        - {Key: kubernetes.io/role/elb, Value: "1"}
      VpcId: !Ref Vpc

  SubnetPublicCRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: prod-public-c}
      VpcId: !Ref Vpc

  SubnetPublicCAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetPublicCRouteTable
      SubnetId: !Ref SubnetPublicC

  SubnetPublicCRoute:
    Type: AWS::EC2::Route
    DependsOn:
      - InternetGatewayAttachment
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: !Ref InternetGateway
      RouteTableId: !Ref SubnetPublicCRouteTable

  # Configs, snapshots and ECR layers bypass the NAT gateways.
  S3Endpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      RouteTableIds:
        - !Ref SubnetPrivateARouteTable
        - !Ref SubnetPrivateBRouteTable
        - !Ref SubnetPrivateCRouteTable
        - !Ref SubnetPublicARouteTable
        - !Ref SubnetPublicBRouteTable
        - !Ref SubnetPublicCRouteTable
      ServiceName: !Sub com.amazonaws.${AWS::Region}.s3
      VpcId: !Ref Vpc

  # Fixed names let certificates be made before any address exists.
  InternalZone:
    Type: AWS::Route53::HostedZone
    Properties:
      Name: prod.internal
      VPCs:
        - VPCId: !Ref Vpc
          VPCRegion: !Ref AWS::Region

  # ==== Security groups ====
  EtcdSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws etcd nodes
      Tags:
        - {Key: Name, Value: prod-etcd}
      VpcId: !Ref Vpc

  ControllerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws controller nodes
      Tags:
        - {Key: Name, Value: prod-controller}
        - {Key: kubernetes.io/cluster/prod, Value: owned}
      VpcId: !Ref Vpc

  WorkerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws worker nodes
      Tags:
        - {Key: Name, Value: prod-worker}
        - {Key: kubernetes.io/cluster/prod, Value: owned}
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/nodes/etcd-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/credentials/etcd/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/logs/etcd/*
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
                  - arn:aws:kms:eu-west-1:111122223333:key/00000000-0000-0000-0000-000000000000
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
                    ec2:ResourceTag/kube-aws:cluster: prod
                    ec2:ResourceTag/kube-aws:role: etcd
              - Sid: KeepSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObject
                  - s3:GetObject
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/etcd/*
              - Sid: ExpireSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObjectVersion
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/etcd/snapshots/????????T??????Z-etcd-?.db
              - Sid: RecordSecretsKeys
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/summaries/controller/*
              - Sid: ListSnapshots
                Effect: Allow
                Action:
                  - s3:ListBucket
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}
                Condition:
                  StringLike:
                    s3:prefix: clusters/kube-aws/eu-west-1/prod/etcd/*
              - Sid: UseVolumeKey
                Effect: Allow
                Action:
                  - kms:CreateGrant
                  - kms:Decrypt
                  - kms:DescribeKey
                  - kms:GenerateDataKeyWithoutPlaintext
                Resource:
                  - arn:aws:kms:eu-west-1:111122223333:key/00000000-0000-0000-0000-000000000001
                Condition:
                  StringLike:
                    kms:ViaService: !Sub ec2.${AWS::Region}.amazonaws.com*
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/nodes/controller/*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/credentials/controller/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/logs/controller/*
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
                  - arn:aws:kms:eu-west-1:111122223333:key/00000000-0000-0000-0000-000000000000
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/addons/*
              - Sid: ReportAddons
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/logs/addons/*
              - Sid: ReadProofs
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/identities/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: prod
              - Sid: ReportHealth
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/health/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: prod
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
                    aws:RequestTag/kubernetes.io/cluster/prod: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/prod: owned
              - Sid: CloudCreateBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:CreateLoadBalancer
                  - elasticloadbalancing:CreateTargetGroup
                Resource:
                  - '*'
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/prod: owned
              - Sid: CloudTagNewBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:AddTags
                Resource:
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:*
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/prod: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/prod: owned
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
                    autoscaling:ResourceTag/kube-aws:cluster: prod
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/nodes/pool-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/credentials/worker/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/logs/worker/${!aws:userid}.log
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
                  - arn:aws:kms:eu-west-1:111122223333:key/00000000-0000-0000-0000-000000000000
                Condition:
                  StringLike:
                    kms:EncryptionContext:aws:s3:arn: !Sub arn:${AWS::Partition}:s3:::${AssetBucket}*
                    kms:ViaService: !Sub s3.${AWS::Region}.amazonaws.com*
              - Sid: ProveIdentity
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/clusters/kube-aws/eu-west-1/prod/identities/${!aws:userid}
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
                    autoscaling:ResourceTag/kube-aws:cluster: prod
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
        - {Key: Name, Value: prod-api-internal}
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
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
        - !Ref SubnetPrivateC
      Tags:
        - {Key: Name, Value: prod-api-internal}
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
      Name: api.prod.internal
      Type: A

  # ==== API endpoint public ====
  ApiPublicSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws API load balancer
      SecurityGroupIngress:
        - CidrIp: 203.0.113.0/24
          FromPort: 443
          IpProtocol: tcp
          ToPort: 443
      Tags:
        - {Key: Name, Value: prod-api-public}
      VpcId: !Ref Vpc

  ControllerAllowsApiFromApiPublic:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 6443
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref ApiPublicSecurityGroup
      ToPort: 6443

  ApiPublicLoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    DependsOn:
      - SubnetPublicAAssociation
      - SubnetPublicARoute
      - SubnetPublicBAssociation
      - SubnetPublicBRoute
      - SubnetPublicCAssociation
      - SubnetPublicCRoute
    Properties:
      LoadBalancerAttributes:
        - {Key: load_balancing.cross_zone.enabled, Value: "true"}
      Scheme: internet-facing
      SecurityGroups:
        - !Ref ApiPublicSecurityGroup
      Subnets:
        - !Ref SubnetPublicA
        - !Ref SubnetPublicB
        - !Ref SubnetPublicC
      Tags:
        - {Key: Name, Value: prod-api-public}
      Type: network

  # With clients' addresses preserved, a controller could not reach itself this way.
  ApiPublicTargetGroup:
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

  ApiPublicListener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      DefaultActions:
        - TargetGroupArn: !Ref ApiPublicTargetGroup
          Type: forward
      LoadBalancerArn: !Ref ApiPublicLoadBalancer
      Port: 443
      Protocol: TCP

  ApiPublicRecord:
    Type: AWS::Route53::RecordSet
    Properties:
      AliasTarget:
        DNSName: !GetAtt ApiPublicLoadBalancer.DNSName
        HostedZoneId: !GetAtt ApiPublicLoadBalancer.CanonicalHostedZoneID
      HostedZoneId: ZEXAMPLE0000001
      Name: api.example.com
      Type: A

  # ==== etcd-0 ====
  # Protected: the member's data.
  Etcd0Volume:
    Type: AWS::EC2::Volume
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}a
      Encrypted: true
      KmsKeyId: arn:aws:kms:eu-west-1:111122223333:key/00000000-0000-0000-0000-000000000001
      Size: 30
      Tags:
        - {Key: Name, Value: prod-etcd-0}
        - {Key: "kube-aws:cluster", Value: prod}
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
      SubnetId: !Ref SubnetPrivateA
      Tags:
        - {Key: Name, Value: prod-etcd-0}

  Etcd0Record:
    Type: AWS::Route53::RecordSet
    Properties:
      HostedZoneId: !Ref InternalZone
      Name: etcd-0.prod.internal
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
              - {Key: Name, Value: prod-etcd-0}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: prod-etcd-0}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/clusters/kube-aws/eu-west-1/prod/nodes/etcd-0/b3cb8371eb56e1c846df89fbe11d920fe5839c2c14f03ebeb6a6d5b3c2f513c4.ign",
                   "verification": {"hash": "sha256-b3cb8371eb56e1c846df89fbe11d920fe5839c2c14f03ebeb6a6d5b3c2f513c4"}},
                  {"source": "s3://${AssetBucket}/clusters/kube-aws/eu-west-1/prod/credentials/etcd/${EtcdCredentialsVersion}.ign",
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
      - Etcd1Record
      - Etcd2Record
      - SubnetPrivateAAssociation
      - SubnetPrivateARoute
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: prod}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: etcd}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: etcd-0}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}

  # ==== etcd-1 ====
  # Protected: the member's data.
  Etcd1Volume:
    Type: AWS::EC2::Volume
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}b
      Encrypted: true
      KmsKeyId: arn:aws:kms:eu-west-1:111122223333:key/00000000-0000-0000-0000-000000000001
      Size: 30
      Tags:
        - {Key: Name, Value: prod-etcd-1}
        - {Key: "kube-aws:cluster", Value: prod}
        - {Key: "kube-aws:role", Value: etcd}
        - {Key: "kube-aws:group", Value: etcd-1}
      VolumeType: gp3

  # Protected: the member's address. Each of its instances in turn boots on it.
  Etcd1Interface:
    Type: AWS::EC2::NetworkInterface
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      GroupSet:
        - !Ref EtcdSecurityGroup
      SubnetId: !Ref SubnetPrivateB
      Tags:
        - {Key: Name, Value: prod-etcd-1}

  Etcd1Record:
    Type: AWS::Route53::RecordSet
    Properties:
      HostedZoneId: !Ref InternalZone
      Name: etcd-1.prod.internal
      ResourceRecords:
        - !GetAtt Etcd1Interface.PrimaryPrivateIpAddress
      TTL: "60"
      Type: A

  # Any change here replaces the group's instances.
  Etcd1LaunchTemplate:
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
            NetworkInterfaceId: !Ref Etcd1Interface
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: prod-etcd-1}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: prod-etcd-1}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/clusters/kube-aws/eu-west-1/prod/nodes/etcd-1/139a7ff8350bfd8a4811421342f183d0e350910173d95658c9da636f2527000b.ign",
                   "verification": {"hash": "sha256-139a7ff8350bfd8a4811421342f183d0e350910173d95658c9da636f2527000b"}},
                  {"source": "s3://${AssetBucket}/clusters/kube-aws/eu-west-1/prod/credentials/etcd/${EtcdCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${EtcdCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AVOLUME_ID=${Etcd1Volume}%0A${Etcd1Roll}"}}
              ]}
            }
      VersionDescription: !If [Etcd1GroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  Etcd1Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - Etcd0Group
      - SubnetPrivateBAssociation
      - SubnetPrivateBRoute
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
        LaunchTemplateId: !Ref Etcd1LaunchTemplate
        Version: !If [Etcd1GroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' etcd-1=', !Sub " ${HeldVersions} etcd-1=:"]]]], !GetAtt Etcd1LaunchTemplate.LatestVersionNumber]
      MaxSize: "1"
      MinSize: "1"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: prod}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: etcd}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: etcd-1}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}

  # ==== etcd-2 ====
  # Protected: the member's data.
  Etcd2Volume:
    Type: AWS::EC2::Volume
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}c
      Encrypted: true
      KmsKeyId: arn:aws:kms:eu-west-1:111122223333:key/00000000-0000-0000-0000-000000000001
      Size: 30
      Tags:
        - {Key: Name, Value: prod-etcd-2}
        - {Key: "kube-aws:cluster", Value: prod}
        - {Key: "kube-aws:role", Value: etcd}
        - {Key: "kube-aws:group", Value: etcd-2}
      VolumeType: gp3

  # Protected: the member's address. Each of its instances in turn boots on it.
  Etcd2Interface:
    Type: AWS::EC2::NetworkInterface
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      GroupSet:
        - !Ref EtcdSecurityGroup
      SubnetId: !Ref SubnetPrivateC
      Tags:
        - {Key: Name, Value: prod-etcd-2}

  Etcd2Record:
    Type: AWS::Route53::RecordSet
    Properties:
      HostedZoneId: !Ref InternalZone
      Name: etcd-2.prod.internal
      ResourceRecords:
        - !GetAtt Etcd2Interface.PrimaryPrivateIpAddress
      TTL: "60"
      Type: A

  # Any change here replaces the group's instances.
  Etcd2LaunchTemplate:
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
            NetworkInterfaceId: !Ref Etcd2Interface
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: prod-etcd-2}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: prod-etcd-2}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/clusters/kube-aws/eu-west-1/prod/nodes/etcd-2/c4140259fb1ad1358959565a8af21a8e868aa0e89247ee1bee3874c5a521b83f.ign",
                   "verification": {"hash": "sha256-c4140259fb1ad1358959565a8af21a8e868aa0e89247ee1bee3874c5a521b83f"}},
                  {"source": "s3://${AssetBucket}/clusters/kube-aws/eu-west-1/prod/credentials/etcd/${EtcdCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${EtcdCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AVOLUME_ID=${Etcd2Volume}%0A${Etcd2Roll}"}}
              ]}
            }
      VersionDescription: !If [Etcd2GroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  Etcd2Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - Etcd1Group
      - SubnetPrivateCAssociation
      - SubnetPrivateCRoute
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
        - !Sub ${AWS::Region}c
      LaunchTemplate:
        LaunchTemplateId: !Ref Etcd2LaunchTemplate
        Version: !If [Etcd2GroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' etcd-2=', !Sub " ${HeldVersions} etcd-2=:"]]]], !GetAtt Etcd2LaunchTemplate.LatestVersionNumber]
      MaxSize: "1"
      MinSize: "1"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: prod}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: etcd}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: etcd-2}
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
              - {Key: Name, Value: prod-controller}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: prod-controller}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/clusters/kube-aws/eu-west-1/prod/nodes/controller/d7d17da858670b8e970ee834e7599a2978dca989748b0c7c910e7338b71fb97b.ign",
                   "verification": {"hash": "sha256-d7d17da858670b8e970ee834e7599a2978dca989748b0c7c910e7338b71fb97b"}},
                  {"source": "s3://${AssetBucket}/clusters/kube-aws/eu-west-1/prod/credentials/controller/${ControllerCredentialsVersion}.ign",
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
      - Etcd2Group
      - InternalApiListener
      - InternalApiRecord
      - Addons
      - SubnetPrivateAAssociation
      - SubnetPrivateARoute
      - SubnetPrivateBAssociation
      - SubnetPrivateBRoute
      - SubnetPrivateCAssociation
      - SubnetPrivateCRoute
    UpdatePolicy:
      AutoScalingRollingUpdate:
        MaxBatchSize: !Ref ControllerBatch
        MinInstancesInService: 2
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
      MaxSize: "4"
      MinSize: "2"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: prod}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: controller}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: controller}
        - {Key: kubernetes.io/cluster/prod, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=2 signal=900 drain=600 balancers=0 force=false}
      TargetGroupARNs:
        - !Ref InternalApiTargetGroup
        - !Ref ApiPublicTargetGroup
      VPCZoneIdentifier:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
        - !Ref SubnetPrivateC
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== add-ons ====
  # This launches nothing. Controllers follow its Metadata, and apply the manifests that it names.
  Addons:
    Type: AWS::EC2::LaunchTemplate
    Metadata:
      Hash: "02bd5d659300a19c8051e4961594a31f6da64ee812b9bbddf0724bb325c90c96"
      Kubernetes: v1.36.3
      Wait: AddonsWaitf154f7dc2bf2
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpTokens: required

  # A controller signals this once they apply. It waits only when created, so its id changes with them.
  AddonsWaitf154f7dc2bf2:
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
      After: !Ref AddonsWaitf154f7dc2bf2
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
              - {Key: Name, Value: prod-pool-general}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: prod-pool-general}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/clusters/kube-aws/eu-west-1/prod/nodes/pool-general/f4725b07c9fd70d67b441e4574555bcf370f33dbeac8ee046cf1a0547c457cd8.ign",
                   "verification": {"hash": "sha256-f4725b07c9fd70d67b441e4574555bcf370f33dbeac8ee046cf1a0547c457cd8"}},
                  {"source": "s3://${AssetBucket}/clusters/kube-aws/eu-west-1/prod/credentials/worker/${WorkerCredentialsVersion}.ign",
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
      - SubnetPrivateAAssociation
      - SubnetPrivateARoute
      - SubnetPrivateBAssociation
      - SubnetPrivateBRoute
      - SubnetPrivateCAssociation
      - SubnetPrivateCRoute
    UpdatePolicy:
      AutoScalingRollingUpdate:
        MaxBatchSize: !Ref PoolGeneralBatch
        MinInstancesInService: 3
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
        Count: 3
        Timeout: PT15M
    Properties:
      LaunchTemplate:
        LaunchTemplateId: !Ref PoolGeneralLaunchTemplate
        Version: !If [PoolGeneralGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' pool-general=', !Sub " ${HeldVersions} pool-general=:"]]]], !GetAtt PoolGeneralLaunchTemplate.LatestVersionNumber]
      LifecycleHookSpecificationList:
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 1230
          LifecycleHookName: drain
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
        - DefaultResult: CONTINUE
          HeartbeatTimeout: 600
          LifecycleHookName: hold
          LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
      MaxSize: "5"
      MinSize: "3"
      Tags:
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: prod}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-general}
        - {Key: kubernetes.io/cluster/prod, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=3 signal=900 drain=1200 balancers=120 force=false}
      VPCZoneIdentifier:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
        - !Ref SubnetPrivateC
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

Outputs:
  VpcId:
    Description: The VPC
    Value: !Ref Vpc
  SubnetPrivateAId:
    Description: Subnet private-a
    Value: !Ref SubnetPrivateA
  SubnetPrivateBId:
    Description: Subnet private-b
    Value: !Ref SubnetPrivateB
  SubnetPrivateCId:
    Description: Subnet private-c
    Value: !Ref SubnetPrivateC
  SubnetPublicAId:
    Description: Subnet public-a
    Value: !Ref SubnetPublicA
  SubnetPublicBId:
    Description: Subnet public-b
    Value: !Ref SubnetPublicB
  SubnetPublicCId:
    Description: Subnet public-c
    Value: !Ref SubnetPublicC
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
  ApiPublicLoadBalancerName:
    Description: The DNS name of endpoint public's load balancer
    Value: !GetAtt ApiPublicLoadBalancer.DNSName
  ApiEndpoint:
    Description: The Kubernetes API
    Value: https://api.example.com
  EtcdSnapshotSchedule:
    Description: What etcd's leader follows. A change here replaces no member
    Value: snapshot every 3600s, keep 48
  Etcd0GroupName:
    Description: The Auto Scaling group of etcd-0
    Value: !Ref Etcd0Group
  Etcd1GroupName:
    Description: The Auto Scaling group of etcd-1
    Value: !Ref Etcd1Group
  Etcd2GroupName:
    Description: The Auto Scaling group of etcd-2
    Value: !Ref Etcd2Group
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
    ClusterName: prod
    Region: eu-west-1
    KubernetesVersion: v1.36.3
    EtcdVersion: v3.6.12
    PodCIDR: 10.2.0.0/16
    ServiceCIDR: 10.3.0.0/24
    DnsServiceIP: "10.3.0.10"
    NetworkPlugin: flannel
    AssetBucket: example-assets
    AssetPrefix: clusters/kube-aws/eu-west-1/prod
    KmsKeyArn: arn:aws:kms:eu-west-1:111122223333:key/00000000-0000-0000-0000-000000000000
    ApiNames:
      - "10.3.0.1"
      - "127.0.0.1"
      - api.example.com
      - api.prod.internal
      - kubernetes
      - kubernetes.default
      - kubernetes.default.svc
      - kubernetes.default.svc.cluster.local
      - localhost
    StackTags:
      Cost: "0123"
      Team: platform
    Groups:
      - Name: etcd-0
        Role: etcd
        Resource: Etcd0Group
        LaunchTemplate: Etcd0LaunchTemplate
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: b3cb8371eb56e1c846df89fbe11d920fe5839c2c14f03ebeb6a6d5b3c2f513c4
        RollParameter: Etcd0Roll
      - Name: etcd-1
        Role: etcd
        Resource: Etcd1Group
        LaunchTemplate: Etcd1LaunchTemplate
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: "139a7ff8350bfd8a4811421342f183d0e350910173d95658c9da636f2527000b"
        RollParameter: Etcd1Roll
      - Name: etcd-2
        Role: etcd
        Resource: Etcd2Group
        LaunchTemplate: Etcd2LaunchTemplate
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: c4140259fb1ad1358959565a8af21a8e868aa0e89247ee1bee3874c5a521b83f
        RollParameter: Etcd2Roll
      - Name: controller
        Role: controller
        Resource: ControllerGroup
        LaunchTemplate: ControllerLaunchTemplate
        KubernetesVersion: v1.36.3
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: d7d17da858670b8e970ee834e7599a2978dca989748b0c7c910e7338b71fb97b
        RollParameter: ControllerRoll
        BatchParameter: ControllerBatch
      - Name: pool-general
        Role: worker
        Resource: PoolGeneralGroup
        LaunchTemplate: PoolGeneralLaunchTemplate
        KubernetesVersion: v1.36.3
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: f4725b07c9fd70d67b441e4574555bcf370f33dbeac8ee046cf1a0547c457cd8
        RollParameter: PoolGeneralRoll
        BatchParameter: PoolGeneralBatch
        PauseSeconds: 30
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
      Etcd1Interface:
        Resource: etcd.count
        SubnetId: etcd.subnets
      Etcd1Volume:
        AvailabilityZone: etcd.subnets
        KmsKeyId: etcd.kmsKeyArn
        Resource: etcd.count
        Size: etcd.dataVolume.size
      Etcd2Interface:
        Resource: etcd.count
        SubnetId: etcd.subnets
      Etcd2Volume:
        AvailabilityZone: etcd.subnets
        KmsKeyId: etcd.kmsKeyArn
        Resource: etcd.count
        Size: etcd.dataVolume.size
      SubnetPrivateA:
        AvailabilityZone: subnets[private-a].availabilityZone
        CidrBlock: subnets[private-a].instanceCIDR
        Resource: subnets[private-a]
        VpcId: vpc.id
      SubnetPrivateB:
        AvailabilityZone: subnets[private-b].availabilityZone
        CidrBlock: subnets[private-b].instanceCIDR
        Resource: subnets[private-b]
        VpcId: vpc.id
      SubnetPrivateC:
        AvailabilityZone: subnets[private-c].availabilityZone
        CidrBlock: subnets[private-c].instanceCIDR
        Resource: subnets[private-c]
        VpcId: vpc.id
      SubnetPublicA:
        AvailabilityZone: subnets[public-a].availabilityZone
        CidrBlock: subnets[public-a].instanceCIDR
        Resource: subnets[public-a]
        VpcId: vpc.id
      SubnetPublicB:
        AvailabilityZone: subnets[public-b].availabilityZone
        CidrBlock: subnets[public-b].instanceCIDR
        Resource: subnets[public-b]
        VpcId: vpc.id
      SubnetPublicC:
        AvailabilityZone: subnets[public-c].availabilityZone
        CidrBlock: subnets[public-c].instanceCIDR
        Resource: subnets[public-c]
        VpcId: vpc.id
      Vpc:
        CidrBlock: vpcCIDR
        Resource: vpc.id
    Subnets:
      SubnetPrivateA: private-a
      SubnetPrivateB: private-b
      SubnetPrivateC: private-c
      SubnetPublicA: public-a
      SubnetPublicB: public-b
      SubnetPublicC: public-c
    Pools:
      pool-general: general
    Members:
      - Group: etcd-0
        Volume: Etcd0Volume
        Interface: Etcd0Interface
      - Group: etcd-1
        Volume: Etcd1Volume
        Interface: Etcd1Interface
      - Group: etcd-2
        Volume: Etcd2Volume
        Interface: Etcd2Interface
    Endpoints:
      - Name: public
        DnsName: api.example.com
        LoadBalancer: ApiPublicLoadBalancer
    Addons:
      Hash: "02bd5d659300a19c8051e4961594a31f6da64ee812b9bbddf0724bb325c90c96"
      Wait: AddonsWaitf154f7dc2bf2
    DefaultKey: alias/kube-aws
