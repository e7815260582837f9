package guard

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"kube-aws/core/shared/words"
	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
	"kube-aws/stack/internal/policy"
	"kube-aws/stack/plan/internal/diff"
	"kube-aws/stack/plan/internal/model"
	"kube-aws/stack/plan/internal/network"
)

var nodePermissions = Allowable("node-permissions",
	"a change that takes from a group the IAM rights that kube-aws's scripts need.")

var (
	toGetRole          = newNeed("get an IAM role")
	toFetchConfig      = newNeed("fetch the node config")
	toFetchCredentials = newNeed("fetch the credentials")
	toDecrypt          = newNeed("decrypt the credentials")
	toKeepSnapshots    = newNeed("keep snapshots and markers")
	toCallAction       = newNeed("call %s")
)

// request is a call to AWS, with the need that it serves.
type request struct {
	need need
	policy.Request
}

// onObject returns a request for an object in the asset bucket.
func onObject(c *model.Cluster, n need, action, key string) request {
	return request{n, policy.Request{Action: action, Resource: c.BucketARN() + "/" + key}}
}

// requestsOf lists the requests that Ignition and the scripts make on a group's nodes.
func requestsOf(c *model.Cluster, g *model.Group) []request {
	version := cfn.Text(c.Template.Parameters[stack.CredentialsParameter(g.Role)])
	all := []request{
		onObject(c, toFetchConfig, "s3:GetObject", c.Meta.NodeConfigKey(g.Group)),
		onObject(c, toFetchCredentials, "s3:GetObject", c.Meta.CredentialsKey(g.Role, version)),
	}
	if c.Meta.AssetKey() != "" {
		key := cmp.Or(c.Meta.KMSKeyARN, c.ARN("kms", "key/ID"))
		all = append(all, request{toDecrypt, policy.Request{Action: "kms:Decrypt", Resource: key}})
	}
	if g.Role == stack.Etcd {
		snapshot := c.Meta.Key(stack.EtcdFolder, "object")
		all = append(all,
			onObject(c, toKeepSnapshots, "s3:GetObject", snapshot),
			onObject(c, toKeepSnapshots, "s3:PutObject", snapshot),
			request{toKeepSnapshots, policy.Request{Action: "s3:ListBucket", Resource: c.BucketARN()}})
	}
	for _, f := range features {
		if f.requests != nil {
			all = append(all, f.requests(c, g)...)
		}
	}
	for _, action := range g.Calls {
		all = append(all, scriptRequests(c, g, action)...)
	}
	return all
}

// scriptRequests returns one request for each resource that a script's call is authorized against.
func scriptRequests(c *model.Cluster, g *model.Group, action string) []request {
	on := func(resource string, tags map[string]any) request {
		return request{toCallAction.of(action), policy.Request{Action: action, Resource: resource, Tags: tags}}
	}
	switch service, name, _ := strings.Cut(action, ":"); {
	case service == "cloudformation":
		return []request{on(c.ARN(service, "stack/"+c.Meta.ClusterName+"/ID"), nil)}
	case service == "cloudwatch", strings.HasPrefix(name, "Describe"):
		return []request{on("*", nil)}
	case service == "autoscaling":
		group := "autoScalingGroup:ID:autoScalingGroupName/" + c.Meta.ClusterName + "-" + g.Resource + "-ID"
		return []request{on(c.ARN(service, group), cfn.Keyed(g.Properties["Tags"]))}
	case name == "AttachVolume":
		return []request{
			on(c.ARN(service, "instance/i-ID"), g.InstanceTags()),
			on(c.ARN(service, "volume/vol-ID"), cfn.Keyed(c.Properties(c.Volume(g), cfn.Volume)["Tags"])),
		}
	}
	return []request{on("", nil)}
}

func permissionFaults(n *network.Network) faults {
	var found faults
	auth := newAuthorizer(n)
	for _, g := range n.Groups {
		profile := n.Properties(g.Profile(), cfn.InstanceProfile)
		if g.Launch != nil && (g.Profile() == "" || profile != nil && len(cfn.List(profile["Roles"])) == 0) {
			found.add(nodePermissions, g, toGetRole,
				because(g.LaunchTemplate, "%s names no instance profile with a role", g.LaunchTemplate))
		}
		role := n.IAMRole(g)
		if role == "" {
			continue
		}
		if !trustsEC2(n.Properties(role, cfn.Role)) {
			found.add(nodePermissions, g, toGetRole, because(role, "%s does not let EC2 assume it", role))
		}
		for _, r := range requestsOf(n.Cluster, g) {
			o := auth.forRole(role, r.Request)
			for _, subnet := range g.Subnets {
				o = cmp.Or(o, auth.atEndpoint(subnet, r.Request))
			}
			found.add(nodePermissions, g, r.need, o)
		}
	}
	return found
}

func trustsEC2(role map[string]any) bool {
	isEC2 := func(service string) bool {
		names := []string{"ec2.${AWS::URLSuffix}", "ec2.amazonaws.com", "ec2.amazonaws.com.cn"}
		return slices.Contains(names, service) || strings.HasPrefix(service, "${")
	}
	document := cfn.Document(role["AssumeRolePolicyDocument"])
	if document != nil && cfn.Map(document) == nil {
		return true // it is chosen at deploy time
	}
	return slices.ContainsFunc(policy.Read(document), func(s policy.Parsed) bool {
		return s.Undecided != "" ||
			s.Effect == "Allow" && s.HasAction("sts:assumerole") && slices.ContainsFunc(s.Services, isEC2)
	})
}

// warnOfLostPermissions protects the add-ons, whose calls the guard does not know. Switching an add-on off changes the
// nodes' files or removes its manifest, so a statement that is removed while both stay is still in use.
func warnOfLostPermissions(r *review) {
	if slices.ContainsFunc(r.Departures, func(d diff.Departure) bool { return d.Was.Builtin }) {
		return
	}
	before, after := r.Before.Cluster, r.After.Cluster
	judged := map[string]bool{"": true}
	for _, f := range r.Findings {
		judged[f.Resource] = judged[f.Resource] || f.Rule != onlyWarn
	}
	for _, g := range after.Groups {
		id, running := after.IAMRole(g), before.Group(g.Name)
		if judged[id] || running == nil || running.ConfigHash != g.ConfigHash {
			continue
		}
		judged[id] = true
		oldID, now := before.IAMRole(running), after.Identity(id).Statements
		if reflect.DeepEqual(before.Identity(oldID).Statements, now) {
			continue
		}
		if lost := lostActions(r.ownStatements(oldID, g.Role), policy.Grants(now)); len(lost) > 0 {
			r.warn("%s loses %s, which kube-aws gave it for its scripts or add-ons", id, words.Series(lost, "and"))
		}
	}
}

// ownStatements returns what kube-aws itself has given a deployed role for its scripts and add-ons.
func (r *review) ownStatements(id string, role stack.Role) (own []policy.Parsed) {
	for _, inline := range cfn.List(r.Before.Resources[id].Properties["Policies"]) {
		if cfn.At(inline, "PolicyName") == stack.RolePolicyName {
			own = append(own, policy.Find(inline)...)
		}
	}
	if role == stack.Controller {
		own = append(own, policy.Find(r.Before.Resources[stack.InterfacesPolicyResource].Properties)...)
	}
	return own
}

// lostActions lists what the statements allow, and the new grants do not.
func lostActions(statements []policy.Parsed, now []policy.Grant) []string {
	var lost []string
	for _, old := range policy.Grants(statements) {
		denial := old
		denial.Deny = true
		if !old.CoveredBy(now) || denial.CoveredBy(now) {
			lost = append(lost, old.Action.String())
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}
