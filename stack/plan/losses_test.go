package plan_test

import (
	"slices"
	"strings"
	"testing"

	"kube-aws/stack/plan"
)

// story has a plan's losses, refusals and warnings, in that order.
func story(p *plan.Plan) (lines []string) {
	for _, loss := range p.Lost {
		lines = append(lines, "lost "+string(loss.Kind)+": "+loss.Subject+" "+loss.Description)
	}
	return slices.DeleteFunc(append(lines, verdict(p)...), func(line string) bool {
		return strings.Contains(line, "may find nothing to do")
	})
}

// losing is an update with its whole story.
type losing struct {
	deployed, change edit
	want             []string
	// live, if set, has the groups' live sizes.
	live map[string]int
	// fix follows the refusal's remedy. The update must then pass.
	fix edit
}

func tells(change edit, want ...string) losing { return losing{change: change, want: want} }

func (l losing) from(deployed edit) losing {
	l.deployed = deployed
	return l
}

func (l losing) at(live map[string]int) losing {
	l.live = live
	return l
}

func (l losing) fixedBy(fix edit) losing {
	l.fix = fix
	return l
}

func runLosses(t *testing.T, updates map[string]losing) {
	for name, l := range updates {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before := l.deployed.side(t)
			planTo := func(next edit) *plan.Plan {
				p := compare(t, before, next.side(t))
				if l.live != nil {
					p.AddLiveSizes(l.live)
				}
				return p
			}
			expect(t, story(planTo(l.deployed.and(l.change))), l.want...)
			if l.fix.text != nil || l.fix.files != nil {
				expect(t, refusals(planTo(l.deployed.and(l.change).and(l.fix))))
			}
		})
	}
}

func TestErasedDisks(t *testing.T) {
	data := inPool("volumeMounts: [{path: /var/data, size: 50}]")
	scratch := inText("path: /var/data", "scratch: true, path: /var/data")
	ranged := data.and(sized("minSize: 2, maxSize: 9"))
	const erased = "data-loss: the data on /var/data would be erased: pool-web "
	attached := func(settings string) edit {
		return properties("PoolWebLaunchTemplate", "LaunchTemplateData: {BlockDeviceMappings: !append "+
			"[{DeviceName: /dev/sdk, Ebs: {VolumeSize: 9"+settings+"}}]}")
	}
	runLosses(t, map[string]losing{
		"a roll": tells(newImage, "lost data: pool-web loses what is on /var/data of 3 nodes",
			erased+"gets new nodes...scratch: true on /var/data in worker.nodePools[web].volumeMounts").
			from(data).fixedBy(scratch),
		"a new size": tells(inText("size: 50", "size: 80"), "lost data", erased+"...no disk is resized").from(data),
		"a smaller pool": tells(inText("      count: 3", "      count: 2"),
			"lost data: ...of 1 node, because it shrinks", "lost capacity", "lost capacity", erased+"shrinks").
			from(data).fixedBy(scratch),
		"a larger pool": tells(inText("      count: 3", "      count: 5")).from(data),
		"a renamed pool": tells(webIsRenamed, "lost data", "lost capacity",
			erased+"is removed...in an update before this one").from(data),
		"a renamed pool of scratch": tells(webIsRenamed, "lost capacity").from(data.and(scratch)),
		"scratch no more": tells(inText("scratch: true, ", "").and(newImage), "lost data", erased, notHealed).
			from(data.and(scratch)),
		"a lower maximum": tells(inText("maxSize: 9", "maxSize: 5"), "lost data: ...of up to 4 nodes",
			"lost capacity", "warning: if pool-web runs more than 5 nodes").from(ranged),
		"a maximum below the live size": tells(inText("maxSize: 9", "maxSize: 5"), "lost data: ...of 2 nodes",
			"lost capacity", erased+"shrinks").from(ranged).at(map[string]int{"pool-web": 7}),
		"a maximum above the live size": tells(inText("maxSize: 9", "maxSize: 5"),
			"lost capacity: pool-web can no longer grow to 9 nodes").from(ranged).at(map[string]int{"pool-web": 4}),
		"an array": tells(newImage, "lost data: controller", "data-loss: .../var/array...controller.raid0Mounts").
			from(inController("raid0Mounts: [{path: /var/array, devices: [/dev/xvdg, /dev/xvdh]}]")).
			fixedBy(inText("path: /var/array", "scratch: true, path: /var/array")),
		"a patch's volume": tells(newImage, "lost data", "data-loss: ...list /dev/sdk in the tag kube-aws:scratch").
			from(attached("")).fixedBy(file("patches/tag.yaml", "Resources: {PoolWebGroup: {Properties: {Tags: "+
			"!append [{Key: 'kube-aws:scratch', Value: /dev/sdk, PropagateAtLaunch: false}]}}}")),
		"a volume that outlives its node": tells(newImage).from(attached(", DeleteOnTermination: false")),
		"plain scratch": tells(newImage).from(inPool("instanceType: m6id.large\n      instanceStore: {enabled: true}").
			and(inController("volumeMounts: [{path: /var/lib/containerd}, {path: /var/log/audit}]"))),
		"a folder that only looks like scratch": tells(newImage, "lost data", "data-loss: .../var/logbook").
			from(inPool("volumeMounts: [{path: /var/logbook}]")),
		"a first disk": tells(data, notHealed),
	})
}

const notHealed = "warning: healing will no longer replace the nodes of pool-web...[web].healing.eraseData"

func TestThePlanTellsWhatHealingDoesWithData(t *testing.T) {
	data, erase := inPool("volumeMounts: [{path: /var/data}]"), inPool("healing: {eraseData: true}")
	p := compare(t, data.side(t), data.and(erase).side(t))
	expect(t, story(p), "warning: with healing.eraseData, a node of pool-web that stays unwell is replaced")
	if p.ReplacesNodes() {
		t.Errorf("got %+v", p.Groups)
	}
	expect(t, story(compare(t, data.and(erase).side(t), data.side(t))), notHealed)
}

func TestMarkingScratchReplacesNoNode(t *testing.T) {
	data := inPool("volumeMounts: [{path: /var/data}]")
	p := compare(t, data.side(t), data.and(inText("/var/data", "/var/data, scratch: true")).side(t))
	if expect(t, story(p)); !p.Changed() || p.ReplacesNodes() {
		t.Errorf("got %+v", p.Groups)
	}
}

func TestAHeldGroupLosesNoData(t *testing.T) {
	deployed := inPool("volumeMounts: [{path: /var/data}]").and(otherPool("name: canary"))
	before, after := deployed.side(t), deployed.and(newImage).side(t)
	for only, want := range map[string][]string{"pool-canary": nil, "pool-web": {"lost data", "data-loss"}} {
		p, err := plan.Compare(before, after, plan.Options{Only: []string{only}})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, story(p), want...)
	}
	// The pools' stage is confirmed together with the first.
	p := allowing(t, before, after, "data-loss:pool-web")
	if expect(t, story(p), "lost data: pool-web"); !slices.Contains(p.Later(), "pool-web") {
		t.Errorf("the stages are %v", p.Stages)
	}
}

func TestLostSnapshots(t *testing.T) {
	snapshots := func(settings string) edit { return inEtcd("snapshot: {" + settings + "}") }
	runLosses(t, map[string]losing{
		"fewer": tells(snapshots("keep: 1"), "lost snapshots: etcd keeps 1 snapshot and not 48",
			"data-loss: up to 47 snapshots...restore etcd.snapshot.keep to 48").fixedBy(inText("keep: 1", "keep: 48")),
		"more":  tells(snapshots("keep: 100")),
		"none":  tells(snapshots("automated: false"), "lost snapshots: ...no more", "warning: without scheduled"),
		"again": tells(inText("automated: false", "automated: true")).from(snapshots("automated: false")),
		"rarer": tells(snapshots("interval: 24h"), "lost snapshots: ...every 24h and not every 1h"),
		"more often": tells(snapshots("interval: 10m"),
			"lost snapshots: etcd keeps snapshots for 8h and not for 48h"),
		"more often, and more": tells(snapshots("interval: 30m, keep: 96")),
		"a flood": tells(snapshots("interval: 10s"), "lost snapshots",
			"data-loss: within 8m...restore etcd.snapshot.interval to 1h").fixedBy(inText("10s", "1h")),
	})
}

func TestTheFirstRevisionsScheduleIsRead(t *testing.T) {
	older := file("patches/older.yaml", "Outputs: {EtcdSnapshotSchedule: null}\n").
		and(file("nodes/etcd/etc/kube-aws/local.env", "SNAPSHOT_INTERVAL_SECONDS=3600\nSNAPSHOTS_TO_KEEP=50\n"))
	expect(t, refusals(compare(t, older.side(t), edit{}.side(t))), "data-loss: up to 2 snapshots")
}

// resource adds a resource with a patch. A second one replaces the first.
func resource(fields string) edit {
	return file("patches/own.yaml", "Resources: {Own: {"+fields+"}}\n")
}

var noResource = file("patches/own.yaml", "Resources: {}\n")

func TestLostStores(t *testing.T) {
	const logs, database = "Type: AWS::Logs::LogGroup, ", "Type: AWS::RDS::DBInstance, "
	named := func(policy, name string) edit {
		return resource(logs + policy + "Properties: {LogGroupName: " + name + "}")
	}
	const retained = "UpdateReplacePolicy: Retain, "
	retention := func(days string) edit { return resource(logs + "Properties: {RetentionInDays: " + days + "}") }
	runLosses(t, map[string]losing{
		"a key": tells(noResource, "lost data: Own is deleted", "data-loss: Own...DeletionPolicy: Retain").
			from(resource("Type: AWS::KMS::Key")),
		"a retained bucket": tells(noResource).from(resource("Type: AWS::S3::Bucket, DeletionPolicy: Retain")),
		"a bucket that cannot have a snapshot": tells(noResource, "lost data", "data-loss").
			from(resource("Type: AWS::S3::Bucket, DeletionPolicy: Snapshot")),
		"a nested stack's parameter": tells(resource("Type: AWS::CloudFormation::Stack, Properties: {Parameters: {}}")).
			from(resource("Type: AWS::CloudFormation::Stack")),
		"a topic":    tells(noResource).from(resource("Type: AWS::SNS::Topic")),
		"a database": tells(noResource, "lost data: ...only a snapshot").from(resource(database + "Properties: {}")),
		"a reader":   tells(noResource).from(resource(database + "Properties: {DBClusterIdentifier: main}")),
		"a replaced database": tells(resource(database+"Properties: {DBName: b}"), "lost data: Own is replaced",
			"data-loss: ...its DBName changes...UpdateReplacePolicy: Retain").
			from(resource(database + "Properties: {DBName: a}")),
		"a larger database": tells(resource(database + "Properties: {DBInstanceClass: b}")).
			from(resource(database + "Properties: {DBInstanceClass: a}")),
		"retained throughout": tells(named(retained, "b")).from(named(retained, "a")),
		"retained no more":    tells(named("", "b"), "lost data", "data-loss").from(named(retained, "a")),
		"a shorter retention": tells(retention("7"), "lost data: ...logs...7 days", "data-loss").from(retention("30")),
		"a first retention":   tells(retention("7"), "lost data", "data-loss").from(resource(logs + "Properties: {}")),
		"a longer retention":  tells(retention("90")).from(retention("30")),
		"an instance": tells(noResource, "lost data: Own is deleted").
			from(resource("Type: AWS::EC2::Instance")),
		"an address": tells(noResource, "lost address: Own is deleted").
			from(resource("Type: AWS::EC2::EIP")),
	})
}

func TestDataThatExpiresSooner(t *testing.T) {
	with := func(kind, properties string) edit {
		return resource("Type: AWS::" + kind + ", Properties: {" + properties + "}")
	}
	bucket := func(rule string) edit {
		return with("S3::Bucket", "LifecycleConfiguration: {Rules: [{"+rule+"}]}")
	}
	const month, week = "Status: Enabled, ExpirationInDays: 30", "Status: Enabled, ExpirationInDays: 7"
	const logs, tagged = ", Prefix: logs/", ", TagFilters: [{Key: a, Value: b}]"
	queue := with("SQS::Queue", "")
	runLosses(t, map[string]losing{
		"messages": tells(with("SQS::Queue", "MessageRetentionPeriod: 60"), "lost data: ...60 seconds", "data-loss").
			from(queue),
		"messages stay longer": tells(with("SQS::Queue", "MessageRetentionPeriod: 400000")).from(queue),
		"records": tells(with("Kinesis::Stream", "RetentionPeriodHours: 24"), "lost data: ...24 hours", "data-loss").
			from(with("Kinesis::Stream", "RetentionPeriodHours: 48")),
		"a first rule": tells(bucket(week+logs), "lost data: ...objects under logs/ that are more than 7 days old",
			"data-loss: ...overrides/patches").from(with("S3::Bucket", "")),
		"a shorter rule":  tells(bucket(week), "lost data", "data-loss").from(bucket(month)),
		"a longer rule":   tells(bucket(month)).from(bucket(week)),
		"a wider rule":    tells(bucket(week), "lost data", "data-loss").from(bucket(week + logs)),
		"a filter goes":   tells(bucket(week), "lost data", "data-loss").from(bucket(week + tagged)),
		"a narrower rule": tells(bucket(week + logs + tagged)).from(bucket(week)),
		"a disabled rule": tells(bucket("Status: Disabled, ExpirationInDays: 1")).from(bucket(week)),
		"a new bucket":    tells(bucket(week)),
	})
}

func TestAChangeSetSettlesAPossibleReplacement(t *testing.T) {
	engine := func(name string) plan.Side {
		return resource("Type: AWS::RDS::DBInstance, Properties: {Engine: " + name + "}").side(t)
	}
	p := compare(t, engine("mysql"), engine("postgres"))
	expect(t, story(p), "lost data: Own may be replaced")
	p.AddChangeSet([]plan.ResourceChange{
		{LogicalID: "Own", Type: "AWS::RDS::DBInstance", Action: "Modify", Replacement: "True"},
	})
	expect(t, story(p), "lost data: Own is replaced", "data-loss: ...its Engine changes")
}

func TestLostAddresses(t *testing.T) {
	sources := func(ranges ...string) edit {
		return inText("        - 203.0.113.0/24\n", "        - "+strings.Join(ranges, "\n        - ")+"\n")
	}
	const inside = "  - {name: inside, loadBalancer: {private: true, apiAccessAllowedSourceCIDRs: [10.0.0.0/8]}}\n"
	two := inText("apiEndpoints:\n", "adminAPIEndpointName: default\napiEndpoints:\n"+inside)
	runLosses(t, map[string]losing{
		"a narrower range": tells(sources("203.0.113.0/25"),
			"lost api-access: endpoint default no longer lets in all of 203.0.113.0/24...only 203.0.113.0/25"),
		"the same in halves": tells(sources("203.0.113.0/25", "203.0.113.128/26", "203.0.113.192/26")),
		"a wider range":      tells(sources("203.0.112.0/23")),
		"only private ranges": tells(sources("10.0.0.0/8"), "no longer lets in 203.0.113.0/24;",
			"api-access: nobody could reach the API through the endpoint default").
			fixedBy(inText("- 10.0.0.0/8", "- 198.51.100.0/24")),
		"private ranges of a private endpoint": tells(inText("[10.0.0.0/8]", "[10.0.0.0/16]"),
			"lost api-access: endpoint inside").from(two),
		"a removed endpoint": tells(inText(inside, ""), "lost api-access: endpoint inside...10.0.0.0/8",
			"lost load-balancer: ApiInsideLoadBalancer is deleted", "lost load-balancer: ApiInsideTargetGroup").
			from(two),
		"no SSH": tells(inText("[10.9.0.0/16]", "[]"),
			"lost network: ControllerSecurityGroup no longer lets in tcp 22 from 10.9.0.0/16", "Etcd", "Worker").
			from(topLevel("sshAccessAllowedSourceCIDRs: [10.9.0.0/16]")),
	})
	expect(t, widenings(compare(t, edit{}.side(t), sources("10.0.0.0/8").side(t))))
}

func TestLostRoles(t *testing.T) {
	const mail = ", {namespace: shop, serviceAccount: mail, roleArn: 'arn:aws:iam::111122223333:role/mail'}"
	pattern := strings.Replace(mail, "shop", "'sh*'", 1)
	const web = "{namespace: shop, serviceAccount: web, role: {statements: [{actions: ['s3:*'], resources: ['*']}]}}"
	roles := inText("v1.34.3", "v1.36.3").
		and(topLevel("accountId: '111122223333'\nkubernetes: {podRoles: [" + web + mail + "]}"))
	logins := topLevel("kubernetes: {" + iamLogin + oidcLogin + "}")
	runLosses(t, map[string]losing{
		"a role gets a name": tells(inText("role: {", "role: {name: web, "), "lost role: shop/web...is replaced",
			"warning: the running pods of shop/web...restart").from(roles),
		"a role goes": tells(inText(web+", ", ""), "lost role: shop/web...is deleted").from(roles),
		"an existing role goes": tells(inText(mail, ""),
			"lost role: shop/mail no longer gives its new pods the role arn:aws:iam::111122223333:role/mail").
			from(roles),
		"a pattern takes an account over": tells(
			inText("shop, serviceAccount: mail", "'sh*', serviceAccount: mail")).from(roles),
		"an account leaves a pattern": tells(
			inText(pattern, pattern+strings.Replace(mail, "role/mail", "role/other", 1)),
			"lost role: shop/mail no longer gives its new pods the role").from(roles.and(inText(mail, pattern))),
		"a pattern's role goes": tells(inText("'pr-*'", "'qa-*'"), "lost role: pr-*/web...is deleted").
			from(roles.and(inText("shop, serviceAccount: web", "'pr-*', serviceAccount: web"))),
		"a condition": tells(inText("['*']}", "['*'], conditions: {Bool: {'aws:SecureTransport': true}}}"),
			"lost role: ...no longer allows s3:* on *").from(roles),
		"fewer rights": tells(inText("s3:*", "s3:GetObject"), "lost role: ...no longer allows s3:* on *").from(roles),
		"more rights":  tells(inText("'s3:*'", "'s3:*', 'sqs:*'")).from(roles),
		"a denial": tells(inText("['*']}]", "['*']}, {effect: Deny, actions: ['s3:Put*'], resources: ['*']}]"),
			"lost role: ...now denies s3:Put* on *").from(roles),
		"a pool's rights": tells(inText(", 'sqs:*'", ""), "lost role: PoolWebRole no longer allows sqs:* on *").
			from(inPool("iam: {role: {statements: [{actions: ['s3:*', 'sqs:*'], resources: ['*']}]}}")),
		"rights that kube-aws gave": tells(inText("ecr: {enabled: true}", "ecr: {enabled: false}")).
			from(topLevel("addons: {ecr: {enabled: true}}")),
		"a login goes": tells(inText(devRole, ""), "lost role: ...role/dev can no longer log in", "trust").from(logins),
		"a group goes": tells(inText("'system:masters', ", ""),
			"lost role: ...role/ops loses the rights of the group system:masters").from(logins),
		"a provider goes": tells(inText(oidcLogin, ""), "lost role: https://login.example.com", "trust").from(logins),
	})
}

func TestDetachments(t *testing.T) {
	attached := inPool("loadBalancerNames: [shop]")
	detached := inText("      loadBalancerNames: [shop]\n", "")
	runLosses(t, map[string]losing{
		"the last pool": tells(detached, "lost load-balancer: pool-web leaves shop, which then reaches no node").
			from(attached),
		"one of two": tells(detached, "lost load-balancer: pool-web leaves shop, where other groups stay").
			from(attached.and(otherPool("name: edge, loadBalancerNames: [shop]"))),
		"a first one": tells(attached),
		"a security group": tells(inText("sg-0123456789abcdef0", "sg-0123456789abcdef1"),
			"lost network: pool-web leaves the security group sg-0123456789abcdef0").
			from(inPool("securityGroupIds: [sg-0123456789abcdef0]")),
	})
}
