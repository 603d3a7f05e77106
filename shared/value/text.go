package value

import (
	"bytes"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text gives a body as UTF-8. One that is UTF-8 already stays as it is, with any byte order mark.
func Text(raw []byte, contentType string) (decoded []byte, lossless bool) {
	_, parameters, _ := mime.ParseMediaType(strings.ToLower(contentType))
	label := parameters["charset"]
	charset, err := htmlindex.Get(label)
	// The index takes ASCII for Windows-1252, which would make letters of bytes that are none.
	if err != nil || charset == unicode.UTF8 || strings.HasSuffix(label, "ascii") {
		return raw, utf8.Valid(raw)
	}
	decoded, _, err = transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), raw)
	return decoded, err == nil && !bytes.ContainsRune(decoded, utf8.RuneError)
}
