package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/view"
)

const workflow = "reprise-smoke-test"

// padding makes the run's input too large to be served through Lambda.
var padding = strings.Repeat("x", 1100<<10)

type check struct {
	claim string
	do    func(context.Context) error
}

// story takes one run through a pause, a wait, a foreach, rounds with events, a gate, a retry, a failure and a replay.
type story struct {
	api *client.Client
	run *view.Run
}

func (s *story) checks() []check {
	return []check{
		{"the API is up", s.unsigned("GET", "/healthz", http.StatusOK)},
		{"the console is served", s.unsigned("GET", "/", http.StatusOK)},
		{"the console knows where to sign in", s.unsigned("GET", "/static/settings.json", http.StatusOK)},
		{"/v1 refuses a request that is not signed", s.unsigned("GET", "/v1/runs", http.StatusForbidden)},
		{"/console/v1 refuses a request without a token", s.unsigned("GET", "/console/v1/runs", http.StatusUnauthorized)},
		{"a workflow without a webhook cannot be started by one", s.unsigned("POST", "/hooks/"+workflow, http.StatusNotFound)},
		{"your credentials may read the smoke test's workflow", s.find},
		{"a start that is sent twice gives one run, which queues while its workflow is paused", s.start},
		{"the run waits at its gate, and takes an approval", s.approve},
		{"a step is retried, and fails the run", s.fail},
		{"a replay finishes the run, and repeats nothing", s.replay},
		{"an item's step is found by its path", s.readItem},
		{"rounds emit events and take them", s.readRounds},
		{"a large value is fetched from the bucket", s.readLarge},
		{"the run is in the list of runs", s.list},
	}
}

func (s *story) unsigned(method, path string, status int) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, method, s.api.URL()+path, nil)
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		if response.StatusCode != status {
			err = fmt.Errorf("%s %s answered %d, not %d", method, path, response.StatusCode, status)
		}
		return errors.Join(err, response.Body.Close())
	}
}

func (s *story) find(ctx context.Context) error {
	_, err := s.api.Workflow(ctx, workflow, "")
	if client.StatusOf(err) == http.StatusNotFound {
		return errors.New("the stack does not have it: deploy with -c smoke-test=true")
	}
	return err
}

// fetching is the input that has the workflow's last step fetch one of the stack's own paths.
func (s *story) fetching(path string) json.RawMessage {
	input, _ := json.Marshal(map[string]string{"url": s.api.URL() + path, "padding": padding}) // Text always encodes.
	return input
}

func (s *story) start(ctx context.Context) (err error) {
	input, key := s.fetching("/no-such-page"), rand.Text()
	if _, err := s.api.SwitchWorkflow(ctx, workflow, "pause"); err != nil {
		return err
	}
	s.run, err = s.api.Start(ctx, workflow, input, key)
	if _, unresumed := s.api.SwitchWorkflow(ctx, workflow, "resume"); err != nil || unresumed != nil {
		return cmp.Or(err, unresumed)
	}
	again, err := s.api.Start(ctx, workflow, input, key)
	if err != nil || again.ID == s.run.ID && s.run.Status == view.Queued {
		return err
	}
	return fmt.Errorf("the first start gave %s, which is %s, and the second %s", s.run.ID, s.run.Status, again.ID)
}

// await reads the run until it is no longer running.
func (s *story) await(ctx context.Context, status string) error {
	for {
		run, err := s.api.Await(ctx, s.run.ID, 20*time.Second)
		if err != nil {
			return fmt.Errorf("%s: %w", s.run.URL, err)
		}
		switch s.run = run; run.Status {
		case view.Running, view.Queued:
		case status:
			return nil
		default:
			return fmt.Errorf("%s is %s, not %s (error: %+v)", run.URL, run.Status, status, run.Error)
		}
	}
}

func (s *story) approve(ctx context.Context) error {
	if err := s.await(ctx, view.Waiting); err != nil {
		return err
	}
	gate, err := s.api.Step(ctx, s.run.ID, "ask")
	if err == nil {
		_, err = s.api.Decide(ctx, string(gate.Approval), true, "")
	}
	return err
}

func (s *story) fail(ctx context.Context) error {
	if err := s.await(ctx, view.Failed); err != nil {
		return err
	}
	return s.expectAttempts(ctx, "fetch", 2)
}

func (s *story) replay(ctx context.Context) error {
	if _, err := s.api.Replay(ctx, s.run.ID, view.ReplayRequest{Input: s.fetching("/healthz")}); err != nil {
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

// readItem has a path with brackets signed, which the client and API Gateway must encode alike.
func (s *story) readItem(ctx context.Context) error {
	step, err := s.api.Step(ctx, s.run.ID, "each[2].double")
	if err != nil || string(step.Output) == "6" {
		return err
	}
	return fmt.Errorf("step %s of %s has the output %s", step.Path, s.run.URL, step.Output)
}

func (s *story) readRounds(ctx context.Context) error {
	step, err := s.api.Step(ctx, s.run.ID, "rounds[1].hear")
	if err != nil || string(step.Output) == "1" {
		return err
	}
	return fmt.Errorf("step %s of %s has the output %s", step.Path, s.run.URL, step.Output)
}

func (s *story) readLarge(ctx context.Context) error {
	input, err := s.api.Value(ctx, s.run.Input)
	if err != nil || strings.Contains(string(input), padding) {
		return err
	}
	return fmt.Errorf("the input of %s came back as %d bytes: %.200s", s.run.URL, len(input), input)
}

// list asks more than once, since DynamoDB's indexes lag.
func (s *story) list(ctx context.Context) error {
	for range 10 {
		runs, err := s.api.Runs(client.RunFilter{Workflow: workflow, Status: view.Succeeded}).First(ctx, 20)
		if err != nil || slices.ContainsFunc(runs, func(run view.Run) bool { return run.ID == s.run.ID }) {
			return err
		}
		time.Sleep(time.Second)
	}
	return fmt.Errorf("%s is not among the newest runs that succeeded", s.run.URL)
}

func (s *story) expectAttempts(ctx context.Context, path string, want int) error {
	step, err := s.api.Step(ctx, s.run.ID, path)
	if err != nil || len(step.Attempts) == want {
		return err
	}
	return fmt.Errorf("step %s of %s has %d attempts, not %d (error: %+v)", path, s.run.URL, len(step.Attempts), want, step.Error)
}
