package expression

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/expr-lang/expr/builtin"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/testtools"
)

const sample = `{
	"price": 19.90, "n": 3, "huge": 123456789012345678901234567890, "id": 9007199254740993,
	"max": 9223372036854775807, "name": "Grüße", "none": null, "yes": true, "html": "<b>&</b>",
	"code": "${{ secrets.PAY }}", "numbers": [10, 2.50, 1], "object": {"b": 1.0, "a": [1]},
	"rows": [{"k": 2, "v": 1.10}, {"k": 1, "v": 2.20}, {"k": 2, "v": 3.30}]
}`

type stoppedClock struct{ at time.Time }

func (c stoppedClock) Now() time.Time                           { return c.at }
func (stoppedClock) Sleep(context.Context, time.Duration) error { return nil }
func (stoppedClock) AfterFunc(time.Duration, func()) func()     { return func() {} }

func sampleEnv(t testing.TB) Env {
	t.Helper()
	input, err := jsonvalue.Decode([]byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	return Env{"input": input, "index": 1, ClockKey: stoppedClock{time.Date(2027, 1, 8, 6, 0, 0, 0, time.UTC)}}
}

func parse(t testing.TB, text string) *Template {
	t.Helper()
	template, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return template
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	encoded, err := jsonvalue.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func wantFailure(t *testing.T, err error, category failure.Category, words string) {
	t.Helper()
	failed, ok := errors.AsType[*failure.Error](err)
	if !ok || failed.Category != category || !strings.Contains(failed.Message, words) {
		t.Errorf("got %v, want %s with %q", err, category, words)
	}
}

func isPlainTree(value any) bool {
	plain := true
	switch value := value.(type) {
	case nil, bool, string, json.Number, *fileValue:
	case []any:
		plain = value != nil
		for _, element := range value {
			plain = plain && isPlainTree(element)
		}
	case map[string]any:
		for _, field := range value {
			plain = plain && isPlainTree(field)
		}
	default:
		return false
	}
	return plain
}

func TestValues(t *testing.T) {
	env := sampleEnv(t)
	before := asJSON(t, env["input"])
	for _, c := range [][2]string{
		// Numbers that are passed along.
		{`[input.price, input.huge, input.id, index]`, `[19.90,123456789012345678901234567890,9007199254740993,1]`},
		{`input.rows | filter(.v > 2) | map(.v)`, `[2.20,3.30]`},
		{`[input.yes ? input.price : 0, input.none ?? input.price, input.none ?? 0.50]`, `[19.90,19.90,0.50]`},
		{`[string(input.price), toJSON(input.huge), string(input.numbers)]`, `["19.90","123456789012345678901234567890","[10,2.50,1]"]`},
		{`fromJSON("[1.50, 9007199254740993]")`, `[1.50,9007199254740993]`},
		{`[max(input.numbers, input.price), min(input.price, 20), -input.price, abs(-input.price)]`, `[19.90,19.90,-19.9,19.9]`},
		{`[sort(input.numbers), sort(input.numbers, "desc"), reverse(input.numbers)]`, `[[1,2.50,10],[10,2.50,1],[1,2.50,10]]`},
		{`sortBy(input.rows, .k, "desc") | map(.v)`, `[1.10,3.30,2.20]`},
		// Arithmetic and comparison.
		{`[input.id + 2, input.id * 2, input.id / 1, input.id % 10, input.huge % 1000]`, `[9007199254740995,18014398509481986,9007199254740993,3,890]`},
		{`[input.n / 2, input.price * 10, 2 ** 62, 2 ** -1, input.max - 1, -input.n, 7.5 % 2]`, `[1.5,199,4611686018427387904,0.5,9223372036854775806,-3,1.5]`},
		{`[input.id == 9007199254740992, input.id > 9007199254740992.0, input.huge > input.max, input.price == 19.9]`, `[false,true,true,true]`},
		{`[input.n == 3.0, input.n == "3", input.object == {a: [1.0], b: 1}, 1 < input.n < 4]`, `[true,false,true,true]`},
		{`[2.5 in input.numbers, input.n in 1..3, input.n not in [1], "a" in input.object, 1 in input.none]`, `[true,true,true,true,false]`},
		{`[sum(input.numbers), sum(input.rows, .k), sum([]), mean(input.numbers), median(input.numbers)]`, `[13.5,5,0,4.5,2.5]`},
		{`[int(input.price), int("7"), float("1.5"), round(input.price), floor(input.id), ceil(-0.5), bitshl(input.n, 2)]`, `[19,7,1.5,20,9007199254740993,0,12]`},
		{`[type(input.n), type(input.price), type(input.name), type(input.none), type(input.rows)]`, `["int","float","string","nil","array"]`},
		// Lists, objects and text.
		{`[input.numbers[input.rows[1].k], input.numbers[-1], input.numbers[index:], take(input.numbers, input.rows[1].k)]`, `[2.50,1,[2.50,1],[10]]`},
		{`[first([]), last(input.numbers), get(input.numbers, 9), get(input.object, "b"), concat([], [])]`, `[null,1,null,1.0,[]]`},
		{`[uniq([1, 1.0, "1", [2], [2.0], {a: 1}, {a: 1}]), flatten([1, [2, [3]]])]`, `[[1,"1",[2],{"a":1}],[1,2,3]]`},
		{`[keys(input.object), values(input.object), toPairs(input.object) | fromPairs()]`, `[["a","b"],[[1],1.0],{"a":[1],"b":1.0}]`},
		{`[merge(input.object, {a: 2}), {(input.n): 1}, groupBy(input.rows, .k)[2] | map(.v)]`, `[{"a":2,"b":1.0},{"3":1},[1.10,3.30]]`},
		{`[count(input.rows, .k == 2), find(input.rows, .k == 1).v, findLastIndex(input.rows, .k == 2), all([], #), one([true], #)]`, `[2,2.20,2,true,true]`},
		{`[reduce(1..4, #acc * #), reduce(input.rows, #acc + #index, input.n), map(1..2, map(1..#, # * 2))]`, `[24,6,[[2],[2,4]]]`},
		{`[len(input.name), input.name[2:4], input.name[-1], indexOf(input.name, "e"), upper("a"), trim(" a ")]`, `[5,"üß","e",4,"A","a"]`},
		{`[split("a,b", ","), join(input.numbers, "+"), replace("aa", "a", "b", 1), repeat("ab", input.n), fromBase64(toBase64("é"))]`, `[["a","b"],"10+2.50+1","ba","ababab","é"]`},
		{`[input.name matches "^G", input.name contains "ü", input.none startsWith "x", "a" + "b"]`, `[true,true,false,"ab"]`},
		{`toJSON({a: input.html})`, `"{\n  \"a\": \"<b>&</b>\"\n}"`},
		{`let input = input.n; let $env = 2; if input > 2 { input * $env } else { null }`, `6`},
		{`input.code`, `"${{ secrets.PAY }}"`},
		// Optional paths.
		{`[input.name?.ok, input.numbers?.ok, input.none?.a.b[0], input.n?.[0], input.numbers?.[7], input.missing]`, `[null,null,null,null,null,null]`},
		{`[input.name?.ok == false, input.object?.a[0], input.none?.a ?? "d", input.none?.Year()]`, `[false,1,"d",null]`},
		// Times.
		{`[now(), now() + duration("1h") * input.n, now().AddDate(0, 0, input.n).Format("2006-01-02")]`, `["2027-01-08T06:00:00Z","2027-01-08T09:00:00Z","2027-01-11"]`},
		{`[now().Unix() + 1, now().Month() == 1, now().Weekday().String(), now() - date("2027-01-08"), date("2027-01-01") < now()]`, `[1799388001,true,"Friday","6h0m0s",true]`},
		{`now().In(timezone("Europe/Berlin"))`, `"2027-01-08T07:00:00+01:00"`},
	} {
		value, err := parse(t, "${{ "+c[0]+" }}").Eval(env, Options{})
		if got := asJSON(t, value); err != nil || got != c[1] || !isPlainTree(value) {
			t.Errorf("%s\n got %s, %v\nwant %s", c[0], got, err, c[1])
		}
	}
	if after := asJSON(t, env["input"]); after != before {
		t.Errorf("evaluation changed the input to %s", after)
	}
}

func TestFailuresNameTheExpressionAndTheCause(t *testing.T) {
	for code, cause := range map[string]string{
		`input.none.id`:           "cannot read id of null",
		`input.numbers[3]`:        "index 3 is out of range",
		`input.numbers[0.5]`:      "whole number",
		`input.name + input.n`:    "+ does not work on a string and a number",
		`input.none > 1`:          "cannot compare null with a number",
		`input.n ? 1 : 2`:         "must be true or false, not a number",
		`map(input.none, #)`:      "map needs a list, not null",
		`upper(input.n)`:          "upper needs a string, not a number",
		`len(input.n)`:            "len does not work on a number",
		`input.price.String()`:    "a number has no method String",
		`now().Add(1)`:            "Add cannot take a number",
		`date(repeat("ab", 999))`: "a value that it cannot use",
	} {
		_, err := parse(t, "${{ "+code+" }}").Eval(sampleEnv(t), Options{})
		wantFailure(t, err, failure.Expression, "${{ "+code+" }}: ")
		wantFailure(t, err, failure.Expression, cause)
	}
}

func TestEveryFunctionOfExprIsOffered(t *testing.T) {
	for _, f := range builtin.Builtins {
		if !f.Predicate && functions[f.Name].run == nil {
			t.Errorf("%s is missing", f.Name)
		}
	}
}

// TestAnyOperandsGiveAValueOrAPlainMessage tries each function and operator on each kind of value.
func TestAnyOperandsGiveAValueOrAPlainMessage(t *testing.T) {
	testtools.Slow(t, "it tries every pair of operands")
	forms := []string{"a[b]", "a?.[b]", "a[b:c]", "-a", "!a", "{(a): b}", "a.Format(b)"}
	for operator := range strings.FieldsSeq("+ - * / % ** .. == < in and ?? contains matches") {
		forms = append(forms, "a "+operator+" b")
	}
	for _, name := range loops {
		forms = append(forms, name+"(a, b)")
	}
	for name, f := range functions {
		for count := max(f.least, 1); count <= min(f.most, 3); count++ {
			forms = append(forms, name+"("+strings.Join([]string{"a", "b", "c"}[:count], ", ")+")")
		}
	}
	values := []any{
		nil, true, "", "UTC", -1, json.Number("2"), json.Number("0.5"), json.Number("1e999"), []any{}, []any{json.Number("1"), "a", nil},
		map[string]any{"a": nil}, time.Unix(0, 0).UTC(), time.Hour, time.UTC,
	}
	for _, form := range forms {
		template := parse(t, "${{ "+form+" }}")
		for i := range int(math.Pow(float64(len(values)), float64(max(len(template.Refs().Roots), 2)))) {
			env := Env{"a": values[i%len(values)], "b": values[i/len(values)%len(values)], "c": values[i/len(values)/len(values)]}
			value, err := template.Eval(env, Options{})
			if !isPlainTree(value) || err != nil && goJargon.MatchString(err.Error()) {
				t.Errorf("%s with %v gave %#v, %v", form, env, value, err)
				break
			}
		}
	}
}

var goJargon = regexp.MustCompile(`runtime error|interface|reflect|%!`)

func TestStyles(t *testing.T) {
	env := sampleEnv(t)
	env["base"], env["odd"] = "https://shop.example/v1", "a/b?c=d&e #ü+"
	env["empty"], env["dot"] = "", "."
	for _, c := range []struct {
		style      Style
		text, want string
	}{
		{Plain, " ${{ input.numbers }}\n", `[10,2.50,1]`},
		{Plain, "${{ input.n }} ", `"3 "`},
		{Plain, "${{ input.n }}${{ input.yes }} ${{ [input.html] }}\n", `"3true [\"<b>&</b>\"]\n"`},
		{Plain, "no expression }}", `"no expression }}"`},
		{Text, "${{ input.price }}", `"19.90"`},
		{Slack, "<!here> ${{ input.html }}", `"<!here> &lt;b&gt;&amp;&lt;/b&gt;"`},
		{Slack, "${{ input.html }}", `"&lt;b&gt;&amp;&lt;/b&gt;"`},
		{URL, "${{ base }}\n", `"https://shop.example/v1"`},
		{URL, "${{ base }}/${{ odd }}?q=${{ odd }}", `"https://shop.example/v1/a%2Fb%3Fc%3Dd%26e%20%23%C3%BC%2B?q=a%2Fb%3Fc%3Dd%26e%20%23%C3%BC%2B"`},
		{URL, "https://${{ input.n }}.example/v${{ empty }}/${{ dot }}x?a=${{ empty }}&b=/${{ dot }}", `"https://3.example/v/.x?a=&b=/."`},
		{URL, "${{ base + '?p=/' }}${{ empty }}", `"https://shop.example/v1?p=/"`},
	} {
		value, err := parse(t, c.text).Eval(env, Options{Style: c.style})
		if got := asJSON(t, value); err != nil || got != c.want {
			t.Errorf("%q\n got %s, %v\nwant %s", c.text, got, err, c.want)
		}
	}
	for _, path := range []string{"/${{ empty }}", "/${{ empty }}/a", "/${{ empty }}?q", "/${{ dot }}/a", "/${{ dot }}${{ dot }}", "/%2e${{ dot }}"} {
		_, err := parse(t, "${{ base }}"+path).Eval(env, Options{Style: URL})
		wantFailure(t, err, failure.Expression, "segment")
	}
	for _, style := range []Style{Plain, Text, URL, Slack} {
		_, err := parse(t, "id ${{ input.none }}").Eval(env, Options{Style: style})
		wantFailure(t, err, failure.Expression, "${{ input.none }}: its value is null")
	}
}

func TestObserveSeesEachExpression(t *testing.T) {
	var seen []any
	env := Env{"secrets": map[string]any{"PAY": "k"}}
	_, err := parse(t, "${{ 1 }} ${{ upper(secrets.PAY) }}").Eval(env, Options{Observe: func(refs Refs, result any, _ bool) {
		seen = append(seen, refs.Secrets, result)
	}})
	if got := asJSON(t, seen); err != nil || got != `[null,1,["PAY"],"K"]` {
		t.Errorf("got %s, %v", got, err)
	}
}
