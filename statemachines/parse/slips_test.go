package parse_test

import (
	"strings"
	"testing"
	"time"
)

func TestSlipsAreNamed(t *testing.T) {
	const cut, stays = `warning: the text ends before " #"`, "warning: this stays text"
	const lost = `the text ends before " #"`
	for node, want := range map[string]string{
		"log: Order #${{ input.id }} is in":       "3:16: " + lost,
		"set: 12 #${{ input.id }}":                "3:13: " + lost,
		"set: #${{ input.id }}":                   "3:10: " + lost,
		"set:\n      - a #${{ input.id }}":        "4:11: " + lost,
		"log: Your order\n      #${{ input.id }}": "4:7: " + lost,
		"log: Done\n    #${{ input.id }}":         "",
		"log: 'Done' #${{ input.id }}":            "",
		"log: |\n      Order #${{ input.id }}":    "",
		"email:\n      from: a@a.example\n      to: b@a.example\n      subject: s\n      html: Ask in #ops": "7:13: " + cut,
		"fail: Ask in #ops":                     "3:11: " + cut,
		"set:\n      título: Bug #12":           "4:15: " + cut,
		"log: Hello {{ input.name }}":           "3:16: " + stays,
		"log: Hello ${input.name}":              "3:16: " + stays,
		"log: ${{ input.a }} {{vars.B}}":        stays,
		"set: {{ input.name }}":                 "an expression is written ${{ … }}",
		"log: ${{ vars.TEAM }}":                 `warning: the var "TEAM" is not defined, so reading it will fail`,
		"log: ${{ vars.TEAM ?? 'ops' }}":        "",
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
		"a.yaml": trivial, "c.yml.txt": trivial, "a.yaml.bak": "[", ".d.YAML": "[",
		"a.test.yaml": "{workflow: a, tests: [{name: one}]}",
	}.fs())
	same(t, "problems", headings(result.Problems), `a.test.yaml:1:1: this file holds tests, so its name must end in _test.yaml
c.yml.txt:1:1: warning: this file is not read: its name must end in .yaml or .yml
`)
}

func TestAnEndingMayBeInCapitals(t *testing.T) {
	result := readClean(t, files{"a.YAML": trivial, "b.Yml": trivial, "a_test.YAML": "tests: []", "reprise.YML": "vars: {ZIP: 01234}"}.fs())
	same(t, "workflows", names(result), []string{"a", "b"})
	same(t, "vars", result.Vars, map[string]any{"ZIP": "01234"})
}

func TestCodesStayAsTheyAreTyped(t *testing.T) {
	plan := planOf(t, "steps: [{id: a, set: [01234, 00, 01.10, +4915112345678, 0, 0.5, +5, !!int 012]}]")
	same(t, "values", encoded(t, plan.Step("a").Settings.Source()), `["01234","00","01.10","+4915112345678",0,0.5,5,12]`)
}

func TestTheDefaultLimitCutsNoDelay(t *testing.T) {
	plan := planOf(t, `
defaults: {retry: {delay: 6h}}
steps:
  - {id: long, lambda: {function: f}}
  - {id: short, lambda: {function: f}, retry: {delay: 1m}}`)
	same(t, "long", plan.Step("long").Action.Retry.MaxDelay, 6*time.Hour)
	same(t, "short", plan.Step("short").Action.Retry.MaxDelay, time.Hour)
}
