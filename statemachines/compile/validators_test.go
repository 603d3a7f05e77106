package compile_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/compile"
)

func TestEveryMachinePassesBothValidators(t *testing.T) {
	validators := []string{"amazon-states-language-service", "asl-validator"}
	for _, validator := range validators {
		testtools.NeedPackage(t, validator)
	}
	definitions := map[string]string{}
	for name, plan := range everyPlan(t) {
		definitions[name] = definitionOf(t, compile.Machine(plan))
	}
	const control = "broken"
	definitions[control] = definitionOf(t, &asl.Machine{StartAt: "Nowhere", States: map[string]*asl.State{"A": {Type: asl.Succeed}}})

	findings := validate(t, definitions)
	for name := range definitions {
		if found, checked := findings[name]; name != control && (!checked || len(found) > 0) {
			t.Errorf("%s did not pass:\n%s", name, strings.Join(found, "\n"))
		}
	}
	for _, validator := range validators {
		if !strings.Contains(strings.Join(findings[control], "\n"), validator) {
			t.Errorf("%s passed a machine that is broken", validator)
		}
	}
}

func validate(t *testing.T, definitions map[string]string) (findings map[string][]string) {
	input, err := json.Marshal(definitions)
	must(t, err)
	command := exec.CommandContext(t.Context(), testtools.Need(t, "node"), "testdata/validate.mjs")
	command.Stdin, command.Stderr = bytes.NewReader(input), t.Output()
	output, err := command.Output()
	must(t, err)
	must(t, json.Unmarshal(output, &findings))
	return findings
}
