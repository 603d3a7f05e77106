// Package setting describes the keys that a workflow file may put under an action or a trigger.
package setting

import (
	"slices"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/workflow"
)

// Type is what a setting holds. It tells the parser and the editor schema what to accept.
type Type string

// The types that may be written as expressions.
const (
	// Text takes a number or a boolean as it was typed.
	Text Type = "text"
	URL  Type = "url"
	// Data is any value, null included.
	Data     Type = "data"
	Duration Type = "duration"
	// Choice is one of the setting's Words.
	Choice Type = "choice"
	// Pairs maps names to texts, and Nested to values of any depth that travel as text.
	Pairs  Type = "pairs"
	Nested Type = "nested"
	// Multipart maps names to values or files.
	Multipart Type = "multipart"
	// Address is one mail address, and Addresses one or a list.
	Address     Type = "address"
	Addresses   Type = "addresses"
	Attachments Type = "attachments"
)

// The types that are no part of a step's input.
const (
	Flag Type = "flag"
	// Word is one of the setting's Words, and never an expression.
	Word Type = "word"
	// Identity is an expression that tells things apart.
	Identity Type = "identity"
	// Condition is an expression that gives true or false.
	Condition Type = "condition"
	// Rules is the list under `classify`.
	Rules Type = "rules"
)

// Setting is one key.
type Setting struct {
	Name     string
	Type     Type
	Required bool
	// Doc is the sentence that editors show.
	Doc string
	// Words are the values of a Choice or a Word. For Text, editors offer them.
	Words []string

	// Style says how values are written into the setting's text.
	Style expression.Style
	// Shown is set if people read the setting, so that its expressions see secrets masked.
	Shown bool
	// Stored is set if the setting is kept in the ledger and not sent, so that its secrets stay sealed.
	Stored bool
	// Destination is set if the setting says who gets the request. No edit may change it while
	// the request carries a secret.
	Destination bool
	// Incidental is set if a change to the setting leaves it the same request, as a renewed token does.
	Incidental bool
}

// List is the settings of one action or trigger, in the manual's order.
type List []Setting

// Get finds a setting by its name, or gives the zero value.
func (l List) Get(name string) Setting {
	for _, s := range l {
		if s.Name == name {
			return s
		}
	}
	return Setting{}
}

// At finds the setting that holds the field at a path within a step's input, or gives the zero value.
func (l List) At(path []string) Setting {
	if len(path) == 0 {
		return Setting{}
	}
	return l.Get(path[0])
}

// Names lists all that a step's input may hold.
func (l List) Names() []string {
	var names []string
	for _, s := range l {
		if !slices.Contains([]Type{Flag, Word, Identity, Condition, Rules}, s.Type) {
			names = append(names, s.Name)
		}
	}
	return names
}

// Stored names the setting that is stored and not sent, or gives "". An action has at most one.
func (l List) Stored() string {
	for _, s := range l {
		if s.Stored {
			return s.Name
		}
	}
	return ""
}

// ByKind holds the settings of each action. That of `uses`, whose input is free, is empty.
type ByKind map[workflow.Kind]List

// Destinations names the settings that say who gets a request, in any action. A Go node or a called
// workflow declares none, and is guarded by the same names.
func (b ByKind) Destinations() []string {
	var names []string
	for _, list := range b {
		for _, s := range list {
			if s.Destination {
				names = append(names, s.Name)
			}
		}
	}
	return names
}
