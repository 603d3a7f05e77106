package step

import (
	"fmt"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/waiting"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// gateRun is a stepRun whose step is a gate.
type gateRun struct{ stepRun }

// advance opens an approval, or times it out. A decision ends the record by itself.
func (g gateRun) advance(verdict progress.Verdict) (task.Reply, error) {
	record := g.Record()
	if verdict != progress.Resume {
		if err := g.openGate(); err != nil {
			return task.Reply{}, err
		}
	}
	if g.now().Before(record.Gate.ExpiresAt) {
		return g.awaitUntil(record.Gate.ExpiresAt), nil
	}
	message := "nobody decided within " + workflow.FormatDuration(g.Step.GateTimeout)
	return task.Reply{}, g.fail(&failure.Error{Step: record.Path, Category: failure.Timeout, Message: message})
}

func (g gateRun) openGate() error {
	if err := g.begin(false); err != nil {
		return err
	}
	settings, _, err := g.h.Variables.Input(g.ctx, g.Place, nil)
	if err != nil {
		return err
	}
	if err := g.keepInput(settings); err != nil {
		return err
	}
	fields := settings.(map[string]any)
	gate := &ledger.Gate{ExpiresAt: g.now().Add(g.Step.GateTimeout)}
	if fields["prompt"] != nil {
		gate.Prompt = shorten(fmt.Sprint(fields["prompt"]))
	}
	written := jsonvalue.At(g.Step.Settings.Source(), "approvers")
	if list, isList := written.([]any); written != nil && (!isList || len(list) > 0) {
		if gate.Approvers, err = names(fields["approvers"]); err != nil {
			return err
		}
	}
	record := g.Record()
	record.Gate = gate
	record.Note(g.now(), "info", "waiting for approval: "+gate.Prompt)
	return g.Save(g.whileGuarded(append(waiting.Begin(g.Place), record)...)...)
}

// names refuses an expression that gives an empty list, which would let anyone decide.
func names(approvers any) ([]string, error) {
	list, isList := approvers.([]any)
	if !isList {
		list = []any{approvers}
	}
	var all []string
	for _, approver := range list {
		name, _ := approver.(string)
		if name == "" {
			return nil, failure.New(failure.Expression, "each of `approvers` must be a name, but one is %s", describe(approver))
		}
		all = append(all, name)
	}
	if len(all) == 0 {
		return nil, failure.New(failure.Expression, "`approvers` is empty, so nobody could decide")
	}
	return all, nil
}
