package wire

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http/httptrace"
	"sync/atomic"
)

var errClosedWhileIdle = errors.New("the server had closed the connection")

// trip is one request's hold on a connection, taken after any handshake. net/http has stopped
// writing by the time it reports an error, so the count is final then.
type trip struct {
	conn   *countingConn
	before int64
}

func (t *trip) gotConn(info httptrace.GotConnInfo) {
	conn := info.Conn
	for {
		layer, ok := conn.(*tls.Conn)
		if !ok {
			break
		}
		conn = layer.NetConn()
	}
	t.conn = conn.(*countingConn)
	t.before = t.conn.written.Load()
	t.conn.reused.Store(info.Reused)
}

func (t *trip) wrote() bool { return t.conn != nil && t.conn.written.Load() > t.before }

type countingConn struct {
	net.Conn
	written atomic.Int64
	// reused is set from when a request takes a kept connection until its first write.
	reused atomic.Bool
	stale  atomic.Bool
}

// Write counts before it writes and corrects after, so that the count is never too low.
//
// net/http learns of a server's close only when its reader next runs, which on a busy machine is
// too late. So a kept connection is looked at first, and one that is closed takes no byte.
func (c *countingConn) Write(data []byte) (int, error) {
	if c.reused.Swap(false) && !isQuiet(c.Conn) {
		c.stale.Store(true)
	}
	if c.stale.Load() {
		return 0, errClosedWhileIdle
	}
	c.written.Add(int64(len(data)))
	n, err := c.Conn.Write(data)
	c.written.Add(int64(n - len(data)))
	return n, err
}
