package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise/reprise/functions/core/incidents"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

// Incidents shows a page of the incidents given, which are in the order of incidents.Service.List.
func (r Reader) Incidents(ctx context.Context, all []*incidents.Incident, paging Paging) (view.Page[view.Incident], error) {
	const list = "incidents"
	after, err := decodeKey(list, paging.Cursor)
	if err != nil {
		return view.Page[view.Incident]{}, err
	}
	all = slices.DeleteFunc(all, func(incident *incidents.Incident) bool { return after != "" && incident.Cursor() >= after })
	runs, err := r.runsOf(ctx, each(all[:min(len(all), paging.Limit)], func(incident *incidents.Incident) string { return incident.Latest }))
	if err != nil {
		return view.Page[view.Incident]{}, err
	}
	values := &values{reader: r}
	return pageOf(list, all, paging.Limit, values, (*incidents.Incident).Cursor, func(incident *incidents.Incident) (view.Incident, bool, error) {
		var last *failure.Error
		for _, execution := range runs[incident.Latest].Executions { // The index may be behind a replay.
			last = cmp.Or(execution.Error, last)
		}
		return view.Incident{
			Workflow: incident.Workflow, Step: view.Text(incident.Step), Category: incident.Category, Runs: incident.Runs,
			FirstAt: view.At(incident.FirstAt), LastAt: view.At(incident.LastAt), Error: values.failure(last), LastRun: incident.Latest,
		}, true, nil
	})
}

// Bulks lists bulk replays, newest first, each as show gives it.
func (r Reader) Bulks(ctx context.Context, paging Paging, show func(context.Context, *ledger.Bulk) (view.Bulk, error)) (view.Page[view.Bulk], error) {
	const list = "replays"
	before, err := decodeKey(list, paging.Cursor)
	if err != nil {
		return view.Page[view.Bulk]{}, err
	}
	bulks, err := r.Ledger.Bulks(ctx, before, paging.Limit+1)
	if err != nil {
		return view.Page[view.Bulk]{}, err
	}
	values := &values{reader: r}
	return pageOf(list, bulks, paging.Limit, values, (*ledger.Bulk).Cursor, func(bulk *ledger.Bulk) (view.Bulk, bool, error) {
		values.spent += fieldsBytes*(1+len(bulk.Causes)) + min(len(bulk.Watched), 4)*8*fetchBytes
		shown, err := show(ctx, bulk)
		return shown, true, err
	})
}
