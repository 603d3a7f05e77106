package cli

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/view"
)

// The flags that only one of the two forms of replay takes.
var (
	singleFlags = []string{"from", "input", "edit", "resolve", "execution"}
	filterFlags = []string{"all", "workflow", "since", "until", "step", "category"}
	bulkFlags   = append([]string{"per-second"}, filterFlags...)
)

type replayFlags struct {
	command *cobra.Command
	// many also holds what both forms take.
	many          view.BulkRequest
	from          string
	edit, resolve []string
	execution     int
	perSecond     float64
	all, detach   bool
}

func (a *app) replay() *cobra.Command {
	command := &cobra.Command{
		Use: "replay [ID]", Short: "Replay a run from its failure, or many failed runs", Args: asUsed,
		Long: "Replay a run, and follow it to its end. Steps that succeeded are reused.\n" +
			"With filters or --all in place of an ID, replay many failed runs at a set rate.",
		Example: `  reprise replay $ID --preview
  reprise replay $ID --definition latest
  reprise replay $ID --edit 'ship={"body": {"zip": "10115"}}'
  reprise replay $ID --resolve 'pay=applied:{"body": {"id": "po_7"}}'
  reprise replay --workflow checkout --since 2h --category unavailable --per-second 5`,
	}
	f := &replayFlags{command: command}
	server := a.calling(command, func(s *session) error {
		if len(s.args) == 0 {
			return f.replayMany(s)
		}
		return f.replayOne(s)
	})
	flags := command.Flags()
	flags.BoolVar(&f.many.Preview, "preview", false, "change nothing, and say what would be reused, run and repeated")
	flags.StringVar(&f.from, "from", "", "`WHERE` to begin: failure (default), start, or the id of a top-level step")
	flags.StringVar(&f.many.Definition, "definition", "", "`WHICH` definition to run: recorded (default) or latest")
	flags.String("input", "", "replace the run's input: `JSON`, @FILE, or @- for stdin")
	flags.StringArrayVar(&f.edit, "edit", nil, "`PATH=JSON` or PATH=@FILE: a merge patch for a failed step's input; may be repeated")
	flags.StringArrayVar(&f.resolve, "resolve", nil, "`PATH=ANSWER` for a write in doubt: applied, applied:OUTPUT or not-applied; may be repeated")
	flags.BoolVar(&f.many.AllowRepeats, "allow-repeats", false, "accept that the preview's repeats may happen twice")
	flags.IntVar(&f.execution, "execution", 0, "refuse if the run has an execution after number `N`")
	flags.BoolVar(&f.detach, "detach", false, detachHelp)
	flags.BoolVar(&f.all, "all", false, "many: every failed run")
	flags.StringVar(&f.many.Workflow, "workflow", "", "many: only runs of the workflow `NAME`")
	flags.StringVar(&f.many.Since, "since", "", "many: "+sinceHelp)
	flags.StringVar(&f.many.Until, "until", "", "many: "+untilHelp)
	flags.StringVar(&f.many.Step, "step", "", "many: only runs that failed at this `STEP`")
	flags.StringVar(&f.many.Category, "category", "", "many: only failures of this `CATEGORY`, or retriable or permanent")
	flags.Float64Var(&f.perSecond, "per-second", 10, "many: start `N` replays a second")
	command.ValidArgsFunction = server.complete(runIDs(view.Failed + "," + view.Cancelled))
	completeFlag(command, "from", oneOf("failure", "start"))
	completeFlag(command, "definition", oneOf("recorded", "latest"))
	completeFlag(command, "workflow", server.complete(workflowNames))
	return command
}

// given is the first of the flags that is on the command line, or empty.
func (f *replayFlags) given(names []string) string {
	if i := slices.IndexFunc(names, f.command.Flags().Changed); i >= 0 {
		return names[i]
	}
	return ""
}

func (f *replayFlags) replayOne(s *session) error {
	id := s.args[0]
	request, err := f.request()
	if err != nil {
		return err
	}
	preview, err := s.API.Preview(s.ctx, id, request)
	if err != nil {
		return err
	}
	blocked := len(preview.Unresolved) > 0 || len(preview.Repeats) > 0 && !request.AllowRepeats
	if f.many.Preview {
		return s.answer(preview, func() {
			if s.Preview(preview); blocked {
				s.Screen.Print(nil)
				s.AdviseOn(preview, f.commandLine(id)...)
			}
		})
	}
	run, err := s.API.Replay(s.ctx, id, request)
	switch {
	case client.StatusOf(err) == http.StatusConflict && blocked:
		complain(f.command.ErrOrStderr(), err)
		s.AdviseOn(preview, f.commandLine(id)...)
		return errReported
	case err != nil:
		return err
	case f.detach:
		return s.identify(run, run.ID)
	}
	s.Heading(run)
	s.Reuse(preview)
	return s.follow(run)
}

// commandLine repeats the replay that was asked for, so that advice can add to it.
func (f *replayFlags) commandLine(id string) []string {
	args := []string{"replay", id}
	f.command.Flags().Visit(func(flag *pflag.Flag) {
		switch list, repeated := flag.Value.(pflag.SliceValue); {
		case repeated:
			for _, value := range list.GetSlice() {
				args = append(args, "--"+flag.Name, value)
			}
		case slices.Contains(singleFlags, flag.Name) || flag.Name == "definition":
			args = append(args, "--"+flag.Name, flag.Value.String())
		}
	})
	if f.many.AllowRepeats {
		args = append(args, "--allow-repeats")
	}
	return args
}

func (f *replayFlags) request() (request view.ReplayRequest, err error) {
	if name := f.given(bulkFlags); name != "" {
		return request, usage("--%s is for a replay of many runs, and cannot go with an ID", name)
	}
	request = view.ReplayRequest{From: f.from, Definition: f.many.Definition, AllowRepeats: f.many.AllowRepeats}
	if f.command.Flags().Changed("execution") {
		request.Execution = &f.execution
	}
	stdin := f.command.InOrStdin()
	if request.Input, err = optionalJSON(f.command, "input", limits.RunInputBytes); err != nil {
		return request, err
	}
	request.Edit, err = byPath("--edit", f.edit, stdin, func(flag, value string) (json.RawMessage, error) {
		return readJSON(flag, value, stdin, limits.OutputBytes)
	})
	if err != nil {
		return request, err
	}
	request.Resolve, err = byPath("--resolve", f.resolve, stdin, func(flag, value string) (view.Resolution, error) {
		return readResolution(flag, value, stdin)
	})
	return request, err
}

func (f *replayFlags) replayMany(s *session) error {
	request := f.many
	// A filter left empty by an unset shell variable must not select every run.
	for _, name := range filterFlags {
		if flag := f.command.Flag(name); flag.Changed && flag.Value.String() == "" {
			return usage("--%s is empty", name)
		}
	}
	if !f.all && f.given(filterFlags[1:]) == "" {
		return usage("give the ID of a run; or, to replay many failed runs, a filter such as --workflow, or --all")
	}
	if name := f.given(singleFlags); name != "" {
		return usage("--%s is for a replay of one run, and needs its ID", name)
	}
	if err := moments(&request.Since, &request.Until, s.Clock.Now()); err != nil {
		return err
	}
	request.PerSecond = &f.perSecond
	bulk, err := s.API.StartBulk(s.ctx, request)
	switch {
	case err != nil:
		return asUsage(err)
	case request.Preview:
		return s.answer(bulk, func() { s.BulkPreview(bulk) })
	case f.detach:
		return s.identify(bulk, string(bulk.ID))
	case bulk.Total == 0 && !bulk.Counting:
		return s.answer(bulk, func() { s.say("No failed run matches that can be replayed as it is.") })
	}
	ended, statuses, err := s.FollowBulk(s.ctx, bulk)
	if err != nil {
		s.Suggest("The replays go on without this command. To stop those not yet started:", "cancel", string(bulk.ID))
		return err
	}
	if statuses[view.Failed]+statuses[view.Cancelled] > 0 || ended.Status == view.Cancelled {
		err = errReported
	}
	return errors.Join(s.answer(ended, func() {}), err)
}
