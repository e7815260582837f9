package preflight

import (
	"slices"

	"kube-aws/stack"
	"kube-aws/stack/internal/cfn"
)

// grant is a statement of rendered/iam that a profile written for an earlier render may lack.
type grant struct {
	statement   string
	actions     []string
	consequence string
	// The statement's resource is the S3 object with this key, which may contain userIDVariable.
	// Without a key it is the group, and without either it is "*".
	key   string
	group stack.Group
	// viaS3 means that the resource is that object's KMS key instead.
	viaS3 bool
	// ec2Resource, such as instance/ID, means that the resource is one of the group's in EC2 instead.
	ec2Resource string
}

const userIDVariable = "${aws:userid}"

// grants lists what the instances of a group need, beyond what the first release gave them.
func (t template) grants(group stack.Group) (grants []grant) {
	get, put := []string{"s3:GetObject"}, []string{"s3:PutObject"}
	if slices.ContainsFunc(t.meta.Groups, t.provesIdentity) {
		const consequence = "no new worker can join"
		key := t.meta.ProofKey(userIDVariable)
		grants = map[stack.Role][]grant{
			stack.Worker:     {{statement: "ProveIdentity", actions: put, key: key, consequence: consequence}},
			stack.Controller: {{statement: "ReadProofs", actions: get, key: key, consequence: consequence}},
		}[group.Role]
	}
	if downloads := t.meta.Downloads; len(downloads) > 0 {
		grants = append(grants, grant{
			statement: "FetchPrograms", actions: get, key: t.meta.DownloadKey(downloads[0].SHA256),
			consequence: "no new node gets its programs",
		})
	}
	if t.meta.AssetKey() != "" {
		grants = append(grants, grant{
			statement: "UseAssetKey", actions: []string{"kms:Decrypt", "kms:GenerateDataKey"}, viaS3: true,
			key: t.meta.NodeConfigKey(group), consequence: "no new node gets its config",
		})
	}
	return slices.Concat(grants, t.drainGrants(group), t.alertGrants(group), t.interfaceGrants(group))
}

// interfaceGrants lists the main things that let the VPC CNI give addresses to a node's pods.
func (t template) interfaceGrants(group stack.Group) []grant {
	if t.meta.AmazonVPC == nil || group.Role == stack.Etcd {
		return nil
	}
	on := func(resource, statement string, actions ...string) grant {
		return grant{
			statement: statement, actions: actions, group: group, ec2Resource: resource,
			consequence: "no pod gets an address",
		}
	}
	return []grant{
		{
			statement: "InterfaceRead", consequence: "no new node starts",
			actions: []string{"ec2:DescribeInstanceTypes", "ec2:DescribeInstances", "ec2:DescribeNetworkInterfaces"},
		},
		on("network-interface/ID", "InterfaceCreate", "ec2:CreateNetworkInterface"),
		on("network-interface/ID", "InterfaceChange", "ec2:AssignPrivateIpAddresses"),
		on("instance/ID", "InterfaceOnNode", "ec2:AttachNetworkInterface"),
	}
}

// alertGrants lists the main things that let the controllers take the alarms' measures and send them.
func (t template) alertGrants(group stack.Group) []grant {
	if group.Role != stack.Controller || t.meta.AlertsWait == "" {
		return nil
	}
	const consequence = "the alarms get no measures"
	return []grant{
		{statement: "SendMeasures", actions: []string{"cloudwatch:PutMetricData"}, consequence: consequence},
		{statement: "MeasureGroups", actions: []string{"ec2:DescribeImages"}, consequence: consequence},
		{
			statement: "ReadReports", actions: []string{"s3:GetObject"}, key: t.meta.HealthKey("STACK"),
			consequence: consequence,
		},
	}
}

// drainGrants lists what lets nodes extend and end their own hooks, and the controllers pace all drains.
func (t template) drainGrants(group stack.Group) (grants []grant) {
	hookActions := []string{"autoscaling:CompleteLifecycleAction", "autoscaling:RecordLifecycleActionHeartbeat"}
	if t.holdsNodes(group) {
		grants = append(grants, grant{
			statement: "EndDrain", actions: hookActions, group: group,
			consequence: "a node may end before its pods have moved",
		})
	}
	held := slices.DeleteFunc(slices.Clone(t.meta.Groups), func(g stack.Group) bool { return !t.holdsNodes(g) })
	if group.Role != stack.Controller || len(held) == 0 {
		return grants
	}
	const consequence = "the controllers cannot drain nodes"
	return append(grants,
		grant{
			statement: "PaceDrains", actions: append(hookActions, "autoscaling:TerminateInstanceInAutoScalingGroup"),
			group: held[len(held)-1], consequence: consequence, // a pool, if there is one
		},
		grant{
			statement: "WatchGroups", actions: []string{"autoscaling:DescribeAutoScalingGroups"},
			consequence: consequence,
		},
		grant{
			statement: "ReportHealth", actions: []string{"s3:PutObject"}, key: t.meta.RollKey("STACK"),
			consequence: "kube-aws cannot tell whether moved pods run",
		})
}

func (t template) provesIdentity(group stack.Group) bool {
	return slices.Contains(literals(t.resources[group.LaunchTemplate].Properties, "Key"), stack.JoinsWithTag)
}

func (t template) holdsNodes(group stack.Group) bool {
	return slices.Contains(literals(t.resources[group.Resource].Properties, "LifecycleHookName"), stack.HoldHook)
}

// RollingTags maps the name of each group that has a stack.RollingTag to its value.
func (d Deployment) RollingTags() (map[string]string, error) {
	all, err := d.read()
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, group := range d.Metadata.Groups {
		if value, tagged := tagsOf(all[group.Resource])[stack.RollingTag]; tagged {
			values[group.Name] = value
		}
	}
	return values, nil
}

func tagsOf(resource cfn.Resource) map[string]string {
	tags := map[string]string{}
	for _, tag := range cfn.List(resource.Properties["Tags"]) {
		tags[literal(cfn.At(tag, "Key"))] = literal(cfn.At(tag, "Value"))
	}
	return tags
}
