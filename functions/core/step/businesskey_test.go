package step_test

import (
	"testing"
	"time"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/shared/workflow"
)

const order = `{"order": 7}`

var byOrder = ct.BusinessKey("${{ input.order }}")

func TestTheNextRunWithABusinessKey(t *testing.T) {
	inDoubt := answers{ct.TimedOut, ct.Refused}
	for name, c := range map[string]struct {
		mode                 workflow.Mode
		first                answers
		later                time.Duration
		input, sent, outcome string
	}{
		"reuses a success":                   {workflow.ModeKey, nil, 29 * ct.Day, order, "pay:A", "succeeded"},
		"takes 7 and the text 7 alike":       {workflow.ModeKey, nil, 0, `{"order": "7"}`, "pay:A", "succeeded"},
		"sends for another value":            {workflow.ModeKey, nil, 0, `{"order": 8}`, "pay:A pay:B", "succeeded"},
		"sends once the ttl is over":         {workflow.ModeKey, nil, 30 * ct.Day, order, "pay:A pay:B", "succeeded"},
		"takes a new key after a refusal":    {workflow.ModeKey, answers{ct.Refused}, 0, order, "pay:A pay:B", "succeeded"},
		"sends the same key after a doubt":   {workflow.ModeKey, inDoubt, time.Hour, order, "pay:A pay:A pay:A", "succeeded"},
		"holds a doubt past window and ttl":  {workflow.ModeKey, inDoubt, 40 * ct.Day, order, "pay:A pay:A", held},
		"holds a doubt in mode careful":      {workflow.ModeCareful, inDoubt, 0, order, "pay:A", held},
		"holds a doubt in mode none":         {workflow.ModeNone, inDoubt, 0, order, "pay", held},
		"fails on a value that is not there": {workflow.ModeKey, nil, 0, `{"order": null}`, "pay:A", "failed at pay: expression"},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, ct.Post("pay", byOrder, ct.InMode(c.mode)))
			r.Service.Script["pay"] = c.first
			r.Play(order)
			r.Clock.Advance(c.later)
			id := r.Play(c.input)
			ct.Equal(t, "sent", r.Service.Sent(), c.sent)
			if ct.Equal(t, "the run", r.Ending(id), c.outcome); c.outcome == "succeeded" {
				ct.Equal(t, "output", r.Show(r.Run(id).Output), `{"from":"pay"}`)
			}
		})
	}
}

func TestABusinessKeyIsHeldThroughABackOff(t *testing.T) {
	r := ct.New(t, ct.Put("pay", byOrder))
	r.Service.Script["pay"] = answers{ct.RateLimited}
	first, second := r.Start(order), r.Start(order)
	r.Task(first, "pay")
	r.Clock.AfterFunc(5*time.Second, func() { r.Walk(first) })
	r.Walk(second)
	ct.Equal(t, "sent", r.Service.Sent(), "pay:A pay:A")
	ct.Equal(t, "attempts of the second run", len(r.Record(second, "pay").Attempts), 0)
	ct.Equal(t, "the second run", r.Ending(second), "succeeded")
}

func TestAnUndoFreesABusinessKey(t *testing.T) {
	r := ct.New(t, ct.Put("pay", byOrder), ct.Put("refund", ct.Undoes("pay")))
	ct.Equal(t, "status", r.Record(r.Play(order), "pay").Shown(), "undone")
	r.Play(order)
	ct.Equal(t, "sent", r.Service.Sent(), "pay:A refund:B pay:C refund:D")
}

func TestAResolutionReachesOtherRunsWithTheBusinessKey(t *testing.T) {
	r := ct.New(t, ct.Post("pay", byOrder))
	r.Service.Script["pay"] = answers{ct.TimedOut}
	r.PlayAgain(r.Play(order), ct.Resolved("pay", true, `"found"`))
	ct.Equal(t, "the next run's output", r.Show(r.Run(r.Play(order)).Output), `"found"`)
	ct.Equal(t, "sent", r.Service.Sent(), "pay:A")
}

func TestAKeyDoesNotCoverADoubtThatWasSentWithoutIt(t *testing.T) {
	r := ct.New(t, ct.Post("pay", byOrder, ct.InMode(workflow.ModeNone)))
	r.Service.Script["pay"] = answers{ct.TimedOut}
	r.Play(order)
	r.Deploy(&workflow.Plan{Name: ct.Main, Steps: ct.Steps{ct.Put("pay", byOrder)}})
	ct.Equal(t, "the next run", r.Ending(r.Play(order)), held)
	ct.Equal(t, "sent", r.Service.Sent(), "pay")
}

func TestAResolutionSaysNothingOfWhatAnotherRunHasSentSince(t *testing.T) {
	r := ct.New(t, ct.Put("pay", byOrder))
	r.Service.Script["pay"] = answers{ct.TimedOut, ct.Refused, ct.TimedOut, ct.Refused}
	first := r.Play(order)
	r.Play(order)
	r.PlayAgain(first, ct.Resolved("pay", false, ""))
	ct.Equal(t, "sent", r.Service.Sent(), "pay:A pay:A pay:A pay:A pay:A")
}
