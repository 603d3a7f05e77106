package cli

import (
	"encoding/json"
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
	singleFlags    = []string{"from", "input", "edit", "resolve", "execution"}
	failureFilters = append([]string{"step", "no-step", "category"}, runFilters...)
	bulkFlags      = append([]string{"per-second", "all"}, failureFilters...)
)

type replayFlags struct {
	command *cobra.Command
	// many also holds what both forms take.
	many           view.BulkRequest
	filter         client.RunFilter
	from, step     string
	edit, resolve  []string
	execution      int
	perSecond      float64
	noStep, detach bool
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
	flags.Bool("all", false, "many: every failed run")
	filterFlags(command, server, &f.filter, "many: ")
	flags.StringVar(&f.step, "step", "", "many: only runs that failed at this `STEP`")
	flags.BoolVar(&f.noStep, "no-step", false, "many: only runs that failed outside their steps, as in the workflow's output")
	command.MarkFlagsMutuallyExclusive("step", "no-step")
	flags.StringVar(&f.many.Category, "category", "", "many: only failures of this `CATEGORY`, or retriable or permanent")
	flags.Float64Var(&f.perSecond, "per-second", 10, "many: start `N` replays a second")
	command.ValidArgsFunction = server.complete(runIDs(view.Failed + "," + view.Cancelled))
	completeFlag(command, "from", oneOf("failure", "start"))
	completeFlag(command, "definition", oneOf("recorded", "latest"))
	return command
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
	if name := given(f.command, bulkFlags...); name != "" {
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
