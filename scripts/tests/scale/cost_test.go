package scale

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise/reprise/scripts/internal/flowtest"
	"github.com/reprise/reprise/shared/node"
)

// The figures of docs/cost.md come from here.
func TestWhatAMillionStepsCost(t *testing.T) {
	actions := func(count int) (text string) {
		for i := range count {
			text += fmt.Sprintf(`{id: s%d, http: {method: POST, url: "https://shop.example/orders", body: "${{ input }}"}}, `, i)
		}
		return "[" + text + "]"
	}
	for _, c := range []struct {
		steps string
		count int
		most  float64
	}{
		{actions(5), 5, 26},
		{actions(20), 20, 14},
		{`[{id: each, foreach: {items: "${{ 1..2000 }}", steps: ` + actions(1) + `}}]`, 2000, 12},
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "main.yaml"), []byte("steps: "+c.steps), 0o600))
		must(t, os.WriteFile(filepath.Join(dir, "main_test.yaml"), []byte(`tests: [{name: a, input: {order: A-1042, amount: 49.90}}]`), 0o600))
		project, err := flowtest.Load(dir, "", node.Registry{})
		must(t, err)
		project.Cost = true
		report, err := project.Run(t.Context())
		must(t, err)
		usage := report.Tests[0].Cost
		dollars := usage.USDPerMillion / float64(c.count)
		if t.Logf("in runs of %d: $%.2f, from %+v", c.count, dollars, *usage); dollars > c.most || usage.Attempts != c.count || !report.OK() {
			t.Errorf("want at most $%v", c.most)
		}
	}
}
