package api

import (
	"net/http"
	"testing"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

func TestKindsAreListedWithTheirTraits(t *testing.T) {
	r := newRig(t, clock.Real{})
	kinds := map[string]view.Kind{}
	for _, kind := range decode[view.Kinds](r, http.StatusOK, r.send("GET /v1/kinds", "")).Items {
		kinds[kind.Kind] = kind
	}
	if want := len(actions.All) + len(workflow.Kinds()); len(kinds) != want {
		t.Errorf("there are %d kinds, want %d", len(kinds), want)
	}
	if email := kinds["email"]; !email.Action || email.Mode != "none" || email.SendsKey || email.Settings[0].Name != "from" || !email.Settings[0].Required {
		t.Errorf("email is %+v", email)
	}
	if each := kinds["foreach"]; each.Action || each.Children != "body" || !each.ByItem {
		t.Errorf("foreach is %+v", each)
	}
}
