package settle

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// handlerRequest has a key, so that each failed execution starts its handler once.
func handlerRequest(view *progress.View) runs.Request {
	return runs.Request{
		Workflow: view.Plan.OnError, By: "run " + view.Run.ID,
		Trigger: ledger.Trigger{Kind: ledger.ByError, Run: view.Run.ID, Execution: view.Execution.Number},
		Key:     view.Run.UniqueID() + "/" + strconv.Itoa(view.Execution.Number),
		Labels:  view.Run.Labels, Trace: view.Run.TraceWithin(view.Execution, ledger.Address{}, 0),
	}
}

func (s *Service) startHandler(ctx context.Context, view *progress.View) error {
	if _, err := s.Ledger.Run(ctx, view.Execution.Handler); !errors.Is(err, ledger.ErrNotFound) {
		return err
	}
	request := handlerRequest(view)
	input, err := s.handlerInput(ctx, view)
	if err != nil {
		return err
	}
	request.Made = &input
	if _, _, err = s.Runs.Start(ctx, request); refusal.KindOf(err) == 0 {
		return err
	}
	cause := view.Execution.Error
	letter := ledger.LetterOf(view.Run.ID, "handler")
	letter.Round, letter.Workflow, letter.Step, letter.Error = view.Execution.Number, view.Run.Workflow, cause.Step, cause
	letter.Reason, view.Execution.Handler = "the error handler could not start: "+err.Error(), ""
	return s.file(ctx, letter)
}

// handlerInput tells the handler the error and the run. `steps` has the steps outside foreach
// items, and those of the items around the step that failed.
func (s *Service) handlerInput(ctx context.Context, view *progress.View) (value.Encoded, error) {
	room := limits.GatheredBytes
	text := func(stored ledger.Value) any {
		if stored = stored.Public(); stored.Size() > room {
			return map[string]any{"too_large": true, "bytes": stored.Size()}
		}
		room -= stored.Size()
		part, err := s.Ledger.Part(ctx, stored)
		view.Check(err)
		return value.Shown(part, "/v1") // A handler tells people of the failure, so it gets values as the API shows them.
	}
	input, cause := text(view.Run.Input), view.Execution.Error.Value().(map[string]any)
	cause["input"], cause["attempts"] = nil, 0
	var scope ledger.Scope
	if failed := view.Find(view.Execution.Error.Step); failed != nil {
		cause["input"], cause["attempts"], scope = text(failed.Input), failed.AttemptsIn(failed.Execution), failed.Scope
	}
	steps, lists := map[string]any{}, [][]*workflow.Step{view.Plan.Steps}
	for _, item := range scope {
		lists = append(lists, view.Plan.Step(item.Each).Body())
	}
	for _, list := range lists {
		for _, step := range workflow.Beside(list) {
			if record := view.At(step, scope).Record(); record.Exists() {
				steps[step.ID] = map[string]any{"status": record.Shown(), "output": text(record.Output), "error": record.Error.Value()}
			}
		}
	}
	if view.Err() != nil {
		return value.Encoded{}, view.Err()
	}
	return value.Encode(map[string]any{"error": cause, "run": map[string]any{
		"id": view.Run.ID, "workflow": view.Run.Workflow, "url": s.Variables.RunURL(view.Run.ID), "input": input, "steps": steps,
	}})
}

func (s *Service) fileFailedHandler(ctx context.Context, handler *ledger.Run) error {
	failed, err := s.Ledger.Run(ctx, handler.Trigger.Run)
	if errors.Is(err, ledger.ErrNotFound) {
		failed = handler // The run that failed has expired, and the letter must be kept somewhere.
	} else if err != nil {
		return err
	}
	cause := handler.Last().Error
	letter := ledger.LetterOf(failed.ID, "handler")
	letter.Round, letter.HandlerRound = handler.Trigger.Execution, handler.Last().Number
	letter.Workflow, letter.Step, letter.Error = failed.Workflow, cause.Step, cause
	letter.Reason = fmt.Sprintf("the error handler %s failed: %s", handler.Workflow, cause.Message)
	if letter.Data.JSON, err = jsonvalue.Marshal(map[string]any{"handler": handler.Workflow, "run": handler.ID}); err != nil {
		return err
	}
	return s.file(ctx, letter)
}

func (s *Service) file(ctx context.Context, letter *ledger.Letter) error {
	letter.Source = ledger.FromHandler
	return s.Ledger.File(ctx, letter, s.Metrics)
}

func (s *Service) closeHandlerLetters(ctx context.Context, run *ledger.Run) error {
	letters, err := s.Ledger.HandlerLetters(ctx, run.ID)
	for _, letter := range letters {
		if err := s.Ledger.Close(ctx, letter, ledger.ClosedByReplay); err != nil {
			return err
		}
	}
	return err
}
