package progress_test

import (
	"errors"
	"testing"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
)

func TestAnEditCannotSendASecretElsewhere(t *testing.T) {
	r := ct.New(t, ct.Put("a", ct.With("headers", ct.Object{"X-Token": "${{ secrets.TOKEN }}"})))
	id := r.Play("")
	record := r.Record(id, "a")
	input, err := r.Ledger.Tree(t.Context(), record.Input)
	r.Must(err)
	for patch, refused := range map[string]bool{
		`{"body": 1}`:                           false,
		`{"url": "https://SHOP.example/other"}`: false,
		`{"url": "https://other.example/a", "headers": {"X-Token": null}}`: false,
		`{"url": "https://other.example/a"}`:                               true,
		`{"url": "http://shop.example/a"}`:                                 true,
		`{"url": "https://shop.example:8443/a"}`:                           true,
		`{"headers": {"host": "other.example"}}`:                           true,
	} {
		_, _, err := r.View(id).Edit(input, record.Deferred, ledger.Change{Edit: []byte(patch)})
		ct.Equal(t, patch, errors.Is(err, progress.ErrSecretElsewhere), refused)
	}
}

func TestAnEditIsAMergePatchThatReplacesExpressions(t *testing.T) {
	r := ct.New(t, ct.Put("a"))
	input := ct.Object{"body": ct.Object{"kept": "[key]", "replaced": "[key]", "removed": "x"}}
	deferred := []ledger.Deferred{{Path: []string{"body", "kept"}}, {Path: []string{"body", "replaced"}}}
	edited, left, err := r.View(r.Start("")).Edit(input, deferred, ledger.Change{Edit: []byte(`{"body": {"replaced": "y", "removed": null}}`)})
	r.Must(err)
	text, err := jsonvalue.Marshal(edited)
	r.Must(err)
	ct.Equal(t, "input", string(text), `{"body":{"kept":"[key]","replaced":"y"}}`)
	if len(left) != 1 || left[0].Path[1] != "kept" {
		t.Errorf("still evaluated for each attempt: %v", left)
	}
}

func TestAResolutionOutlastsItsExecutionAndAnEditDoesNot(t *testing.T) {
	r := ct.New(t, ct.Post("a"))
	r.Service.Script = ct.Script{"a": {ct.TimedOut}}
	second := r.View(r.Play("")).Following()
	step, asked := second.Plan.Step("a"), map[string]ledger.Change{"": {Edit: []byte("{}"), Resolve: &ledger.Resolution{}}}
	ct.Equal(t, "noted", second.At(step, nil).Amend(asked), true)
	ct.Equal(t, "noted twice", second.At(step, nil).Amend(asked), false)
	ct.Equal(t, "the edit in its execution", string(second.At(step, nil).Changes()[""].Edit), "{}")
	later := second.Following().At(step, nil).Changes()[""]
	ct.Equal(t, "the edit later", string(later.Edit), "")
	ct.Equal(t, "the resolution later", later.Resolve, asked[""].Resolve)
}
