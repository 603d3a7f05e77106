package setting

import (
	"slices"
	"testing"
)

func TestAListAnswersForItsSettings(t *testing.T) {
	list := List{{Name: "to", Type: Text, Destination: true}, {Name: "classify", Type: Rules}, {Name: "value", Type: Data, Stored: true}}
	if got := list.Names(); !slices.Equal(got, []string{"to", "value"}) {
		t.Errorf("the input may hold %v", got)
	}
	if list.Stored() != "value" || list[:2].Stored() != "" {
		t.Errorf("%q is stored, and of the first two %q", list.Stored(), list[:2].Stored())
	}
	if !list.At([]string{"value", "inner"}).Stored || list.At(nil).Name != "" || list.At([]string{"other", "value"}).Name != "" {
		t.Error("a field belongs to the setting that its path starts with, and to no other")
	}
	if got := (ByKind{"one": list, "free": nil}).Destinations(); !slices.Equal(got, []string{"to"}) {
		t.Errorf("the destinations are %v", got)
	}
}
