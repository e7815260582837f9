package guard

import (
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/internal/manifest"
	"kube-aws/stack/plan/internal/access"
	"kube-aws/stack/plan/internal/diff"
	"kube-aws/stack/plan/internal/objects"
	"kube-aws/stack/plan/internal/state"
)

// checkLostRoles lists the IAM roles that go or lose permissions, and the service accounts whose pods lose a role.
func checkLostRoles(r *review) {
	told := map[string]bool{}
	var before, after objects.PodRoles
	if len(r.Addons.Files) > 0 && hasObject(r, isMutatingPolicy) { // the manifests change, and may give roles
		before, after = podRolesOf(r, r.Before), podRolesOf(r, r.After)
	}
	for _, id := range r.Before.Cluster.IDs(cfn.Role) {
		action := r.Outcomes[id].Action
		if action == diff.Keep {
			continue
		}
		account, goes := serviceAccountOf(r.Before.Resources[id]), fates[action] != "" && !isRetained(r, id, action)
		switch {
		case goes && account == "":
			r.lose(LostRole, id, "%s, so policies outside the stack that name it stop matching", fates[action])
		case goes:
			told[account] = true
			r.lose(LostRole, account, "loses its IAM role, because %s %s; running pods lose their access to AWS",
				id, fates[action])
			if action != diff.Remove || after.Of(account) != "" {
				r.warn("the running pods of %s name a role that the update deletes; "+
					"restart them afterwards, and correct any policy that names the old role", account)
			}
		case action == diff.Update:
			for _, right := range access.Withdrawn(r.Before.Resources[id], r.After.Resources[id]) {
				r.lose(LostRole, id, "%s", right)
			}
		}
	}
	listReassignedAccounts(r, before, after, told)
}

// listReassignedAccounts is for roles that stay, such as those that the stack does not own.
func listReassignedAccounts(r *review, before, after objects.PodRoles, told map[string]bool) {
	for _, account := range diff.SortedKeys(before.ARNs, after.ARNs) {
		if old := before.Of(account); old != "" && old != after.Of(account) && !told[account] {
			r.lose(LostRole, account, "no longer gives its new pods the role %s", old)
		}
	}
}

var trustedAccount = lazyRegexp(`system:serviceaccount:([a-z0-9*-]+):([a-z0-9.-]+)`)

// serviceAccountOf returns the NAMESPACE/NAME of a service account that may assume a role, or "".
func serviceAccountOf(role cfn.Resource) string {
	trustPolicy := cfn.Text(role.Properties["AssumeRolePolicyDocument"])
	if match := trustedAccount().FindStringSubmatch(trustPolicy); match != nil {
		return match[1] + "/" + match[2]
	}
	return ""
}

func isMutatingPolicy(o manifest.Object) bool { return o.Kind == "MutatingAdmissionPolicy" }

func podRolesOf(r *review, s *state.Side) objects.PodRoles {
	asset, _ := s.Addons()
	return r.After.Objects.Read(asset).PodRoles()
}
