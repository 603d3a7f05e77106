package actions

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/reprise/reprise/functions/actions/internal/nodetest"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/workflow"
)

func TestOnlyAWSRefusesLoopback(t *testing.T) {
	var calls atomic.Int32
	url := nodetest.Serve(t, func(http.ResponseWriter, *http.Request) { calls.Add(1) })
	for kind, settings := range map[workflow.Kind]string{workflow.HTTP: `{"url": "$URL"}`, workflow.Slack: `{"webhook": "$URL", "text": "a"}`} {
		request := nodetest.Request(t, workflow.ModeSafe, url, settings)
		_, failed := AWS(aws.Config{}, "", node.Registry{})[kind].Attempt(t.Context(), request)
		nodetest.WantFailure(t, failed, action.Failure{Category: failure.BadRequest, Refused: true, Message: "loopback"})
		if _, failed := Local(clock.Real{}, node.Registry{})[kind].Attempt(t.Context(), request); failed != nil {
			t.Errorf("%s on a laptop: %+v", kind, failed)
		}
	}
	if calls.Load() != 2 {
		t.Errorf("there were %d calls, want the laptop's two", calls.Load())
	}
}

func TestEverySpecIsWhole(t *testing.T) {
	seen := map[workflow.Kind]bool{}
	for _, spec := range All {
		if !spec.Kind.IsAction() || seen[spec.Kind] {
			t.Errorf("the name %q is empty, or is taken", spec.Kind)
		}
		seen[spec.Kind] = true
		if spec.Doc == "" || spec.New == nil || (spec.Mode == "") == (spec.ModeOf == nil && spec.ModeRule == nil) || spec.Mode.SendsKey() && !spec.SendsKey {
			t.Errorf("%s needs Doc, New, one of Mode, ModeOf and ModeRule, and SendsKey if its mode sends one", spec.Kind)
		}
		for _, s := range spec.Settings {
			if s.Doc == "" || s.Stored && s.Name != spec.Settings.Stored() {
				t.Errorf("%s.%s has no Doc, or is a second stored setting", spec.Kind, s.Name)
			}
		}
	}
}
