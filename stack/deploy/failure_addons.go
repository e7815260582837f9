package deploy

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"kube-aws/core/config/redact"
	"kube-aws/stack"
	"kube-aws/stack/deploy/internal/awstext"
	"kube-aws/stack/deploy/internal/events"
	"kube-aws/stack/internal/manifest"
)

// brokenAddons quotes a controller's report on the rendered add-ons, if they are behind the failure.
// The report's first line is that controller's instance id.
func (o *Operation) brokenAddons(ctx context.Context, failure events.Failure) (lines []string) {
	addons := o.client.local.Addons
	waited := slices.ContainsFunc(addons.Waits(), func(id string) bool {
		return strings.HasPrefix(failure.Resource, id)
	})
	if waited && !awstext.WaitWasAnswered(failure.Reason) {
		return []string{"  No controller answered for the add-ons. " +
			"On one of them, run: journalctl -u kube-aws-follow-addons"}
	}
	if addons == nil || !waited && o.group(failure.Resource).Role != stack.Controller {
		return nil
	}
	s, err := o.client.Stack(ctx)
	if err != nil {
		return nil
	}
	key := s.Metadata.AddonsReportKey(addons.Hash)
	report, _ := s.Bucket.Get(ctx, key) // the failure itself matters more
	author, text, _ := strings.Cut(string(report), "\n")
	if text == "" || !waited && author != failure.Instance {
		return nil
	}
	const mostLines, longestLine = 10, 400
	for line := range strings.Lines(maskSecrets(text, o.client.files[stack.AddonsFile])) {
		if len(lines) < mostLines {
			lines = append(lines, fmt.Sprintf("  add-ons: %.*s", longestLine, strings.TrimSpace(line)))
		}
	}
	return append(lines, fmt.Sprintf("  the whole report: aws s3 cp %s -", s.Bucket.URI(key)))
}

// maskSecrets masks the add-ons' secrets in a report. Controllers of an earlier kube-aws do not do so themselves.
func maskSecrets(report string, addons []byte) string {
	asset, _ := manifest.Decode(addons) // without it there is nothing to look for
	for _, file := range asset.Files {
		for _, value := range file.Secrets {
			report = strings.ReplaceAll(report, base64.StdEncoding.EncodeToString([]byte(value)), redact.Mask)
			for line := range strings.SplitSeq(value, "\n") {
				if len(line) >= 4 { // a shorter one would match other words
					report = strings.ReplaceAll(report, line, redact.Mask)
				}
			}
		}
	}
	return redact.Content(report)
}
