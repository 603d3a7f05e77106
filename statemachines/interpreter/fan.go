package interpreter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/statemachines/asl"
)

// fan is one attempt of a Map or a Parallel.
type fan struct {
	// data is the input of every branch, or what an ItemSelector reads.
	data string
	// slots holds, for each item or branch, its output once it has one, and until then the item.
	slots []string
	// open holds the threads that have begun and not succeeded, at most limit of them.
	open  []*thread
	limit int
	begun int
}

func (t *thread) startMap(data string) *Failure {
	items, failure := t.state.argument.get(data, t.scope())
	if failure != nil {
		return failure
	}
	if items[0] != '[' {
		return t.scope().runtimeError("The items are not an array.")
	}
	limit := min(cmp.Or(t.state.def.MaxConcurrency, asl.MaxInlineConcurrency), asl.MaxInlineConcurrency)
	t.fan = &fan{data: data, limit: limit}
	for _, item := range gjson.Parse(items).ForEach {
		t.fan.slots = append(t.fan.slots, item.Raw)
	}
	t.execution.record(1) // MapStateStarted
	return t.fill()
}

func (t *thread) startParallel(data string) *Failure {
	data, failure := t.state.parameters.apply(data, t.scope())
	if failure != nil {
		return failure
	}
	n := len(t.state.branches)
	t.fan = &fan{data: data, slots: make([]string, n), limit: n}
	t.execution.record(1) // ParallelStateStarted
	return t.fill()
}

// fill begins as many children as there is room for, and finishes the state when none is left.
func (t *thread) fill() *Failure {
	f := t.fan
	for ; f.begun < len(f.slots) && len(f.open) < f.limit; f.begun++ {
		child, failure := t.newChild(f.begun)
		if failure != nil {
			t.abortChildren(nil)
			return failure
		}
		t.recordForItem() // MapIterationStarted
		f.open = append(f.open, child)
		child.makeReady()
	}
	if len(f.open) > 0 {
		return nil
	}
	t.fan = nil
	t.execution.record(1) // MapStateSucceeded, ParallelStateSucceeded
	result := "[" + strings.Join(f.slots, ",") + "]"
	if len(result) > asl.MaxPayloadBytes {
		return tooLarge("The result of " + t.state.name)
	}
	return t.finish(result)
}

func (t *thread) newChild(index int) (child *thread, failure *Failure) {
	s, f := t.state, t.fan
	child = &thread{execution: t.execution, parent: t, index: index, state: s.branches[0], input: f.slots[index]}
	switch {
	case s.def.Type == asl.Parallel:
		child.state, child.input = s.branches[index], f.data
	case s.parameters != nil:
		child.input, failure = s.parameters.apply(f.data, scope{thread: t, item: f.slots[index], index: index})
	}
	if len(child.input) > asl.MaxPayloadBytes {
		failure = tooLarge("An input inside " + s.name)
	}
	return child, failure
}

func (t *thread) childSucceeded(child *thread, output string) {
	f := t.fan
	f.slots[child.index] = output
	f.open = slices.DeleteFunc(f.open, func(other *thread) bool { return other == child })
	t.recordForItem() // MapIterationSucceeded
	t.failIf(t.fill())
}

func (t *thread) childFailed(child *thread, failure *Failure) {
	t.recordForItem() // MapIterationFailed
	t.abortChildren(child)
	t.execution.record(1) // MapStateFailed, ParallelStateFailed
	t.failIf(failure)
}

// abortChildren halts all beneath the thread, but for the child that failed and so stands still.
func (t *thread) abortChildren(failed *thread) {
	for child := range t.children {
		if child == failed {
			continue
		}
		child.abortChildren(nil)
		child.halt()
		if child.entered {
			t.execution.record(1) // StateAborted
		}
		t.recordForItem() // MapIterationAborted
	}
}

// recordForItem counts an event that a Map has for an item, and a Parallel lacks for a branch.
func (t *thread) recordForItem() {
	if t.state.def.Type == asl.Map {
		t.execution.record(1)
	}
}

func (t *thread) children(yield func(*thread) bool) {
	if t.fan == nil {
		return
	}
	for _, child := range t.fan.open {
		if !yield(child) {
			return
		}
	}
}
