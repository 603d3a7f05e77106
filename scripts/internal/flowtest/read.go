package flowtest

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/functions/core/replay"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// Test is one entry of a file's `tests`.
type Test struct {
	Workflow, Name, File string
	Line                 int

	plans []*workflow.Plan
	setting
	// stages are the run and then its replays.
	stages []stage
}

// setting is what a test begins with. A file gives it for all its tests, and each may add to it.
type setting struct {
	input json.RawMessage
	// A secret whose value is nil is missing.
	vars, secrets, memory map[string]any
	mocks                 []mocks
	outages               []outage
	trigger               trigger
}

// stage is one execution of the run.
type stage struct {
	at yamldoc.Position
	// replay is nil for the first stage. It is asked for this long after the stage before.
	replay *replay.Request
	after  time.Duration
	mocks  mocks
	events []scriptedEvent
	// cancelAfter is nil if nobody cancels the run.
	cancelAfter *time.Duration
	expect      expectation
}

// reader reads one test file.
type reader struct {
	*yamldoc.Document
	// plans are the tested workflow and those that it reaches; none if it is unknown or invalid.
	plans    []*workflow.Plan
	services map[string]*workflow.Service
	// unsaved has the files of a draft, which are not on disk yet.
	unsaved map[string][]byte
}

var (
	settingKeys = []string{"input", "mock", "vars", "secrets", "memory", "outage", "trigger"}
	testKeys    = slices.Concat([]string{"name", "description"}, settingKeys, []string{"events", "cancel_after", "expect", "replay"})
	replayKeys  = []string{"after", "from", "definition", "input", "edit", "resolve", "allow_repeats", "mock", "events", "cancel_after", "expect"}
)

func (p *Project) read(document *yamldoc.Document, unsaved map[string][]byte) []*Test {
	r, root := &reader{Document: document, unsaved: unsaved, services: p.services}, document.Root
	if root == nil {
		return nil
	}
	if root.Kind != yamldoc.Map {
		r.Expected(root, "a test file", `a map with "workflow" and "tests"`)
		return nil
	}
	r.keys(root, "a test file", slices.Concat([]string{"workflow", "tests"}, settingKeys)...)
	name := p.workflowOf(r)
	if plan := p.plan(name); plan != nil {
		r.plans = p.reach(plan)
	}
	shared, list := r.setting(root, setting{}), root.Get("tests")
	switch {
	case absent(list) || list.Kind == yamldoc.List && len(list.Items) == 0:
		r.Errorf(cmp.Or(list, root).Position, `the file has no tests: list them under "tests"`)
		return nil
	case list.Kind != yamldoc.List:
		r.Expected(list, `"tests"`, "a list")
	}
	var tests []*Test
	lines := map[string]int{}
	for _, item := range list.Items {
		if item.Kind != yamldoc.Map {
			r.Expected(item, "a test", "a map")
			continue
		}
		test := r.test(item, shared)
		if first, taken := lines[test.Name]; taken && test.Name != "" {
			r.Errorf(item.Get("name").Position, "duplicate test name %q: it is already on line %d", test.Name, first)
		}
		test.Workflow, lines[test.Name] = name, test.Line
		tests = append(tests, test)
	}
	return tests
}

// workflowOf reads `workflow`, which is by default the one that the file is named after.
func (p *Project) workflowOf(r *reader) string {
	given, known := r.Root.Get("workflow"), slices.Sorted(maps.Keys(p.files))
	if !absent(given) {
		return r.word(given, "a workflow of this project", known)
	}
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(r.File), filepath.Ext(r.File)), "_test")
	if !slices.Contains(known, name) {
		r.Errorf(r.Root.Position, `the file must name its "workflow"%s`, advice(name, known))
	}
	return name
}

func (r *reader) test(n *yamldoc.Node, shared setting) *Test {
	r.keys(n, "a test", testKeys...)
	test := &Test{Name: r.text(n.Get("name"), `"name"`), File: r.File, Line: n.Line, plans: r.plans, setting: r.setting(n, shared)}
	if name := n.Get("name"); absent(name) || name.Kind == yamldoc.String && name.Text == "" {
		r.Errorf(n.Position, `a test needs a "name"`)
	}
	test.stages = []stage{r.stage(n, false)}
	if replay := n.Get("replay"); replay != nil && len(oneOrMany(replay)) == 0 {
		r.Errorf(replay.Position, `"replay" is empty: write {} for a replay from the failure that must succeed`)
	}
	for _, item := range oneOrMany(n.Get("replay")) {
		r.keys(item, "a replay", replayKeys...)
		next := r.stage(item, true)
		next.replay, next.after, next.mocks = r.replay(item), r.duration(item.Get("after"), `"after"`), r.mocks(item.Get("mock"))
		test.stages = append(test.stages, next)
	}
	return test
}

func (r *reader) setting(n *yamldoc.Node, shared setting) setting {
	over := func(base map[string]any, key string, value func(*yamldoc.Node) any) map[string]any {
		merged := map[string]any{}
		maps.Copy(merged, base)
		for _, entry := range r.entries(n.Get(key), `"`+key+`"`) {
			merged[entry.Key.Text] = value(entry.Value)
		}
		return merged
	}
	own := setting{
		input: shared.input, mocks: append(slices.Clip(shared.mocks), r.mocks(n.Get("mock"))),
		outages: slices.Concat(shared.outages, r.outages(n.Get("outage"))), trigger: r.trigger(n.Get("trigger"), shared.trigger),
		vars: over(shared.vars, "vars", (*yamldoc.Node).Value), memory: over(shared.memory, "memory", (*yamldoc.Node).Value),
		secrets: over(shared.secrets, "secrets", func(value *yamldoc.Node) any {
			if absent(value) {
				return nil
			}
			return r.text(value, "a secret")
		}),
	}
	// A key without a value is no input; the word null is one.
	if input := n.Get("input"); input != nil && (input.Kind != yamldoc.Null || input.Text != "") {
		own.input = jsonOf(input)
	}
	return own
}

func (r *reader) stage(n *yamldoc.Node, isReplay bool) stage {
	s := stage{at: n.Position, events: r.events(n.Get("events")), expect: r.expectation(n, isReplay)}
	if after := n.Get("cancel_after"); !absent(after) {
		s.cancelAfter = new(r.duration(after, `"cancel_after"`))
	}
	return s
}

// replay checks only the form of a request. What it asks for is the core's to refuse.
func (r *reader) replay(n *yamldoc.Node) *replay.Request {
	request := &replay.Request{
		From: r.text(n.Get("from"), `"from"`), Definition: r.text(n.Get("definition"), `"definition"`),
		AllowRepeats: r.flag(n.Get("allow_repeats"), `"allow_repeats"`), By: tester,
		Edit: map[string]json.RawMessage{}, Resolve: map[string]replay.Resolve{},
	}
	if input := n.Get("input"); !absent(input) {
		request.Input = jsonOf(input)
	}
	for _, entry := range r.entries(n.Get("edit"), `"edit"`) {
		request.Edit[entry.Key.Text] = jsonOf(entry.Value)
	}
	for _, entry := range r.entries(n.Get("resolve"), `"resolve"`) {
		r.keys(entry.Value, "a resolution", "applied", "output")
		resolve := replay.Resolve{Output: jsonOf(entry.Value.Get("output"))}
		if applied := entry.Value.Get("applied"); applied != nil {
			resolve.Applied = new(r.flag(applied, `"applied"`))
		}
		request.Resolve[entry.Key.Text] = resolve
	}
	return request
}
