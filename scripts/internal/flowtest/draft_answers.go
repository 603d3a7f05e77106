package flowtest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
)

func (d *draft) answers(step recorded, planned *workflow.Step) (answers []any) {
	for i, attempt := range step.Attempts {
		answer := d.success(step, planned)
		if attempt.Error != nil {
			answer = d.failure(attempt.Error, planned)
			if wait := askedWait(step.Step, i, planned.Action.Retry); wait > 0 && answer[0].Key == "fail" {
				answer = answer.with("retry_after", workflow.FormatDuration(wait))
			} else if wait > 0 {
				answer = answer.with("headers", object{}.with("Retry-After", int(wait.Seconds())))
			}
		}
		answers = append(answers, d.timed(answer, attempt.EndedAt.Sub(attempt.StartedAt.Time), planned.Action.Timeout))
	}
	// Under a business key, a step may have taken another run's output.
	if len(answers) == 0 && step.Status == view.Succeeded {
		answers = append(answers, d.success(step, planned))
	}
	return answers
}

// askedWait is the pause after an attempt, if it is too long for the back-off to explain. The
// Retry-After that caused it is not on record.
func askedWait(step view.Step, position int, policy retry.Policy) time.Duration {
	const slack = retry.MaxSmallJitter + 3*time.Second
	attempt, until := step.Attempts[position], time.Time{}
	if later := step.Attempts[position+1:]; len(later) > 0 && later[0].Execution == attempt.Execution {
		until = later[0].StartedAt.Time
	} else if len(later) == 0 && step.Status == view.Cancelled {
		until = step.EndedAt.Add(slack) // The run was stopped before the pause was over.
	}
	if wait := until.Sub(attempt.EndedAt.Time).Round(time.Second); wait > policy.Backoff(position+1)+2*slack {
		return wait
	}
	return 0
}

// timed keeps how long an answer took, if that is worth telling and did not time the step out.
func (d *draft) timed(answer object, took, timeout time.Duration) object {
	if took = took.Round(d.grain()); took <= 0 || took >= timeout {
		return answer
	}
	return answer.with("after", workflow.FormatDuration(took))
}

func (d *draft) success(step recorded, planned *workflow.Step) object {
	output := d.mocked(step.Output)
	fields, _ := output.(map[string]any)
	headers, _ := fields["headers"].(map[string]any)
	switch {
	case planned.Kind == workflow.DeadLetter || planned.Kind == workflow.Slack:
		return object{}
	case planned.Action.Sensitive:
		return object{}.with("output", d.standIn(step))
	case planned.Kind != workflow.HTTP || headers == nil || fields["cookies"] != nil || d.headers && !readsBack(headers, fields["body"]):
		return object{}.with("output", output)
	}
	answer := object{}.with("status", fields["status"])
	if d.headers {
		answer = answer.with("headers", headers)
	}
	if fields["body"] != nil {
		answer = answer.with("body", fields["body"])
	}
	return answer
}

// readsBack reports whether a recorded body, which is decoded already, would be read the same again.
func readsBack(headers map[string]any, body any) bool {
	contentType, _ := headers["content-type"].(string)
	_, charset, declared := strings.Cut(strings.ToLower(contentType), "charset=")
	_, isText := body.(string)
	return headers["content-encoding"] == nil && (!declared || charset == "utf-8") && (!isText || !strings.Contains(contentType, "json"))
}

// standIn takes the place of a sensitive output. It has each field that its workflow reads.
func (d *draft) standIn(step recorded) any {
	plan := d.reader.reached(step.hops[len(step.hops)-1].workflow)
	reads := regexp.MustCompile(`steps\.` + step.ID + `\.output((?:\??\.\w+)+)`)
	var shape any = secret.Mask
	for _, read := range reads.FindAllSubmatch(plan.Encoded(), -1) {
		var value any = secret.Mask
		for _, field := range slices.Backward(strings.FieldsFunc(string(read[1]), func(c rune) bool { return c == '.' || c == '?' })) {
			value = map[string]any{field: value}
		}
		shape = jsonvalue.MergePatch(shape, value)
	}
	return shape
}

// answered takes apart the http node's message for a response that is no success.
var answered = regexp.MustCompile(`^\S+ \S+ answered \d{3}[^:,(]*(\([^)]*\))?(?:: (.*))?$`)

// failure is a response where it can be, so that a `classify` added later will see it.
func (d *draft) failure(err *view.Error, planned *workflow.Step) object {
	message := d.redactor.Text(err.Message)
	if parts := answered.FindStringSubmatch(message); parts != nil && err.Status != nil && speaksHTTP(planned.Kind) {
		answer := object{}.with("status", *err.Status)
		switch note, body := parts[1], parts[2]; {
		case json.Valid([]byte(body)):
			tree := treeOf(json.RawMessage(body))
			d.maskCredentials(tree)
			return answer.with("body", tree)
		case note != "": // The rule that matched may have read more than the message kept.
		case body != "":
			return answer.with("body", body)
		default:
			return answer
		}
	}
	answer := object{}.with("fail", string(err.Category))
	if err.Status != nil {
		answer = answer.with("status", *err.Status)
	}
	if planned.Action.Idempotency.Mode != workflow.ModeSafe && err.InDoubt != leavesDoubt(err.Category) {
		answer = answer.with("in_doubt", err.InDoubt)
	}
	return answer.with("message", message)
}
