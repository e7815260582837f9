package guard

import (
	"fmt"
	"strings"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/diff"
)

var fixedSetting = foundation("fixed-setting",
	"another clusterName, region, vpc.id, podCIDR, serviceCIDR, dnsServiceIP, s3URI, cluster domain or "+
		"network plugin, also when a flag sets it. Once kmsKeyArn is set, that is fixed too, "+
		"and so is an entry of secondaryVpcCIDRs that holds a subnet.")

// checkFixedSettings checks the settings that a cluster keeps for life. reliances has the flags among them.
func checkFixedSettings(r *review) {
	keep := func(setting, old, now, reason string) {
		if old != now {
			r.add(Finding{
				Rule: fixedSetting, Setting: setting, Old: old, Remedy: r.restore(setting, old),
				Problem: fmt.Sprintf("%s cannot change from %s to %s: %s",
					setting, diff.OrNone(old), diff.OrNone(now), reason),
			})
		}
	}
	before, after := r.Before.Meta, r.After.Meta
	keep("clusterName", before.ClusterName, after.ClusterName, "that is another cluster")
	keep("region", before.Region, after.Region, "that is another cluster")
	if before.AmazonVPC == nil && after.AmazonVPC == nil { // that plugin has no such range
		keep("podCIDR", before.PodCIDR, after.PodCIDR, "nodes and pods keep addresses from the old range")
	}
	keep("serviceCIDR", before.ServiceCIDR, after.ServiceCIDR, "Services keep addresses from the old range")
	if before.ServiceCIDR == after.ServiceCIDR {
		keep("dnsServiceIP", before.DNSServiceIP, after.DNSServiceIP,
			"a Service's address is immutable, and running pods use this one")
	}
	keep("kubernetes.networking.plugin", before.NetworkPlugin, after.NetworkPlugin,
		"pods on old and on new nodes could not reach each other")
	keep("vpc.id", before.ExistingVPC, after.ExistingVPC, "a cluster stays in its VPC")
	if before.KMSKeyARN != "" {
		keep("kmsKeyArn", before.KMSKeyARN, after.KMSKeyARN,
			"the credentials in S3 stay encrypted with the old key, so no new node could start")
	}
	if before.Revision >= stack.PacedRevision && after.AssetKey() == "" {
		r.add(Finding{
			Rule: fixedSetting,
			Problem: "no new node could start: the credentials in S3 are under a KMS key, " +
				"which this template, from an older kube-aws, does not let nodes use",
			Remedy: "run `kube-aws render stack` with this kube-aws",
		})
	}

	const assetsStay = "the credentials, etcd's snapshots and all that a rollback needs would be left behind"
	oldBucket := r.Before.Parameters[stack.AssetBucketParameter]
	newBucket := r.After.Parameters[stack.AssetBucketParameter]
	if !namesDefaultBucket(before, after, oldBucket) {
		keep("s3URI", s3URI(before), s3URI(after), assetsStay)
	}
	if before.AssetBucket == after.AssetBucket && cfn.Known(oldBucket) && cfn.Known(newBucket) {
		keep("s3URI", "s3://"+cfn.Text(oldBucket), "s3://"+cfn.Text(newBucket), assetsStay)
	}
}

// namesDefaultBucket reports whether s3URI only starts or stops naming the bucket that `up` created.
func namesDefaultBucket(before, after *stack.Metadata, inUse any) bool {
	if before.AssetPrefix != after.AssetPrefix || before.AssetBucket != "" && after.AssetBucket != "" {
		return false
	}
	name := before.AssetBucket + after.AssetBucket
	if before.AssetBucket == "" && cfn.Known(inUse) {
		return name == inUse
	}
	// The account is not known here, so any account id will do.
	account := strings.TrimSuffix(strings.TrimPrefix(name, "kube-aws-"), "-"+after.Region)
	return len(account) == 12 && strings.Trim(account, "0123456789") == "" && name != account
}

// s3URI returns the setting from which an asset location came.
func s3URI(meta *stack.Metadata) string {
	path := strings.TrimSuffix(meta.AssetPrefix, "kube-aws/"+meta.Region+"/"+meta.ClusterName)
	if meta.AssetBucket+path == "" {
		return ""
	}
	return strings.TrimSuffix("s3://"+meta.AssetBucket+"/"+path, "/")
}
