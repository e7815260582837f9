package template

import (
	"cmp"
	"slices"
	"strings"

	"github.com/awslabs/goformation/v7/cloudformation/ec2"
	"github.com/awslabs/goformation/v7/cloudformation/route53"
	"github.com/awslabs/goformation/v7/cloudformation/tags"

	"kube-aws/core/config"
	"kube-aws/stack"
	"kube-aws/stack/internal/fn"
)

const anywhere = "0.0.0.0/0"

func (b *builder) vpc() string { return cmp.Or(b.cluster.VPC.ID, fn.Ref(stack.VPCResource)) }

func subnetID(subnet config.Subnet) string { return "Subnet" + config.LogicalName(subnet.Name) }

func subnetRef(subnet config.Subnet) string { return cmp.Or(subnet.ID, fn.Ref(subnetID(subnet))) }

func (b *builder) subnets(refs []config.SubnetRef) []config.Subnet {
	var subnets []config.Subnet
	for _, r := range refs {
		subnet, _ := b.cluster.Subnet(r.Name)
		subnets = append(subnets, subnet)
	}
	return subnets
}

func (b *builder) zone(subnet config.Subnet) string {
	return fn.Sub("${AWS::Region}" + strings.TrimPrefix(subnet.AvailabilityZone, b.cluster.Region))
}

// makesRouteTable reports whether the stack makes the subnet's route table.
// A public subnet in an existing VPC whose gateway is not named uses the VPC's main table.
func (b *builder) makesRouteTable(subnet config.Subnet) bool {
	hasGateway := b.cluster.VPC.ID == "" || b.cluster.VPC.InternetGatewayID != ""
	return subnet.ID == "" && subnet.RouteTable.ID == "" && (subnet.Private || hasGateway)
}

func (b *builder) addNetwork() {
	c := b.cluster
	b.begin("Network")
	if c.VPC.ID == "" {
		b.addVPC()
	}
	b.Output(stack.VPCOutput, "The VPC", b.vpc())

	var tables []string
	for _, subnet := range c.Subnets {
		if subnet.ID == "" {
			b.addSubnet(subnet)
			b.addRoutes(subnet)
		}
		if b.makesRouteTable(subnet) {
			tables = append(tables, fn.Ref(subnetID(subnet)+"RouteTable"))
		}
		b.Output(subnetID(subnet)+"Id", "Subnet "+subnet.Name, subnetRef(subnet))
	}
	if len(tables) > 0 {
		b.Add("S3Endpoint", "Configs, snapshots and ECR layers bypass the NAT gateways.", &ec2.VPCEndpoint{
			VpcId: b.vpc(), ServiceName: fn.Sub("com.amazonaws.${AWS::Region}.s3"), RouteTableIds: tables,
		})
	}
	const comment = "Fixed names let certificates be made before any address exists."
	b.Add(stack.InternalZoneResource, comment, &route53.HostedZone{
		Name: new(c.InternalZone()),
		VPCs: []route53.HostedZone_VPC{{VPCId: b.vpc(), VPCRegion: fn.Ref("AWS::Region")}},
	})
}

func (b *builder) addVPC() {
	b.Add(stack.VPCResource, "Protected: no update may replace it.", &ec2.VPC{
		CidrBlock: &b.cluster.VPCCIDR, EnableDnsHostnames: new(true), EnableDnsSupport: new(true),
		Tags: b.nameTag("vpc", b.ownedTag()),

		AWSCloudFormationDeletionPolicy: "Delete", AWSCloudFormationUpdateReplacePolicy: "Retain",
	})
	b.protect(stack.VPCResource, map[string]string{"Resource": "vpc.id", "CidrBlock": "vpcCIDR"})
	for _, cidr := range sorted(b.cluster.SecondaryVPCCIDRs) {
		b.Add(secondaryRangeID(cidr), "", &ec2.VPCCidrBlock{VpcId: b.vpc(), CidrBlock: &cidr})
	}
	if b.hasOwnGateway() {
		b.Add("InternetGateway", "", &ec2.InternetGateway{Tags: b.nameTag("gateway")})
		b.Add("InternetGatewayAttachment", "", &ec2.VPCGatewayAttachment{
			VpcId: b.vpc(), InternetGatewayId: new(fn.Ref("InternetGateway")),
		})
	}
}

// secondaryRangeID returns an id such as VpcRange100x64x0x0x16.
func secondaryRangeID(cidr string) string {
	return "VpcRange" + strings.NewReplacer(".", "x", "/", "x").Replace(cidr)
}

// subnetTags offer a subnet to the load balancers of Services, unless it is kept for pods.
func (b *builder) subnetTags(subnet config.Subnet) []tags.Tag {
	list := b.nameTag(subnet.Name, b.ownedTag())
	switch {
	case b.cluster.IsOnlyForPods(subnet):
		return list
	case subnet.Private:
		return append(list, tags.Tag{Key: "kubernetes.io/role/internal-elb", Value: "1"})
	}
	return append(list, tags.Tag{Key: "kubernetes.io/role/elb", Value: "1"})
}

func (b *builder) hasOwnGateway() bool {
	isPublic := func(s config.Subnet) bool { return !s.Private }
	return b.cluster.VPC.ID == "" && slices.ContainsFunc(b.cluster.Subnets, isPublic)
}

func (b *builder) addSubnet(subnet config.Subnet) {
	id := subnetID(subnet)
	var after []string
	if cidr := b.cluster.SecondaryRangeOf(subnet); cidr != "" {
		after = []string{secondaryRangeID(cidr)}
	}
	b.Add(id, "Protected: no update may replace it.", &ec2.Subnet{
		VpcId: b.vpc(), AvailabilityZone: new(b.zone(subnet)), CidrBlock: &subnet.InstanceCIDR,
		MapPublicIpOnLaunch: new(!subnet.Private),
		Tags:                b.subnetTags(subnet),

		AWSCloudFormationDependsOn:      after,
		AWSCloudFormationDeletionPolicy: "Delete", AWSCloudFormationUpdateReplacePolicy: "Retain",
	})

	entry := "subnets[" + subnet.Name + "]"
	settings := map[string]string{
		"Resource": entry, "AvailabilityZone": entry + ".availabilityZone", "CidrBlock": entry + ".instanceCIDR",
	}
	if b.cluster.AvailabilityZone != "" && subnet.Name == "default" {
		settings = map[string]string{
			"Resource": "availabilityZone", "AvailabilityZone": "availabilityZone", "CidrBlock": "instanceCIDR",
		}
	}
	settings["VpcId"] = "vpc.id"
	b.protect(id, settings)
}

// addRoutes gives each subnet a table of its own, so that no subnet's settings touch another's.
func (b *builder) addRoutes(subnet config.Subnet) {
	id, table := subnetID(subnet), subnet.RouteTable.ID
	if b.makesRouteTable(subnet) {
		table = fn.Ref(id + "RouteTable")
		b.Add(id+"RouteTable", "", &ec2.RouteTable{VpcId: b.vpc(), Tags: b.nameTag(subnet.Name)})
	}
	if table != "" {
		b.Add(id+"Association", "", &ec2.SubnetRouteTableAssociation{SubnetId: fn.Ref(id), RouteTableId: table})
	}
	if !b.makesRouteTable(subnet) {
		return
	}

	route := &ec2.Route{RouteTableId: table, DestinationCidrBlock: new(anywhere)}
	switch {
	case !subnet.Private && b.hasOwnGateway():
		route.GatewayId = new(fn.Ref("InternetGateway"))
		route.AWSCloudFormationDependsOn = []string{"InternetGatewayAttachment"}
	case !subnet.Private:
		route.GatewayId = &b.cluster.VPC.InternetGatewayID
	case subnet.Egress == "none":
		return
	case subnet.Egress == "transit-gateway":
		route.TransitGatewayId = &subnet.TransitGatewayID
	case subnet.NATGateway.ID != "":
		route.NatGatewayId = &subnet.NATGateway.ID
	default:
		route.NatGatewayId = new(fn.Ref(b.natGateway(subnet.AvailabilityZone)))
	}
	b.Add(id+"Route", "", route)
}

// egressOf lists what must exist before an instance in the subnets boots: Ignition does not retry S3 for long.
func (b *builder) egressOf(subnets ...config.Subnet) []string {
	var ids []string
	for _, subnet := range subnets {
		if b.makesRouteTable(subnet) || subnet.ID == "" && subnet.RouteTable.ID != "" {
			ids = append(ids, subnetID(subnet)+"Association")
		}
		switch {
		case !b.makesRouteTable(subnet):
		case subnet.Private && subnet.Egress == "none":
			ids = append(ids, "S3Endpoint")
		default:
			ids = append(ids, subnetID(subnet)+"Route")
		}
	}
	return sorted(ids)
}

// natGateway returns the logical id of the zone's gateway, adding it at first use.
func (b *builder) natGateway(zone string) string {
	id := "NatGateway" + config.LogicalName(zone)
	if b.resources.ids[id] {
		return id
	}
	var address string
	for _, subnet := range slices.Backward(b.cluster.Subnets) {
		if subnet.AvailabilityZone == zone {
			address = cmp.Or(subnet.NATGateway.EIPAllocationID, address)
		}
	}
	home, _ := b.cluster.NATGatewaySubnet(zone) // a valid cluster has one
	if address == "" {
		address = fn.GetAtt(id+"Address", "AllocationId")
		eip := &ec2.EIP{Domain: new("vpc"), Tags: b.nameTag("nat-" + zone)}
		if b.hasOwnGateway() {
			eip.AWSCloudFormationDependsOn = []string{"InternetGatewayAttachment"}
		}
		b.Add(id+"Address", "", eip)
	}
	b.Add(id, "The way out for the private subnets of "+zone+".", &ec2.NatGateway{
		AllocationId: &address, SubnetId: subnetRef(home), Tags: b.nameTag("nat-" + zone),
		AWSCloudFormationDependsOn: b.egressOf(home),
	})
	return id
}
