package flowtest

import (
	"fmt"

	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// notReached is the status of a step that has no record.
const notReached = "not_reached"

var stepStatuses = []string{view.Succeeded, view.Failed, view.Skipped, view.Unknown, view.Undone, view.Cancelled, view.Waiting, view.Running, notReached}

// byStep reads a map whose keys name steps.
func (r *reader) byStep(key string, read func(want *yamldoc.Node, t target, subject string) check) func(*yamldoc.Node) check {
	return func(n *yamldoc.Node) check {
		var checks []check
		for _, entry := range r.entries(n, `"`+key+`"`) {
			t := r.target(entry.Key)
			switch {
			case t.check && key != "requests":
				r.Errorf(entry.Key.Position, `a check is no step, and makes no attempts: count it under "requests"`)
			case t.step != nil && key != "steps" && !t.step.Kind.IsAction():
				r.Errorf(entry.Key.Position, "%s is a %s step: only actions have %s", t.step.ID, t.step.Kind, key)
			}
			checks = append(checks, read(entry.Value, t, key+"."+entry.Key.Text))
		}
		return func(m *matcher, o *outcome) {
			for _, check := range checks {
				check(m, o)
			}
		}
	}
}

func (r *reader) expectAttempts(want *yamldoc.Node, t target, subject string) check {
	r.count(want, "a number of attempts")
	return func(m *matcher, o *outcome) {
		attempts := 0
		for _, step := range o.steps {
			if t.matches(step.site) {
				attempts += len(step.Attempts)
			}
		}
		m.match(want, subject, treeOf(attempts), exactly)
	}
}

func (r *reader) expectStep(want *yamldoc.Node, t target, _ string) check {
	if want.Kind == yamldoc.Map {
		r.keys(want, "a step", "status", "input", "output", "error")
		r.word(want.Get("status"), "a step's status", stepStatuses)
		r.failure(want.Get("error"))
	} else {
		r.word(want, "a step's status", stepStatuses)
	}
	return func(m *matcher, o *outcome) {
		steps := o.stepsAt(t)
		if len(steps) == 0 {
			steps = []recorded{{site{name: t.step.ID}, view.Step{Status: notReached}}}
		}
		for _, step := range steps {
			if subject := "steps." + step.name; want.Kind == yamldoc.Map {
				m.record(want, subject, treeOf(step.Step))
			} else {
				m.match(want, subject, step.Status, exactly)
			}
		}
	}
}

func (r *reader) expectRequests(want *yamldoc.Node, t target, subject string) check {
	count, with, sameKey := want, want.Get("with"), want.Get("same_key")
	if want.Kind == yamldoc.Map {
		r.keys(want, "a step's requests", "count", "with", "same_key")
		count = want.Get("count")
	}
	r.count(count, "a number of requests")
	r.flag(sameKey, `"same_key"`)
	return func(m *matcher, o *outcome) {
		settings, keys, keyless := []any{}, map[string]bool{}, false
		for _, s := range o.sent {
			if s.request.Check == t.check && t.matches(s.site) {
				settings, keys[s.request.Key] = append(settings, s.settings()), true
				keyless = keyless || !s.request.Mode.SendsKey()
			}
		}
		if m.match(count, subject, treeOf(len(settings)), exactly); len(settings) == 0 && count == nil {
			m.add(want.Position, subject, string(jsonOf(want)), "(no request was sent)")
			return
		}
		if sameKey != nil && keyless {
			m.add(sameKey.Position, subject+".same_key", sameKey.Text, "(the step sends no key)")
		} else {
			m.match(sameKey, subject+".same_key", len(keys) <= 1, exactly)
		}
		if with != nil && with.Kind == yamldoc.List {
			m.match(with, subject, settings, partly)
			return
		}
		for i, sent := range settings {
			m.match(with, fmt.Sprintf("%s[%d]", subject, i), sent, partly)
		}
	}
}
