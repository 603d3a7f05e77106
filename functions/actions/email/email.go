// Package email is the `email` action, through SES or an SMTP server.
package email

import (
	"errors"
	"fmt"
	"mime"
	"net/mail"
	"slices"
	"strings"
	"unicode"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
)

// These come from SES's limits. They hold for SMTP too, so that a laptop shows what AWS will do.
const (
	maxRecipients = 50
	// maxContentBytes comes to just under 40 MB in base64.
	maxContentBytes = 27 << 20
)

// message is an email that has been checked.
type message struct {
	from                 *mail.Address
	to, cc, bcc, replyTo []*mail.Address
	subject, text, html  string
	attachments          []settings.Upload
}

func read(value any) (*message, *action.Failure) {
	fields, err := settings.Read(value, known.Names()...)
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	m := &message{}
	for _, set := range []func(settings.Fields) error{m.setAddresses, m.setTexts, m.setAttachments} {
		if err := set(fields); err != nil {
			return nil, diagnose.Unbuildable(err)
		}
	}
	size := len(m.text) + len(m.html)
	for _, attachment := range m.attachments {
		size += len(attachment.Data)
	}
	if size > maxContentBytes {
		text := fmt.Sprintf("the message and its attachments are larger than the limit of %d MiB", maxContentBytes>>20)
		return nil, &action.Failure{Category: failure.TooLarge, Message: text, Refused: true}
	}
	return m, nil
}

func (m *message) setAddresses(fields settings.Fields) (err error) {
	if m.from, err = readSender(fields["from"]); err != nil {
		return err
	}
	for _, list := range []struct {
		name string
		into *[]*mail.Address
	}{{"to", &m.to}, {"cc", &m.cc}, {"bcc", &m.bcc}, {"reply_to", &m.replyTo}} {
		if *list.into, err = readAddresses(list.name, fields[list.name]); err != nil {
			return err
		}
	}
	if len(m.to) == 0 {
		return errors.New("to is missing or empty")
	}
	if count := len(m.to) + len(m.cc) + len(m.bcc); count > maxRecipients {
		return fmt.Errorf("to, cc and bcc have %d addresses, past the limit of %d", count, maxRecipients)
	}
	return nil
}

func (m *message) setTexts(fields settings.Fields) (err error) {
	if m.subject, err = fields.Text("subject"); err != nil {
		return err
	}
	// An alert whose subject quotes an error of several lines must still go out.
	m.subject = oneLine(m.subject)
	if fields["text"] == nil && fields["html"] == nil {
		return errors.New("a message needs text or html")
	}
	if m.text, err = fields.Text("text"); err != nil {
		return err
	}
	m.html, err = fields.Text("html")
	return err
}

func (m *message) setAttachments(fields settings.Fields) error {
	for i, element := range settings.OneOrMany(fields["attachments"]) {
		if element == nil {
			continue
		}
		place := fmt.Sprintf("attachments[%d]", i)
		attachment, err := settings.ReadUpload(place, element)
		if err != nil {
			return err
		}
		if attachment.Name == "" {
			return fmt.Errorf("%s needs a name: write {file, name}", place)
		}
		mediaType, _, err := mime.ParseMediaType(attachment.Type)
		if err != nil && !errors.Is(err, mime.ErrInvalidMediaParameter) || !strings.Contains(mediaType, "/") {
			return fmt.Errorf("%s: its type is not a media type: give one, such as type: application/pdf", place)
		}
		m.attachments = append(m.attachments, attachment)
	}
	return nil
}

// hasText is true for an empty message too, which still needs a body.
func (m *message) hasText() bool { return m.text != "" || m.html == "" }

// mailboxes names each recipient once, so that nobody gets two copies.
func (m *message) mailboxes() (all []string) {
	for _, address := range slices.Concat(m.to, m.cc, m.bcc) {
		if next := mailbox(address); !slices.Contains(all, next) {
			all = append(all, next)
		}
	}
	return all
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

func output(messageID string) any { return map[string]any{"message_id": messageID} }
