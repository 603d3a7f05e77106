// Package email is the `email` action, through SES or an SMTP server.
package email

import (
	"errors"
	"fmt"
	"net/mail"
	"strings"
	"unicode"

	"github.com/reprise/reprise/functions/nodes/internal/settings"
	"github.com/reprise/reprise/shared/workflow"
)

// maxRecipients is SES's limit. It holds for SMTP too, so that a laptop shows what AWS will do.
const maxRecipients = 50

// message is an email that has been checked.
type message struct {
	from          *mail.Address
	to            []*mail.Address
	subject, text string
}

func read(value any) (*message, error) {
	fields, err := settings.Read(value, workflow.Email.Settings()...)
	if err != nil {
		return nil, err
	}
	m := &message{}
	from, err := addresses(fields, "from")
	if err != nil {
		return nil, err
	}
	if m.from = from[0]; len(from) > 1 {
		return nil, errors.New("from must be one address")
	}
	if m.to, err = addresses(fields, "to"); err != nil {
		return nil, err
	}
	if len(m.to) > maxRecipients {
		return nil, fmt.Errorf("to has %d addresses, past the limit of %d", len(m.to), maxRecipients)
	}
	if m.subject, err = fields.Text("subject"); err != nil {
		return nil, err
	}
	// An alert whose subject quotes an error of several lines must still go out.
	m.subject = strings.Join(strings.FieldsFunc(m.subject, unicode.IsControl), " ")
	m.text, err = fields.Text("text")
	return m, err
}

// addresses reads one or more addresses, from a list or separated by commas.
func addresses(fields settings.Fields, name string) ([]*mail.Address, error) {
	texts, err := settings.Texts(name, fields[name])
	if err != nil {
		return nil, err
	}
	var all []*mail.Address
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if strings.ContainsFunc(text, unicode.IsControl) {
			return nil, fmt.Errorf("%s holds a line break or another control character", name)
		}
		parsed, err := mail.ParseAddressList(text)
		if err != nil {
			return nil, fmt.Errorf("address %d of %s is not an email address, such as ops@example.com", len(all)+1, name)
		}
		all = append(all, parsed...)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s is missing or empty", name)
	}
	return all, nil
}

func (m *message) recipients() []string {
	texts := make([]string, len(m.to))
	for i, address := range m.to {
		texts[i] = written(address)
	}
	return texts
}

// written gives an address as a header holds it.
func written(address *mail.Address) string {
	if address.Name == "" {
		return mailbox(address)
	}
	return address.String()
}

// mailbox gives the address alone, quoted where it needs to be.
func mailbox(address *mail.Address) string {
	bracketed := (&mail.Address{Address: address.Address}).String()
	return bracketed[1 : len(bracketed)-1]
}

func output(messageID string) any { return map[string]any{"message_id": messageID} }
