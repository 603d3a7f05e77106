package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"

	"github.com/reprise/reprise/shared/view"
)

const workflowPath = "/v1/workflows/reprise-smoke-test"

type check struct {
	claim string
	do    func(context.Context) error
}

// story takes one run through a wait, a foreach, a gate, a retry, a failure and a replay.
type story struct {
	api *client
	run view.Run
}

func (s *story) checks() []check {
	unsigned := func(method, path string, status int) func(context.Context) error {
		return func(ctx context.Context) error {
			return s.api.send(ctx, exchange{method: method, path: path, unsigned: true, status: status})
		}
	}
	return []check{
		{"the API is up", unsigned("GET", "/healthz", http.StatusOK)},
		{"the console is served", unsigned("GET", "/", http.StatusOK)},
		{"the console knows where to sign in", unsigned("GET", "/static/settings.json", http.StatusOK)},
		{"/v1 refuses a request that is not signed", unsigned("GET", "/v1/runs", http.StatusForbidden)},
		{"/console/v1 refuses a request without a token", unsigned("GET", "/console/v1/runs", http.StatusUnauthorized)},
		{"a workflow without a webhook cannot be started by one", unsigned("POST", "/hooks/reprise-smoke-test", http.StatusNotFound)},
		{"your credentials may use the API", func(ctx context.Context) error { return s.get(ctx, "/v1/me", nil) }},
		{"the stack was deployed with -c smoke-test=true", func(ctx context.Context) error { return s.get(ctx, workflowPath, nil) }},
		{"a start that is sent twice gives one run", s.start},
		{"the run waits at its gate, and takes an approval", s.approve},
		{"a step is retried, and fails the run", s.fail},
		{"a replay finishes the run, and repeats nothing", s.replay},
	}
}

func (s *story) get(ctx context.Context, path string, into any) error {
	return s.api.send(ctx, exchange{method: "GET", path: path, status: http.StatusOK, into: into})
}

func (s *story) start(ctx context.Context) error {
	var again view.Run
	request := exchange{
		method: "POST", path: workflowPath + "/runs", key: rand.Text(), status: http.StatusAccepted, into: &s.run,
		body: fmt.Sprintf(`{"url": %q}`, s.api.base+"/no-such-page"),
	}
	if err := s.api.send(ctx, request); err != nil {
		return err
	}
	request.status, request.into = http.StatusOK, &again
	if err := s.api.send(ctx, request); err != nil || again.ID == s.run.ID {
		return err
	}
	return fmt.Errorf("there are two runs, %s and %s", s.run.ID, again.ID)
}

// await reads the run until it is no longer running.
func (s *story) await(ctx context.Context, status string) error {
	for s.run.Status = view.Running; s.run.Status == view.Running; {
		if err := s.get(ctx, "/v1/runs/"+s.run.ID+"?wait=20s", &s.run); err != nil {
			return fmt.Errorf("%s: %w", s.run.URL, err)
		}
	}
	if s.run.Status != status {
		return fmt.Errorf("%s is %s, not %s (error: %+v)", s.run.URL, s.run.Status, status, s.run.Error)
	}
	return nil
}

func (s *story) approve(ctx context.Context) error {
	var gate view.Step
	if err := s.await(ctx, view.Waiting); err != nil {
		return err
	}
	if err := s.get(ctx, "/v1/runs/"+s.run.ID+"/steps/ask", &gate); err != nil {
		return err
	}
	return s.api.send(ctx, exchange{method: "POST", path: "/v1/approvals/" + string(gate.Approval), body: `{"approve": true}`, status: http.StatusOK})
}

func (s *story) fail(ctx context.Context) error {
	if err := s.await(ctx, view.Failed); err != nil {
		return err
	}
	return s.expectAttempts(ctx, "fetch", 2)
}

func (s *story) replay(ctx context.Context) error {
	err := s.api.send(ctx, exchange{
		method: "POST", path: "/v1/runs/" + s.run.ID + "/replay", status: http.StatusAccepted,
		body: fmt.Sprintf(`{"input": {"url": %q}}`, s.api.base+"/healthz"),
	})
	if err != nil {
		return err
	}
	if err := s.await(ctx, view.Succeeded); err != nil {
		return err
	}
	if string(s.run.Output) != `{"health":"ok","items":3}` {
		return fmt.Errorf("the output of %s is %s", s.run.URL, s.run.Output)
	}
	return errors.Join(s.expectAttempts(ctx, "remember", 1), s.expectAttempts(ctx, "fetch", 3))
}

func (s *story) expectAttempts(ctx context.Context, path string, want int) error {
	var step view.Step
	if err := s.get(ctx, "/v1/runs/"+s.run.ID+"/steps/"+path, &step); err != nil || len(step.Attempts) == want {
		return err
	}
	return fmt.Errorf("step %s of %s has %d attempts, not %d (error: %+v)", path, s.run.URL, len(step.Attempts), want, step.Error)
}
