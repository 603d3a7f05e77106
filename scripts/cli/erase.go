package cli

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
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
		return s.previewErasure(runs)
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

// previewErasure lists the runs that would be erased, and says why the others would not.
func (s *session) previewErasure(runs []view.Run) error {
	labelled := map[string]*view.Run{}
	for i, run := range runs {
		labelled[run.ID] = &runs[i]
	}
	var going []view.Run
	var told []error
	for _, run := range runs {
		switch goes, err := s.goesWith(&run, labelled); {
		case err != nil:
			return err
		case run.EndedAt.IsZero():
			told = append(told, fmt.Errorf("run %s would stay, since it has not ended: cancel it first", run.ID))
		case !goes:
			told = append(told, fmt.Errorf("run %s would stay, since run %s called it: erase that, and it goes too", run.ID, run.Trigger.Run))
		default:
			going = append(going, run)
		}
	}
	if len(going) > 0 {
		s.Runs(going)
		told = append(told, usage("this would erase %s for good: add --yes to go ahead", english.Plural(len(going), "run", "")))
	}
	return errors.Join(told...)
}

// goesWith reports whether erasing the labelled runs takes the run too. A called run goes only with its caller, if that is kept.
func (s *session) goesWith(run *view.Run, labelled map[string]*view.Run) (goes bool, err error) {
	isLabelled, above := labelled[run.ID] != nil, string(run.Trigger.Run)
	if above == "" || isLabelled && run.Trigger.Kind != "call" {
		return isLabelled, nil
	}
	if run = labelled[above]; run == nil {
		if run, err = s.API.Run(s.ctx, above); client.StatusOf(err) == http.StatusNotFound {
			return isLabelled, nil
		} else if err != nil {
			return false, err
		}
	}
	return s.goesWith(run, labelled)
}
