# Rendered by kube-aws from cluster.yaml and overrides/. Edit those, not this file.
AWSTemplateFormatVersion: "2010-09-09"

Description: Kubernetes cluster closed, managed by kube-aws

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
  Vpc:
    Type: AWS::EC2::VPC
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      CidrBlock: 10.0.0.0/16
      EnableDnsHostnames: true
      EnableDnsSupport: true
      Tags:
        - {Key: Name, Value: closed-vpc}
        - {Key: kubernetes.io/cluster/closed, Value: owned}

  # Protected: no update may replace it.
  SubnetPrivateA:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}a
      CidrBlock: 10.0.32.0/19
      MapPublicIpOnLaunch: false
      Tags:
        - {Key: Name, Value: closed-private-a}
        - {Key: kubernetes.io/cluster/closed, Value: owned}
        - {Key: kubernetes.io/role/internal-elb, Value: "1"}
      VpcId: !Ref Vpc

  SubnetPrivateARouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: closed-private-a}
      VpcId: !Ref Vpc

  SubnetPrivateAAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetPrivateARouteTable
      SubnetId: !Ref SubnetPrivateA

  # Protected: no update may replace it.
  SubnetPrivateB:
    Type: AWS::EC2::Subnet
    DeletionPolicy: Delete
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Sub ${AWS::Region}b
      CidrBlock: 10.0.64.0/19
      MapPublicIpOnLaunch: false
      Tags:
        - {Key: Name, Value: closed-private-b}
        - {Key: kubernetes.io/cluster/closed, Value: owned}
        - {Key: kubernetes.io/role/internal-elb, Value: "1"}
      VpcId: !Ref Vpc

  SubnetPrivateBRouteTable:
    Type: AWS::EC2::RouteTable
    Properties:
      Tags:
        - {Key: Name, Value: closed-private-b}
      VpcId: !Ref Vpc

  SubnetPrivateBAssociation:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      RouteTableId: !Ref SubnetPrivateBRouteTable
      SubnetId: !Ref SubnetPrivateB

  # Configs, snapshots and ECR layers bypass the NAT gateways.
  S3Endpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      RouteTableIds:
        - !Ref SubnetPrivateARouteTable
        - !Ref SubnetPrivateBRouteTable
      ServiceName: !Sub com.amazonaws.${AWS::Region}.s3
      VpcId: !Ref Vpc

  # Fixed names let certificates be made before any address exists.
  InternalZone:
    Type: AWS::Route53::HostedZone
    Properties:
      Name: closed.internal
      VPCs:
        - VPCId: !Ref Vpc
          VPCRegion: !Ref AWS::Region

  # ==== Security groups ====
  EtcdSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws etcd nodes
      Tags:
        - {Key: Name, Value: closed-etcd}
      VpcId: !Ref Vpc

  ControllerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws controller nodes
      Tags:
        - {Key: Name, Value: closed-controller}
        - {Key: kubernetes.io/cluster/closed, Value: owned}
      VpcId: !Ref Vpc

  WorkerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws worker nodes
      Tags:
        - {Key: Name, Value: closed-worker}
        - {Key: kubernetes.io/cluster/closed, Value: owned}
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

  # ==== VPC endpoints ====
  # The rules are inline, so that they hold before an endpoint takes over its service's name.
  VpcEndpointsSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws VPC endpoints
      SecurityGroupIngress:
        - CidrIp: 10.0.0.0/16
          FromPort: 443
          IpProtocol: tcp
          ToPort: 443
      Tags:
        - {Key: Name, Value: closed-vpc-endpoints}
      VpcId: !Ref Vpc

  VpcEndpointForAutoscaling:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.autoscaling
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  VpcEndpointForCloudformation:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.cloudformation
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  VpcEndpointForEc2:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.ec2
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  VpcEndpointForEcrApi:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.ecr.api
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  VpcEndpointForEcrDkr:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.ecr.dkr
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  VpcEndpointForElasticloadbalancing:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.elasticloadbalancing
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  VpcEndpointForLogs:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.logs
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  VpcEndpointForMonitoring:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.monitoring
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  VpcEndpointForSsm:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.ssm
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  VpcEndpointForSsmmessages:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.ssmmessages
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  VpcEndpointForStsOidc:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      PrivateDnsEnabled: true
      SecurityGroupIds:
        - !Ref VpcEndpointsSecurityGroup
      ServiceName: !Sub com.amazonaws.${AWS::Region}.sts-oidc
      SubnetIds:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      VpcEndpointType: Interface
      VpcId: !Ref Vpc

  # It hides the issuer's public name, so it waits for the endpoint.
  LoginIssuerZone:
    Type: AWS::Route53::HostedZone
    DependsOn:
      - VpcEndpointForStsOidc
    Properties:
      Name: "00000000-0000-0000-0000-000000000000.tokens.sts.global.api.aws"
      VPCs:
        - VPCId: !Ref Vpc
          VPCRegion: !Ref AWS::Region

  LoginIssuerRecord:
    Type: AWS::Route53::RecordSet
    Properties:
      AliasTarget:
        DNSName:
          Fn::Select:
            - "1"
            - Fn::Split:
                - ':'
                - Fn::Select:
                    - "0"
                    - !GetAtt VpcEndpointForStsOidc.DnsEntries
        HostedZoneId:
          Fn::Select:
            - "0"
            - Fn::Split:
                - ':'
                - Fn::Select:
                    - "0"
                    - !GetAtt VpcEndpointForStsOidc.DnsEntries
      HostedZoneId: !Ref LoginIssuerZone
      Name: "00000000-0000-0000-0000-000000000000.tokens.sts.global.api.aws"
      Type: A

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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/nodes/etcd-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/credentials/etcd/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/logs/etcd/*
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
                    ec2:ResourceTag/kube-aws:cluster: closed
                    ec2:ResourceTag/kube-aws:role: etcd
              - Sid: KeepSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObject
                  - s3:GetObject
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/etcd/*
              - Sid: ExpireSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObjectVersion
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/etcd/snapshots/????????T??????Z-etcd-?.db
              - Sid: RecordSecretsKeys
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/summaries/controller/*
              - Sid: ListSnapshots
                Effect: Allow
                Action:
                  - s3:ListBucket
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}
                Condition:
                  StringLike:
                    s3:prefix: kube-aws/eu-west-1/closed/etcd/*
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/nodes/controller/*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/credentials/controller/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/logs/controller/*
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/addons/*
              - Sid: ReportAddons
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/logs/addons/*
              - Sid: ReadProofs
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/identities/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: closed
              - Sid: ReportHealth
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/health/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: closed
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
                    aws:RequestTag/kubernetes.io/cluster/closed: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/closed: owned
              - Sid: CloudCreateBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:CreateLoadBalancer
                  - elasticloadbalancing:CreateTargetGroup
                Resource:
                  - '*'
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/closed: owned
              - Sid: CloudTagNewBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:AddTags
                Resource:
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:*
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/closed: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/closed: owned
              - Sid: EcrLogin
                Effect: Allow
                Action:
                  - ecr:GetAuthorizationToken
                Resource:
                  - '*'
              - Sid: EcrPull
                Effect: Allow
                Action:
                  - ecr:BatchCheckLayerAvailability
                  - ecr:BatchGetImage
                  - ecr:GetDownloadUrlForLayer
                Resource:
                  - !Sub arn:${AWS::Partition}:ecr:*:*:repository/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: closed
                    autoscaling:ResourceTag/kube-aws:role: controller
          PolicyName: kube-aws

  ControllerProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles:
        - !Ref ControllerRole

  # It is apart from the role, whose size IAM limits, and an update removes it last.
  ControllerAlertsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: SendMeasures
            Effect: Allow
            Action:
              - cloudwatch:PutMetricData
            Resource:
              - '*'
            Condition:
              StringEquals:
                cloudwatch:namespace: kube-aws
          - Sid: MeasureGroups
            Effect: Allow
            Action:
              - autoscaling:DescribeScalingActivities
              - ec2:DescribeImages
              - ec2:DescribeLaunchTemplateVersions
            Resource:
              - '*'
          - Sid: MeasureProtection
            Effect: Allow
            Action:
              - cloudformation:GetStackPolicy
            Resource:
              - !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
          - Sid: ReadReports
            Effect: Allow
            Action:
              - s3:GetObject
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/health/*.json
              - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/summaries/*
              - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/etcd/????????-????-????-????-????????????/health/*
              - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/etcd/????????-????-????-????-????????????/request
              - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/etcd/????????-????-????-????-????????????/replies/*
          - Sid: ListReports
            Effect: Allow
            Action:
              - s3:ListBucket
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}
            Condition:
              StringLike:
                s3:prefix: kube-aws/eu-west-1/closed/health/*
          - Sid: ListEtcdReports
            Effect: Allow
            Action:
              - s3:ListBucket
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}
            Condition:
              StringLike:
                s3:prefix: kube-aws/eu-west-1/closed/etcd/*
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/nodes/pool-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/credentials/worker/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/logs/worker/${!aws:userid}.log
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-west-1/closed/identities/${!aws:userid}
              - Sid: EcrLogin
                Effect: Allow
                Action:
                  - ecr:GetAuthorizationToken
                Resource:
                  - '*'
              - Sid: EcrPull
                Effect: Allow
                Action:
                  - ecr:BatchCheckLayerAvailability
                  - ecr:BatchGetImage
                  - ecr:GetDownloadUrlForLayer
                Resource:
                  - !Sub arn:${AWS::Partition}:ecr:*:*:repository/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: closed
                    autoscaling:ResourceTag/kube-aws:role: worker
          PolicyName: kube-aws

  WorkerProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles:
        - !Ref WorkerRole

  # A controller signals this once CloudWatch takes its measures. An alarm made sooner would fire.
  AlertsWait52133ddfcd58:
    Type: AWS::CloudFormation::WaitCondition
    DependsOn:
      - ControllerGroup
    CreationPolicy:
      ResourceSignal:
        Count: 1
        Timeout: PT15M

  # This launches nothing. It changes with the wait.
  AlertsGate:
    Type: AWS::EC2::LaunchTemplate
    Metadata:
      After: !Ref AlertsWait52133ddfcd58
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpTokens: required

  # It is not encrypted, since alarms cannot use AWS's own key for SNS. Their messages hold no secret.
  AlertsTopic:
    Type: AWS::SNS::Topic
    Properties:
      DisplayName: kube-aws

  AlertsEmailOpsExampleComaf3c82:
    Type: AWS::SNS::Subscription
    DependsOn:
      - AlertsGate
    Properties:
      Endpoint: ops@example.com
      Protocol: email
      TopicArn: !Ref AlertsTopic

  AlarmControlPlaneUp:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: No controller reports a ready API server. For details, run `kube-aws status` in the folder of the cluster closed. Run `kube-aws nodes` to see the controllers and etcd's members. If the API works, read `journalctl -u kube-aws-alerts` on a controller.
      AlarmName: kube-aws/closed/ControlPlaneUp
      ComparisonOperator: LessThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 10
      MetricName: ControlPlaneUp
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 60
      Statistic: Maximum
      Threshold: 1
      TreatMissingData: breaching

  AlarmEtcdCorrupt:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: etcd's members disagree about their data (alarm CORRUPT). For details, run `kube-aws status` in the folder of the cluster closed. Find a snapshot from before the alarm with `kube-aws etcd snapshots`, and go back to it with `kube-aws etcd restore SNAPSHOT`.
      AlarmName: kube-aws/closed/EtcdCorrupt
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 2
      MetricName: EtcdCorrupt
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 60
      Statistic: Minimum
      Threshold: 0
      TreatMissingData: ignore

  AlarmEtcdQuotaUsed:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: An etcd member has nearly filled its quota, and writes stop at 100%. For details, run `kube-aws status` in the folder of the cluster closed. Delete objects, or raise quota-backend-bytes in etcd.flags and run `kube-aws update stack`.
      AlarmName: kube-aws/closed/EtcdQuotaUsed
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 5
      MetricName: EtcdQuotaUsed
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 60
      Statistic: Minimum
      Threshold: 80
      TreatMissingData: ignore

  AlarmEtcdMembersDown:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: An etcd member is down, has no quorum or does not report its health. For details, run `kube-aws status` in the folder of the cluster closed. Read `journalctl -u etcd -u 'kube-aws-*'` on that member's node. `kube-aws nodes replace INSTANCE` gives it a new node with the same data.
      AlarmName: kube-aws/closed/EtcdMembersDown
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 4
      MetricName: EtcdMembersDown
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 300
      Statistic: Minimum
      Threshold: 0
      TreatMissingData: ignore

  AlarmSnapshotMinutesLate:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: etcd's scheduled snapshot is late. For details, run `kube-aws status` in the folder of the cluster closed. `kube-aws etcd snapshot` takes one, or says why it cannot. If that works, read `journalctl -u kube-aws-etcd-agent` on etcd's leader.
      AlarmName: kube-aws/closed/SnapshotMinutesLate
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 5
      MetricName: SnapshotMinutesLate
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 60
      Statistic: Minimum
      Threshold: 30
      TreatMissingData: ignore

  AlarmNodesLeftUnhealed:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: An instance is unwell and healing does not replace it, or the control plane keeps stopping. For details, run `kube-aws status` in the folder of the cluster closed. Repair the instance, or replace it with `kube-aws nodes replace INSTANCE`.
      AlarmName: kube-aws/closed/NodesLeftUnhealed
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 10
      MetricName: NodesLeftUnhealed
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 60
      Statistic: Minimum
      Threshold: 0
      TreatMissingData: ignore

  AlarmHealingMinutesSilent:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: Healing has stopped reporting, so unwell instances are not replaced. For details, run `kube-aws status` in the folder of the cluster closed. The API or etcd may be down; if not, read `journalctl -u kube-aws-heal` on a controller.
      AlarmName: kube-aws/closed/HealingMinutesSilent
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 10
      MetricName: HealingMinutesSilent
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 60
      Statistic: Minimum
      Threshold: 7
      TreatMissingData: ignore

  AlarmGroupsCannotLaunch:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: A group is short of instances, and its launches fail. For details, run `kube-aws status` in the folder of the cluster closed. Remove the cause, or change the group in cluster.yaml and run `kube-aws update stack`.
      AlarmName: kube-aws/closed/GroupsCannotLaunch
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 3
      MetricName: GroupsCannotLaunch
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 300
      Statistic: Minimum
      Threshold: 0
      TreatMissingData: ignore

  AlarmDrainsBlocked:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: 'A node cannot be drained, the pods that left a node do not run again, or a failed node is kept for its data. For details, run `kube-aws status` in the folder of the cluster closed. Run `kube-aws status` to see which. Fix the budget or the app, or set rolling.forceDrain for the group and update the stack. A kept node stays even then: save its data, and run `kubectl annotate node INSTANCE kube-aws/erase-data=true`.'
      AlarmName: kube-aws/closed/DrainsBlocked
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 5
      MetricName: DrainsBlocked
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 60
      Statistic: Minimum
      Threshold: 0
      TreatMissingData: ignore

  AlarmAddonsNotApplied:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: The controllers cannot apply the deployed add-ons, or delete what the manifests no longer have. For details, run `kube-aws status` in the folder of the cluster closed. Read `journalctl -u kube-aws-follow-addons` on the controllers.
      AlarmName: kube-aws/closed/AddonsNotApplied
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 3
      MetricName: AddonsNotApplied
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 300
      Statistic: Minimum
      Threshold: 0
      TreatMissingData: ignore

  AlarmCertificateDaysLeft:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: A deployed certificate expires soon, or has expired. For details, run `kube-aws status` in the folder of the cluster closed. Run `kube-aws render credentials --renew`, or `--renew-cas` for a CA, and then `kube-aws update credentials`.
      AlarmName: kube-aws/closed/CertificateDaysLeft
      ComparisonOperator: LessThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 5
      MetricName: CertificateDaysLeft
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 60
      Statistic: Maximum
      Threshold: 30
      TreatMissingData: ignore

  AlarmImageDaysLeft:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: A group's AMI is near its end or gone, and no node can launch from one that is gone. For details, run `kube-aws status` in the folder of the cluster closed. Run `kube-aws pin --update`, `kube-aws render stack` and `kube-aws update stack`.
      AlarmName: kube-aws/closed/ImageDaysLeft
      ComparisonOperator: LessThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 5
      MetricName: ImageDaysLeft
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 60
      Statistic: Maximum
      Threshold: 30
      TreatMissingData: ignore

  AlarmStackStuck:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: The stack is stuck, or an update has been running for more than a day. For details, run `kube-aws status` in the folder of the cluster closed. Run `kube-aws recover` to see why and to repair it.
      AlarmName: kube-aws/closed/StackStuck
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 10
      MetricName: StackStuck
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 60
      Statistic: Minimum
      Threshold: 0
      TreatMissingData: ignore

  AlarmProtectionMissing:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: The stack lacks its termination protection or its stack policy. For details, run `kube-aws status` in the folder of the cluster closed. Run `kube-aws update stack` to restore it.
      AlarmName: kube-aws/closed/ProtectionMissing
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 12
      MetricName: ProtectionMissing
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 300
      Statistic: Minimum
      Threshold: 0
      TreatMissingData: ignore

  AlarmWorkUnfinished:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: An update, a rotation of credentials, or a growth or restore of etcd was begun and not finished. For details, run `kube-aws status` in the folder of the cluster closed. Take the next step that `kube-aws status` names.
      AlarmName: kube-aws/closed/WorkUnfinished
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 24
      MetricName: WorkUnfinished
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 3600
      Statistic: Minimum
      Threshold: 0
      TreatMissingData: ignore

  AlarmChecksFailing:
    Type: AWS::CloudWatch::Alarm
    DependsOn:
      - AlertsGate
    Properties:
      AlarmActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      AlarmDescription: The controllers cannot take some of their measures, so other alarms may miss a problem. For details, run `kube-aws status` in the folder of the cluster closed. Read `journalctl -u kube-aws-alerts` on a controller.
      AlarmName: kube-aws/closed/ChecksFailing
      ComparisonOperator: GreaterThanThreshold
      Dimensions:
        - Name: Cluster
          Value: closed
      EvaluationPeriods: 6
      MetricName: ChecksFailing
      Namespace: kube-aws
      OKActions:
        - !Ref AlertsTopic
        - arn:aws:sns:eu-west-1:123456789012:pager
      Period: 300
      Statistic: Minimum
      Threshold: 0
      TreatMissingData: ignore

  # ==== The API for nodes: apart from people's endpoints, so that changing those cannot cut nodes off ====
  InternalApiSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws API load balancer
      Tags:
        - {Key: Name, Value: closed-api-internal}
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
      Tags:
        - {Key: Name, Value: closed-api-internal}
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
      Name: api.closed.internal
      Type: A

  # ==== API endpoint default ====
  ApiDefaultSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws API load balancer
      SecurityGroupIngress:
        - CidrIp: 10.0.0.0/8
          FromPort: 443
          IpProtocol: tcp
          ToPort: 443
      Tags:
        - {Key: Name, Value: closed-api-default}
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
    Properties:
      LoadBalancerAttributes:
        - {Key: load_balancing.cross_zone.enabled, Value: "true"}
      Scheme: internal
      SecurityGroups:
        - !Ref ApiDefaultSecurityGroup
      Subnets:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      Tags:
        - {Key: Name, Value: closed-api-default}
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
      AvailabilityZone: !Sub ${AWS::Region}a
      Encrypted: true
      Size: 30
      Tags:
        - {Key: Name, Value: closed-etcd-0}
        - {Key: "kube-aws:cluster", Value: closed}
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
        - {Key: Name, Value: closed-etcd-0}

  Etcd0Record:
    Type: AWS::Route53::RecordSet
    Properties:
      HostedZoneId: !Ref InternalZone
      Name: etcd-0.closed.internal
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
              - {Key: Name, Value: closed-etcd-0}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: closed-etcd-0}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/eu-west-1/closed/nodes/etcd-0/d71d65a489eae9ced322b41d9cb2b80ca785564b72c82e9b99d955ffec2c914f.ign",
                   "verification": {"hash": "sha256-d71d65a489eae9ced322b41d9cb2b80ca785564b72c82e9b99d955ffec2c914f"}},
                  {"source": "s3://${AssetBucket}/kube-aws/eu-west-1/closed/credentials/etcd/${EtcdCredentialsVersion}.ign",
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
      - VpcEndpointForAutoscaling
      - VpcEndpointForCloudformation
      - VpcEndpointForEc2
      - VpcEndpointForEcrApi
      - VpcEndpointForEcrDkr
      - VpcEndpointForElasticloadbalancing
      - VpcEndpointForLogs
      - VpcEndpointForMonitoring
      - VpcEndpointForSsm
      - VpcEndpointForSsmmessages
      - LoginIssuerRecord
      - Etcd0Record
      - S3Endpoint
      - SubnetPrivateAAssociation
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: closed}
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
              - {Key: Name, Value: closed-controller}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: closed-controller}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/eu-west-1/closed/nodes/controller/0466d59a677eb74d6292fad0fdebca7461af94069371a9c522cab394e690aecb.ign",
                   "verification": {"hash": "sha256-0466d59a677eb74d6292fad0fdebca7461af94069371a9c522cab394e690aecb"}},
                  {"source": "s3://${AssetBucket}/kube-aws/eu-west-1/closed/credentials/controller/${ControllerCredentialsVersion}.ign",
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
      - ControllerAlertsPolicy
      - S3Endpoint
      - SubnetPrivateAAssociation
      - SubnetPrivateBAssociation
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: closed}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: controller}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: controller}
        - {Key: kubernetes.io/cluster/closed, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=0 force=false}
        - {Key: "kube-aws:alerts", PropagateAtLaunch: false, Value: AlertsWait52133ddfcd58}
      TargetGroupARNs:
        - !Ref InternalApiTargetGroup
        - !Ref ApiDefaultTargetGroup
      VPCZoneIdentifier:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== add-ons ====
  # This launches nothing. Controllers follow its Metadata, and apply the manifests that it names.
  Addons:
    Type: AWS::EC2::LaunchTemplate
    Metadata:
      Hash: "827251bd2f75f98457525adac2283fc62c0303fdeaabb3f74b172bca86e3e093"
      Kubernetes: v1.36.3
      Wait: AddonsWait6426bef27330
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpTokens: required

  # A controller signals this once they apply. It waits only when created, so its id changes with them.
  AddonsWait6426bef27330:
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
      After: !Ref AddonsWait6426bef27330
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
              - {Key: Name, Value: closed-pool-general}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: closed-pool-general}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/eu-west-1/closed/nodes/pool-general/4464d560a9a8f0882baeb30878546b5f63422e896c129d7e139e7cfec59a0ca3.ign",
                   "verification": {"hash": "sha256-4464d560a9a8f0882baeb30878546b5f63422e896c129d7e139e7cfec59a0ca3"}},
                  {"source": "s3://${AssetBucket}/kube-aws/eu-west-1/closed/credentials/worker/${WorkerCredentialsVersion}.ign",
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
      - SubnetPrivateAAssociation
      - SubnetPrivateBAssociation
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: closed}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-general}
        - {Key: kubernetes.io/cluster/closed, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=120 force=false}
      VPCZoneIdentifier:
        - !Ref SubnetPrivateA
        - !Ref SubnetPrivateB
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
  AlertsTopicArn:
    Description: The topic that tells alerts.emails
    Value: !Ref AlertsTopic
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
  PoolGeneralGroupName:
    Description: The Auto Scaling group of pool-general
    Value: !Ref PoolGeneralGroup

Metadata:
  KubeAws:
    FormatVersion: 1
    Revision: 3
    ClusterName: closed
    Region: eu-west-1
    KubernetesVersion: v1.36.3
    EtcdVersion: v3.6.12
    PodCIDR: 10.2.0.0/16
    ServiceCIDR: 10.3.0.0/24
    DnsServiceIP: "10.3.0.10"
    NetworkPlugin: flannel
    AssetPrefix: kube-aws/eu-west-1/closed
    ApiNames:
      - "10.3.0.1"
      - "127.0.0.1"
      - api.closed.internal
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
        ConfigHash: d71d65a489eae9ced322b41d9cb2b80ca785564b72c82e9b99d955ffec2c914f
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
        ConfigHash: "0466d59a677eb74d6292fad0fdebca7461af94069371a9c522cab394e690aecb"
        RollParameter: ControllerRoll
      - Name: pool-general
        Role: worker
        Resource: PoolGeneralGroup
        LaunchTemplate: PoolGeneralLaunchTemplate
        KubernetesVersion: v1.36.3
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: "4464d560a9a8f0882baeb30878546b5f63422e896c129d7e139e7cfec59a0ca3"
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
      Vpc:
        CidrBlock: vpcCIDR
        Resource: vpc.id
    Subnets:
      SubnetPrivateA: private-a
      SubnetPrivateB: private-b
    Pools:
      pool-general: general
    Members:
      - Group: etcd-0
        Volume: Etcd0Volume
        Interface: Etcd0Interface
    Endpoints:
      - Name: default
        LoadBalancer: ApiDefaultLoadBalancer
    AccountId: "123456789012"
    IamLogin:
      Issuer: https://00000000-0000-0000-0000-000000000000.tokens.sts.global.api.aws
      Roles:
        - arn:aws:iam::123456789012:role/operators
    Alerts:
      Emails:
        - ops@example.com
      TopicArn: arn:aws:sns:eu-west-1:123456789012:pager
    Addons:
      Hash: "827251bd2f75f98457525adac2283fc62c0303fdeaabb3f74b172bca86e3e093"
      Wait: AddonsWait6426bef27330
    AlertsWait: AlertsWait52133ddfcd58
    DefaultKey: alias/kube-aws
