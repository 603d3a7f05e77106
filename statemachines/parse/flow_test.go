package parse

import (
	"testing"

	"github.com/reprise/reprise/shared/workflow"
)

func TestEveryFlowNodeHasASyntax(t *testing.T) {
	for _, kind := range workflow.Kinds() {
		if flowSyntax[kind].read == nil {
			t.Errorf("%s has no row in flowSyntax", kind)
		}
	}
}
