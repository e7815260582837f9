package change

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"kube-aws/stack/deploy/apiaccess"
	"kube-aws/stack/deploy/internal/kubeapi"
	"kube-aws/stack/deploy/internal/notes"
	"kube-aws/stack/deploy/internal/preflight"
	"kube-aws/stack/internal/inventory"
	"kube-aws/stack/plan"
)

const (
	// inventoryLife is when the controllers' inventory turns stale. They write it at least every five minutes.
	inventoryLife = 15 * time.Minute
	// largestInventory is several times what the largest cluster that Kubernetes supports would take.
	largestInventory = 512 << 20
)

// refusedFirmly reports whether the plan has a refusal that --allow cannot lift, so that no more need be found out.
func refusedFirmly(p *plan.Plan) bool {
	return slices.ContainsFunc(p.Refusals, func(r plan.Refusal) bool { return !r.Allowable })
}

// askCluster lets the guard judge the update by what runs on the cluster, if the update raises such a question.
// It asks the API, and turns to the controllers' inventory if there is no login or no answer.
func (ch *Change) askCluster(ctx context.Context) error {
	inquiry := ch.Plan.Inquire(liveSizes(ch.Groups))
	if inquiry == nil || ch.request.podsJudged {
		return nil
	}
	found, notAsked := ch.askAPI(ctx, inquiry.NeedsMetrics())
	if notAsked != nil {
		report, err := ch.stack.Bucket.Get(ctx, ch.stack.Metadata.InventoryKey(path.Base(ch.stack.ID)))
		if err != nil {
			return err
		}
		if found, err = readInventory(report); err != nil {
			why := notes.OneLine(fmt.Sprintf("%v, and %v", err, notAsked))
			if report == nil {
				ch.Plan.AddSilence(inquiry, why)
			} else {
				ch.Plan.AddLapse(inquiry, why)
			}
			return nil
		}
	}
	machines, err := preflight.Machines(ctx, ch.client.AWS, ch.meta, inquiry.InstanceTypes())
	if err != nil && ctx.Err() == nil {
		ch.Plan.Warnings = append(ch.Plan.Warnings, "pods may not fit the new nodes, because kube-aws "+err.Error())
	}
	ch.Plan.AddInventory(inquiry, found, machines)
	return ctx.Err()
}

func (ch *Change) askAPI(ctx context.Context, withMetrics bool) (found *inventory.Inventory, err error) {
	access, err := apiaccess.Reach(ctx, ch.client, ch.stack, ch.request.Kubeconfig)
	if err != nil {
		return nil, err
	}
	if found, err = kubeapi.Inventory(ctx, access, withMetrics); err != nil {
		return nil, fmt.Errorf("the API could not be read: %w", err)
	}
	return found, nil
}

// readInventory decodes what the controllers' bin/inventory wrote. The error says why that is of no use.
func readInventory(packed []byte) (*inventory.Inventory, error) {
	if packed == nil {
		return nil, errors.New("the controllers have written no inventory to the bucket")
	}
	var report struct {
		At int64
		inventory.Inventory
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = json.NewDecoder(io.LimitReader(text, largestInventory)).Decode(&report)
	}
	if err != nil {
		return nil, fmt.Errorf("the controllers' inventory in the bucket is damaged (%w)", err)
	}
	if age := time.Since(time.Unix(report.At, 0)); age > inventoryLife {
		return nil, fmt.Errorf("the controllers' inventory in the bucket is %.0f minutes old", age.Minutes())
	}
	return &report.Inventory, nil
}
