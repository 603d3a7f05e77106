package awsenv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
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
	servicesFile  = "services.json"
	workflowsFile = "workflows.json"
)

// ConsoleFolder is where a release has the console's packed files.
const ConsoleFolder = "console"

// Workflow is one workflow of a release.
type Workflow struct {
	// MachineID is the logical id of its state machine, from which CloudFormation makes the name.
	MachineID string `json:"machine_id"`
	// Plan is the encoded plan.
	Plan json.RawMessage `json:"plan"`
}

// WriteRelease writes the files of a release into a folder that exists.
func WriteRelease(dir string, vars map[string]any, services map[string]*workflow.Service, workflows []Workflow) error {
	return errors.Join(
		writeJSON(filepath.Join(dir, varsFile), vars), writeJSON(filepath.Join(dir, servicesFile), services), writeJSON(filepath.Join(dir, workflowsFile), workflows),
	)
}

// KeeperName is the name of a deployment's machine that looks after services.
func KeeperName(deployment string) string { return deployment + "-keeper" }

// Catalog reads the release when it is first asked for. A function that was told of no machines
// gets only the vars and the services.
func (s Settings) Catalog() workflow.Catalog {
	read := sync.OnceValues(s.readRelease)
	return func(context.Context) (*workflow.Release, error) { return read() }
}

func (s Settings) readRelease() (*workflow.Release, error) {
	release := &workflow.Release{Workflows: map[string]workflow.Deployed{}}
	if err := readJSON(filepath.Join(s.ReleaseDir, varsFile), &release.Vars); err != nil {
		return nil, err
	}
	// Lambda changes the code and the layer in two calls, so this code may meet a layer from before there were services.
	if err := readJSON(filepath.Join(s.ReleaseDir, servicesFile), &release.Services); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if s.MachineHead == "" {
		return release, nil
	}
	release.Keeper = s.MachineHead[:strings.LastIndex(s.MachineHead, ":")+1] + KeeperName(s.Deployment)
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
