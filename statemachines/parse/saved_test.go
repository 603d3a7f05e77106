package parse_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# Grüße\nsteps:\n  - id: a\n\n    # Note\n    set: |\n      Grüße\n      世界\noutput: done\n"
	inUTF16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	want := planOf(t, clean).Version()
	for name, text := range map[string]string{
		"byte order mark":     "\ufeff" + clean,
		"UTF-16 LE":           inUTF16(unicode.LittleEndian),
		"UTF-16 BE":           inUTF16(unicode.BigEndian),
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"no last line break":  strings.TrimSpace(clean),
		"document markers":    "%YAML 1.2\n---\n" + clean + "...\n",
		"a closing ---":       "---\n" + clean + "---\n",
		"tabs on blank lines": strings.ReplaceAll(clean, "\n\n", "\n \t\n"),
		"tab before a remark": strings.ReplaceAll(clean, "    # Note", "\t# Note"),
		"trailing blanks":     strings.NewReplacer("steps:", "steps: \t", "id: a", "id: a \t", "done", "done  ").Replace(clean),
	} {
		t.Run(name, func(t *testing.T) { same(t, "version", planOf(t, text).Version(), want) })
	}
}
