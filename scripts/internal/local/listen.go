package local

import (
	"errors"
	"fmt"
	"net"
)

// DefaultListen is where a server listens unless told otherwise.
const DefaultListen = "127.0.0.1:7380"

// ErrAddress is wrapped by Start's error for an address that it will not listen on.
var ErrAddress = errors.New("cannot listen")

func resolve(listen, token string) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil {
		return nil, fmt.Errorf("%w on %q: write HOST:PORT, such as %s (%w)", ErrAddress, listen, DefaultListen, err)
	}
	if !address.IP.IsLoopback() && token == "" {
		return nil, fmt.Errorf("%w on %s without --token: anyone on the network could start and replay runs", ErrAddress, listen)
	}
	return address, nil
}

// listen also gives a URL by which this machine reaches the listener.
func listen(address *net.TCPAddr) (net.Listener, string, error) {
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, "", fmt.Errorf("%w: choose another address with --listen", err)
	}
	reached := *listener.Addr().(*net.TCPAddr)
	if reached.IP.IsUnspecified() {
		reached.IP = net.IPv4(127, 0, 0, 1)
	}
	return listener, "http://" + reached.String(), nil
}
