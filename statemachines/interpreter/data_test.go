package interpreter_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/interpreter"
)

func TestDataFlow(t *testing.T) {
	const input = `{"a": {"b": [1, 2.50]}, "s": "{\"x\": \"<é>\"}", "z": null}`
	for fields, want := range map[string]string{
		`"InputPath":"$.a.b[1]"`: `2.50`,
		`"InputPath":null`:       `{}`,
		`"OutputPath":"$.z"`:     `null`,
		`"Result":7,"ResultPath":"$.a.b","OutputPath":"$.a"`:   `{"b":7}`,
		`"Result":7,"ResultPath":"$.a.c.d","OutputPath":"$.a"`: `{"b":[1,2.50],"c":{"d":7}}`,
		`"Result":7,"ResultPath":null,"OutputPath":"$.a"`:      `{"b":[1,2.50]}`,
		`"Parameters":{}`: `{}`,
		`"Parameters":{"l":[{"v.$":"$.a.b[0]"},"$.a",[]]}`:     `{"l":[{"v":1},"$.a",[]]}`,
		`"Parameters":{"v.$":"States.StringToJson($.s)"}`:      `{"v":{"x":"<é>"}}`,
		`"Parameters":{"v.$":"$$.Execution.Input.a.b[0]"}`:     `{"v":1}`,
		`"InputPath":"$$.Execution.StartTime"`:                 `"2026-01-02T03:04:05.000Z"`,
		`"InputPath":"$.a[0]"`:                                 asl.ErrorRuntime,
		`"InputPath":"$.s.x"`:                                  asl.ErrorRuntime,
		`"InputPath":"$$.Task.Token"`:                          asl.ErrorRuntime,
		`"Parameters":{"v.$":"$.missing"}`:                     asl.ErrorRuntime,
		`"Parameters":{"v.$":"States.StringToJson($.a.b[0])"}`: asl.ErrorRuntime,
		`"Result":7,"ResultPath":"$.s.x"`:                      "States.ResultPathMatchFailure",
	} {
		got := newRig(t, epoch).start(machineOf(t, `"A":{"Type":"Pass","End":true,`+fields+"}"), input).finish()
		expect(t, fields, cmp.Or(got.Output, got.Failure.Error), want)
	}
}

func TestChoice(t *testing.T) {
	const isOne, broken = `{"Variable":"$.n","NumericEquals":1}`, `{"Variable":"$.missing","IsNull":true}`
	for rule, want := range map[string]string{
		`"Variable":"$.n","StringEquals":"1"`:          "States.NoChoiceMatched",
		`"Variable":"$.missing","IsPresent":false`:     "",
		`"Variable":"$.missing","NumericEquals":1`:     asl.ErrorRuntime,
		`"Or":[` + isOne + "," + broken + "]":          "",
		`"And":[` + isOne + "," + broken + "]":         asl.ErrorRuntime,
		`"And":[{"Not":` + isOne + "}," + broken + "]": "States.NoChoiceMatched",
	} {
		machine := machineOf(t, `"A":{"Type":"Choice","Choices":[{`+rule+`,"Next":"B"}]},"B":{"Type":"Succeed"}`)
		expect(t, rule, newRig(t, epoch).start(machine, `{"n":1.0}`).finish().Failure.Error, want)
	}
}

func TestPayloadLimit(t *testing.T) {
	text := func(size int) string { return `"` + strings.Repeat("x", size-2) + `"` }
	const catchAll = `"End":true,"Catch":[{"ErrorEquals":["States.ALL"],"Next":"B"}]},"B":{"Type":"Succeed","OutputPath":"$.Error"}`
	run := func(states, input, result string) interpreter.Status {
		r := newRig(t, epoch)
		r.invoke = func(interpreter.Call) ([]byte, *interpreter.Failure) { return []byte(result), nil }
		return r.start(machineOf(t, states), input).finish()
	}
	full, half := text(asl.MaxPayloadBytes), text(asl.MaxPayloadBytes/2)

	expect(t, "at the limit", run(`"A":{TASK,"End":true}`, full, full).State, engine.Succeeded)
	expect(t, "a Task's result, caught", run(`"A":{TASK,`+catchAll, "{}", text(asl.MaxPayloadBytes+1)).Output, `"States.DataLimitExceeded"`)
	for what, got := range map[string]interpreter.Status{
		"a Task's input":  run(`"A":{TASK,"Parameters":{"a.$":"$"},`+catchAll, full, "1"),
		"a Task's output": run(`"A":{TASK,"ResultPath":"$.b",`+catchAll, `{"a":`+half+"}", half),
		"a Map's result": run(`"A":{"Type":"Map","ResultPath":null,"ItemProcessor":{"StartAt":"C","States":{"C":{TASK,"End":true}}},`+
			catchAll, "[1,2]", half),
	} {
		expect(t, what, got.Failure.Error, asl.ErrorDataLimitExceeded)
	}
	for _, input := range []string{text(asl.MaxPayloadBytes + 1), "{"} {
		if _, err := (&interpreter.Interpreter{}).New(nil, "id", "name", []byte(input)); err == nil {
			t.Errorf("an input of %d bytes was accepted", len(input))
		}
	}
}

func TestEventsAreCountedAsOnAWS(t *testing.T) {
	const inner = `{"StartAt":"B","States":{"B":{TASK,"End":true}}}`
	for _, c := range []struct {
		states   string
		failures []string
		want     interpreter.Counts
	}{
		{`"A":{"Type":"Succeed"}`, nil, interpreter.Counts{States: 1, Events: 4}},
		{`"A":{"Type":"Fail"}`, nil, interpreter.Counts{States: 1, Events: 3}},
		{`"A":{TASK,"End":true}`, nil, interpreter.Counts{States: 1, Events: 7}},
		{`"A":{TASK,"End":true}`, []string{"X"}, interpreter.Counts{States: 1, Events: 6}},
		{`"A":{AWAIT,"End":true,"TimeoutSeconds":1}`, nil, interpreter.Counts{States: 1, Events: 7}},
		{`"A":{TASK,"End":true,"Retry":[{"ErrorEquals":["X"]}]}`, []string{"X", "X"}, interpreter.Counts{States: 1, Retries: 2, Events: 7 + 2*3}},
		{`"A":{"Type":"Parallel","End":true,"Branches":[` + inner + `]}`, nil, interpreter.Counts{States: 2, Events: 6 + 5}},
		{`"A":{"Type":"Map","End":true,"ItemProcessor":` + inner + `}`, nil, interpreter.Counts{States: 4, Events: 6 + 3*7}},
	} {
		r := newRig(t, epoch)
		r.invoke = failing(c.failures...)
		expect(t, c.states, r.start(machineOf(t, c.states), "[1,2,3]").finish().Counts, c.want)
	}
}

func TestHistoryLimit(t *testing.T) {
	machine := machineOf(t, `"A":{"Type":"Map","End":true,"ItemProcessor":{"StartAt":"B","States":{"B":{"Type":"Succeed"}}},
		"Catch":[{"ErrorEquals":["States.ALL"],"Next":"C"}]},"C":{"Type":"Succeed"}`)
	const most = (asl.MaxHistoryEvents - 6) / 4
	items := func(n int) string { return "[0" + strings.Repeat(",0", n-1) + "]" }
	expect(t, "just within", newRig(t, epoch).start(machine, items(most)).finish().State, engine.Succeeded)

	r := newRig(t, epoch).start(machine, items(most+1))
	got := r.finish()
	expect(t, "error", got.Failure.Error, asl.ErrorRuntime)
	expect(t, "events", got.Events, asl.MaxHistoryEvents)
	expect(t, "ends", len(r.ends), 1)
	expect(t, "redrive refused", r.execution.Redrive() != nil, true)
}
