package guard

import (
	"fmt"

	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/diff"
)

// checkVPCRanges keeps a further range of the VPC while it holds a subnet. AWS can neither resize nor remove it then.
func checkVPCRanges(r *review) {
	const setting = "secondaryVpcCIDRs"
	before := r.Before.Cluster
	before.Each("AWS::EC2::VPCCidrBlock", func(id string, properties map[string]any) {
		if action := r.Outcomes[id].Action; action == diff.Keep || action == diff.Update {
			return
		}
		addresses := rangeOf(properties["CidrBlock"])
		for _, subnet := range before.IDs(cfn.Subnet) {
			if !rangeOf(r.After.Resources[subnet].Properties["CidrBlock"]).Overlaps(addresses) {
				continue
			}
			r.add(Finding{
				Rule: fixedSetting, Resource: id, Setting: setting,
				Problem: fmt.Sprintf("the VPC's range %s cannot change while it holds the subnet %s",
					addresses, before.SubnetName(subnet)),
				Remedy: fmt.Sprintf("keep %s in %s; for more addresses, add another range",
					addresses, r.keyInFile(setting)),
			})
			return
		}
	})
}
