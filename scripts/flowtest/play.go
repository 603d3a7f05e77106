package flowtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/refusal"
	"github.com/reprise/reprise/functions/runs"
	"github.com/reprise/reprise/scripts/sandbox"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/view"
)

// tester is who replays, cancels and decides, unless a test names someone.
const tester = "test"

// play is one test's sandbox, taken through its stages.
type play struct {
	*world
	test *Test
	// run is empty until a start has been accepted.
	run string
	// gates holds the approvals that have been given their answer.
	gates map[string]bool
	// stuck is set when only a gate that the test does not decide is left to wait for.
	stuck bool
	// fault holds the errors of what the clock ran.
	fault error
}

func (p *Project) open(ctx context.Context, test *Test) *play {
	y := &play{
		world: &world{registry: p.nodes, secrets: test.secrets, layers: slices.Clone(test.mocks), used: map[turn]int{}},
		test:  test, gates: map[string]bool{},
	}
	vars := map[string]any{}
	maps.Copy(vars, p.vars)
	maps.Copy(vars, test.vars)
	y.box = sandbox.New(sandbox.Config{
		Plans: test.plans, Vars: vars, Nodes: y.nodes(), Secrets: y.world,
		Around: func(ctx context.Context, _ task.Request, handle func() (task.Reply, error)) (task.Reply, error) {
			defer func() { y.note(y.answerGates(ctx)) }()
			return handle()
		},
	})
	for key, value := range test.memory {
		record := ledger.MemoryOf(key)
		record.Value = encode(value)
		y.note(y.box.Ledger.Save(ctx, record))
	}
	return y
}

func (y *play) note(err error) { y.fault = cmp.Or(y.fault, err) }

// stage starts or replays the run, and lets it go as far as it can.
func (y *play) stage(ctx context.Context, s stage) (*outcome, error) {
	y.layers = append(y.layers, s.mocks)
	if s.replay != nil {
		y.box.Clock.Advance(s.after)
	}
	o := &outcome{}
	if err := y.begin(ctx, s, o); refusal.KindOf(err) != 0 {
		o.refused = err.Error()
	} else if err != nil {
		return nil, err
	}
	if y.run == "" {
		return o, nil
	}
	if o.refused == "" {
		y.drive(ctx, s)
	}
	if err := cmp.Or(y.fault, ctx.Err()); err != nil {
		return nil, err
	}
	return o, y.observe(ctx, o)
}

func (y *play) begin(ctx context.Context, s stage, o *outcome) error {
	if s.replay == nil {
		run, err := y.box.Start(ctx, y.test.Workflow, y.test.input)
		if err == nil {
			y.run = run.ID
		}
		return err
	}
	if y.run == "" {
		return refusal.New(refusal.NotFound, "there is no run to replay")
	}
	preview, err := y.box.Replay.Preview(ctx, y.run, *s.replay)
	if err != nil {
		return err
	}
	o.preview = &view.Preview{Reuse: preview.Reuse, Run: preview.Run, Repeats: preview.Repeats, Unresolved: preview.Unresolved, Warnings: preview.Warnings}
	_, err = y.box.Replay.Start(ctx, y.run, *s.replay)
	return err
}

func (y *play) drive(ctx context.Context, s stage) {
	if s.cancelAfter != nil {
		defer y.box.Clock.AfterFunc(*s.cancelAfter, func() {
			if _, err := y.box.Settle.Cancel(ctx, y.run, tester); refusal.KindOf(err) == 0 {
				y.note(err)
			}
		})()
	}
	y.stuck = false
	y.box.Clock.RunUntil(func() bool { return y.stuck || y.fault != nil || ctx.Err() != nil })
}

// answerGates gives each gate that has just opened its answer.
func (y *play) answerGates(ctx context.Context) error {
	const page = 100
	for after := ""; ; {
		gates, err := y.box.Ledger.Approvals(ctx, after, page)
		for _, gate := range gates {
			if after = gate.ApprovalCursor(); !y.gates[gate.ApprovalID()] {
				y.gates[gate.ApprovalID()] = true
				err = errors.Join(err, y.answerGate(ctx, gate))
			}
		}
		if err != nil || len(gates) < page {
			return err
		}
	}
}

func (y *play) answerGate(ctx context.Context, gate *ledger.Step) error {
	from, err := y.origin(ctx, gate.Run)
	if err != nil {
		return err
	}
	a, mocked := y.next(from.site(gate.Path), false)
	switch {
	case !mocked:
		return y.leaveOpen(ctx, gate)
	case a.fail == failure.Timeout:
		return nil
	}
	decision := runs.Decision{Approve: a.fail == "", Comment: a.comment, By: cmp.Or(a.by, tester), Anyone: true}
	y.box.Clock.AfterFunc(a.after, func() {
		// A decision that comes too late is refused, as a person's would be.
		if _, err := y.box.Runs.Decide(ctx, gate.ApprovalID(), decision); err != nil && refusal.KindOf(err) == 0 {
			y.note(fmt.Errorf("decide at %s: %w", gate.Path, err))
		}
	})
	return nil
}

// leaveOpen stops the clock just before time would close the gate, so that all else has run.
func (y *play) leaveOpen(ctx context.Context, gate *ledger.Step) error {
	closes := gate.Gate.ExpiresAt
	for id := gate.Run; id != ""; {
		run, err := y.box.Ledger.Run(ctx, id)
		if err != nil {
			return err
		}
		if last := run.Last(); last.Status.Open() && !last.Deadline.IsZero() && last.Deadline.Before(closes) {
			closes = last.Deadline
		}
		id = run.Trigger.Run
	}
	y.box.Clock.AfterFunc(closes.Sub(y.box.Clock.Now())-time.Millisecond, func() {
		now, err := y.box.Ledger.Approval(ctx, gate.ApprovalID())
		y.stuck = y.stuck || err == nil && now.Status == ledger.Waiting && now.ApprovalID() == gate.ApprovalID()
	})
	return nil
}
