package bulk

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

func show(bulk *ledger.Bulk, ids []string) view.Bulk {
	shown := view.Bulk{
		ID: view.Text(bulk.ID), Total: bulk.Total, Alone: bulk.Alone, Runs: append([]string{}, ids...), Status: string(bulk.Status),
		Counting: bulk.Counting && bulk.Status.Open(), Replayed: bulk.Replayed, Skipped: bulk.Skipped, PerSecond: bulk.Terms.PerSecond,
		By: view.Text(bulk.Terms.By), StartedAt: view.At(bulk.StartedAt), EndedAt: view.At(bulk.EndedAt),
		Causes: []view.BulkCause{}, LeftOut: []view.LeftOut{},
		Outcomes: view.Outcomes{
			Running: bulk.Outcomes[ledger.Running], Waiting: bulk.Outcomes[ledger.Waiting] + bulk.Outcomes[ledger.Queued],
			Succeeded: bulk.Outcomes[ledger.Succeeded], Failed: bulk.Outcomes[ledger.Failed], Cancelled: bulk.Outcomes[ledger.Cancelled],
			Gone: bulk.Outcomes[gone],
		},
	}
	if name, renamed := map[ledger.Status]string{ledger.Succeeded: view.BulkDone, ledger.Failed: view.BulkHalted}[bulk.Status]; renamed {
		shown.Status = name
	}
	for _, cause := range bulk.Causes {
		shown.Causes = append(shown.Causes, view.BulkCause{Workflow: cause.Workflow, Step: view.Text(cause.Step), Category: cause.Category, Runs: cause.Runs})
	}
	slices.SortStableFunc(shown.Causes, func(a, b view.BulkCause) int { return b.Runs - a.Runs })
	for _, reason := range slices.Sorted(maps.Keys(bulk.LeftOut)) {
		shown.LeftOut = append(shown.LeftOut, view.LeftOut{
			Reason: reason, Runs: bulk.LeftOut[reason], Detail: cmp.Or(details[refusal.Code(reason)], "a replay of one would be refused, and says why"),
		})
	}
	return shown
}

// The reasons for leaving a run out, besides the codes with which its replay would be refused.
const (
	called        refusal.Code = "called"
	callerMovedOn refusal.Code = "caller_moved_on"
	unreadable    refusal.Code = "unreadable"
)

var details = map[refusal.Code]string{
	refusal.Dismissed:    "someone has dismissed the failure, or that of its caller or of a run that it called",
	called:               "another run called it, and replays it in turn",
	callerMovedOn:        "its caller is under way, was cancelled, or has gone on without it",
	unreadable:           "its records cannot be read, and the server's log has the cause",
	refusal.Unresolved:   "a write is in doubt, and needs a resolve",
	refusal.Repeats:      "a write could happen twice, which needs allow_repeats",
	refusal.InFlight:     "an attempt is still in flight",
	refusal.NothingToRun: "nothing is left to run",
}
