package asl_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/statemachines/asl"
)

func TestADefinitionSurvivesARoundTrip(t *testing.T) {
	const want = `{"StartAt":"A","States":{"A":{"Type":"Task","Parameters":{"n":1.50,"text":"<&>"},` +
		`"ResultSelector":{},"ResultPath":null,"OutputPath":"$.a","Retry":[{"ErrorEquals":["X"],"MaxAttempts":0}],"End":true}}}`
	machine, err := asl.Unmarshal([]byte(want))
	if err != nil {
		t.Fatal(err)
	}
	definition, err := asl.Marshal(machine)
	if got := strings.Join(strings.Fields(string(definition)), ""); err != nil || got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func TestOnlyASmallDefinitionIsIndented(t *testing.T) {
	for size, want := range map[int]bool{1: true, asl.MaxDefinitionBytes / 2: false} {
		definition, err := asl.Marshal(&asl.Machine{Comment: strings.Repeat("x", size)})
		if got := strings.Contains(string(definition), "\n  "); err != nil || got != want {
			t.Errorf("with a comment of %d bytes, indented is %v (%v)", size, got, err)
		}
	}
}
