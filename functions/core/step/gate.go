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
func (s stepRun) gate(verdict progress.Verdict) (task.Reply, error) {
	record := s.Record()
	if verdict != progress.Resume {
		if err := s.openGate(); err != nil {
			return task.Reply{}, err
		}
	}
	if s.now().Before(record.Gate.ExpiresAt) {
		return s.awaitUntil(record.Gate.ExpiresAt), nil
	}
	s.Run.OpenGates--
	message := "nobody decided within " + workflow.FormatDuration(s.Step.GateTimeout)
	return task.Reply{}, s.fail(&failure.Error{Step: record.Path, Category: failure.Timeout, Message: message}, s.Run)
}

func (s stepRun) openGate() error {
	if err := s.begin(false); err != nil {
		return err
	}
	settings, _, err := s.h.Variables.Input(s.ctx, s.Place, nil)
	if err != nil {
		return err
	}
	if err := s.keepInput(settings); err != nil {
		return err
	}
	fields := settings.(map[string]any)
	gate := &ledger.Gate{ExpiresAt: s.now().Add(s.Step.GateTimeout)}
	if fields["prompt"] != nil {
		gate.Prompt = shorten(fmt.Sprint(fields["prompt"]))
	}
	written := jsonvalue.At(s.Step.Settings.Source(), "approvers")
	if list, isList := written.([]any); written != nil && (!isList || len(list) > 0) {
		if gate.Approvers, err = names(fields["approvers"]); err != nil {
			return err
		}
	}
	record := s.Record()
	record.Gate, record.Status = gate, ledger.Waiting
	record.Note(s.now(), "info", "waiting for approval: "+gate.Prompt)
	s.Run.OpenGates++
	return s.Save(s.whileGuarded(s.Run, record)...)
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

func (s stepRun) awaitUntil(until time.Time) task.Reply {
	return task.Reply{Enter: 1, Seconds: max(int(math.Ceil(min(until.Sub(s.now()), longestAwait).Seconds())), 1)}
}

// await leaves the token on record for whoever ends the gate or the call. If that has happened
// already nobody will answer it, so the Task ends its own wait by failing.
func (s stepRun) await(token string) error {
	record, wake := s.Record(), &task.Signal{Name: task.Wake, Message: "there is nothing left to wait for"}
	if !record.Status.Open() {
		return wake
	}
	record.Token = token // On a laptop, it ends with the process in any case.
	if err := s.SaveUnsynced(record); err != nil || s.Step.Kind != workflow.Call {
		return err
	}
	child, err := s.Ledger.Run(s.ctx, record.Call.Run)
	if err == nil && !child.Status().Open() {
		return wake
	}
	return err
}
