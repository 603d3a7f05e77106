package simulation

import (
	"slices"
	"strconv"

	"github.com/reprise/reprise/shared/workflow"
)

// object is a map of a workflow file.
type object = map[string]any

// The workflows of every project.
const (
	mainWorkflow    = "main"
	calledWorkflow  = "called"
	handlerWorkflow = "handler"
)

// deepest is how many steps may lie around a step.
const deepest = 3

// author writes one workflow at random. Whatever it writes succeeds when every request does and
// every gate is approved.
type author struct {
	dice
	name string
	ids  int
	// room is how many more steps may be containers.
	room int
	// long has each action reserve as much of the machine's history as it can.
	long bool
	taste
}

// taste holds the odds of the features whose meetings are rare unless a project is full of them.
type taste struct{ businessKeys, undoes, edges, calls, changes, reads, fallbacks, containers, events, repeats float64 }

func someTaste(d dice) taste {
	often := func(usual, keen float64) float64 { return pick(d, usual, usual, keen) }
	return taste{
		businessKeys: often(0.2, 0.9), undoes: often(0.05, 0.4), edges: often(0.3, 0.8), calls: often(0.05, 0.3), changes: often(0.04, 0.25),
		reads: often(0.05, 0.7), fallbacks: often(0.1, 0.7), containers: often(0.4, 0.8), events: often(0, 0.25), repeats: often(0.05, 0.5),
	}
}

// site is what a step may use where it stands.
type site struct {
	depth  int
	inItem bool
	// earlier are the steps that an expression can name, writes those of them that can be undone,
	// and reads those whose answer changes with time.
	earlier, writes, reads []string
	onPath                 bool
	// round tells the rounds of the repeats around it apart.
	round string
}

func (s site) inside() site {
	s.depth, s.earlier, s.writes = s.depth+1, slices.Clip(s.earlier), slices.Clip(s.writes)
	return s
}

// subject is what a request there is about.
func (s site) subject() string {
	if s.inItem {
		return s.round + "${{ item.name }}"
	}
	return s.round + "it"
}

// after adds what became visible in a list within the step.
func (s *site) after(inner site, from site) {
	s.earlier = append(slices.Clip(s.earlier), inner.earlier[len(from.earlier):]...)
	s.writes = append(slices.Clip(s.writes), inner.writes[len(from.writes):]...)
}

func (a *author) workflow(steps int) object {
	file := object{"steps": a.list(&site{}, steps)}
	if !a.long && a.chance(0.25) {
		file["timeout"] = pick(a.dice, "10m", "1h")
	}
	// The called workflow names a handler too, which must never run for it.
	if a.name != handlerWorkflow && a.chance(0.7) {
		file["on_error"] = handlerWorkflow
	}
	defaults := object{"idempotency": "careful"}
	if a.chance(a.changes) {
		defaults["idempotency"] = byVersion{"careful", "key"}
	}
	if file["defaults"] = defaults; a.chance(0.5) {
		defaults["retry"] = a.retry()
	}
	if a.chance(0.2) {
		file["output"] = "${{ run.id }}"
	}
	return file
}

func (a *author) id() string {
	a.ids++
	return "s" + strconv.Itoa(a.ids)
}

func (a *author) list(at *site, length int) []any {
	ids := make([]string, length)
	for i := range ids {
		ids[i] = a.id()
	}
	var steps []any
	for i, id := range ids {
		if a.chance(a.changes) {
			steps = append(steps, byVersion{}.with(a.IntN(versions), a.action(a.id(), &site{inItem: at.inItem, round: at.round})))
		}
		steps = append(steps, a.step(id, at, ids[i+1:]))
	}
	return steps
}

func (a *author) step(id string, at *site, later []string) object {
	before := *at
	step := a.node(id, at)
	if a.chance(0.12) {
		step["if"] = a.condition(before)
	}
	at.earlier = append(slices.Clip(at.earlier), id)
	_, alwaysFails := step[string(workflow.Fail)]
	if (step["parallel"] != nil || step["foreach"] != nil || step["repeat"] != nil || step["call"] != nil) && at.depth < deepest && a.chance(a.fallbacks) {
		path := at.inside()
		step["on_failure"] = a.fallback(&path, []string{"continue", "continue", "end"})
	} else if alwaysFails || at.depth < deepest && a.chance(a.edges/float64(1+at.depth)) {
		from, edges := *at, []any{}
		for range pick(a.dice, 1, 1, 1, 2) {
			path := from.inside()
			edges = append(edges, a.edge(&path, later, alwaysFails))
			at.after(path, from)
		}
		step["on_failure"] = edges
	}
	return step
}

var whens = [][]any{{"in_doubt"}, {"refused"}, {"permanent"}, {"retriable", "unknown_outcome"}, {"in_doubt", "refused"}, {"in_doubt", "refused"}}

func (a *author) edge(path *site, later []string, mustAbsorb bool) object {
	edge, ends := object{}, []string{"continue", "continue", "end"}
	if len(later) > 0 {
		ends = append(ends, pick(a.dice, later...))
	}
	if !mustAbsorb && a.chance(a.fallbacks) {
		return a.fallback(path, ends)
	}
	if !mustAbsorb {
		ends = append(ends, "fail", "fail", "fail")
		if a.chance(a.changes) {
			edge["when"] = byVersion{pick(a.dice, whens...), pick(a.dice, whens...)}
		} else if a.chance(0.7) {
			edge["when"] = pick(a.dice, whens...)
		}
	}
	edge["then"], path.onPath = pick(a.dice, ends...), true
	steps := a.list(path, pick(a.dice, 0, 1, 1, 2))
	if !mustAbsorb && a.chance(0.12) {
		steps = append(steps, object{"id": a.id(), "fail": "gave up"})
	}
	if len(steps) > 0 {
		edge["steps"] = steps
	}
	if edge["then"] != "fail" && a.chance(0.3) {
		edge["output"] = "${{ error.category }}"
	}
	if _, hasOutput := edge["output"]; !hasOutput && a.chance(a.changes) {
		edge["then"] = byVersion{edge["then"], pick(a.dice, ends...)}
	}
	return edge
}

// fallback is an edge that answers a failure with another write.
func (a *author) fallback(path *site, ends []string) object {
	id := a.id()
	step := a.policies(id)
	a.write(step, &site{inItem: path.inItem, round: path.round, earlier: path.earlier, reads: path.reads})
	path.earlier, path.writes = append(path.earlier, id), append(path.writes, id)
	edge := object{"steps": []any{step}, "then": pick(a.dice, ends...)}
	if a.chance(0.5) {
		edge["when"] = []any{"refused"}
	}
	return edge
}

func (a *author) condition(at site) string {
	conditions := []string{"input.flag == true", "input.flag != true"}
	if len(at.earlier) > 0 {
		conditions = append(conditions, "steps."+pick(a.dice, at.earlier...)+`.status == "succeeded"`)
	}
	if at.inItem {
		conditions = append(conditions, `item.name != "b"`)
	}
	return "${{ " + pick(a.dice, conditions...) + " }}"
}

func (a *author) node(id string, at *site) object {
	if a.long && id == "s1" {
		return object{"id": id, "foreach": a.foreach(at.inside())}
	}
	if len(at.earlier) == 0 && a.chance(a.reads) {
		return a.read(id, at)
	}
	if a.room > 0 && at.depth < deepest && a.chance(a.containers) {
		a.room--
		return a.container(id, at)
	}
	if a.chance(a.events) {
		return a.event(id, *at)
	}
	switch draw := a.IntN(100); {
	case draw < 6:
		return object{"id": id, "set": a.reading(*at)}
	case draw < 10:
		return object{"id": id, "log": "got here"}
	case draw < 12 && at.depth < deepest:
		return object{"id": id, "fail": "on purpose"}
	case draw < 18:
		return object{"id": id, "wait": pick(a.dice, "1s", "10s")}
	case draw < 24:
		return object{"id": id, "gate": object{"timeout": pick(a.dice, "2m", "1h")}}
	case a.name == mainWorkflow && a.chance(a.calls):
		input := object{"order": "${{ input.order }}", "flag": "${{ input.flag }}", "items": "${{ take(input.items, 3) }}", "for": at.subject()}
		return object{"id": id, "call": object{"workflow": calledWorkflow, "input": input}}
	}
	return a.action(id, at)
}

// reading is a value that depends on an earlier step, if there is one.
func (a *author) reading(at site) string {
	if len(at.reads) > 0 && a.chance(0.7) {
		return "${{ steps." + pick(a.dice, at.reads...) + ".output }}"
	}
	if len(at.earlier) == 0 {
		return "nothing"
	}
	return "${{ steps." + pick(a.dice, at.earlier...) + pick(a.dice, ".output", ".status") + " }}"
}

func (a *author) container(id string, at *site) object {
	if a.chance(a.repeats) {
		return object{"id": id, "repeat": a.repeat(at.inside())}
	}
	kind := pick(a.dice, workflow.Switch, workflow.Parallel, workflow.ForEach, workflow.ForEach)
	if kind == workflow.ForEach {
		return object{"id": id, "foreach": a.foreach(at.inside())}
	}
	from, branches := *at, make([]any, 2)
	for i := range branches {
		inner := from.inside()
		branch := object{"steps": a.list(&inner, 1+a.IntN(2))}
		if kind == workflow.Switch && (i == 0 || a.chance(0.3)) {
			branch["if"] = a.condition(from)
		}
		branches[i] = branch
		at.after(inner, from)
	}
	return object{"id": id, string(kind): branches}
}

// foreach gives each item a name that no other item of the step has, in whatever item it lies. The
// field `updated` may change from one execution to the next.
func (a *author) foreach(body site) object {
	each := object{"items": "${{ input.items ?? [{name: 'a'}] }}", "policy": pick(a.dice, "fail_fast", "continue"), "concurrency": pick(a.dice, 1, 2, 10)}
	if body.inItem {
		each["items"] = []any{object{"name": "${{ item.name }}1", "updated": a.reading(body)}, object{"name": "${{ item.name }}2"}}
	} else if !a.long && len(body.reads) > 0 && a.chance(0.7) {
		each["items"] = []any{object{"name": "a"}, object{"name": "b", "updated": a.reading(body)}}
	}
	if a.chance(0.3) {
		each["key"] = "${{ item.name }}"
	}
	body.inItem = true
	each["steps"] = a.list(&body, 1+a.IntN(2))
	return each
}

// repeat has a fixed number of rounds. A small `max` is reached, and a replay then goes on.
func (a *author) repeat(body site) object {
	name := object{"id": a.id(), "set": body.round + "round ${{ " + pick(a.dice, "index", "previous == nil ? 0 : index") + " }} "}
	body.round = "${{ steps." + name["id"].(string) + ".output }}"
	until := pick(a.dice, "${{ previous != nil }}", "${{ index == 2 }}", "${{ true }}")
	return object{"steps": append([]any{name}, a.list(&body, 1+a.IntN(2))...), "until": until, "every": pick(a.dice, "0s", "1s", "1m"), "max": pick(a.dice, 2, 100, 100)}
}
