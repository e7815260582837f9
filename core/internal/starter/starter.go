// Package starter writes a new cluster's first cluster.yaml.
package starter

import (
	"fmt"

	"kube-aws/builtin"
	"kube-aws/core/internal/document"
	"kube-aws/core/internal/releases"
	"kube-aws/core/shared/regions"
)

// Options are the answers that the file is made from. Only the first two are required.
// ClusterName is empty for a base.
type Options struct {
	ClusterName, Region string
	// AvailabilityZone asks for a small cluster in that zone alone.
	AvailabilityZone string
	// Network is the network plugin, or "" for the default.
	Network string

	S3URI, KMSKeyARN, KeyName, AMIID, ExternalDNSName, HostedZoneID string

	AlertEmails []string
}

// File returns the text of cluster.yaml. It does not check the options.
func File(o Options) ([]byte, error) {
	zones := inlineAll(regions.Zones(o.Region))
	o.AlertEmails = inlineAll(o.AlertEmails)
	for _, value := range []*string{
		&o.ClusterName, &o.Region, &o.AvailabilityZone, &o.Network,
		&o.S3URI, &o.KMSKeyARN, &o.KeyName, &o.AMIID, &o.ExternalDNSName, &o.HostedZoneID,
	} {
		*value = document.Inline(*value)
	}
	return builtin.Render("cluster.yaml.tmpl", struct {
		Options
		Zones                          []string
		KubernetesVersion, EtcdVersion string
	}{o, zones, releases.Newest().Patch, releases.NewEtcd})
}

func inlineAll(texts []string) (inlined []string) {
	for _, text := range texts {
		inlined = append(inlined, document.Inline(text))
	}
	return inlined
}

// OnBase returns the text of a cluster.yaml that takes everything except its name from a base.
func OnBase(clusterName, base string) []byte {
	return fmt.Appendf(nil,
		"# Add what differs from the base. kube-aws show config prints the result.\nextends: %s\nclusterName: %s\n",
		document.Inline(base), document.Inline(clusterName))
}
