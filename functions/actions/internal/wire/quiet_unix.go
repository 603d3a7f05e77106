//go:build unix

package wire

import (
	"errors"
	"net"
	"syscall"
)

// isQuiet reports whether an idle connection is open and has nothing to read. All that a server
// sends unasked, such as a 408 or TLS's goodbye, comes before a close.
func isQuiet(conn net.Conn) bool {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return true
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	// Not raw.Read, whose lock net/http's reader holds. Go's sockets never block.
	var peekErr error
	err = raw.Control(func(fd uintptr) { _, _, peekErr = syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK) })
	return err == nil && errors.Is(peekErr, syscall.EAGAIN)
}
