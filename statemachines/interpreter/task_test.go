package interpreter_test

import (
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/interpreter"
)

func TestRetryDelays(t *testing.T) {
	for retriers, want := range map[string][]string{
		`{"ErrorEquals":["X"]}`: {"A@0s", "A@1s", "A@3s", "A@7s"},
		`{"ErrorEquals":["Y"]}`: {"A@0s"},
		`{"ErrorEquals":["States.TaskFailed"],"MaxAttempts":2,"BackoffRate":1.5}`:       {"A@0s", "A@1s", "A@2.5s"},
		`{"ErrorEquals":["X"],"IntervalSeconds":2,"BackoffRate":3,"MaxDelaySeconds":7}`: {"A@0s", "A@2s", "A@8s", "A@15s"},
		`{"ErrorEquals":["X"],"IntervalSeconds":4,"JitterStrategy":"FULL"}`:             {"A@0s", "A@1s", "A@3s", "A@7s"},
		`{"ErrorEquals":["X"],"MaxAttempts":0},{"ErrorEquals":["States.ALL"]}`:          {"A@0s"},
	} {
		r := newRig(t, epoch)
		r.invoke = failing(slices.Repeat([]string{"X"}, 9)...)
		got := r.start(machineOf(t, `"A":{TASK,"End":true,"Retry":[`+retriers+"]}"), "{}").finish()
		expect(t, retriers, r.calls, want)
		expect(t, "failure", got.Failure, interpreter.Failure{Error: "X", Cause: "why"})
	}
}

func TestRetriersCountApartAndResetOnReentry(t *testing.T) {
	r := newRig(t, epoch)
	r.invoke = failing("X", "Y", "X", "X")
	got := r.start(machineOf(t, `
		"A":{TASK,"End":true,"Retry":[{"ErrorEquals":["X"],"MaxAttempts":1},{"ErrorEquals":["Y"],"IntervalSeconds":10}],
			"Catch":[{"ErrorEquals":["X"],"ResultPath":"$.caught","Next":"B"}]},
		"B":{"Type":"Wait","TimestampPath":"$.at","Next":"A"}`), `{"at":"2026-01-02T03:05:05.000Z"}`).finish()
	expect(t, "calls", r.calls, []string{"A@0s", "A@1s", "A@11s", "A@1m0s", "A@1m1s"})
	expect(t, "output", got.Output, `{"at":"2026-01-02T03:05:05.000Z","caught":{"Error":"X","Cause":"why"}}`)
}

func TestAnInvocationOutlivesItsTimeoutAndIsIgnored(t *testing.T) {
	r := newRig(t, epoch)
	var returned []string
	r.invoke = func(interpreter.Call) ([]byte, *interpreter.Failure) {
		if len(r.calls) == 1 {
			r.sleep(12 * time.Second)
			returned = append(returned, "late")
			return []byte(`"late"`), nil
		}
		r.sleep(5 * time.Second)
		returned = append(returned, "second")
		return []byte(`"second"`), nil
	}
	got := r.start(machineOf(t, `"A":{TASK,"End":true,"TimeoutSecondsPath":"$.s",
		"Retry":[{"ErrorEquals":["States.TaskFailed"],"MaxAttempts":0},{"ErrorEquals":["States.Timeout"]}]}`), `{"s":10}`).finish()
	expect(t, "calls", r.calls, []string{"A@0s", "A@11s"})
	expect(t, "returned", returned, []string{"late", "second"})
	expect(t, "output", got.Output, `"second"`)
}

const awaiting = `"A":{AWAIT,"End":true,"TimeoutSeconds":60,"Parameters":{"token.$":"$$.Task.Token"},
	"Retry":[{"ErrorEquals":["States.Timeout"]}]}`

func TestATokenIsGoodForOneAttemptAndOneAnswer(t *testing.T) {
	r := newRig(t, epoch)
	var tokens []string
	r.invoke = func(call interpreter.Call) ([]byte, *interpreter.Failure) {
		expect(t, "input", call.Input, `{"token":"`+call.Token+`"}`)
		tokens = append(tokens, call.Token)
		return []byte(`"ignored"`), nil
	}
	r.start(machineOf(t, awaiting), "{}").clock.Advance(90 * time.Second)
	expect(t, "owner", interpreter.TokenOwner(tokens[1]), "id")
	var found []bool
	for _, token := range []string{"", tokens[0], tokens[1], tokens[1]} {
		found = append(found, r.execution.Answer(token, []byte(`"yes"`), nil))
	}
	expect(t, "found", found, []bool{false, false, true, false})
	expect(t, "output", r.finish().Output, `"yes"`)
	expect(t, "time once idle", r.clock.Now().Sub(epoch), 90*time.Second)
}

func TestATokenCanBeAnsweredBeforeTheInvocationReturns(t *testing.T) {
	r := newRig(t, epoch)
	r.invoke = func(call interpreter.Call) ([]byte, *interpreter.Failure) {
		r.execution.Answer(call.Token, []byte(`"early"`), nil)
		return nil, &interpreter.Failure{Error: "TooLate"}
	}
	expect(t, "output", r.start(machineOf(t, awaiting), "{}").finish().Output, `"early"`)
}

func TestAFunctionErrorEndsTheWaitForAToken(t *testing.T) {
	r := newRig(t, epoch)
	r.invoke = failing("X")
	expect(t, "error", r.start(machineOf(t, awaiting), "{}").finish().Failure.Error, "X")
	expect(t, "time", r.clock.Now(), epoch)
}

func TestStopRunsNoCatchAndEndsOnce(t *testing.T) {
	r := newRig(t, epoch)
	r.invoke = func(interpreter.Call) ([]byte, *interpreter.Failure) {
		r.execution.Stop("enough")
		r.execution.Stop("again")
		expect(t, "ends during Stop", len(r.ends), 0)
		return nil, &interpreter.Failure{Error: "X"}
	}
	got := r.start(machineOf(t, `"A":{TASK,"End":true,"Catch":[{"ErrorEquals":["States.ALL"],"Next":"A"}]}`), "{}").finish()
	expect(t, "state", got.State, engine.Aborted)
	expect(t, "cause", got.Failure.Cause, "enough")
	expect(t, "ends", r.ends, []interpreter.Status{got})
	expect(t, "entered", r.entered, []string{"A"})
}

func TestAnExecutionLastsAYearAtMost(t *testing.T) {
	r := newRig(t, epoch).start(machineOf(t, `"A":{AWAIT,"End":true}`), "{}")
	expect(t, "state", r.finish().State, engine.TimedOut)
	expect(t, "time", r.clock.Now().Sub(epoch), year)
}

func TestRedriveResetsTheMachinesTimeout(t *testing.T) {
	definition, err := asl.Unmarshal([]byte(definitionOf(`"A":{AWAIT,"End":true}`)))
	must(t, err)
	definition.TimeoutSeconds = 10
	machine, err := interpreter.Load(definition)
	must(t, err)
	r := newRig(t, epoch).start(machine, "{}")
	expect(t, "redrive while running refused", r.execution.Redrive() != nil, true)
	r.finish()
	must(t, r.execution.Redrive())
	expect(t, "state", r.finish().State, engine.TimedOut)
	expect(t, "calls", r.calls, []string{"A@0s", "A@10s"})
	expect(t, "time", r.clock.Now().Sub(epoch), 20*time.Second)
	r.clock.Advance(14 * 24 * time.Hour)
	expect(t, "redrive after 14 days refused", r.execution.Redrive() != nil, true)
}
