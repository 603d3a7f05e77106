package step_test

import (
	"testing"
	"time"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

func TestEdgesAndContainers(t *testing.T) {
	fallback := func(when ...string) ct.Option {
		return ct.OnFailure(workflow.Edge{When: when, Steps: ct.Steps{ct.Put("other")}})
	}
	absorb, inDoubt := ct.OnFailure(workflow.Edge{}), answers{ct.TimedOut, ct.Refused}
	for name, c := range map[string]struct {
		steps                  ct.Steps
		script                 ct.Script
		sent, outcome, letters string
	}{
		"refused takes a refusal": {ct.Steps{ct.Put("pay", fallback("refused"))}, ct.Script{"pay": {ct.Refused}}, "pay:A other:B", "succeeded", ""},
		"refused leaves a doubt": {ct.Steps{ct.Put("pay", fallback("refused"))}, ct.Script{"pay": inDoubt},
			"pay:A pay:A", "failed at pay: bad_request, in doubt", ""},
		"the default leaves a held step": {ct.Steps{ct.Post("pay", absorb)}, ct.Script{"pay": inDoubt}, "pay:A", held, ""},
		"an absorbed doubt is filed":     {ct.Steps{ct.Post("pay", fallback("in_doubt"))}, ct.Script{"pay": inDoubt}, "pay:A other:B", "succeeded", "doubt:pay"},
		"a failure on the path is the run's": {ct.Steps{ct.Put("pay", fallback())}, ct.Script{"pay": {ct.Refused}, "other": {ct.NotFound}},
			"pay:A other:B", "failed at other: not_found", ""},
		"a switch takes one case": {ct.Steps{ct.Switch("s", "${{ false }}", ct.Get("a"), ct.Get("b"))}, nil, "b", "succeeded", ""},
		"an if must be a boolean": {ct.Steps{ct.Get("a", ct.If("${{ 'yes' }}"))}, nil, "", "failed at a: expression", ""},
		"a failure stops a parallel": {ct.Steps{ct.Parallel("p", ct.Steps{ct.Get("a"), ct.Get("b")})}, ct.Script{"a": {ct.Refused}},
			"a", "failed at a: bad_request", ""},
		"a parallel is in doubt if a write in it is": {
			ct.Steps{ct.Parallel("p", ct.Steps{ct.Put("pay", absorb), ct.Get("b")}, fallback("refused"))}, ct.Script{"pay": inDoubt, "b": {ct.Refused}},
			"pay:A pay:A b", "failed at b: bad_request, in doubt", "doubt:pay"},
		"fail_fast starts no further item": {ct.Steps{ct.ForEach("each", workflow.Foreach{}, ct.Steps{ct.Put("a")})}, ct.Script{"each[1].a": {ct.Refused}},
			"each[0].a:A each[1].a:B", "failed at each[1].a: bad_request", ""},
		"continue files the item": {ct.Steps{ct.ForEach("each", workflow.Foreach{Continue: true}, ct.Steps{ct.Put("a")})}, ct.Script{"each[1].a": {ct.Refused}},
			"each[0].a:A each[1].a:B each[2].a:C", "succeeded", "item:each[1].a"},
		"a call fails with its run": {ct.Steps{ct.Call("bill", "billing", fallback("refused"))}, ct.Script{"pay": inDoubt},
			"pay:A pay:A", "failed at bill: bad_request, in doubt", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, c.steps...)
			r.Deploy(&workflow.Plan{Name: "billing", Steps: ct.Steps{ct.Put("pay")}})
			r.Service.Script = c.script
			id := r.Play(`{"items": [1, 1, 1]}`)
			ct.Equal(t, "sent", r.Service.Sent(), c.sent)
			ct.Equal(t, "the run", r.Ending(id), c.outcome)
			ct.Equal(t, "dead letters", r.Filed(id), c.letters)
		})
	}
}

func TestAnItemKeepsItsKeyInANewList(t *testing.T) {
	const first = `{"items": [{"id": 1}, {"id": 2}]}`
	byID := workflow.Foreach{Key: ct.Value("${{ item.id }}")}
	for name, c := range map[string]struct {
		each          workflow.Foreach
		items         string
		allowRepeats  bool
		sent, outcome string
	}{
		"moved":                   {items: `{"id": 2}, {"id": 1}`, sent: " each[0].a:B each[1].a:A", outcome: "succeeded"},
		"after a new one":         {items: `{"id": 3}, {"id": 1}, {"id": 2}`, sent: " each[0].a:C each[1].a:A each[2].a:B", outcome: "succeeded"},
		"after one has left":      {items: `{"id": 2}`, sent: " each[0].a:B", outcome: "succeeded"},
		"changed, with a key":     {each: byID, items: `{"id": 2, "n": 1}, {"id": 3}`, sent: " each[0].a:B each[1].a:C", outcome: "succeeded"},
		"changed, without a key":  {items: `{"id": 1}, {"id": 2, "n": 1}`, outcome: "failed at each: unknown_outcome, in doubt"},
		"changed, but by consent": {items: `{"id": 1}, {"id": 2, "n": 1}`, allowRepeats: true, sent: " each[0].a:A each[1].a:C", outcome: "succeeded"},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, ct.ForEach("each", c.each, ct.Steps{ct.Put("a", ct.With("body", "${{ item.id }}"))}))
			id := r.Play(first)
			r.PlayAgain(id, replay.Request{From: "start", Input: []byte(`{"items": [` + c.items + `]}`), AllowRepeats: c.allowRepeats})
			ct.Equal(t, "sent", r.Service.Sent(), "each[0].a:A each[1].a:B"+c.sent)
			ct.Equal(t, "the run", r.Ending(id), c.outcome)
		})
	}
}

func TestWalkingAgainDoesNotLengthenAWait(t *testing.T) {
	r := ct.New(t, ct.Node("pause", workflow.Wait, ct.Object{"for": "1h"}))
	id, start := r.Start(""), r.Clock.Now()
	ct.Equal(t, "signal", r.Task(id, "pause"), task.Wait)
	r.Clock.Advance(40 * time.Minute)
	r.Walk(id)
	ct.Equal(t, "waited", r.Clock.Now().Sub(start), time.Hour)
}

func TestAGateTimesOut(t *testing.T) {
	r := ct.New(t, ct.Gate("ask"))
	id := r.Play("")
	ct.Equal(t, "at first", r.Ending(id), "waiting")
	r.Clock.Advance(time.Hour)
	r.Walk(id)
	ct.Equal(t, "after its timeout", r.Ending(id), "failed at ask: timeout")
}
