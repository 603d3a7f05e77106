//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
)

// excess is a workflow, or an input to it, that passes the limit named by want.
type excess struct {
	name, want, workflow string
	input                []byte
	gzipped              bool
}

func step(node string) string { return "steps: [{id: a, " + node + "}]" }

func computing(expression string) string {
	return step(fmt.Sprintf("set: %q", "${{ "+expression+" }}"))
}

func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i+1, i)
	}
	return text.String()
}

func nest(open, inner, shut string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(shut, depth)
}

// bomb is 1 GiB of one letter in 1 MiB of gzip.
func bomb() []byte {
	var member bytes.Buffer
	writer := gzip.NewWriter(&member)
	_, _ = writer.Write(bytes.Repeat([]byte("1"), 1<<24)) // A buffer takes all.
	_ = writer.Close()
	return bytes.Repeat(member.Bytes(), 64)
}

func excessiveFiles() []excess {
	return []excess{
		{name: "a file of 100 MiB", want: "1 MiB", workflow: step("set: " + strings.Repeat("x", 100<<20))},
		{name: "aliases that double 80 times", want: "1 MiB", workflow: "output:\n  a0: &a0 x\n" + repeated(80, "  a%d: &a%[1]d [*a%[2]d, *a%[2]d]\n") + step("set: 1")},
		{name: "20,000 steps", want: "500 steps", workflow: "steps:\n" + repeated(20_000, "- {id: s%d, set: %d}\n")},
		{name: "steps 9 deep", want: "8 levels", workflow: "steps: " + repeated(9, "[{id: s%d, foreach: {items: [%d], steps: ") + "[{id: a, set: 1}]" + strings.Repeat("}}]", 9)},
		{name: "a value 400,000 deep", want: "100 levels", workflow: step("set: " + nest("[", "", "]", 400_000))},
		{name: "500,000 items in a file", want: "limit of", workflow: step("foreach: {steps: [{id: b, set: 1}], items: [" + strings.Repeat("1,", 500_000) + "]}")},
		{name: "60,000 keys in a file", want: "unknown key", workflow: "output:\n" + repeated(60_000, "  k%d: %d\n") + step("sett: 1")},
		{name: "an attempt of 15m", want: "14m", workflow: step("timeout: 15m, http: {url: 'http://127.0.0.1:1'}")},
		{name: "a gate of 365d", want: "364d", workflow: step("gate: {prompt: Go?, timeout: 365d}")},
	}
}

func excessiveRuns() []excess {
	anything, get := step("set: 1"), func(path string) string { return step(`http: {url: "${{ vars.SHOP }}` + path + `"}`) }
	numbers := "input: {items: {minimum: 0, multipleOf: 0.1}}\n" + anything
	return []excess{
		{name: "an input of 100 MiB", want: "4 MiB", workflow: anything, input: bytes.Repeat([]byte("1"), 100<<20)},
		{name: "an input of 1 GiB, gzipped", want: "4 MiB", workflow: anything, input: bomb(), gzipped: true},
		{name: "an input 2,000,000 deep", want: "100 levels", workflow: anything, input: []byte(nest("[", "", "]", 2_000_000))},
		{name: "1e999999999 against a schema", want: "limit of", workflow: numbers, input: []byte("[1e999999999]")},
		{name: "4,000,000 digits against a schema", want: "limit of", workflow: numbers, input: []byte("[" + strings.Repeat("7", 4_000_000) + "]")},
		{name: "1,000,000 faults against a schema", want: "schema", workflow: numbers, input: listOf("-1", 3_000_000)},
		{name: "an endless response", want: "32 MiB", workflow: get("/endless")},
		{name: "a response of 1 GiB, gzipped", want: "32 MiB", workflow: get("/bomb")},
		{name: "a response 2,000,000 deep", want: "100 levels", workflow: get("/deep")},
		{name: "a text of 1 GB, by repeat", want: "limit", workflow: computing(`repeat(repeat("x", 100000), 10000)`)},
		{name: "a text that doubles 60 times", want: "limit", workflow: computing(`reduce(1..60, #acc + #acc, "x")`)},
		{name: "a list that doubles 60 times", want: "limit", workflow: computing(`reduce(1..60, [#acc, #acc], "x")`)},
		{name: "an input of 3 MB, 10,000 times", want: "limit", workflow: computing(`map(1..10000, input)`), input: listOf(`"text"`, 3_000_000)},
		{name: "a range of 10^12", want: "limit", workflow: computing(`1..1000000000000`)},
		{name: "a value 200 deep, computed", want: "100 levels", workflow: computing(`reduce(1..200, [#acc], 1)`)},
		{name: "a memory value of 3 MB", want: "256 KiB", workflow: step(`memory: {op: set, key: k, value: "${{ input }}"}`), input: listOf(`"text"`, 3_000_000)},
		{name: "2,000,000 items", want: "100000", workflow: step(`foreach: {items: "${{ input }}", steps: [{id: b, set: 1}]}`), input: listOf("0", 4_000_000)},
		{name: "a wait of 365d, computed", want: "364d", workflow: step(`wait: "${{ 365 * 86400 }}"`)},
	}
}

func answerExcessively(gzipped []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/bomb":
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(gzipped)
		case "/deep":
			_, _ = w.Write([]byte(nest("[", "", "]", 2_000_000)))
		default:
			for chunk, err := bytes.Repeat([]byte("1"), 1<<16), error(nil); err == nil; {
				_, err = w.Write(chunk)
			}
		}
	}
}
