package busevent

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/jsonvalue"
)

func TestAPatternsValuesAreLists(t *testing.T) {
	for pattern, want := range map[string]string{
		`{"source": ["a"], "detail": {"n": [{"numeric": [">", 1]}]}}`: "", `{}`: "pattern must be a map", `{"detail": {"state": "paid"}}`: "pattern.detail.state must be a list",
	} {
		tree, _ := jsonvalue.Decode([]byte(pattern))
		if got := patternFault(tree, "pattern"); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s: %q", pattern, got)
		}
	}
}

func TestAnEventIsKnownByItsID(t *testing.T) {
	first, _ := Request("main", []byte(`{"id": "e1", "time": "1"}`))
	again, _ := Request("main", []byte(`{"id": "e1", "time": "2"}`))
	if _, err := Request("main", []byte(`{}`)); err == nil || first.ID() != again.ID() {
		t.Errorf("%s and %s; with no id: %v", first.ID(), again.ID(), err)
	}
}
