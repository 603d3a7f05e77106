package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/view"
)

const detachHelp = "print the id and return, rather than follow to the end"

func (a *app) start() *cobra.Command {
	var (
		input, key string
		detach     bool
	)
	command := &cobra.Command{
		Use: "run NAME", Short: "Start a run, and follow it to its end", Args: asUsed,
		Example: `  reprise run checkout --input '{"order": "A-17", "amount": 42}'
  reprise run checkout --input @order.json --json | jq .output
  id=$(reprise run nightly-sync --detach)`,
	}
	server := a.calling(command, func(s *session) error {
		body, err := readJSON("--input", input, command.InOrStdin(), limits.RunInputBytes)
		if err != nil {
			return err
		}
		run, err := s.API.Start(s.ctx, s.args[0], body, key)
		if err != nil {
			return err
		}
		if detach {
			return s.identify(run, run.ID)
		}
		s.Heading(run)
		return s.follow(run)
	})
	command.ValidArgsFunction = server.complete(workflowNames)
	command.Flags().StringVar(&input, "input", "{}", "the run's input: `JSON`, @FILE, or @- for stdin")
	command.Flags().StringVar(&key, "idempotency-key", "", "start at most one run under this `KEY`; a repeat follows the first")
	command.Flags().BoolVar(&detach, "detach", false, detachHelp)
	return command
}

// identify is all that --detach prints.
func (s *session) identify(started any, id string) error {
	return s.answer(started, func() { s.say("%s", id) })
}

// follow fails unless the run succeeds.
func (s *session) follow(run *view.Run) error {
	ended, err := s.Follow(s.ctx, run)
	if err != nil {
		s.Screen.Print(nil)
		s.Suggest("The run goes on without this command. To follow it again:", "show", run.ID, "--follow")
		s.Suggest("To stop it:", "cancel", run.ID)
		return err
	}
	s.Outcome(s.ctx, ended)
	if s.asJSON {
		if err = s.whole(&ended.Input, &ended.Output); err == nil {
			err = writeJSON(s.stdout, ended)
		}
	}
	if err == nil && ended.Status != view.Succeeded {
		return errReported
	}
	return err
}

// optionalJSON is readJSON for a flag that has no default.
func optionalJSON(command *cobra.Command, name string, limit int64) (json.RawMessage, error) {
	flag := command.Flag(name)
	if !flag.Changed {
		return nil, nil
	}
	return readJSON("--"+name, flag.Value.String(), command.InOrStdin(), limit)
}
