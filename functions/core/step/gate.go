package step

import (
	"fmt"
	"math"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
)

// longestAwait bounds the wait for one token, so that even a wake that is lost costs only time.
const longestAwait = 12 * time.Hour

// gate opens an approval, or times it out. A decision ends the record by itself.
func (t turn) gate(verdict progress.Verdict) (task.Reply, error) {
	record := t.Record()
	if verdict != progress.Resume {
		if err := t.openGate(); err != nil {
			return task.Reply{}, err
		}
	}
	if t.now().Before(record.Gate.ExpiresAt) {
		return t.awaitUntil(record.Gate.ExpiresAt), nil
	}
	t.Run.OpenGates--
	message := "nobody decided within " + workflow.FormatDuration(t.Step.GateTimeout)
	return task.Reply{}, t.fail(&failure.Error{Step: record.Path, Category: failure.Timeout, Message: message}, t.Run)
}

func (t turn) openGate() error {
	if err := t.begin(false); err != nil {
		return err
	}
	settings, _, err := t.h.Variables.Input(t.ctx, t.Place, nil)
	if err != nil {
		return err
	}
	if err := t.keepInput(settings); err != nil {
		return err
	}
	fields := settings.(map[string]any)
	gate := &ledger.Gate{ExpiresAt: t.now().Add(t.Step.GateTimeout)}
	if fields["prompt"] != nil {
		gate.Prompt = shorten(fmt.Sprint(fields["prompt"]))
	}
	written := jsonvalue.At(t.Step.Settings.Source(), "approvers")
	if list, isList := written.([]any); written != nil && (!isList || len(list) > 0) {
		if gate.Approvers, err = names(fields["approvers"]); err != nil {
			return err
		}
	}
	record := t.Record()
	record.Gate, record.Status = gate, ledger.Waiting
	record.Note(t.now(), "info", "waiting for approval: "+gate.Prompt)
	t.Run.OpenGates++
	return t.Save(t.whileGuarded(t.Run, record)...)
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

func (t turn) awaitUntil(until time.Time) task.Reply {
	return task.Reply{Enter: 1, Seconds: max(int(math.Ceil(min(until.Sub(t.now()), longestAwait).Seconds())), 1)}
}

// await leaves the token on record for whoever ends the gate or the call. If that has happened
// already nobody will answer it, so the Task ends its own wait by failing.
func (t turn) await(token string) error {
	record, wake := t.Record(), &task.Signal{Name: task.Wake, Message: "there is nothing left to wait for"}
	if !record.Status.Open() {
		return wake
	}
	record.Token = token // On a laptop, it ends with the process in any case.
	if err := t.SaveUnsynced(record); err != nil || t.Step.Kind != workflow.Call {
		return err
	}
	child, err := t.Ledger.Run(t.ctx, record.Call.Run)
	if err == nil && !child.Status().Open() {
		return wake
	}
	return err
}
