package api

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
)

// runFilter reads the filters that the list of runs, a bulk replay and a cancel of many share.
func (q *query) runFilter(statuses ...string) ledger.RunFilter {
	filter := ledger.RunFilter{Workflow: q.text("workflow"), Since: q.time("since"), Until: q.time("until"), Label: q.label(), Text: strings.TrimSpace(q.text("q"))}
	for _, status := range q.choices("status", statuses...) {
		filter.Statuses = append(filter.Statuses, ledger.Status(status))
	}
	if utf8.RuneCountInString(filter.Text) > limits.LabelLength {
		q.refuse("q is longer than the limit of %d characters", limits.LabelLength)
	}
	return filter
}

func (q *query) label() string {
	label := q.text("label")
	if name, text, isPair := strings.Cut(label, ":"); label != "" && (!isPair || name == "") {
		q.refuse("label must be a name and a value, such as order:A-1042, and is %.80q", label)
	} else if utf8.RuneCountInString(text) > limits.LabelLength {
		q.refuse("the label's value is longer than the limit of %d characters, at which labels are cut", limits.LabelLength)
	}
	return label
}

// filterOf is runFilter for the fields of a body, whose request changes the runs that it selects.
func filterOf(fields map[string]string, statuses ...string) (ledger.RunFilter, error) {
	q := &query{values: url.Values{}}
	for name, text := range fields {
		if q.values.Set(name, text); text != "" && strings.TrimSpace(text) == "" {
			q.refuse("%s is blank, and would select every run", name)
		}
	}
	filter := q.runFilter(statuses...)
	if filter.Workflow != "" && !history.CanNameWorkflow(filter.Workflow) {
		q.refuse("workflow is %q, which cannot be the name of one", filter.Workflow)
	}
	return filter, q.err
}
