package settlelambda

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	states "github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine/sfn"
	"github.com/reprise/reprise/shared/task"
)

// rig is a function whose parts only say that they were called. Its one machine has two old versions.
type rig struct {
	function
	calls []string
	log   strings.Builder
	// resumeErr fails the first part of a sweep.
	resumeErr error
}

func newRig() *rig {
	r := &rig{}
	called := func(call string) error { r.calls = append(r.calls, call); return nil }
	r.function = function{
		host: lambdas.Host{Clock: clock.Real{}, Log: slog.New(slog.NewJSONHandler(&r.log, nil))},
		settle: func(_ context.Context, request task.Request) (task.Reply, error) {
			return task.Reply{}, called(fmt.Sprint("settle ", request.Run.ID, " redrive ", request.Context.RedriveCount))
		},
		reconcile: func(_ context.Context, name string) error { return called("reconcile " + name) },
		sweeps: []func(context.Context) error{
			func(ctx context.Context) error { return errors.Join(called("resume"), r.resumeErr, ctx.Err()) },
			func(context.Context) error { return called("sweep") },
		},
		pruner: sfn.Pruner{Client: r, Needed: func(context.Context, string) (bool, error) { return false, nil }},
	}
	return r
}

func (r *rig) ListStateMachines(context.Context, *states.ListStateMachinesInput, ...func(*states.Options)) (*states.ListStateMachinesOutput, error) {
	return &states.ListStateMachinesOutput{StateMachines: []types.StateMachineListItem{{Name: new("m"), StateMachineArn: new("m")}}}, nil
}

func (r *rig) ListStateMachineVersions(context.Context, *states.ListStateMachineVersionsInput, ...func(*states.Options)) (*states.ListStateMachineVersionsOutput, error) {
	return &states.ListStateMachineVersionsOutput{StateMachineVersions: []types.StateMachineVersionListItem{
		{StateMachineVersionArn: new("m:2"), CreationDate: new(time.Unix(2, 0))}, {StateMachineVersionArn: new("m:1"), CreationDate: new(time.Unix(1, 0))},
	}}, nil
}

func (r *rig) DeleteStateMachineVersion(_ context.Context, in *states.DeleteStateMachineVersionInput, _ ...func(*states.Options)) (*states.DeleteStateMachineVersionOutput, error) {
	r.calls = append(r.calls, "delete "+*in.StateMachineVersionArn)
	return nil, nil
}

func TestEachKindOfEventFindsItsWork(t *testing.T) {
	for payload, want := range map[string][]string{
		`{"op": "settle", "run": {"id": "RUN"}, "caught": null,
		  "context": {"Id": "arn", "Input": {}, "RedriveCount": 1, "RedriveTime": "2027-01-08T06:00:00.123Z"}}`: {"settle RUN redrive 1"},
		`{"version": "0", "source": "aws.states", "detail-type": "Step Functions Execution Status Change",
		  "detail": {"name": "RUN-1-0", "status": "TIMED_OUT", "startDate": 1800000000000, "output": null}}`: {"reconcile RUN-1-0"},
		`{"job": "sweep"}`: {"resume", "sweep"},
		`{"job": "prune"}`: {"delete m:1"},
		`{"op": "step"}`:   nil,
	} {
		r := newRig()
		var event Event
		if err := json.Unmarshal([]byte(payload), &event); err != nil {
			t.Fatal(err)
		}
		if _, err := r.handle(t.Context(), event); !slices.Equal(r.calls, want) || (err != nil) != (want == nil) {
			t.Errorf("%s led to %q, %v", payload, r.calls, err)
		}
	}
}

func TestOnlyASweepThatEndsWellIsCounted(t *testing.T) {
	late, cancel := context.WithDeadline(t.Context(), time.Unix(0, 0))
	defer cancel()
	for name, c := range map[string]struct {
		ctx            context.Context
		fault          error
		counted, fails bool
	}{
		"all is well":      {t.Context(), nil, true, false},
		"one part fails":   {t.Context(), errors.New("throttled"), false, true},
		"it runs too long": {late, nil, false, false},
	} {
		r := newRig()
		r.resumeErr = c.fault
		err := r.sweep(c.ctx)
		if counted := strings.Contains(r.log.String(), `"Sweeps":1`); counted != c.counted || (err != nil) != c.fails || len(r.calls) != 2 {
			t.Errorf("%s: counted %t, error %v, calls %q", name, counted, err, r.calls)
		}
	}
}
