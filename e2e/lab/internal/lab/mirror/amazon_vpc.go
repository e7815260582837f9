package mirror

import (
	"slices"
	"strings"

	"kube-aws/e2e/lab/internal/lab/parts"
)

// amazonVPCImages are laid out as the Dockerfiles of Amazon's pod network do it.
// The init image lacks the standard CNI plugins, which nodes download themselves.
func amazonVPCImages(firewall []entry) []image {
	in := func(dir, name string) entry {
		return entry{name: dir + "/" + name, link: parts.InContainer.AmazonVPC(name)}
	}
	agent := append(slices.Clip(firewall), entry{name: "tmp/"})
	for name := range strings.FieldsSeq("aws-k8s-agent aws-cni egress-cni grpc-health-probe " +
		"10-aws.conflist eni-max-pods.txt") {
		agent = append(agent, in("app", name))
	}
	return []image{
		{name: "amazon-k8s-cni", base: agent, program: in("app", "aws-vpc-cni"), workingDir: "/app"},
		{name: "amazon-k8s-cni-init", program: in("init", "aws-vpc-cni-init"), workingDir: "/init"},
	}
}
