package progress_test

import (
	"strings"
	"testing"
	"time"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

var (
	now  = time.Date(2027, 1, 8, 12, 0, 0, 0, time.UTC)
	sent = now.Add(-time.Hour)
)

// pastOf builds the past of a write in the mode, which sent "the request" an hour ago, from words that tell of it.
func pastOf(mode workflow.Mode, facts string) (progress.Past, progress.Intent) {
	past := progress.Past{Window: ct.Day, Effect: ledger.Effect{Mode: mode, Key: "old", Generation: 4, Since: sent, Request: "the request"}}
	next, effect := progress.Intent{Mode: mode, Request: "the request"}, &past.Effect
	for _, fact := range strings.Fields(facts) {
		name, argument, _ := strings.Cut(fact, "=")
		map[string]func(){
			"applied":      func() { effect.Applied = true },
			"doubt":        func() { effect.Doubt = true },
			"held":         func() { effect.Doubt, effect.Held = true, true },
			"unknown":      func() { past.Unknown = true },
			"resolved":     func() { past.Resolved = true },
			"window":       func() { past.Window, _ = time.ParseDuration(argument) },
			"key-moved":    func() { past.KeyMoved = true },
			"business":     func() { effect.BusinessKey, next.BusinessKey = "order 1", "order 1" },
			"other-order":  func() { next.BusinessKey = "order 2" },
			"reusable":     func() { past.Reusable = true },
			"changed":      func() { next.Request = "another request" },
			"unforeseen":   func() { next.Request = "" },
			"now":          func() { next.Mode = workflow.Mode(argument) },
			"latest":       func() { past.Terms.Latest = true },
			"allow-repeat": func() { past.Terms.AllowRepeats = true },
		}[name]()
	}
	return past, next
}

const (
	sameKey          = "sent under the same key"
	newKey           = "sent under a new key"
	unresolved       = "unresolved"
	unresolvedRepeat = "unresolved, and a repeat"
	repeat           = "a repeat under the same key"
	changedRepeat    = "a repeat under a new key"
)

func describe(d progress.Decision) string {
	type facts struct{ unresolved, repeats, changed, fresh bool }
	fresh := d.Effect == ledger.Effect{Generation: 5}
	if !fresh && (d.Effect.Key != "old" || d.Effect.Generation != 4) {
		return "under neither the old key nor the next"
	}
	return map[facts]string{
		{}: sameKey, {fresh: true}: newKey, {unresolved: true}: unresolved, {unresolved: true, repeats: true}: unresolvedRepeat,
		{repeats: true}: repeat, {repeats: true, changed: true, fresh: true}: changedRepeat,
	}[facts{d.Unresolved, d.Repeats, d.Changed, fresh}]
}

func TestDecide(t *testing.T) {
	for mode, cases := range map[workflow.Mode]map[string]string{
		workflow.ModeSafe: {
			"":                    sameKey,
			"applied":             sameKey,
			"doubt changed":       sameKey,
			"applied window=1m":   sameKey,
			"applied now=careful": newKey,
			"doubt now=key":       newKey,
		},
		workflow.ModeKey: {
			"":                                     sameKey,
			"changed":                              sameKey,
			"applied":                              sameKey,
			"doubt":                                sameKey,
			"doubt unforeseen":                     sameKey,
			"doubt window=61m":                     sameKey,
			"doubt window=60m":                     repeat,
			"applied window=1m":                    repeat,
			"applied key-moved":                    repeat,
			"doubt now=none":                       repeat,
			"doubt now=careful":                    repeat,
			"doubt now=safe":                       repeat,
			"doubt changed":                        changedRepeat,
			"applied changed":                      changedRepeat,
			"doubt changed allow-repeat":           changedRepeat,
			"doubt unknown":                        unresolved,
			"doubt unknown allow-repeat":           repeat,
			"doubt unknown allow-repeat window=1m": unresolved,

			"business applied reusable":            sameKey,
			"business applied reusable changed":    sameKey,
			"business applied reusable key-moved":  repeat,
			"business doubt reusable window=1m":    sameKey,
			"business applied":                     repeat,
			"business applied resolved":            sameKey,
			"business doubt":                       sameKey,
			"business applied other-order changed": sameKey,
			"business applied other-order":         repeat,
			"business doubt other-order changed":   changedRepeat,
		},
		workflow.ModeCareful: {
			"":                                  sameKey,
			"doubt":                             sameKey,
			"doubt window=1m":                   repeat,
			"doubt changed":                     changedRepeat,
			"applied":                           repeat,
			"applied resolved unknown":          repeat,
			"applied now=key latest":            sameKey,
			"held":                              unresolved,
			"held unknown":                      unresolved,
			"held unknown latest":               unresolved,
			"held unknown allow-repeat":         repeat,
			"held unknown allow-repeat changed": changedRepeat,
			"held now=key latest":               sameKey,
			"held now=key latest window=1m":     repeat,
			"held now=key latest changed":       changedRepeat,
			"held now=key changed":              unresolvedRepeat,
		},
		workflow.ModeNone: {
			"":                           sameKey,
			"applied":                    repeat,
			"applied now=key latest":     repeat,
			"doubt":                      unresolved,
			"doubt unknown allow-repeat": unresolved,
			"doubt now=key latest":       unresolved,
			"business applied reusable":  sameKey,
		},
	} {
		for facts, want := range cases {
			past, next := pastOf(mode, facts)
			ct.Equal(t, "mode "+string(mode)+", "+facts, describe(past.Decide(next, now)), want)
		}
	}
}

func TestARepeatThatWasChosenIsNotHeldAgain(t *testing.T) {
	past, next := pastOf(workflow.ModeCareful, "held unknown allow-repeat window=1m")
	effect := past.Decide(next, now).Effect
	ct.Equal(t, "held", effect.IsHeld(), false)
	ct.Equal(t, "the window starts anew", effect.Since.IsZero(), true)
	ct.Equal(t, "the first request may still stand", effect.Stands(), true)
}

func TestHoldSaysHowToGoOn(t *testing.T) {
	for kind, suggestsKey := range map[workflow.Kind]bool{workflow.HTTP: true, workflow.Email: false} {
		record := &ledger.Step{Path: "pay", Kind: kind}
		record.Effect = ledger.Effect{Mode: workflow.ModeNone, Doubt: true}
		held := progress.Hold(record, "no answer")
		ct.Equal(t, "the failure", *held, failure.Error{Step: "pay", Category: failure.UnknownOutcome, InDoubt: true, Message: held.Message})
		ct.Equal(t, "names resolve", strings.Contains(held.Message, "resolve"), true)
		ct.Equal(t, "suggests a key for "+string(kind), strings.Contains(held.Message, "idempotency: key"), suggestsKey)
	}
}

func TestWhatMakesAnotherRequest(t *testing.T) {
	r := ct.New(t, ct.Post("a"))
	view := r.View(r.Start(""))
	digest := func(name string, setting any) string {
		input := ct.Object{"method": "POST", "url": "https://shop.example", "body": "a", "query": ct.Object{"q": "1"}}
		input[name] = setting
		return view.RequestDigest(workflow.HTTP, input, nil)
	}
	for _, c := range []struct {
		name    string
		setting any
		changes bool
	}{
		{"method", "PUT", true}, {"url", "https://shop.example/2", true}, {"body", "b", true}, {"query", ct.Object{"q": "2"}, true},
		{"method", "post", false}, {"headers", ct.Object{"Authorization": "renewed"}, false},
	} {
		ct.Equal(t, c.name, digest(c.name, c.setting) != digest("body", "a"), c.changes)
	}
}
