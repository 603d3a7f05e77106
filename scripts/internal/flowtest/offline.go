package flowtest

import (
	"context"
	"errors"
	"net"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
)

var errOffline = errors.New("a test does not reach the network: mock this step")

// GoOffline cuts Go's default HTTP transport and name resolver for the whole process, until
// restore is called. Tests run a project's Go nodes, which nothing else could keep off the network.
func GoOffline() (restore func()) {
	transport, resolver := http.DefaultTransport, net.DefaultResolver
	refuse := func(context.Context, string, string) (net.Conn, error) { return nil, errOffline }
	http.DefaultTransport = &http.Transport{DialContext: refuse}
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: refuse}
	return func() { http.DefaultTransport, net.DefaultResolver = transport, resolver }
}

// cutWire notes that a built-in node was about to send, and stops it.
type cutWire struct{ reached bool }

func (c *cutWire) RoundTrip(*http.Request) (*http.Response, error) {
	c.reached = true
	return nil, errOffline
}

func (c *cutWire) awsConfig(context.Context) (aws.Config, error) {
	c.reached = true
	return aws.Config{}, errOffline
}
