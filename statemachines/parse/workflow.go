package parse

import (
	"regexp"
	"slices"

	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// reader reads one file of a project. It carries on after a problem, so that one pass finds all.
type reader struct {
	*yamldoc.Document
	project *project
	plan    *workflow.Plan
	// nameAt is where the workflow got its name.
	nameAt   yamldoc.Position
	defaults defaults

	steps int
	ids   map[string]*yamldoc.Node
	// unsure holds ids that are taken twice or stand in a part that could not be read.
	// Naming one is not reported: the fault is elsewhere.
	unsure    map[string]bool
	templates map[string]parsedTemplate

	// What is checked once all steps, or all files, have been read.
	uses   []use
	undoes []reference
	jumps  []reference
	calls  []reference
	// workflowNames are those of handlers.
	workflowNames []*yamldoc.Node
	// openEdges are those with no `when`.
	openEdges []*workflow.Edge
}

// reference is a place in the file that concerns a step, or one of its edges.
type reference struct {
	node *yamldoc.Node
	step *workflow.Step
	edge *workflow.Edge
}

func newReader(p *project, d *yamldoc.Document) *reader {
	return &reader{
		Document: d, project: p, defaults: p.defaults, nameAt: yamldoc.FileStart,
		ids: map[string]*yamldoc.Node{}, unsure: map[string]bool{}, templates: map[string]parsedTemplate{},
	}
}

func (r *reader) fields(n *yamldoc.Node, t table) fields {
	f := r.readFields(n, t)
	for _, entry := range f.unknown {
		r.passOver(entry.Value)
	}
	return f
}

// passOver notes the steps in a part of the file that is not read.
func (r *reader) passOver(n *yamldoc.Node) {
	n.Walk(func(inner *yamldoc.Node) {
		if id := inner.Get("id"); id != nil {
			r.unsure[id.Text] = true
		}
	})
}

var nameLine = regexp.MustCompile(`^name: +["']?([a-z][a-z0-9-]*)`)

func (r *reader) readWorkflow(fileName string) {
	r.plan = &workflow.Plan{Name: stem(fileName)}
	if r.Root == nil {
		// Other files still call a broken workflow by its name.
		for _, line := range r.Lines() {
			if match := nameLine.FindStringSubmatch(line); match != nil {
				r.plan.Name = match[1]
			}
		}
		return
	}
	if r.Root.Kind == yamldoc.Null {
		r.Errorf(yamldoc.FileStart, `the file is empty: a workflow needs "steps"`)
		return
	}
	if r.Root.Get("tests") != nil && r.Root.Get("steps") == nil {
		r.Errorf(yamldoc.FileStart, "this file holds tests, so its name must end in _test.yaml")
		return
	}
	f := r.fields(r.Root, r.project.grammar.workflow)
	r.readName(f)
	r.plan.Description = r.description(f)
	if r.readTriggers(f, r.readInput(f)); r.project.noSchedules {
		r.plan.Triggers = slices.DeleteFunc(r.plan.Triggers, func(trigger workflow.Trigger) bool { return trigger.Schedule != nil })
	}
	r.readDefaults(f, workflow.FromWorkflow)
	r.readConcurrency(f)
	r.readLabels(f)
	if e, ok := f.get("timeout"); ok {
		r.plan.Timeout, _ = r.duration(e, noLimit)
	}
	if name := r.readHandler(f); name != "" {
		r.plan.OnError, r.plan.OnErrorFrom = name, workflow.FromWorkflow
	} else if r.project.onError != "" {
		r.plan.OnError, r.plan.OnErrorFrom = r.project.onError, workflow.FromPlatform
	}
	if e, ok := f.get("steps"); ok {
		r.plan.Steps = r.readSteps(e, 0)
	}
	if e, ok := f.get("output"); ok {
		r.plan.Output = r.value(e.Value, site{})
	}
	// Sealing links the steps to their places, which the remaining checks need.
	if r.seal() {
		r.checkScopes()
		r.checkUndoes()
		r.checkJumps()
	}
}

func (r *reader) seal() bool {
	err := r.plan.Seal()
	if err != nil {
		r.Errorf(yamldoc.FileStart, "%v", err)
	}
	return err == nil
}

const nameRule = "a name starts with a lower-case letter, and has only those, digits and hyphens"

func (r *reader) readName(f fields) {
	e, written := f.get("name")
	if !written {
		if name := r.plan.Name; f.lacks("name") && (!namePattern.MatchString(name) || len(name) > maxName) {
			r.Errorf(yamldoc.FileStart, `the file's name, %s, cannot name a workflow: rename the file or add "name"; %s, at most %d in all`,
				yamldoc.Quote(name), nameRule, maxName)
		}
		return
	}
	name, ok := r.literal(e, "a name")
	if !ok {
		return
	}
	r.plan.Name, r.nameAt = name, e.Value.Position
	if !namePattern.MatchString(name) {
		r.Errorf(r.nameAt, "%s cannot name a workflow: %s", yamldoc.Quote(name), nameRule)
	} else if len(name) > maxName {
		r.Errorf(r.nameAt, "the name is longer than the limit of %d characters", maxName)
	}
}

func (r *reader) readHandler(f fields) string {
	e, ok := f.get("on_error")
	if !ok {
		return ""
	}
	name, ok := r.literal(e, "the name of a workflow")
	if ok {
		r.workflowNames = append(r.workflowNames, e.Value)
	}
	return name
}
