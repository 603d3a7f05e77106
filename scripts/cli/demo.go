package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/scripts/internal/demo"
	"github.com/reprise/reprise/scripts/internal/local"
)

func (a *app) demo() *cobra.Command {
	var config demo.Config
	command := &cobra.Command{
		Use: "demo", Short: "See a run fail and be replayed against an unreliable shop, then try the console", Args: asUsed,
		Long: "Run the checkout example against an unreliable shop, see it fail, and replay it. See other runs ride out an\n" +
			"outage. Then serve the console, with failures left to try. Nothing leaves this machine, and nothing is kept.",
		Example: "  reprise demo\n  reprise demo --exit", ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			config.Screen = terminal.New(a.stdout)
			err := demo.Run(command.Context(), config)
			if errors.Is(err, local.ErrAddress) {
				return usageError{err}
			}
			return err
		},
	}
	command.Flags().BoolVar(&config.Exit, "exit", false, "stop after the outage, with status 1 unless the shop charged each order exactly once")
	command.Flags().StringVar(&config.Listen, "listen", "", "the loopback `ADDR` to listen on (default "+local.DefaultListen+", or a free port if that is taken)")
	return command
}
