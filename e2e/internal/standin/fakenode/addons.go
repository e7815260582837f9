package fakenode

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	"kube-aws/e2e/internal/standin/cloud"
)

// RefuseAddons sets the API server's error for the last manifest. With an empty text, the manifest applies.
// If the stack has a wait after the pools, that is the one that fails.
func (f *Fleet) RefuseAddons(text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.refusal = text
}

// addons is a stack's order to its controllers, and the asset that it names.
type addons struct {
	Hash, Wait, LastWait string
	Files                []struct{ Name, Source string }
}

var controllerConfig = regexp.MustCompile(`s3:/((/[^"]+)/nodes/controller/[^"]+)`)

// fetchAddons returns no order for a node that is not a controller, or whose own files hold the add-ons.
// The prefix is /BUCKET/PREFIX.
func (f *Fleet) fetchAddons(ctx context.Context, instance cloud.Instance) (order addons, prefix string, err error) {
	config := controllerConfig.FindSubmatch(instance.UserData)
	if config == nil {
		return order, "", nil
	}
	if files, err := f.call(ctx, instance, "s3", http.MethodGet, string(config[1]), nil); err != nil ||
		!bytes.Contains(files, []byte("follow-addons")) {
		return order, "", err
	}
	form := url.Values{
		"Action":            {"DescribeStackResource"},
		"StackName":         {instance.Stack},
		"LogicalResourceId": {"Addons"},
	}
	reply, err := f.call(ctx, instance, "cloudformation", http.MethodPost, "/", []byte(form.Encode()))
	if err != nil {
		return order, "", err
	}
	var described struct {
		Metadata []byte `xml:"DescribeStackResourceResult>StackResourceDetail>Metadata"`
	}
	if err := xml.Unmarshal(reply, &described); err != nil {
		return order, "", err
	}
	if err := json.Unmarshal(described.Metadata, &order); err != nil {
		return order, "", fmt.Errorf("the Metadata of Addons: %w", err)
	}
	prefix = string(config[2])
	asset, err := f.call(ctx, instance, "s3", http.MethodGet, prefix+"/addons/"+order.Hash+".json", nil)
	if err != nil {
		return order, "", err
	}
	if fmt.Sprintf("%x", sha256.Sum256(asset)) != order.Hash {
		return order, "", fmt.Errorf("the add-ons do not have the hash %s", order.Hash)
	}
	return order, prefix, json.Unmarshal(asset, &order)
}

// answerForAddons signals whether the add-ons apply, if the wait is theirs.
func (f *Fleet) answerForAddons(ctx context.Context, instance cloud.Instance, logicalID string) error {
	order, prefix, err := f.fetchAddons(ctx, instance)
	f.mu.Lock()
	refusal := f.refusal
	f.mu.Unlock()
	if err != nil || order.Wait != logicalID && order.LastWait != logicalID || refusal == Silent {
		return err
	}
	if refusal == "" || order.LastWait != "" && logicalID != order.LastWait {
		return f.signalWait(ctx, instance, logicalID, instance.ID, "SUCCESS")
	}
	last := order.Files[len(order.Files)-1]
	report := fmt.Appendf(nil, "%s\n%s: %s\n", instance.ID, last.Source, refusal)
	if err := f.putSecret(ctx, instance, prefix+"/logs/addons/"+order.Hash+".log", report); err != nil {
		return err
	}
	return f.signalWait(ctx, instance, logicalID, last.Name, "FAILURE")
}
