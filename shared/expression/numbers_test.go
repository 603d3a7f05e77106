package expression

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/testtools"
)

// wantValues takes pairs of an expression and its value as JSON.
func wantValues(t *testing.T, env Env, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		value, err := parse(t, "${{ "+c[0]+" }}").Eval(env, Options{})
		if got := asJSON(t, value); err != nil || got != c[1] || !isPlainTree(value) {
			t.Errorf("%s\n got %s, %v\nwant %s", c[0], got, err, c[1])
		}
	}
}

// wantCauses takes expressions that fail, each with words of its message.
func wantCauses(t *testing.T, env Env, causes map[string]string) {
	t.Helper()
	for code, cause := range causes {
		_, err := parse(t, "${{ "+code+" }}").Eval(env, Options{})
		wantFailure(t, err, failure.Expression, cause)
	}
}

func TestDecimals(t *testing.T) {
	wantValues(t, sampleEnv(t), [][2]string{
		{`[19.99 * 100, int(19.99 * 100), 0.1 + 0.2 == 0.3, 1.10 + 2.20, 1e21 * 10, 1e-7 * 1, -0.0, 0 * -1.5]`, `[1999,1999,true,3.3,10000000000000000000000,0.0000001,0,0]`},
		{`[input.max + 1, -input.max - 2, sum([input.max, 1]), (-input.max - 1) / -1, int(1e19)]`, `[9223372036854775808,-9223372036854775809,9223372036854775808,9223372036854775808,10000000000000000000]`},
		{`["é", 9223372036854775808 - 1, -9223372036854775808, 1_000.10 + .5, 123456789012345678901234567890 == input.huge, 1e400 / 1e399]`, `["é",9223372036854775807,-9223372036854775808,1000.6,true,10]`},
		{`[1 / 3, 2 / 3, 10 / 4, 1 / 3 * 3 == 1]`, `[0.3333333333333333333333333333333333,0.6666666666666666666666666666666667,2.5,false]`},
		{`[2 ** 64, 1.1 ^ 2, 0 ** 0, 0 ** 1.5, 4 ** 0.5, 2 ** 0.5, (-1) ** 1000001, (-2) ** -3, len(string(10 ** 999))]`, `[18446744073709551616,1.21,1,0,2,1.414213562373095048801688724209698,-1,-0.125,1000]`},
		{`[round(1000 * (1 + 0.05 / 12) ** 360, 2), log2(8), log2(0.5), log2(1), log2(2 ** 2000)]`, `[4467.74,3,-1,0,2000]`},
		{`[round(1.005, 2), round(2.5), round(-2.5), round(-0.4), round(1250, -2), round(0.0005, 2), round(9.995, 2)]`, `[1.01,3,-3,0,1300,0,10]`},
		{`[fixed(5, 2), fixed(-0.001, 2), fixed(0, 3), fixed(2.5, 0), fixed(1e3, 1), fixed(0e3, 0)]`, `["5.00","0.00","0.000","3","1000.0","0"]`},
		{`[decimal("19.990"), decimal(" +007.5\n"), decimal("-.5e1"), decimal("5."), float("0.1") + 0.2, int("0123456789012345678901")]`, `[19.99,7.5,-5,5,0.3,123456789012345678901]`},
		{`[keys(groupBy([2.50, 2.5, 25e-1], #)), groupBy([2.5], #)[2.50], 1.0..2.0, bitand(6.0, 3), take([1, 2], 1.0)]`, `[["2.5"],[2.5],[1,2],2,[1]]`},
		{`[type(input.huge), type(0.5 + 0.5), type(1 / 4), mean([]), median([])]`, `["int","int","float",0,0]`},
		{`[duration("1h") * 1.5, 0.1 * duration("1s"), duration("1h") / 8, duration("6m").Hours() + 0.2, duration("1ms").Hours() > 0]`, `["1h30m0s","100ms","7m30s",0.3,true]`},
	})
}

func TestNumbersThatAreRefused(t *testing.T) {
	const limit = "limit of 1000 digits"
	env := Env{"long": json.Number(strings.Repeat("7", 1<<20)), "vast": json.Number("1e999999999999")}
	wantCauses(t, env, map[string]string{
		`1 / 0`: "division by zero", `1.5 % 0.0`: "division by zero", `0 ** -1`: "division by zero", `duration("1h") / 0`: "division by zero",
		`10 ** 1e9`: limit, `0.5 ** 1e9`: limit, `1.0001 ** 1e900`: limit, `2 ** 99999.5`: limit, `10 ** 1000`: limit, `1e-1000 / 10`: limit,
		`reduce(1..99, #acc * #acc, 3)`: limit, `long + 1`: limit, `vast > 1`: limit, `decimal("1e1001")`: limit,
		`(-8) ** 0.5`: "negative number", `log2(0)`: "above 0", `bitshl(1, 63)`: "64-bit", `bitor(2 ** 64, 1)`: "64-bit", `1..2.5`: "whole number",
		`round(1, 1e9)`: "places from", `fixed(1, -1)`: "places from 0", `round(1, 0.5)`: "whole number", `fixed("1", 2)`: "needs a number",
		`decimal("1,234.50")`: "not a number", `decimal("")`: "not a number", `float("NaN")`: "not a number", `decimal(nil)`: "not null",
		`int("1.5")`: "not a whole number", `median([1, "2"])`: "median needs a number", `duration("1h") * 1e9`: "too long",
	})
	wantValues(t, env, [][2]string{{`[vast]`, `[1e999999999999]`}})
}

// drawNumber favours the places where an int overflows and where a half is rounded.
func drawNumber(random *rand.Rand) json.Number {
	digits := func(most int) string {
		var text strings.Builder
		for range 1 + random.IntN(most) {
			text.WriteByte("001234556789"[random.IntN(12)])
		}
		return text.String()
	}
	whole := func(most int) string { return rat(digits(most)).FloatString(0) }
	edges := []uint64{2, 1 << 31, 1 << 32, 3037000500, 1 << 53, math.MaxInt64}
	spellings := []string{
		whole(2), whole(20), strconv.FormatUint(edges[random.IntN(len(edges))]+random.Uint64N(5)-2, 10),
		whole(1) + "." + digits(3), "0.00" + digits(3), whole(30) + "." + digits(30), fmt.Sprintf("%s.%se%d", whole(1), digits(4), random.IntN(60)-30),
	}
	return json.Number([]string{"", "-"}[random.IntN(2)] + spellings[random.IntN(len(spellings))])
}

func rat(value any) *big.Rat {
	text := fmt.Sprint(value)
	if !strings.Contains(text, ".") {
		text += ".0" // Else a leading zero could mean octal.
	}
	r, _ := new(big.Rat).SetString(text)
	return r
}

func add(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }
func sub(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func mul(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func quo(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }
func neg(a *big.Rat) *big.Rat    { return new(big.Rat).Neg(a) }

func truncated(a *big.Rat) *big.Rat { return rat(new(big.Int).Quo(a.Num(), a.Denom())) }
func floored(a *big.Rat) *big.Rat   { return rat(new(big.Int).Div(a.Num(), a.Denom())) }

func raised(a *big.Rat, times int) *big.Rat {
	if times < 0 {
		return quo(rat(1), raised(a, -times))
	}
	exponent := big.NewInt(int64(times))
	return new(big.Rat).SetFrac(new(big.Int).Exp(a.Num(), exponent, nil), new(big.Int).Exp(a.Denom(), exponent, nil))
}

// roundedTo relies on FloatString, which rounds halves away from zero.
func roundedTo(a *big.Rat, places int) *big.Rat {
	unit := raised(rat(10), -places)
	return mul(rat(quo(a, unit).FloatString(0)), unit)
}

func significant(a *big.Rat) *big.Rat {
	const shift = 400
	digits := len(new(big.Int).Abs(truncated(mul(a, raised(rat(10), shift))).Num()).String()) - shift
	return roundedTo(a, 34-digits)
}

var resultSpelling = regexp.MustCompile(`^(?:0|-?(?:[1-9][0-9]*|(?:0|[1-9][0-9]*)\.[0-9]*[1-9]))$`)

func TestArithmeticAgreesWithBigRationals(t *testing.T) {
	testtools.Slow(t, "it tries many numbers")
	random, templates := rand.New(rand.NewPCG(1, 2)), map[string]*Template{}
	for range 1500 {
		list := []any{drawNumber(random), drawNumber(random), drawNumber(random), drawNumber(random)}
		a, b, c := rat(list[0]), rat(list[1]), rat(list[2])
		if random.IntN(4) == 0 {
			list[1], b = json.Number(a.FloatString(40)), a
		}
		n, all := random.IntN(7), []*big.Rat{a, b, c, rat(list[3])}
		total, sorted := add(add(a, b), add(c, all[3])), slices.SortedFunc(slices.Values(all), (*big.Rat).Cmp)
		distinct := rat(len(slices.CompactFunc(slices.Clone(sorted), func(x, y *big.Rat) bool { return x.Cmp(y) == 0 })))
		order := a.Cmp(b)
		wanted := map[string]any{
			`a + b`: add(a, b), `a - b`: sub(a, b), `a * b`: mul(a, b), `a * b - c`: sub(mul(a, b), c), `-a`: neg(a), `+a`: a, `a ** n`: raised(a, n),
			`abs(a)`: new(big.Rat).Abs(a), `int(a)`: truncated(a), `floor(a)`: floored(a), `ceil(a)`: neg(floored(neg(a))),
			`round(a)`: roundedTo(a, 0), `round(a, n - 2)`: roundedTo(a, n-2), `fixed(a, n)`: roundedTo(a, n).FloatString(n),
			`float(a)`: a, `decimal(string(a))`: a, `+fromJSON(toJSON(a * b))`: mul(a, b),
			`sum(list)`: total, `mean(list)`: significant(quo(total, rat(4))), `median(list)`: quo(add(sorted[1], sorted[2]), rat(2)),
			`+min(list)`: sorted[0], `+max(list)`: sorted[3], `+sort(list)[n % 4]`: sorted[n%4], `+sortBy(list, -#)[n % 4]`: sorted[3-n%4],
			`len(uniq(concat(list, [a + 0])))`: distinct, `len(groupBy(concat(list, [a + 0]), #))`: distinct,
			`a < b`: order < 0, `a <= b`: order <= 0, `a > b`: order > 0, `a >= b`: order >= 0, `a == b`: order == 0, `a != b`: order != 0,
			`a in [b]`: order == 0, `{k: [a]} == {k: [b + 0]}`: order == 0,
			`a in -9..9`: a.IsInt() && new(big.Rat).Abs(a).Cmp(rat(9)) <= 0,
		}
		if b.Sign() != 0 {
			wanted[`a / b`], wanted[`a % b`] = significant(quo(a, b)), sub(a, mul(b, truncated(quo(a, b))))
			wanted[`b ** -2`] = significant(raised(b, -2))
		}
		env := Env{"a": list[0], "b": list[1], "c": list[2], "list": list, "n": n}
		for code, want := range wanted {
			if templates[code] == nil {
				templates[code] = parse(t, "${{ "+code+" }}")
			}
			got, err := templates[code].Eval(env, Options{})
			agrees := got == want
			if exactly, isNumber := want.(*big.Rat); isNumber && err == nil {
				agrees = resultSpelling.MatchString(string(got.(json.Number))) && rat(got).Cmp(exactly) == 0
			}
			if !agrees {
				t.Fatalf("%s with %v gave %v, %v; want %v", code, env, got, err, want)
			}
		}
	}
}

func TestBitsAgreeWithBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	template := parse(t, `${{ [bitand(a, b), bitor(a, b), bitxor(a, b), bitnand(a, b), bitnot(a), bitshr(a, n), bitshl(a % 999, n), bitushr(a, n + 1)] }}`)
	for range 300 {
		a, b, n := big.NewInt(int64(random.Uint64())), big.NewInt(int64(random.Uint64())), random.UintN(50)
		z := func() *big.Int { return new(big.Int) }
		want := asJSON(t, []*big.Int{
			z().And(a, b), z().Or(a, b), z().Xor(a, b), z().AndNot(a, b), z().Not(a), z().Rsh(a, n),
			z().Lsh(z().Rem(a, big.NewInt(999)), n), z().Rsh(z().SetUint64(uint64(a.Int64())), n+1),
		})
		got, err := template.Eval(Env{"a": json.Number(a.String() + ".0"), "b": json.Number(b.String()), "n": int(n)}, Options{})
		if asJSON(t, got) != want {
			t.Fatalf("%v, %v and %v gave %v, %v; want %s", a, b, n, got, err, want)
		}
	}
}
