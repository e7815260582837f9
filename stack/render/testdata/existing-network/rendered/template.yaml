# Rendered by kube-aws from cluster.yaml and overrides/. Edit those, not this file.
AWSTemplateFormatVersion: "2010-09-09"

Description: Kubernetes cluster tenant, managed by kube-aws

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
  PoolOwnProfileRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of pool-own-profile
    AllowedPattern: ^(ROLL=[0-9]+)?$
  PoolOwnRoleRoll:
    Type: String
    Default: ""
    Description: Another value replaces the nodes of pool-own-role
    AllowedPattern: ^(ROLL=[0-9]+)?$
  HeldVersions:
    Type: String
    Default: ""
    Description: Groups that stay on a version of their launch template, each as GROUP=VERSION and a colon
    AllowedPattern: ^([^ =]+=[0-9]+:[0-9a-f]* ?)*$

Conditions:
  Etcd0GroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' etcd-0=', !Sub " ${HeldVersions} etcd-0=:"]]]]]]
  ControllerGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' controller=', !Sub " ${HeldVersions} controller=:"]]]]]]
  PoolOwnProfileGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' pool-own-profile=', !Sub " ${HeldVersions} pool-own-profile=:"]]]]]]
  PoolOwnRoleGroupIsHeld: !Not [!Equals ["", !Select [0, !Split [":", !Select [1, !Split [' pool-own-role=', !Sub " ${HeldVersions} pool-own-role=:"]]]]]]

Resources:
  # ==== Network ====
  # Protected: no update may replace it.
  SubnetEdge:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}a
      CidrBlock: 10.0.2.0/24
      MapPublicIpOnLaunch: true
      Tags:
        - {Key: Name, Value: tenant-edge}
        - {Key: kubernetes.io/cluster/tenant, Value: owned}
        - {Key: kubernetes.io/role/elb, Value: "1"}
      VpcId: vpc-0123456789abcdef0

  SubnetEdgeRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: tenant-edge}
      VpcId: vpc-0123456789abcdef0

  SubnetEdgeAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetEdgeRouteTable
      SubnetId: !Ref SubnetEdge

  SubnetEdgeRoute:
    Type: AWS::EC2::Route
    Properties:
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: igw-0123456789abcdef0
      RouteTableId: !Ref SubnetEdgeRouteTable

  # Protected: no update may replace it.
  SubnetRouted:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}b
      CidrBlock: 10.0.1.0/24
      MapPublicIpOnLaunch: false
      Tags:
        - {Key: Name, Value: tenant-routed}
        - {Key: kubernetes.io/cluster/tenant, Value: owned}
        - {Key: kubernetes.io/role/internal-elb, Value: "1"}
      VpcId: vpc-0123456789abcdef0

  SubnetRoutedAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: rtb-0123456789abcdef0
      SubnetId: !Ref SubnetRouted

  # Configs, snapshots and ECR layers bypass the NAT gateways.
  S3Endpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      RouteTableIds:
        - !Ref SubnetEdgeRouteTable
      ServiceName: !Sub com.amazonaws.${AWS::Region}.s3
      VpcId: vpc-0123456789abcdef0

  # Fixed names let certificates be made before any address exists.
  InternalZone:
    Type: AWS::Route53::HostedZone
    Properties:
      Name: tenant.internal
      VPCs:
        - VPCId: vpc-0123456789abcdef0
          VPCRegion: !Ref AWS::Region

  # ==== Security groups ====
  EtcdSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws etcd nodes
      SecurityGroupIngress:
        - CidrIp: 10.0.0.0/16
          FromPort: 22
          IpProtocol: tcp
          ToPort: 22
      Tags:
        - {Key: Name, Value: tenant-etcd}
      VpcId: vpc-0123456789abcdef0

  ControllerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws controller nodes
      SecurityGroupIngress:
        - CidrIp: 10.0.0.0/16
          FromPort: 22
          IpProtocol: tcp
          ToPort: 22
      Tags:
        - {Key: Name, Value: tenant-controller}
        - {Key: kubernetes.io/cluster/tenant, Value: owned}
      VpcId: vpc-0123456789abcdef0

  WorkerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws worker nodes
      SecurityGroupIngress:
        - CidrIp: 10.0.0.0/16
          FromPort: 22
          IpProtocol: tcp
          ToPort: 22
      Tags:
        - {Key: Name, Value: tenant-worker}
        - {Key: kubernetes.io/cluster/tenant, Value: owned}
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
      PermissionsBoundary: arn:aws:iam::111122223333:policy/boundary
      Policies:
        - PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Boot
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/nodes/etcd-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/credentials/etcd/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/logs/etcd/*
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
                    ec2:ResourceTag/kube-aws:cluster: tenant
                    ec2:ResourceTag/kube-aws:role: etcd
              - Sid: KeepSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObject
                  - s3:GetObject
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/etcd/*
              - Sid: ExpireSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObjectVersion
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/etcd/snapshots/????????T??????Z-etcd-?.db
              - Sid: RecordSecretsKeys
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/summaries/controller/*
              - Sid: ListSnapshots
                Effect: Allow
                Action:
                  - s3:ListBucket
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}
                Condition:
                  StringLike:
                    s3:prefix: kube-aws/us-east-1/tenant/etcd/*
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
      ManagedPolicyArns:
        - arn:aws:iam::111122223333:policy/logs
      PermissionsBoundary: arn:aws:iam::111122223333:policy/boundary
      Policies:
        - PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Boot
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/nodes/controller/*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/credentials/controller/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/logs/controller/*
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/addons/*
              - Sid: ReportAddons
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/logs/addons/*
              - Sid: ReadProofs
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/identities/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: tenant
              - Sid: ReportHealth
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/health/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: tenant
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
                    aws:RequestTag/kubernetes.io/cluster/tenant: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/tenant: owned
              - Sid: CloudCreateBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:CreateLoadBalancer
                  - elasticloadbalancing:CreateTargetGroup
                Resource:
                  - '*'
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/tenant: owned
              - Sid: CloudTagNewBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:AddTags
                Resource:
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:*
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/tenant: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/tenant: owned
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
                    autoscaling:ResourceTag/kube-aws:cluster: tenant
                    autoscaling:ResourceTag/kube-aws:role: controller
          PolicyName: kube-aws
      RoleName: tenant-controller

  ControllerProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles:
        - !Ref ControllerRole

  PoolOwnRoleRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: !Sub ec2.${AWS::URLSuffix}
            Action: sts:AssumeRole
      PermissionsBoundary: arn:aws:iam::111122223333:policy/boundary
      Policies:
        - PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Boot
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/nodes/pool-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/credentials/worker/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/logs/worker/${!aws:userid}.log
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/us-east-1/tenant/identities/${!aws:userid}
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
                    autoscaling:ResourceTag/kube-aws:cluster: tenant
                    autoscaling:ResourceTag/kube-aws:role: worker
          PolicyName: kube-aws
        - PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - arn:aws:s3:::example/${aws:userid}/*
          PolicyName: extra

  PoolOwnRoleProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles:
        - !Ref PoolOwnRoleRole

  # ==== The API for nodes: apart from people's endpoints, so that changing those cannot cut nodes off ====
  InternalApiSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws API load balancer
      Tags:
        - {Key: Name, Value: tenant-api-internal}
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
        - subnet-0123456789abcdef0
        - !Ref SubnetRouted
      Tags:
        - {Key: Name, Value: tenant-api-internal}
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
      Name: api.tenant.internal
      Type: A

  # ==== API endpoint internal ====
  ApiInternalSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws API load balancer
      SecurityGroupIngress:
        - CidrIp: 10.0.0.0/8
          FromPort: 443
          IpProtocol: tcp
          ToPort: 443
      Tags:
        - {Key: Name, Value: tenant-api-internal}
      VpcId: vpc-0123456789abcdef0

  ControllerAllowsApiFromApiInternal:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      FromPort: 6443
      GroupId: !Ref ControllerSecurityGroup
      IpProtocol: tcp
      SourceSecurityGroupId: !Ref ApiInternalSecurityGroup
      ToPort: 6443

  ApiInternalLoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      LoadBalancerAttributes:
        - {Key: load_balancing.cross_zone.enabled, Value: "true"}
      Scheme: internal
      SecurityGroups:
        - !Ref ApiInternalSecurityGroup
        - sg-0123456789abcdef1
      Subnets:
        - subnet-0123456789abcdef0
        - !Ref SubnetRouted
      Tags:
        - {Key: Name, Value: tenant-api-internal}
      Type: network

  # With clients' addresses preserved, a controller could not reach itself this way.
  ApiInternalTargetGroup:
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

  ApiInternalListener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      DefaultActions:
        - TargetGroupArn: !Ref ApiInternalTargetGroup
          Type: forward
      LoadBalancerArn: !Ref ApiInternalLoadBalancer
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
        - {Key: Name, Value: tenant-etcd-0}
        - {Key: "kube-aws:cluster", Value: tenant}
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
      SubnetId: subnet-0123456789abcdef0
      Tags:
        - {Key: Name, Value: tenant-etcd-0}

  Etcd0Record:
    Type: AWS::Route53::RecordSet
    Properties:
      HostedZoneId: !Ref InternalZone
      Name: etcd-0.tenant.internal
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
        KeyName: operators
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
              - {Key: Name, Value: tenant-etcd-0}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: tenant-etcd-0}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-1/tenant/nodes/etcd-0/eb1f2bd2a148295beaf9faeca5b6a86eedd46cde04259e752797048f7254bc67.ign",
                   "verification": {"hash": "sha256-eb1f2bd2a148295beaf9faeca5b6a86eedd46cde04259e752797048f7254bc67"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-1/tenant/credentials/etcd/${EtcdCredentialsVersion}.ign",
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: tenant}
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
        KeyName: operators
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        SecurityGroupIds:
          - !Ref ControllerSecurityGroup
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: tenant-controller}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: tenant-controller}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-1/tenant/nodes/controller/76b85f4679fecbed93435998d01fa84333407e8652aba475a400da8c3f73a0c2.ign",
                   "verification": {"hash": "sha256-76b85f4679fecbed93435998d01fa84333407e8652aba475a400da8c3f73a0c2"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-1/tenant/credentials/controller/${ControllerCredentialsVersion}.ign",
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
      - SubnetRoutedAssociation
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: tenant}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: controller}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: controller}
        - {Key: kubernetes.io/cluster/tenant, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=0 force=false}
      TargetGroupARNs:
        - !Ref InternalApiTargetGroup
        - !Ref ApiInternalTargetGroup
      VPCZoneIdentifier:
        - subnet-0123456789abcdef0
        - !Ref SubnetRouted
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== add-ons ====
  # This launches nothing. Controllers follow its Metadata, and apply the manifests that it names.
  Addons:
    Type: AWS::EC2::LaunchTemplate
    Metadata:
      Hash: bc82077c1b8d3ca2abc6cebef89fa7f8f614112bce02390504ab8ae4a23ab472
      Kubernetes: v1.35.7
      Wait: AddonsWait20375010819d
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpTokens: required

  # A controller signals this once they apply. It waits only when created, so its id changes with them.
  AddonsWait20375010819d:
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
      After: !Ref AddonsWait20375010819d
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpTokens: required

  # Depend on this to come after the add-ons.
  AddonsApplied:
    Type: AWS::CloudFormation::WaitConditionHandle
    DependsOn:
      - AddonsGate

  # ==== pool-own-profile ====
  # Any change here replaces the group's instances.
  PoolOwnProfileLaunchTemplate:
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
          Arn: arn:aws:iam::111122223333:instance-profile/workers
        ImageId: ami-0123456789abcdef0
        InstanceType: t3.medium
        KeyName: operators
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        SecurityGroupIds:
          - !Ref WorkerSecurityGroup
          - sg-0123456789abcdef0
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: tenant-pool-own-profile}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: tenant-pool-own-profile}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-1/tenant/nodes/pool-own-profile/eb163da80d450c84ef7c762f2270b78e6d13e91dbcaa6e04820ee6fb0022e7f1.ign",
                   "verification": {"hash": "sha256-eb163da80d450c84ef7c762f2270b78e6d13e91dbcaa6e04820ee6fb0022e7f1"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-1/tenant/credentials/worker/${WorkerCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${WorkerCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0A${PoolOwnProfileRoll}"}}
              ]}
            }
      VersionDescription: !If [PoolOwnProfileGroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  PoolOwnProfileGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - ControllerGroup
      - AddonsApplied
      - SubnetRoutedAssociation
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
        LaunchTemplateId: !Ref PoolOwnProfileLaunchTemplate
        Version: !If [PoolOwnProfileGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' pool-own-profile=', !Sub " ${HeldVersions} pool-own-profile=:"]]]], !GetAtt PoolOwnProfileLaunchTemplate.LatestVersionNumber]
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: tenant}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-own-profile}
        - {Key: kubernetes.io/cluster/tenant, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=120 force=false}
      VPCZoneIdentifier:
        - subnet-0123456789abcdef0
        - !Ref SubnetRouted
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== pool-own-role ====
  # Any change here replaces the group's instances.
  PoolOwnRoleLaunchTemplate:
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
          Arn: !GetAtt PoolOwnRoleProfile.Arn
        ImageId: ami-0123456789abcdef0
        InstanceType: t3.medium
        KeyName: operators
        MetadataOptions:
          HttpEndpoint: enabled
          HttpPutResponseHopLimit: 1
          HttpTokens: required
        SecurityGroupIds:
          - !Ref WorkerSecurityGroup
        TagSpecifications:
          - ResourceType: instance
            Tags:
              - {Key: Name, Value: tenant-pool-own-role}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: tenant-pool-own-role}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-1/tenant/nodes/pool-own-role/3a89b4a0efa768e1d8c95b1de4d7b0c5e2e79b894eae0ab090c8252969078698.ign",
                   "verification": {"hash": "sha256-3a89b4a0efa768e1d8c95b1de4d7b0c5e2e79b894eae0ab090c8252969078698"}},
                  {"source": "s3://${AssetBucket}/kube-aws/us-east-1/tenant/credentials/worker/${WorkerCredentialsVersion}.ign",
                   "verification": {"hash": "sha256-${WorkerCredentialsVersion}"}}
                ]}
              },
              "storage": {"files": [
                {"path": "/etc/kube-aws/stack.env", "mode": 420,
                 "contents": {"source": "data:,STACK_ID=${AWS::StackId}%0AASSET_BUCKET=${AssetBucket}%0AAWS_URL_SUFFIX=${AWS::URLSuffix}%0AROLE_ID=${PoolOwnRoleRole.RoleId}%0A${PoolOwnRoleRoll}"}}
              ]}
            }
      VersionDescription: !If [PoolOwnRoleGroupIsHeld, Held back, !Ref "AWS::NoValue"]

  # No DesiredCapacity: an update must not reset the live size.
  PoolOwnRoleGroup:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn:
      - ControllerGroup
      - AddonsApplied
      - SubnetRoutedAssociation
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
        LaunchTemplateId: !Ref PoolOwnRoleLaunchTemplate
        Version: !If [PoolOwnRoleGroupIsHeld, !Select [0, !Split [":", !Select [1, !Split [' pool-own-role=', !Sub " ${HeldVersions} pool-own-role=:"]]]], !GetAtt PoolOwnRoleLaunchTemplate.LatestVersionNumber]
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: tenant}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-own-role}
        - {Key: kubernetes.io/cluster/tenant, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=120 force=false}
      VPCZoneIdentifier:
        - subnet-0123456789abcdef0
        - !Ref SubnetRouted
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

Outputs:
  VpcId:
    Description: The VPC
    Value: vpc-0123456789abcdef0
  SubnetEdgeId:
    Description: Subnet edge
    Value: !Ref SubnetEdge
  SubnetGivenId:
    Description: Subnet given
    Value: subnet-0123456789abcdef0
  SubnetRoutedId:
    Description: Subnet routed
    Value: !Ref SubnetRouted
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
  PoolOwnRoleRoleArn:
    Description: An IAM role of the worker nodes
    Value: !GetAtt PoolOwnRoleRole.Arn
  ApiInternalLoadBalancerName:
    Description: The DNS name of endpoint internal's load balancer
    Value: !GetAtt ApiInternalLoadBalancer.DNSName
  ApiEndpoint:
    Description: The Kubernetes API
    Value: !Sub https://${ApiInternalLoadBalancer.DNSName}
  EtcdSnapshotSchedule:
    Description: What etcd's leader follows. A change here replaces no member
    Value: snapshot every 3600s, keep 48
  Etcd0GroupName:
    Description: The Auto Scaling group of etcd-0
    Value: !Ref Etcd0Group
  ControllerGroupName:
    Description: The Auto Scaling group of controller
    Value: !Ref ControllerGroup
  PoolOwnProfileGroupName:
    Description: The Auto Scaling group of pool-own-profile
    Value: !Ref PoolOwnProfileGroup
  PoolOwnRoleGroupName:
    Description: The Auto Scaling group of pool-own-role
    Value: !Ref PoolOwnRoleGroup

Metadata:
  KubeAws:
    FormatVersion: 1
    Revision: 3
    ClusterName: tenant
    Region: us-east-1
    KubernetesVersion: v1.35.7
    EtcdVersion: v3.6.12
    PodCIDR: 10.2.0.0/16
    ServiceCIDR: 10.3.0.0/24
    DnsServiceIP: "10.3.0.10"
    NetworkPlugin: flannel
    AssetPrefix: kube-aws/us-east-1/tenant
    ApiNames:
      - "10.3.0.1"
      - "127.0.0.1"
      - api.example.com
      - api.tenant.internal
      - kubernetes
      - kubernetes.default
      - kubernetes.default.svc
      - kubernetes.default.svc.cluster.local
      - localhost
    ExistingVpc: vpc-0123456789abcdef0
    ExistingSubnets:
      subnet-0123456789abcdef0: us-east-1a
    Groups:
      - Name: etcd-0
        Role: etcd
        Resource: Etcd0Group
        LaunchTemplate: Etcd0LaunchTemplate
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: eb1f2bd2a148295beaf9faeca5b6a86eedd46cde04259e752797048f7254bc67
        RollParameter: Etcd0Roll
      - Name: controller
        Role: controller
        Resource: ControllerGroup
        LaunchTemplate: ControllerLaunchTemplate
        KubernetesVersion: v1.35.7
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: "76b85f4679fecbed93435998d01fa84333407e8652aba475a400da8c3f73a0c2"
        RollParameter: ControllerRoll
      - Name: pool-own-profile
        Role: worker
        Resource: PoolOwnProfileGroup
        LaunchTemplate: PoolOwnProfileLaunchTemplate
        KubernetesVersion: v1.35.7
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: eb163da80d450c84ef7c762f2270b78e6d13e91dbcaa6e04820ee6fb0022e7f1
        RollParameter: PoolOwnProfileRoll
        BalancerSeconds: 120
      - Name: pool-own-role
        Role: worker
        Resource: PoolOwnRoleGroup
        LaunchTemplate: PoolOwnRoleLaunchTemplate
        KubernetesVersion: v1.35.7
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: "3a89b4a0efa768e1d8c95b1de4d7b0c5e2e79b894eae0ab090c8252969078698"
        RollParameter: PoolOwnRoleRoll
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
      SubnetEdge:
        AvailabilityZone: subnets[edge].availabilityZone
        CidrBlock: subnets[edge].instanceCIDR
        Resource: subnets[edge]
        VpcId: vpc.id
      SubnetRouted:
        AvailabilityZone: subnets[routed].availabilityZone
        CidrBlock: subnets[routed].instanceCIDR
        Resource: subnets[routed]
        VpcId: vpc.id
    Subnets:
      SubnetEdge: edge
      SubnetRouted: routed
    Pools:
      pool-own-profile: own-profile
      pool-own-role: own-role
    Members:
      - Group: etcd-0
        Volume: Etcd0Volume
        Interface: Etcd0Interface
    Endpoints:
      - Name: internal
        LoadBalancer: ApiInternalLoadBalancer
    Addons:
      Hash: bc82077c1b8d3ca2abc6cebef89fa7f8f614112bce02390504ab8ae4a23ab472
      Wait: AddonsWait20375010819d
    DefaultKey: alias/kube-aws
