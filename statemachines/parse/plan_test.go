package parse_test

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
)

func encoded(t testing.TB, value any) string {
	t.Helper()
	data, err := jsonvalue.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func validPlan(t *testing.T, name string) *workflow.Plan {
	t.Helper()
	for _, plan := range readClean(t, os.DirFS("testdata/ok")).Plans {
		if plan.Name == name {
			return plan
		}
	}
	t.Fatalf("no workflow %s", name)
	return nil
}

func TestSettingsAreInheritedFieldByField(t *testing.T) {
	result := readClean(t, files{
		"reprise.yaml": "defaults: {retry: {attempts: 9, delay: 1s, jitter: none}, timeout: 20s}\non_error: alert",
		"alert.yaml":   "on_error: main\nsteps: [{id: a, set: 1}]",
		"main.yaml": `
defaults: {retry: {retries: 3, multiplier: 1.5}}
steps:
  - {id: own, retry: {when: [retriable, 409], delay: 7}, http: {url: "https://a.example"}}
  - {id: next, http: {url: "https://a.example"}}`,
	}.fs())
	alert, main := result.Plans[0], result.Plans[1]
	own := main.Step("own").Action
	same(t, "policy", own.Retry, retry.Policy{
		Attempts: 4, Delay: 7 * time.Second, Multiplier: 1.5, MaxDelay: time.Hour, Jitter: retry.JitterNone, When: failure.When{"retriable", "409"},
	})
	same(t, "timeout", own.Timeout, 20*time.Second)
	same(t, "origins", own.Origins, map[string]workflow.Origin{
		"attempts": "workflow", "delay": "step", "multiplier": "workflow", "max_delay": "default",
		"jitter": "platform", "when": "step", "timeout": "platform",
	})
	same(t, "the next step's delay", main.Step("next").Action.Origins["delay"], workflow.FromPlatform)
	same(t, "handlers", []any{main.OnError, main.OnErrorFrom, alert.OnError, alert.OnErrorFrom},
		[]any{"alert", workflow.FromPlatform, "main", workflow.FromWorkflow})
}

func TestIdempotencyModes(t *testing.T) {
	modes := map[string]workflow.Mode{}
	for _, step := range validPlan(t, "actions").All() {
		modes[step.ID] = step.Action.Idempotency.Mode
	}
	same(t, "modes", modes, map[string]workflow.Mode{
		"read": "safe", "write": "key", "either": "by_method", "purge": "careful", "fetch": "safe", "charge": "careful", "upload": "careful", "letter": "none",
		"wire": "none", "token": "safe",
		"remember": "safe", "post": "safe", "mail": "none", "invoke": "careful", "review": "safe", "resize": "careful",
	})
}

func TestIdempotencySettings(t *testing.T) {
	const day = 24 * time.Hour
	plan := validPlan(t, "actions")
	read, write, wire := plan.Step("read").Action, plan.Step("write").Action.Idempotency, plan.Step("wire").Action.Idempotency
	same(t, "defaults", []any{read.Idempotency.Header, read.Idempotency.Window, read.Idempotency.TTL, read.Timeout},
		[]any{"Idempotency-Key", day, 30 * day, 30 * time.Second})
	same(t, "written", []any{write.Header, write.Window, write.TTL, write.Key.Source()},
		[]any{"X-Request-Id", time.Hour, 7 * day, "${{ input.order }}"})
	same(t, "check", encoded(t, wire.Check.Source()), `{"url":"${{ vars.API }}/wires/${{ step.key }}"}`)
	same(t, "its rules", encoded(t, wire.CheckClassify), `[{"if":["${{ response.body == [] }}"],"as":"not_found"}]`)
	same(t, "secrets", plan.Secrets(), []string{"CLIENT", "HOOK"})
}

func TestWhatEachNodeKeepsAsItsSettings(t *testing.T) {
	for name, steps := range map[string]map[string]string{
		"actions": {
			"read":   `{"query":{"code":"007","tag":["a","b"]},"url":"${{ vars.API }}/things"}`,
			"resize": `{"width":100}`,
		},
		"flow": {
			"nothing": `null`, "say": `"42"`, "nap": `{"for":"1h30m"}`, "brief": `{"for":5}`, "later": `{"until":"2027-01-08T09:00:00Z"}`,
			"ask": `{"approvers":["ops@example.com"],"prompt":"Go on?"}`, "each": `"${{ input.rows }}"`, "child": `{}`,
		},
	} {
		plan := validPlan(t, name)
		for id, want := range steps {
			same(t, id, encoded(t, plan.Step(id).Settings.Source()), want)
		}
	}
	flow := validPlan(t, "flow")
	same(t, "foreach", encoded(t, flow.Step("each").Foreach), `{"continue":true,"concurrency":40,"key":["${{ item.id }}"]}`)
	same(t, "its defaults", encoded(t, flow.Step("inner").Foreach), `{"concurrency":10}`)
	same(t, "gate and call", []any{flow.Step("ask").GateTimeout, flow.Step("child").Calls}, []any{7 * 24 * time.Hour, "actions"})
}

func TestEdgesAreFilledIn(t *testing.T) {
	plan := planOf(t, `
steps:
  - {id: a, fail: x, on_failure: [{when: 404, then: b}, {when: [in_doubt], then: end, output: null}, {}]}
  - {id: b, set: 1}`)
	same(t, "edges", encoded(t, plan.Step("a").OnFailure), `[{"when":["404"],"then":"jump","target":"b"},`+
		`{"when":["in_doubt"],"output":[null],"then":"end"},{"when":["retriable","permanent"],"then":"continue"}]`)
}

func TestTriggersAndInput(t *testing.T) {
	plan := validPlan(t, "nightly")
	same(t, "triggers", encoded(t, plan.Triggers), `[{"webhook":{"secret":"HOOK","scheme":"standard","dedupe":["${{ input.order }}"]}},`+
		`{"schedule":{"cron":"0 7 * * 1-5","timezone":"Europe/Berlin","input":{"order":19.90}}},`+
		`{"schedule":{"cron":"0 0 1 * *","timezone":"UTC","input":{"order":"monthly"}}}]`)
	same(t, "input is JSON", json.Valid(plan.Input), true)
	same(t, "timeout", plan.Timeout, time.Hour)
}

func TestLayoutDoesNotChangeTheVersion(t *testing.T) {
	one := planOf(t, "steps: [{id: a, set: {x: 1, y: two}}]")
	other := planOf(t, "# Note\nsteps:\n- set:\n    y: 'two'\n    x: 1\n  id: a\n")
	same(t, "version", other.Version(), one.Version())
}
