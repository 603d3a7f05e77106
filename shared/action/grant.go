package action

// Planned is a step as a deploy sees it, before any run.
type Planned interface {
	// Has reports whether the step gives the setting.
	Has(setting string) bool
	// Value gives a setting, or a part of one, that is written out or made from vars alone.
	Value(path ...string) (value any, known bool)
	// Text is Value for a setting that is text.
	Text(setting string) (text string, known bool)
	// Prefix is as much of the start of a text as is known before a run.
	Prefix(setting string) string
	// Warn tells whoever deploys. The words follow "step X of Y".
	Warn(words string)
}

// OwnARN gives the ARN of a resource in the stack's own account and region.
type OwnARN func(service, resource string) string

// Grant is one statement in the policy of the step function's role.
type Grant struct {
	Actions, Resources []string
	// Conditions maps an operator to its keys, and each key to the values that it allows.
	Conditions map[string]map[string][]string
	// Wildcard is a regular expression for the resources that hold a `*`, and Reason says why they must.
	Wildcard, Reason string
}
