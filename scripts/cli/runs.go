package cli

import (
	"errors"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

// troubledShown is how many steps within foreach items `show` lists unasked.
const troubledShown = 20

// listing adds --limit to a command, and gives what fetches and prints its list.
func listing[T any](command *cobra.Command, limit int, none string) func(*session, client.List[T], func([]T) error) error {
	command.Flags().IntVar(&limit, "limit", limit, "list at most `N`; 0 for all")
	return func(s *session, list client.List[T], print func([]T) error) error {
		if limit < 0 {
			return usage("--limit must be 0 or more, and is %d", limit)
		}
		// One more than is shown tells whether there are more.
		items, err := list.First(s.ctx, limit+min(limit, 1))
		if err != nil {
			return asUsage(err)
		}
		if len(items) == 0 && !s.asJSON {
			complain(command.ErrOrStderr(), errors.New(none))
			return nil
		}
		if limit > 0 && len(items) > limit {
			items = items[:limit]
			defer complain(command.ErrOrStderr(), errors.New("there are more; --limit 0 lists all"))
		}
		return print(items)
	}
}

// asUsage is for a request made only of flags, so that a value refused is one typed wrongly.
func asUsage(err error) error {
	if client.StatusOf(err) == http.StatusUnprocessableEntity {
		return usageError{err}
	}
	return err
}

func (a *app) runs() *cobra.Command {
	var filter client.RunFilter
	command := &cobra.Command{
		Use: "runs", Short: "List runs, newest first", Args: asUsed, ValidArgsFunction: cobra.NoFileCompletions,
		Example: "  reprise runs --status failed --since 2h\n  reprise runs --label order:A-1042\n  reprise runs --search ada@example.com\n  reprise runs --workflow checkout --limit 0 --json",
	}
	list := listing[view.Run](command, 50, "no runs found")
	server := a.calling(command, func(s *session) error {
		if err := moments(&filter.Since, &filter.Until, s.Clock.Now()); err != nil {
			return err
		}
		return list(s, s.API.Runs(filter), func(runs []view.Run) error { return s.answer(runs, func() { s.Runs(runs) }) })
	})
	filterFlags(command, server, &filter, "")
	command.Flags().StringVar(&filter.Status, "status", "", "only runs with this `STATUS`, or one of several with commas")
	completeFlag(command, "status", oneOf(view.Queued, view.Running, view.Waiting, view.Succeeded, view.Failed, view.Cancelled, view.Skipped))
	return command
}

func (a *app) workflows() *cobra.Command {
	command := &cobra.Command{
		Use: "workflows", Short: "List the server's workflows", Args: asUsed, ValidArgsFunction: cobra.NoFileCompletions,
		Example: "  reprise workflows --json",
	}
	list := listing[view.WorkflowSummary](command, 0, "no workflows found")
	a.calling(command, func(s *session) error {
		return list(s, s.API.Workflows(), func(all []view.WorkflowSummary) error { return s.answer(all, func() { s.Workflows(all) }) })
	})
	return command
}

func (a *app) show() *cobra.Command {
	var all, log, follow bool
	command := &cobra.Command{
		Use: "show ID [STEP]", Short: "Show a run, or one of its steps with its attempts, input and output", Args: asUsed,
		Example: "  reprise show $ID\n  reprise show $ID 'notify[3].send'\n  reprise show $ID --log",
	}
	server := a.calling(command, func(s *session) error {
		if modes := []bool{all, log, follow, len(s.args) > 1}; len(slices.DeleteFunc(modes, func(on bool) bool { return !on })) > 1 {
			return usage("give only one of STEP, --all, --log and --follow")
		}
		if len(s.args) > 1 {
			return s.showStep(s.args[0], s.args[1])
		}
		run, err := s.API.Run(s.ctx, s.args[0])
		switch {
		case err != nil:
			return err
		case log:
			return s.showLog(run.ID)
		case follow:
			s.Heading(run)
			return s.follow(run)
		}
		return s.showRun(run, all)
	})
	command.ValidArgsFunction = server.complete(runIDs(""))
	command.Flags().BoolVar(&all, "all", false, "list every step of every foreach item, not only the first that went wrong")
	command.Flags().BoolVar(&log, "log", false, "print the run's log")
	command.Flags().BoolVar(&follow, "follow", false, "follow the run to its end, and exit as run does")
	return command
}

func (s *session) showRun(run *view.Run, all bool) error {
	steps, err := s.stepsToShow(run.ID, all)
	if err != nil {
		return err
	}
	if !s.asJSON {
		return s.Run(s.ctx, run, steps)
	}
	if err := s.whole(&run.Input, &run.Output); err != nil {
		return err
	}
	return writeJSON(s.stdout, struct {
		*view.Run
		Steps []view.Step `json:"steps"`
	}{run, steps})
}

// stepsToShow gives all steps, or those outside foreach items and the first that went wrong within.
func (s *session) stepsToShow(run string, all bool) ([]view.Step, error) {
	if all {
		return s.API.Steps(run, client.StepFilter{}).All(s.ctx)
	}
	steps := []view.Step{}
	for step, err := range s.API.Steps(run, client.StepFilter{Scope: "top"}).Each(s.ctx, 0) {
		var troubled []view.Step
		if err == nil && step.Counts != nil && step.Counts.Failed > 0 {
			troubled, err = s.API.Steps(run, client.StepFilter{Foreach: step.Path, Status: view.Failed + "," + view.Unknown}).First(s.ctx, troubledShown)
		}
		if err != nil {
			return nil, err
		}
		steps = append(append(steps, step), troubled...)
	}
	return steps, nil
}

func (s *session) showStep(run, path string) error {
	step, err := s.API.Step(s.ctx, run, path)
	if err == nil && s.asJSON {
		err = s.whole(&step.Input, &step.Output)
	}
	if err != nil {
		return err
	}
	return s.answer(step, func() { s.Step(step) })
}

func (s *session) showLog(run string) error {
	lines, err := s.API.Log(run).All(s.ctx)
	if err != nil {
		return err
	}
	return s.answer(lines, func() { s.Log(lines) })
}
