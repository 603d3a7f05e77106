package runs

import (
	"context"
	"time"

	"github.com/reprise/reprise/shared/ledger"
)

// resumeTime is how long a resume starts runs itself, within the time that the API has on AWS.
const resumeTime = 20 * time.Second

// Pause makes the workflow's new runs queue. Those under way go on.
func (s *Service) Pause(ctx context.Context, workflow, by string) error {
	if _, err := s.Deployed(ctx, workflow); err != nil {
		return err
	}
	return ledger.Retry(ctx, func() error {
		pause := &ledger.Pause{Workflow: workflow, By: by, Since: s.Clock.Now()}
		if err := s.Ledger.Load(ctx, pause); err != nil || pause.Exists() {
			return err
		}
		return s.Ledger.Save(ctx, pause)
	})
}

// Resume ends a pause, and starts the runs that it held back. It takes a workflow that has been removed since, too.
func (s *Service) Resume(ctx context.Context, workflow string) error {
	err := ledger.Retry(ctx, func() error {
		pause := &ledger.Pause{Workflow: workflow}
		if err := s.Ledger.Load(ctx, pause); err != nil {
			return err
		}
		if !pause.Exists() {
			_, err := s.Deployed(ctx, workflow)
			return err
		}
		return s.Ledger.Save(ctx, ledger.Removed(pause))
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), resumeTime)
	defer cancel()
	if err := s.SweepLines(ctx, workflow); err != nil {
		s.Log.WarnContext(ctx, "the workflow is resumed, and the sweep will start the rest of its queued runs", "workflow", workflow, "error", err)
	}
	return nil
}

// Paused reports which of the workflows are paused.
func (s *Service) Paused(ctx context.Context, workflows ...string) (map[string]bool, error) {
	pauses := make([]ledger.Record, len(workflows))
	for i, name := range workflows {
		pauses[i] = &ledger.Pause{Workflow: name}
	}
	err := s.Ledger.Load(ctx, pauses...)
	paused := map[string]bool{}
	for i, name := range workflows {
		paused[name] = pauses[i].(*ledger.Pause).Exists()
	}
	return paused, err
}
