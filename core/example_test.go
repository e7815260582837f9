package core_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"kube-aws/core"
	"kube-aws/core/config"
	"kube-aws/credentials"
	"kube-aws/stack/plan"
)

const settings = `
clusterName: demo
region: us-west-2
availabilityZone: us-west-2a
worker:
  nodePools:
    - name: general
`

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func temporaryFolder() (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "cluster")
	check(err)
	return dir, func() { check(os.RemoveAll(dir)) }
}

// A program writes a folder that `kube-aws up` deploys, from a config that it has changed.
func Example() {
	ctx := context.Background()
	dir, remove := temporaryFolder()
	defer remove()

	cluster, _, err := config.Parse("settings", []byte(settings))
	check(err)
	cluster.Worker.NodePools[0].InstanceType = "m6i.xlarge"

	folder := core.Folder{Dir: dir, Config: cluster}
	_, err = folder.RenderCredentials(ctx, credentials.Options{GenerateCA: true})
	check(err)
	result, err := folder.RenderStack(ctx, core.RenderOptions{})
	check(err)
	for _, group := range result.Plan.Groups {
		fmt.Println(group.Action, group.Name)
	}
	core.Run(ctx, []string{"kube-aws", "validate", "--dir", dir}, nil, os.Stdout, os.Stderr)
	// Output:
	// create etcd-0
	// create controller
	// create pool-general
	// Validation passed.
}

func ExampleFolder_RenderStack() {
	ctx := context.Background()
	dir, remove := temporaryFolder()
	defer remove()
	check(os.WriteFile(filepath.Join(dir, "cluster.yaml"), []byte(settings), 0o644))
	folder := core.Folder{Dir: dir}

	_, err := folder.RenderStack(ctx, core.RenderOptions{Check: true})
	fmt.Println("out of date:", errors.Is(err, core.ErrOutOfDate))
	for range 2 {
		result, err := folder.RenderStack(ctx, core.RenderOptions{})
		check(err)
		fmt.Println("written:", result.Written)
	}
	// Output:
	// out of date: true
	// written: true
	// written: false
}

// The guard judges two renders with no AWS account.
func ExampleFolder_Diff() {
	ctx := context.Background()
	dir, remove := temporaryFolder()
	defer remove()
	render := func(name, text string) core.Folder {
		cluster, _, err := config.Parse(name, []byte(text))
		check(err)
		folder := core.Folder{Dir: filepath.Join(dir, name), Config: cluster}
		_, err = folder.RenderStack(ctx, core.RenderOptions{})
		check(err)
		return folder
	}
	before, after := render("before", settings), render("after", settings+"podCIDR: 10.8.0.0/16\n")

	p, err := after.Diff(ctx, core.DiffOptions{Against: before.Dir})
	check(err)
	fmt.Println("refused:", p.Refused(), "because of", p.Refusals[0].Setting)
	// Output: refused: true because of podCIDR
}

// reviewer prints plans. Unattended supplies the other methods.
type reviewer struct{ core.Unattended }

func (reviewer) Review(p *plan.Plan) error {
	fmt.Printf("%s in %s has %d groups\n", p.Cluster, p.Region, len(p.Groups))
	return nil
}

func ExampleOperator() {
	dir, remove := temporaryFolder()
	defer remove()
	check(os.WriteFile(filepath.Join(dir, "cluster.yaml"), []byte(settings), 0o644))

	_, err := core.Folder{Dir: dir, Operator: reviewer{}}.RenderStack(context.Background(), core.RenderOptions{})
	check(err)
	// Output: demo in us-west-2 has 3 groups
}
