package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/shared/view"
)

func (f *replayFlags) bulkRequest(now time.Time) (request view.BulkRequest, err error) {
	if err := selectsMany(f.command, failureFilters, "give the ID of a run; or, to replay many failed runs, a filter such as --workflow, or --all"); err != nil {
		return request, err
	}
	if name := given(f.command, singleFlags...); name != "" {
		return request, usage("--%s is for a replay of one run, and needs its ID", name)
	}
	request, filter := f.many, f.filter
	request.Workflow, request.Label, request.Text, request.PerSecond = filter.Workflow, filter.Label, filter.Text, &f.perSecond
	if f.step != "" || f.noStep {
		request.Step, _ = view.Text(f.step).MarshalJSON() // A text always encodes.
	}
	request.Since, request.Until = filter.Since, filter.Until
	err = moments(&request.Since, &request.Until, now)
	return request, err
}

func (f *replayFlags) replayMany(s *session) error {
	request, err := f.bulkRequest(s.Clock.Now())
	if err != nil {
		return err
	}
	bulk, err := s.API.StartBulk(s.ctx, request)
	switch {
	case err != nil:
		return asUsage(err)
	case request.Preview:
		return s.answer(bulk, func() { s.BulkPreview(bulk) })
	case f.detach:
		return s.identify(bulk, string(bulk.ID))
	case bulk.Total == 0 && !bulk.Counting:
		return s.answer(bulk, func() {
			s.say("No failed run matches that can be replayed as it is.")
			s.LeftOut(bulk)
		})
	}
	ended, err := s.FollowBulk(s.ctx, bulk)
	if err != nil {
		s.Suggest("The replays go on without this command. To stop those not yet started:", "cancel", string(bulk.ID))
		return err
	}
	if ended.Outcomes.Failed+ended.Outcomes.Cancelled > 0 || ended.Status != view.BulkDone {
		err = errReported
	}
	return errors.Join(s.answer(ended, func() {}), err)
}

func (a *app) replays() *cobra.Command {
	command := &cobra.Command{
		Use: "replays", Short: "List the replays of many runs, newest first", Args: asUsed, ValidArgsFunction: cobra.NoFileCompletions,
		Example: "  reprise replays --json",
	}
	list := listing[view.Bulk](command, 20, "no replay of many runs is on record")
	a.calling(command, func(s *session) error {
		return list(s, s.API.Bulks(), func(all []view.Bulk) error { return s.answer(all, func() { s.Bulks(all) }) })
	})
	return command
}
