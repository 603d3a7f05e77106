package flowtest

import (
	"net/http"
	"reflect"
	"regexp"
	"strings"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

var itemsInName = regexp.MustCompile(`\w+\[\d+\]\.`)

// general is a site's name without its foreach items.
func general(name string) string { return itemsInName.ReplaceAllString(name, "") }

// mocks gives each step its recorded answers. In a foreach the commonest stand under the step's
// id, and the other items have theirs by path.
func (d *draft) mocks() object {
	var names []string
	answers := map[string][]any{}
	add := func(name string, more ...any) {
		if answers[name] == nil && len(more) > 0 {
			names = append(names, name)
		}
		answers[name] = append(answers[name], more...)
	}
	for _, step := range d.steps {
		switch planned, name := d.planned(step), step.acrossRounds(d.reader.plans); {
		case planned == nil:
		case planned.Kind == workflow.Gate:
			add(name, d.decisions(step)...)
		case planned.Kind == workflow.Await:
			add(name, d.arrivals(step)...)
		default:
			add(name, d.answers(step, planned)...)
			add(name+checkSuffix, d.checks(step, planned)...)
		}
	}
	commonest, counts := map[string]string{}, map[[2]string]int{}
	variant := func(name string) [2]string { return [2]string{general(name), string(encode(answers[name]))} }
	for _, name := range names {
		answers[name] = withoutRepeats(answers[name])
		key := variant(name)
		if counts[key]++; commonest[key[0]] == "" || counts[key] > counts[variant(commonest[key[0]])] {
			commonest[key[0]] = name
		}
	}
	var mocks object
	for _, name := range names {
		// A gate without a mock stays open, which an item could not say beside a mock for all.
		if usual := commonest[general(name)]; d.Run.Status == view.Waiting || variant(name) != variant(usual) {
			mocks = mocks.with(name, oneOrList(answers[name]))
		} else if name == usual {
			mocks = mocks.with(general(name), oneOrList(answers[name]))
		}
	}
	return mocks
}

func withoutRepeats(answers []any) []any {
	for len(answers) > 1 && reflect.DeepEqual(answers[len(answers)-1], answers[len(answers)-2]) {
		answers = answers[:len(answers)-1]
	}
	return answers
}

func oneOrList(items []any) any {
	if len(items) == 1 {
		return items[0]
	}
	return items
}

// checks works out what a step's `check` was told, from what followed each attempt in doubt.
func (d *draft) checks(step recorded, planned *workflow.Step) (answers []any) {
	for i, attempt := range step.Attempts {
		if planned.Action.Idempotency.Check == nil || attempt.Error == nil || !attempt.Error.InDoubt {
			continue
		}
		last := i == len(step.Attempts)-1
		retried := !last && step.Attempts[i+1].Execution == attempt.Execution
		switch {
		case !retried && (last && step.Status == view.Unknown || d.held(attempt)):
			answers = append(answers, object{}.with("status", http.StatusServiceUnavailable))
		case last && (step.Status == view.Succeeded || step.Status == view.Undone):
			answers = append(answers, object{}.with("output", d.mocked(step.Output)))
		default:
			answers = append(answers, object{}.with("status", http.StatusNotFound))
		}
	}
	return answers
}

// earlierRefusals finds how a wait ended before it last began, in the executions that it failed. A record keeps only the last end.
func (d *draft) earlierRefusals(step recorded) (answers []any) {
	for _, execution := range d.Run.Executions[:d.executionAt(step.StartedAt)] {
		if err := execution.Error; err != nil && string(err.Step) == step.name {
			answers = append(answers, d.refusal(err))
		}
	}
	return answers
}

func (d *draft) decisions(step recorded) []any {
	answers := d.earlierRefusals(step)
	switch output, _ := d.value(step.Output).(map[string]any); {
	case step.Error != nil:
		answers = append(answers, d.refusal(step.Error))
	case step.Status == view.Succeeded:
		answer := object{}.with("approve", true).with("by", output["by"])
		if output["comment"] != nil {
			answer = answer.with("comment", output["comment"])
		}
		answers = append(answers, d.timed(answer, step.EndedAt.Sub(step.StartedAt.Time), d.planned(step).GateTimeout))
	case step.Status == view.Cancelled:
		answers = append(answers, object{}.with("fail", string(failure.Timeout)))
	}
	return answers
}

func (d *draft) refusal(err *view.Error) object {
	if err.Category != failure.Rejected {
		return object{}.with("fail", string(failure.Timeout))
	}
	by, comment, commented := strings.Cut(strings.TrimPrefix(d.redactor.Text(err.Message), "rejected by "), ": ")
	answer := object{}.with("approve", false).with("by", by)
	if commented {
		answer = answer.with("comment", comment)
	}
	return answer
}
