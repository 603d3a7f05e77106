package email

import (
	"errors"
	"fmt"
	"net/mail"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/reprise/reprise/functions/actions/internal/settings"
)

// Sender gives the bare address that a step's `from` sends as, which is the one to grant in SES.
func Sender(from any) (string, error) {
	address, err := readSender(from)
	if err != nil {
		return "", err
	}
	return mailbox(address), nil
}

func readSender(setting any) (*mail.Address, error) {
	from, err := readAddresses("from", setting)
	switch {
	case err != nil:
		return nil, err
	case len(from) == 0:
		return nil, errors.New("from is missing or empty")
	case len(from) > 1:
		return nil, errors.New("from must be one address")
	}
	return from[0], nil
}

// readAddresses reads any number of addresses, from a list or separated by commas.
func readAddresses(name string, setting any) (all []*mail.Address, err error) {
	for _, element := range settings.OneOrMany(setting) {
		text, person, err := readAddress(name, element)
		if err != nil {
			return nil, err
		}
		_, named := element.(map[string]any)
		if text == "" && !named {
			continue
		}
		parsed, err := mail.ParseAddressList(text)
		if err != nil || named && len(parsed) != 1 {
			return nil, fmt.Errorf("address %d of %s is not an email address, such as ops@example.com", len(all)+1, name)
		}
		for _, address := range parsed {
			if person != "" {
				address.Name = person
			}
			if address.Address, err = withASCIIDomain(address.Address); err != nil {
				return nil, fmt.Errorf("address %d of %s has a domain that is not valid", len(all)+1, name)
			}
			all = append(all, address)
		}
	}
	return all, nil
}

// readAddress reads text, or {name, address}.
func readAddress(name string, element any) (text, person string, err error) {
	if _, named := element.(map[string]any); named {
		fields, err := settings.Read(element, "name", "address")
		if err == nil {
			person, err = fields.Text("name")
		}
		if err != nil {
			return "", "", fmt.Errorf("%s: %w", name, err)
		}
		element = fields["address"]
	}
	text, ok := settings.Scalar(element)
	if !ok && element != nil {
		return "", "", settings.Mismatch(name, "an address, {name, address} or a list of these", element)
	}
	if text = strings.TrimSpace(text); strings.ContainsFunc(text, unicode.IsControl) {
		return "", "", fmt.Errorf("%s holds a line break or another control character", name)
	}
	return text, strings.TrimSpace(oneLine(person)), nil
}

// withASCIIDomain writes the domain in Punycode, which SES requires and every server takes.
func withASCIIDomain(address string) (string, error) {
	at := strings.LastIndex(address, "@") + 1
	if isASCII(address[at:]) {
		return address, nil
	}
	domain, err := idna.Lookup.ToASCII(address[at:])
	return address[:at] + domain, err
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// written gives an address as a header holds it.
func written(address *mail.Address) string {
	if address.Name == "" {
		return mailbox(address)
	}
	return address.String()
}

func allWritten(addresses []*mail.Address) (texts []string) {
	for _, address := range addresses {
		texts = append(texts, written(address))
	}
	return texts
}

// mailbox gives the address alone, quoted where it needs to be.
func mailbox(address *mail.Address) string {
	bracketed := (&mail.Address{Address: address.Address}).String()
	return bracketed[1 : len(bracketed)-1]
}
