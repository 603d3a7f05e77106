package expression

import (
	"slices"

	"github.com/reprise/reprise/shared/jsonvalue"
)

// Env holds the variables in scope, by name. Its values are JSON trees as jsonvalue.Decode
// gives them; a Go int may stand for a number, and a leaf may be a *value.File or a *value.Secret.
// Evaluation never changes them.
type Env map[string]any

// StepRef is one mention of `steps.<ID>`.
type StepRef struct {
	ID string
	// Part is "output", "error" or "status"; empty if the step is used whole.
	Part string
	// Member is the field read from Part, as in `output.succeeded`; empty if that is not fixed.
	Member string
}

// ReadsOutput reports whether the mention can reach the step's output.
func (r StepRef) ReadsOutput() bool { return r.Part == "" || r.Part == "output" }

// OutputRef is a mention of a step's output, through `steps` or `previous`.
type OutputRef struct {
	ID string
	// Path leads to the part of it that can be reached.
	Path jsonvalue.Path
}

// Refs is what an expression mentions, so that only that is loaded and checked.
type Refs struct {
	// Roots are the variables named: "input", "steps", "item", "error" and so on.
	Roots []string
	Steps []StepRef
	// Previous holds the mentions of `previous`. One with no ID may reach every step of the round.
	Previous []StepRef
	Outputs  []OutputRef
	Secrets  []string
	Vars     []string
	// Input holds the parts of `input` that can be reached.
	Input []jsonvalue.Path
	// Volatile is set if it calls now() or uuid(), so that the same Env can give another value.
	Volatile bool
}

// Uses reports whether the variable is named.
func (r Refs) Uses(root string) bool { return slices.Contains(r.Roots, root) }

// With returns the mentions of both.
func (r Refs) With(other Refs) Refs {
	return Refs{
		Roots: union(r.Roots, other.Roots), Steps: union(r.Steps, other.Steps), Previous: union(r.Previous, other.Previous),
		Secrets: union(r.Secrets, other.Secrets), Vars: union(r.Vars, other.Vars), Input: union(r.Input, other.Input),
		Outputs: union(r.Outputs, other.Outputs), Volatile: r.Volatile || other.Volatile,
	}
}

func union[T comparable](first, second []T) []T {
	all := slices.Clip(first)
	for _, item := range second {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// Style says how values are written into the text around them.
type Style int

// The styles.
const (
	Plain Style = iota
	// Text always gives a string, also for a template that is one expression. It writes a secret masked.
	Text
	// URL takes an expression at the very start as the base address, and percent-encodes the rest.
	URL
	// Slack is Text with &, < and > escaped in the values.
	Slack
	// HTML is Text with the values escaped for HTML.
	HTML
)

// Options adjust one evaluation.
type Options struct {
	Style Style
	// Seed, if set, makes uuid() give the same values each time that the template is evaluated with it.
	// It is for a field that is evaluated for each attempt, and must be that field's alone.
	Seed string
	// Observe, if set, is told each expression's mentions and result, so that values made from
	// secrets can be masked where a service echoes them.
	// revealed is set if it ran on what Reveal gave.
	Observe func(refs Refs, result any, revealed bool)
	// Ingredient, if set, is told the values of the variables that an expression makes its result of.
	Ingredient func(value any)
	// Reveal, if set, gives the Env with its secrets opened. An expression runs again on that if it
	// computes with a secret, or if one would be written into text in the style Plain or URL.
	Reveal func(Env) (Env, error)
}
