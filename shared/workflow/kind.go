package workflow

// Kind is a step's node, spelled as in a workflow file.
type Kind string

// The actions that code outside their packages names. A new action declares its kind in its own spec.
const (
	HTTP       Kind = "http"
	Memory     Kind = "memory"
	Slack      Kind = "slack"
	Email      Kind = "email"
	Lambda     Kind = "lambda"
	DeadLetter Kind = "dead_letter"
	Emit       Kind = "emit"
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
	Repeat   Kind = "repeat"
	Await    Kind = "await"
	Gate     Kind = "gate"
	Call     Kind = "call"
)
