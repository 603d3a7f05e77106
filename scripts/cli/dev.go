package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/internal/local"
	"github.com/reprise/reprise/shared/duration"
)

func (a *app) dev() *cobra.Command {
	var (
		config    local.Config
		retention string
	)
	command := &cobra.Command{
		Use: "dev [DIR]", Short: "Serve a project: API, console and engine in one process", Args: asUsed,
		Example: "  reprise dev\n  reprise dev shop --listen 127.0.0.1:0 --data /tmp/shop",
		RunE: func(command *cobra.Command, args []string) (err error) {
			if config.Retention, err = duration.Parse(retention); err != nil || config.Retention <= 0 {
				return usage("--retention must be a duration such as 90d, and is %q", retention)
			}
			config.Dir = pathArg(args)
			// Each environment has a history of its own, so that no run of one is replayed against another's services.
			config.Env, config.Data = a.env, cmp.Or(config.Data, filepath.Join(config.Dir, ".reprise", a.env))
			config.Token = cmp.Or(config.Token, os.Getenv("REPRISE_TOKEN"))
			config.Nodes, config.Out, config.Color = a.nodes, a.stderr, colorful(a.stderr)

			local.TuneRuntime()
			server, err := local.Start(config)
			if errors.Is(err, local.ErrAddress) {
				return usageError{err}
			} else if err != nil {
				return err
			}
			_, _ = fmt.Fprintln(a.stdout, "listening on", server.URL) // A closed terminal must not stop the server.
			return server.Serve(command.Context())
		},
	}
	flags := command.Flags()
	flags.StringVar(&config.Listen, "listen", local.DefaultListen, "the `ADDR` to listen on; port 0 picks a free one")
	flags.StringVar(&config.Data, "data", "", "the `DIR` that holds the history (default .reprise in the project, or .reprise/NAME with --env)")
	flags.StringVar(&config.Token, "token", "", "the bearer `TOKEN` that clients must send; needed beyond loopback (or REPRISE_TOKEN)")
	flags.StringVar(&config.BaseURL, "base-url", "", "the `URL` that links to runs start with (default the address listened on)")
	flags.BoolVar(&config.Queues, "queues", false, "read, and so take away, the messages of the SQS queues that the workflows name")
	flags.StringVar(&retention, "retention", "90d", "how long ended runs are kept")
	return command
}
