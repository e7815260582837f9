package feature

import (
	"cmp"
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation/iam"
	"github.com/awslabs/goformation/v7/cloudformation/s3"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/fn"
	"kube-aws/stack/internal/policy"
)

const (
	providerID = "ServiceAccountProvider"
	// amazonRootCA1 is that certificate's SHA-1. IAM uses a thumbprint only for a host whose CA it does not trust.
	// Without a thumbprint, IAM would read the issuer's documents before they exist, and could not update the provider.
	amazonRootCA1 = "8da7f965ec5efc37910f1c6e59fdc1cc6a6ede16"
)

// issuer makes IAM trust the tokens of service accounts. The issuer is the user's serviceAccountIssuer, or else a
// bucket that the stack makes for podRoles.
func issuer(c *config.Cluster) Feature {
	url, bucket := c.PublicIssuer(), c.IssuerBucket()
	if url == "" {
		return Feature{}
	}
	node := Node{
		Settings: []string{"kubernetes.serviceAccountIssuer"},
		Flags:    ProgramFlags{APIServer: {"service-account-issuer": url}},
	}
	f := Feature{Resources: func(t Template) { addProvider(t, url, bucket) }}
	if bucket != "" {
		node.Settings = []string{"kubernetes.podRoles"}
		node.Layers = []string{"issuer"}
		node.Variables = map[string]string{"ISSUER_BUCKET": bucket}
		publish := policy.Allow("PublishIssuer", actions("s3", "PutObject"), issuerDocuments(bucket)...)
		f.Statements = Statements{stack.Controller: {publish}}
		f.BeforeControllers = []string{providerID}
		f.Describe = func(meta *stack.Metadata) { meta.IssuerBucket = bucket }
	}
	f.Node = onRoles(node, stack.Controller)
	return f
}

func addProvider(t Template, url, bucket string) {
	provider := &iam.OIDCProvider{
		Url: &url, ClientIdList: []string{stack.STSAudience}, ThumbprintList: []string{amazonRootCA1},
	}
	if bucket != "" {
		addIssuerBucket(t, bucket)
		// IAM must never trust the address of a bucket that is someone else's.
		provider.AWSCloudFormationDependsOn = []string{stack.IssuerPolicyResource}
	}
	t.Add(providerID, "Lets IAM roles trust the cluster's service accounts.", provider)
	t.Output(providerID+"Arn", "The identity provider for service accounts' roles", fn.Ref(providerID))
}

func addIssuerBucket(t Template, name string) {
	const comment = "Holds two public documents, which controllers write. It stays, or anyone could take its name."
	t.Add(stack.IssuerBucketResource, comment, &s3.Bucket{
		BucketName: &name,
		PublicAccessBlockConfiguration: &s3.Bucket_PublicAccessBlockConfiguration{
			BlockPublicAcls: new(true), IgnorePublicAcls: new(true),
			BlockPublicPolicy: new(false), RestrictPublicBuckets: new(false),
		},
		AWSCloudFormationDeletionPolicy: "Retain", AWSCloudFormationUpdateReplacePolicy: "Retain",
	})
	read := policy.AllowPrincipal(policy.Principal{Name: "*"}, "s3:GetObject", issuerDocuments(name)...)
	t.Add(stack.IssuerPolicyResource, "STS reads them with no credentials.", &s3.BucketPolicy{
		Bucket: fn.Ref(stack.IssuerBucketResource), PolicyDocument: policy.ForTemplate(read),
	})
}

func issuerDocuments(bucket string) (arns []string) {
	for _, key := range stack.IssuerDocuments() {
		arns = append(arns, "arn:${AWS::Partition}:s3:::"+bucket+"/"+key)
	}
	return arns
}

// podRoles makes a role for each service account, and an admission policy that hands it to the account's pods.
func podRoles(c *config.Cluster) Feature {
	if len(c.Kubernetes.PodRoles) == 0 {
		return Feature{}
	}
	byID := func(a, b config.PodRole) int { return cmp.Compare(podRoleID(a), podRoleID(b)) }
	return Feature{
		Manifests: []Manifest{{Name: "01-pod-roles.yaml", Settings: []string{"kubernetes.podRoles"}}},
		Resources: func(t Template) {
			for _, p := range slices.SortedFunc(slices.Values(c.Kubernetes.PodRoles), byID) {
				if p.RoleARN == "" {
					addPodRole(t, c, p)
				}
			}
		},
	}
}

func addPodRole(t Template, c *config.Cluster, p config.PodRole) {
	host := strings.TrimPrefix(c.PublicIssuer(), "https://")
	provider := policy.Principal{Kind: "Federated", Name: fn.Ref(providerID)}
	// A wildcard cannot reach past the namespace, because no name in a token's subject has a colon.
	subjectIs := "StringEquals"
	if p.ServesPattern() {
		subjectIs = "StringLike"
	}
	trust := policy.AllowPrincipal(provider, "sts:AssumeRoleWithWebIdentity").
		When("StringEquals", host+":aud", stack.STSAudience).
		When(subjectIs, host+":sub", "system:serviceaccount:"+p.Namespace+":"+p.ServiceAccount)
	role := t.NewRole(p.Role)
	role.RoleName = new(c.PodRoleName(p))
	role.AssumeRolePolicyDocument = policy.ForTemplate(trust)
	t.Add(podRoleID(p), "For the service account "+p.Namespace+"/"+p.ServiceAccount+".", role)
}

func podRoleID(p config.PodRole) string {
	return hashedID(stack.PodRolePrefix, p.Namespace+"/"+p.ServiceAccount)
}
