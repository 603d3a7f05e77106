package replay_test

import (
	"fmt"
	"testing"

	ct "github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/workflow"
)

func TestThePreviewShowsTheInputThatAnEditWouldPatch(t *testing.T) {
	for name, c := range map[string]struct {
		body    string
		request replay.Request
		want    string
	}{
		"an earlier edit lasts":           {"${{ input.n }}", replay.Request{}, "1 [] false"},
		"without the edit that is asked":  {"${{ input.n }}", edit("a", `{"body": 2}`), "1 [] false"},
		"the latest definition drops it":  {"${{ input.n }}", replay.Request{Definition: replay.Latest}, "100 [] true"},
		"a new input counts":              {"${{ input.n }}", replay.Request{Input: []byte(`{"n": 7}`)}, "7 [] true"},
		"a step that runs again is ahead": {"${{ steps.n.output }}", replay.Request{From: "start"}, "<nil> [[body]] true"},
		"so is a random value":            {"${{ uuid() }}", replay.Request{From: "start"}, "<nil> [[body]] true"},
	} {
		t.Run(name, func(t *testing.T) {
			r := ct.New(t, ct.Node("n", workflow.Set, "${{ input.n }}"), ct.Put("a", ct.With("body", c.body)))
			r.Service.Script = ct.Script{"a": {ct.Refused, ct.Refused}}
			id := r.Play(`{"n": 100}`)
			r.PlayAgain(id, edit("a", `{"body": 1}`))
			c.request.Inputs = []string{"a", "n", "nothing"}
			preview, err := r.Replay.Preview(t.Context(), id, c.request)
			r.Must(err)
			inputs := preview.Shown().Inputs
			ct.Equal(t, "inputs shown", len(inputs), 1)
			input, err := jsonvalue.Decode(inputs["a"].Value)
			r.Must(err)
			ct.Equal(t, "the input", fmt.Sprintf("%v %v %v", jsonvalue.At(input, "body"), inputs["a"].Pending, inputs["a"].Anew), c.want)
		})
	}
}

func TestThePreviewNamesTheReadersOfAStepInDoubt(t *testing.T) {
	r := ct.New(t, ct.Post("a"),
		ct.Node("b", workflow.Set, `${{ [steps.a.output.body?.loan["a.b"], steps.a.status] }}`), ct.Node("c", workflow.Set, "${{ steps.a.output }}"))
	r.Service.Script = ct.Script{"a": {ct.TimedOut}}
	preview, err := r.Replay.Preview(t.Context(), r.Play(""), replay.Request{})
	r.Must(err)
	ct.Equal(t, "readers", fmt.Sprint(preview.Shown().Readers), "map[a:[{b [body loan a.b]} {c []}]]")
}
