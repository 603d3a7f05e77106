package setting

// Written is the settings of one step or trigger as a file has them. The parser hands it to a spec,
// which checks what they mean together. The readers report a bad value themselves, and give the
// zero value for a setting that is bad or left out.
type Written interface {
	// Has reports whether the setting is written.
	Has(name string) bool
	// Lacks reports whether it is left out, and no unknown key looks like a slip for it.
	Lacks(name string) bool
	// Understood reports whether every key is a known one.
	Understood() bool

	// Value is the setting as a JSON tree, with its expressions as text.
	Value(name string) any
	// IsExpression reports whether the setting is text with an expression in it.
	IsExpression(name string) bool
	// Literal reads text that may hold no expression. want says what it must be: "a time zone".
	Literal(name, want string) (text string, ok bool)
	// Word reads one of the setting's Words. It gives "" for an expression, where one is allowed.
	Word(name string) string
	// Flag reads true or false.
	Flag(name string) (value, ok bool)

	// Errorf reports a problem at the setting's value, or at the whole map if the name is "".
	Errorf(name, format string, args ...any)
	// KeyErrorf reports a problem at the setting's key.
	KeyErrorf(name, format string, args ...any)
}
