package flowtest

import (
	"math"
	"testing"
	"time"
)

func TestASleepInsideTheFunctionIsPriced(t *testing.T) {
	project := load(t, folder(t, map[string]string{
		"main.yaml":      `steps: [{id: nap, wait: "${{ input }}"}]`,
		"main_test.yaml": `tests: [{name: a, input: 1s}, {name: b, input: 2s}, {name: c, input: 1h}]`,
	}))
	project.Cost = true
	tests := passing(t, project).Tests
	one, two, long := tests[0].Cost, tests[1].Cost, tests[2].Cost
	if one.Waited != time.Second || math.Abs(two.USDPerMillion-one.USDPerMillion-13.33) > 0.011 || long.Waited != 0 {
		t.Errorf("got %+v, %+v and %+v", one, two, long)
	}
}
