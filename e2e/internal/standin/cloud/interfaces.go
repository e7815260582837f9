package cloud

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"kube-aws/e2e/internal/standin/template"
	"kube-aws/e2e/internal/standin/wire"
)

// A Rewirer is a Launcher whose machines follow the changes to their network interfaces.
type Rewirer interface {
	// Rewire returns when the machine has what Interfaces now lists for it.
	Rewire(ctx context.Context, instanceID string) error
}

// Interface describes a network interface.
type Interface struct {
	ID, MAC               string
	Zone, SubnetID, VPCID string
	Subnet                netip.Prefix
	VPCRanges             []string
	Addresses             []netip.Addr // the primary one first
	Prefixes              []netip.Prefix
	SecurityGroups        []string
	InstanceID            string // empty while it is detached
	DeviceIndex           int
}

// card is what an interface has besides its properties.
type card struct {
	mac                 string
	ranges              []netip.Prefix // its addresses, the primary one first, and its prefixes
	deviceIndex         int
	deleteOnTermination bool
	ofLaunch            bool // EC2 made it for an instance
}

// Ranges returns the interface's addresses and prefixes in one form.
func (i Interface) Ranges() (ranges []netip.Prefix) {
	for _, address := range i.Addresses {
		ranges = append(ranges, netip.PrefixFrom(address, singleAddress))
	}
	return append(ranges, i.Prefixes...)
}

// Interfaces lists all interfaces, oldest first.
func (c *Cloud) Interfaces() (views []Interface) {
	for _, r := range c.All(interfaceType, "") {
		views = append(views, c.interfaceView(r))
	}
	return views
}

// InterfacesOf lists an instance's interfaces, by their device index.
func (c *Cloud) InterfacesOf(instanceID string) (views []Interface) {
	for _, r := range c.attachedTo(instanceID) {
		views = append(views, c.interfaceView(r))
	}
	return views
}

func (c *Cloud) attachedTo(instanceID string) (attached []*Resource) {
	for _, r := range c.resources {
		if r.holder == instanceID && r.Type == interfaceType {
			attached = append(attached, r)
		}
	}
	slices.SortFunc(attached, func(a, b *Resource) int { return a.card.deviceIndex - b.card.deviceIndex })
	return attached
}

func (c *Cloud) interfaceView(r *Resource) Interface {
	subnet := cmp.Or(c.resources[r.Properties.Text("SubnetId")], &Resource{}).Properties
	view := Interface{
		ID: r.ID, MAC: r.card.mac, SecurityGroups: r.Properties.Texts("GroupSet"),
		Zone: subnet.Text("AvailabilityZone"), SubnetID: r.Properties.Text("SubnetId"), VPCID: subnet.Text("VpcId"),
		InstanceID: r.holder, DeviceIndex: r.card.deviceIndex,
	}
	view.Subnet, _ = netip.ParsePrefix(subnet.Text("CidrBlock")) // a test may have removed the subnet
	if vpc := c.resources[view.VPCID]; vpc != nil {
		view.VPCRanges = c.rangesOf(vpc)
	}
	view.Addresses, view.Prefixes = split(r.card.ranges)
	return view
}

func split(ranges []netip.Prefix) (addresses []netip.Addr, prefixes []netip.Prefix) {
	for _, block := range ranges {
		if block.IsSingleIP() {
			addresses = append(addresses, block.Addr())
		} else {
			prefixes = append(prefixes, block)
		}
	}
	return addresses, prefixes
}

// initializeInterface gives a new interface its MAC and its primary address.
func (c *Cloud) initializeInterface(r *Resource) error {
	space, err := c.addressSpace(r.Properties.Text("SubnetId"))
	if err != nil {
		return err
	}
	if r.card.ranges, err = space.allocatePrimary(r.Properties.Text("PrivateIpAddress")); err != nil {
		return err
	}
	r.card.mac = fmt.Sprintf("02:00:00:%02x:%02x:%02x", byte(r.serial>>16), byte(r.serial>>8), byte(r.serial))
	r.attributes["PrimaryPrivateIpAddress"] = r.card.ranges[0].Addr().String()
	return nil
}

// launchInterface makes the primary interface of an instance whose launch template names none.
func (c *Cloud) launchInterface(i *instance, launchData template.Tree) (*Resource, error) {
	r := &Resource{
		Type: interfaceType, ID: "eni" + i.ID[1:], Region: i.Region,
		StackTags:  specifiedTags(launchData, "network-interface"),
		Properties: template.Tree{"SubnetId": i.SubnetID, "GroupSet": listOf(i.SecurityGroups)},
		card:       card{deleteOnTermination: true, ofLaunch: true},
	}
	return r, c.Create(r)
}

func listOf(texts []string) (list []any) {
	for _, text := range texts {
		list = append(list, text)
	}
	return list
}

func attachmentID(r *Resource) string { return "eni-attach-" + strings.TrimPrefix(r.ID, "eni-") }

func (c *Cloud) describeInterface(r *Resource) (map[string]string, wire.Doc) {
	view, status := c.interfaceView(r), "available"
	doc := wire.Doc{
		"networkInterfaceId": r.ID, "interfaceType": "interface", "description": r.Properties.Text("Description"),
		"vpcId": view.VPCID, "subnetId": view.SubnetID, "availabilityZone": view.Zone, "macAddress": view.MAC,
		"groupSet": groupSet(view.SecurityGroups), "privateIpAddress": view.Addresses[0],
		"privateIpAddressesSet": wire.Docs(view.Addresses, func(address netip.Addr) wire.Doc {
			return wire.Doc{"privateIpAddress": address, "primary": address == view.Addresses[0]}
		}),
		"ipv4PrefixSet": prefixSet(view.Prefixes),
	}
	if r.holder != "" {
		status = "in-use"
		doc["attachment"] = wire.Doc{
			"attachmentId": attachmentID(r), "instanceId": r.holder, "status": "attached", "networkCardIndex": 0,
			"deviceIndex": r.card.deviceIndex, "deleteOnTermination": r.card.deleteOnTermination,
		}
	}
	doc["status"] = status
	return map[string]string{"vpc-id": view.VPCID, "subnet-id": view.SubnetID, "status": status}, doc
}

func prefixSet(prefixes []netip.Prefix) []wire.Doc {
	return wire.Docs(prefixes, func(prefix netip.Prefix) wire.Doc { return wire.Doc{"ipv4Prefix": prefix} })
}
