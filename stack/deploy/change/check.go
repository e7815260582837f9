package change

import (
	"context"
	"slices"

	"kube-aws/stack"
	"kube-aws/stack/condition"
	"kube-aws/stack/deploy"
	"kube-aws/stack/deploy/internal/awsapi"
	"kube-aws/stack/deploy/internal/preflight"
	"kube-aws/stack/plan"
)

// CheckRendered makes the read-only checks of the account for the rendered files, and returns what would fail a
// deployment. The stack may be nil. With a kubeconfig, it checks the running cluster too.
func CheckRendered(
	ctx context.Context, c *deploy.Client, s *deploy.Stack, kubeconfig []byte,
) (problems []string, err error) {
	problems, err = runPreflight(ctx, c, s, preflight.Deployment{
		Template: c.Rendered()[stack.TemplateFile], Metadata: c.Metadata(), Parameters: parametersOf(s),
	})
	if err != nil || s == nil || kubeconfig == nil {
		return problems, err
	}
	groups, err := c.Groups(ctx, s)
	if err != nil {
		return problems, err
	}
	return problems, checkCluster(ctx, c, s, kubeconfig, anyMayGo(groups))
}

// Check is CheckRendered for what this change deploys. It asks the cluster only if nodes will go,
// and returns an error for a disruption budget that would block a drain for ever.
func (ch *Change) Check(ctx context.Context, kubeconfig []byte) (problems []string, err error) {
	after := ch.deployment()
	problems, err = runPreflight(ctx, ch.client, ch.stack, after)
	if err != nil || ch.stack == nil || kubeconfig == nil || !ch.EndsNodes() {
		return problems, err
	}
	fates, err := plannedFates(ch.Plan, ch.Groups, after)
	if err != nil {
		return problems, err
	}
	return problems, checkCluster(ctx, ch.client, ch.stack, kubeconfig, fates)
}

// EndsNodes reports whether the change may take running nodes away.
func (ch *Change) EndsNodes() bool {
	return slices.ContainsFunc(ch.Plan.Groups, func(g plan.Group) bool {
		return g.Action != plan.Keep && g.Action != plan.Create
	})
}

// CheckImages warns of deployed images that are gone, or soon will be, and returns them.
func CheckImages(ctx context.Context, c *deploy.Client, s *deploy.Stack) []preflight.ImageEnd {
	ends, err := preflight.ImageEnds(ctx, c.AWS, deploymentOf(s))
	if err != nil && ctx.Err() == nil {
		c.Log.Warnf("could not check the images: %s", awsapi.Brief(err))
	}
	for _, end := range ends {
		c.Log.Warnf("%s %s", end.Finding, condition.ImageDaysLeft.Remedy)
	}
	return ends
}

func runPreflight(
	ctx context.Context, c *deploy.Client, s *deploy.Stack, deployment preflight.Deployment,
) ([]string, error) {
	problems, warnings, err := preflight.Run(ctx, c.AWS, subjectOf(c, s, deployment))
	for _, warning := range warnings {
		c.Log.Warnf("%s", warning)
	}
	return problems, err
}

// subjectOf takes a nil stack for a create.
func subjectOf(c *deploy.Client, s *deploy.Stack, deployment preflight.Deployment) preflight.Subject {
	subject := preflight.Subject{Deployment: deployment}
	if s != nil || deployment.Metadata.AssetBucket != "" {
		subject.Bucket, _ = c.Place(s)
	}
	if s == nil {
		return subject
	}
	subject.Deployed, subject.DeployedVPC = deploymentOf(s), s.Output(stack.VPCOutput)
	subject.PhysicalIDs = func(ctx context.Context) (map[string]string, error) { return physicalIDs(ctx, c, s) }
	subject.Nodes = func(ctx context.Context) (map[string][]string, error) {
		groups, err := c.Groups(ctx, s)
		nodes := map[string][]string{}
		for _, group := range groups {
			nodes[group.Name] = group.Staying()
		}
		return nodes, err
	}
	return subject
}

func (ch *Change) deployment() preflight.Deployment {
	return preflight.Deployment{
		Template: ch.after.Rendered[stack.TemplateFile], Metadata: ch.meta, Parameters: ch.after.Parameters,
	}
}

func deploymentOf(s *deploy.Stack) preflight.Deployment {
	return preflight.Deployment{Template: s.Template, Metadata: s.Metadata, Parameters: s.Parameters}
}
