package deploy

import (
	"context"
	"encoding/json"

	"kube-aws/stack"
	"kube-aws/stack/plan"
)

// Running gives a stack's Metadata with the versions in the files that its nodes get.
func (c *Client) Running(ctx context.Context, s *Stack) (*stack.Metadata, error) {
	deployed, err := c.side(ctx, s)
	if err != nil {
		return nil, err
	}
	return plan.Running(deployed)
}

// addCertificates tells the plan which names the API server's certificate has before and after.
func (ch *Change) addCertificates(ctx context.Context, before *plan.Side) {
	parameter := stack.CredentialsParameter(stack.Controller)
	stored := func(version string) []string {
		// Without the summary the plan goes by the template, and commands warn that it is missing.
		summary, _ := ch.stack.bucket.Get(ctx, ch.stack.Metadata.CredentialsSummaryKey(stack.Controller, version))
		return certificateNames(summary)
	}
	before.CertificateNames = stored(before.Parameters[parameter])
	ch.after.CertificateNames = before.CertificateNames
	version := ch.after.Parameters[parameter]
	if version == before.Parameters[parameter] {
		return
	}
	for _, role := range ch.request.Credentials {
		if role.Version == version {
			ch.after.CertificateNames = certificateNames(role.Summary)
			return
		}
	}
	ch.after.CertificateNames = stored(version)
}

// certificateNames reads one field of a credentials.Summary, which this package may not import.
func certificateNames(summary []byte) []string {
	var fields struct {
		Certificates []struct {
			File  string
			Names []string
		}
	}
	if json.Unmarshal(summary, &fields) != nil {
		return nil
	}
	for _, certificate := range fields.Certificates {
		if certificate.File == "apiserver.pem" {
			return certificate.Names
		}
	}
	return nil
}
