package awsenv

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/workflow"
)

// A layer is part of a function's configuration, as the environment is, and Lambda changes the
// two in one call. So plans and machine versions always belong to the same deploy, which would
// not hold if the plans were shipped with the code.
const (
	varsFile      = "vars.json"
	workflowsFile = "workflows.json"
)

// Workflow is one workflow of a release.
type Workflow struct {
	// MachineID is the logical id of its state machine, from which CloudFormation makes the name.
	MachineID string `json:"machine_id"`
	// Plan is the encoded plan.
	Plan json.RawMessage `json:"plan"`
}

// WriteRelease writes the files of a release into a folder that exists.
func WriteRelease(dir string, vars map[string]any, workflows []Workflow) error {
	if err := writeJSON(filepath.Join(dir, varsFile), vars); err != nil {
		return err
	}
	return writeJSON(filepath.Join(dir, workflowsFile), workflows)
}

// Catalog reads the release when it is first asked for. A function that was told of no machines
// gets only the vars.
func (s Settings) Catalog() workflow.Catalog {
	read := sync.OnceValues(s.readRelease)
	return func(context.Context) (*workflow.Release, error) { return read() }
}

func (s Settings) readRelease() (*workflow.Release, error) {
	release := &workflow.Release{Workflows: map[string]workflow.Deployed{}}
	if err := readJSON(filepath.Join(s.ReleaseDir, varsFile), &release.Vars); err != nil {
		return nil, err
	}
	if s.MachineHead == "" {
		return release, nil
	}
	var workflows []Workflow
	if err := readJSON(filepath.Join(s.ReleaseDir, workflowsFile), &workflows); err != nil {
		return nil, err
	}
	tails := strings.Split(s.MachineTails, ",")
	if len(tails) != len(workflows) {
		return nil, fmt.Errorf("the release has %d workflows, but REPRISE_MACHINE_TAILS names %d machines", len(workflows), len(tails))
	}
	for i, entry := range workflows {
		plan, err := workflow.Decode(entry.Plan)
		if err != nil {
			return nil, err
		}
		release.Workflows[plan.Name] = workflow.Deployed{Plan: plan, Machine: s.MachineHead + entry.MachineID + tails[i]}
	}
	return release, nil
}

func writeJSON(path string, value any) error {
	encoded, err := jsonvalue.Marshal(value)
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return os.WriteFile(path, encoded, 0o644)
}

func readJSON(path string, target any) error {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("read the release: %w", err)
	}
	if err := jsonvalue.Unmarshal(encoded, target); err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	return nil
}
