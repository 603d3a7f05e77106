package parse

import (
	"encoding/json"
)

// schema is the part of JSON Schema that the key tables need. It keeps to draft 7, which every
// editor's YAML plugin reads.
type schema struct {
	Draft                string              `json:"$schema,omitempty"`
	Ref                  string              `json:"$ref,omitempty"`
	Title                string              `json:"title,omitempty"`
	Description          string              `json:"description,omitempty"`
	Type                 string              `json:"type,omitempty"`
	Enum                 []string            `json:"enum,omitempty"`
	Pattern              string              `json:"pattern,omitempty"`
	MaxLength            int                 `json:"maxLength,omitempty"`
	Minimum              *int                `json:"minimum,omitempty"`
	Maximum              *int                `json:"maximum,omitempty"`
	Items                *schema             `json:"items,omitempty"`
	MinItems             int                 `json:"minItems,omitempty"`
	Properties           map[string]schema   `json:"properties,omitempty"`
	PatternProperties    map[string]schema   `json:"patternProperties,omitempty"`
	PropertyNames        *schema             `json:"propertyNames,omitempty"`
	Required             []string            `json:"required,omitempty"`
	AdditionalProperties *bool               `json:"additionalProperties,omitempty"`
	Dependencies         map[string][]string `json:"dependencies,omitempty"`
	AnyOf                []schema            `json:"anyOf,omitempty"`
	OneOf                []schema            `json:"oneOf,omitempty"`
	Definitions          map[string]schema   `json:"definitions,omitempty"`
}

// Schema is the JSON Schema of a workflow file, for editors. It knows keys and types; what
// depends on other steps or files is left to the checker.
func Schema(options Options) []byte {
	g := newGrammar(options)
	step := mapOf(g.step).schema
	step.Dependencies = map[string][]string{"with": {"uses"}}
	for _, node := range g.nodes.keys {
		step.OneOf = append(step.OneOf, schema{Required: []string{node.name}})
	}
	root := mapOf(g.workflow).schema
	root.Definitions = map[string]schema{"step": step, "keywords": keywordSchema()}
	return root.publish("Reprise workflow")
}

// PlatformSchema is the JSON Schema of reprise.yaml, for editors.
func PlatformSchema() []byte {
	return mapOf(platformKeys).schema.publish("Reprise platform settings")
}

func (s schema) publish(title string) []byte {
	s.Draft, s.Title = "http://json-schema.org/draft-07/schema#", title
	encoded, _ := json.MarshalIndent(s, "", "  ") // Nothing in a schema can fail to encode.
	return append(encoded, '\n')
}
