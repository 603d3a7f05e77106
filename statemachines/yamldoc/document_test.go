package yamldoc_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

func TestValuesAreReadAsYAML12(t *testing.T) {
	for text, want := range map[string]string{
		"[NO, on, yes, 2027-01-08, 12:30, 1_000, 0b1, '01234']":  `["NO","on","yes","2027-01-08","12:30","1_000","0b1","01234"]`,
		"[19.90, 1e3, 123456789012345678901234567890, -0.0]":     `[19.90,1e3,123456789012345678901234567890,-0.0]`,
		"[010, 0o17, 0x1F, +1, .5, 1.]":                          `["010",15,31,1,0.5,1.0]`,
		"[~, null, True, FALSE, 'true', !!str 12, !!int '12']":   `[null,null,true,false,"true","12",12]`,
		"{1: a, true: b, u: http://a.example:80/?q=1&r#s, none}": `{"1":"a","none":null,"true":"b","u":"http://a.example:80/?q=1&r#s"}`,
		"a: &x {p: 1, q: 2}\nb: {q: 3, <<: *x}\nc: *x":           `{"a":{"p":1,"q":2},"b":{"p":1,"q":3},"c":{"p":1,"q":2}}`,
		"a: &x {p: 1}\nb: &y {p: 2, q: 2}\nc: {<<: [*x, *y]}":    `{"a":{"p":1},"b":{"p":2,"q":2},"c":{"p":1,"q":2}}`,
		"a: |\n  one\n    two\nb: >-\n  one\n  two\n":            `{"a":"one\n  two\n","b":"one two"}`,
		"a: | # note\n  x\ty\nb: x\ty\nc: 'x\ty'\nd:\t1\t# note": `{"a":"x\ty\n","b":"x\ty","c":"x\ty","d":1}`,
		`["\u00e9\x41\\users", 'C:\users', C:\users]`:            `["éA\\users","C:\\users","C:\\users"]`,
		"{\n\t\"a\": [\n\t\t1\n\t]\n}":                           `{"a":[1]}`,
	} {
		document := yamldoc.NewDocument("a.yaml", []byte(text))
		same(t, text+": problems", headings(document.Problems()), "")
		same(t, text, encoded(t, document.Root.Value()), want)
	}
}

func TestUnreadableTextIsRefusedAtItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: Gr\xfc\xdfe":         "2:6: the byte 0xFC is not UTF-8 text",
		"a\x00:\x00":                   "1:2: the byte 0x00 is not UTF-8 text",
		"a: \x1b[31m":                  "1:4: the control character U+001B",
		"a:\n\t- b":                    "2:1: invalid YAML: this line is indented with a tab",
		"a:\n\u00a0\u00a0b: 1":         "2:1: this line is indented with no-break spaces",
		"a: \"x\ty\"\nb: 1":            `1:4: this text has a tab inside double quotes`,
		`a: "C:\users"`:                `1:7: in double quotes, \u must be followed`,
		"a:\n- 1\n-\nb: 2":             "4:1: the list item before this line is empty",
		"a: 1\n---\nb: 2":              "2:1: a second YAML document",
		"a: {b: ${{ input }}}":         "a value with an expression needs quotes",
		"a: ${{ true ? 1 : 2 }}":       "a value with an expression needs quotes",
		"a:\u00a0x\nb: 1":              "1:1: invalid YAML: this line has a no-break space",
		"```yaml\na: 1\n```":           "1:1: invalid YAML: this line is a Markdown fence",
		"a: &x [*x]":                   "1:8: the alias *x has no anchor",
		"cron: */5 * * * *\nb: 1":      "a cron line that starts with * needs quotes",
		"a: .inf":                      "1:4: .inf is out of range as a number",
		"a: !Ref b":                    `1:4: the tag "!Ref" is not supported`,
		"a: {<<: 1}":                   `1:9: what "<<" merges must be a map`,
		"# One\r\n# Two\r\na: 1\na: 2": `4:1: duplicate key "a": it is already on line 3`,
	} {
		problems := yamldoc.NewDocument("a.yaml", []byte(text)).Problems()
		if len(problems) != 1 || !strings.Contains(problems[0].String(), want) {
			t.Errorf("%q gave:\n%swant one problem with %q", text, headings(problems), want)
		}
	}
}

func TestProblemsAreListedFromTheTopOfTheFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.yaml"), []byte("workflow:   [a]\nname:   x   # Note\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	document := yamldoc.ReadDocument(filepath.Join(dir, "a.yaml"))
	document.Warnf(document.Root.Get("name").Position, "too short")
	document.Expected(document.Root.Get("workflow"), `"workflow"`, "a name")
	same(t, "problems", strings.ReplaceAll(headings(document.Problems()), document.File, ""), `:1:13: "workflow" must be a name, not a list
:2:9: warning: too short
`)
	same(t, "a missing file", yamldoc.ReadDocument(filepath.Join(dir, "none.yaml")).Problems().HasErrors(), true)
}

func headings(problems yamldoc.Problems) (text string) {
	for _, problem := range problems {
		text += problem.String() + "\n"
	}
	return text
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func encoded(t testing.TB, value any) string {
	t.Helper()
	data, err := jsonvalue.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
