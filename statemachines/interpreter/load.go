package interpreter

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/reprise/reprise/statemachines/asl"
)

// Machine is a loaded definition. Any number of executions can share one.
type Machine struct {
	start   *state
	timeout time.Duration
}

// longestExecution is Step Functions' quota, which binds whatever the definition says.
const longestExecution = 365 * 24 * time.Hour

// state is an asl.State with its paths parsed and its transitions resolved.
type state struct {
	name string
	def  *asl.State

	inputPath, resultPath, outputPath path
	// argument is the ItemsPath, SecondsPath, TimestampPath or TimeoutSecondsPath.
	argument path
	// parameters is also a Map's ItemSelector.
	parameters, resultSelector *template
	// result is a Pass's Result.
	result string

	choices []choice
	// branches holds the first state of each branch, or of the item processor.
	branches []*state
	catchers []catcher
	// next is also a Choice's Default.
	next *state
}

// Load prepares a definition, which must not change afterwards. It refuses what Step Functions
// would refuse, and whatever the interpreter does not cover.
func Load(definition *asl.Machine) (*Machine, error) {
	if definition.ProcessorConfig != nil || definition.TimeoutSeconds < 0 {
		return nil, errors.New("a machine takes no ProcessorConfig, and no negative TimeoutSeconds")
	}
	start, err := loadGraph(definition, map[string]bool{})
	if err != nil {
		return nil, err
	}
	return &Machine{start: start, timeout: min(cmp.Or(seconds(definition.TimeoutSeconds), longestExecution), longestExecution)}, nil
}

// loader loads the states of one machine, branch or item processor.
type loader struct {
	states map[string]*state
	// reached lists the states that a transition leads to, in the order found.
	reached []*state
	// names holds every name in the whole definition.
	names map[string]bool
	// err is the first fault found.
	err error
}

func loadGraph(graph *asl.Machine, names map[string]bool) (*state, error) {
	l := &loader{states: make(map[string]*state, len(graph.States)), names: names}
	start := l.target(graph.StartAt)
	if l.err != nil {
		return nil, fmt.Errorf("StartAt: %w", l.err)
	}
	ends := false
	for i := 0; i < len(l.reached); i++ {
		s := l.reached[i]
		if s.def = graph.States[s.name]; s.def == nil {
			return nil, fmt.Errorf("a transition leads to %q, but no state beside it has that name", s.name)
		}
		if l.load(s); l.err != nil {
			return nil, fmt.Errorf("state %q: %w", s.name, l.err)
		}
		ends = ends || s.def.End || s.def.Type == asl.Succeed || s.def.Type == asl.Fail
	}
	for _, name := range slices.Sorted(maps.Keys(graph.States)) {
		if l.states[name] == nil {
			return nil, fmt.Errorf("state %q: no transition leads to it", name)
		}
	}
	if !ends {
		return nil, fmt.Errorf("no path from %q ends", graph.StartAt)
	}
	return start, nil
}

func (l *loader) target(name string) *state {
	if s := l.states[name]; s != nil {
		return s
	}
	if name == "" || utf8.RuneCountInString(name) > asl.MaxNameLength {
		l.note(fmt.Errorf("the state name %q must have 1 to %d characters", name, asl.MaxNameLength))
	}
	if l.names[name] {
		l.note(fmt.Errorf("the state name %q is in use in another branch", name))
	}
	s := &state{name: name}
	l.states[name], l.names[name], l.reached = s, true, append(l.reached, s)
	return s
}

func (l *loader) load(s *state) {
	def := s.def
	if l.note(checkState(def)); l.err != nil {
		return
	}
	s.inputPath, s.resultPath, s.outputPath = l.path(def.InputPath), l.resultPath(def.ResultPath), l.path(def.OutputPath)
	s.argument = l.path(cmp.Or(def.ItemsPath, def.SecondsPath, def.TimestampPath, def.TimeoutSecondsPath))
	if s.argument.null {
		l.note(errors.New("only InputPath, ResultPath and OutputPath can be null"))
	}
	s.parameters, s.resultSelector = cmp.Or(l.template(def.Parameters), l.template(def.ItemSelector)), l.template(def.ResultSelector)
	if def.Result != nil {
		var err error
		s.result, err = compact(def.Result)
		l.note(err)
	}
	for _, rule := range def.Choices {
		holds, err := parseRule(rule)
		l.note(err)
		s.choices = append(s.choices, choice{holds: holds, next: l.target(rule.Next)})
	}
	for _, c := range def.Catch {
		s.catchers = append(s.catchers, catcher{names: c.ErrorEquals, resultPath: l.resultPath(c.ResultPath), next: l.target(c.Next)})
	}
	if next := cmp.Or(def.Next, def.Default); next != "" {
		s.next = l.target(next)
	}
	for _, branch := range branchesOf(def) {
		start, err := loadGraph(branch, l.names)
		l.note(err)
		s.branches = append(s.branches, start)
	}
}

func branchesOf(def *asl.State) []*asl.Machine {
	if def.Type == asl.Map {
		return []*asl.Machine{def.ItemProcessor}
	}
	return def.Branches
}

func (l *loader) path(text asl.Path) path {
	p, err := parsePath(text)
	l.note(err)
	return p
}

func (l *loader) resultPath(text asl.Path) path {
	p := l.path(text)
	if p.section != "" || slices.ContainsFunc(p.steps, func(s step) bool { return s.opener != '{' }) {
		l.note(fmt.Errorf("the ResultPath %q is not covered: only members of the state's input are", text))
	}
	return p
}

func (l *loader) template(fields asl.Template) *template {
	t, err := parseTemplate(fields)
	l.note(err)
	return t
}

func (l *loader) note(err error) {
	if l.err == nil {
		l.err = err
	}
}

func seconds(n int) time.Duration { return time.Duration(min(n, maxSeconds)) * time.Second }
