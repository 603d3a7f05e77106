package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/scripts/internal/flowtest"
)

// testFlags are the flags of `reprise test` that running the tests needs.
type testFlags struct {
	filter, junit       string
	chaos, cost, asJSON bool
}

func (a *app) test() *cobra.Command {
	var flags testFlags
	command := &cobra.Command{
		Use: "test [DIR or FILE]", Short: "Run a project's tests, with mocks and on a virtual clock", Args: cobra.MaximumNArgs(1),
		Long: "Run the *_test.yaml files of a project, one test file, or the tests of one workflow file.\n" +
			"Actions get their answers from mocks, and waits take no time.",
		Example: `  reprise test
  reprise test checkout_test.yaml --run declined
  reprise test --chaos
  reprise test --junit report.xml
  reprise test --from-run RUN`,
	}
	command.Flags().StringVar(&flags.filter, "run", "", "only the tests with this `TEXT` in their workflow/name")
	command.Flags().BoolVar(&flags.chaos, "chaos", false, "also make each action fail in each way, and show what becomes of the run")
	command.Flags().BoolVar(&flags.cost, "cost", false, "also say what each test's run would use on AWS, and its price")
	command.Flags().BoolVar(&flags.asJSON, "json", false, "print the results as JSON")
	command.Flags().StringVar(&flags.junit, "junit", "", "also write the results to this `FILE` as JUnit XML")
	run := command.Flags().String("from-run", "", "write a test from the recorded run with this `ID`")
	out := command.Flags().String("out", "", "the `FILE` that --from-run writes, or - for stdout (default WORKFLOW-ID_test.yaml)")
	server := remoteFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		switch recording := command.Flags().Changed("from-run"); {
		case recording && *run == "":
			return usage("--from-run needs the id of a run")
		case recording && flags != testFlags{}:
			return usage("--from-run writes a test, and takes none of --run, --chaos, --cost, --json and --junit")
		case recording:
			return a.writeTest(command.Context(), server, *run, pathArg(args), *out)
		case *out != "":
			return usage("--out goes with --from-run")
		}
		return a.runTests(command.Context(), pathArg(args), flags)
	}
	return command
}

func (a *app) runTests(ctx context.Context, path string, flags testFlags) error {
	project, err := flowtest.Load(path, a.env, a.nodes)
	if err != nil {
		return err
	}
	if flags.filter != "" {
		if project.Filter(flags.filter); len(project.Tests) == 0 && len(project.Problems) == 0 {
			return fmt.Errorf("no test has %q in its name", flags.filter)
		}
	}
	if len(a.nodes.Names()) > 0 {
		defer flowtest.GoOffline()()
	}
	project.Cost = flags.cost
	report, err := project.Run(ctx)
	if err == nil && flags.chaos {
		err = project.Chaos(ctx, report)
	}
	if err != nil {
		return err
	}
	if err = a.printTests(report, flags.asJSON); err == nil && flags.junit != "" {
		err = writeJUnit(flags.junit, report)
	}
	if err == nil && !report.OK() {
		return errReported
	}
	return err
}

func (a *app) printTests(report *flowtest.Report, asJSON bool) error {
	if asJSON {
		return writeJSON(a.stdout, report)
	}
	screen := terminal.New(a.stdout)
	if len(report.Problems) > 0 {
		return report.Problems.Write(a.stdout, screen.Color())
	}
	report.Print(screen)
	return screen.Err()
}

func writeJUnit(file string, report *flowtest.Report) error {
	var text bytes.Buffer
	if err := report.WriteJUnit(&text); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, text.Bytes(), 0o666)
}
