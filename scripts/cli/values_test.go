package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestJSONIsReadAsPeopleSaveIt(t *testing.T) {
	const text = "{\r\n  \"name\": \"Zoë 😀\",\r\n  \"price\": 19.90\r\n}\r\n"
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for name, saved := range map[string]string{"plain": text, "BOM": "\ufeff" + text, "LE": utf16(unicode.LittleEndian), "BE": utf16(unicode.BigEndian)} {
		path := filepath.Join(t.TempDir(), "my input.json")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, value := range []string{"@" + path, "@-"} {
			var compact bytes.Buffer
			got, err := readJSON("--input", value, strings.NewReader(saved), 1<<20)
			if err != nil || json.Compact(&compact, got) != nil || compact.String() != `{"name":"Zoë 😀","price":19.90}` {
				t.Errorf("%s from %s: %q, %v", name, value, got, err)
			}
		}
	}
}

// endless is stdin that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte(" "), len(p))), nil }

func TestBadJSONIsRefusedByName(t *testing.T) {
	for value, want := range map[string]string{
		"{\n  \"a\": 1,\n}":      "line 3, column 1",
		"{} {}":                  "line 1, column 4",
		"order.json":             "@FILE",
		" ":                      "empty",
		"\"caf\xe9\"":            "UTF-8",
		strings.Repeat("[", 101): "100 levels",
		"@missing.json":          "missing.json",
		"@-":                     "limit of 1 MiB",
	} {
		_, err := readJSON("--input", value, endless{}, 1<<20)
		if !errors.As(err, &usageError{}) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: %v, want %s", value, err, want)
		}
	}
}
