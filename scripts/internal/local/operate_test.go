package local

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/view"
)

func TestTheDataFolderForgetsAnErasedRun(t *testing.T) {
	r := newRig(t, map[string]string{"main.yaml": `{labels: {who: "${{ input.name }}"}, steps: [{id: a, set: "${{ repeat(input.name, 2000) }}"}]}`}).serve()
	erased := r.run(`{"name": "Ada Private"}`, "succeeded")
	var kept view.Run
	for range 50 {
		kept = r.run(`{"name": "Bob"}`, "succeeded")
	}
	ask[any](r, 204, "DELETE /v1/runs/"+erased.ID, "")
	r.must(r.server.system.Settle.FinishErasures(t.Context()))
	files, err := filepath.Glob(filepath.Join(r.config.Data, "*"))
	r.must(err)
	for _, file := range files {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte("Ada Private")) {
			t.Errorf("%s still holds the name", file)
		}
	}
	ask[any](r, 404, "DELETE /v1/runs/"+erased.ID, "")
	r.reach(kept.ID, "succeeded")
	r.run(`{"name": "Bob"}`, "succeeded")
}

func TestAFailedRunOfFormatOneIsInAnIncidentAndIsFound(t *testing.T) {
	r := newRig(t, map[string]string{"main.yaml": `steps: [{id: stop, fail: "no luck"}]`}).serve()
	run := r.run(`{"order": "A-1042"}`, "failed")
	r.stop()
	data, err := openData(r.config.Data)
	r.must(err)
	rows, err := data.store.Get(t.Context(), table.Key{Partition: "runs/" + run.ID, Sort: "run"})
	r.must(err)
	row := rows[0]
	row.Version, row.Entries[0].Sort = "old", strings.Fields(row.Entries[0].Sort)[0]
	r.must(errors.Join(data.store.Write(t.Context(), table.Write{Row: row, IfVersion: rows[0].Version}), data.close()))
	incidents := ask[view.Page[view.Incident]](r.serve(), 200, "GET /v1/incidents", "").Items
	found := ask[view.Page[view.Run]](r, 200, "GET /v1/runs?q=a-1042", "").Items
	if len(incidents) != 1 || incidents[0].Step != "stop" || incidents[0].Error.Message != "no luck" || len(found) != 1 {
		t.Errorf("got %+v and %+v", incidents, found)
	}
}
