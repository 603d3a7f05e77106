package workflow

import "slices"

// Kind is a step's node, spelled as in a workflow file.
type Kind string

// The actions.
const (
	HTTP       Kind = "http"
	Memory     Kind = "memory"
	Slack      Kind = "slack"
	Email      Kind = "email"
	Lambda     Kind = "lambda"
	DeadLetter Kind = "dead_letter"
	Uses       Kind = "uses"
)

// The flow nodes.
const (
	Set      Kind = "set"
	Log      Kind = "log"
	Fail     Kind = "fail"
	Wait     Kind = "wait"
	Switch   Kind = "switch"
	Parallel Kind = "parallel"
	ForEach  Kind = "foreach"
	Gate     Kind = "gate"
	Call     Kind = "call"
)

// settingNames holds the settings of each built-in action, of which the first few are required.
var settingNames = map[Kind]struct {
	all      []string
	required int
}{
	HTTP:       {[]string{"url", "method", "query", "headers", "body", "form", "multipart", "read"}, 1},
	Memory:     {[]string{"op", "key", "value", "ttl"}, 2},
	Slack:      {[]string{"webhook", "text"}, 2},
	Email:      {[]string{"from", "to", "subject", "text", "html", "cc", "bcc", "reply_to", "attachments"}, 3},
	Lambda:     {[]string{"function", "payload"}, 1},
	DeadLetter: {[]string{"reason", "data"}, 1},
}

// Settings names all that the input of a built-in action may hold. It is nil for other kinds.
func (k Kind) Settings() []string { return settingNames[k].all }

// Requires reports whether a built-in action cannot do without the setting.
func (k Kind) Requires(setting string) bool {
	return slices.Contains(k.Settings()[:settingNames[k].required], setting)
}
