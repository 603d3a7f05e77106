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
	"syscall"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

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

// app is what the commands share.
type app struct {
	stdout, stderr io.Writer
	nodes          node.Registry
}

// Main runs the command line, with the given nodes for `uses` steps, and exits: with 0, with 1 if
// the run, test or check failed, or with 2 for wrong usage.
func Main(nodes ...node.Node) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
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
	root.PersistentPreRun = func(*cobra.Command, []string) { began = true }

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case !began || errors.As(err, &usageError{}):
		_, _ = fmt.Fprintf(stderr, "reprise: %v\nSee `%s --help`.\n", err, command.CommandPath())
		return exitUsage
	case !errors.Is(err, errReported):
		_, _ = fmt.Fprintln(stderr, "reprise:", err)
	}
	return exitFailed
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "reprise", Short: "Workflows that fail well, on AWS and on a laptop",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.AddCommand(a.dev(), a.check(), a.compile(), a.schedule())
	return root
}

func (a *app) parseOptions() parse.Options { return parse.Options{Nodes: a.nodes.Names()} }

// colorful reports whether the writer is a terminal whose user has not turned colour off.
func colorful(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && isatty.IsTerminal(file.Fd()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// pathArg is a command's one optional path.
func pathArg(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
