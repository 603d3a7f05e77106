package flowtest

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/node"
	specsetting "github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/parse"
)

// fax is a made-up action, with all that a real one's package would hold.
var fax = action.Spec{
	Kind: "fax", Doc: "Send a fax.",
	Settings: specsetting.List{
		{Name: "number", Type: specsetting.Text, Required: true, Destination: true, Doc: "Who gets it."},
		{Name: "page", Type: specsetting.Text, Style: expression.HTML, Doc: "What it says."},
	},
	Mode: workflow.ModeNone, Reach: action.Service, MockOutput: map[string]any{"pages": 1},
	New: func(env action.Env) action.Node {
		return action.Func(func(ctx context.Context, request action.Request) (any, *action.Failure) {
			if jsonvalue.At(request.Settings, "number") == "0" {
				return nil, &action.Failure{Category: failure.BadRequest, Message: "0 is no number", Refused: true}
			}
			if _, err := env.AWS(ctx); err != nil {
				return nil, &action.Failure{Category: failure.Auth, Message: err.Error(), Refused: true}
			}
			return jsonvalue.At(request.Settings, "page"), nil
		})
	},
}

const faxing = `steps: [{id: send, fax: {number: "${{ input.to }}", page: "<p>${{ input.text }}</p>"}}]`

// withFax adds the action's line to the list, and gives what the parser is given.
func withFax(t *testing.T) parse.Options {
	all := actions.All
	t.Cleanup(func() { actions.All = all })
	actions.All = append(slices.Clip(all), fax)
	return parse.Options{Actions: actions.All, Triggers: triggers.All}
}

func TestANewActionIsChecked(t *testing.T) {
	options := withFax(t)
	result, err := parse.Project(folder(t, map[string]string{"a.yaml": "steps: [{id: a, fax: {pgae: x}, idempotency: key}]"}), options)
	must(t, err)
	for _, want := range []string{`"fax" needs "number"`, `did you mean "page"?`, `"fax" cannot send a key`} {
		if !strings.Contains(fmt.Sprint(result.Problems), want) {
			t.Errorf("%v lacks %q", result.Problems, want)
		}
	}
	if !bytes.Contains(parse.Schema(options), []byte("Who gets it.")) {
		t.Error("the editor schema does not know the action's settings")
	}
}

func TestANewActionIsMocked(t *testing.T) {
	withFax(t)
	passing(t, load(t, folder(t, map[string]string{"a.yaml": faxing, "a_test.yaml": `
workflow: a
tests:
  - {name: with no mock, input: {to: "1", text: hi}, expect: {output: {pages: 1}}}
  - {name: with a mock, input: {to: "1", text: hi}, mock: {send: {output: sent}}, expect: {output: sent}}
  - {name: a doubt is held, input: {to: "1", text: hi}, mock: {send: {fail: timeout}}, expect: {status: failed, error: unknown_outcome}}
  - {name: the node still checks, input: {to: "0", text: hi}, expect: {status: failed, error: bad_request}}
`})))
}

func TestANewActionRuns(t *testing.T) {
	result, err := parse.Project(folder(t, map[string]string{"a.yaml": faxing}), withFax(t))
	must(t, err)
	box := sandbox.New(sandbox.Config{Plans: result.Plans, Nodes: actions.AWS(aws.Config{}, "", node.Registry{})})
	defer box.Close()
	run, err := box.Start(t.Context(), "a", []byte(`{"to": "1", "text": "a<b"}`))
	must(t, err)
	run, err = box.RunWhile(t.Context(), run.ID, func(run *ledger.Run) bool { return run.Status() == ledger.Running })
	must(t, err)
	output, err := box.Ledger.Tree(t.Context(), run.Output)
	must(t, err)
	if output != "<p>a&lt;b</p>" {
		t.Errorf("the run is %s with the output %v, want the page with its value escaped", run.Status(), output)
	}
}
