package api

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/reprise/reprise/functions/core/replay/bulk"
	"github.com/reprise/reprise/functions/core/runs/inputschema"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
)

// idleEngine runs nothing, so a run stays as the API left it.
type idleEngine struct{}

func (idleEngine) Start(context.Context, engine.Ref, task.Input) error { return nil }
func (idleEngine) Stop(context.Context, engine.Ref, string) error      { return nil }
func (idleEngine) Wake(context.Context, string) error                  { return nil }
func (idleEngine) Describe(context.Context, engine.Ref) (engine.State, error) {
	return engine.Running, nil
}

// cloudStore gives links as S3 does, and can be made to fail.
type cloudStore struct {
	table.Store
	fault error
}

func (s *cloudStore) LinkBlob(_ context.Context, name string) (string, error) {
	return "https://bucket.example/" + name, nil
}

func (s *cloudStore) BlobSize(ctx context.Context, name string) (int64, error) {
	data, err := s.GetBlob(ctx, name)
	return int64(len(data)), err
}

func (s *cloudStore) LinkDownload(_ context.Context, name, mediaType string) (string, error) {
	return "https://bucket.example/" + name + "?attachment=" + mediaType, nil
}

func (s *cloudStore) Write(ctx context.Context, writes ...table.Write) error {
	if s.fault != nil {
		return s.fault
	}
	return s.Store.Write(ctx, writes...)
}

type rig struct {
	t      *testing.T
	config Config
	core   system.Config
	store  *cloudStore
	caller Caller
}

func newRig(t *testing.T, now clock.Clock) *rig {
	r := &rig{t: t, store: &cloudStore{Store: inmemory.New()}, caller: Caller{Name: "ada"}}
	byOrder, err := expression.NewValue("${{ input.order }}")
	r.must(err)
	byShopsOrder, err := expression.NewValue("${{ [input.shop ?? input.store, input.order] }}")
	r.must(err)
	byHeaders, err := expression.NewValue(`${{ [trigger.headers["x-shop"], trigger.headers["x-order"]] }}`)
	r.must(err)
	hook := func(w workflow.Webhook) []workflow.Trigger { return []workflow.Trigger{{Webhook: &w}} }
	release := &workflow.Release{Workflows: map[string]workflow.Deployed{}}
	for _, plan := range []*workflow.Plan{
		{Name: "main", Triggers: []workflow.Trigger{{Schedule: &workflow.Schedule{Cron: "0 7 * * *"}}}},
		{Name: "strict", Input: json.RawMessage(`{"required":["order"]}`)},
		{Name: "github", Triggers: hook(workflow.Webhook{Scheme: "github", Secret: "HOOK"})},
		{Name: "unset", Triggers: hook(workflow.Webhook{Scheme: "standard", Secret: "UNSET"})},
		{Name: "open", Triggers: hook(workflow.Webhook{Scheme: "standard", Public: true, Dedupe: byOrder})},
		{Name: "shops", Triggers: hook(workflow.Webhook{Scheme: "standard", Public: true, Dedupe: byShopsOrder})},
		{Name: "scans", Triggers: hook(workflow.Webhook{Scheme: "standard", Public: true, Dedupe: byHeaders})},
	} {
		plan.Steps = []*workflow.Step{{ID: "ship", Kind: workflow.HTTP, Action: &workflow.Action{Retry: retry.Default()},
			OnFailure: []*workflow.Edge{{Then: workflow.ThenContinue}}}}
		r.must(plan.Seal())
		release.Workflows[plan.Name] = workflow.Deployed{Plan: plan, Machine: "arn:aws:states:us-east-1:123456789012:stateMachine:" + plan.Name + ":1"}
	}
	catalog, log := func(context.Context) (*workflow.Release, error) { return release, nil }, slog.New(slog.DiscardHandler)
	r.core = system.Config{Schemas: &inputschema.Checker{}, Store: r.store, Engine: idleEngine{}, Catalog: catalog, Clock: now, Log: log}
	r.core.SealKey = func(context.Context) ([]byte, error) { return make([]byte, 32), nil }
	core := system.New(r.core)
	r.config = Config{
		System: core, Catalog: catalog, Clock: now, Log: log, Secrets: secret.Static{"HOOK": "s3cret"},
		Bulk: &bulk.Service{Ledger: core.Ledger, Clock: now, Replayer: bulk.Singly(core.Replay), Log: log},
	}
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// send takes "METHOD /path", and headers as "Name: value".
func (r *rig) send(route, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	return r.serve(request)
}

func (r *rig) serve(request *http.Request) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	New(r.config).ServeHTTP(recorder, request.WithContext(WithCaller(request.Context(), r.caller)))
	return recorder
}

func decode[T any](r *rig, status int, answer *httptest.ResponseRecorder) (body T) {
	r.t.Helper()
	if answer.Code != status {
		r.t.Fatalf("got %d, want %d: %.300s", answer.Code, status, answer.Body)
	}
	r.must(json.Unmarshal(answer.Body.Bytes(), &body))
	return body
}

func (r *rig) start(input string, headers ...string) view.Run {
	r.t.Helper()
	return decode[view.Run](r, http.StatusAccepted, r.send("POST /v1/workflows/main/runs", input, headers...))
}
