# Rendered by kube-aws from cluster.yaml and overrides/. Edit those, not this file.
AWSTemplateFormatVersion: "2010-09-09"

Description: Kubernetes cluster proxied, managed by kube-aws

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
  # Fixed names let certificates be made before any address exists.
  InternalZone:
    Type: AWS::Route53::HostedZone
    Properties:
      Name: proxied.internal
      VPCs:
        - VPCId: vpc-0123456789abcdef0
          VPCRegion: !Ref AWS::Region

  # ==== Security groups ====
  EtcdSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws etcd nodes
      Tags:
        - {Key: Name, Value: proxied-etcd}
      VpcId: vpc-0123456789abcdef0

  ControllerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws controller nodes
      Tags:
        - {Key: Name, Value: proxied-controller}
        - {Key: kubernetes.io/cluster/proxied, Value: owned}
      VpcId: vpc-0123456789abcdef0

  WorkerSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: kube-aws worker nodes
      Tags:
        - {Key: Name, Value: proxied-worker}
        - {Key: kubernetes.io/cluster/proxied, Value: owned}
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
      Policies:
        - PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Boot
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/nodes/etcd-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/credentials/etcd/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/logs/etcd/*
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
                    ec2:ResourceTag/kube-aws:cluster: proxied
                    ec2:ResourceTag/kube-aws:role: etcd
              - Sid: KeepSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObject
                  - s3:GetObject
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/etcd/*
              - Sid: ExpireSnapshots
                Effect: Allow
                Action:
                  - s3:DeleteObjectVersion
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/etcd/snapshots/????????T??????Z-etcd-?.db
              - Sid: RecordSecretsKeys
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/summaries/controller/*
              - Sid: ListSnapshots
                Effect: Allow
                Action:
                  - s3:ListBucket
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}
                Condition:
                  StringLike:
                    s3:prefix: kube-aws/eu-central-1/proxied/etcd/*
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/nodes/controller/*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/credentials/controller/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/logs/controller/*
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/addons/*
              - Sid: ReportAddons
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/logs/addons/*
              - Sid: ReadProofs
                Effect: Allow
                Action:
                  - s3:GetObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/identities/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: proxied
              - Sid: ReportHealth
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/health/*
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
                    autoscaling:ResourceTag/kube-aws:cluster: proxied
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
                    aws:RequestTag/kubernetes.io/cluster/proxied: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/proxied: owned
              - Sid: CloudCreateBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:CreateLoadBalancer
                  - elasticloadbalancing:CreateTargetGroup
                Resource:
                  - '*'
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/proxied: owned
              - Sid: CloudTagNewBalancer
                Effect: Allow
                Action:
                  - elasticloadbalancing:AddTags
                Resource:
                  - !Sub arn:${AWS::Partition}:elasticloadbalancing:${AWS::Region}:${AWS::AccountId}:*
                Condition:
                  StringEquals:
                    aws:RequestTag/kubernetes.io/cluster/proxied: owned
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
                    aws:ResourceTag/kubernetes.io/cluster/proxied: owned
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
                    autoscaling:ResourceTag/kube-aws:cluster: proxied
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/nodes/pool-*
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/credentials/worker/*
              - Sid: LeaveLogs
                Effect: Allow
                Action:
                  - s3:PutObject
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/logs/worker/${!aws:userid}.log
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
                  - !Sub arn:${AWS::Partition}:s3:::${AssetBucket}/kube-aws/eu-central-1/proxied/identities/${!aws:userid}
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
                    autoscaling:ResourceTag/kube-aws:cluster: proxied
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
        - {Key: Name, Value: proxied-api-internal}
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
      Tags:
        - {Key: Name, Value: proxied-api-internal}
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
      Name: api.proxied.internal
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
        - {Key: Name, Value: proxied-api-internal}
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
      Subnets:
        - subnet-0123456789abcdef0
      Tags:
        - {Key: Name, Value: proxied-api-internal}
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
        - {Key: Name, Value: proxied-etcd-0}
        - {Key: "kube-aws:cluster", Value: proxied}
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
        - {Key: Name, Value: proxied-etcd-0}

  Etcd0Record:
    Type: AWS::Route53::RecordSet
    Properties:
      HostedZoneId: !Ref InternalZone
      Name: etcd-0.proxied.internal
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
              - {Key: Name, Value: proxied-etcd-0}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: proxied-etcd-0}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "proxy": {"httpProxy": "http://proxy.example.com:3128", "httpsProxy": "http://proxy.example.com:3128",
                  "noProxy": ["0.0.0.0", "10.2.0.0/16", "10.20.0.0/16", "10.3.0.0/24", "100.64.0.0/24", "127.0.0.1", "169.254.169.254", "cluster.local", "cluster.local.", "corp.example.com", "localhost", "proxied.internal", "svc"]},
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/eu-central-1/proxied/nodes/etcd-0/02c3b729066435ff1bf7a537094558148075f652b2c0462a36b28b813d0a4916.ign",
                   "verification": {"hash": "sha256-02c3b729066435ff1bf7a537094558148075f652b2c0462a36b28b813d0a4916"}},
                  {"source": "s3://${AssetBucket}/kube-aws/eu-central-1/proxied/credentials/etcd/${EtcdCredentialsVersion}.ign",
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: proxied}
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
              - {Key: Name, Value: proxied-controller}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: proxied-controller}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "proxy": {"httpProxy": "http://proxy.example.com:3128", "httpsProxy": "http://proxy.example.com:3128",
                  "noProxy": ["0.0.0.0", "10.2.0.0/16", "10.20.0.0/16", "10.3.0.0/24", "100.64.0.0/24", "127.0.0.1", "169.254.169.254", "cluster.local", "cluster.local.", "corp.example.com", "localhost", "proxied.internal", "svc"]},
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/eu-central-1/proxied/nodes/controller/6b714ef2580cd4b812da3921bcef5ebc2bc3a3e8e6a243d18b1a4a4929863761.ign",
                   "verification": {"hash": "sha256-6b714ef2580cd4b812da3921bcef5ebc2bc3a3e8e6a243d18b1a4a4929863761"}},
                  {"source": "s3://${AssetBucket}/kube-aws/eu-central-1/proxied/credentials/controller/${ControllerCredentialsVersion}.ign",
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: proxied}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: controller}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: controller}
        - {Key: kubernetes.io/cluster/proxied, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=0 force=false}
      TargetGroupARNs:
        - !Ref InternalApiTargetGroup
        - !Ref ApiInternalTargetGroup
      VPCZoneIdentifier:
        - subnet-0123456789abcdef0
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

  # ==== add-ons ====
  # This launches nothing. Controllers follow its Metadata, and apply the manifests that it names.
  Addons:
    Type: AWS::EC2::LaunchTemplate
    Metadata:
      Hash: "3153d40b4058fac2f7aaae7e4ab370ec1f269e5fc2f7c848795edbe76ee314d8"
      Kubernetes: v1.36.3
      Wait: AddonsWaitaf5cbd2a0a09
    Properties:
      LaunchTemplateData:
        MetadataOptions:
          HttpTokens: required

  # A controller signals this once they apply. It waits only when created, so its id changes with them.
  AddonsWaitaf5cbd2a0a09:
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
      After: !Ref AddonsWaitaf5cbd2a0a09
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
              - {Key: Name, Value: proxied-pool-general}
              - {Key: "kube-aws:joins-with", Value: proof}
          - ResourceType: volume
            Tags:
              - {Key: Name, Value: proxied-pool-general}
        UserData:
          Fn::Base64: !Sub |
            {
              "ignition": {
                "version": "3.4.0",
                "proxy": {"httpProxy": "http://proxy.example.com:3128", "httpsProxy": "http://proxy.example.com:3128",
                  "noProxy": ["0.0.0.0", "10.2.0.0/16", "10.20.0.0/16", "10.3.0.0/24", "100.64.0.0/24", "127.0.0.1", "169.254.169.254", "cluster.local", "cluster.local.", "corp.example.com", "localhost", "proxied.internal", "svc"]},
                "config": {"merge": [
                  {"source": "s3://${AssetBucket}/kube-aws/eu-central-1/proxied/nodes/pool-general/5f3869f071307c44e093abae60f2e6dbd3d03465866caf3e102e18201c37e7ee.ign",
                   "verification": {"hash": "sha256-5f3869f071307c44e093abae60f2e6dbd3d03465866caf3e102e18201c37e7ee"}},
                  {"source": "s3://${AssetBucket}/kube-aws/eu-central-1/proxied/credentials/worker/${WorkerCredentialsVersion}.ign",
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
        - {Key: "kube-aws:cluster", PropagateAtLaunch: true, Value: proxied}
        - {Key: "kube-aws:role", PropagateAtLaunch: true, Value: worker}
        - {Key: "kube-aws:group", PropagateAtLaunch: true, Value: pool-general}
        - {Key: kubernetes.io/cluster/proxied, PropagateAtLaunch: true, Value: owned}
        - {Key: "kube-aws:healing", PropagateAtLaunch: false, Value: after=600 boot=900}
        - {Key: "kube-aws:rolling", PropagateAtLaunch: false, Value: least=1 signal=900 drain=600 balancers=120 force=false}
      VPCZoneIdentifier:
        - subnet-0123456789abcdef0
      InstanceLifecyclePolicy:
        RetentionTriggers:
          TerminateHookAbandon: retain

Outputs:
  VpcId:
    Description: The VPC
    Value: vpc-0123456789abcdef0
  SubnetInsideId:
    Description: Subnet inside
    Value: subnet-0123456789abcdef0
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
  PoolGeneralGroupName:
    Description: The Auto Scaling group of pool-general
    Value: !Ref PoolGeneralGroup

Metadata:
  KubeAws:
    FormatVersion: 1
    Revision: 3
    ClusterName: proxied
    Region: eu-central-1
    KubernetesVersion: v1.36.3
    EtcdVersion: v3.6.12
    PodCIDR: 10.2.0.0/16
    ServiceCIDR: 10.3.0.0/24
    DnsServiceIP: "10.3.0.10"
    NetworkPlugin: flannel
    AssetPrefix: kube-aws/eu-central-1/proxied
    ApiNames:
      - "10.3.0.1"
      - "127.0.0.1"
      - api.proxied.internal
      - kubernetes
      - kubernetes.default
      - kubernetes.default.svc
      - kubernetes.default.svc.cluster.local
      - localhost
    ExistingVpc: vpc-0123456789abcdef0
    ExistingSubnets:
      subnet-0123456789abcdef0: eu-central-1a
    Groups:
      - Name: etcd-0
        Role: etcd
        Resource: Etcd0Group
        LaunchTemplate: Etcd0LaunchTemplate
        OS: flatcar
        Channel: stable
        Architecture: amd64
        FixedSize: true
        ConfigHash: "02c3b729066435ff1bf7a537094558148075f652b2c0462a36b28b813d0a4916"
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
        ConfigHash: "6b714ef2580cd4b812da3921bcef5ebc2bc3a3e8e6a243d18b1a4a4929863761"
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
        ConfigHash: "5f3869f071307c44e093abae60f2e6dbd3d03465866caf3e102e18201c37e7ee"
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
    Pools:
      pool-general: general
    Members:
      - Group: etcd-0
        Volume: Etcd0Volume
        Interface: Etcd0Interface
    Endpoints:
      - Name: internal
        LoadBalancer: ApiInternalLoadBalancer
    RegistryLogins:
      - registry.corp.example.com:8443
    Addons:
      Hash: "3153d40b4058fac2f7aaae7e4ab370ec1f269e5fc2f7c848795edbe76ee314d8"
      Wait: AddonsWaitaf5cbd2a0a09
    DefaultKey: alias/kube-aws
