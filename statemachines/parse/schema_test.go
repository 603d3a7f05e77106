package parse_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/reprise/reprise/statemachines/parse"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

func compileSchema(t testing.TB, text []byte) *jsonschema.Schema {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", document); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestEditorsAcceptEveryValidFile(t *testing.T) {
	workflows, platform := compileSchema(t, parse.Schema(environment(nil))), compileSchema(t, parse.PlatformSchema())
	for _, path := range slices.Concat(glob(t, "testdata/ok/*.yaml"), glob(t, "../examples/*.yaml")) {
		schema := workflows
		if name := filepath.Base(path); parse.IsTestFile(name) {
			continue
		} else if name == "reprise.yaml" {
			schema = platform
		}
		if err := schema.Validate(yamldoc.ReadDocument(path).Root.Value()); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestEditorsAndTheCheckerRefuseTheSameSlips(t *testing.T) {
	schemas := map[string]*jsonschema.Schema{
		"main.yaml": compileSchema(t, parse.Schema(environment(nil))), "reprise.yaml": compileSchema(t, parse.PlatformSchema()),
	}
	for text, file := range map[string]string{
		"name: a":                                                       "main.yaml",
		"steps: []":                                                     "main.yaml",
		"steps: [{id: a}]":                                              "main.yaml",
		"steps: [{id: A, set: 1}]":                                      "main.yaml",
		"steps: [{id: a, set: 1, log: x}]":                              "main.yaml",
		"steps: [{id: a, set: 1, with: 1}]":                             "main.yaml",
		"steps: [{id: a, set: 1, if: yes}]":                             "main.yaml",
		"steps: [{id: a, wait: soon}]":                                  "main.yaml",
		"steps: [{id: a, http: {uri: x}}]":                              "main.yaml",
		"steps: [{id: a, switch: [{if: 1}]}]":                           "main.yaml",
		"defaults: {retry: {attempts: 12}}":                             "reprise.yaml",
		"defaults: {retry: {when: [refused]}}":                          "reprise.yaml",
		"defaults: {idempotency: none}":                                 "reprise.yaml",
		"input: {properties: {n: {anyOf: [{minimun: 1}]}}}\n" + trivial: "main.yaml",
		"var: {}": "reprise.yaml",
	} {
		if schemas[file].Validate(yamldoc.NewDocument(file, []byte(text)).Root.Value()) == nil {
			t.Errorf("the schema accepts %s", text)
		}
		if !read(t, files{file: text}.fs()).Problems.HasErrors() {
			t.Errorf("the checker accepts %s", text)
		}
	}
}
