package flowtest

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// answer is what one attempt gets, or what happens at a gate. The zero answer is a plain success.
type answer struct {
	// after is how long the answer takes to come.
	after time.Duration

	response  httpaction.Canned
	output    any
	hasOutput bool

	fail       failure.Category
	message    string
	inDoubt    bool
	retryAfter time.Duration

	by, comment string
}

// mock is the answers for a target. Each site goes through them by itself, and the last repeats.
type mock struct {
	target
	answers []answer
}

// mocks is one `mock` map.
type mocks []*mock

// find gives the most precise mock for a site, or nil.
func (ms mocks) find(at site, check bool) *mock {
	var found *mock
	for _, m := range ms {
		if m.check == check && m.matches(at) && (found == nil || m.precision() > found.precision()) {
			found = m
		}
	}
	return found
}

// leavesDoubt reports whether a failure of this category may come after the request took effect.
func leavesDoubt(category failure.Category) bool {
	return slices.Contains([]failure.Category{
		failure.Timeout, failure.Network, failure.Unavailable, failure.Crash, failure.Failed, failure.UnknownOutcome,
	}, category)
}

func categories() []string {
	var names []string
	for _, category := range failure.Categories() {
		names = append(names, string(category))
	}
	return names
}

func speaksHTTP(kind workflow.Kind) bool { return actions.All.Find(kind).Reach == action.Web }

func (r *reader) mocks(n *yamldoc.Node) mocks {
	var all mocks
	for _, entry := range r.entries(n, `"mock"`) {
		m := &mock{target: r.target(entry.Key)}
		read := r.answer
		switch {
		case m.step == nil:
			continue
		case m.step.Kind == workflow.Gate:
			read = r.decision
		case m.step.Kind == workflow.Await:
			read = r.arrival
		case !m.step.Kind.IsAction() && m.step.Kind != workflow.Call:
			r.Errorf(entry.Key.Position, "%s is a %s step: only actions, gates, awaits and calls can be mocked", m.step.ID, m.step.Kind)
			continue
		}
		for _, item := range oneOrMany(entry.Value) {
			m.answers = append(m.answers, read(item, m.target))
		}
		if len(m.answers) == 0 {
			r.Errorf(entry.Key.Position, "the mock of %s has no answers", entry.Key.Text)
		}
		all = append(all, m)
	}
	return all
}

func (r *reader) answer(n *yamldoc.Node, t target) answer {
	if n.Kind == yamldoc.Number {
		n = &yamldoc.Node{Position: n.Position, Kind: yamldoc.Map, Entries: []yamldoc.Entry{{Key: &yamldoc.Node{Text: "status"}, Value: n}}}
	}
	if n.Kind != yamldoc.Map {
		r.Expected(n, "an answer", "an HTTP status, {status, body, headers}, {output} or {fail: category}")
		return answer{}
	}
	r.keys(n, "an answer", "status", "body", "headers", "output", "fail", "message", "in_doubt", "retry_after", "after")
	a := answer{after: r.duration(n.Get("after"), `"after"`), response: httpaction.Canned{Status: r.status(n.Get("status"))}}
	switch {
	case n.Get("fail") != nil:
		r.without(n, `cannot stand beside "fail"`, "body", "headers", "output")
		a.fail = failure.Category(r.word(n.Get("fail"), "a failure category", categories()))
		a.message, a.retryAfter = r.text(n.Get("message"), `"message"`), r.duration(n.Get("retry_after"), `"retry_after"`)
		if a.inDoubt = leavesDoubt(a.fail); n.Get("in_doubt") != nil {
			a.inDoubt = r.flag(n.Get("in_doubt"), `"in_doubt"`)
		}
		return a
	case n.Get("output") != nil:
		r.without(n, `cannot stand beside "output"`, "status", "body", "headers")
		a.output, a.hasOutput = r.withFiles(n.Get("output")), true
	case !speaksHTTP(t.step.Kind) && !t.check:
		r.without(n, "is for http and slack steps: answer this "+string(t.step.Kind)+" step with {output} or {fail}", "status", "body", "headers")
	default:
		a.response.Body, a.response.Repeated = r.body(n.Get("body")), r.headers(n.Get("headers"))
	}
	r.without(n, `needs "fail" beside it`, "message", "in_doubt", "retry_after")
	return a
}

func (r *reader) body(n *yamldoc.Node) any {
	body := r.withFiles(n)
	if _, isFile := body.(*value.File); !isFile && value.Holds[*value.File](body) {
		r.Errorf(n.Position, `a file must be the whole "body": JSON cannot hold one`)
	}
	return body
}

// headers takes a list for a header that comes more than once.
func (r *reader) headers(n *yamldoc.Node) http.Header {
	headers := http.Header{}
	for _, header := range r.entries(n, `"headers"`) {
		if absent(header.Value) {
			headers.Add(header.Key.Text, "")
		}
		for _, item := range oneOrMany(header.Value) {
			headers.Add(header.Key.Text, r.text(item, "a header"))
		}
	}
	return headers
}

func (r *reader) without(n *yamldoc.Node, why string, keys ...string) {
	for _, entry := range n.Entries {
		if slices.Contains(keys, entry.Key.Text) {
			r.Errorf(entry.Value.Position, "%q %s", entry.Key.Text, why)
		}
	}
}

func (r *reader) status(n *yamldoc.Node) int {
	if n == nil {
		return 0
	}
	status, err := strconv.Atoi(n.Text)
	if err != nil || status < 200 || status > 599 {
		r.Expected(n, `"status"`, "an HTTP status from 200 to 599")
	}
	return status
}

// decision reads an answer at a gate, and gives a rejection as the failure that it causes.
func (r *reader) decision(n *yamldoc.Node, _ target) answer {
	const forms = "{approve: true}, {approve: false} or {fail: timeout}"
	approve, fail := n.Get("approve"), n.Get("fail")
	if n.Kind != yamldoc.Invalid && (approve == nil) == (fail == nil) {
		r.Errorf(n.Position, "the answer at a gate must be %s", forms)
		return answer{}
	}
	r.keys(n, "a decision", "approve", "by", "comment", "after", "fail")
	a := answer{after: r.duration(n.Get("after"), `"after"`), by: r.text(n.Get("by"), `"by"`), comment: r.text(n.Get("comment"), `"comment"`)}
	if fail != nil {
		a.fail = failure.Category(r.word(fail, "a way for a gate to fail", []string{string(failure.Timeout), string(failure.Rejected)}))
	} else if !r.flag(approve, `"approve"`) {
		a.fail = failure.Rejected
	}
	return a
}
