package expression

import (
	"errors"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/value"
)

func secretEnv() Env {
	token := &value.Secret{Shown: "<[secret]>", Sealed: []byte("sealed")}
	keyed := &value.Secret{Shown: map[string]any{"[secret]": true, "open": "yes"}, Sealed: []byte("keyed")}
	return Env{"s": token, "o": map[string]any{"token": token, "n": 1}, "keyed": keyed}
}

func reveal(Env) (Env, error) {
	return Env{"s": "<a/b>", "o": map[string]any{"token": "<a/b>", "n": 1}, "keyed": map[string]any{"a/b": true, "open": "yes"}}, nil
}

func TestASecretIsPassedOnWhole(t *testing.T) {
	env := secretEnv()
	never := func(Env) (Env, error) { return nil, errors.New("it was revealed") }
	for _, code := range []string{
		`s`, `o.token`, `[s][0]`, `{a: s}.a`, `nil ?? s`, `s ?? 1`, `s != nil ? s : 1`, `map([o], .token)[0]`, `filter([o], .n == 1)[0].token`,
		`merge(o, {b: 1}).token`, `first([s])`, `values(o)[1]`, `sortBy([o, o], .n)[0].token`, `reverse(concat([s], [1]))[1]`, `take([s], 1)[0]`,
		`let a = s; a`, `find([s], true)`, `findLast([s], true)`, `reduce([1, s], #)`, `reduce([s], 1)`, `reduce([s, 1], #acc)`, `reduce([1, s, 2], # == nil ? 1 : s)`, `reduce([1], #acc, s)`, `filter([s], true)[0]`, `nil ?? (nil ?? s)`, `1; s`,
		`keyed.open == "yes" ? s : nil`,
	} {
		for _, options := range []Options{{}, {Reveal: never}} {
			if got, err := parse(t, "${{ "+code+" }}").Eval(env, options); got != env["s"] || err != nil {
				t.Errorf("%s gave %v, %v", code, got, err)
			}
		}
	}
}

func TestComputingWithASecretFails(t *testing.T) {
	forms := []string{
		`s[0]`, `s?.a`, `s?.[1:]`, `o[s]`, `[1]?.[s]`, `-s`, `!s`, `s ? 1 : 2`, `{(s): 1}`, `s?.Year()`, `s in []`, `"a" in [s]`, `"a" in keyed`, `o == o`,
		`toJSON(o)`, `string([s])`, `uniq([o])`, `sort([s])`, `groupBy([o], .token)`, `join([s])`, `sum([s])`, `max([s])`, `get(s, "a")`,
	}
	for operator := range strings.FieldsSeq("+ - * / % ** .. == != < in and contains matches") {
		forms = append(forms, "s "+operator+" s")
	}
	forms = append(forms, `s == "a"`, `1 == s`, `"a" + s`)
	for name, f := range functions {
		if f.most > 0 {
			forms = append(forms, name+"(s"+strings.Repeat(", s", max(f.least-1, 0))+")")
		}
	}
	for _, code := range forms {
		_, err := parse(t, "${{ "+code+" }}").Eval(secretEnv(), Options{})
		wantFailure(t, err, failure.Expression, "passed on whole")
		if !errors.Is(err, ErrSecret) {
			t.Errorf("%s gave %v", code, err)
		}
	}
}

func TestSecretsInText(t *testing.T) {
	for _, c := range []struct {
		style      Style
		text, want string
		revealed   bool
	}{
		{Text, "${{ s }}", `<[secret]>`, false},
		{Text, "${{ o }}", `{"n":1,"token":"<[secret]>"}`, false},
		{Slack, "a ${{ s }}", `a &lt;[secret]&gt;`, false},
		{HTML, `<p>${{ s }}${{ '"&' }}`, `<p>&lt;[secret]&gt;&#34;&amp;`, false},
		{Plain, "Bearer ${{ s }}", `Bearer <a/b>`, true},
		{Plain, "=${{ [s] }}", `=["<a/b>"]`, true},
		{Plain, "${{ upper(s) }}", `<A/B>`, true},
		{URL, "http://a/${{ s }}", `http://a/%3Ca%2Fb%3E`, true},
	} {
		template, revealed := parse(t, c.text), false
		got, err := template.Eval(secretEnv(), Options{Style: c.style, Reveal: reveal, Observe: func(_ Refs, _ any, was bool) { revealed = was }})
		if got != c.want || err != nil || revealed != c.revealed {
			t.Errorf("%s gave %v, %v, revealed %v", c.text, got, err, revealed)
		}
		if _, err := template.Eval(secretEnv(), Options{Style: c.style}); errors.Is(err, ErrSecret) != c.revealed {
			t.Errorf("outside an action, %s gave %v", c.text, err)
		}
	}
}

func TestAnActionReadsAMaskedKey(t *testing.T) {
	if got, err := parse(t, `${{ keyed["a/b"] }}`).Eval(secretEnv(), Options{Reveal: reveal}); got != true {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFailuresQuoteNothingRevealed(t *testing.T) {
	for _, code := range []string{`int(s)`, `date(s)`, `o.n[s]`, `vars[s]`, `"a" matches s + "("`} {
		_, err := parse(t, "${{ "+code+" }}").Eval(secretEnv(), Options{Reveal: reveal})
		wantFailure(t, err, failure.Expression, "${{ "+code+" }}: "+errUntold.Error())
	}
	down := errors.New("the key cannot be had")
	_, err := parse(t, "${{ len(s) }}").Eval(secretEnv(), Options{Reveal: func(Env) (Env, error) { return nil, down }})
	if !errors.Is(err, down) || errors.As(err, new(*failure.Error)) {
		t.Errorf("got %v", err)
	}
}
