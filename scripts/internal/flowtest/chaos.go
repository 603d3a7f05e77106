package flowtest

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// Chaos is what became of each test's run when each of its actions was made to fail.
type Chaos struct {
	Trials []Trial `json:"trials"`
	// Untaken are the edges that no test takes as it is written.
	Untaken []Edge `json:"untaken_edges"`
}

// Trial is one test with one fault, which lasts through the step's retries and is gone for the replay.
type Trial struct {
	Workflow string `json:"workflow"`
	Test     string `json:"test"`
	Step     string `json:"step"`
	Fault    string `json:"fault"`
	Fate     Fate   `json:"outcome"`
	// DependsOnKey is set if the write was sent again, by a retry or the replay, while in doubt.
	DependsOnKey bool `json:"depends_on_key"`
	// Replay is the run's status after it, or else "not needed", "as in the test", "needs resolve"
	// or "needs allow_repeats".
	Replay string `json:"replay"`
}

// Fate is what became of a run that met a fault.
type Fate string

// The fates.
const (
	Absorbed Fate = "absorbed"
	Handled  Fate = "handled"
	Untold   Fate = "failed, nobody told"
	Held     Fate = "held as unknown"
)

const (
	replayNotNeeded = "not needed"
	// replayAsInTest is for a replay that gets past the fault, and meets the test's own failure.
	replayAsInTest = "as in the test"
)

// faultsOf lists the ways in which an action of this kind fails. Where there is a status, the
// step's classify and `when` see it.
func faultsOf(kind workflow.Kind) []answer {
	fail := func(category failure.Category) answer { return answer{fail: category, inDoubt: leavesDoubt(category)} }
	status := func(code int) answer { return answer{response: httpaction.Canned{Status: code}} }
	switch {
	case speaksHTTP(kind):
		return []answer{fail(failure.Timeout), fail(failure.Network), fail(failure.Crash), status(503), status(429), status(401), status(404), status(400)}
	case actions.All.Find(kind).Reach == action.Ledger:
		return []answer{fail(failure.Crash), fail(failure.Unavailable)}
	}
	return []answer{
		fail(failure.Timeout), fail(failure.Network), fail(failure.Crash), fail(failure.Unavailable), fail(failure.Failed),
		fail(failure.RateLimited), fail(failure.Auth), fail(failure.NotFound), fail(failure.BadRequest),
	}
}

// injection is a trial that has yet to run.
type injection struct {
	test *Test
	// calm is the test's run without a fault.
	calm  *outcome
	at    sent
	fault answer
}

// Chaos runs the trials of the report's tests that passed, and adds them to it.
func (p *Project) Chaos(ctx context.Context, report *Report) error {
	if len(report.Problems) > 0 {
		return nil
	}
	var tests []*Test
	for i, result := range report.Tests {
		if result.Passed {
			tests = append(tests, p.Tests[i])
		}
	}
	injections, err := inParallel(ctx, p, tests, p.injections)
	if err != nil {
		return err
	}
	trials, err := inParallel(ctx, p, slices.Concat(injections...), p.try)
	report.Chaos = &Chaos{Trials: trials, Untaken: p.untaken(report.Tests)}
	return err
}

// injections names the actions that a test reaches; in a foreach, those of the first item to reach them.
func (p *Project) injections(ctx context.Context, test *Test) ([]injection, error) {
	y := p.open(ctx, test)
	defer y.box.Close()
	calm, err := y.stage(ctx, test.stages[0])
	if err != nil {
		return nil, test.broke(err)
	}
	var all []injection
	seen := map[string]bool{}
	for _, s := range calm.sent {
		step := ""
		for _, h := range s.hops {
			step += h.workflow + "/" + h.id + "/"
		}
		if !seen[step] {
			seen[step] = true
			for _, fault := range faultsOf(s.request.Step.Kind) {
				all = append(all, injection{test: test, calm: calm, at: s, fault: fault})
			}
		}
	}
	return all, nil
}

func (p *Project) try(ctx context.Context, in injection) (Trial, error) {
	trial := Trial{Workflow: in.test.Workflow, Test: in.test.Name, Step: in.at.name, Fault: string(in.fault.fail)}
	if trial.Fault == "" {
		trial.Fault = strconv.Itoa(in.fault.response.Status)
	}
	y := p.open(ctx, in.test)
	defer y.box.Close()
	// A check that the test does not mock finds what the step itself would have been told.
	if told := in.at.answer; told.fail == "" {
		y.layers = slices.Insert(y.layers, 0, mocks{{target: target{hops: in.at.hops, check: true}, answers: []answer{told}}})
	}
	first := in.test.stages[0]
	first.mocks = mocks{{target: target{hops: in.at.hops}, answers: []answer{in.fault}}}
	hit, err := y.stage(ctx, first)
	if err != nil {
		return trial, in.test.broke(err)
	}
	y.layers = y.layers[:len(y.layers)-1]
	after, err := y.stage(ctx, stage{replay: &replay.Request{By: tester}})
	if err != nil {
		return trial, in.test.broke(err)
	}
	trial.Fate, trial.Replay = in.fate(hit), in.replayed(after)
	doubtful := in.fault.inDoubt || in.fault.response.Status >= http.StatusInternalServerError
	trial.DependsOnKey = doubtful && slices.ContainsFunc(after.sent, func(s sent) bool {
		return s.name == in.at.name && s.request.Mode.SendsKey() && s.request.EarlierDoubt
	})
	return trial, nil
}

func (in injection) fate(o *outcome) Fate {
	switch {
	case in.ended(o, view.Unknown):
		return Held
	case o.run.Status != view.Failed || in.failsAsCalm(o) && in.contained(o):
		return Absorbed
	case len(o.letters) > 0 || o.handler != nil && o.handler.Status != view.Failed || o.alerted():
		return Handled
	}
	return Untold
}

func (in injection) ended(o *outcome, status string) bool {
	return slices.ContainsFunc(o.steps, func(step recorded) bool { return step.name == in.at.name && step.Status == status })
}

// failsAsCalm reports whether the run has the failure that the test gives it without any fault.
func (in injection) failsAsCalm(o *outcome) bool {
	before, now := in.calm.run.Error, o.run.Error
	return before != nil && now != nil && before.Step == now.Step && before.Category == now.Category
}

// contained reports whether the fault was overcome, or stopped at an edge or a `continue`.
func (in injection) contained(o *outcome) bool {
	// A call's error names the call, where the site goes on into the called run.
	caused := func(prefix string, err *view.Error) bool {
		return err != nil && strings.HasPrefix(in.at.name+"/", prefix+string(err.Step)+"/")
	}
	return in.ended(o, view.Succeeded) || slices.ContainsFunc(o.steps, func(step recorded) bool {
		wentOn := step.Counts != nil && step.Status == view.Succeeded && strings.HasPrefix(in.at.name, step.name+"[")
		return wentOn || step.Absorbed && caused(strings.TrimSuffix(step.name, step.Path), step.Error)
	})
}

// alerted reports whether a failure path got a message out.
func (o *outcome) alerted() bool {
	return slices.ContainsFunc(o.sent, func(s sent) bool {
		step := s.request.Step
		return actions.All.Find(step.Kind).Alerts && step.PathOwner() != nil &&
			slices.ContainsFunc(o.steps, func(r recorded) bool { return r.name == s.name && r.Status == view.Succeeded })
	})
}

func (in injection) replayed(o *outcome) string {
	switch {
	case o.refused == "" && in.failsAsCalm(o):
		return replayAsInTest
	case o.refused == "":
		return o.run.Status
	case o.preview != nil && len(o.preview.Unresolved) > 0:
		return "needs resolve"
	case o.preview != nil && len(o.preview.Repeats) > 0:
		return "needs allow_repeats"
	}
	return replayNotNeeded
}
