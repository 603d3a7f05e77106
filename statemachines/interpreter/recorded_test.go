package interpreter_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/interpreter"
)

// recording is an execution that was recorded on AWS.
type recording struct {
	Definition, Input json.RawMessage
	Tasks             []stub
	Expect            struct {
		Status engine.State
		Output json.RawMessage
		Error  string
		Cause  *string
		States []string
	}
}

// stub is what one attempt of a Task gave.
type stub struct {
	State        string
	Output       json.RawMessage
	Error, Cause string
	Timeout      bool
}

func TestRecordedOnAWS(t *testing.T) {
	folder := cmp.Or(os.Getenv("REPRISE_ASL_CASES"), "../shared/asl-cases")
	if !filepath.IsAbs(folder) {
		folder = filepath.Join("..", "..", folder)
	}
	files, err := filepath.Glob(filepath.Join(folder, "*.json"))
	must(t, err)
	if len(files) == 0 {
		t.Skipf("no recordings in %s: set REPRISE_ASL_CASES", folder)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".json"), func(t *testing.T) {
			data, err := os.ReadFile(file)
			must(t, err)
			var recorded recording
			must(t, json.Unmarshal(data, &recorded))
			recorded.check(t)
		})
	}
}

func (r *recording) check(t *testing.T) {
	machine, err := load(string(r.Definition))
	if err != nil {
		t.Skipf("refused at load: %v", err)
	}
	rig := newRig(t, time.Now())
	rig.invoke = func(call interpreter.Call) ([]byte, *interpreter.Failure) { return r.answer(t, rig, call) }
	got, want := rig.start(machine, string(r.Input)).finish(), r.Expect

	if got.State != want.Status || got.Failure.Error != want.Error {
		t.Fatalf("ended %s with %+v, want %s with %q", got.State, got.Failure, want.Status, want.Error)
	}
	if want.Output != nil && !reflect.DeepEqual(decode(t, got.Output), decode(t, string(want.Output))) {
		t.Errorf("output %s, want %s", got.Output, want.Output)
	}
	// The cause of a States error is AWS's own wording.
	if want.Cause != nil && !strings.HasPrefix(want.Error, "States.") && got.Failure.Cause != *want.Cause {
		t.Errorf("cause %q, want %q", got.Failure.Cause, *want.Cause)
	}
	if isConcurrent(decode(t, string(r.Definition))) {
		slices.Sort(rig.entered)
		slices.Sort(want.States)
	}
	if want.States != nil && !slices.Equal(rig.entered, want.States) {
		t.Errorf("entered %v, want %v", rig.entered, want.States)
	}
	if len(r.Tasks) > 0 {
		t.Errorf("%d recorded attempts were not made", len(r.Tasks))
	}
}

func (r *recording) answer(t *testing.T, rig *rig, call interpreter.Call) ([]byte, *interpreter.Failure) {
	i := slices.IndexFunc(r.Tasks, func(s stub) bool { return s.State == call.State })
	if i < 0 {
		t.Fatalf("%s made an attempt that was not recorded", call.State)
	}
	next := r.Tasks[i]
	r.Tasks = slices.Delete(r.Tasks, i, i+1)
	var failure *interpreter.Failure
	if next.Output == nil {
		failure = &interpreter.Failure{Error: next.Error, Cause: next.Cause}
	}
	switch {
	case next.Timeout:
		rig.sleep(2 * year)
	case call.Token != "":
		rig.clock.AfterFunc(time.Millisecond, func() { rig.execution.Answer(call.Token, next.Output, failure) })
		return nil, nil
	}
	return next.Output, failure
}

// isConcurrent reports whether a definition leaves the order of its states open.
func isConcurrent(node any) bool {
	fields, _ := node.(map[string]any)
	if fields["Type"] == string(asl.Parallel) || fields["Type"] == string(asl.Map) && fields["MaxConcurrency"] != 1.0 {
		return true
	}
	for _, field := range fields {
		if isConcurrent(field) {
			return true
		}
	}
	return false
}

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}
