package parts

import (
	"context"
	"path/filepath"
)

const amazonVPC = "github.com/aws/amazon-vpc-cni-k8s"

// AmazonVPC is a program or a file of Amazon's pod network.
func (c Cache) AmazonVPC(name string) string { return c.Path("amazon-vpc", name) }

// InstallAmazonVPC builds Amazon's pod network, under the names that its Makefile gives the programs.
func (c Cache) InstallAmazonVPC(ctx context.Context, repository string) error {
	const commands = amazonVPC + "/cmd/"
	m := module{dir: "amazon-vpc", into: "amazon-vpc", finish: addAmazonVPCFiles, programs: []program{
		{"aws-k8s-agent", commands + "aws-k8s-agent"},
		{"aws-vpc-cni", commands + "aws-vpc-cni"},
		{"aws-vpc-cni-init", commands + "aws-vpc-cni-init"},
		{"aws-cni", commands + "routed-eni-cni-plugin"},
		{"egress-cni", commands + "egress-cni-plugin"},
		{"grpc-health-probe", commands + "grpc-health-probe"},
	}}
	return c.locked(ctx, func() error { return c.buildModule(ctx, filepath.Join(repository, "e2e", "tools"), m) })
}

func addAmazonVPCFiles(ctx context.Context, module, dir string) error {
	return inSource(ctx, amazonVPC, module, dir,
		`cp --no-preserve=mode misc/10-aws.conflist misc/eni-max-pods.txt "$0"`)
}
