package guard

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"kube-aws/core/config"
	"kube-aws/core/shared/words"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/plan/internal/diff"
	"kube-aws/stack/plan/internal/state"
)

var subnetInUse = foundation("subnet-in-use", "--remove-subnet for a subnet that is still used.")

// removableSubnets returns the logical ids of the subnets that --remove-subnet names and the update removes.
func removableSubnets(r *review) map[string]bool {
	removable := map[string]bool{}
	for _, name := range r.RemoveSubnets {
		id := name
		for subnet, known := range r.Before.Meta.Subnets {
			if config.LogicalName(known) == config.LogicalName(name) {
				id = subnet
			}
		}
		_, stays := r.After.Resources[id]
		switch {
		case r.Before.Resources[id].Type != cfn.Subnet:
			r.warn("--remove-subnet %s: the stack has no such subnet", name)
		case stays:
			r.warn("--remove-subnet %s: the new template still has it, and the flag never allows a replacement", name)
		default:
			removable[id] = true
		}
	}
	return removable
}

// checkSubnetRemoval lets a named subnet go, unless it is in use or returns under another name.
func checkSubnetRemoval(r *review, id string) {
	if successor := successorOf(r, id); successor != "" {
		problem := fmt.Sprintf("%s (%s) would be replaced by %s, which takes its addresses", id, cfn.Subnet, successor)
		r.add(restoring(r.Update, Finding{Rule: replaceProtected, Resource: id, Problem: problem}, existence))
		return
	}
	// The update itself moves routes, gateways and load balancers out. Instances must have left earlier.
	users := slices.DeleteFunc(usersOf(r.Before, id), func(user string) bool {
		holdsInstances := []string{cfn.Group, cfn.LaunchTemplate, cfn.Interface, "AWS::EC2::Instance"}
		return !slices.Contains(holdsInstances, r.Before.Resources[user].Type)
	})
	users = append(users, usersOf(r.After, id)...)
	if r.Before.Cluster.IsPodSubnet(id) {
		users = append(users, "pods")
	}
	if len(users) == 0 {
		r.RemovedSubnets = append(r.RemovedSubnets, id)
		return
	}
	slices.Sort(users)
	problem := fmt.Sprintf("%s (%s) is still used by %s", id, cfn.Subnet, words.Commas(slices.Compact(users)))
	f := restoring(r.Update, Finding{Rule: subnetInUse, Resource: id, Problem: problem}, existence)
	f.Remedy += "; move those to other subnets in one update, and remove it in the next"
	r.add(f)
}

// successorOf finds a new subnet that takes a removed subnet's addresses.
func successorOf(r *review, removed string) string {
	cidr := r.Before.Resources[removed].Properties["CidrBlock"]
	for _, id := range slices.Sorted(maps.Keys(r.After.Resources)) {
		resource := r.After.Resources[id]
		if r.Outcomes[id].Action != diff.Create || resource.Type != cfn.Subnet {
			continue
		}
		if other := resource.Properties["CidrBlock"]; rangeOf(other).Overlaps(rangeOf(cidr)) || cfn.Equal(cidr, other) {
			return id
		}
	}
	return ""
}

// rangeOf returns an invalid prefix, which overlaps nothing, for a range that is not known.
func rangeOf(cidr any) netip.Prefix {
	addresses, _ := netip.ParsePrefix(cfn.Text(cidr))
	return addresses
}

func usersOf(s *state.Side, id string) []string {
	var users []string
	for user, resource := range s.Resources {
		used := cfn.References(resource.Properties)
		if slices.ContainsFunc(used, func(r cfn.Reference) bool { return r.Resource == id }) {
			users = append(users, user)
		}
	}
	return users
}
