package plan_test

import (
	"testing"

	"kube-aws/stack/plan"
)

func widenings(p *plan.Plan) (lines []string) {
	for _, widening := range p.Access {
		lines = append(lines, widening.Kind+" "+widening.Resource+" "+widening.Description)
	}
	return lines
}

func TestWiderAccess(t *testing.T) {
	for _, test := range []struct {
		change edits
		want   string
	}{
		{edits{`"s3:Get*"`, `"s3:Get*", s3:PutObject, s3:DeleteObject`},
			"iam Role allows s3:PutObject, s3:DeleteObject on arn:assets/*"},
		{edits{`"s3:Get*"`, `"s3:*"`}, "allows s3:* on"},
		{edits{`"arn:assets/*"`, `"*"`}, "allows s3:Get* on *"},
		{edits{`Action: ["s3:Get*"]`, `NotAction: ["s3:Get*"]`}, "allows all but [s3:Get*]"},
		{edits{", Condition: {Bool: {Ours: true}}", ""}, "allows ec2:AttachVolume on *"},
		{edits{"Resource: arn:assets/secret", "Resource: arn:assets/other"},
			"no longer denies s3:GetObject on arn:assets/secret"},
		{edits{"{Service: ec2.amazonaws.com}", "{Service: ec2.amazonaws.com, AWS: '111'}"},
			"allows sts:AssumeRole for 111"},
		{edits{"      Policies:\n",
			"      Policies:\n        - !If [Unknowable, {PolicyName: admin}, !Ref AWS::NoValue]\n"},
			"allows ${If...admin"},
		{edits{"      Policies:\n", "      ManagedPolicyArns: [arn:admin]\n      Policies:\n"},
			"gets the managed policy arn:admin"},
		{edits{"      PermissionsBoundary: arn:boundary\n", ""}, "loses the permissions boundary arn:boundary"},
		{adding(`Open: {Type: AWS::S3::BucketPolicy, Properties: {PolicyDocument: '{"Statement": {"Effect": ` +
			`"Allow", "Action": "s3:*", "Principal": "*"}}'}}`), "iam Open allows s3:* for *"},
		{edits{"HopLimit: 1", "HopLimit: 2"}, "may let pods reach the node's credentials"},
		{edits{"HttpTokens: required", "HttpTokens: optional"}, "IMDSv1"},
		{edits{"CidrIp: 10.0.0.0/16", "CidrIp: 0.0.0.0/0"}, "network Firewall lets in tcp 400-500 from 0.0.0.0/0"},
		{edits{"FromPort: 400", "FromPort: 22"}, "lets in tcp 22-500"},
		{edits{"tcp, FromPort: 400", "udp, FromPort: 400"}, "lets in udp 400-500"},
		{edits{"SecurityGroupEgress: [{", "Tags: [{"}, "lets out all traffic to 0.0.0.0/0"},
		{adding("Peers: {Type: AWS::EC2::SecurityGroupIngress, Properties: {GroupId: !Ref Firewall, IpProtocol: -1, " +
			"SourceSecurityGroupId: sg-1}}"), "Firewall lets in all traffic from sg-1"},
		{edits{"[!GetAtt Firewall.GroupId]", "[!GetAtt Firewall.GroupId, sg-2]"},
			"PoolWebLaunchTemplate joins the security group sg-2"},
		{edits{"VpcId: !Ref Vpc\n", "VpcId: !Ref Vpc\n      MapPublicIpOnLaunch: true\n"},
			"SubnetA gives instances public addresses"},
		{adding("Api: {Type: AWS::ElasticLoadBalancingV2::LoadBalancer}"), "Api faces the internet"},
		{adding("Out: {Type: AWS::EC2::Route, Properties: {DestinationCidrBlock: 0.0.0.0/0, GatewayId: igw-1}}"),
			"routes 0.0.0.0/0 through the gateway igw-1"},
	} {
		expect(t, widenings(compare(t, edited(t), edited(t, test.change))), test.want)
	}
}

func TestNarrowerAccessIsNotReported(t *testing.T) {
	for _, change := range []edits{
		{`"s3:Get*"`, `S3:getObject, "s3:GetBucket*"`},
		{`"arn:assets/*"`, `"arn:assets/nodes/*", Condition: {Bool: {Ours: true}}`},
		{"Effect: Deny, Action: s3:GetObject", `Effect: Deny, Action: "s3:*"`},
		{"CidrIp: 10.0.0.0/16", "CidrIp: 10.0.3.0/24"},
		{"tcp, FromPort: 400, ToPort: 500", "6, FromPort: 443, ToPort: 443"},
		adding("Same: {Type: AWS::EC2::SecurityGroupIngress, Properties: {GroupId: !GetAtt Firewall.GroupId, " +
			"IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: 10.0.0.0/16}}"),
		adding("Api: {Type: AWS::ElasticLoadBalancingV2::LoadBalancer, Properties: {Scheme: internal}}"),
	} {
		expect(t, widenings(compare(t, edited(t), edited(t, change))))
	}
}

func TestAConditionIsWiderOnlyIfMoreRequestsMeetIt(t *testing.T) {
	for _, test := range []struct {
		before, after string
		wider         bool
	}{
		{"StringEquals: {Team: a}", "StringEquals: {Team: [a, b]}", true},
		{"StringEquals: {Team: [a, b]}", "StringEquals: {Team: b}", false},
		{"StringEquals: {Team: [a, b]}", "StringEquals: {Team: [b, a]}", false},
		{"StringEquals: {Team: a}", "StringEquals: {Team: a, Stage: b}, Bool: {Safe: true}", false},
		{"StringEquals: {Team: a, Stage: b}", "StringEquals: {Team: a}", true},
		{"StringEquals: {Team: a}", "StringEqualsIfExists: {Team: a}", true},
		{"StringNotEquals: {Team: [a, b]}", "StringNotEquals: {Team: a}", true},
		{"StringNotEquals: {Team: a}", "StringNotEquals: {Team: [a, b]}", false},
		{"StringNotEquals: {Team: a}", "Bool: {Safe: true}", true},
	} {
		with := func(condition string) edits { return edits{"Bool: {Ours: true}", condition} }
		lines := widenings(compare(t, edited(t, with(test.before)), edited(t, with(test.after))))
		if len(lines) > 0 != test.wider {
			t.Errorf("from %s to %s: got %q", test.before, test.after, lines)
		}
	}
}
