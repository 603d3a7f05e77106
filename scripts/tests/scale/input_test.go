package scale

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
)

func TestNumbersTooLargeForASchemaAreRefusedByName(t *testing.T) {
	const echo = `steps: [{id: echo, set: "${{ input }}"}]`
	checked := newRig(t, sandbox.Config{}, agree, map[string]string{
		"main": "input: {properties: {totals: {items: {minimum: 0, multipleOf: 0.5}, uniqueItems: true}}}\n" + echo,
	})
	unchecked := newRig(t, sandbox.Config{}, agree, map[string]string{"main": echo})
	for _, number := range []string{"1e999999999", "1E-999999999", "1e+99999999999999999999", strings.Repeat("7", 1<<20)} {
		input := `{"totals":[1,` + number + `]}`
		_, err := checked.Start(t.Context(), "main", []byte(input))
		if refusal.KindOf(err) != refusal.Invalid || !strings.Contains(err.Error(), "limit of 1000 digits") {
			t.Errorf("%.30s: got %.200v", number, err)
		}
		unchecked.wantOutput(unchecked.run(input, ledger.Succeeded), input)
	}
	const large = `{"totals":[1e400,123456789012345678901234567890.50]}`
	checked.wantOutput(checked.run(large, ledger.Succeeded), large)
}
