package email

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/workflow"
)

const (
	plain = `{"from": "shop@example.com", "to": ["a@example.com", "b@example.com"], "subject": "Hi", "text": "Hello"}`
	// The replies of a server that hangs up, or stays silent.
	hangUp, stall = "hang up", "stall"
)

// session is what a server heard. Read it after done is closed.
type session struct {
	commands []string
	data     []byte
	done     chan struct{}
}

// serveSMTP takes one connection. Replies replace its answers to verbs; "." is the end of the data.
func serveSMTP(t *testing.T, replies map[string]string) (string, *session) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	s := &session{done: make(chan struct{})}
	go func() {
		defer close(s.done)
		if conn, err := listener.Accept(); err == nil {
			s.talk(textproto.NewConn(conn), replies)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String(), s
}

func (s *session) talk(conn *textproto.Conn, replies map[string]string) {
	usual := map[string]string{"": "220 ready", "EHLO": "250-hello\r\n250 AUTH PLAIN", "AUTH": "235 ok", "DATA": "354 go on", "QUIT": "221 bye"}
	for verb := ""; ; {
		reply := cmp.Or(replies[verb], usual[verb], "250 ok")
		if reply == hangUp || reply != stall && conn.PrintfLine("%s", reply) != nil {
			return
		}
		var err error
		if strings.HasPrefix(reply, "354") {
			verb = "."
			s.data, err = conn.ReadDotBytes()
		} else {
			var line string
			line, err = conn.ReadLine()
			s.commands = append(s.commands, line)
			verb, _, _ = strings.Cut(line, " ")
		}
		if err != nil {
			return
		}
	}
}

func send(t *testing.T, url, settings string) (any, *action.Failure) {
	return SMTP{URL: url, Clock: clock.Real{}}.Attempt(t.Context(), nodetest.Request(t, workflow.ModeNone, "", settings))
}

func TestTheMessageArrivesAsWritten(t *testing.T) {
	address, session := serveSMTP(t, nil)
	long := strings.Repeat("Grüße ", 400)
	output, failed := send(t, "smtp://ann:p%40ss@"+address, `{
		"from": "Bücher <shop@example.com>", "to": ["a@example.com, B <b@example.com>", "c@example.com"],
		"subject": "`+long+`\r\nBcc: d@example.com", "text": "one\n.\n`+long+`end\n"}`)
	if failed != nil {
		t.Fatal(failed)
	}
	<-session.done
	wantCommands := []string{
		"EHLO localhost", "AUTH PLAIN AGFubgBwQHNz", "MAIL FROM:<shop@example.com>",
		"RCPT TO:<a@example.com>", "RCPT TO:<b@example.com>", "RCPT TO:<c@example.com>", "DATA", "QUIT",
	}
	if got := session.commands[:len(wantCommands)]; !slices.Equal(got, wantCommands) {
		t.Errorf("got %q", got)
	}
	for line := range bytes.Lines(session.data) {
		if len(line) > 78 {
			t.Errorf("a line has %d bytes", len(line))
		}
	}
	received, err := mail.ReadMessage(bytes.NewReader(session.data))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"From": "Bücher <shop@example.com>", "To": `a@example.com, "B" <b@example.com>, c@example.com`,
		"Subject": long + " Bcc: d@example.com", "Bcc": "", "Message-Id": "<" + output.(map[string]any)["message_id"].(string) + ">",
	} {
		if got, err := new(mime.WordDecoder).DecodeHeader(received.Header.Get(name)); got != want {
			t.Errorf("%s is %q, %v", name, got, err)
		}
	}
	if text, err := io.ReadAll(quotedprintable.NewReader(received.Body)); string(text) != "one\n.\n"+long+"end\n" {
		t.Errorf("the text is %q, %v", text, err)
	}
}

func TestOnlyAnUnansweredEndOfDataIsInDoubt(t *testing.T) {
	for _, c := range []struct {
		verb, reply string
		want        action.Failure
	}{
		{"", "421 busy", action.Failure{Category: failure.Unavailable, Refused: true, Message: "421: busy"}},
		{"AUTH", "535 wrong password", action.Failure{Category: failure.Auth, Refused: true}},
		{"RCPT", "550 no such user", action.Failure{Category: failure.BadRequest, Refused: true, Message: "550: no such user"}},
		{"RCPT", "450 greylisted", action.Failure{Category: failure.Unavailable, Refused: true}},
		{"DATA", hangUp, action.Failure{Category: failure.Network, Refused: true}},
		{".", "451 try later", action.Failure{Category: failure.Unavailable, Refused: true}},
		{".", "554 spam", action.Failure{Category: failure.BadRequest, Refused: true}},
		{".", hangUp, action.Failure{Category: failure.Network}},
	} {
		address, _ := serveSMTP(t, map[string]string{c.verb: c.reply})
		_, failed := send(t, "smtp://ann:pass@"+address, plain)
		nodetest.WantFailure(t, failed, c.want)
	}
	address, _ := serveSMTP(t, map[string]string{"QUIT": hangUp})
	if _, failed := send(t, "smtp://"+address, plain); failed != nil {
		t.Errorf("a missing goodbye gave %+v", failed)
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	address, _ := serveSMTP(t, map[string]string{"": stall})
	request := nodetest.Request(t, workflow.ModeNone, "", plain)
	request.Timeout = 20 * time.Millisecond
	_, failed := SMTP{URL: "smtp://" + address, Clock: clock.Real{}}.Attempt(t.Context(), request)
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.Timeout, Refused: true})
}

func TestBadSettingsAreRefused(t *testing.T) {
	for settings, words := range map[string]string{
		plain:                          URLVariable,
		`{"to": "a@example.com"}`:      "from is missing",
		`{"from": "a@x, b@x"}`:         "from must be one address",
		`{"from": "a@x", "to": "b@x"}`: "needs text or html",
		`{"from": {"name": "A"}}`:      "address 1 of from",
		`{"from": "a@x", "to": {"address": "b@x, c@x"}}`:                           "address 1 of to",
		`{"from": "a@x", "to": "b@-ü.example"}`:                                    "domain that is not valid",
		`{"from": "a@x", "to": "b@x", "text": "", "attachments": [{"file": "a"}]}`: "attachments[0] needs a name",
		`{"from": "a@x", "to": []}`:                                                "to is missing",
		`{"from": "a@x", "to": ["b@x", "bob"]}`:                                    "address 2 of to",
		`{"from": "a@x", "to": "b@x\r\nBcc: c@x"}`:                                 "to holds a line break",
		`{"from": "a@x", "to": "b@x", "subject": []}`:                              "subject must be text",
		`{"from": "a@x", "to": "` + strings.Repeat("b@x,", 50) + `c@x"}`:           "limit of 50",
	} {
		_, failed := send(t, "", settings)
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.BadRequest, Refused: true, Message: words})
	}
}

func TestABlindCopyIsOnlyInTheEnvelope(t *testing.T) {
	address, session := serveSMTP(t, nil)
	if _, failed := send(t, "smtp://"+address, `{"from": "a@x", "to": "b@x", "cc": "b@x", "bcc": "hidden@x", "html": "<p>"}`); failed != nil {
		t.Fatal(failed)
	}
	<-session.done
	if got := session.commands[2:5]; !slices.Equal(got, []string{"RCPT TO:<b@x>", "RCPT TO:<hidden@x>", "DATA"}) {
		t.Errorf("got %q", got)
	}
	if bytes.Contains(session.data, []byte("hidden")) || !bytes.Contains(session.data, []byte("\nContent-Type: text/html")) {
		t.Errorf("got %s", session.data)
	}
}

func TestAMessagePastTheLimitIsNotSent(t *testing.T) {
	_, failed := SMTP{}.Attempt(t.Context(), letter(t, make([]byte, maxContentBytes)))
	nodetest.WantFailure(t, failed, action.Failure{Category: failure.TooLarge, Refused: true, Message: "27 MiB"})
}

func TestTheSenderToGrantIsTheOneThatIsSent(t *testing.T) {
	if got, err := Sender(map[string]any{"name": "Shop", "address": "shop@bücher.example"}); got != "shop@xn--bcher-kva.example" {
		t.Errorf("got %q, %v", got, err)
	}
}
