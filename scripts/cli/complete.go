package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

// completionTime is how long a person can be kept waiting on the Tab key.
const completionTime = 3 * time.Second

// candidates asks a server for the words that may come next.
type candidates func(context.Context, *client.Client) []cobra.Completion

// complete offers nothing, rather than an error, if the server does not answer.
func (r *remote) complete(ask candidates) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		api, err := r.client()
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(command.Context(), completionTime)
		defer cancel()
		return ask(ctx, api), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func offer[T any](ctx context.Context, list client.List[T], most int, describe func(T) (word, about string)) (words []cobra.Completion) {
	for item, err := range list.Each(ctx, most) {
		if err == nil {
			word, about := describe(item)
			words = append(words, cobra.CompletionWithDesc(terminal.Clean(word), terminal.Clean(about)))
		}
	}
	return words
}

func workflowNames(ctx context.Context, api *client.Client) []cobra.Completion {
	return offer(ctx, api.Workflows(), 0, func(w view.WorkflowSummary) (string, string) { return w.Name, string(w.Description) })
}

func serviceNames(ctx context.Context, api *client.Client) []cobra.Completion {
	return offer(ctx, api.Services(), 0, func(s view.Service) (string, string) { return s.Name, s.State })
}

func runIDs(statuses string) candidates {
	return func(ctx context.Context, api *client.Client) []cobra.Completion {
		return offer(ctx, api.Runs(client.RunFilter{Status: statuses}), 30, func(r view.Run) (string, string) { return r.ID, r.Workflow + ", " + r.Status })
	}
}

func approvalIDs(ctx context.Context, api *client.Client) []cobra.Completion {
	return offer(ctx, api.Approvals(""), 30, func(a view.Approval) (string, string) { return a.ID, a.Prompt })
}

func letterIDs(ctx context.Context, api *client.Client) []cobra.Completion {
	return offer(ctx, api.DeadLetters(""), 30, func(l view.DeadLetter) (string, string) { return l.ID, l.Reason })
}

func oneOf(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

func completeFlag(command *cobra.Command, name string, with cobra.CompletionFunc) {
	_ = command.RegisterFlagCompletionFunc(name, with) // It fails only for a flag that does not exist.
}
