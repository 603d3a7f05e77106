package step_test

import (
	"strings"
	"testing"
	"time"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

type answers = []*action.Failure

const held = "failed at pay: unknown_outcome, in doubt"

func ownRetry(step *workflow.Step) {
	step.Action.Origins = map[string]workflow.Origin{"attempts": workflow.FromStep}
}

func withCheck(step *workflow.Step) {
	step.Action.Idempotency.Check = ct.Value(ct.Object{"url": "https://shop.example/check"})
}

func TestWhatFollowsAFailedAttempt(t *testing.T) {
	none := ct.InMode(workflow.ModeNone)
	shortWindow := func(step *workflow.Step) { step.Action.Idempotency.Window = time.Second }
	gone := &action.Failure{Category: failure.NotFound, Status: 410, Refused: true}
	unkept := &action.Failure{Category: failure.Unavailable, Applied: true}
	for name, c := range map[string]struct {
		step          *workflow.Step
		pay, check    answers
		sent, outcome string
	}{
		"safe is retried":                     {ct.Get("pay"), answers{ct.TimedOut}, nil, "pay pay", "succeeded"},
		"a read is never in doubt":            {ct.Get("pay"), answers{ct.TimedOut, ct.TimedOut, ct.TimedOut}, nil, "pay pay pay", "failed at pay: timeout"},
		"a permanent failure is not retried":  {ct.Put("pay"), answers{ct.Refused}, nil, "pay:A", "failed at pay: bad_request"},
		"key is retried under the same key":   {ct.Put("pay"), answers{ct.TimedOut, ct.Broken}, nil, "pay:A pay:A pay:A", "succeeded"},
		"a doubt outlasts a refusal":          {ct.Put("pay"), answers{ct.TimedOut, ct.Refused}, nil, "pay:A pay:A", "failed at pay: bad_request, in doubt"},
		"a key past its window is not sent":   {ct.Put("pay", shortWindow), answers{ct.TimedOut}, nil, "pay:A", held},
		"what was applied is not retried":     {ct.Put("pay"), answers{unkept}, nil, "pay:A", "failed at pay: unavailable, in doubt"},
		"careful holds a timeout":             {ct.Post("pay"), answers{ct.TimedOut}, nil, "pay:A", held},
		"careful holds a 500":                 {ct.Post("pay"), answers{ct.Overloaded, ct.Broken}, nil, "pay:A pay:A", held},
		"careful retries a 503":               {ct.Post("pay"), answers{ct.Overloaded}, nil, "pay:A pay:A", "succeeded"},
		"careful retries a refusal":           {ct.Post("pay"), answers{ct.RateLimited}, nil, "pay:A pay:A", "succeeded"},
		"careful obeys the step's own retry":  {ct.Post("pay", ownRetry), answers{ct.TimedOut}, nil, "pay:A pay:A", "succeeded"},
		"careful makes its check":             {ct.Post("pay", withCheck), answers{ct.TimedOut}, nil, "pay:A pay?", "succeeded"},
		"none holds even a 503":               {ct.Post("pay", none, ownRetry), answers{ct.Overloaded}, nil, "pay", held},
		"none retries a refusal":              {ct.Post("pay", none), answers{ct.RateLimited}, nil, "pay pay", "succeeded"},
		"a check's 404 allows a retry":        {ct.Post("pay", none, withCheck), answers{ct.TimedOut}, answers{ct.NotFound}, "pay pay? pay", "succeeded"},
		"a check's 410 does not":              {ct.Post("pay", none, withCheck), answers{ct.TimedOut}, answers{gone}, "pay pay?", held},
		"nor does a check that fails":         {ct.Post("pay", none, withCheck), answers{ct.TimedOut}, answers{ct.Broken}, "pay pay?", held},
		"a check's 404 ends the last's doubt": {ct.Post("pay", none, withCheck), answers{ct.RateLimited, ct.RateLimited, ct.TimedOut}, answers{ct.NotFound}, "pay pay pay pay?", "failed at pay: timeout"},
		"the mode follows the method sent":    {ct.Get("pay", ct.With("method", "${{ 'POST' }}")), answers{ct.TimedOut}, nil, "pay:A", held},
		"a missing secret sends nothing":      {ct.Post("pay", ct.With("body", "${{ secrets.OTHER }}")), nil, nil, "", "failed at pay: auth"},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, c.step)
			r.Service.Script = ct.Script{"pay": c.pay, "pay?": c.check}
			id := r.Play("")
			ct.Equal(t, "sent", r.Service.Sent(), c.sent)
			ct.Equal(t, "the run", r.Ending(id), c.outcome)
			ct.Equal(t, "unknown", r.Record(id, "pay").Status == ledger.Unknown, c.outcome == held)
		})
	}
}

func TestRetriesWait(t *testing.T) {
	for asked, want := range map[time.Duration]time.Duration{0: 6 * time.Second, time.Minute: 64 * time.Second, 9 * ct.Day: ct.Day + 4*time.Second} {
		r := ct.New(t, ct.Get("pay"))
		r.Service.Script["pay"] = answers{{Category: failure.RateLimited, Refused: true, RetryAfter: asked}, ct.Broken}
		start := r.Clock.Now()
		r.Play("")
		ct.Equal(t, "the waits with a Retry-After of "+asked.String(), r.Clock.Now().Sub(start), want)
	}
}

func TestAnAttemptIsOnRecordBeforeItLeaves(t *testing.T) {
	r := ct.New(t, ct.Post("pay", ct.With("body", "${{ input.n }}")))
	id := r.Start(`{"n": 7}`)
	r.Service.During = func(action.Request) {
		record := r.Record(id, "pay")
		ct.Equal(t, "attempts", len(record.Attempts), 1)
		ct.Equal(t, "the input", r.Show(record.Input), `{"body":7,"method":"POST","url":"https://shop.example/pay"}`)
		ct.Equal(t, "the lease is the timeout and 30 s", record.Lease.Until.Sub(r.Clock.Now()), time.Minute)
	}
	r.Task(id, "pay")
	r.Task(id, "pay")
	ct.Equal(t, "sent by two deliveries", r.Service.Sent(), "pay:A")
	ct.Equal(t, "output", r.Show(r.Record(id, "pay").Output), `{"from":"pay"}`)
}

func TestNothingIsSentWithoutAClaim(t *testing.T) {
	r := ct.New(t, ct.Post("pay"))
	run := r.Run(r.Start(""))
	r.Store.Before = func() error { return table.ErrUnavailable }
	if _, err := r.Step.Handle(t.Context(), task.Request{Op: task.OpStep, Run: run.Walk(run.Last()), Step: "pay"}); err == nil {
		t.Error("the Task hid the store's error")
	}
	ct.Equal(t, "sent", r.Service.Sent(), "")
}

func TestACancelJustBeforeTheClaimWithdrawsIt(t *testing.T) {
	r := ct.New(t, ct.Post("pay"))
	id := r.Start("")
	r.Store.Before = func() error {
		_, err := r.Settle.Cancel(t.Context(), id, "ana")
		return err
	}
	ct.Equal(t, "signal", r.Task(id, "pay"), task.Stop)
	ct.Equal(t, "sent", r.Service.Sent(), "")
	record := r.Record(id, "pay")
	ct.Equal(t, "attempts", len(record.Attempts), 0)
	ct.Equal(t, "status", record.Status, ledger.Cancelled)
	ct.Equal(t, "in doubt", record.InDoubt(), false)
}

func TestAResultIsRecordedThroughAShortOutage(t *testing.T) {
	r := ct.New(t, ct.Post("pay"))
	r.Service.During = func(action.Request) { r.Store.Before = func() error { return table.ErrUnavailable } }
	ct.Equal(t, "the run", r.Ending(r.Play("")), "succeeded")
	ct.Equal(t, "sent", r.Service.Sent(), "pay:A")
}

func TestASecondDeliveryWaitsOutTheLeaseAndThenFindsACrash(t *testing.T) {
	for _, c := range []struct {
		step          *workflow.Step
		sent, outcome string
	}{{ct.Put("pay"), "pay:A pay:A", "succeeded"}, {ct.Post("pay"), "pay:A", held}} {
		r := ct.New(t, c.step)
		id := r.Start("")
		r.Service.During = func(action.Request) {
			r.Service.During = nil
			r.Walk(id)
		}
		r.Task(id, "pay")
		first := r.Record(id, "pay").Attempts[0]
		ct.Equal(t, "the first attempt", first.Error.Category, failure.Crash)
		ct.Equal(t, "closed after", first.EndedAt.Sub(first.StartedAt).Round(time.Second), time.Minute)
		ct.Equal(t, "sent", r.Service.Sent(), c.sent)
		ct.Equal(t, "the run", r.Ending(id), c.outcome)
	}
}

func TestASecretIsSentButNeverShown(t *testing.T) {
	r := ct.New(t, ct.Get("login", ct.Sensitive), ct.Put("pay", ct.With("body", "${{ secrets.TOKEN }} ${{ steps.login.output.from }}")))
	r.Service.Script["pay"] = answers{{Category: failure.Auth, Message: "no such token: " + ct.Token, Refused: true}}
	id := r.Play("")
	ct.Equal(t, "the body sent", r.Service.Requests[1].Settings.(ct.Object)["body"], any(ct.Token+" login"))
	ct.Equal(t, "the sensitive output", r.Show(r.Record(id, "login").Output), `"[secret]"`)
	record := r.Record(id, "pay")
	ct.Equal(t, "the input holds the secret", strings.Contains(string(record.Input.JSON), ct.Token), false)
	ct.Equal(t, "the error", record.Error.Message, "no such token: [secret]")
}

func TestAClaimThatTookTooLongIsNotUsed(t *testing.T) {
	r := ct.New(t, ct.Post("pay"))
	id := r.Start("")
	r.Store.Before = func() error {
		r.Clock.Advance(45 * time.Second)
		return nil
	}
	r.Service.During = func(request action.Request) {
		ct.Equal(t, "the lease covers the attempt", r.Record(id, "pay").Lease.Until.Sub(r.Clock.Now()) >= request.Timeout, true)
	}
	r.Walk(id)
	ct.Equal(t, "sent", r.Service.Sent(), "pay:A")
}

func TestAFieldThatIsFilledInForEachAttemptMayNotChangeUnderItsKey(t *testing.T) {
	r := ct.New(t, ct.Put("pay", ct.With("body", "${{ step.key }} ${{ input.n }}")))
	id := r.Play(`{"n": 1}`)
	r.PlayAgain(id, replay.Request{From: "start", Input: []byte(`{"n": 2}`)})
	ct.Equal(t, "sent", r.Service.Sent(), "pay:A")
	ct.Equal(t, "the run", r.Ending(id), held)
}
