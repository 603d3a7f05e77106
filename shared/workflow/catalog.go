package workflow

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// Deployed is the current version of a workflow, ready to start.
type Deployed struct {
	Plan *Plan
	// Machine tells the engine what to start: a state machine version's ARN on AWS.
	Machine string
}

// Release is a project as it is deployed or loaded now.
type Release struct {
	Workflows map[string]Deployed
	// Vars are the platform's, with REPRISE_VAR_ overrides applied.
	Vars map[string]any
	// Services go by name. Keeper tells the engine what to start to look after one of them.
	Services map[string]*Service
	Keeper   string

	// filled holds what WithServices has made, by version.
	filled sync.Map
}

// Names lists the workflows in alphabetical order.
func (r *Release) Names() []string { return slices.Sorted(maps.Keys(r.Workflows)) }

// Catalog gives the current release. A laptop's changes with each reload.
type Catalog func(ctx context.Context) (*Release, error)

// Plans lists the workflows' plans by name.
func (r *Release) Plans() (plans []*Plan) {
	for _, name := range r.Names() {
		plans = append(plans, r.Workflows[name].Plan)
	}
	return plans
}
