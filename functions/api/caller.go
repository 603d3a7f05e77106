package api

import "context"

// Caller is who sent a request, as established by whatever stands in front of the handler.
// A request under /v1 whose context has none is refused.
type Caller struct {
	// Name goes on the record.
	Name string
	// Aliases are what a gate's `approvers` may call this caller besides Name: an email address,
	// a group, a role's ARN.
	Aliases []string
	// ApprovesAll lifts `approvers`, which means nothing on a laptop.
	ApprovesAll bool
}

// Local is the caller of every request on a laptop.
var Local = Caller{Name: "local", ApprovesAll: true}

type callerKey struct{}

// WithCaller returns a request context that carries the caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

func callerOf(ctx context.Context) (Caller, bool) {
	caller, known := ctx.Value(callerKey{}).(Caller)
	return caller, known && caller.Name != ""
}
