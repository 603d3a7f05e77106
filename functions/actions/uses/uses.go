// Package uses is the `uses` action: it runs a node that the user wrote in Go.
package uses

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/value"
)

// Node implements action.Node.
type Node struct {
	Registry node.Registry
}

type outcome struct {
	output any
	failed *action.Failure
}

// Attempt implements action.Node. A function that ignores its context is left running when its
// time is up, since Go cannot stop it; the attempt is then in doubt.
func (n Node) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	name := request.Step.Action.Uses
	defined, found := n.Registry.Find(name)
	if !found {
		return nil, diagnose.Unbuildable(fmt.Errorf("this program has no node %q", name))
	}
	ctx, cancel := diagnose.Deadline(ctx, request)
	defer cancel()
	if ctx.Err() != nil {
		return nil, diagnose.Unanswered(ctx, name, ctx.Err(), false)
	}
	done := make(chan outcome, 1)
	go func() {
		var result *outcome
		defer func() {
			if result == nil {
				result = &outcome{failed: crash(request, name, recover())}
			}
			done <- *result
		}()
		output, failed := run(ctx, defined, request)
		result = &outcome{output, failed}
	}()
	select {
	case result := <-done:
		return result.output, result.failed
	case <-ctx.Done():
		return nil, diagnose.Unanswered(ctx, name, ctx.Err(), true)
	}
}

func run(ctx context.Context, defined node.Node, request action.Request) (any, *action.Failure) {
	with, err := withNodeFiles(request.Settings)
	if err != nil {
		return nil, diagnose.Unbuildable(err)
	}
	call := node.Call{Key: request.Key, Run: request.Run, Workflow: request.Workflow, Step: request.Path, Attempt: request.Attempt}
	result, err := defined.RunWith(ctx, call, with)
	if err != nil {
		return nil, failureOf(ctx, defined.Name(), request, err)
	}
	return asTree(result)
}

func failureOf(ctx context.Context, name string, request action.Request, err error) *action.Failure {
	meaning := node.Explain(err)
	switch {
	case ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
		// Whatever its mark says, the function was cut off at a point that it did not choose.
		return diagnose.Unanswered(ctx, name, err, true)
	case errors.Is(err, value.ErrFileInJSON) && !meaning.InDoubt:
		return diagnose.Unbuildable(err)
	}
	return &action.Failure{
		Category: meaning.Category, Message: diagnose.Quote(request, "", err.Error()),
		Refused: !meaning.InDoubt, RetryAfter: min(meaning.RetryAfter, limits.RetryAfter),
	}
}

// asTree encodes the result here, where a panic in a MarshalJSON is still caught.
func asTree(result any) (any, *action.Failure) {
	unusable := func(category failure.Category, err error) (any, *action.Failure) {
		return nil, &action.Failure{Category: category, Message: "the node's result cannot be kept: " + err.Error(), Applied: true}
	}
	encoded, files, err := node.Encode(result)
	if err != nil {
		return unusable(failure.Failed, err)
	}
	size := len(encoded)
	for _, file := range files {
		size += len(file.Bytes())
	}
	if size > limits.OutputBytes {
		return unusable(failure.TooLarge, fmt.Errorf("it is larger than the limit of %d MiB", limits.OutputBytes>>20))
	}
	if err := jsonvalue.CheckDepth(encoded); err != nil {
		return unusable(failure.TooLarge, err)
	}
	tree, err := jsonvalue.Decode(encoded)
	if err == nil {
		tree, err = withFiles(tree, files)
	}
	if err != nil {
		return unusable(failure.Failed, err)
	}
	return tree, nil
}

// crash is called while a panic or a runtime.Goexit unwinds, so the stack still shows its place.
func crash(request action.Request, name string, cause any) *action.Failure {
	message := diagnose.Quote(request, name+" panicked", fmt.Sprint(cause))
	if cause == nil {
		message = name + " ended its goroutine without returning"
	}
	const ownFrames = 3
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			message += fmt.Sprintf(" (%s:%d)", frame.File[strings.LastIndex(frame.File, "/")+1:], frame.Line)
			break
		}
	}
	return &action.Failure{Category: failure.Crash, Message: message}
}
