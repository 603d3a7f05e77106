package workflow

// Children says how a flow node runs the steps that it holds.
type Children string

// The ways to hold steps.
const (
	// NoChildren is for a node that holds no steps.
	NoChildren Children = ""
	// OneBranch runs at most one of its branches.
	OneBranch Children = "one_branch"
	// AllBranches runs all of its branches side by side.
	AllBranches Children = "all_branches"
	// Body runs its one branch many times.
	Body Children = "body"
)

// Traits are the facts about a flow node that hold for every step of its kind.
type Traits struct {
	Kind Kind
	// Doc is the sentence that editors show.
	Doc      string
	Children Children
	// Waits is set if the step can sleep until a time, a person, an event or another run wakes it.
	Waits bool
	// Inline is set if the step only evaluates an expression, and so needs no state of its own.
	Inline bool
	// ByItem is set if the steps inside it are recorded once for each item or round, as in `each[3].send`.
	ByItem bool
}

// flowNodes has a row for each flow node, in the manual's order. Every other kind is an action.
var flowNodes = []Traits{
	{Kind: Set, Inline: true, Doc: "Compute a value."},
	{Kind: Log, Inline: true, Doc: "Write a line to the run's log."},
	{Kind: Fail, Inline: true, Doc: "Fail with this message."},
	{Kind: Wait, Waits: true, Doc: "Pause for a duration, or until a time."},
	{Kind: Switch, Children: OneBranch, Doc: "Run the first case that holds."},
	{Kind: Parallel, Children: AllBranches, Doc: "Run branches at the same time."},
	{Kind: ForEach, Children: Body, ByItem: true, Doc: "Run steps for each item of a list."},
	{Kind: Repeat, Children: Body, ByItem: true, Waits: true, Doc: "Run steps round after round, until a condition holds."},
	{Kind: Await, Waits: true, Doc: "Wait for an event."},
	{Kind: Gate, Waits: true, Doc: "Wait for a person's approval."},
	{Kind: Call, Waits: true, Doc: "Run another workflow and wait for it."},
}

// Kinds lists the flow nodes. Actions are listed by their specs, which this package does not know.
func Kinds() []Kind {
	kinds := make([]Kind, len(flowNodes))
	for i, row := range flowNodes {
		kinds[i] = row.Kind
	}
	return kinds
}

// Traits gives the row of a flow node. An action has none, and gets the zero value.
func (k Kind) Traits() Traits {
	for _, row := range flowNodes {
		if row.Kind == k {
			return row
		}
	}
	return Traits{}
}

// IsAction reports whether steps of this kind make attempts.
func (k Kind) IsAction() bool { return k != "" && k.Traits().Kind != k }

// IsInline reports whether steps of this kind only evaluate an expression.
func (k Kind) IsInline() bool { return k.Traits().Inline }

// IsContainer reports whether steps of this kind hold other steps.
func (k Kind) IsContainer() bool { return k.Traits().Children != NoChildren }

// IsLoop reports whether steps of this kind run their body for items or in rounds.
func (k Kind) IsLoop() bool { return k.Traits().ByItem }
