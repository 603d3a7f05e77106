package parse_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/limits"
)

func manySteps(count int) string {
	var text strings.Builder
	text.WriteString("steps:\n")
	for i := range count {
		fmt.Fprintf(&text, "  - {id: s%d, http: {url: \"https://a.example/${{ input.n + %[1]d }}\"}}\n", i)
	}
	return text.String()
}

func nestedSteps(depth int) string {
	steps := "[{id: leaf, set: 1}]"
	for i := range depth {
		steps = fmt.Sprintf("[{id: s%d, foreach: {items: [1], steps: %s}}]", i, steps)
	}
	return "steps: " + steps
}

func setting(value string) string { return "steps: [{id: a, set: " + value + "}]" }

func nestedValue(depth int) string {
	return setting(strings.Repeat("[", depth) + strings.Repeat("]", depth))
}

func TestEachLimitIsReachedAndThenRefusedByName(t *testing.T) {
	for _, c := range []struct {
		name  string
		limit int
		text  func(int) string
	}{
		{"limit of 500 steps", limits.Steps, manySteps},
		{"limit of 8 levels", limits.Nesting, nestedSteps},
		{"limit of 100 levels", limits.JSONDepth, nestedValue},
		{"limit of 1 MiB", limits.WorkflowFileBytes, func(n int) string { return setting(strings.Repeat("x", n-len(setting("")))) }},
		{"limit of 64 characters", 64, func(n int) string { return "name: " + strings.Repeat("x", n) + "\n" + trivial }},
		{"limit of 64 characters", 64, func(n int) string { return "steps: [{set: 1, id: " + strings.Repeat("x", n) + "}]" }},
		{"limit of 256 KiB", limits.MemoryValueBytes, func(n int) string {
			return "steps: [{id: a, memory: {op: set, key: k, value: " + strings.Repeat("x", n-len(`""`)) + "}}]"
		}},
		{"limit of 100000 items", limits.ForeachItems, func(n int) string {
			return "steps: [{id: a, foreach: {steps: [{id: b, set: 1}], items: [" + strings.Repeat("1,", n) + "]}}]"
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			planOf(t, c.text(c.limit))
			problems := read(t, files{"main.yaml": c.text(c.limit + 1)}.fs()).Problems
			if len(problems) != 1 || !strings.Contains(problems[0].Message, c.name) {
				t.Errorf("past the limit:\n%s", headings(problems))
			}
		})
	}
}

func TestSmallFilesThatWouldBeHugeStayInBoundedMemory(t *testing.T) {
	doubling := func(level string) string {
		text := "output:\n  a0: &a0 {k: lol}\n"
		for i := 1; i < 80; i++ {
			text += fmt.Sprintf("  a%d: &a%[1]d "+level+"\n", i, i-1)
		}
		return text + trivial
	}
	for name, c := range map[string]struct{ text, want string }{
		"aliases":     {doubling("[*a%[2]d, *a%[2]d]"), "aliases expanded, the file is larger than the limit of 1 MiB"},
		"merges":      {doubling("{l: {<<: *a%[2]d}, r: {<<: *a%[2]d}}"), "limit of 1 MiB"},
		"brackets":    {nestedValue(50_000), "nested too deep"},
		"dashes":      {strings.Repeat("- ", 50_000), "nested too deep"},
		"a long key":  {strings.Repeat("k", 100_000) + ": [" + strings.Repeat("1,", 20_000) + "]", "unknown key"},
		"many faults": {setting("[" + strings.Repeat(`"${{ nope }}",`, 5000) + "]"), "more than 1000 problems"},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			problems := read(t, files{"main.yaml": c.text}.fs()).Problems
			runtime.ReadMemStats(&after)
			if !strings.Contains(headings(problems), c.want) {
				t.Errorf("no %q in:\n%.500s", c.want, headings(problems))
			}
			if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > 100 {
				t.Errorf("allocated %d MiB", used)
			}
		})
	}
}

func BenchmarkLargestWorkflow(b *testing.B) {
	text := manySteps(limits.Steps)
	for b.Loop() {
		planOf(b, text)
	}
}
