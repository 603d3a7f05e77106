package yamldoc

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// entries are the ways to write a key and its value. KEY stands for a key of the entry's own.
var entries = []string{
	"KEY: plain", "KEY:", `"KEY": [a, {b: c}]`, "KEY:\n- a\n- b: c\n  d: e", "KEY:\n  - a", "KEY: |\n  one\n  two: 2", "KEY: >\n  folded\n\n  text",
	"KEY:\n inner: 1\n other:\n  - x", "KEY: two\n  lines", "KEY: &KEY\n  a: 1\nKEY_too: *KEY", "# a comment\nKEY: 1 # another", "KEY: {\n  a: 1\n }", "KEY: !!str 1",
}

func valueOf(t *testing.T, text string) any {
	t.Helper()
	document := NewDocument("long.yaml", []byte(text))
	if problems := document.Problems(); len(problems) > 0 {
		t.Fatal(problems[0])
	}
	return document.Root.Value()
}

func indent(text, by string) string { return by + strings.ReplaceAll(text, "\n", "\n"+by) }

func TestLongMappingReadsLikeItsEntries(t *testing.T) {
	var lines []string
	want := map[string]any{}
	for i := range keysPerFold * len(entries) * 2 {
		entry := strings.ReplaceAll(entries[i%len(entries)], "KEY", fmt.Sprint("k", i))
		lines = append(lines, entry)
		for key, value := range valueOf(t, entry+"\n").(map[string]any) {
			want[key] = value
		}
	}
	long := strings.Join(lines, "\n")
	inLong := map[string]any{"inner": want, "last": "x"}
	for key, value := range want {
		inLong[key] = value
	}
	for name, c := range map[string]struct {
		text string
		want any
	}{
		"alone":          {long, want},
		"under a key":    {"a:\n" + indent(long, " ") + "\nb: x", map[string]any{"a": want, "b": "x"}},
		"as items":       {"- " + indent(long, "  ")[2:] + "\n- x", []any{want, "x"}},
		"within another": {long + "\ninner:\n" + indent(long, " ") + "\nlast: x", inLong},
	} {
		if got := valueOf(t, c.text+"\n"); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: the mapping reads differently", name)
		}
	}
}

func plainKeys(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "k%d: %d\n", i, i)
	}
	return text.String()
}

func TestFaultInALongMappingKeepsItsPlace(t *testing.T) {
	for fault, want := range map[string]string{"k7: again": "long.yaml:301:1", "- item": "long.yaml:301:1", "a: b: c": "long.yaml:301:4"} {
		problems := NewDocument("long.yaml", []byte(plainKeys(300)+fault+"\nlast: 1\n")).Problems()
		if len(problems) != 1 || !strings.Contains(fmt.Sprint(problems[0]), want) {
			t.Errorf("%s: got %v, want one problem at %s", fault, problems, want)
		}
	}
}

func BenchmarkLongMapping(b *testing.B) {
	for _, count := range []int{6000, 60000} {
		text := []byte(plainKeys(count))
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				NewDocument("long.yaml", text)
			}
		})
	}
}
