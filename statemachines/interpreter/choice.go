package interpreter

import (
	"errors"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/statemachines/asl"
)

// condition is a loaded Choice rule.
type condition func(data string, in scope) (bool, *Failure)

type choice struct {
	holds condition
	next  *state
}

func parseRule(rule asl.Rule) (condition, error) {
	tests := count(rule.StringEquals != nil, rule.NumericEquals != nil, rule.BooleanEquals != nil,
		rule.IsPresent != nil, rule.IsNull != nil)
	if tests+count(len(rule.And) > 0, len(rule.Or) > 0, rule.Not != nil) != 1 ||
		tests != count(rule.Variable != "") || rule.Variable == asl.Null {
		return nil, errors.New("a rule takes a Variable with one test, or one of And, Or and Not")
	}
	switch {
	case len(rule.And) > 0:
		return firstThatIs(false, true, rule.And)
	case len(rule.Or) > 0:
		return firstThatIs(true, false, rule.Or)
	case rule.Not != nil:
		return firstThatIs(true, true, []asl.Rule{*rule.Not})
	}
	variable, err := parsePath(rule.Variable)
	return func(data string, in scope) (bool, *Failure) {
		if rule.IsPresent != nil {
			_, found := variable.find(data, in)
			return found == *rule.IsPresent, nil
		}
		value, failure := variable.get(data, in)
		return failure == nil && passes(&rule, gjson.Parse(value)), failure
	}, err
}

func passes(rule *asl.Rule, value gjson.Result) bool {
	switch {
	case rule.StringEquals != nil:
		return value.Type == gjson.String && value.Str == *rule.StringEquals
	case rule.NumericEquals != nil:
		return value.Type == gjson.Number && value.Num == *rule.NumericEquals
	case rule.BooleanEquals != nil:
		return value.IsBool() && value.Bool() == *rule.BooleanEquals
	}
	return (value.Type == gjson.Null) == *rule.IsNull
}

// firstThatIs gives ifNone unless one of the rules comes out as decisive, and stops at that one.
func firstThatIs(decisive, ifNone bool, rules []asl.Rule) (condition, error) {
	conditions := make([]condition, len(rules))
	for i, rule := range rules {
		if rule.Next != "" {
			return nil, errors.New("a rule inside another takes no Next")
		}
		var err error
		if conditions[i], err = parseRule(rule); err != nil {
			return nil, err
		}
	}
	return func(data string, in scope) (bool, *Failure) {
		for _, holds := range conditions {
			if outcome, failure := holds(data, in); failure != nil || outcome == decisive {
				return !ifNone, failure
			}
		}
		return ifNone, nil
	}, nil
}

func (t *thread) choose(data string) *Failure {
	next := t.state.next
	for _, c := range t.state.choices {
		holds, failure := c.holds(data, t.scope())
		if failure != nil {
			return failure
		}
		if holds {
			next = c.next
			break
		}
	}
	if next == nil {
		return &Failure{Error: "States.NoChoiceMatched", Cause: "No rule of " + t.state.name + " matched, and it has no Default."}
	}
	return t.leaveWith(data, next)
}

func count(facts ...bool) int {
	n := 0
	for _, fact := range facts {
		if fact {
			n++
		}
	}
	return n
}
