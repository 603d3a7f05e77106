package flowtest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// hop is a step of one workflow, with the index of each foreach item around it that is known.
type hop struct {
	workflow, id string
	items        map[string]int
}

var itemPattern = regexp.MustCompile(`^(\w+)\[(\d{1,9})\]\.`)

func hopOf(workflow, path string) hop {
	h := hop{workflow: workflow, id: path, items: map[string]int{}}
	for item := itemPattern.FindStringSubmatch(h.id); item != nil; item = itemPattern.FindStringSubmatch(h.id) {
		h.items[item[1]], _ = strconv.Atoi(item[2]) // The pattern lets only numbers through.
		h.id = h.id[len(item[0]):]
	}
	return h
}

// site is where a step ran: the calls that led to its run, and then the step.
type site struct {
	// name is the site as a test would write it. A handler's steps start with its workflow's name.
	name string
	hops []hop
}

// acrossRounds names a site without its rounds, which go through a mock's answers together, as polls do.
func (s site) acrossRounds(plans []*workflow.Plan) string {
	name := s.name
	for _, h := range s.hops {
		for loop, index := range h.items {
			isRepeat := func(plan *workflow.Plan) bool {
				return plan.Name == h.workflow && plan.Step(loop) != nil && plan.Step(loop).Kind == workflow.Repeat
			}
			if slices.ContainsFunc(plans, isRepeat) {
				name = strings.Replace(name, fmt.Sprintf("%s[%d].", loop, index), "", 1)
			}
		}
	}
	return name
}

// origin is what the sites of one run share.
type origin struct {
	prefix, workflow string
	calls            []hop
}

func (o origin) site(path string) site {
	if o.workflow == understudy {
		return site{name: strings.TrimSuffix(o.prefix, "/"), hops: o.calls}
	}
	return site{name: o.prefix + path, hops: append(slices.Clip(o.calls), hopOf(o.workflow, path))}
}

func (s site) called(workflow string) origin {
	return origin{prefix: s.name + "/", workflow: workflow, calls: s.hops}
}

func handlerOrigin(workflow string) origin { return origin{prefix: workflow + "/", workflow: workflow} }

// checkSuffix turns a step's name into that of its idempotency `check`.
const checkSuffix = ".check"

// target is the sites that a key of `mock` or `expect` names.
type target struct {
	hops []hop
	// step is nil if the name could not be resolved.
	step  *workflow.Step
	check bool
}

func (t target) matches(s site) bool {
	return len(s.hops) >= len(t.hops) && slices.EqualFunc(t.hops, s.hops[len(s.hops)-len(t.hops):], func(want, got hop) bool {
		for loop, index := range want.items {
			if got.items[loop] != index {
				return false
			}
		}
		return want.workflow == got.workflow && want.id == got.id
	})
}

// precision is greater for a target that names fewer sites.
func (t target) precision() int {
	precision := len(t.hops)
	for _, h := range t.hops {
		precision += len(h.items)
	}
	return precision
}

// target resolves `send`, `each[2].send`, `call_id/send` and `workflow/send`.
func (r *reader) target(key *yamldoc.Node) target {
	if len(r.plans) == 0 {
		return target{}
	}
	name, check := key.Text, false
	if before, found := strings.CutSuffix(name, checkSuffix); found && !strings.HasSuffix(before, "]") {
		name, check = before, true
	}
	t, err := r.resolve(strings.Split(name, "/"))
	if err == nil && check && (t.step.Action == nil || t.step.Action.Idempotency.Check == nil) {
		err = fmt.Errorf("step %s has no idempotency check", t.step.ID)
	}
	if err != nil {
		r.Errorf(key.Position, "%v", err)
		return target{}
	}
	t.check = check
	return t
}

func (r *reader) resolve(paths []string) (t target, err error) {
	plan, first := r.plans[0], hopOf("", paths[0]).id
	switch named := r.reached(paths[0]); {
	case plan.Step(first) != nil && (named == nil || len(paths) == 1 || plan.Step(first).Kind == workflow.Call):
	case named != nil && len(paths) > 1:
		plan, paths = named, paths[1:]
	default:
		if plan, err = r.owner(first); err != nil {
			return t, err
		}
	}
	for i, path := range paths {
		h := hopOf(plan.Name, path)
		if t.step = plan.Step(h.id); t.step == nil {
			return t, fmt.Errorf("%s has no step %q%s", plan.Name, h.id, advice(h.id, ids(plan.All())))
		}
		for loop := range h.items {
			if !slices.Contains(ids(t.step.Loops()), loop) {
				return t, fmt.Errorf("step %s is not inside a loop %q%s", h.id, loop, advice(loop, ids(t.step.Loops())))
			}
		}
		t.hops = append(t.hops, h)
		if plan = r.reached(t.step.Calls); plan == nil && i < len(paths)-1 {
			return t, fmt.Errorf(`step %s calls no workflow, so no "/" can follow it`, h.id)
		}
	}
	return t, nil
}

func (r *reader) reached(name string) *workflow.Plan {
	if at := slices.IndexFunc(r.plans, func(plan *workflow.Plan) bool { return plan.Name == name }); at >= 0 {
		return r.plans[at]
	}
	return nil
}

// owner finds the one workflow, among those that the tested one reaches, that has a step of this id.
func (r *reader) owner(id string) (*workflow.Plan, error) {
	var owners []*workflow.Plan
	var choices []string
	for _, plan := range r.plans {
		if choices = append(choices, ids(plan.All())...); plan.Step(id) != nil {
			owners = append(owners, plan)
		}
	}
	switch len(owners) {
	case 0:
		for _, plan := range r.plans[1:] {
			choices = append(choices, plan.Name)
		}
		return nil, fmt.Errorf("%s has no step %q%s", r.plans[0].Name, id, advice(id, choices))
	case 1:
		return owners[0], nil
	}
	return nil, fmt.Errorf("more than one workflow has a step %s: write %s/%[1]s or %[3]s/%[1]s", id, owners[0].Name, owners[1].Name)
}

func ids(steps []*workflow.Step) []string {
	all := make([]string, len(steps))
	for i, step := range steps {
		all[i] = step.ID
	}
	return all
}
