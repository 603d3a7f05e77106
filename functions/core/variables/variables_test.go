package variables_test

import (
	"testing"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/workflow"
)

func TestWhatAnExpressionSees(t *testing.T) {
	for source, want := range map[string]string{
		"[item, index, input.items[0]]":  `["b",1,"a"]`,
		"vars.SHOP":                      `"shop"`,
		"vars.OTHER ?? 'default'":        `"default"`,
		"vars.OTHER":                     "null",
		"[run.workflow, run.started_at]": `["main","2027-01-08T00:00:00.000Z"]`,
		"run.url == 'https://console.example/runs/' + run.id": "true",
		"[error.step, error.status, error.in_doubt]":          `["each[1].send",400,false]`,
		"[steps.find.status, steps.find.output.from]":         `["succeeded","find"]`,
		"[steps.not_taken.status, steps.not_taken.output]":    `["skipped",null]`,
		"[steps.send.status, steps.send.error.category]":      `["failed","bad_request"]`,
	} {
		path := ct.Steps{ct.Node("seen", workflow.Set, "${{ "+source+" }}")}
		r := ct.New(t, ct.Switch("s", "${{ true }}", ct.Get("find"), ct.Get("not_taken")),
			ct.ForEach("each", workflow.Foreach{}, ct.Steps{ct.Get("send", ct.OnFailure(workflow.Edge{Steps: path}))}))
		r.Release.Vars["SHOP"], r.Service.Script = "shop", ct.Script{"each[1].send": {ct.Refused}}
		seen := r.Record(r.Play(`{"items": ["a", "b"]}`), "each[1].seen")
		ct.Equal(t, source, r.Show(seen.Output), want)
		ct.Equal(t, source+" fails", seen.HasFailed(), source == "vars.OTHER")
	}
}

func TestABusinessKeyHasNoHoles(t *testing.T) {
	for key, whole := range map[string]bool{
		"${{ input.zero }}": true, "${{ input.no }}": true, "order-${{ input.id }}": true, "${{ [input.id, input.zero] }}": true,
		"${{ input.missing }}": false, "${{ input.empty }}": false, "order-${{ input.empty }}": false,
		"${{ [input.id, input.missing] }}": false, "${{ {a: {b: input.empty} } }}": false, "${{ [] }}": false,
	} {
		r := ct.New(t, ct.Put("a", ct.BusinessKey(key)))
		view := r.View(r.Start(`{"id": 7, "zero": 0, "no": false, "empty": ""}`))
		_, err := r.Step.Variables.BusinessKey(t.Context(), view.At(view.Plan.Step("a"), nil))
		if fault := variables.Fault(err, "a"); whole && err != nil || !whole && (fault == nil || fault.Category != "expression") {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestWhatIsRecordedOfAnInput(t *testing.T) {
	for name, c := range map[string]struct {
		setting string
		value   any
		want    string
	}{
		"a value in an address is escaped": {"url", "https://shop.example/${{ input.text }}", `{"url":"https://shop.example/a%2Fb"}`},
		"a value in a body is not":         {"body", "${{ input.text }}", `{"body":"a/b"}`},
		"a secret is left out":             {"body", "Bearer ${{ secrets.TOKEN }}", `{"body":"[secret]"}`},
		"a credential is sealed":           {"headers", ct.Object{"authorization": "${{ input.text }}"}, `{"headers":{"authorization":"[secret]"}}`},
		"so is the password of an address": {"url", "https://ana:long-password@shop.example", `{"url":"https://ana:[secret]@shop.example"}`},
	} {
		r := ct.New(t, ct.Node("a", workflow.HTTP, ct.Object{c.setting: c.value}))
		ct.Equal(t, name, r.Show(r.Record(r.Play(`{"text": "a/b"}`), "a").Input), c.want)
	}
}
