package action

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec is all that the rest of Reprise knows about one action.
type Spec struct {
	// Kind is the action's key in a workflow file, and Doc the sentence that editors show for it.
	Kind     workflow.Kind
	Doc      string
	Settings setting.List
	// Check, if set, reports what is wrong with the settings together. Each has been checked by its type.
	Check func(setting.Written)

	// Mode is that of a step which names none. ModeOf, if set, gives it from the settings instead.
	Mode   workflow.Mode
	ModeOf func(setting.Written) workflow.Mode
	// ModeRule, if set, gives it from each request that is sent, and Window is then how long the service remembers a key.
	ModeRule *workflow.ModeRule
	Window   time.Duration
	// SendsKey is set if a request can carry the step's key, as the modes key and careful need.
	SendsKey bool

	// Reach says what an attempt works on, and New makes the node that attempts.
	Reach Reach
	New   func(Env) Node
	// Grants, if set, gives the rights that a project's steps of this kind need on AWS.
	Grants func(steps []Planned, own OwnARN) []Grant

	// MockOutput is the output, in a workflow test, of a step that reaches a Service and has no mock.
	MockOutput any
	// Alerts is set if the action tells a person, so that `test --chaos` counts a failure as handled.
	Alerts bool
}

// Reach says what an action works on, and so what a workflow test must stand in for.
type Reach int

// What actions work on.
const (
	// Service is reached through Env.AWS. A test lets the node go as far as that, and then answers for it.
	Service Reach = iota
	// Web is reached through Env.HTTP. A test's mock is an HTTP response.
	Web
	// Ledger is Reprise's own store. A test runs the real node.
	Ledger
	// Program is the user's own Go code. A test runs it unless it has a mock.
	Program
)

// Env is what a node is made from.
type Env struct {
	Clock clock.Clock
	// HTTP is the node that sends web requests.
	HTTP Node
	// AWS gives the account's settings. A node calls it at its first attempt, and no sooner.
	AWS func(context.Context) (aws.Config, error)
	// OnLaptop is set where the process is not a Lambda or a workflow test.
	OnLaptop bool
	Registry node.Registry
	// LedgerBucket names the bucket of the ledger's values, which the role may reach and no workflow may.
	LedgerBucket string
	// Ledger, Emit and Metrics are set only for the actions that reach the Ledger.
	Ledger  *ledger.Ledger
	Emit    func(context.Context, ledger.Emission) (isNew bool, err error)
	Metrics metrics.Recorder
}

// Specs is a list of actions.
type Specs []Spec

// Find gives the spec of a kind, or the zero value if it is no action.
func (specs Specs) Find(kind workflow.Kind) Spec {
	for _, spec := range specs {
		if spec.Kind == kind {
			return spec
		}
	}
	return Spec{}
}

// Settings gives the part of the specs that the core reads.
func (specs Specs) Settings() setting.ByKind {
	settings := setting.ByKind{}
	for _, spec := range specs {
		settings[spec.Kind] = spec.Settings
	}
	return settings
}

// Nodes makes the nodes of the actions that have one of the reaches.
func (specs Specs) Nodes(env Env, reaches ...Reach) Nodes {
	nodes := Nodes{}
	for _, spec := range specs {
		if slices.Contains(reaches, spec.Reach) {
			nodes[spec.Kind] = spec.New(env)
		}
	}
	return nodes
}
