package compile

import (
	"testing"

	"github.com/reprise/reprise/shared/workflow"
)

func TestEveryFlowNodeHasAShape(t *testing.T) {
	for _, kind := range workflow.Kinds() {
		if shapeOf(kind) == nil {
			t.Errorf("%s has no shape in shapeOf", kind)
		}
	}
}
