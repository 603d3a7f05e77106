package email

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"mime/quotedprintable"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	// longestPlainSubject keeps its line under SMTP's limit of 1,000 bytes.
	longestPlainSubject = 900
	// wordBytes keeps each line of an encoded subject under 76 characters.
	wordBytes = 39
)

// encode gives the message as SMTP carries it.
func (m *message) encode(id string, date time.Time) []byte {
	var out bytes.Buffer
	for _, header := range [][2]string{
		{"From", written(m.from)},
		{"To", strings.Join(m.recipients(), ",\r\n ")},
		{"Subject", encodeSubject(m.subject)},
		{"Date", date.Format(time.RFC1123Z)},
		{"Message-ID", "<" + id + ">"},
		{"MIME-Version", "1.0"},
		{"Content-Type", "text/plain; charset=utf-8"},
		{"Content-Transfer-Encoding", "quoted-printable"},
	} {
		fmt.Fprintf(&out, "%s: %s\r\n", header[0], header[1])
	}
	out.WriteString("\r\n")
	// Writing to a buffer cannot fail.
	body := quotedprintable.NewWriter(&out)
	_, _ = body.Write([]byte(m.text))
	_ = body.Close()
	return out.Bytes()
}

// encodeSubject does what mime.WordEncoder does not: it folds a long subject, and encodes one
// that only looks like an encoded word.
func encodeSubject(subject string) string {
	ascii := !strings.ContainsFunc(subject, func(r rune) bool { return r > unicode.MaxASCII })
	if ascii && len(subject) <= longestPlainSubject && !strings.Contains(subject, "=?") {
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
