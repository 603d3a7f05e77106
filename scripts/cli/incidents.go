package cli

import (
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/shared/view"
)

func (a *app) incidents() *cobra.Command {
	command := &cobra.Command{
		Use: "incidents", Short: "Group the failed runs by workflow, step and category", Args: cobra.NoArgs,
		Example: "  reprise incidents\n  reprise incidents dismiss --workflow checkout --step ship --category not_found",
	}
	list := listing[view.Incident](command, 0, "no run is failed")
	a.calling(command, func(s *session) error {
		return list(s, s.API.Incidents(), func(all []view.Incident) error { return s.answer(all, func() { s.Incidents(all) }) })
	})
	command.AddCommand(a.dismissIncident())
	return command
}

func (a *app) dismissIncident() *cobra.Command {
	var request view.DismissRequest
	command := &cobra.Command{Use: "dismiss", Short: "Dismiss all runs of an incident. They stay failed", Args: asUsed}
	command.Flags().StringVar(&request.Workflow, "workflow", "", "the incident's workflow `NAME`")
	command.Flags().StringVar((*string)(&request.Step), "step", "", "the `ID` of its step")
	command.Flags().Bool("no-step", false, "the incident has no step, which leaving out --step also says")
	command.MarkFlagsMutuallyExclusive("step", "no-step")
	command.Flags().StringVar(&request.Category, "category", "", "its `CATEGORY`")
	a.calling(command, func(s *session) error {
		var all view.Dismissed
		for more := true; more; {
			some, err := s.API.DismissIncident(s.ctx, request)
			if err != nil {
				return asUsage(err)
			}
			all.Runs, more = all.Runs+some.Runs, some.More
		}
		return s.answer(all, func() { s.say("Dismissed %s.", english.Plural(all.Runs, "run", "")) })
	})
	return command
}

func (a *app) dismiss() *cobra.Command {
	command := &cobra.Command{Use: "dismiss ID", Short: "Take a failed run out of its incident", Args: asUsed, Example: "  reprise dismiss $ID"}
	server := a.calling(command, func(s *session) error {
		run, err := s.API.DismissRun(s.ctx, s.args[0])
		if err != nil {
			return err
		}
		return s.answer(run, func() {
			s.say("Run %s of %s is dismissed. It stays failed, and can still be replayed.", run.ID, run.Workflow)
		})
	})
	command.ValidArgsFunction = server.complete(runIDs(view.Failed))
	return command
}
