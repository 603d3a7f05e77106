package parse_test

import (
	"strings"
	"testing"
)

func TestSlipsAreNamed(t *testing.T) {
	const cut, stays = `warning: the text ends before " #"`, "warning: this stays text"
	for node, want := range map[string]string{
		"log: Order #${{ input.id }} is in":     "3:10: " + cut,
		"fail: Ask in #ops":                     "3:11: " + cut,
		"set:\n      título: Bug #12":           "4:15: " + cut,
		"log: Hello {{ input.name }}":           "3:16: " + stays,
		"log: Hello ${input.name}":              "3:16: " + stays,
		"log: ${{ input.a }} {{vars.B}}":        stays,
		"set: {{ input.name }}":                 "an expression is written ${{ … }}",
		"log: Done # a remark":                  "",
		"log: 'Order #12' #remark":              "",
		"set: text #remark":                     "",
		"log: Hello {{ name }} ${HOME} ${runs}": "",
		"log: ${{input.name}}${{ input.b }}":    "",
	} {
		got := headings(read(t, files{"main.yaml": "steps:\n  - id: a\n    " + node}.fs()).Problems)
		if !strings.Contains(got, want) || strings.Count(got, "\n") != min(len(want), 1) {
			t.Errorf("%q gave:\n%swant only %q", node, got, want)
		}
	}
}

func TestMisnamedFilesAreNamed(t *testing.T) {
	result := read(t, files{
		"a.yaml": trivial, "b.YAML": trivial, "c.yml.txt": trivial, "a.yaml.bak": "[", ".d.YAML": "[",
		"a.test.yaml": "{workflow: a, tests: [{name: one}]}",
	}.fs())
	same(t, "problems", headings(result.Problems), `a.test.yaml:1:1: this file holds tests, so its name must end in _test.yaml
b.YAML:1:1: warning: this file is not read: its name must end in .yaml or .yml, in lower case
c.yml.txt:1:1: warning: this file is not read: its name must end in .yaml or .yml, in lower case
`)
}
