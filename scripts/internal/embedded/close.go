package embedded

import "context"

// Close drops every execution, as the death of the process would: no handler or hook is called
// again, and every method returns ErrClosed. Calls in flight go on; Wait waits for them.
func (e *Engine) Close() {
	e.mu.Lock()
	executions := e.executions
	if !e.closed && e.busy == 0 {
		close(e.drained)
	}
	e.closed, e.executions = true, nil
	e.mu.Unlock()
	for _, execution := range executions {
		execution.Drop()
	}
}

// Wait returns once the engine is closed and nothing is in flight, or with the context's error.
// On a virtual clock, run the clock until InFlight is 0 instead.
func (e *Engine) Wait(ctx context.Context) error {
	select {
	case <-e.drained:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// InFlight counts the calls of handlers and hooks that have not returned.
func (e *Engine) InFlight() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.busy
}

// enter begins a call out of the engine, unless it is closed.
func (e *Engine) enter() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed {
		e.busy++
	}
	return !e.closed
}

func (e *Engine) leave() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.busy--; e.closed && e.busy == 0 {
		close(e.drained)
	}
}
