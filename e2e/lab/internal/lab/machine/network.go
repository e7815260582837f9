//go:build linux

package machine

import (
	"errors"
	"net"
	"os"
	"runtime"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netns"
)

const (
	// Gateway is the lab's address, as machines see it. Nothing lies beyond it.
	Gateway = "100.64.0.1"
	// MetadataAddress is on each machine's own loopback.
	MetadataAddress = "127.0.0.1:1338"
)

// SetUpGateway makes this process's network namespace the router between
// machines. It answers on every address of the gateway's /24.
func SetUpGateway() error {
	loopback, err := netlink.LinkByName("lo")
	if err != nil {
		return err
	}
	return errors.Join(
		netlink.LinkSetUp(loopback),
		netlink.AddrAdd(loopback, &netlink.Addr{IPNet: prefix(Gateway, 24)}),
		os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0),
		// Like EC2's check of sources, this drops a packet from an address that its interface does not own.
		os.WriteFile("/proc/sys/net/ipv4/conf/all/rp_filter", []byte("1"), 0),
		os.WriteFile("/proc/sys/net/ipv4/conf/default/rp_filter", []byte("1"), 0),
	)
}

// AddHost makes the gateway also play a host with that address, until remove is called.
func AddHost(ip string) (remove func() error, err error) {
	loopback, err := netlink.LinkByName("lo")
	if err != nil {
		return nil, err
	}
	address := &netlink.Addr{IPNet: prefix(ip, 32)}
	return func() error { return netlink.AddrDel(loopback, address) }, netlink.AddrAdd(loopback, address)
}

func prefix(ip string, bits int) *net.IPNet {
	return &net.IPNet{IP: net.ParseIP(ip).To4(), Mask: net.CIDRMask(bits, 32)}
}

// connect cables a process's network namespace to the gateway, and listens on its loopback.
func (m *Machine) connect(pid int) (metadata net.Listener, err error) {
	m.cables = cables{}
	if err := m.cables.match(pid, m.interfaces); err != nil {
		return nil, err
	}
	err = inNetworkOf(pid, func() (err error) {
		if err = configureInterfaces(m.IP); err == nil {
			metadata, err = net.Listen("tcp", MetadataAddress)
		}
		return err
	})
	return metadata, err
}

func configureInterfaces(ip string) error {
	loopback, err := netlink.LinkByName("lo")
	if err != nil {
		return err
	}
	ethernet, err := netlink.LinkByName("eth0")
	if err != nil {
		return err
	}
	return errors.Join(
		netlink.LinkSetUp(loopback),
		netlink.LinkSetUp(ethernet),
		netlink.AddrAdd(ethernet, &netlink.Addr{IPNet: prefix(ip, 32)}),
		netlink.RouteAdd(&netlink.Route{
			LinkIndex: ethernet.Attrs().Index,
			Gw:        net.ParseIP(Gateway),
			Flags:     int(netlink.FLAG_ONLINK),
		}),
	)
}

func inNetworkOf(pid int, work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	home, homeErr := netns.Get()
	away, awayErr := netns.GetFromPid(pid)
	err := errors.Join(homeErr, awayErr)
	if err == nil {
		err = netns.Set(away)
	}
	if err == nil {
		err = errors.Join(work(), netns.Set(home))
	}
	return errors.Join(err, home.Close(), away.Close())
}
