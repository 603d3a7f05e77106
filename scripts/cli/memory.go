package cli

import "github.com/spf13/cobra"

func (a *app) memory() *cobra.Command {
	get := &cobra.Command{Use: "get KEY", Short: "Print a key's value as JSON", Args: asUsed, ValidArgsFunction: cobra.NoFileCompletions}
	a.calling(get, func(s *session) error {
		held, err := s.API.Memory(s.ctx, s.args[0])
		if err != nil {
			return err
		}
		if s.asJSON {
			return writeJSON(s.stdout, held)
		}
		return writeJSON(s.stdout, held.Value)
	})
	forget := &cobra.Command{Use: "delete KEY", Short: "Remove a key", Args: asUsed, ValidArgsFunction: cobra.NoFileCompletions}
	a.calling(forget, func(s *session) error {
		if err := s.API.Forget(s.ctx, s.args[0]); err != nil {
			return err
		}
		return s.answer(map[string]string{"deleted": s.args[0]}, func() { s.say("Deleted %s.", s.args[0]) })
	})
	command := &cobra.Command{
		Use: "memory", Short: "Read or delete a key of the memory store", Args: cobra.NoArgs,
		Example: "  reprise memory get cursor\n  reprise memory delete cursor",
		RunE:    func(*cobra.Command, []string) error { return usage("give get or delete, and a KEY") },
	}
	command.AddCommand(get, forget)
	return command
}
