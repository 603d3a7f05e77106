package cli

import (
	"net/http"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

func (a *app) cancel() *cobra.Command {
	var (
		filter  client.RunFilter
		preview bool
	)
	command := &cobra.Command{
		Use: "cancel [ID]", Short: "Cancel a run or many, or stop a replay of many runs", Args: asUsed,
		Example: "  reprise cancel $ID\n  reprise cancel --workflow checkout --status queued --preview",
	}
	server := a.calling(command, func(s *session) error {
		filters := append([]string{"status"}, runFilters...)
		if name := given(command, append(filters, "all", "preview")...); len(s.args) > 0 && name != "" {
			return usage("--%s is for a cancel of many runs, and cannot go with an ID", name)
		} else if len(s.args) > 0 {
			return s.cancelOne(s.args[0])
		}
		if err := selectsMany(command, filters, "give the ID of a run; or, to cancel many, a filter such as --workflow, or --all"); err != nil {
			return err
		}
		return s.cancelMany(filter, preview)
	})
	filterFlags(command, server, &filter, "many: ")
	command.Flags().StringVar(&filter.Status, "status", "", "many: only runs with this `STATUS`: queued, running or waiting")
	command.Flags().Bool("all", false, "many: every open run")
	command.Flags().BoolVar(&preview, "preview", false, "many: change nothing, and say how many would be cancelled")
	command.ValidArgsFunction = server.complete(runIDs(view.Queued + "," + view.Running + "," + view.Waiting))
	return command
}

func (s *session) cancelOne(id string) error {
	run, err := s.API.Cancel(s.ctx, id)
	if client.StatusOf(err) == http.StatusNotFound {
		if bulk, bulkErr := s.API.CancelBulk(s.ctx, id); bulkErr == nil {
			return s.answer(bulk, func() {
				s.say("Replay %s is %s, with %d of %d runs replayed.", bulk.ID, bulk.Status, bulk.Replayed, bulk.Total)
			})
		}
	}
	if err != nil {
		return err
	}
	return s.answer(run, func() {
		s.say("Run %s of %s is cancelled. Steps in flight finish, and no other starts.", run.ID, run.Workflow)
	})
}

func (s *session) cancelMany(filter client.RunFilter, preview bool) error {
	if err := moments(&filter.Since, &filter.Until, s.Clock.Now()); err != nil {
		return err
	}
	request := view.CancellationRequest{
		Workflow: filter.Workflow, Status: filter.Status, Label: filter.Label, Text: filter.Text, Since: filter.Since, Until: filter.Until, Preview: preview,
	}
	all, err := s.API.CancelMany(s.ctx, request)
	for last := all; err == nil && !preview && last.More && last.Total > 0; {
		if last, err = s.API.CancelMany(s.ctx, request); err == nil {
			all.Total, all.More = all.Total+last.Total, last.More
		}
	}
	if err != nil {
		return asUsage(err)
	}
	return s.answer(all, func() {
		switch runs := english.Plural(all.Total, "run", ""); {
		case !preview:
			s.say("Cancelled %s. Steps in flight finish, and no other starts.", runs)
		case all.More:
			s.say("A preview: at least %s would be cancelled, and nothing has changed.", runs)
		default:
			s.say("A preview: %s would be cancelled, and nothing has changed.", runs)
		}
	})
}
