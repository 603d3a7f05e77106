package replay

import (
	"slices"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// logins holds the ids of the logins outside loops that the replay renews, as the planner finds their readers.
type logins struct{ found []string }

func (l *logins) all(view *progress.View) []string {
	return slices.Concat(view.Execution.Terms.Renew, l.found)
}

// loginsInLoops lists the sensitive steps inside loops that some step reads. Those that are logins
// are renewed in every item that runs again.
func loginsInLoops(plan *workflow.Plan) (ids []string) {
	for _, step := range plan.All() {
		for _, read := range outputsRead(plan, step) {
			if len(read.Loops()) > 0 && read.Action != nil && read.Action.Sensitive && !slices.Contains(ids, read.ID) {
				ids = append(ids, read.ID)
			}
		}
	}
	return ids
}

func outputsRead(plan *workflow.Plan, reader *workflow.Step) (read []*workflow.Step) {
	for _, ref := range reader.Refs().Steps {
		if ref.ReadsOutput() {
			read = append(read, plan.Step(ref.ID))
		}
	}
	return read
}

// renewFor has the replay renew the reused logins that a step which runs, or any step in its items, reads.
func (p *planner) renewFor(reader progress.Place) {
	if len(reader.Scope) > 0 {
		return // Its outermost foreach has seen to it.
	}
	for _, step := range p.view.Plan.All() {
		if loops := step.Loops(); step != reader.Step && (len(loops) == 0 || loops[0] != reader.Step) {
			continue
		}
		for _, read := range outputsRead(p.view.Plan, step) {
			if len(read.Loops()) == 0 {
				p.renew(reader.To(read))
			}
		}
	}
}

func (p *planner) renew(login progress.Place) {
	if !login.IsLogin() || login.Record().Execution == p.view.Execution.Number || !login.OnTheWay() || slices.Contains(p.logins.found, login.Step.ID) {
		return
	}
	again := []progress.Place{login}
	for step := login.Step; step.Parent() != nil; step = step.Parent() {
		around := login.To(step.Parent())
		if record := around.Record(); step.Top().Position() < p.view.From() && (record.Status != ledger.Succeeded || record.Ends) {
			return // A replay from a step does not go back into a failure before it.
		}
		if around.Record().Status == ledger.Succeeded {
			again = append(again, around)
		}
	}
	p.logins.found = append(p.logins.found, login.Step.ID)
	p.renewFor(login)
	for _, place := range slices.Backward(again) {
		path := p.prefix + place.Path()
		p.preview.Reuse = slices.DeleteFunc(slices.Clone(p.preview.Reuse), func(reused string) bool { return reused == path })
		add(&p.preview.Run, path)
	}
}
