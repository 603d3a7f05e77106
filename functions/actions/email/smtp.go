package email

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/smtp"
	"net/textproto"
	"net/url"
	"strings"
	"time"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/wire"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure"
)

// URLVariable is the environment variable that names the SMTP server.
const URLVariable = "REPRISE_SMTP_URL"

// goodbyeTime is how long a server gets to answer QUIT, when the message is already accepted.
const goodbyeTime = time.Second

var (
	ports       = map[string]string{"smtp": "25", "smtps": "465"}
	errNoServer = errors.New("set " + URLVariable + " to smtp://HOST:PORT or smtps://USER:PASSWORD@HOST to send email")
	errInClear  = errors.New("the SMTP server offers no STARTTLS, so the password was not sent")
)

// SMTP is the node that sends through an SMTP server.
type SMTP struct {
	// URL is smtp:// or smtps://, then an optional user and password, the host, and an optional port.
	// With smtp://, STARTTLS is used if a server on another machine offers it.
	URL   string
	Clock clock.Clock
	// TLS, if set, replaces the default settings.
	TLS *tls.Config
}

// Attempt implements action.Node.
func (s SMTP) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	m, failed := read(request.Settings)
	if failed != nil {
		return nil, failed
	}
	server, err := url.Parse(strings.TrimSpace(s.URL))
	if err != nil || ports[server.Scheme] == "" || server.Hostname() == "" {
		return nil, diagnose.Unbuildable(errNoServer)
	}
	ctx, cancel := diagnose.Deadline(ctx, request)
	defer cancel()

	id := strings.ToLower(rand.Text()) + m.from.Address[strings.LastIndex(m.from.Address, "@"):]
	ended, err := s.send(ctx, server, m, id)
	reply, answered := errors.AsType[*textproto.Error](err)
	switch {
	case err == nil:
		return output(id), nil
	case errors.Is(err, errInClear):
		return nil, &action.Failure{Category: failure.Auth, Message: err.Error(), Refused: true}
	case answered && reply.Code >= 400:
		// A server that answers the end of a message with an error has not taken it.
		message := diagnose.Quote(request, fmt.Sprintf("the SMTP server answered %d", reply.Code), reply.Msg)
		return nil, &action.Failure{Category: categoryOf(reply.Code), Message: message, Refused: true}
	}
	return nil, diagnose.Unanswered(ctx, "SMTP server "+server.Host, err, ended)
}

func categoryOf(code int) failure.Category {
	switch {
	case code < 500:
		return failure.Unavailable
	case code == 530 || code == 534 || code == 535 || code == 538:
		return failure.Auth
	}
	return failure.BadRequest
}

// send reports whether it came to end the message. Until then a server delivers nothing.
func (s SMTP) send(ctx context.Context, server *url.URL, m *message, id string) (ended bool, err error) {
	address := net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), ports[server.Scheme]))
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return false, err
	}
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	client, err := s.greet(conn, server)
	if err != nil {
		return false, err
	}
	if err := client.Mail(mailbox(m.from)); err != nil {
		return false, err
	}
	// One refused recipient stops the whole message, so that a retry sends nobody a second copy.
	for _, recipient := range m.mailboxes() {
		if err := client.Rcpt(recipient); err != nil {
			return false, err
		}
	}
	body, err := client.Data()
	if err != nil {
		return false, err
	}
	if err := m.writeTo(body, id, s.Clock.Now()); err != nil {
		return false, err
	}
	if err := body.Close(); err != nil {
		return true, err
	}
	_ = conn.SetDeadline(time.Now().Add(goodbyeTime))
	_ = client.Quit()
	return true, nil
}

func (s SMTP) tlsFor(host string) (config *tls.Config, err error) {
	if config = s.TLS.Clone(); config == nil {
		if config, err = wire.DefaultTLS(); err != nil {
			return nil, err
		}
	}
	config.ServerName = host
	return config, nil
}

// greet secures the connection and signs in.
func (s SMTP) greet(conn net.Conn, server *url.URL) (*smtp.Client, error) {
	host := server.Hostname()
	if server.Scheme == "smtps" {
		config, err := s.tlsFor(host)
		if err != nil {
			return nil, err
		}
		conn = tls.Client(conn, config)
	}
	client, err := smtp.NewClient(conn, host)
	if err != nil {
		return nil, err
	}
	if err := client.Hello("localhost"); err != nil {
		return nil, err
	}
	// A mail catcher on this machine seldom has a certificate that could be checked.
	safe := server.Scheme == "smtps" || host == "localhost" || host == "127.0.0.1" || host == "::1"
	if offered, _ := client.Extension("STARTTLS"); offered && !safe {
		config, err := s.tlsFor(host)
		if err != nil {
			return nil, err
		}
		if err := client.StartTLS(config); err != nil {
			return nil, err
		}
		safe = true
	}
	if server.User == nil {
		return client, nil
	}
	if !safe {
		return nil, errInClear
	}
	password, _ := server.User.Password()
	return client, client.Auth(smtp.PlainAuth("", server.User.Username(), password, host))
}
