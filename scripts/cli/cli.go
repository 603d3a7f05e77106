// Package cli is the reprise command. A project with nodes of its own builds its own binary:
//
//	func main() { cli.Main(reserveStock, sendInvoice) }
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/statemachines/parse"
)

// The exit statuses besides 0.
const (
	exitFailed = 1
	exitUsage  = 2
)

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// usageError is a fault in the command line that a command found itself.
type usageError struct{ error }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// hinted is an error with a line on what to do about it.
type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// app is what the commands share.
type app struct {
	stdout, stderr io.Writer
	nodes          node.Registry
	// env is the --env of a command that reads a project.
	env string
}

// Main runs the command line, with the given nodes for `uses` steps, and exits: with 0, with 1 if
// the run, test or check failed, or with 2 for wrong usage.
func Main(nodes ...node.Node) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	cobra.EnableCommandSorting = false
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr, nodes))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer, nodes []node.Node) int {
	registry, err := node.NewRegistry(nodes...)
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "reprise:", err)
		return exitFailed
	}
	root := (&app{stdout: stdout, stderr: stderr, nodes: registry}).root()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// Whatever fails before a command begins is cobra refusing the command line.
	began := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := command.ValidateFlagGroups(); err != nil { // Cobra would do so only after this.
			return err
		}
		began = true
		return givenOnce(command, args)
	}

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case !began || errors.As(err, &usageError{}):
		complain(stderr, hinted{err, "See `" + command.CommandPath() + " --help`."})
		return exitUsage
	case ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
		complain(stderr, errors.New("interrupted"))
	case !errors.Is(err, errReported):
		complain(stderr, explain(err))
	}
	return exitFailed
}

// givenOnce refuses a second value for a flag that holds one. The last would win, and a filter that
// is dropped so selects runs that nobody meant.
func givenOnce(command *cobra.Command, args []string) error {
	if command.DisableFlagParsing { // It completes a command line.
		return nil
	}
	flags, seen := pflag.NewFlagSet("", pflag.ContinueOnError), map[string]bool{}
	flags.SetOutput(io.Discard)
	flags.AddFlagSet(command.Flags())
	return flags.ParseAll(args, func(flag *pflag.Flag, _ string) error {
		if _, isList := flag.Value.(pflag.SliceValue); seen[flag.Name] && !isList {
			return usage("--%s is given twice, and can be given only once", flag.Name)
		}
		seen[flag.Name] = true
		return nil
	})
}

// complain is the one place that prints an error, which may quote what a run or a server said.
func complain(stderr io.Writer, err error) {
	text := strings.TrimSpace(err.Error())
	if with, ok := errors.AsType[hinted](err); ok {
		text += "\n" + with.hint
	}
	_, _ = fmt.Fprintln(stderr, "reprise:", terminal.CleanLines(strings.ReplaceAll(text, "\t", "  ")))
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "reprise", Short: "Workflows that fail well, on AWS and on a laptop", Version: version(),
		Example: `  reprise demo         see a run fail, and be replayed
  reprise init shop    start a project
  reprise dev shop     serve it, with the console`,
		SilenceErrors: true, SilenceUsage: true,
	}
	root.SetVersionTemplate("reprise {{.Version}}\n")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Write workflows:", a.demo(), a.initProject(), a.inEnv(a.dev()), a.inEnv(a.check()), a.inEnv(a.test()),
		a.inEnv(a.compile()), a.inEnv(a.schedule()), a.schema())
	group("Operate runs, locally or on AWS:", a.start(), a.emit(), a.runs(), a.show(), a.download(), a.incidents(),
		a.replay(), a.replays(), a.cancel(), a.dismiss(), a.erase(), a.memory(),
		a.approvals(), a.decide(true), a.decide(false), a.deadLetters(), a.workflows(), a.services(),
		a.switching("pause", "Queue a workflow's new runs, or park a service's steps"), a.switching("resume", "End a pause, or a service's outage"))
	return root
}

// asUsed takes the arguments that a command's Use names. Those in brackets may be left out.
func asUsed(command *cobra.Command, args []string) error {
	names, form := strings.Fields(command.Use)[1:], command.Parent().CommandPath()+" "+command.Use
	switch given := len(args); {
	case given > len(names):
		return fmt.Errorf("%q is one argument too many: the form is `%s`", args[len(names)], form)
	case given < len(names) && !strings.HasPrefix(names[given], "["):
		return fmt.Errorf("%s is missing: the form is `%s`", names[given], form)
	case slices.Contains(args, ""):
		return fmt.Errorf("%s is empty", strings.Trim(names[slices.Index(args, "")], "[]"))
	}
	return nil
}

func (a *app) parseOptions() parse.Options {
	return parse.Options{Actions: actions.All, Triggers: triggers.All, Nodes: a.nodes.Names(), Env: a.env}
}

// inEnv adds --env to a command.
func (a *app) inEnv(command *cobra.Command) *cobra.Command {
	command.Flags().StringVar(&a.env, "env", "", "the `NAME` of one of the environments of reprise.yaml")
	return command
}

// colorful reports whether the writer is a terminal whose user has not turned colour off.
func colorful(w io.Writer) bool { return terminal.New(w).Color() }

// pathArg is a command's one optional path.
func pathArg(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
