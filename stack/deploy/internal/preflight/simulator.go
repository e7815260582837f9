package preflight

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"kube-aws/core/shared/vpccni"
	"kube-aws/stack"
	"kube-aws/stack/condition"
)

// Made-up instance ids for the simulation: the node itself, and any other.
const (
	someInstance    = "i-0123456789abcdef0"
	anotherInstance = "i-0fedcba9876543210"
)

// simulator asks IAM's policy simulator what a node with a role may do.
type simulator struct {
	client   *iam.Client
	role     types.Role
	bucket   string
	template template
}

func (s simulator) objectARN(key string) string {
	parsed, _ := arn.Parse(aws.ToString(s.role.Arn)) // IAM returned it, so it is valid
	return "arn:" + parsed.Partition + ":s3:::" + s.bucket + "/" + key
}

// resourceARN makes up the parts of a group's or a key's ARN that AWS chooses.
func (s simulator) resourceARN(wanted grant) string {
	parsed, _ := arn.Parse(aws.ToString(s.role.Arn)) // IAM returned it, so it is valid
	switch {
	case wanted.viaS3:
		parsed.Service, parsed.Region, parsed.Resource = "kms", s.template.meta.Region, "key/ID"
		return cmp.Or(s.template.meta.KMSKeyARN, parsed.String())
	case wanted.key != "":
		return s.objectARN(wanted.key)
	case wanted.ec2Resource != "":
		parsed.Service, parsed.Region, parsed.Resource = "ec2", s.template.meta.Region, wanted.ec2Resource
		return parsed.String()
	case wanted.group.Name == "":
		return "*"
	}
	parsed.Service, parsed.Region = "autoscaling", s.template.meta.Region
	parsed.Resource = fmt.Sprintf("autoScalingGroup:ID:autoScalingGroupName/%s-%s-ID",
		s.template.meta.ClusterName, wanted.group.Resource)
	return parsed.String()
}

// decision is the result of a simulation. unknown names the condition keys that only a real request has.
type decision struct {
	denied  []string // actions
	unknown []string
}

// simulate asks IAM whether someInstance may use a grant on the resource that belongs to the given instance.
func (s simulator) simulate(ctx context.Context, wanted grant, instance string) (decision, error) {
	userID := func(instance string) string { return aws.ToString(s.role.RoleId) + ":" + instance }
	known := func(key, value string) types.ContextEntry {
		return types.ContextEntry{
			ContextKeyName: &key, ContextKeyType: types.ContextKeyTypeEnumString, ContextKeyValues: []string{value},
		}
	}
	keys := []types.ContextEntry{
		known("aws:userid", userID(someInstance)), known("aws:RequestedRegion", s.template.meta.Region),
		known("cloudwatch:namespace", condition.Namespace),
	}
	if wanted.viaS3 {
		keys = append(keys, known("kms:ViaService", "s3."+s.template.meta.Region+".amazonaws.com"),
			known("kms:EncryptionContext:aws:s3:arn", s.objectARN(wanted.key)))
	}
	if wanted.ec2Resource != "" {
		cluster := s.template.meta.ClusterName
		keys = append(keys,
			known("aws:RequestTag/"+vpccni.ClusterTag, cluster), known("aws:ResourceTag/"+vpccni.ClusterTag, cluster))
	}
	for _, key := range []string{stack.ClusterTag, stack.RoleTag, stack.GroupTag} {
		if value := tagsOf(s.template.resources[wanted.group.Resource])[key]; value != "" {
			keys = append(keys, known("autoscaling:ResourceTag/"+key, value), known("aws:ResourceTag/"+key, value))
		}
	}
	out, err := s.client.SimulatePrincipalPolicy(ctx, &iam.SimulatePrincipalPolicyInput{
		PolicySourceArn: s.role.Arn, ActionNames: wanted.actions, ContextEntries: keys,
		ResourceArns: []string{strings.ReplaceAll(s.resourceARN(wanted), userIDVariable, userID(instance))},
	})
	if err != nil {
		return decision{}, err
	}
	var d decision
	for _, result := range out.EvaluationResults {
		if result.EvalDecision == types.PolicyEvaluationDecisionTypeAllowed {
			continue
		}
		d.denied = append(d.denied, aws.ToString(result.EvalActionName))
		d.unknown = append(d.unknown, result.MissingContextValues...)
		for _, specific := range result.ResourceSpecificResults {
			d.unknown = append(d.unknown, specific.MissingContextValues...)
		}
		// The simulator does not say which keys an organisation's policies lacked.
		organisation := result.OrganizationsDecisionDetail
		if organisation != nil && !organisation.AllowedByOrganizations {
			d.unknown = append(d.unknown, "your organisation's policies")
		}
	}
	d.unknown = distinct(d.unknown)
	return d, nil
}
