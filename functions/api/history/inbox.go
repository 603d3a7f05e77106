package history

import (
	"context"
	"slices"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

// Approvals lists the gates that can be decided now, of one run or of all for "", oldest first.
func (r Reader) Approvals(ctx context.Context, run string, paging Paging) (view.Page[view.Approval], error) {
	const name = "approvals"
	after, err := decodeKey(name, paging.Cursor)
	if err != nil {
		return view.Page[view.Approval]{}, err
	}
	// The index is by time alone, so one run's are sifted from a larger read.
	scanned := paging.Limit
	if run != "" {
		scanned = max(scanned, chunkRecords)
	}
	gates, err := r.Ledger.Approvals(ctx, after, scanned+1)
	if err != nil {
		return view.Page[view.Approval]{}, err
	}
	now := r.Clock.Now()
	unwanted := func(gate *ledger.Step) bool {
		return gate.Gate == nil || !now.Before(gate.Gate.ExpiresAt) || run != "" && gate.Run != run
	}
	wanted := slices.DeleteFunc(slices.Clone(gates[:min(scanned, len(gates))]), unwanted)
	runs, err := r.runsOf(ctx, wanted)
	if err != nil {
		return view.Page[view.Approval]{}, err
	}
	values := &values{reader: r}
	page, err := pageOf(name, wanted, paging.Limit, values, (*ledger.Step).ApprovalCursor, func(gate *ledger.Step) (view.Approval, bool, error) {
		owner := runs[gate.Run]
		values.spent += len(gate.Gate.Prompt) + fieldsBytes
		return view.Approval{
			ID: gate.ApprovalID(), Run: gate.Run, Step: gate.Path, Prompt: gate.Gate.Prompt, ExpiresAt: view.At(gate.Gate.ExpiresAt),
			Workflow: owner.Workflow, Approvers: list(gate.Gate.Approvers), CreatedAt: view.At(gate.StartedAt),
		}, owner.Exists() && owner.Status().Open(), nil
	})
	if page.Next == "" && len(gates) > scanned {
		page.Next = encodeCursor(name, gates[scanned-1].ApprovalCursor())
	}
	return page, err
}

func (r Reader) runsOf(ctx context.Context, steps []*ledger.Step) (map[string]*ledger.Run, error) {
	runs := map[string]*ledger.Run{}
	var records []ledger.Record
	for _, step := range steps {
		if runs[step.Run] == nil {
			runs[step.Run] = &ledger.Run{ID: step.Run}
			records = append(records, runs[step.Run])
		}
	}
	return runs, r.Ledger.Load(ctx, records...)
}

// DeadLetters lists the open dead letters, of one run or of all for "", newest first.
func (r Reader) DeadLetters(ctx context.Context, run string, paging Paging) (view.Page[view.DeadLetter], error) {
	const name = "letters"
	before, err := decodeKey(name, paging.Cursor)
	if err != nil {
		return view.Page[view.DeadLetter]{}, err
	}
	letters, err := r.Ledger.Letters(ctx, run, before, paging.Limit+1)
	if err != nil {
		return view.Page[view.DeadLetter]{}, err
	}
	values := &values{reader: r}
	return pageOf(name, letters, paging.Limit, values, (*ledger.Letter).Cursor, func(letter *ledger.Letter) (view.DeadLetter, bool, error) {
		values.spent += len(letter.Reason)
		shown := view.DeadLetter{
			ID: letter.ID(), Run: letter.Run, Step: view.Text(letter.Step), Reason: letter.Reason,
			Data: values.show(ctx, letter.Data, "/dead-letters/"+letter.ID()+"/data"), Error: values.failure(letter.Error),
			Workflow: letter.Workflow, CreatedAt: view.At(letter.FiledAt),
		}
		return shown, true, values.err
	})
}
