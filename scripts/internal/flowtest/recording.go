package flowtest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// Recording is a run as a server has it, with the runs that it called and its handlers'.
type Recording struct {
	Run *view.Run

	api      *client.Client
	delivery json.RawMessage
	// steps are the actions, the gates and the awaits.
	steps    []recorded
	redactor secret.Redactor
	// files has the content of the files in its values, by name.
	files map[string][]byte
}

// Fetch reads a run that has ended, or waits at a gate.
func Fetch(ctx context.Context, api *client.Client, id string) (*Recording, error) {
	run, err := api.Run(ctx, id)
	if err != nil {
		return nil, err
	}
	if run.Status == view.Running || run.Status == view.Queued || run.Status == view.Skipped {
		return nil, fmt.Errorf("run %s is %s: make a test of one that has run to its end", id, run.Status)
	}
	r := &Recording{Run: run, api: api, files: map[string][]byte{}}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, secret.EnvPrefix) {
			r.redactor.Add(value)
		}
	}
	if r.delivery, err = api.Delivery(ctx, id); err != nil {
		return nil, err
	}
	if err := r.fetchValues(ctx, &run.Input, &run.Output, &r.delivery); err != nil {
		return nil, err
	}
	if err := r.fetchSteps(ctx, run.ID, origin{workflow: run.Workflow}); err != nil {
		return nil, err
	}
	for _, execution := range run.Executions {
		if err := r.fetchRun(ctx, execution.HandlerRun, handlerOrigin); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Recording) fetchRun(ctx context.Context, id view.Text, from func(workflow string) origin) error {
	if id == "" {
		return nil
	}
	run, err := r.api.Run(ctx, string(id))
	if err != nil {
		return err
	}
	return r.fetchSteps(ctx, run.ID, from(run.Workflow))
}

func (r *Recording) fetchSteps(ctx context.Context, run string, from origin) error {
	for step, err := range r.api.Steps(run, client.StepFilter{}).Each(ctx, 0) {
		at := from.site(step.Path)
		if kind := workflow.Kind(step.Kind); err == nil && (kind.IsAction() || kind == workflow.Gate || kind == workflow.Await) {
			err = r.fetchValues(ctx, &step.Output)
			r.steps = append(r.steps, recorded{at, step})
		}
		// A probe that failed spent no attempt, and a mock's answers do.
		step.Attempts = slices.DeleteFunc(step.Attempts, func(a view.Attempt) bool { return a.Probe && a.Error != nil })
		if err == nil {
			err = r.fetchRun(ctx, step.CalledRun, at.called)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fetchValues puts large values in place, fetches their files, and masks the credentials in them.
func (r *Recording) fetchValues(ctx context.Context, values ...*json.RawMessage) error {
	for _, value := range values {
		whole, err := r.api.Value(ctx, *value)
		if err == nil {
			err = r.fetchFiles(ctx, whole)
		}
		if err != nil {
			return err
		}
		if len(whole) > 0 {
			tree, err := jsonvalue.Decode(whole)
			if err != nil {
				return err
			}
			r.maskCredentials(tree)
			*value = encode(tree)
		}
	}
	return nil
}

var credential = regexp.MustCompile(`(?i)(password|passwd|secret|token|authorization|cookie|(api|access|private)[-_]?key)$`)

// maskCredentials covers what a record does not: credentials that came as data, and were never
// one of the project's secrets. Long ones are masked wherever else they turn up, too.
func (r *Recording) maskCredentials(tree any) {
	const tooShortToSearch = 7
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			r.maskCredentials(item)
		}
	case map[string]any:
		for key, value := range tree {
			text, _ := value.(string)
			if text == "" || !credential.MatchString(key) {
				r.maskCredentials(value)
				continue
			}
			if tree[key] = secret.Mask; len(text) > tooShortToSearch {
				r.redactor.Add(text)
			}
		}
	}
}

// value gives a recorded value as a test may hold it.
func (r *Recording) value(text json.RawMessage) any { return r.redactor.Value(treeOf(text)) }
