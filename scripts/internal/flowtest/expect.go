package flowtest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// expectation is a stage's `expect`.
type expectation struct {
	// refused is nil unless the start or the replay is to be refused.
	refused *yamldoc.Node
	checks  []check
}

// check compares one thing in an outcome that has a run.
type check func(*matcher, *outcome)

var runStatuses = []string{view.Succeeded, view.Failed, view.Waiting, view.Cancelled}

func (r *reader) expectation(stage *yamldoc.Node, isReplay bool) expectation {
	n := r.withDigests(stage.Get("expect"))
	known := []string{"status", "output", "error", "attempts", "steps", "requests", "dead_letters", "handler", "log", "took", "refused"}
	if isReplay {
		known = append(known, "preview")
	}
	r.keys(n, `"expect"`, known...)
	e := expectation{refused: n.Get("refused")}
	if n.Get("status") == nil && e.refused == nil {
		e.checks = []check{r.expectStatus(&yamldoc.Node{Position: stage.Position, Kind: yamldoc.String, Text: view.Succeeded})}
	}
	if n == nil {
		return e
	}
	readers := map[string]func(*yamldoc.Node) check{
		"status": r.expectStatus, "output": r.expectOutput, "error": r.expectError,
		"attempts": r.byStep("attempts", r.expectAttempts), "steps": r.byStep("steps", r.expectStep),
		"requests": r.byStep("requests", r.expectRequests), "dead_letters": r.expectLetters,
		"handler": r.expectHandler, "log": r.expectLog, "took": r.expectTook, "preview": r.expectPreview,
	}
	if e.refused != nil && e.refused.Kind != yamldoc.String {
		r.Expected(e.refused, `"refused"`, "a part of the refusal's text")
	}
	for _, entry := range n.Entries {
		if read := readers[entry.Key.Text]; read != nil {
			e.checks = append(e.checks, read(entry.Value))
		}
	}
	if e.refused != nil && !isReplay && len(e.checks) > 0 {
		r.Errorf(e.refused.Position, "a start that is refused leaves no run to expect anything else of")
	}
	return e
}

func (s stage) judge(o *outcome) []Mismatch {
	m := &matcher{}
	switch want := s.expect.refused; {
	case want == nil && o.refused != "":
		m.add(s.at, "refused", nothing, string(encode(o.refused)))
		return m.found
	case want != nil && o.refused == "":
		m.add(want.Position, "refused", string(jsonOf(want)), "(it was accepted)")
	case want != nil:
		m.contains(want, "refused", o.refused)
	}
	if o.run != nil {
		for _, check := range s.expect.checks {
			check(m, o)
		}
	}
	return m.found
}

func (r *reader) expectStatus(n *yamldoc.Node) check {
	r.word(n, "a status that a run stops in", runStatuses)
	return func(m *matcher, o *outcome) { m.match(n, "status", o.run.Status, exactly) }
}

func (*reader) expectOutput(n *yamldoc.Node) check {
	return func(m *matcher, o *outcome) { m.match(n, "output", treeOf(o.run.Output), exactly) }
}

func (r *reader) expectError(n *yamldoc.Node) check {
	r.failure(n)
	return func(m *matcher, o *outcome) { m.failure(n, "error", treeOf(o.run.Error)) }
}

// failure checks the form of an expected error: null, a category, or some of its fields.
func (r *reader) failure(n *yamldoc.Node) {
	if n != nil && n.Kind == yamldoc.String {
		r.word(n, "a failure category", categories())
		return
	}
	r.keys(n, "an error", "step", "category", "message", "status", "in_doubt")
	if category := n.Get("category"); category != nil && category.Kind != yamldoc.Map {
		r.word(category, "a failure category", categories())
	}
}

func (r *reader) expectLetters(n *yamldoc.Node) check {
	if n.Kind == yamldoc.Number {
		r.count(n, `"dead_letters"`)
		return func(m *matcher, o *outcome) { m.match(n, "dead_letters", treeOf(len(o.letters)), exactly) }
	}
	wanted := oneOrMany(n)
	for _, want := range wanted {
		r.keys(want, "a dead letter", "step", "reason", "data", "error", "workflow")
		r.failure(want.Get("error"))
	}
	return func(m *matcher, o *outcome) {
		left := make([]any, len(o.letters))
		for i, letter := range o.letters {
			left[i] = treeOf(map[string]any{
				"step": letter.Step, "reason": letter.Reason, "data": letter.Data, "error": letter.Error, "workflow": letter.Workflow,
			})
		}
		if len(left) != len(wanted) {
			m.differs(n, "dead_letters", left)
			return
		}
		// Their order follows from jitter, so any will do. Those without a partner are compared in turn.
		var lonely []int
		for i, want := range wanted {
			fits := func(letter any) bool { return holds(func(m *matcher) { m.record(want, "", letter) }) }
			if at := slices.IndexFunc(left, fits); at >= 0 {
				left = slices.Delete(left, at, at+1)
			} else {
				lonely = append(lonely, i)
			}
		}
		for at, i := range lonely {
			m.record(wanted[i], "dead_letters["+strconv.Itoa(i)+"]", left[at])
		}
	}
}

func (r *reader) expectHandler(n *yamldoc.Node) check {
	switch n.Kind {
	case yamldoc.Bool:
	case yamldoc.String:
		r.word(n, "a status that a run stops in", runStatuses)
	case yamldoc.Map:
		r.keys(n, `"handler"`, "workflow", "status", "input", "output", "error")
		r.failure(n.Get("error"))
	default:
		r.Expected(n, `"handler"`, "true, false, a status or a map")
	}
	return func(m *matcher, o *outcome) {
		switch {
		case n.Kind == yamldoc.Bool:
			m.match(n, "handler", o.handler != nil, exactly)
		case o.handler == nil:
			m.add(n.Position, "handler", string(jsonOf(n)), "(no handler ran)")
		case n.Kind == yamldoc.String:
			m.match(n, "handler", o.handler.Status, exactly)
		default:
			m.record(n, "handler", treeOf(o.handler))
		}
	}
}

func (r *reader) expectLog(n *yamldoc.Node) check {
	for _, want := range oneOrMany(n) {
		r.text(want, "a line of the log")
	}
	return func(m *matcher, o *outcome) {
		for _, want := range oneOrMany(n) {
			if !slices.ContainsFunc(o.log, func(line string) bool { return strings.Contains(line, want.Text) }) {
				m.add(want.Position, "log", "(a line with "+string(jsonOf(want))+" in it)", string(encode(o.log)))
			}
		}
	}
}

func (r *reader) expectTook(n *yamldoc.Node) check {
	r.keys(n, `"took"`, "at_least", "at_most")
	least, most := r.duration(n.Get("at_least"), `"at_least"`), r.duration(n.Get("at_most"), `"at_most"`)
	return func(m *matcher, o *outcome) {
		last := o.run.Executions[len(o.run.Executions)-1]
		if took := last.EndedAt.Sub(last.StartedAt.Time); last.EndedAt.IsZero() {
			m.add(n.Position, "took", string(jsonOf(n)), "(the run has not ended)")
		} else if took < least || n.Get("at_most") != nil && took > most {
			m.differs(n, "took", workflow.FormatDuration(took))
		}
	}
}

func (r *reader) expectPreview(n *yamldoc.Node) check {
	r.keys(n, `"preview"`, "reuse", "run", "repeats", "unresolved", "warnings")
	return func(m *matcher, o *outcome) { m.match(n, "preview", treeOf(o.preview), partly) }
}
