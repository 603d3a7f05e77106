package expression

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/failure"
)

func TestTheClosingBracesAreFound(t *testing.T) {
	for text, want := range map[string]string{
		`${{ {a: {b: 1}} }}`:              `{"a":{"b":1}}`,
		`${{{a: {b: 1}}}}`:                `{"a":{"b":1}}`,
		`{"a": ${{ 1 }}}`:                 `"{\"a\": 1}"`,
		`${{ "}}" + '\'}}' + "${{" }}`:    `"}}'}}${{"`,
		"${{ `\\` }}!":                    `"\\!"`,
		`${{ 1 /* it's }} */ + 1 }}`:      `2`,
		"${{ 1 // it's one\n + 1 // }} !": `"2 !"`,
		`${{ "http://a" }}`:               `"http://a"`,
	} {
		value, err := parse(t, text).Eval(nil, Options{})
		if got := asJSON(t, value); err != nil || got != want {
			t.Errorf("%s gave %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestSyntaxErrorsPointAtTheFault(t *testing.T) {
	for _, c := range []struct{ text, at, words string }{
		{`ü ${{ input.a`, `${{ input.a`, "no closing }}"},
		{`${{ "a }}`, `${{ "a }}`, `no closing "`},
		{`a ${{ }}`, `${{ }}`, "empty"},
		{`ü ${{ "ü" + ) }}`, `) }}`, "unexpected token"},
		{`${{ "ü" + $env.secrets }}`, `$env.secrets }}`, "$env"},
		{`${{ toJSON(steps) }}`, `steps) }}`, "a step's id"},
		{`${{ steps[input.id].output }}`, `steps[input.id].output }}`, "a step's id"},
		{`${{ let s = secrets; s.PAY }}`, `secrets; s.PAY }}`, "a secret's name"},
		{`${{ secrets["A" + "B"] }}`, `secrets["A" + "B"] }}`, "a secret's name"},
		{`${{ variable("secrets") }}`, `variable("secrets") }}`, "no function variable"},
		{`${{ map(a, {id: 1}) }}`, `: 1}) }}`, "needs parentheses"},
		{`${{ a = 1 }}`, `= 1 }}`, "compare with =="},
		{`${{ len() }}`, `len() }}`, "len takes 1 argument, not 0"},
		{`${{ map(a, #acc) }}`, `#acc) }}`, "#acc"},
		{`${{ a matches "(" }}`, `"(" }}`, "missing closing )"},
	} {
		_, err := Parse(c.text)
		fault, ok := errors.AsType[*SyntaxError](err)
		if !ok || c.text[fault.Offset:] != c.at || !strings.Contains(fault.Message, c.words) {
			t.Errorf("%s gave %#v, want %q at %q", c.text, err, c.words, c.at)
		}
	}
}

func TestSharedNodesCannotMultiplyWithoutEnd(t *testing.T) {
	_, err := Parse("${{ " + strings.Repeat("(", 60) + "a" + strings.Repeat(" ?: b)", 60) + " }}")
	if err == nil || !strings.Contains(err.Error(), "parts") {
		t.Errorf("got %v", err)
	}
}

func TestMentions(t *testing.T) {
	text := `ü ${{ let item = item; item.a + steps.each?.output.failed }} ${{ 0 < steps["b"] < vars.MAX ? secrets.PAY : null }}`
	template := parse(t, text)
	want := []Mention{
		{strings.Index(text, "item;"), "item", "", "", false},
		{strings.Index(text, "steps.each"), "steps", "each", "output", false},
		{strings.Index(text, "steps["), "steps", "b", "", false},
		{strings.Index(text, "vars"), "vars", "MAX", "", false},
		{strings.Index(text, "secrets"), "secrets", "PAY", "", false},
	}
	if got := template.Mentions(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	wantRefs := Refs{
		Roots: []string{"item", "steps", "vars", "secrets"}, Steps: []StepRef{{"each", "output", "failed"}, {ID: "b"}},
		Secrets: []string{"PAY"}, Vars: []string{"MAX"}, Outputs: []OutputRef{{ID: "each", Path: [5]string{"failed"}}, {ID: "b"}},
	}
	if got := template.Refs(); !reflect.DeepEqual(got, wantRefs) {
		t.Errorf("got %v, want %v", got, wantRefs)
	}
	if refs := parse(t, `${{ let secrets = {a: 1}; secrets }}`).Refs(); refs.Roots != nil {
		t.Errorf("a let name counts as the variables %v", refs.Roots)
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		`a ${{ input.name[1:] }} b`, `${{ {a: {b: "}}"}} }}`, `${{ let x = input.n; x ** 2 ?? 1.50 }}`,
		`${{ input.rows | sortBy(.k) | map(.v / 2) | sum() }}`, `${{ now().Add(duration("1h")) /* c */ }}`,
		`http://a/${{ input.none?.a ?: 'b' }}?q=${{ reduce(1..3, #acc + #) in [6] }}`,
	} {
		f.Add(seed, uint8(len(seed)))
	}
	env := sampleEnv(f)
	f.Fuzz(func(t *testing.T, text string, style uint8) {
		template, err := Parse(text)
		if err != nil {
			fault, ok := errors.AsType[*SyntaxError](err)
			if !ok || fault.Offset < 0 || fault.Offset > len(text) || strings.Contains(fault.Message, "runtime error") {
				t.Fatalf("got %#v", err)
			}
			return
		}
		for _, mention := range template.Mentions() {
			if !strings.HasPrefix(text[mention.Offset:], mention.Root) {
				t.Fatalf("%v is not at its offset", mention)
			}
		}
		value, err := template.Eval(env, Options{Style: Style(style % 5)})
		if failed, ok := errors.AsType[*failure.Error](err); err != nil && (!ok || strings.Contains(failed.Message, "runtime error")) {
			t.Fatalf("got %#v", err)
		}
		if !isPlainTree(value) {
			t.Fatalf("got %#v", value)
		}
	})
}

func TestAfterBase(t *testing.T) {
	for text, want := range map[string]string{
		`${{ vars.SHOP }}${{ input.path }}?a`: `${{ vars.SHOP + input.path }}`,
		`${{ base }}${{ path ?? "/" }}`:       `${{ base + (path ?? "/") }}`,
		`${{ base }}/${{ id }}`:               ``,
		`http://${{ host }}${{ id }}`:         ``,
		`${{ base }}`:                         ``,
	} {
		offset, got, found := parse(t, text).AfterBase()
		if got != want || found != (want != "") || found && offset != strings.LastIndex(text, "${{") {
			t.Errorf("%s gave %q at %d", text, got, offset)
		}
	}
}
