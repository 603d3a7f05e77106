package asl

// Rule is one rule of a Choice: a Variable with one test, or one of And, Or and Not.
// Only a rule directly under Choices has a Next.
type Rule struct {
	Comment  string `json:"Comment,omitempty"`
	Variable Path   `json:"Variable,omitempty"`

	StringEquals  *string  `json:"StringEquals,omitempty"`
	NumericEquals *float64 `json:"NumericEquals,omitempty"`
	BooleanEquals *bool    `json:"BooleanEquals,omitempty"`
	IsPresent     *bool    `json:"IsPresent,omitempty"`
	IsNull        *bool    `json:"IsNull,omitempty"`

	And []Rule `json:"And,omitempty"`
	Or  []Rule `json:"Or,omitempty"`
	Not *Rule  `json:"Not,omitempty"`

	Next string `json:"Next,omitempty"`
}
