package cli

import (
	"errors"
	"net/http"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/internal/client"
)

func (a *app) erase() *cobra.Command {
	command := &cobra.Command{
		Use: "erase [ID]", Short: "Erase a run and all that it stored, or every run with a label", Args: asUsed,
		Example: "  reprise erase $ID\n  reprise erase --label customer:42 --yes",
	}
	label := command.Flags().String("label", "", "erase every run with the label `NAME:VALUE`")
	yes := command.Flags().Bool("yes", false, "go ahead with --label; without this, the runs are only listed")
	server := a.calling(command, func(s *session) error {
		switch {
		case (*label == "") == (len(s.args) == 0):
			return usage("give either an ID or --label NAME:VALUE")
		case *label != "":
			return s.eraseLabelled(*label, *yes)
		}
		if err := s.API.Erase(s.ctx, s.args[0]); err != nil {
			return err
		}
		return s.answer(erased{s.args}, func() { s.say("Erased run %s.", s.args[0]) })
	})
	command.ValidArgsFunction = server.complete(runIDs(""))
	return command
}

type erased struct {
	Erased []string `json:"erased"`
}

func (s *session) eraseLabelled(label string, yes bool) error {
	runs, err := s.API.Runs(client.RunFilter{Label: label}).All(s.ctx)
	if err != nil {
		return asUsage(err)
	}
	if !yes && len(runs) > 0 {
		s.Runs(runs)
		return usage("this would erase %s for good: add --yes to go ahead", english.Plural(len(runs), "run", ""))
	}
	done, refusals := erased{[]string{}}, []error{}
	for _, run := range slices.Backward(runs) { // A caller comes before the runs that go with it.
		switch err := s.API.Erase(s.ctx, run.ID); {
		case err == nil || client.StatusOf(err) == http.StatusNotFound:
			done.Erased = append(done.Erased, run.ID)
		case client.StatusOf(err) == http.StatusConflict:
			refusals = append(refusals, err)
		default:
			return err
		}
	}
	tell := func() { s.say("Erased %d of %s.", len(done.Erased), english.Plural(len(runs), "run", "")) }
	return errors.Join(append(refusals, s.answer(done, tell))...)
}
