package scale

import (
	"context"
	"strings"
	"testing"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/testtools"
)

func TestLargestOutputReachesAStepTheHandlerAndAReplay(t *testing.T) {
	testtools.Slow(t, "its values are as large as the limit")
	t.Parallel()
	largest := strings.Repeat("x", limits.OutputBytes-len(`""`))
	var received []string
	r := newRig(t, sandbox.Config{}, func(_ context.Context, request action.Request) (any, *action.Failure) {
		if request.Path == "get" {
			return largest, nil
		}
		if request.Settings.(map[string]any)["body"] == largest {
			received = append(received, request.Path)
		}
		if request.Path == "put" && request.Attempt == 1 {
			return nil, refuse()
		}
		return nil, nil
	}, map[string]string{
		"main": `
on_error: handler
steps:
  - {id: get, http: {url: https://shop.example}}
  - {id: put, http: {method: PUT, url: https://shop.example, body: "${{ steps.get.output }}"}}`,
		"handler": `
steps: [{id: tell, http: {method: PUT, url: https://shop.example, body: "${{ input.run.steps.get.output }}"}}]
output: ["${{ input.error.step }}", "${{ len(input.error.input.body) }}"]`,
	})
	run := r.run("{}", ledger.Failed)
	r.wantOutput(r.end(run.Last().Handler, ledger.Succeeded), `["put",33554430]`)
	r.replay(run.ID)
	if got := strings.Join(received, " "); got != "put tell put" {
		t.Errorf("the value reached %q intact", got)
	}
}

func TestOutputOneBytePastTheLimit(t *testing.T) {
	testtools.Slow(t, "its value is past the limit")
	t.Parallel()
	r := newRig(t, sandbox.Config{}, func(context.Context, action.Request) (any, *action.Failure) {
		return strings.Repeat("x", limits.OutputBytes-len(`""`)+1), nil
	}, map[string]string{"main": "steps: [{id: get, http: {url: https://shop.example}}]"})
	if cause := r.run("{}", ledger.Failed).Last().Error; cause.Category != failure.TooLarge || !strings.Contains(cause.Message, "32 MiB") {
		t.Errorf("got %v", cause)
	}
}
