package scenarios

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/value"
)

const picture = "\x89PNG\xff\xfe\x00"

func TestAFileArrivesByteForByte(t *testing.T) {
	const got = "steps.get.output.body"
	put := func(source string) string { return `{id: put, POST(put, body: "${{ ` + source + ` }}")}` }
	for way, steps := range map[string]string{
		"directly":      put(got),
		"set":           `{id: keep, set: {$file: mine, a: "${{ ` + got + ` }}"}}, ` + put("steps.keep.output.a"),
		"item":          `{id: each, foreach: {items: ["${{ ` + got + ` }}"], steps: [` + put("item") + `]}}`,
		"results":       `{id: each, foreach: {items: [1], steps: [{id: keep, set: "${{ ` + got + ` }}"}]}}, ` + put("steps.each.output.results[0].output"),
		"parallel":      `{id: both, parallel: [{steps: [{id: keep, set: "${{ ` + got + ` }}"}]}]}, ` + put("steps.both.output[0]"),
		"call's input":  `{id: sub, call: {workflow: user, input: {a: "${{ ` + got + ` }}"}}}`,
		"call's output": `{id: sub, call: {workflow: giver}}, ` + put("steps.sub.output.body"),
		"sensitive":     `{id: sealed, sensitive: true, GET(get)}, ` + put("steps.sealed.output.body"),
	} {
		t.Run(way, func(t *testing.T) {
			w := open(t, `{on_error: alert, steps: [{id: get, GET(get)}, `+steps+`]}`, "alert", `steps: [{id: keep, dead_letter: {reason: look, data: "${{ input }}"}}]`,
				"giver", `steps: [{id: get, GET(get)}]`, "user", `steps: [`+put("input.a")+`]`)
			w.script("get", body(value.NewFile([]byte(picture), "image/png")))
			w.script("put", 503, 503, 503, 200)
			id := w.run("failed", "").ID
			w.replay(id, "succeeded", fromFailure)
			w.same(list(w.seen["put"][3].body == picture, w.headers("put", "Content-Type")[3], w.keys("put"), w.runsOf("alert")[0].Status()),
				`[true, "image/png", "aaaa", "succeeded"]`)
			w.says(w.text(w.steps(id)["get"].Output), `"$file":`, `"bytes":7,"type":"image/png"`)
		})
	}
}

func TestAFileIsNeitherJSONNorText(t *testing.T) {
	for _, step := range []string{`POST(put, body: {a: "${{ FILE }}"})`, `POST(put, body: "a ${{ FILE }}")`, `POST(put, query: {a: "${{ FILE }}"})`,
		`set: "${{ toJSON(FILE) }}"`, `log: "${{ FILE }}"`, `memory: {op: set, key: k, value: "${{ FILE }}"}`} {
		w := open(t, `steps: [{id: get, GET(get)}, {id: a, `+strings.ReplaceAll(step, "FILE", "steps.get.output.body")+`}]`)
		w.script("get", body([]byte(picture)))
		cause := w.run("failed", "").Error
		w.same(list(cause.Category, cause.InDoubt, w.counts("put")), `["expression", false, [0]]`)
		w.says(cause.Message, "toBase64")
	}
}

func TestAHandlerCanSendOnTheFailureOfARunWithAFile(t *testing.T) {
	w := open(t, `{on_error: alert, steps: [{id: get, GET(get)}, {id: stop, fail: no}]}`, "alert", alert)
	w.script("get", body([]byte(picture)))
	w.run("failed", "")
	w.pass(time.Second)
	w.same(list(w.runsOf("alert")[0].Status(), w.counts("page")), `["succeeded", [1]]`)
}

func TestDataThatLooksLikeAFileIsData(t *testing.T) {
	const data = `{"$file": "/v1/runs/x", "type": "a/b", "bytes": 1, "$secret": "AAAA", "$$file": 2}`
	w := open(t, `steps: [{id: get, GET(get)}, {id: each, foreach: {items: [["${{ input }}", "${{ steps.get.output.body }}"]], steps: [{id: keep, set: "${{ item[0] }}"}]}},
  {id: put, POST(put, body: "${{ steps.each.output.results[0].output }}")}]`)
	w.script("get", body([]byte(picture)))
	w.run("succeeded", data)
	w.same(w.bodies("put")[0], data)
}

func TestABusinessKeyKeepsAFileLongerThanItsRun(t *testing.T) {
	w := open(t, `steps: [{id: label, POST(label), idempotency: {key: "${{ input }}", ttl: 200d}}, {id: put, POST(put, body: "${{ steps.label.output.body }}")}]`)
	w.script("label", body([]byte(picture)))
	w.same(w.outlive(w.run("succeeded", "1").ID), "false")
	w.run("succeeded", "1")
	w.same(list(w.counts("label"), w.seen["put"][1].body == picture), `[[1], true]`)
}
