package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/reprise/reprise/shared/jsonvalue"
)

// shortestFragment is the least length of a part of a base64 text that is masked. Shorter ones
// would turn up in other data by chance.
const shortestFragment = 8

var percentEscape = regexp.MustCompile(`%[0-9A-F]{2}`)

// echoes lists a value and the usual ways in which it comes back encoded.
func echoes(value string) []string {
	forms := []string{value, html.EscapeString(value)}
	forms = append(forms, jsonForms(value)...)
	forms = append(forms, percentForms(value)...)
	forms = append(forms, base64Forms(value)...)
	// A secret saved with a line end is often sent, or echoed, without it.
	if trimmed := strings.TrimSpace(value); trimmed != value {
		forms = append(forms, echoes(trimmed)...)
	}
	return forms
}

func jsonForms(value string) []string {
	// A string always encodes.
	plain, _ := jsonvalue.Marshal(value)
	htmlSafe, _ := json.Marshal(value)
	var forms []string
	for _, quoted := range []string{string(plain), string(htmlSafe), asciiOnly(string(plain)), strconv.Quote(value)} {
		inner := quoted[1 : len(quoted)-1]
		forms = append(forms, inner, strings.ReplaceAll(inner, "/", `\/`))
	}
	return forms
}

// asciiOnly escapes as the JSON encoders of Python and PHP do.
func asciiOnly(text string) string {
	var escaped []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return string(escaped)
}

func percentForms(value string) []string {
	query := url.QueryEscape(value)
	strict := strings.ReplaceAll(query, "+", "%20")
	var forms []string
	for _, form := range []string{query, strict, strings.ReplaceAll(strict, "%2F", "/"), url.PathEscape(value), (&url.URL{Path: value}).EscapedPath()} {
		forms = append(forms, form, percentEscape.ReplaceAllStringFunc(form, strings.ToLower))
	}
	return forms
}

// base64Forms covers the value encoded alone, and as part of a longer text such as the
// `user:password` of Basic authentication, where it may start at any of three alignments.
func base64Forms(value string) []string {
	var forms []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(value)))
		for shift := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, shift), value...))
			// Only the characters whose six bits all come from the value are fixed.
			from, to := (shift*8+5)/6, (shift+len(value))*8/6
			if to-from >= shortestFragment {
				forms = append(forms, encoded[from:to], encoded[from:], strings.TrimRight(encoded[from:], "="))
			}
		}
	}
	return forms
}
