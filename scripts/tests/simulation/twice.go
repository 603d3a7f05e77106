package simulation

import (
	"maps"
	"net/http"
	"reflect"
	"slices"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
)

// checkRepeat judges an application of an effect, given those that stand. It returns the ones that
// count against the next.
func (w *world) checkRepeat(effect string, standing []application, next application) []application {
	if last := len(standing) - 1; last >= 0 {
		if reason := w.exemption(standing[last], next); reason != "" {
			w.count("upstream: repeated an effect, after " + reason)
			return standing[:last]
		}
	}
	switch {
	case len(standing) == 0:
	case len(standing) <= w.allowedRepeats(next):
		w.count("upstream: repeated an effect, under allow_repeats")
	case standing[0].request.Key == next.request.Key:
		w.violate(NeverTwice, "%s happened again, under the same key %s", effect, short(next.request.Key))
	default:
		w.violate(NeverTwice, "%s happened again, under the key %s after %s", effect, short(next.request.Key), short(standing[0].request.Key))
	}
	return standing
}

// exemption says why a write may follow one that a service applied and whose key it ignored. It is
// "" unless the attempt ended in one of the two doubts that mode `careful` does not hold.
func (w *world) exemption(earlier, next application) string {
	if earlier.key == "" || earlier.key != next.key || w.honoursKeys(earlier.step.Step) {
		return ""
	}
	attempt, found := earlier.step.attempt(earlier.attempt.Number)
	if !found && !earlier.attempt.Probe {
		return ""
	} else if !found { // Only a step that asks to have every doubt retried is a probe.
		attempt = earlier.attempt
	}
	cause := attempt.Error
	if attempt.EndedAt.IsZero() {
		cause = &failure.Error{Category: failure.Crash, InDoubt: true}
	}
	switch {
	case cause == nil:
	case cause.Status == http.StatusServiceUnavailable:
		return "a 503"
	case w.sourceOf(earlier.step.Run, attempt.Execution).asksToRetry(earlier.request.Step, cause):
		return "a doubt that the step asks to have retried"
	}
	return ""
}

// allowedRepeats counts the choices of allow_repeats that cover a write. Each allows one repeat:
// an execution that began the step, or that gave a foreach around it other items.
func (w *world) allowedRepeats(write application) (allowed int) {
	own, around := write.step, w.around(write.step)
	for _, step := range w.stepList {
		shared := write.request.Step.Action.Idempotency.Key != nil || w.root(step.Run) == w.root(own.Run)
		if step.ID == own.ID && w.runs[step.Run].Workflow == write.request.Workflow && shared {
			allowed += step.waivers
		}
	}
	for _, outer := range around {
		if outer.Loop != nil && outer.Loop.Slots > outer.Loop.Total {
			allowed += outer.waivers
		}
	}
	return allowed
}

// checkFallback judges a write on a failure path. A fallback stands in for the step that failed, so
// the two are one effect, unless the edge's `when` says that it is meant for doubts too.
func (w *world) checkFallback(write application) {
	for record := write.step; record != nil; record = w.callerOf(record.Run) {
		for step := record.In(w.planOf(record.Step)); step.Parent() != nil; step = step.Parent() {
			if step.Edge() == nil {
				continue
			}
			edge := w.sourceOf(record.Run, record.Execution).fallback(step.Parent(), step.Edge())
			if edge == "" {
				continue
			}
			w.count("fallback applied")
			owner := w.step(record.Run, record.Scope.Of(step.Parent()))
			if paid := w.appliedInDoubt(owner); paid != nil {
				w.violate(NeverTwice, "an edge with "+edge+" on a step of kind %s applied %s, though %s, which is %s, was applied too",
					owner.Kind, write.request.Path, paid.Path, paid.Status)
			}
		}
	}
}

// appliedInDoubt returns a write that took effect and did not succeed: the step, or one inside it.
func (w *world) appliedInDoubt(owner *seenStep) *seenStep {
	for _, step := range w.stepList {
		if step.appliedUnder == "" || step.appliedUnder != step.Effect.Key || !w.isUnsettled(step) || step.Status == ledger.Skipped {
			continue
		}
		if call := w.callerOf(step.Run); call != nil && step.Run != owner.Run && call.endedBefore(w.runs[step.Run].Executions[step.Execution-1]) {
			continue // Someone chose to replay a called run after its call had ended.
		}
		if step == owner || slices.Contains(w.around(step), owner) && w.onTheWay(step) && w.inList(step) {
			return step
		}
	}
	return nil
}

// endedBefore reports whether a call had ended when that execution of its child began.
func (s *seenStep) endedBefore(execution ledger.Execution) bool {
	return !s.Status.Open() && execution.Number > s.Call.Execution && (s.Status != ledger.Cancelled || execution.StartedAt.After(s.EndedAt))
}

// checkSameRequest objects to a request that differs from the step's last under the same key, if
// that key may have taken effect. The service would answer for the earlier one, or apply both.
func (w *world) checkSameRequest(step *seenStep, request action.Request) {
	settings, _ := request.Settings.(object)
	content := maps.Clone(settings)
	delete(content, "headers")
	if before := step.lastRequest; before.key == request.Key && !reflect.DeepEqual(before.content, content) && (w.applied[request.Key] || request.EarlierDoubt) {
		w.violate(SameKeySameRequest, "%s of %s sent %v under the key that had carried %v", request.Path, short(request.Run), content, before.content)
	}
	step.lastRequest.key, step.lastRequest.content = request.Key, content
}
