package interpreter

import (
	"strconv"

	"github.com/reprise/reprise/statemachines/asl"
)

func (t *thread) startTask(data string) *Failure {
	x, s := t.execution, t.state
	if awaitsToken(s.def) {
		// The start time keeps a token from an earlier process from fitting this one's execution.
		t.token = x.id + tokenSeparator + strconv.FormatInt(x.started.UnixNano(), 36) + "." + strconv.Itoa(x.status.Events)
	}
	input, failure := s.parameters.apply(data, t.scope())
	if failure != nil {
		return failure
	}
	if len(input) > asl.MaxPayloadBytes {
		return tooLarge("The input of " + s.name)
	}
	timeout := seconds(s.def.TimeoutSeconds)
	if s.def.TimeoutSecondsPath != "" {
		if timeout, failure = t.secondsArgument(data, 1); failure != nil {
			return failure
		}
	}
	if x.record(2); !x.running() { // TaskScheduled, TaskStarted
		return nil
	}
	if timeout > 0 {
		t.sleep(timeout, (*thread).timedOut)
	}
	token, epoch := t.token, t.epoch
	x.effects = append(x.effects, func() effect {
		result, failure := x.interpreter.Invoke(Call{State: s.name, Resource: s.def.Resource, Input: input, Token: token})
		return x.update(func() {
			switch {
			case t.epoch != epoch:
			case token != "" && failure == nil:
				x.record(1) // TaskSubmitted
			default:
				t.answered(result, failure)
			}
		})
	})
	return nil
}

func (t *thread) timedOut() { t.answered(nil, &Failure{Error: asl.ErrorTimeout}) }

// answered ends an attempt of a Task.
func (t *thread) answered(result []byte, failure *Failure) {
	t.stopWaiting()
	t.execution.record(1) // TaskSucceeded, TaskFailed, TaskTimedOut
	if failure == nil {
		failure = t.accept(result)
	}
	t.failIf(failure)
}

func (t *thread) accept(result []byte) *Failure {
	if len(result) > asl.MaxPayloadBytes {
		// AWS documents that States.ALL misses this error, but its recorded executions catch a Task's.
		failure := tooLarge("The result of " + t.state.name)
		failure.onlyByName = false
		return failure
	}
	text, err := compact(result)
	if err != nil {
		return t.scope().runtimeError("The result is not JSON: %v.", err)
	}
	return t.finish(text)
}

// holderOf finds the thread, this one or one beneath it, that waits for the token.
func (t *thread) holderOf(token string) *thread {
	if token != "" && t.token == token {
		return t
	}
	for child := range t.children {
		if holder := child.holderOf(token); holder != nil {
			return holder
		}
	}
	return nil
}
