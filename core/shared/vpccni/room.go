package vpccni

import (
	"net/netip"
	"slices"
)

// Room is what is free in some subnets. Addresses counts those in the Prefixes too.
type Room struct{ Prefixes, Addresses int }

// RoomIn returns what a subnet has left beside the ranges that are taken, which must not overlap each other.
// A prefix is aligned, and is free only if all its addresses are.
func RoomIn(subnet netip.Prefix, taken []netip.Prefix) Room {
	// AWS keeps a subnet's first four addresses, and its last.
	const reserved, prefixBits = 5, 28
	size := 1 << (32 - subnet.Bits())
	first := number(subnet.Masked().Addr()) / PrefixSize
	broken := map[int]bool{first: true, first + size/PrefixSize - 1: true}
	room := Room{Addresses: size - reserved}
	for _, used := range taken {
		if subnet.Contains(used.Addr()) && used.Bits() >= prefixBits {
			broken[number(used.Addr())/PrefixSize] = true
			room.Addresses -= 1 << (32 - used.Bits())
		}
	}
	room.Prefixes = max(size/PrefixSize-len(broken), 0)
	return room
}

func number(address netip.Addr) (n int) {
	for _, part := range address.As4() {
		n = n<<8 | int(part)
	}
	return n
}

// Plus adds the room of another subnet.
func (r Room) Plus(other Room) Room {
	return Room{r.Prefixes + other.Prefixes, r.Addresses + other.Addresses}
}

// Spread maps each of a group's zones to the subnets from which its pods there get addresses. Auto Scaling keeps the
// zones even whether or not they have room for pods, so each zone needs room for its part of the nodes.
type Spread map[string][]string

// Add notes a subnet of a zone.
func (s Spread) Add(zone, subnet string) {
	if i, has := slices.BinarySearch(s[zone], subnet); !has {
		s[zone] = slices.Insert(s[zone], i, subnet)
	}
}

// Needs reports whether the group's pods in one of its zones have no other subnets than these.
func (s Spread) Needs(subnets []string) bool {
	isOther := func(subnet string) bool { return !slices.Contains(subnets, subnet) }
	for _, own := range s {
		if !slices.ContainsFunc(own, isOther) {
			return true
		}
	}
	return false
}

// SubnetSets lists, in order, each set of subnets that some group has in one zone.
func SubnetSets(spreads []Spread) (sets [][]string) {
	for _, spread := range spreads {
		for _, subnets := range spread {
			sets = append(sets, subnets)
		}
	}
	slices.SortFunc(sets, slices.Compare)
	return slices.CompactFunc(sets, slices.Equal)
}
