package flowtest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/functions/core/runs"
	"github.com/reprise/reprise/scripts/internal/cost"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/workflow"
)

// tester is who replays, cancels and decides, unless a test names someone.
const tester = "test"

// play is one test's sandbox, taken through its stages.
type play struct {
	*world
	test *Test
	// run is empty until a start has been accepted.
	run string
	// answered holds the gates and awaits that have been given their answer.
	answered map[string]bool
	events   []event
	// stuck is set when only a gate or an await that the test does not answer is left to wait for.
	stuck bool
	// fault holds the errors of what the clock ran.
	fault error
	// usage is set if the cost is asked for.
	usage *cost.Meter
}

func (p *Project) open(ctx context.Context, test *Test) *play {
	y := &play{
		world: &world{registry: p.nodes, secrets: test.secrets, layers: slices.Clone(test.mocks), used: map[turn]int{}, outages: test.outages, plans: test.plans},
		test:  test, answered: map[string]bool{},
	}
	vars := map[string]any{}
	maps.Copy(vars, p.vars)
	maps.Copy(vars, test.vars)
	plans, err := test.cast()
	y.note(err)
	config := sandbox.Config{Plans: plans, Vars: vars, Services: p.services, Nodes: y.nodes(), Secrets: y.world, Around: y.watchAwaits}
	if p.Cost {
		y.meter(&config)
	}
	y.box = sandbox.New(config)
	for _, plan := range plans { // That happens once for a version, and is no part of a run's cost.
		y.note(y.box.Ledger.Register(ctx, workflow.Deployed{Plan: plan, Machine: plan.Version()}, y.box.Clock.Now()))
	}
	y.scheduleOutages(ctx)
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
		run, err := y.box.StartBy(y.request(ctx), runs.Request{
			Workflow: y.test.Workflow, Input: y.test.input, Trigger: ledger.Trigger{Kind: cmp.Or(y.test.trigger.kind, ledger.ByAPI)}, Delivery: y.test.trigger.delivery,
		})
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
	o.preview = new(preview.Shown())
	_, err = y.box.Replay.Start(y.request(ctx), y.run, *s.replay)
	return err
}

// drive runs the clock until nothing is left to happen, or only a gate that the test does not decide.
func (y *play) drive(ctx context.Context, s stage) {
	running := func() bool {
		run, err := y.box.Ledger.Run(ctx, y.run)
		return err == nil && run.Status().Open()
	}
	for _, e := range s.events {
		y.emit(ctx, e, func() bool { return true }) // One that comes too late is there for a replay.
	}
	if s.cancelAfter != nil {
		y.schedule(*s.cancelAfter, running, func() error {
			_, err := y.box.Settle.Cancel(ctx, y.run, tester)
			return err
		})
	}
	for moved := true; moved && y.fault == nil && ctx.Err() == nil; {
		y.box.Clock.Advance(0)
		y.note(y.answerGates(ctx))
		// An event that no longer matters would move the clock, and age the keys before a replay.
		y.events = slices.DeleteFunc(y.events, func(e event) bool {
			moot := !e.matters()
			if moot {
				e.stop()
			}
			return moot
		})
		turns := 0
		moved = !y.stuck && !y.onlyProbesAreLeft(ctx) && y.box.Clock.RunUntil(func() bool { turns++; return turns > 1 })
	}
}

// event is something that a person will do.
type event struct {
	matters func() bool
	stop    func()
}

// schedule has something done later. If that is too late it is refused, as it would be for a person.
func (y *play) schedule(after time.Duration, matters func() bool, do func() error) {
	y.events = append(y.events, event{matters, y.box.Clock.AfterFunc(after, func() {
		if err := do(); refusal.KindOf(err) == 0 {
			y.note(err)
		}
	})})
}
