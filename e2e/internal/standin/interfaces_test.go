package standin_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"kube-aws/e2e/internal/standin"
)

// smallNodes is a stack whose pool has t3.small nodes, which take three interfaces of four addresses.
type smallNodes struct {
	*account
	ec2  *ec2.Client
	node standin.Instance
}

func withSmallNodes(t *testing.T, edits ...string) smallNodes {
	a := newAccount(t, standin.Options{})
	const data = "UserData: !Base64 pool-1"
	a.deploy("CREATE_COMPLETE", append(edits, data, data+"\n        InstanceType: t3.small")...)
	return smallNodes{a, ec2.NewFromConfig(a.operator()), a.instances("PoolGroup")[0]}
}

func (n smallNodes) create(input ec2.CreateNetworkInterfaceInput) (*string, error) {
	if input.SubnetId == nil {
		input.SubnetId = &n.node.SubnetID
	}
	output, err := n.ec2.CreateNetworkInterface(n.t.Context(), &input)
	if err != nil {
		return nil, err
	}
	return output.NetworkInterface.NetworkInterfaceId, nil
}

func (n smallNodes) attach(id *string, index int32) (*ec2.AttachNetworkInterfaceOutput, error) {
	return n.ec2.AttachNetworkInterface(n.t.Context(),
		&ec2.AttachNetworkInterfaceInput{NetworkInterfaceId: id, InstanceId: &n.node.ID, DeviceIndex: &index})
}

func (n smallNodes) assignPrefixes(id *string, count int32) (*ec2.AssignPrivateIpAddressesOutput, error) {
	return n.ec2.AssignPrivateIpAddresses(n.t.Context(),
		&ec2.AssignPrivateIpAddressesInput{NetworkInterfaceId: id, Ipv4PrefixCount: &count})
}

func (n smallNodes) remove(id *string) (*ec2.DeleteNetworkInterfaceOutput, error) {
	return n.ec2.DeleteNetworkInterface(n.t.Context(), &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: id})
}

func TestPrefixesComeFromASubnetsRoom(t *testing.T) {
	n := withSmallNodes(t)
	subnet := "subnet-small"
	n.Add("AWS::EC2::Subnet", subnet, map[string]any{"CidrBlock": "10.1.0.0/26"})
	free := func() int32 {
		input := &ec2.DescribeSubnetsInput{SubnetIds: []string{subnet}}
		return *must(n.ec2.DescribeSubnets(t.Context(), input)).Subnets[0].AvailableIpAddressCount
	}
	// AWS's own addresses spoil the first /28 and the last, and this one the second.
	blocker := must(n.create(ec2.CreateNetworkInterfaceInput{SubnetId: &subnet, PrivateIpAddress: new("10.1.0.20")}))
	id := must(n.create(ec2.CreateNetworkInterfaceInput{SubnetId: &subnet}))
	expect(t, "two prefixes", code(n.assignPrefixes(id, 2)), "InsufficientCidrBlocks")
	expect(t, "the prefix", *must(n.assignPrefixes(id, 1)).AssignedIpv4Prefixes[0].Ipv4Prefix, "10.1.0.32/28")
	expect(t, "free", free(), 64-5-2-16)
	tooMany := ec2.CreateNetworkInterfaceInput{SubnetId: &subnet, SecondaryPrivateIpAddressCount: new(free())}
	expect(t, "too many addresses", code(n.create(tooMany)), "InsufficientFreeAddressesInSubnet")

	must(n.remove(blocker))
	expect(t, "the freed prefix", *must(n.assignPrefixes(id, 1)).AssignedIpv4Prefixes[0].Ipv4Prefix, "10.1.0.16/28")
	must(n.ec2.UnassignPrivateIpAddresses(t.Context(), &ec2.UnassignPrivateIpAddressesInput{
		NetworkInterfaceId: id, Ipv4Prefixes: []string{"10.1.0.16/28", "10.1.0.32/28"},
	}))
	expect(t, "free at the end", free(), 64-5-1)
}

func TestAnInstanceTypeLimitsItsInterfaces(t *testing.T) {
	n := withSmallNodes(t)
	another := func() *string { return must(n.create(ec2.CreateNetworkInterfaceInput{})) }
	id := another()
	expect(t, "index 0", code(n.attach(id, 0)), "InvalidParameterValue")
	must(n.attach(id, 1))
	must(n.attach(another(), 2))
	expect(t, "a fourth interface", code(n.attach(another(), 3)), "AttachmentLimitExceeded")
	must(n.assignPrefixes(id, 3))
	expect(t, "a fifth slot", code(n.assignPrefixes(id, 1)), "PrivateIpAddressLimitExceeded")

	for name, want := range map[types.InstanceType]string{
		"t3.nano": "nitro 2 2", "t3.medium": "nitro 3 6", "m5.large": "nitro 3 10", "m4.large": "xen 2 10",
		"c6i.2xlarge": "nitro 4 15", "m5.4xlarge": "nitro 8 30", "m5.metal": " 15 50",
	} {
		input := &ec2.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{name}}
		info := must(n.ec2.DescribeInstanceTypes(t.Context(), input)).InstanceTypes[0]
		expect(t, string(name), fmt.Sprintf("%s %d %d", info.Hypervisor,
			*info.NetworkInfo.MaximumNetworkInterfaces, *info.NetworkInfo.Ipv4AddressesPerInterface), want)
	}
}

func TestAnInterfaceLeaksUnlessItGoesWithItsInstance(t *testing.T) {
	n, group := withSmallNodes(t), "sg-pods"
	n.Add("AWS::EC2::SecurityGroup", group, nil)
	input := ec2.CreateNetworkInterfaceInput{Groups: []string{group}}
	tidy, leaky := must(n.create(input)), must(n.create(input))
	must(n.attach(leaky, 1))
	must(n.ec2.ModifyNetworkInterfaceAttribute(t.Context(), &ec2.ModifyNetworkInterfaceAttributeInput{
		NetworkInterfaceId: tidy,
		Attachment: &types.NetworkInterfaceAttachmentChanges{
			AttachmentId: must(n.attach(tidy, 2)).AttachmentId, DeleteOnTermination: new(true),
		},
	}))
	expect(t, "while attached", code(n.remove(leaky)), "InvalidNetworkInterface.InUse")

	n.Kill(n.node.ID)
	n.Settle()
	expect(t, "the tidy one", code(n.remove(tidy)), "InvalidNetworkInterfaceID.NotFound")
	deleteGroup := &ec2.DeleteSecurityGroupInput{GroupId: &group}
	expect(t, "the group", code(n.ec2.DeleteSecurityGroup(t.Context(), deleteGroup)), "DependencyViolation")
	must(n.remove(leaky))
	must(n.ec2.DeleteSecurityGroup(t.Context(), deleteGroup))
}

func TestEachResourceOfAnInterfaceCallIsJudged(t *testing.T) {
	const statement = "- {Effect: Allow, Action: [s3:GetObject]"
	n := withSmallNodes(t, statement, `- Effect: Allow
                Action: [ec2:CreateNetworkInterface, ec2:CreateTags]
                Resource: arn:aws:ec2:*:*:network-interface/*
                Condition:
                  StringEquals: {aws:RequestTag/cluster: mine}
                  ForAllValues:StringEquals: {aws:TagKeys: [cluster, node]}
              - Effect: Allow
                Action: ec2:CreateNetworkInterface
                Resource: arn:aws:ec2:*:*:subnet/*
                Condition: {ArnEquals: {ec2:Vpc: !Sub "arn:aws:ec2:*:*:vpc/${Vpc}"}}
              - Effect: Allow
                Action: ec2:*
                Resource: "*"
                Condition: {StringEquals: {aws:ResourceTag/cluster: mine}}
              `+statement)
	tagged := func(pairs ...string) ec2.CreateNetworkInterfaceInput {
		specification := types.TagSpecification{ResourceType: types.ResourceTypeNetworkInterface}
		for i := 0; i < len(pairs); i += 2 {
			specification.Tags = append(specification.Tags, types.Tag{Key: &pairs[i], Value: &pairs[i+1]})
		}
		return ec2.CreateNetworkInterfaceInput{TagSpecifications: []types.TagSpecification{specification}}
	}
	theirs := must(n.create(tagged("cluster", "theirs")))
	n.Add("AWS::EC2::Subnet", "subnet-far", map[string]any{"VpcId": "vpc-far", "CidrBlock": "10.1.0.0/24"})
	n.Add("AWS::EC2::SecurityGroup", "sg-theirs", nil)
	far, inTheirGroup := tagged("cluster", "mine"), tagged("cluster", "mine")
	far.SubnetId, inTheirGroup.Groups = new("subnet-far"), []string{"sg-theirs"}

	n.ec2 = ec2.NewFromConfig(n.as(n.node.Credentials))
	mine := must(n.create(tagged("cluster", "mine", "node", "a")))
	must(n.assignPrefixes(mine, 1))
	for what, got := range map[string]string{
		"another cluster's tag":       code(n.create(tagged("cluster", "theirs"))),
		"a further tag":               code(n.create(tagged("cluster", "mine", "owner", "me"))),
		"another VPC":                 code(n.create(far)),
		"another security group":      code(n.create(inTheirGroup)),
		"another cluster's interface": code(n.remove(theirs)),
		"an untagged instance":        code(n.attach(mine, 1)),
	} {
		expect(t, what, got, "UnauthorizedOperation")
	}
}
