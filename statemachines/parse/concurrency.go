package parse

import (
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

func (r *reader) readConcurrency(workflowFields fields) {
	written, ok := workflowFields.get("concurrency")
	if !ok {
		return
	}
	f, rule := r.fields(written.Value, concurrencyKeys), &workflow.Concurrency{Limit: 1}
	if e, ok := f.get("key"); ok {
		if e.Value.Kind == yamldoc.Null || e.Value.HasExpression() { // A fixed key is the same as none.
			r.varying(e, "every run", "input.account")
		}
		r.refuseBareName(f)
		rule.Key = r.value(e.Value, site{role: runStart})
	}
	if e, ok := f.get("limit"); ok {
		rule.Limit, _ = r.whole(e, 1, limits.RunsAtOnce)
	}
	if e, ok := f.get("overflow"); ok {
		overflow, _ := r.word(e, overflows)
		rule.Skip = overflow == "skip"
	}
	r.plan.Concurrency = rule
}
