// Package node is for writing Reprise actions in Go. A step runs one with
//
//	uses: reserve-stock
//	with: {sku: "${{ input.sku }}", count: 2}
//
// Define a node once, and hand the same nodes to the CLI's entry point and to the Lambda's.
package node

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// Call describes the attempt that a node is asked to make.
type Call struct {
	// Key is the step's idempotency key. It is the same on every retry and replay that must not
	// repeat the effect, so pass it to the service, or store it with the write.
	Key string
	// Run is the run's id, and Workflow the name of its workflow.
	Run, Workflow string
	// Step is the step's path, such as `notify[3].send`.
	Step string
	// Attempt counts from 1, across replays.
	Attempt int
}

// Node is an action written in Go. Make one with Define.
type Node struct {
	name string
	run  func(ctx context.Context, call Call, with []byte, files map[string]File) (any, error)
}

// Define makes a node of a function, which may be called from many goroutines at once.
//
// The step's `with` is decoded into In as JSON; a field that In does not have, or of the wrong
// type, fails the step as bad_request before the function is called. Out, encoded as JSON, is the
// step's output. Both may hold a File. The context ends at the step's timeout. A panic is a crash.
// See Retriable, Permanent, InDoubt and RetryAfter for what an error can say.
func Define[In, Out any](name string, run func(ctx context.Context, call Call, in In) (Out, error)) Node {
	if run == nil {
		return Node{name: name}
	}
	return Node{name: name, run: func(ctx context.Context, call Call, with []byte, files map[string]File) (any, error) {
		var in In
		decoder := json.NewDecoder(bytes.NewReader(with))
		decoder.UseNumber()
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil {
			return nil, Fail(BadRequest, misfit(name, err))
		}
		if err := fill(&in, files); err != nil {
			return nil, Fail(BadRequest, fmt.Errorf("%s: with: %w", name, err))
		}
		return run(ctx, call, in)
	}}
}

// Name is what `uses` calls the node.
func (n Node) Name() string { return n.name }

// Run decodes with, which is JSON, and calls the node's function.
func (n Node) Run(ctx context.Context, call Call, with []byte) (any, error) {
	return n.run(ctx, call, with, nil)
}

// RunWith is Run for a Go value, which may hold files.
func (n Node) RunWith(ctx context.Context, call Call, with any) (any, error) {
	encoded, files, err := Encode(with)
	if err != nil {
		return nil, Fail(BadRequest, err)
	}
	return n.run(ctx, call, encoded, files)
}

// misfit words a decoding error for the author of the workflow, who may never see the Go types.
func misfit(name string, err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		given, _, _ := strings.Cut(wrong.Value, " ")
		return fmt.Errorf("%s: %s must be %s, not this %s", name, strings.TrimSuffix("with."+wrong.Field, "."), describe(wrong.Type), given)
	}
	return fmt.Errorf("%s: with: %s", name, strings.TrimPrefix(err.Error(), "json: "))
}

func describe(wanted reflect.Type) string {
	switch kind := wanted.Kind(); {
	case kind == reflect.Struct || kind == reflect.Map:
		return "an object"
	case kind == reflect.Slice || kind == reflect.Array:
		return "a list"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return "a whole number that fits " + kind.String()
	case kind == reflect.Float32 || kind == reflect.Float64 || wanted == reflect.TypeFor[json.Number]():
		return "a number"
	default:
		return "a " + kind.String()
	}
}
