// Package cleanup destroys a cluster, and prunes its bucket.
package cleanup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"kube-aws/stack"
	"kube-aws/stack/deploy"
	"kube-aws/stack/deploy/etcd"
	"kube-aws/stack/deploy/internal/assets"
	"kube-aws/stack/deploy/internal/awsapi"
	"kube-aws/stack/deploy/internal/leftovers"
	"kube-aws/stack/deploy/internal/reencrypt"
	"kube-aws/stack/deploy/internal/stacks"
)

// DestroyOptions name the things to delete that would otherwise stay.
type DestroyOptions struct{ Snapshots, Volumes bool }

// Teardown is a destroy that has been worked out and not yet run.
type Teardown struct {
	// Goes and Stays describe things, a line each. Goes is empty if there is nothing left to destroy.
	Goes, Stays []string

	client    *deploy.Client
	options   DestroyOptions
	stack     *deploy.Stack // nil if it is gone or was never executed
	described *types.Stack  // nil if it is gone
	cluster   leftovers.Cluster
	// keyObjects name the objects that hold the Secrets keys which snapshots need.
	keyObjects []string
	// credentials is the listing of credentials and summaries from which keyObjects were chosen.
	credentials []assets.Object
}

// PlanDestroy works out what a destroy would delete, including what an earlier one left. It changes nothing.
func PlanDestroy(ctx context.Context, c *deploy.Client, options DestroyOptions) (*Teardown, error) {
	t := &Teardown{client: c, options: options, cluster: leftovers.OfStack(c.AWS, c.Metadata(), nil)}
	if err := t.findStack(ctx); err != nil {
		return nil, err
	}
	for _, find := range t.finders() {
		items, err := find(ctx)
		if err = t.tolerate(err); err != nil {
			return nil, err
		}
		t.Goes = append(t.Goes, describeItems(items)...)
	}
	volumes, err := t.cluster.Volumes(ctx, false)
	if err = t.tolerate(err); err != nil {
		return nil, err
	}
	t.classify(options.Volumes, "--delete-volumes", describeItems(volumes)...)
	return t, t.findObjects(ctx)
}

// tolerate turns a denial into a warning, for permissions that only the clean-up around the stack needs.
func (t *Teardown) tolerate(err error) error {
	if awsapi.Denied(err) {
		t.client.Log.Warnf("%v", err)
		return nil
	}
	return err
}

// classify adds things to Goes, or else to Stays with the flag that would delete them.
func (t *Teardown) classify(goes bool, flag string, things ...string) {
	for _, thing := range things {
		if goes {
			t.Goes = append(t.Goes, thing)
		} else {
			t.Stays = append(t.Stays, thing+"; "+flag+" deletes")
		}
	}
}

func (t *Teardown) findStack(ctx context.Context) (err error) {
	c := t.client
	if t.stack, err = c.Stack(ctx); errors.Is(err, deploy.ErrNoStack) {
		if t.described, err = c.Stacks.Describe(ctx, c.Metadata().ClusterName); t.described != nil {
			t.Goes = append(t.Goes, "stack "+c.String()+", which is still empty")
		}
		return err
	} else if err != nil {
		return err
	}
	if t.stack.Busy() && strings.HasPrefix(t.stack.Status, "UPDATE") {
		return fmt.Errorf("stack %s is %s and cannot be deleted yet. "+
			"Wait until the update has finished, or cancel it with `kube-aws recover`", c, t.stack.Status)
	}
	t.described = &t.stack.Described
	resources, err := c.Stacks.Resources(ctx, t.stack.ID)
	if err != nil {
		return err
	}
	t.Goes = append(t.Goes, fmt.Sprintf("stack %s: %d resources, with all nodes and etcd's volumes", c, len(resources)))
	t.Stays = append(t.Stays, "a last EBS snapshot of each etcd volume, which CloudFormation takes")
	t.cluster = leftovers.OfStack(c.AWS, t.stack.Metadata, resources)
	if vpc := t.stack.Metadata.ExistingVPC; vpc != "" {
		t.Stays = append(t.Stays, "VPC "+vpc+" and whatever else cluster.yaml names by its id")
	}
	holders, err := t.cluster.Holders(ctx, stacks.LiveIDs(resources))
	if len(holders) > 0 {
		c.Log.Warnf("the stack's network cannot go while it has these, which are not the cluster's to delete: %s",
			strings.Join(holders, "; "))
	}
	return t.tolerate(err)
}

// objects lists every version of the cluster's objects: the snapshots with the keys that they need, and the rest.
func (t *Teardown) objects(ctx context.Context) (snapshots, rest []assets.Object, err error) {
	bucket, meta := t.client.Place(t.stack)
	all, err := bucket.Versions(ctx, meta.AssetPrefix+"/")
	if err != nil {
		return nil, nil, err
	}
	if err := t.findKeyObjects(ctx, meta, all); err != nil {
		return nil, nil, err
	}
	for _, object := range all {
		switch {
		case strings.HasPrefix(object.Key, assets.SnapshotPrefix(meta)), slices.Contains(t.keyObjects, object.Key):
			snapshots = append(snapshots, object)
		case meta.FolderOf(object.Key).Lifetime() != stack.NotOurs:
			rest = append(rest, object)
		}
	}
	return snapshots, rest, nil
}

// findKeyObjects works out which objects must stay for the snapshots' sake. It keeps the plan's answer,
// unless the bucket's credentials have changed since, for example while the operator was being asked.
func (t *Teardown) findKeyObjects(ctx context.Context, meta *stack.Metadata, all []assets.Object) error {
	credentials := slices.DeleteFunc(slices.Clone(all), func(object assets.Object) bool {
		folder := meta.FolderOf(object.Key)
		return folder != stack.CredentialsFolder && folder != stack.SummariesFolder
	})
	if t.options.Snapshots || slices.Equal(credentials, t.credentials) {
		return nil
	}
	keyObjects, err := etcd.KeptAfterDestroy(ctx, t.client, t.stack)
	if err == nil {
		t.keyObjects, t.credentials = keyObjects, credentials
	}
	return err
}

func (t *Teardown) findObjects(ctx context.Context) error {
	bucket, meta := t.client.Place(t.stack)
	snapshots, rest, err := t.objects(ctx)
	if len(rest) > 0 {
		folder := bucket.URI(meta.AssetPrefix + "/")
		t.Goes = append(t.Goes, "templates, node configs, any downloads, logs and the nodes' credentials in "+folder)
	}
	if len(snapshots) > 0 {
		folder := bucket.URI(assets.SnapshotPrefix(meta))
		t.classify(t.options.Snapshots, "--delete-snapshots", "etcd's snapshots in "+folder+
			", with the Secrets keys that they and the EBS snapshots need")
	}
	if meta.IssuerBucket != "" {
		t.Stays = append(t.Stays,
			"bucket "+meta.IssuerBucket+", emptied, so that nobody else can take the issuer's address")
	}
	t.Stays = append(t.Stays, "bucket "+bucket.Name, "this folder")
	return t.tolerate(err)
}

// Run destroys the cluster. After a failure, a new PlanDestroy and Run carry on.
func (t *Teardown) Run(ctx context.Context) error {
	if t.described != nil {
		// Protection is lifted first, so that someone who may not lift it deletes no load balancer either.
		err := t.client.Stacks.WhileUnprotected(ctx, t.described, func() error { return t.deleteStack(ctx) })
		if err != nil {
			return err
		}
	}
	// The controllers may have made more resources while they were shutting down.
	if _, err := t.sweep(ctx); err != nil {
		return err
	}
	if t.options.Volumes {
		volumes, err := t.cluster.Volumes(ctx, true)
		if err = errors.Join(err, t.client.DeleteLeftovers(ctx, volumes)); err != nil {
			return err
		}
	}
	snapshots, doomed, err := t.objects(ctx)
	if t.options.Snapshots {
		doomed = slices.Concat(doomed, snapshots)
	}
	bucket, meta := t.client.Place(t.stack)
	if err := t.tolerate(assets.EmptyIssuerBucket(ctx, t.client.AWS, meta.IssuerBucket)); err != nil {
		return err
	}
	if err := errors.Join(t.tolerate(err), bucket.Delete(ctx, doomed...)); err != nil || t.options.Snapshots {
		return err
	}
	// No node is left that lacks the KMS key, so all that stays can go under it.
	kept := assets.Open(t.client.AWS, bucket.Name, cmp.Or(meta.AssetKey(), stack.DefaultAssetKey))
	return reencrypt.Run(ctx, t.client.Log, kept, meta)
}

// deleteStack tries a second time if the first failed and Kubernetes had made more resources meanwhile.
func (t *Teardown) deleteStack(ctx context.Context) error {
	if _, err := t.sweep(ctx); err != nil {
		return fmt.Errorf("%w\nThe stack was not deleted. Fix the cause, then run `kube-aws destroy` again", err)
	}
	first, err := t.startDeleting(ctx)
	if first != nil {
		err = first.Wait(ctx)
	}
	if err == nil || errors.Is(err, deploy.ErrDetached) {
		return err
	}
	swept, sweepErr := t.sweep(ctx)
	if helped := swept > 0 || first != nil && first.ClearedLeaks(); !helped || sweepErr != nil {
		return errors.Join(err, sweepErr)
	}
	second, err := t.startDeleting(ctx)
	if second == nil {
		return err
	}
	return second.Wait(ctx)
}

// startDeleting begins the stack's deletion, or joins one that is running. It returns nil if the stack is gone.
func (t *Teardown) startDeleting(ctx context.Context) (*deploy.Operation, error) {
	c, id := t.client, aws.ToString(t.described.StackId)
	var groups []stack.Group
	if t.stack != nil {
		groups = t.stack.Metadata.Groups
	}
	operation, err := c.Expect(ctx, id, groups)
	if err != nil {
		return nil, err
	}
	status, err := c.Stacks.Status(ctx, id)
	switch {
	case err != nil || status == string(types.StackStatusDeleteComplete):
		return nil, err
	case status == string(types.StackStatusDeleteInProgress):
		return c.AttachTo(ctx, id, groups)
	}
	if err := c.StartFrom(ctx, operation, status, func(ctx context.Context, token *string) error {
		return c.Stacks.Delete(ctx, t.described, token, nil)
	}); err != nil {
		return nil, err
	}
	return operation, nil
}

// finders list what Kubernetes made in the VPC. Interfaces come first, since they may use its security groups.
func (t *Teardown) finders() []func(context.Context) ([]leftovers.Item, error) {
	return []func(context.Context) ([]leftovers.Item, error){t.cluster.LeakedInterfaces, t.cluster.Network}
}

// sweep deletes what Kubernetes made in the VPC, which would hold up the VPC's deletion.
func (t *Teardown) sweep(ctx context.Context) (int, error) {
	var all []leftovers.Item
	for _, find := range t.finders() {
		items, err := find(ctx)
		if err != nil && !awsapi.Denied(err) { // PlanDestroy has warned of a denial
			return 0, err
		}
		all = append(all, items...)
	}
	return len(all), t.client.DeleteLeftovers(ctx, all)
}

func describeItems(items []leftovers.Item) (lines []string) {
	for _, item := range items {
		lines = append(lines, item.String())
	}
	return lines
}
