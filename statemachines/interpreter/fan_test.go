package interpreter_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/interpreter"
)

func mapOf(concurrency int, fields string) string {
	return fmt.Sprintf(`"A":{"Type":"Map","MaxConcurrency":%d,"ItemProcessor":{"StartAt":"B","States":{"B":{TASK,"End":true}}},%s}`,
		concurrency, fields)
}

func TestMapKeepsToItsConcurrencyAndItsOrder(t *testing.T) {
	var items []string
	for i := range 100 {
		items = append(items, strconv.Itoa(100-i))
	}
	input := "[" + strings.Join(items, ",") + "]"
	for concurrency, want := range map[int]int{1: 1, 7: 7, 0: asl.MaxInlineConcurrency, 90: asl.MaxInlineConcurrency} {
		r := newRig(t, epoch)
		open, most := 0, 0
		r.invoke = func(call interpreter.Call) ([]byte, *interpreter.Failure) {
			open++
			most = max(most, open)
			n, _ := strconv.Atoi(call.Input)
			r.sleep(time.Duration(n) * time.Second)
			open--
			return echo(call)
		}
		expect(t, "output", r.start(machineOf(t, mapOf(concurrency, `"End":true`)), input).finish().Output, input)
		expect(t, "most at once", most, want)
	}
}

func TestAnEmptyMapSucceeds(t *testing.T) {
	expect(t, "output", newRig(t, epoch).start(machineOf(t, mapOf(1, `"End":true`)), "[]").finish().Output, "[]")
}

func TestAFailedBranchHaltsItsSiblingsButNotTheirInvocations(t *testing.T) {
	r := newRig(t, epoch)
	slowReturned := false
	r.invoke = func(call interpreter.Call) ([]byte, *interpreter.Failure) {
		if call.State == "Slow" {
			r.sleep(time.Minute)
			slowReturned = true
		}
		return echo(call)
	}
	got := r.start(machineOf(t, `"A":{"Type":"Parallel","End":true,"Catch":[{"ErrorEquals":["Broken"],"Next":"Close"}],"Branches":[
		{"StartAt":"Slow","States":{"Slow":{TASK,"Next":"Never"},"Never":{TASK,"End":true}}},
		{"StartAt":"Long","States":{"Long":{"Type":"Wait","Seconds":9999,"End":true}}},
		{"StartAt":"Short","States":{"Short":{"Type":"Wait","Seconds":1,"Next":"Break"},"Break":{"Type":"Fail","Error":"Broken","Cause":"c"}}}
	]},"Close":{TASK,"End":true}`), "{}").finish()
	expect(t, "output", got.Output, `{"Error":"Broken","Cause":"c"}`)
	expect(t, "calls", r.calls, []string{"Slow@0s", "Close@1s"})
	expect(t, "the slow one returned", slowReturned, true)
	expect(t, "time once idle", r.clock.Now().Sub(epoch), time.Minute)
}

func TestRedriveRunsOnlyWhatDidNotSucceed(t *testing.T) {
	r := newRig(t, epoch)
	var items []string
	broken := true
	r.invoke = func(call interpreter.Call) ([]byte, *interpreter.Failure) {
		if call.State == "C" {
			return echo(call)
		}
		items = append(items, call.Input)
		n, _ := strconv.Atoi(call.Input)
		r.sleep(time.Duration(n) * time.Second)
		if broken && n == 2 {
			return nil, &interpreter.Failure{Error: "X"}
		}
		return echo(call)
	}
	r.start(machineOf(t, mapOf(2, `"Next":"C"`)+`,"C":{TASK,"End":true,"Parameters":{"all.$":"$",
		"count.$":"$$.Execution.RedriveCount","time.$":"$$.Execution.RedriveTime"}}`), "[1,2,3,4]")
	expect(t, "state", r.finish().State, engine.Failed)
	expect(t, "first items", items, []string{"1", "2", "3"})

	items, broken = nil, false
	must(t, r.execution.Redrive())
	expect(t, "output", r.finish().Output, `{"all":[1,2,3,4],"count":1,"time":"2026-01-02T03:04:09.000Z"}`)
	expect(t, "redriven items", items, []string{"2", "3", "4"})
	expect(t, "ends", len(r.ends), 2)
	expect(t, "redrive after success refused", r.execution.Redrive() != nil, true)
}

func TestMapOnTheRealClock(t *testing.T) {
	input := "[0" + strings.Repeat(",1,2,3", 100) + "]"
	ended := make(chan interpreter.Status)
	in := &interpreter.Interpreter{
		Clock:  clock.Real{},
		Invoke: echo,
		Ended:  func(_ *interpreter.Execution, status interpreter.Status) { ended <- status },
	}
	execution, err := in.New(machineOf(t, mapOf(0, `"End":true`)), "id", "name", []byte(input))
	must(t, err)
	execution.Start()
	expect(t, "output", (<-ended).Output, input)
}
