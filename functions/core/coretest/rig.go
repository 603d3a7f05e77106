// Package coretest runs the core for its tests: on a store in memory and a virtual clock, with a
// scripted service, and with an engine that only takes notes. Only tests import it.
package coretest

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/core/progress"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/workflow"
)

// Main is the workflow that New deploys, and Token the value of the secret TOKEN.
const (
	Main  = "main"
	Token = "a-secret-token"
)

// Rig is a core with its surroundings.
type Rig struct {
	*system.System
	T       testing.TB
	Clock   *clock.Virtual
	Store   *Store
	Engine  *Engine
	Service *Service
	Release *workflow.Release
}

// New returns a rig on which the steps are deployed as Main.
func New(t testing.TB, steps ...*workflow.Step) *Rig {
	r := &Rig{
		T: t, Clock: clock.NewVirtual(time.Date(2027, 1, 8, 0, 0, 0, 0, time.UTC)), Store: &Store{Store: inmemory.New()},
		Engine: &Engine{}, Service: &Service{Script: Script{}},
		Release: &workflow.Release{Workflows: map[string]workflow.Deployed{}, Vars: Object{}},
	}
	t.Cleanup(r.Clock.Close)
	r.System = system.New(system.Config{
		Store: r.Store, Engine: r.Engine, Clock: r.Clock, BaseURL: "https://console.example",
		Catalog: func(context.Context) (*workflow.Release, error) { return r.Release, nil },
		Nodes:   action.Nodes{workflow.HTTP: r.Service}, Secrets: secret.Static{"TOKEN": Token},
		SealKey: func(context.Context) ([]byte, error) { return make([]byte, 32), nil },
	})
	r.Deploy(&workflow.Plan{Name: Main, Steps: steps})
	return r
}

// Must ends the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// Deploy makes the plan the latest of its name.
func (r *Rig) Deploy(plan *workflow.Plan) {
	r.T.Helper()
	r.Must(plan.Seal())
	r.Release.Workflows[plan.Name] = workflow.Deployed{Plan: plan, Machine: plan.Version()}
}

// Start starts a run of Main, and takes no step of it.
func (r *Rig) Start(input string) (id string) {
	r.T.Helper()
	run, _, err := r.Runs.Start(r.T.Context(), runs.Request{Workflow: Main, Input: []byte(input), Trigger: ledger.Trigger{Kind: ledger.ByAPI}})
	r.Must(err)
	return run.ID
}

// Play starts a run of Main and walks it.
func (r *Rig) Play(input string) (id string) {
	r.T.Helper()
	id = r.Start(input)
	r.Walk(id)
	return id
}

// PlayAgain starts a replay and walks it.
func (r *Rig) PlayAgain(id string, request replay.Request) {
	r.T.Helper()
	_, err := r.Replay.Start(r.T.Context(), id, request)
	r.Must(err)
	r.Walk(id)
}

// Resolved asks for a replay that settles the write at the path.
func Resolved(path string, applied bool, output string) replay.Request {
	return replay.Request{Resolve: map[string]replay.Resolve{path: {Applied: &applied, Output: []byte(output)}}}
}

// Run reads a run.
func (r *Rig) Run(id string) *ledger.Run {
	r.T.Helper()
	run, err := r.Ledger.Run(r.T.Context(), id)
	r.Must(err)
	return run
}

// View opens a run's last execution.
func (r *Rig) View(id string) *progress.View {
	r.T.Helper()
	view, err := progress.Open(r.T.Context(), r.Ledger, r.Run(id))
	r.Must(err)
	return view
}

// Record reads the step at a path. It is blank if there is none.
func (r *Rig) Record(id, path string) *ledger.Step {
	r.T.Helper()
	if record := r.View(id).Find(path); record != nil {
		return record
	}
	return &ledger.Step{}
}

// Show gives a value as users see it.
func (r *Rig) Show(stored ledger.Value) string {
	r.T.Helper()
	text, err := r.Ledger.Show(r.T.Context(), stored, "")
	r.Must(err)
	return string(text)
}

// Ending tells how a run stands, as in "succeeded" or "failed at pay: timeout, in doubt".
func (r *Rig) Ending(id string) string {
	r.T.Helper()
	run := r.Run(id)
	text := string(run.Status())
	if cause := run.Last().Error; cause != nil {
		if text += " at " + cause.Step + ": " + string(cause.Category); cause.InDoubt {
			text += ", in doubt"
		}
	}
	return text
}

// Letters reads a run's open dead letters.
func (r *Rig) Letters(id string) []*ledger.Letter {
	r.T.Helper()
	letters, err := r.Ledger.Letters(r.T.Context(), id, "", 100)
	r.Must(err)
	return letters
}

// Filed sums up a run's open dead letters, as in "doubt:pay".
func (r *Rig) Filed(id string) string {
	r.T.Helper()
	var all []string
	for _, letter := range r.Letters(id) {
		all = append(all, string(letter.Source)+":"+letter.Step)
	}
	return strings.Join(all, " ")
}

// Equal fails the test if got is not what is wanted.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
