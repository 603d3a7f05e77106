package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/compile"
	"github.com/reprise/reprise/statemachines/parse"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

func (a *app) check() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "check [DIR|FILE]", Short: "Report every problem in a project or a workflow file", Args: asUsed,
		Example: "  reprise check\n  reprise check checkout.yaml --json",
		RunE: func(_ *cobra.Command, args []string) error {
			path, read := pathArg(args), parse.File
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				read = parse.Project
			}
			result, err := read(path, a.parseOptions())
			if err != nil {
				return err
			}
			if asJSON {
				err = writeJSON(a.stdout, append(yamldoc.Problems{}, result.Problems...))
			} else {
				err = a.report(result)
			}
			if err == nil && result.Problems.HasErrors() {
				return errReported
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the problems as JSON")
	return command
}

func (a *app) report(result *parse.Result) error {
	if err := result.Problems.Write(a.stdout, colorful(a.stdout)); err != nil || result.Problems.HasErrors() {
		return err
	}
	noun := "workflows"
	if len(result.Plans) == 1 {
		noun = "workflow"
	}
	_, err := fmt.Fprintf(a.stdout, "ok: %d %s\n", len(result.Plans), noun)
	return err
}

func (a *app) compile() *cobra.Command {
	return &cobra.Command{
		Use: "compile FILE", Short: "Print a workflow's state machine in the Amazon States Language", Args: asUsed,
		Example: "  reprise compile checkout.yaml > checkout.asl.json",
		RunE: func(_ *cobra.Command, args []string) error {
			plan, err := a.plan(args[0])
			if err != nil {
				return err
			}
			return writeJSON(a.stdout, compile.Machine(plan))
		},
	}
}

// plan reads one workflow file, and prints its problems where they do not mix with the output.
func (a *app) plan(file string) (*workflow.Plan, error) {
	result, err := parse.File(file, a.parseOptions())
	if err != nil {
		return nil, err
	}
	if err := result.Problems.Write(a.stderr, colorful(a.stderr)); err != nil || result.Problems.HasErrors() {
		return nil, errReported
	}
	if len(result.Plans) == 0 {
		return nil, fmt.Errorf("%s is not a workflow file", file)
	}
	return result.Plans[0], nil
}

// writeJSON also escapes the control characters that JSON lets stand.
func writeJSON(w io.Writer, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, terminal.CleanLines(text.String()))
	return err
}
