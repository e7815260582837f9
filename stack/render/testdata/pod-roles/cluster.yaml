# IAM on both sides: roles that log in, and roles for pods.
clusterName: roles
region: us-west-2
accountId: "123456789012"
availabilityZone: us-west-2a
amiId: ami-0123456789abcdef0
kubernetesVersion: v1.36.3
kubernetes:
  oidc: {enabled: true, issuerUrl: "https://login.example.com", clientId: kubernetes, groupsClaim: groups, groupsPrefix: "oidc:"}
  iamLogin:
    enabled: true
    issuerUrl: https://example.tokens.sts.global.api.aws
    roles:
      - {arn: "arn:aws:iam::123456789012:role/platform", groups: ["system:masters"]}
      - {arn: "arn:aws:iam::123456789012:role/teams/shop", groups: [shop, viewers]}
  podRoles:
    - namespace: shop
      serviceAccount: reports
      role:
        statements: [{actions: ["s3:GetObject"], resources: ["arn:aws:s3:::shop-reports/*"]}]
    - namespace: monitoring
      serviceAccount: exporter
      role:
        managedPolicies: [{arn: "arn:aws:iam::aws:policy/CloudWatchReadOnlyAccess"}]
    - {namespace: shop, serviceAccount: billing, roleArn: "arn:aws:iam::123456789012:role/billing"}
    - namespace: pr-*
      serviceAccount: web
      role:
        statements:
          - sid: OwnFolder
            actions: ["s3:ListBucket"]
            resources: ["arn:aws:s3:::shop-previews"]
            conditions:
              StringLike: {s3:prefix: ["", "${aws:userid}/*"]}
              NumericLessThanEquals: {s3:max-keys: 100}
              Null: {aws:SourceVpc: false}
          - effect: Deny
            notActions: ["s3:Get*", "s3:List*"]
            notResources: ["arn:aws:s3:::shop-previews/${aws:userid}/*"]
worker:
  nodePools:
    - {name: general, count: 2}
