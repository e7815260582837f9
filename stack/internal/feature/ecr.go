package feature

import (
	"path"
	"strings"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/nodepath"
	"kube-aws/stack/internal/policy"
)

// ecr lets every kubelet pull from ECR with its node's role. The pod network may need the login without addons.ecr,
// and then brings narrower statements of its own.
func ecr(c *config.Cluster) Feature {
	if !c.LogsInToECR() {
		return Feature{}
	}
	setting, statements := "kubernetes.networking", []policy.Statement(nil)
	if c.Addons.ECR.Enabled {
		// Images often live in another account or region.
		setting, statements = "addons.ecr", pullStatements("arn:${AWS::Partition}:ecr:*:*:repository/*")
	}
	node := Node{
		Settings: []string{setting},
		Layers:   []string{"ecr"},
		Flags: ProgramFlags{Kubelet: {
			"image-credential-provider-bin-dir": path.Clean(nodepath.Programs),
			"image-credential-provider-config":  nodepath.Kubernetes + "credential-providers.yaml",
		}},
	}
	return Feature{
		Node:       onRoles(node, stack.Controller, stack.Worker),
		Statements: Statements{stack.Controller: statements, stack.Worker: statements},
	}
}

func pullStatements(repositories ...string) []policy.Statement {
	pull := actions("ecr", "BatchCheckLayerAvailability", "BatchGetImage", "GetDownloadUrlForLayer")
	return []policy.Statement{
		policy.Allow("EcrLogin", actions("ecr", "GetAuthorizationToken"), "*"),
		policy.Allow("EcrPull", pull, repositories...),
	}
}

// repositoryARNs takes references such as ACCOUNT.dkr.ecr.REGION.amazonaws.com/REPOSITORY:TAG.
func repositoryARNs(references []string) (arns []string) {
	for _, reference := range references {
		host, below, _ := strings.Cut(reference, "/")
		tagged, _, _ := strings.Cut(below, "@")
		repository, _, _ := strings.Cut(tagged, ":")
		labels := strings.Split(host, ".")
		arns = append(arns, "arn:${AWS::Partition}:ecr:"+labels[3]+":"+labels[0]+":repository/"+repository)
	}
	return arns
}

// ecrPauseImage logs containerd in to ECR. It pulls the pause image by itself, without the kubelet's login.
func ecrPauseImage(c *config.Cluster) Feature {
	pause := c.Image("pause", c.KubernetesVersion)
	switch {
	case c.PullsPauseFromECR():
		node := Node{
			Settings:  []string{"addons.ecr", "images"},
			Layers:    []string{"registry-logins"},
			Variables: map[string]string{nodepath.ECRPauseImageVar: pause},
		}
		return Feature{Node: onRoles(node, stack.Controller, stack.Worker)}
	case strings.Contains(pause, ".dkr.ecr."):
		warning := "nodes have no login for " + pause + ", so no pod would start; " +
			"switch on addons.ecr, or set images.overrides.pause to an image that needs none"
		return Feature{Warnings: []string{warning}}
	}
	return Feature{}
}
