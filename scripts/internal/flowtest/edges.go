package flowtest

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// Edge is an entry of a step's on_failure.
type Edge struct {
	Workflow string   `json:"workflow"`
	Step     string   `json:"step"`
	When     []string `json:"when"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
}

type edgeID struct {
	workflow, step string
	position       int
}

func (o *outcome) markEdges(taken map[edgeID]bool) {
	for _, step := range o.steps {
		if step.Edge != nil {
			taken[edgeID{step.hops[len(step.hops)-1].workflow, step.ID, *step.Edge}] = true
		}
	}
}

// untaken lists the edges that none of the results took: of the whole project, or of the tested
// workflows if some tests were left out.
func (p *Project) untaken(results []*Result) []Edge {
	taken, tested := map[edgeID]bool{}, map[string]bool{}
	for _, result := range results {
		maps.Copy(taken, result.taken)
		tested[result.Workflow] = true
	}
	edges := []Edge{}
	for _, plan := range p.plans {
		if p.partial && !tested[plan.Name] {
			continue
		}
		file := yamldoc.ReadDocument(p.files[plan.Name])
		for _, step := range plan.All() {
			for i, edge := range step.OnFailure {
				if !taken[edgeID{plan.Name, step.ID, i}] {
					edges = append(edges, Edge{Workflow: plan.Name, Step: step.ID, When: edge.When, File: file.File, Line: edgeLine(file.Root, step, i)})
				}
			}
		}
	}
	return edges
}

// edgeLine finds an edge in its file, since a plan keeps no positions.
func edgeLine(n *yamldoc.Node, step *workflow.Step, position int) int {
	if n == nil {
		return 0
	}
	if id, edges := n.Get("id"), oneOrMany(n.Get("on_failure")); id != nil && id.Text == step.ID && position < len(edges) {
		return edges[position].Line
	}
	within := slices.Clone(n.Items)
	for _, entry := range n.Entries {
		within = append(within, entry.Value)
	}
	for _, inner := range within {
		if line := edgeLine(inner, step, position); line > 0 {
			return line
		}
	}
	return 0
}
