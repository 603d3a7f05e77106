package cli

import (
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/view"
)

func (a *app) emit() *cobra.Command {
	var key, data, idempotencyKey string
	command := &cobra.Command{
		Use: "emit NAME", Short: "Send an event to the runs that await it", Args: asUsed, ValidArgsFunction: cobra.NoFileCompletions,
		Example: `  reprise emit payment --key pi_41 --data '{"paid": true}'`,
	}
	a.calling(command, func(s *session) (err error) {
		if key == "" {
			return usage("give --key KEY, the key that the runs await")
		}
		var event view.Event
		event.Key, _ = jsonvalue.Marshal(key) // Text always encodes.
		if event.Data, err = readJSON("--data", data, command.InOrStdin(), limits.EventBytes); err != nil {
			return err
		}
		emitted, err := s.API.Emit(s.ctx, s.args[0], event, idempotencyKey)
		if err != nil {
			return asUsage(err)
		}
		return s.answer(emitted, func() { s.say("Event %s is stored under the key %s.", emitted.Name, emitted.Key) })
	})
	command.Flags().StringVar(&key, "key", "", "the event's `KEY`")
	command.Flags().StringVar(&data, "data", "null", "its data: `JSON`, @FILE, or @- for stdin")
	command.Flags().StringVar(&idempotencyKey, "idempotency-key", "", "send at most one event under this `KEY`")
	return command
}
