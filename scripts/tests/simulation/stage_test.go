package simulation

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// stage is a calm world in which a test arranges the faults of one case. A seed would stop showing
// its bug as soon as the product made one more call. The invariants are checked as for a seed.
type stage struct {
	*world
	t *testing.T
	// answers holds what the next requests of each path meet with; nil is a success.
	answers map[string][]*mishap
}

var (
	refused    = &mishap{name: "402", answer: httpaction.Canned{Status: http.StatusPaymentRequired}}
	lostAnswer = &mishap{name: "hang-up after the work", applied: true, err: io.ErrUnexpectedEOF}
	lostWhole  = &mishap{name: "hang-up", err: io.ErrUnexpectedEOF}
)

// newStage deploys a workflow. Its file may use the alias *post for the settings of a write, to a
// service that honours keys.
func newStage(t *testing.T, steps string) *stage {
	t.Helper()
	const head = "anchors: &post {method: POST, url: 'https://upstream.test/', query: {about: it}}\ndefaults: {retry: {attempts: 1}, idempotency: key}\nsteps:"
	document := yamldoc.NewDocument("main.yaml", []byte(head+steps))
	file, isObject := document.Root.Value().(object)
	if !isObject {
		t.Fatal(document.Problems())
	}
	delete(file, "anchors")
	s := &stage{world: newWorld(1, project{workflows: map[string]object{mainWorkflow: file}}, Options{}), t: t, answers: map[string][]*mishap{}}
	if *trace {
		s.Trace = os.Stdout
	}
	if s.deploy(0); s.broken != nil {
		t.Fatal(s.broken)
	}
	s.calm, s.onAWS = true, true
	s.stagedMishap = func(request action.Request) (next *mishap) {
		if left := s.answers[request.Path]; len(left) > 0 {
			next, s.answers[request.Path] = left[0], left[1:]
		}
		return next
	}
	s.boot()
	s.sweepRegularly()
	t.Cleanup(s.judge)
	return s
}

func (s *stage) judge() {
	s.settle()
	s.checkAtRest()
	s.shutDown()
	for _, violation := range s.Violations {
		s.t.Error(violation)
	}
}

func (s *stage) settle() {
	s.t.Helper()
	if !s.runUntilRest(24*time.Hour) || s.broken != nil {
		s.t.Fatalf("the world did not come to rest: %v", s.broken)
	}
}

// begin starts a run, and leaves it going.
func (s *stage) begin() *seenRun {
	request := runs.Request{Workflow: mainWorkflow, Trigger: ledger.Trigger{Kind: ledger.ByAPI}, Key: strconv.Itoa(len(s.runList))}
	s.submit(request)
	return s.runs[request.ID()]
}

func (s *stage) run() *seenRun {
	run := s.begin()
	s.settle()
	return run
}

// askResolving starts a replay, and leaves it going. It resolves, truthfully, the paths given and
// those that need it.
func (s *stage) askResolving(run *seenRun, from string, paths ...string) {
	s.t.Helper()
	request := replay.Request{From: from, Resolve: map[string]replay.Resolve{}}
	for _, path := range paths {
		request.Resolve[path] = s.truthOf(s.find(run.ID, path))
	}
	if err := s.replay(run, request, false); err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) again(run *seenRun, from string) {
	s.t.Helper()
	s.askResolving(run, from)
	s.settle()
}

func (s *stage) replayAs(run *seenRun, request replay.Request) {
	s.t.Helper()
	if err := s.replay(run, request, false); err != nil {
		s.t.Fatal(err)
	}
	s.settle()
}

func (s *stage) preview(run *seenRun) (preview *replay.Preview, err error) {
	err = s.spawn(nil, func(ctx context.Context, core *system.System) error {
		preview, err = core.Replay.Preview(ctx, run.ID, replay.Request{})
		return err
	})
	return preview, err
}

func (s *stage) cancel(run *seenRun) {
	s.background("cancel", func(ctx context.Context, core *system.System) error {
		_, err := core.Settle.Cancel(ctx, run.ID, "someone")
		return err
	})
}

// once interrupts the first write of a step's record that matches, just before it lands.
func (s *stage) once(matches func(*ledger.Step) bool, do func(*process)) {
	s.beforeWrite = func(p *process, writes []table.Write) {
		for _, write := range writes {
			var step ledger.Step
			if write.Op == table.Put && json.Unmarshal(write.Row.Data[2:], &step) == nil && step.Path != "" && matches(&step) {
				s.beforeWrite = nil
				do(p)
				return
			}
		}
	}
	s.t.Cleanup(func() {
		if s.beforeWrite != nil {
			s.t.Error("the write that was to be interrupted never came")
		}
	})
}

func (s *stage) expect(run *seenRun, status ledger.Status, applied int) {
	s.t.Helper()
	if got := s.Counts["upstream: applied a write"]; run.Status() != status || got != applied {
		s.t.Errorf("the run is %s after %d writes were applied, want %s after %d", run.Status(), got, status, applied)
	}
}
