package config

// VPC names an existing VPC.
type VPC struct {
	ID                string `yaml:"id" format:"id:vpc" doc:"The VPC, with DNS support and DNS hostnames on."`
	InternetGatewayID string `yaml:"internetGatewayId" format:"id:igw" doc:"Its internet gateway, for public subnets that the stack makes. Without it they use the VPC's main route table."`
}

// Subnet is one that the stack makes or, with an ID, an existing one. Egress
// is empty unless the subnet is private and the stack routes it.
type Subnet struct {
	Name             string     `yaml:"name" required:"true" format:"name" doc:"The name by which groups and endpoints refer to it. Fixed once it exists."`
	AvailabilityZone string     `yaml:"availabilityZone" required:"true" doc:"Its zone."`
	InstanceCIDR     string     `yaml:"instanceCIDR" format:"cidr" doc:"Its addresses, inside vpcCIDR or another range of an existing VPC. With an id it is optional, and only checked for overlaps."`
	Private          bool       `yaml:"private" doc:"Instances here get no public address."`
	ID               string     `yaml:"id" format:"id:subnet" doc:"An existing subnet of vpc.id, used as it is."`
	RouteTable       ID         `yaml:"routeTable" doc:"An existing route table, to which the stack adds no routes."`
	NATGateway       NATGateway `yaml:"natGateway" doc:"A private subnet's NAT gateway. By default the stack makes one per zone."`
	Egress           string     `yaml:"egress" enum:"nat,transit-gateway,none" doc:"A private subnet's way out. By default nat."`
	TransitGatewayID string     `yaml:"transitGatewayId" format:"id:tgw" doc:"A transit gateway that is attached to vpc.id. Implies that egress."`
}

// NATGateway is an existing gateway, or the address for a new one. A new one
// serves a zone and lives in that zone's NATGatewaySubnet.
type NATGateway struct {
	ID              string `yaml:"id" format:"id:nat" doc:"An existing gateway."`
	EIPAllocationID string `yaml:"eipAllocationId" format:"id:eipalloc" doc:"An existing Elastic IP for the zone's new gateway."`
}

// SubnetRef refers to an entry of the top-level subnets.
type SubnetRef struct {
	Name string `yaml:"name" required:"true" doc:"The name of an entry of the top-level subnets."`
}

// onePerZone keeps the first subnet of each zone.
func (c *Cluster) onePerZone(refs []SubnetRef) []SubnetRef {
	var kept []SubnetRef
	seen := map[string]bool{}
	for _, ref := range refs {
		if subnet, _ := c.Subnet(ref.Name); !seen[subnet.AvailabilityZone] {
			seen[subnet.AvailabilityZone] = true
			kept = append(kept, ref)
		}
	}
	return kept
}
