package history

import (
	"context"
	"slices"
	"strings"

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
	runs, err := r.runsOf(ctx, each(wanted, func(gate *ledger.Step) string { return gate.Run }))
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

func (r Reader) runsOf(ctx context.Context, ids []string) (map[string]*ledger.Run, error) {
	runs := map[string]*ledger.Run{}
	var records []ledger.Record
	for _, id := range ids {
		if runs[id] == nil {
			runs[id] = &ledger.Run{ID: id}
			records = append(records, runs[id])
		}
	}
	return runs, r.Ledger.Load(ctx, records...)
}

// LetterFilter selects dead letters by their run. Zero fields select all.
type LetterFilter struct{ Run, Workflow, Label string }

func (f LetterFilter) admits(run *ledger.Run) bool {
	name, text, _ := strings.Cut(f.Label, ":")
	has, isLabelled := run.Labels[name]
	return run.Erasure == "" && (f.Workflow == "" || f.Workflow == run.Workflow) && (f.Label == "" || isLabelled && has == text)
}

// DeadLetters lists the open dead letters, newest first.
func (r Reader) DeadLetters(ctx context.Context, filter LetterFilter, paging Paging) (view.Page[view.DeadLetter], error) {
	const name = "letters"
	before, err := decodeKey(name, paging.Cursor)
	if err != nil {
		return view.Page[view.DeadLetter]{}, err
	}
	scanned := paging.Limit
	if filter.Workflow != "" || filter.Label != "" {
		scanned = max(scanned, chunkRecords)
	}
	letters, err := r.Ledger.Letters(ctx, filter.Run, before, scanned+1)
	if err != nil {
		return view.Page[view.DeadLetter]{}, err
	}
	wanted := slices.Clone(letters[:min(scanned, len(letters))])
	runs, err := r.runsOf(ctx, each(wanted, func(letter *ledger.Letter) string { return letter.Run }))
	if err != nil {
		return view.Page[view.DeadLetter]{}, err
	}
	wanted = slices.DeleteFunc(wanted, func(letter *ledger.Letter) bool { return !filter.admits(runs[letter.Run]) })
	values := &values{reader: r}
	page, err := pageOf(name, wanted, paging.Limit, values, (*ledger.Letter).Cursor, func(letter *ledger.Letter) (view.DeadLetter, bool, error) {
		values.spent += len(letter.Reason)
		shown := view.DeadLetter{
			ID: letter.ID(), Run: letter.Run, Step: view.Text(letter.Step), Reason: letter.Reason,
			Data: values.show(ctx, letter.Data, "/dead-letters/"+letter.ID()+"/data"), Error: values.failure(letter.Error),
			Workflow: letter.Workflow, Labels: values.labels(runs[letter.Run]), CreatedAt: view.At(letter.FiledAt),
		}
		return shown, true, values.err
	})
	if page.Next == "" && len(letters) > scanned {
		page.Next = encodeCursor(name, letters[scanned-1].Cursor())
	}
	return page, err
}
