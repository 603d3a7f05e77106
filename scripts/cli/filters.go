package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/internal/client"
)

// runFilters are the flags that select runs, but for --status.
var runFilters = []string{"workflow", "since", "until", "label", "search"}

// filterFlags adds those flags to a command. lead stands before each one's help.
func filterFlags(command *cobra.Command, server *remote, filter *client.RunFilter, lead string) {
	flags := command.Flags()
	flags.StringVar(&filter.Workflow, "workflow", "", lead+"only runs of the workflow `NAME`")
	flags.StringVar(&filter.Since, "since", "", lead+"only runs started since this `TIME`: 2027-01-08T06:00:00Z, a date, or how long ago, such as 2h")
	flags.StringVar(&filter.Until, "until", "", lead+"only runs started before this `TIME`")
	flags.StringVar(&filter.Label, "label", "", lead+"only runs with the label `NAME:VALUE`")
	flags.StringVar(&filter.Text, "search", "", lead+"only runs with this `TEXT` in their id, labels, input or the errors that ended them")
	completeFlag(command, "workflow", server.complete(workflowNames))
}

// given is the first of the flags that is on the command line, or empty.
func given(command *cobra.Command, names ...string) string {
	if i := slices.IndexFunc(names, command.Flags().Changed); i >= 0 {
		return names[i]
	}
	return ""
}

// selectsMany checks the filters of a command that changes all the runs that they select. otherwise
// says what to give if there is none.
func selectsMany(command *cobra.Command, filters []string, otherwise string) error {
	// A filter left empty by an unset shell variable must not select every run.
	for _, name := range filters {
		if flag := command.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return usage("--%s is empty", name)
		}
	}
	if all, _ := command.Flags().GetBool("all"); !all && given(command, filters...) == "" { // It is a flag of theirs.
		return usage("%s", otherwise)
	}
	return nil
}
