package history_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/view"
)

func (r *rig) addRun(minute int, workflow string, status ledger.Status, input string) {
	run := &ledger.Run{ID: fmt.Sprintf("%026d", minute), Workflow: workflow,
		Executions: []ledger.Execution{{Number: 1, Status: status, StartedAt: epoch.Add(time.Duration(minute) * time.Minute)}}}
	var err error
	run.Input, err = r.Ledger.KeepForRun(r.Context(), run.ID, value.Encoded{JSON: []byte(input)})
	r.must(err)
	r.save(run)
}

func TestRunsAreFilteredAndNewestFirst(t *testing.T) {
	r := newRig(t)
	for i, status := range []ledger.Status{ledger.Failed, ledger.Succeeded, ledger.Cancelled, ledger.Failed, ledger.Succeeded, ledger.Cancelled} {
		r.addRun(i+1, []string{"odd", "even"}[i%2], status, fmt.Sprint(i+1))
	}
	for want, filter := range map[string]ledger.RunFilter{
		"654321": {},
		"531":    {Workflow: "odd"},
		"6431":   {Statuses: []ledger.Status{ledger.Failed, ledger.Cancelled}},
		"432":    {Since: epoch.Add(2 * time.Minute), Until: epoch.Add(5 * time.Minute)},
		"":       {Workflow: "odd/failed"},
	} {
		runs, _ := all(r, 2, func(p history.Paging) (view.Page[view.Run], error) { return r.Runs(t.Context(), filter, p) })
		got := ""
		for _, run := range runs {
			got += string(run.Input)
		}
		if got != want {
			t.Errorf("%+v: got %s, want %s", filter, got, want)
		}
	}
}

func TestAPageOfLargeRunsFitsALambdasReply(t *testing.T) {
	r := newRig(t)
	for minute := 1; minute <= 30; minute++ {
		r.addRun(minute, "big", ledger.Failed, `"`+strings.Repeat(`\"`, limits.InlineBytes/2-1)+`"`)
	}
	runs, _ := all(r, 1000, func(p history.Paging) (view.Page[view.Run], error) {
		page, err := r.Runs(t.Context(), ledger.RunFilter{Workflow: "big"}, p)
		body, _ := jsonvalue.Marshal(page)
		if reply, _ := jsonvalue.Marshal(string(body)); len(reply) > 6_000_000 {
			t.Errorf("a reply takes %d bytes", len(reply))
		}
		return page, err
	})
	if len(runs) != 30 || len(runs[0].Input) != limits.InlineBytes {
		t.Errorf("%d runs, the first with %d bytes", len(runs), len(runs[0].Input))
	}
}

func TestAPageOfRunsFetchesItsValuesSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		input := func(minute int) string { return fmt.Sprintf(`"%04096d"`, minute) }
		for minute := 1; minute <= 48; minute++ {
			r.addRun(minute, "hooked", ledger.Failed, input(minute))
		}
		const latency = 30 * time.Millisecond
		r.store.onBlob = func() { <-time.After(latency) }
		began := time.Now()
		page, err := r.Runs(t.Context(), ledger.RunFilter{Workflow: "hooked"}, history.Paging{Limit: 100})
		r.must(err)
		if took := time.Since(began); len(page.Items) != 48 || took > 3*latency {
			t.Errorf("%d runs took %s", len(page.Items), took)
		}
		for i, run := range page.Items {
			if string(run.Input) != input(48-i) {
				t.Errorf("run %s has another's input", run.ID)
			}
		}
	})
}

func TestWhichValuesBecomeReferences(t *testing.T) {
	r := newRig(t, foreach("each", set("one")))
	r.record("each", items(10))
	for i, c := range []struct {
		value string
		isRef bool
	}{
		{`{"n":12345678901234567890.10}`, false},
		{`{"schema":{"$ref":"#"},"text":"$ref"}`, false},
		{`{"$ref":null}`, true},
		{`{"\u0024ref":"/v1/runs"}`, true},
		{`"` + strings.Repeat("x", limits.InlineBytes-1) + `"`, true},
	} {
		value, err := r.Ledger.Keep(t.Context(), r.run.ID, []byte(c.value))
		r.must(err)
		path := fmt.Sprintf("each[%d].one", i)
		r.record(path, func(s *ledger.Step) {
			s.Output, s.Input = value, ledger.Value{JSON: json.RawMessage(`"sealed"`), Sealed: true}
		})
		step, err := r.Step(t.Context(), r.run, path)
		r.must(err)
		want := c.value
		if c.isRef {
			want = fmt.Sprintf(`{"$ref":"/console/v1/runs/%s/steps/each%%5B%d%%5D.one/output","bytes":%d}`, r.run.ID, i, len(c.value))
		}
		if string(step.Output) != want || string(step.Input) != `"[secret]"` {
			t.Errorf("got %.200s and the input %s, want %.200s", step.Output, step.Input, want)
		}
	}
}

func TestAnExecutionLinksToTheAWSConsole(t *testing.T) {
	r := newRig(t)
	r.run.Last().Machine = "arn:aws:states:eu-west-1:123456789012:stateMachine:Main:7"
	run, err := r.Reader.Run(t.Context(), r.run)
	want := "https://eu-west-1.console.aws.amazon.com/states/home?region=eu-west-1#/v2/executions/details/" +
		"arn:aws:states:eu-west-1:123456789012:execution:Main:" + r.run.ID + "-1-0"
	if err != nil || string(run.Executions[0].AWSURL) != want {
		t.Errorf("got %s, %v", run.Executions[0].AWSURL, err)
	}
}

func TestOnlyGatesThatCanBeDecidedAreListed(t *testing.T) {
	r := newRig(t)
	r.addRun(1, "main", ledger.Cancelled, "1")
	for i, c := range []struct {
		id, run string
		expires time.Duration
	}{{"first", r.run.ID, time.Hour}, {"expired", r.run.ID, 0}, {"cancelled", fmt.Sprintf("%026d", 1), time.Hour}, {"last", r.run.ID, time.Hour}} {
		r.record(c.id, func(s *ledger.Step) {
			s.Run, s.Status, s.StartedAt, s.Gate = c.run, ledger.Waiting, epoch.Add(time.Duration(i)), &ledger.Gate{ExpiresAt: epoch.Add(c.expires)}
		})
	}
	for _, run := range []string{"", r.run.ID} {
		got, _ := all(r, 1, func(p history.Paging) (view.Page[view.Approval], error) { return r.Approvals(t.Context(), run, p) })
		if !slices.EqualFunc(got, []string{"first", "last"}, func(a view.Approval, step string) bool { return a.Step == step }) {
			t.Errorf("of %q: got %v", run, got)
		}
	}
}
