package workflow

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// Seal links the plan's steps to their places and fixes its version.
func (p *Plan) Seal() error {
	p.Format = Format
	encoded, err := jsonvalue.Marshal(p)
	if err != nil {
		return fmt.Errorf("encode the plan of %s: %w", p.Name, err)
	}
	p.index(encoded)
	return nil
}

// Decode reads a plan that Encoded gave.
func Decode(data []byte) (*Plan, error) {
	plan := &Plan{}
	if err := jsonvalue.Unmarshal(data, plan); err != nil {
		return nil, fmt.Errorf("decode a plan: %w", err)
	}
	if plan.Format > Format {
		return nil, fmt.Errorf("the plan of %s has format %d, and this release reads up to %d", plan.Name, plan.Format, Format)
	}
	plan.index(data)
	return plan, nil
}

func (p *Plan) index(encoded []byte) {
	sum := sha256.Sum256(encoded)
	p.encoded, p.version = encoded, hex.EncodeToString(sum[:8])
	p.all, p.byID = nil, map[string]*Step{}
	p.link(p.Steps, place{})
	var refs expression.Refs
	for _, step := range p.all {
		refs = refs.With(expression.Refs{Secrets: step.Refs().Secrets})
		p.usesServices = p.usesServices || step.Service() != ""
	}
	p.secrets = slices.Sorted(slices.Values(refs.Secrets))
}

// Version is the hash of the plan.
func (p *Plan) Version() string { return p.version }

// Encoded is the stored form of the plan.
func (p *Plan) Encoded() []byte { return p.encoded }

// Step finds a step at any depth, or returns nil.
func (p *Plan) Step(id string) *Step { return p.byID[id] }

// All lists every step in the order of the file: a step, its branches, then its failure paths.
func (p *Plan) All() []*Step { return p.all }

// Secrets names the secrets that the plan's steps use. A webhook's is not among them.
func (p *Plan) Secrets() []string { return p.secrets }

// Refs is what the step's own expressions mention, without those of its edges and inner steps.
func (s *Step) Refs() expression.Refs { return s.place.refs }

func (s *Step) gatherRefs() expression.Refs {
	refs := s.If.Refs().With(s.Settings.Refs())
	for _, branch := range s.Branches {
		refs = refs.With(branch.If.Refs())
	}
	if s.Foreach != nil {
		refs = refs.With(s.Foreach.Key.Refs())
	}
	if s.Action != nil {
		idempotency := s.Action.Idempotency
		refs = refs.With(idempotency.Key.Refs()).With(idempotency.Check.Refs())
		for _, rule := range slices.Concat(s.Action.Classify, idempotency.CheckClassify) {
			refs = refs.With(rule.If.Refs())
		}
	}
	return refs
}
