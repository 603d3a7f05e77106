package expression

import (
	"encoding/json"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/testtools"
)

func largeEnv(count int) Env {
	items := make([]any, count)
	for i := range items {
		items[i] = map[string]any{"id": json.Number(strconv.Itoa(i)), "name": "item " + strconv.Itoa(i)}
	}
	return Env{"input": map[string]any{"items": items, "text": strings.Repeat("x", 1<<20)}, "index": 5}
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestHugeValuesAreRefusedInBoundedMemory(t *testing.T) {
	testtools.Slow(t, "it builds huge values")
	env := largeEnv(1000)
	const doubled = `let wide = reduce(1..60, [#acc, #acc], input.text[:999]); `
	for _, code := range []string{
		`1..1000000000`,
		`(-9223372036854775807)..9223372036854775807`,
		`repeat("x", 9223372036854775807)`,
		`repeat(input.text, 33)`,
		`map(1..100000, 1..100000)`,
		`map(1..100000, input.text + "y")`,
		`map(1..100000, input.text)`,
		`map(1..100000, input.items)`,
		`join(map(1..100000, ""), input.text)`,
		`join(map(1..100000, input.text))`,
		`replace(input.text, "x", input.text)`,
		`split(repeat(input.text, 30), "")`,
		`reduce(1..60, #acc + #acc, "x")`,
		`reduce(1..60, concat(#acc, #acc), [1])`,
		`reduce(1..1000, [#acc], 1)`,
		`uniq(1..1900000)`,
		`fromXML(repeat("<a>", 1000))`,
		`toCSV(map(1..1000, ({a: input.text})))`,
		`groupBy(1..600000, #)`,
		`fromJSON(repeat("[", 1000))`,
		`fromJSON("[" + repeat("{},", 5000000) + "1]")`,
		doubled + `wide`,
		doubled + `toJSON(wide)`,
		doubled + `string(wide)`,
		doubled + `max(wide)`,
	} {
		t.Run(code, func(t *testing.T) {
			template := parse(t, "${{ "+code+" }}")
			bytes := allocatedBy(func() {
				_, err := template.Eval(env, Options{})
				wantFailure(t, err, failure.TooLarge, "limit")
			})
			if bytes > 2*maxHeld {
				t.Errorf("it allocated %d MiB", bytes>>20)
			}
		})
	}
	_, err := parse(t, strings.Repeat("${{ input.text }}", 33)).Eval(env, Options{})
	wantFailure(t, err, failure.TooLarge, "32 MiB")
}

func TestEndlessWorkIsRefused(t *testing.T) {
	for _, code := range []string{
		`let list = 1..9999; all(list, all(list, all(list, true)))`,
		`all(1..99, 2 ** 0.5 > 0)`,
		`let n = 7 ** 1000; all(1..999, n % 3 > 0)`,
		`let n = 7 ** 1000; let list = map(1..40, n + #); all(list, # in list)`,
		`let wide = reduce(1..60, [#acc, #acc], 1); wide == wide`,
		`let wide = reduce(1..60, [#acc, #acc], 1); uniq([wide])`,
	} {
		// Most of the allowance is spent beforehand, to keep the test short.
		p := parse(t, "${{ "+code+" }}").programs[0]
		_, err := p.run(&evaluation{work: maxWork - 1<<20}, asTree)
		wantFailure(t, p.failure(err), failure.TooLarge, "limit on the work")
	}
}

func TestLargeListsWork(t *testing.T) {
	testtools.Slow(t, "its lists are large")
	env := largeEnv(limits.ForeachItems)
	for code, want := range map[string]int{
		`0..99999`:                          100_000,
		`filter(input.items, .id % 2 == 0)`: 50_000,
		`map(input.items, ({n: .id + 1, to: upper(.name)}))`:       100_000,
		`sortBy(input.items, -.id)`:                                100_000,
		`uniq(input.items)`:                                        100_000,
		`filter(input.items[:2000], .id in 0..2999)`:               2000,
		`split(reduce(input.items[:5000], #acc + .name, ""), " ")`: 5001,
	} {
		value, err := parse(t, "${{ "+code+" }}").Eval(env, Options{})
		if list, _ := value.([]any); len(list) != want {
			t.Errorf("%s gave %d elements, %v", code, len(list), err)
		}
	}
}

func TestEvaluationCopiesNothingThatItPassesAlong(t *testing.T) {
	env, template := largeEnv(10_000), parse(t, `${{ {all: input.items, one: input.items[index].id + 1} }}`)
	bytes := allocatedBy(func() {
		if _, err := template.Eval(env, Options{}); err != nil {
			t.Fatal(err)
		}
	})
	if bytes > 16<<10 {
		t.Errorf("it allocated %d bytes", bytes)
	}
}

// BenchmarkEval shows that the cost of reading one item does not follow the size of the input.
func BenchmarkEval(b *testing.B) {
	for _, count := range []int{10, limits.ForeachItems} {
		env := largeEnv(count)
		for _, c := range [][2]string{
			{"path", `${{ input.items[index].name }}`},
			{"text", `item ${{ input.items[index].id + 1 }} of ${{ len(input.items) }}`},
			{"whole", `${{ sum(input.items, .id * 3 + 1) }}`},
			{"decimal", `${{ sum(input.items, .id * 19.99 + 0.5) }}`},
			{"filter", `${{ filter(input.items, .id % 2 == 0) }}`},
		} {
			template := parse(b, c[1])
			b.Run(c[0]+"/"+strconv.Itoa(count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := template.Eval(env, Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkRefusal is how long a search of each item in its own list runs before the limit on work ends it.
func BenchmarkRefusal(b *testing.B) {
	env := largeEnv(100_000)
	for name, list := range map[string]string{"numbers": "map(input.items, .id)", "texts": "map(input.items, string(.id))", "objects": "input.items"} {
		template := parse(b, "${{ let l = "+list+"; filter(l, # in l) }}")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := template.Eval(env, Options{}); err == nil {
					b.Fatal("it was not refused")
				}
			}
		})
	}
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		parse(b, `${{ vars.SHOP }}/reserve/${{ steps.reserve.output.body.id }}`)
	}
}
