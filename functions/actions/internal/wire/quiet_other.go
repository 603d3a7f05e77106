//go:build !unix

package wire

import "net"

// isQuiet leaves it to net/http to notice a close, since a socket cannot be peeked at here.
func isQuiet(net.Conn) bool { return true }
