package cloud

import (
	"fmt"
	"net/netip"
	"slices"

	"kube-aws/e2e/internal/standin/wire"
)

// The sizes of what an interface can take from its subnet, in bits.
const (
	singleAddress = 32
	wholePrefix   = 28
)

// addressSpace is a subnet's range, and the addresses in it that cannot be given out now.
type addressSpace struct {
	subnetID string
	block    netip.Prefix
	taken    map[netip.Addr]bool
	// used has every address ever given out. Those come last, so that tests can tell instances apart.
	used map[netip.Addr]bool
}

func (c *Cloud) addressSpace(subnetID string) (*addressSpace, error) {
	subnet := c.resources[subnetID]
	if subnet == nil {
		return nil, wire.Errorf("InvalidSubnetID.NotFound", "The subnet ID '%s' does not exist", subnetID)
	}
	block, err := netip.ParsePrefix(subnet.Properties.Text("CidrBlock"))
	if err != nil {
		return nil, fmt.Errorf("subnet %s: %w", subnetID, err)
	}
	if subnet.usedAddresses == nil {
		subnet.usedAddresses = map[netip.Addr]bool{}
	}
	space := &addressSpace{subnetID, block.Masked(), map[netip.Addr]bool{}, subnet.usedAddresses}
	// AWS reserves a subnet's first four addresses and its last.
	space.take(netip.PrefixFrom(space.block.Addr(), 30))
	space.taken[lastOf(space.block)] = true
	for _, r := range c.resources {
		if r.Type == interfaceType && r.Properties.Text("SubnetId") == subnetID {
			space.take(r.card.ranges...)
		}
	}
	return space, nil
}

func lastOf(block netip.Prefix) netip.Addr {
	bytes := block.Addr().As4()
	for bit := block.Bits(); bit < singleAddress; bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	return netip.AddrFrom4(bytes)
}

func addressesIn(block netip.Prefix) (addresses []netip.Addr) {
	for address := block.Addr(); block.Contains(address); address = address.Next() {
		addresses = append(addresses, address)
	}
	return addresses
}

func (s *addressSpace) take(ranges ...netip.Prefix) {
	for _, block := range ranges {
		for _, address := range addressesIn(block) {
			s.taken[address], s.used[address] = true, true
		}
	}
}

func (s *addressSpace) free() int { return 1<<(singleAddress-s.block.Bits()) - len(s.taken) }

// firstOutside returns the lowest aligned range of a size that has none of the addresses.
func (s *addressSpace) firstOutside(addresses map[netip.Addr]bool, bits int) (netip.Prefix, bool) {
	for start := s.block.Addr(); s.block.Contains(start); {
		candidate := netip.PrefixFrom(start, bits)
		if !slices.ContainsFunc(addressesIn(candidate), func(a netip.Addr) bool { return addresses[a] || s.taken[a] }) {
			return candidate, true
		}
		start = lastOf(candidate).Next()
	}
	return netip.Prefix{}, false
}

// allocate takes a number of ranges of one size.
func (s *addressSpace) allocate(count, bits int) (ranges []netip.Prefix, err error) {
	for range count {
		next, found := s.firstOutside(s.used, bits)
		if !found {
			next, found = s.firstOutside(nil, bits)
		}
		switch {
		case found:
			s.take(next)
			ranges = append(ranges, next)
		case bits == wholePrefix:
			return nil, wire.Errorf("InsufficientCidrBlocks",
				"The subnet %s does not have enough free cidr blocks to satisfy the request.", s.subnetID)
		default:
			return nil, wire.Errorf("InsufficientFreeAddressesInSubnet",
				"The subnet %s does not have enough free addresses to satisfy the request.", s.subnetID)
		}
	}
	return ranges, nil
}

// allocatePrimary takes the address wanted or, without one, any.
func (s *addressSpace) allocatePrimary(wanted string) ([]netip.Prefix, error) {
	if wanted == "" {
		return s.allocate(1, singleAddress)
	}
	address, err := netip.ParseAddr(wanted)
	switch {
	case err != nil || !s.block.Contains(address):
		return nil, wire.Errorf("InvalidParameterValue", "Address %s does not fall within the subnet's range", wanted)
	case s.taken[address]:
		return nil, wire.Errorf("InvalidIPAddress.InUse", "The address %s is already in use.", wanted)
	}
	ranges := []netip.Prefix{netip.PrefixFrom(address, singleAddress)}
	s.take(ranges...)
	return ranges, nil
}

func (c *Cloud) freeAddresses(subnet *Resource) int {
	space, err := c.addressSpace(subnet.ID)
	if err != nil {
		return 0
	}
	return space.free()
}
