package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"golang.org/x/mod/semver"

	"kube-aws/core/internal/document"
	"kube-aws/core/shared/regions"
)

// PodRoles lists the service accounts whose pods have an IAM role.
type PodRoles []PodRole

// PodRole gives the pods of one service account an IAM role.
type PodRole struct {
	Namespace      string `yaml:"namespace" required:"true" format:"namespaces" doc:"The service account's namespace, or a pattern such as pr-*, in which * stands for any characters."`
	ServiceAccount string `yaml:"serviceAccount" required:"true" format:"objectName" doc:"The service account's name. Your own chart or manifest must create it."`
	Role           Role   `yaml:"role" doc:"The IAM role that the stack makes for the service account. By default it is named after the cluster and the service account."`
	RoleARN        string `yaml:"roleArn" format:"role" doc:"An existing IAM role to use in place of role. You write its trust policy yourself."`
}

// PodRoleName returns the name of the role that the stack makes.
// Pods are told the role's ARN, so CloudFormation cannot be left to choose the name.
func (c *Cluster) PodRoleName(p PodRole) string {
	readable := c.ClusterName + "-" + strings.ReplaceAll(p.Namespace, "*", "any") + "-" + p.ServiceAccount
	hash := sha256.Sum256([]byte(c.Region + "/" + c.ClusterName + "/" + p.Namespace + "/" + p.ServiceAccount))
	return cmp.Or(p.Role.Name, fmt.Sprintf("%.55s-%.4x", readable, hash))
}

// PodRoleARN returns the role that a service account's pods assume.
func (c *Cluster) PodRoleARN(p PodRole) string {
	return cmp.Or(p.RoleARN, "arn:"+regions.Partition(c.Region)+":iam::"+c.AccountID+":role/"+c.PodRoleName(p))
}

// IssuerBucket returns the bucket in which the stack hosts the issuer's documents, or "" if it hosts none.
func (c *Cluster) IssuerBucket() string {
	if len(c.Kubernetes.PodRoles) == 0 || c.Kubernetes.ServiceAccountIssuer != "" {
		return ""
	}
	return fmt.Sprintf("kube-aws-issuer-%s-%.8x", c.AccountID, sha256.Sum256([]byte(c.Region+"/"+c.ClusterName)))
}

// PublicIssuer returns the URL at which IAM finds the keys of service accounts' tokens, or "" if there is none.
func (c *Cluster) PublicIssuer() string {
	bucket := c.IssuerBucket()
	if bucket == "" {
		return c.Kubernetes.ServiceAccountIssuer
	}
	return "https://" + bucket + ".s3." + c.Region + "." + regions.Domain(c.Region)
}

// maxPodRoles keeps the admission policy's table within the length of one expression.
const maxPodRoles = 100

func (roles PodRoles) check(c *Cluster, s *source, at string) {
	const byHand = "their roles by hand, as docs/pod-roles.md shows"
	version := c.KubernetesVersion
	switch {
	case len(roles) == 0:
	case len(roles) > maxPodRoles:
		s.errorf(at, "%d are too many; keep to %d, and give the rest "+byHand, len(roles), maxPodRoles)
	case semver.IsValid(version) && semver.Compare(semver.MajorMinor(version), "v1.36") < 0:
		s.errorf(at, "this needs the MutatingAdmissionPolicy of Kubernetes 1.36, and the cluster runs %s; "+
			"upgrade, or give pods "+byHand, version)
	case regions.Partition(c.Region) == "":
		s.errorf(at, "kube-aws does not know the ARNs and addresses of %s; give pods "+byHand, c.Region)
	case c.AccountID == "" && !s.failed["accountId"]:
		s.errorf(at, "the roles' ARNs and the issuer's address hold the account's id; set accountId at the top level")
	}
	seen := map[string]bool{}
	for i, p := range roles {
		if seen[p.account()] {
			s.errorf(document.Index(at, i)+".serviceAccount",
				"%s is listed twice, and a pod has one role; join the two entries", p.account())
		}
		seen[p.account()] = true
	}
	roles.checkPatterns(s, at)
}

func (p *PodRole) account() string { return p.Namespace + "/" + p.ServiceAccount }

func (p *PodRole) check(c *Cluster, s *source, at string) {
	switch {
	case p.RoleARN != "" && !p.Role.isEmpty():
		s.errorf(at+".roleArn", "the stack does not change an existing role; remove either this or role")
	case p.RoleARN == "" && p.Role.isEmpty():
		s.errorf(at, "this gives %s nothing; add role.managedPolicies, role.statements, role.policyFiles or roleArn",
			p.account())
	}
	checkARN(c, s, at+".roleArn", p.RoleARN)
}
