package cli

import (
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/cli/report"
	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/scripts/internal/scaffold"
)

func (a *app) initProject() *cobra.Command {
	return &cobra.Command{
		Use: "init DIR", Short: "Make a project, ready for dev, test and cdk deploy", Args: asUsed,
		Long:    "Make a project, ready for dev, test and cdk deploy. DIR may exist; no file in it is overwritten.",
		Example: "  reprise init shop",
		RunE: func(_ *cobra.Command, args []string) error {
			files, err := scaffold.Write(args[0], scaffold.Origin{Version: published(), Checkout: scaffold.Checkout()})
			if err != nil {
				return err
			}
			screen := terminal.New(a.stdout)
			screen.Print(terminal.Bold.Linef("Made a project in %s:", args[0]))
			for _, file := range files {
				if file.Kept {
					screen.Print(terminal.Yellow.Linef("  %s was there already, and is as it was", file.Path))
				} else {
					screen.Print(terminal.Plain.Linef("  %s", file.Path))
				}
			}
			next := func(command, why string) []terminal.Line {
				return []terminal.Line{terminal.Cyan.Linef("%s", command), terminal.Dim.Linef("%s", why)}
			}
			screen.Print(nil, terminal.Bold.Linef("Next:"), terminal.Cyan.Linef("  cd %s", report.Quote(args[0])))
			screen.Print(terminal.Indent(screen.Columns(
				next("reprise test", "# run its tests, without a network"),
				next("reprise dev", "# serve it, with the console"),
				next("reprise run order --input @order.json", "# in a second terminal"),
				next("npx aws-cdk deploy", "# to AWS; needs Go and Node"),
			)...)...)
			return screen.Err()
		},
	}
}

func (a *app) schema() *cobra.Command {
	return &cobra.Command{
		Use: "schema [workflow|platform]", Short: "Print the JSON Schema of a workflow file or of reprise.yaml, for editors",
		Args: cobra.MatchAll(asUsed, cobra.OnlyValidArgs), ValidArgs: []string{"workflow", "platform"},
		Example: "  reprise schema > schemas/workflow.json\n  reprise schema platform > schemas/platform.json",
		RunE: func(_ *cobra.Command, args []string) error {
			_, err := a.stdout.Write(scaffold.Schemas[append(args, "workflow")[0]]())
			return err
		},
	}
}
