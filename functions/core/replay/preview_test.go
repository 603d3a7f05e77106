package replay_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/workflow"
)

func edit(path, patch string) replay.Request {
	return replay.Request{Edit: map[string]json.RawMessage{path: json.RawMessage(patch)}}
}

// lists sums up a preview, as in "reuse a; run b c".
func lists(preview *replay.Preview) string {
	var parts []string
	for i, paths := range [][]string{preview.Reuse, preview.Run, preview.Repeats, preview.Unresolved} {
		if len(paths) > 0 {
			parts = append(parts, []string{"reuse ", "run ", "repeats ", "unresolved "}[i]+strings.Join(paths, " "))
		}
	}
	return strings.Join(parts, "; ")
}

// Each case plays a run, previews a replay, and then checks that the replay does as the preview said.
func TestPreviewAndReplayAgree(t *testing.T) {
	const conflict = "refused"
	type script = ct.Script
	var (
		refused, timedOut = script{"a": {ct.Refused}}, script{"a": {ct.TimedOut}}
		inDoubt           = script{"a": {ct.TimedOut, ct.Refused}}
		allowed, latest   = replay.Request{AllowRepeats: true}, replay.Request{Definition: replay.Latest}
		fromStart         = replay.Request{From: "start"}
		changed, chosen   = edit("a", `{"body": 2}`), edit("a", `{"body": 2}`)
		release           = ct.OnFailure(workflow.Edge{Steps: ct.Steps{ct.Put("undo", ct.Undoes("first"))}, Then: workflow.ThenFail})
	)
	chosen.AllowRepeats = true
	for name, c := range map[string]struct {
		steps, latest ct.Steps
		script        script
		later         time.Duration
		request       replay.Request
		// sent is by both executions.
		preview, sent string
	}{
		"what succeeded is reused, and a refusal takes a new key": {steps: ct.Steps{ct.Post("first"), ct.Post("a"), ct.Get("b")}, script: refused,
			preview: "reuse first; run a", sent: "first:A a:B a:C b"},
		"a doubt keeps its key": {steps: ct.Steps{ct.Put("a")}, script: inDoubt, preview: "run a", sent: "a:A a:A a:A"},
		"with a full retry budget": {steps: ct.Steps{ct.Get("a")}, script: script{"a": {ct.Broken, ct.Broken, ct.Broken, ct.Broken, ct.Broken}},
			preview: "run a", sent: "a a a a a a"},
		"a key past its window":   {steps: ct.Steps{ct.Put("a")}, script: inDoubt, later: ct.Day, preview: "run a; repeats a", sent: conflict},
		"an old key, by consent":  {steps: ct.Steps{ct.Put("a")}, script: inDoubt, later: ct.Day, request: allowed, preview: "run a; repeats a", sent: "a:A a:A a:A"},
		"a held step":             {steps: ct.Steps{ct.Post("a")}, script: timedOut, preview: "run a; unresolved a", sent: conflict},
		"a held step, by consent": {steps: ct.Steps{ct.Post("a")}, script: timedOut, request: allowed, preview: "run a; repeats a", sent: "a:A a:A"},
		"a held step whose key is now trusted": {steps: ct.Steps{ct.Post("a")}, latest: ct.Steps{ct.Post("a", ct.InMode(workflow.ModeKey))},
			script: timedOut, request: latest, preview: "run a", sent: "a:A a:A"},
		"consent does not settle mode none": {steps: ct.Steps{ct.Post("a", ct.InMode(workflow.ModeNone))}, script: timedOut, request: allowed,
			preview: "run a; unresolved a", sent: conflict},
		"resolved as applied":     {steps: ct.Steps{ct.Post("a"), ct.Get("b")}, script: timedOut, request: ct.Resolved("a", true, "1"), preview: "reuse a", sent: "a:A b"},
		"resolved as not applied": {steps: ct.Steps{ct.Post("a")}, script: timedOut, request: ct.Resolved("a", false, ""), preview: "run a", sent: "a:A a:B"},
		"resolved in a called run": {steps: ct.Steps{ct.Call("bill", "billing")}, script: timedOut, request: ct.Resolved("bill/a", false, ""),
			preview: "run bill bill/a", sent: "a:A a:B"},
		"an edit of a refusal":           {steps: ct.Steps{ct.Put("a")}, script: refused, request: changed, preview: "run a", sent: "a:A a:B"},
		"an edit of a doubt":             {steps: ct.Steps{ct.Put("a")}, script: inDoubt, request: changed, preview: "run a; repeats a", sent: conflict},
		"an edit of a doubt, by consent": {steps: ct.Steps{ct.Put("a")}, script: inDoubt, request: chosen, preview: "run a; repeats a", sent: "a:A a:A a:B"},
		"an edit of its headers": {steps: ct.Steps{ct.Put("a")}, script: inDoubt, request: edit("a", `{"headers": {"X-Trace": "1"}}`),
			preview: "run a", sent: "a:A a:A a:A"},
		"a new input that changes a request": {steps: ct.Steps{ct.Put("a", ct.With("body", "${{ input.items }}"))}, script: inDoubt,
			request: replay.Request{Input: []byte(`{"items": []}`)}, preview: "run a; repeats a", sent: conflict},
		"from the start, in mode key":     {steps: ct.Steps{ct.Get("a"), ct.Put("b")}, request: fromStart, preview: "run a b", sent: "a b:A a b:A"},
		"from the start, in mode careful": {steps: ct.Steps{ct.Post("a")}, request: fromStart, preview: "run a; repeats a", sent: conflict},
		"from the start, with a business key": {steps: ct.Steps{ct.Post("a", ct.BusinessKey("${{ input.items }}"))}, request: fromStart,
			preview: "run a", sent: "a:A"},
		"from a step":    {steps: ct.Steps{ct.Post("a"), ct.Get("b")}, request: replay.Request{From: "b"}, preview: "reuse a; run b", sent: "a:A b b"},
		"nothing to run": {steps: ct.Steps{ct.Get("a")}, preview: "reuse a", sent: conflict},
		"a write that was renamed": {steps: ct.Steps{ct.Put("old"), ct.Get("a")}, latest: ct.Steps{ct.Put("new"), ct.Get("a")}, script: refused,
			request: latest, preview: "run a; repeats old", sent: conflict},
		"a key in another header": {steps: ct.Steps{ct.Put("a")}, latest: ct.Steps{ct.Put("a", func(s *workflow.Step) { s.Action.Idempotency.Header = "X-Key" })},
			script: inDoubt, request: latest, preview: "run a; repeats a", sent: conflict},
		"what was undone takes a new key": {steps: ct.Steps{ct.Post("first"), ct.Get("a", release)}, script: refused,
			preview: "run first a", sent: "first:A a undo:B first:C a"},
		"only the failed item": {steps: ct.Steps{ct.ForEach("each", workflow.Foreach{Continue: true}, ct.Steps{ct.Post("a")})}, script: script{"each[1].a": {ct.Refused}},
			preview: "reuse each[0].a; run each each[1].a", sent: "each[0].a:A each[1].a:B each[1].a:C"},
		"a login is renewed for its reader": {
			steps:  ct.Steps{ct.Get("login", ct.Sensitive), ct.Get("b"), ct.Get("a", ct.With("headers", ct.Object{"X-Token": "${{ steps.login.output.from }}"}))},
			script: refused, preview: "reuse b; run login a", sent: "login b a login a"},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, c.steps...)
			r.Deploy(&workflow.Plan{Name: "billing", Steps: ct.Steps{ct.Post("a")}})
			r.Service.Script = c.script
			id := r.Play(`{"items": [1, 2]}`)
			if r.Clock.Advance(c.later); c.latest != nil {
				r.Deploy(&workflow.Plan{Name: ct.Main, Steps: c.latest})
			}
			writes := r.Store.Writes
			preview, err := r.Replay.Preview(t.Context(), id, c.request)
			r.Must(err)
			ct.Equal(t, "preview", lists(preview), c.preview)
			ct.Equal(t, "the preview foresees a refusal", preview.Refusal() != nil, c.sent == conflict)
			ct.Equal(t, "writes by the preview", r.Store.Writes, writes)
			if c.sent == conflict {
				_, err := r.Replay.Start(t.Context(), id, c.request)
				ct.Equal(t, "refusal", refusal.KindOf(err), refusal.Conflict)
				ct.Equal(t, "writes by the refused replay", r.Store.Writes, writes)
				return
			}
			r.PlayAgain(id, c.request)
			ct.Equal(t, "sent", r.Service.Sent(), c.sent)
			ct.Equal(t, "the run", r.Ending(id), "succeeded")
		})
	}
}

func TestAChangeThatThePreviewCannotSeeIsHeld(t *testing.T) {
	r := ct.New(t, ct.Node("n", workflow.Set, "${{ input.n }}"), ct.Put("a", ct.With("body", "${{ steps.n.output }}")))
	id := r.Play(`{"n": 1}`)
	r.PlayAgain(id, replay.Request{From: "start", Input: []byte(`{"n": 2}`)})
	ct.Equal(t, "sent", r.Service.Sent(), "a:A")
	ct.Equal(t, "the run", r.Ending(id), "failed at a: unknown_outcome, in doubt")
}

func TestAResolutionWithoutAnOutputIsWarnedOfAndCanBeGivenOne(t *testing.T) {
	r := ct.New(t, ct.Post("a"), ct.Node("b", workflow.Set, "${{ steps.a.output.id }}"))
	r.Service.Script = ct.Script{"a": {ct.TimedOut}}
	id := r.Play("")
	preview, err := r.Replay.Preview(t.Context(), id, ct.Resolved("a", true, ""))
	r.Must(err)
	ct.Equal(t, "warned", strings.Contains(strings.Join(preview.Warnings, " "), "b reads its output"), true)
	r.PlayAgain(id, ct.Resolved("a", true, ""))
	r.PlayAgain(id, ct.Resolved("a", true, `{"id": 7}`))
	ct.Equal(t, "output", r.Show(r.Run(id).Output), "7")
	ct.Equal(t, "sent", r.Service.Sent(), "a:A")
}

func TestAnUndoRunsAgainOnlyAfterItsTargetHas(t *testing.T) {
	release := ct.OnFailure(workflow.Edge{Steps: ct.Steps{ct.Post("undo", ct.Undoes("first")), ct.Post("tell")}, Then: workflow.ThenFail})
	r := ct.New(t, ct.Post("first"), ct.Get("a", release))
	r.Service.Script = ct.Script{"a": {ct.Refused, ct.Refused}}
	r.PlayAgain(r.Play(""), replay.Request{})
	ct.Equal(t, "sent", r.Service.Sent(), "first:A a undo:B tell:C first:D a undo:E")
}
