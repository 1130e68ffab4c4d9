package outbound

import (
	"net/netip"
	"slices"
)

var (
	// reserved holds the ranges that are not the public internet, beyond those that netip knows.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this network
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host services
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),     // documentation
		netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarking
		netip.MustParsePrefix("198.51.100.0/24"),  // documentation
		netip.MustParsePrefix("203.0.113.0/24"),   // documentation
		netip.MustParsePrefix("240.0.0.0/4"),      // future use
		netip.MustParsePrefix("2001::/23"),        // protocol assignments, with Teredo
		netip.MustParsePrefix("2001:db8::/32"),    // documentation
		netip.MustParsePrefix("2002::/16"),        // 6to4, which can wrap any IPv4 address
		netip.MustParsePrefix("3fff::/20"),        // documentation
	}

	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// Permitted reports whether the address is public or in one of the allowed ranges.
func Permitted(address netip.Addr, allow []netip.Prefix) bool {
	address = address.WithZone("").Unmap()

	if isIn(allow, address) {
		return true
	}

	if nat64.Contains(address) {
		octets := address.As16()
		address = netip.AddrFrom4([4]byte(octets[12:]))
	}

	if address.Is6() && !globalIPv6.Contains(address) {
		return false
	}

	return address.IsGlobalUnicast() && !address.IsPrivate() && !isIn(reserved, address)
}

func isIn(ranges []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}
