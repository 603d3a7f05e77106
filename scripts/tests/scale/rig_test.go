package scale

import (
	"context"
	"net/http"
	"testing"
	"testing/fstest"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/interpreter"
	"github.com/reprise/reprise/statemachines/parse"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesOf(workflows map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range workflows {
		files[name+".yaml"] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func agree(context.Context, action.Request) (any, *action.Failure) { return "done", nil }

func refuse() *action.Failure {
	return &action.Failure{Category: failure.BadRequest, Message: "no", Refused: true}
}

// rig is a sandbox whose http node is a function. It keeps the counts of each machine execution that has ended.
type rig struct {
	*sandbox.Sandbox
	t      testing.TB
	counts []interpreter.Counts
	api    http.Handler
}

func newRig(t testing.TB, config sandbox.Config, answer action.Func, workflows map[string]string) *rig {
	t.Helper()
	project, err := parse.ProjectFS(filesOf(workflows), "project", parse.Options{Actions: actions.All, Triggers: triggers.All})
	must(t, err)
	if project.Problems.HasErrors() {
		t.Fatal(project.Problems)
	}
	r := &rig{t: t}
	config.Plans, config.Nodes = project.Plans, action.Nodes{workflow.HTTP: answer}
	config.Engine.OnCounts = func(_ engine.Ref, counts interpreter.Counts) { r.counts = append(r.counts, counts) }
	r.Sandbox = sandbox.New(config)
	t.Cleanup(r.Close)
	return r
}

// run takes a run of the workflow main to its end.
func (r *rig) run(input string, want ledger.Status) *ledger.Run {
	r.t.Helper()
	run, err := r.Start(r.t.Context(), "main", []byte(input))
	must(r.t, err)
	return r.end(run.ID, want)
}

// replay takes a replay from the failure to its success.
func (r *rig) replay(id string) *ledger.Run {
	r.t.Helper()
	_, err := r.Replay.Start(r.t.Context(), id, replay.Request{})
	must(r.t, err)
	return r.end(id, ledger.Succeeded)
}

func (r *rig) end(id string, want ledger.Status) *ledger.Run {
	r.t.Helper()
	run, err := r.RunWhile(r.t.Context(), id, func(run *ledger.Run) bool { return run.Status().Open() })
	must(r.t, err)
	if run.Status() != want {
		r.t.Fatalf("the run is %s, want %s: %v", run.Status(), want, run.Last().Error)
	}
	return run
}

func (r *rig) wantOutput(run *ledger.Run, want string) {
	r.t.Helper()
	got, err := r.Ledger.Bytes(r.t.Context(), run.Output)
	must(r.t, err)
	if string(got) != want {
		r.t.Fatalf("the output is %.200s, want %.200s", got, want)
	}
}

// states adds up the states entered since it was last called.
func (r *rig) states() (total int) {
	for _, counts := range r.counts {
		total += counts.States
	}
	r.counts = nil
	return total
}
