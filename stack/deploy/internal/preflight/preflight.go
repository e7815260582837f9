// Package preflight checks that the account has what a template names, and room for what it makes. It changes nothing.
package preflight

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/assets"
	"kube-aws/stack/deploy/internal/awsapi"
)

// Deployment is a template with its parameters, as far as they are known.
type Deployment struct {
	Template   []byte
	Metadata   *stack.Metadata
	Parameters map[string]string
}

// Subject is a deployment that is about to happen.
type Subject struct {
	Deployment
	Bucket *assets.Bucket // nil if up is to make it
	// Deployed and DeployedVPC are empty if there is no stack yet.
	Deployed    Deployment
	DeployedVPC string
	// PhysicalIDs returns the ids of the stack's resources, by logical id. It is nil if there is no stack yet.
	PhysicalIDs func(context.Context) (map[string]string, error)
	// Nodes returns the ids of each group's instances, without those that are leaving. It too needs a stack.
	Nodes func(context.Context) (map[string][]string, error)
}

// checker is what every check is given. Its methods are the checks, which run at the same time.
type checker struct {
	Subject
	findings
	template template
	session  *awsapi.Session
	ec2      *ec2.Client
}

// findings collects the checks' results, and is safe for concurrent use.
type findings struct {
	lock               sync.Mutex
	problems, warnings []string
}

// Run makes all checks at once. A problem would fail the deployment. A check
// that cannot be made, for want of permission or otherwise, is a warning.
func Run(ctx context.Context, session *awsapi.Session, subject Subject) (problems, warnings []string, err error) {
	return run(ctx, session, subject, checks{
		"the account":                      (*checker).account,
		"IAM login":                        (*checker).login,
		"alerts.topicArn":                  (*checker).alertsTopic,
		"the bucket":                       (*checker).bucket,
		"the KMS keys":                     (*checker).keys,
		"the default key for EBS":          (*checker).defaultEBSKey,
		"the hosted zones":                 (*checker).hostedZones,
		"the existing DNS records":         (*checker).freeNames,
		"the images":                       (*checker).images,
		"the instance types":               (*checker).instanceTypes,
		"each zone's instance types":       (*checker).offerings,
		"the instance profiles":            (*checker).ownProfiles,
		"the key pairs":                    (*checker).keyPairs,
		"the zones":                        (*checker).zones,
		"the VPC":                          (*checker).vpcAttributes,
		"the VPC's ranges and DNS servers": (*checker).existingVPC,
		"the subnets":                      (*checker).subnets,
		"the new subnets' ranges":          (*checker).freeRanges,
		"the addresses for pods":           (*checker).podRoom,
		"the VPC's endpoints":              (*checker).existingEndpoints,
		"the endpoints' services":          (*checker).endpointServices,
		"the quota of Elastic IPs":         (*checker).addressQuota,
		"the quota of VPCs":                (*checker).vpcQuota,
	})
}

// checks are named by what they look at.
type checks map[string]func(*checker, context.Context) error

func run(
	ctx context.Context, session *awsapi.Session, subject Subject, all checks,
) (problems, warnings []string, err error) {
	t := template{meta: subject.Metadata}
	if t.resources, err = subject.read(); err != nil {
		return nil, nil, err
	}
	if t.deployed, err = subject.Deployed.read(); err != nil {
		return nil, nil, err
	}
	c := &checker{Subject: subject, template: t, session: session, ec2: ec2.NewFromConfig(session.Config)}
	var running sync.WaitGroup
	for what, check := range all {
		running.Go(func() {
			if err := check(c, ctx); err != nil {
				c.warn("could not check %s: %s", what, awsapi.Brief(err))
			}
		})
	}
	running.Wait()
	slices.Sort(c.problems)
	slices.Sort(c.warnings)
	return slices.Compact(c.problems), slices.Compact(c.warnings), ctx.Err()
}

func (f *findings) problem(format string, args ...any) { f.add(&f.problems, format, args) }
func (f *findings) warn(format string, args ...any)    { f.add(&f.warnings, format, args) }

func (f *findings) add(list *[]string, format string, args []any) {
	f.lock.Lock()
	defer f.lock.Unlock()
	*list = append(*list, fmt.Sprintf(format, args...))
}
