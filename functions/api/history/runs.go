package history

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

// Run shows a run.
func (r Reader) Run(ctx context.Context, run *ledger.Run) (view.Run, error) {
	values := &values{reader: r}
	shown := values.run(ctx, run)
	if last := run.Last(); values.err == nil && last.Status == ledger.Queued {
		const counted = 1000
		shown.Ahead = new(0)
		*shown.Ahead, values.err = r.Ledger.TicketsBefore(ctx, &ledger.Ticket{Line: last.Line, Number: last.Ticket}, counted)
	}
	return shown, values.err
}

func (v *values) run(ctx context.Context, run *ledger.Run) view.Run {
	last, route := run.Last(), "/runs/"+run.ID
	shown := view.Run{
		ID: run.ID, Workflow: run.Workflow, Version: last.Version, Status: string(run.Status()),
		Input: v.show(ctx, run.Input, route+"/input"), Output: v.show(ctx, run.Output, route+"/output"),
		Error: v.failure(last.Error), StartedAt: view.At(run.StartedAt()), EndedAt: view.At(last.EndedAt),
		Trigger: view.Trigger{Kind: string(run.Trigger.Kind), Run: view.Text(run.Trigger.Run)},
		URL:     v.reader.BaseURL + route, Labels: v.labels(run), DismissedBy: view.Text(last.DismissedBy),
		Executions: each(run.Executions, func(e ledger.Execution) view.Execution {
			return view.Execution{
				Number: e.Number, From: e.Terms.From, By: view.Text(e.By), Version: e.Version, Status: string(e.Status),
				Error: v.failure(e.Error), StartedAt: view.At(e.StartedAt), EndedAt: view.At(e.EndedAt),
				TimedOut:    e.Aborted && e.Error != nil && e.Error.Category == failure.Timeout,
				CancelledBy: view.Text(e.CancelledBy), HandlerRun: view.Text(e.Handler), AWSURL: view.Text(awsURL(run.Ref(&e))),
			}
		}),
	}
	shown.Executions[len(shown.Executions)-1].Status = shown.Status
	return shown
}

var awsConsoles = map[string]string{
	"aws": "console.aws.amazon.com", "aws-cn": "console.amazonaws.cn", "aws-us-gov": "console.amazonaws-us-gov.com",
}

// awsURL is the page of a machine execution, or "" if the machine is not an ARN.
func awsURL(ref engine.Ref) string {
	arn := strings.Split(ref.Machine, ":")
	if len(arn) < 7 || awsConsoles[arn[1]] == "" {
		return ""
	}
	partition, region, account, machine := arn[1], arn[3], arn[4], arn[6]
	return fmt.Sprintf("https://%s.%s/states/home?region=%s#/v2/executions/details/arn:%s:states:%s:%s:execution:%s:%s",
		region, awsConsoles[partition], region, partition, region, account, machine, ref.Name)
}

var workflowName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,199}$`)

// CanNameWorkflow reports whether the text could be the name of a workflow, present or past.
func CanNameWorkflow(text string) bool { return workflowName.MatchString(text) }

// Runs lists runs, newest first.
func (r Reader) Runs(ctx context.Context, filter ledger.RunFilter, paging Paging) (view.Page[view.Run], error) {
	const list = "runs"
	before, err := decodeKey(list, paging.Cursor)
	if err != nil || filter.Workflow != "" && !CanNameWorkflow(filter.Workflow) {
		return view.Page[view.Run]{Items: []view.Run{}}, err
	}
	runs, next, err := r.Ledger.Runs(ctx, filter, before, paging.Limit)
	if err != nil {
		return view.Page[view.Run]{}, err
	}
	values := &values{reader: r}
	var held []ledger.Value
	for _, run := range runs {
		held = append(held, run.Input, run.Output)
	}
	values.prefetch(ctx, held)
	page, err := pageOf(list, runs, paging.Limit, values, (*ledger.Run).Cursor, func(run *ledger.Run) (view.Run, bool, error) {
		shown := values.run(ctx, run)
		return shown, true, values.err
	})
	if page.Next == "" && next != "" {
		page.Next = encodeCursor(list, next)
	}
	return page, err
}

// labels is never nil.
func (v *values) labels(run *ledger.Run) map[string]string {
	labels := make(map[string]string, len(run.Labels))
	for name, text := range run.Labels {
		labels[name], v.spent = text, v.spent+len(name)+len(text)
	}
	return labels
}
