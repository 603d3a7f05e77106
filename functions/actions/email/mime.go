package email

import (
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reprise/reprise/functions/actions/internal/settings"
)

const (
	// longestPlainSubject keeps its line under SMTP's limit of 1,000 bytes.
	longestPlainSubject = 900
	// wordBytes keeps each line of an encoded subject under 76 characters.
	wordBytes = 39
	// lineBytes makes a line of 76 characters in base64.
	lineBytes = 57
)

// entity is a message's body or a part of it. It is encoded as it is written, so no attachment is copied.
type entity struct {
	header textproto.MIMEHeader
	write  func(io.Writer) error
}

// writeTo writes the message as SMTP carries it.
func (m *message) writeTo(out io.Writer, id string, date time.Time) error {
	list := func(addresses []*mail.Address) string { return strings.Join(allWritten(addresses), ",\r\n ") }
	headers := [][2]string{
		{"From", written(m.from)},
		{"To", list(m.to)},
		{"Cc", list(m.cc)},
		{"Reply-To", list(m.replyTo)},
		{"Subject", encodeSubject(m.subject)},
		{"Date", date.Format(time.RFC1123Z)},
		{"Message-ID", "<" + id + ">"},
		{"MIME-Version", "1.0"},
	}
	body := m.body()
	for _, name := range slices.Sorted(maps.Keys(body.header)) {
		headers = append(headers, [2]string{name, body.header.Get(name)})
	}
	var head strings.Builder
	for _, header := range headers {
		if header[1] != "" {
			fmt.Fprintf(&head, "%s: %s\r\n", header[0], header[1])
		}
	}
	if _, err := io.WriteString(out, head.String()+"\r\n"); err != nil {
		return err
	}
	return body.write(out)
}

func (m *message) body() entity {
	// A reader shows the last version that it can.
	var versions []entity
	if m.hasText() {
		versions = append(versions, textEntity("text/plain", m.text))
	}
	if m.html != "" {
		versions = append(versions, textEntity("text/html", m.html))
	}
	parts := []entity{joined("multipart/alternative", versions)}
	for _, attachment := range m.attachments {
		parts = append(parts, attachmentEntity(attachment))
	}
	return joined("multipart/mixed", parts)
}

func textEntity(mediaType, text string) entity {
	header := textproto.MIMEHeader{"Content-Type": {mediaType + "; charset=utf-8"}, "Content-Transfer-Encoding": {"quoted-printable"}}
	return entity{header, func(out io.Writer) error {
		encoder := quotedprintable.NewWriter(out)
		if _, err := io.WriteString(encoder, text); err != nil {
			return err
		}
		return encoder.Close()
	}}
}

func attachmentEntity(attachment settings.Upload) entity {
	header := textproto.MIMEHeader{
		"Content-Type":              {attachment.Type},
		"Content-Disposition":       {mime.FormatMediaType("attachment", map[string]string{"filename": attachment.Name})},
		"Content-Transfer-Encoding": {"base64"},
	}
	return entity{header, func(out io.Writer) error {
		var line []byte
		for chunk := range slices.Chunk(attachment.Data, lineBytes) {
			line = append(base64.StdEncoding.AppendEncode(line[:0], chunk), "\r\n"...)
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
		return nil
	}}
}

// joined makes one entity of several.
func joined(mediaType string, parts []entity) entity {
	if len(parts) == 1 {
		return parts[0]
	}
	boundary := multipart.NewWriter(nil).Boundary()
	header := textproto.MIMEHeader{"Content-Type": {mediaType + ";\r\n boundary=" + boundary}}
	return entity{header, func(out io.Writer) error {
		writer := multipart.NewWriter(out)
		if err := writer.SetBoundary(boundary); err != nil {
			return err
		}
		for _, part := range parts {
			content, err := writer.CreatePart(part.header)
			if err != nil {
				return err
			}
			if err := part.write(content); err != nil {
				return err
			}
		}
		return writer.Close()
	}}
}

// encodeSubject does what mime.WordEncoder does not: it folds a long subject, and encodes one
// that only looks like an encoded word.
func encodeSubject(subject string) string {
	if isASCII(subject) && len(subject) <= longestPlainSubject && !strings.Contains(subject, "=?") {
		return subject
	}
	var words []string
	for rest := strings.ToValidUTF8(subject, "\uFFFD"); rest != ""; {
		end := min(len(rest), wordBytes)
		for end < len(rest) && !utf8.RuneStart(rest[end]) {
			end--
		}
		words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(rest[:end]))+"?=")
		rest = rest[end:]
	}
	return strings.Join(words, "\r\n ")
}
