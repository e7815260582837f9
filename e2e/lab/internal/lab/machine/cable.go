//go:build linux

package machine

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"github.com/vishvananda/netlink"
)

// jumboMTU is a VPC's. A machine's own end of a cable has 1500 until the machine raises it.
const jumboMTU = 9001

// Interface is a network interface of a machine.
type Interface struct {
	Index  int // the machine calls it ethINDEX
	MAC    string
	Router netip.Addr     // the subnet's router, which the gateway plays too
	Ranges []netip.Prefix // what the gateway delivers to it, its primary address first
}

// SetInterfaces plugs in what a machine lacks, and unplugs the rest. A machine that is off gets them when it boots.
func (m *Machine) SetInterfaces(interfaces []Interface) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.interfaces = interfaces
	if m.running == nil {
		return nil
	}
	return m.cables.match(m.running.process.Pid, interfaces)
}

// cables are the gateway's ends of a running machine's interfaces, by their MACs.
type cables map[string]netlink.Link

func (c cables) match(pid int, interfaces []Interface) (err error) {
	for mac, cable := range c {
		if !slices.ContainsFunc(interfaces, func(wanted Interface) bool { return wanted.MAC == mac }) {
			err = errors.Join(err, netlink.LinkDel(cable))
			delete(c, mac)
		}
	}
	for _, wanted := range interfaces {
		if c[wanted.MAC] == nil {
			cable, plugErr := plug(pid, wanted)
			if plugErr != nil {
				return errors.Join(err, plugErr)
			}
			c[wanted.MAC] = cable
		}
		err = errors.Join(err, deliver(c[wanted.MAC], wanted.Ranges))
	}
	return err
}

// plug leaves the machine's end down, with no address.
func plug(pid int, i Interface) (netlink.Link, error) {
	mac, err := net.ParseMAC(i.MAC)
	if err != nil {
		return nil, err
	}
	cable := &netlink.Veth{
		LinkAttrs: netlink.NewLinkAttrs(),
		PeerName:  fmt.Sprint("eth", i.Index), PeerHardwareAddr: mac, PeerNamespace: netlink.NsPid(pid),
	}
	cable.Name = fmt.Sprintf("node%d-%d", pid, i.Index)
	if err := netlink.LinkAdd(cable); err != nil {
		return nil, fmt.Errorf("add a veth pair: %w", err)
	}
	return cable, errors.Join(
		netlink.LinkSetMTU(cable, jumboMTU),
		netlink.LinkSetUp(cable),
		netlink.AddrAdd(cable, &netlink.Addr{IPNet: prefix(i.Router.String(), 32)}),
	)
}

// deliver routes the ranges, and no others, down a cable. A machine answers ARP only for the primary address.
func deliver(cable netlink.Link, ranges []netip.Prefix) error {
	routes, err := netlink.RouteList(cable, netlink.FAMILY_V4)
	for _, route := range routes {
		if !slices.ContainsFunc(ranges, func(block netip.Prefix) bool { return block.String() == route.Dst.String() }) {
			route.Flags = 0 // the kernel reports flags that it does not accept
			err = errors.Join(err, netlink.RouteDel(&route))
		}
	}
	for _, block := range ranges {
		err = errors.Join(err, netlink.RouteReplace(&netlink.Route{
			LinkIndex: cable.Attrs().Index,
			Dst:       prefix(block.Addr().String(), block.Bits()),
			Src:       net.ParseIP(Gateway),
			Gw:        ranges[0].Addr().AsSlice(),
			Flags:     int(netlink.FLAG_ONLINK),
		}))
	}
	return err
}
