package httpaction

import (
	"errors"
	"net/netip"
	"slices"
)

// ErrLocalAddress is the error of RefuseLocal.
var ErrLocalAddress = errors.New("loopback and link-local addresses are refused on AWS")

var localNetworks = []netip.Prefix{
	// Linux takes 0.0.0.0 for this host.
	netip.MustParsePrefix("0.0.0.0/8"),
	// AWS's link-local services have these addresses in IPv6.
	netip.MustParsePrefix("fd00:ec2::/32"),
}

// RefuseLocal is the Config.Allow for AWS, where the Lambda runtime's API and the credential
// services listen on such addresses. It sees the address that a name resolved to, on every
// redirect too. Private networks stay open, for services in a VPC.
func RefuseLocal(address netip.Addr) error {
	address = address.Unmap().WithZone("")
	if !address.IsValid() || address.IsLoopback() || address.IsUnspecified() ||
		address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast() || address.IsInterfaceLocalMulticast() ||
		slices.ContainsFunc(localNetworks, func(network netip.Prefix) bool { return network.Contains(address) }) {
		return ErrLocalAddress
	}
	return nil
}
