package simulation

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing/fstest"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/parse"
)

// versions is how many versions a project has: the first, and one that may be deployed later.
const versions = 2

// byVersion is a part of a file that differs between the versions. Nil leaves it out of a list.
type byVersion [versions]any

func (v byVersion) with(version int, part any) byVersion {
	v[version] = part
	return v
}

// project holds the files of all versions.
type project struct {
	workflows map[string]object
	// platform is reprise.yaml; nil if there is none.
	platform object
	// long is set for a project whose loops outgrow the history of one machine execution.
	long       bool
	takesTurns bool
}

func generate(seed uint64) project {
	d := newDice(seed, workflowStream)
	long, taste := d.chance(0.003), someTaste(d)
	write := func(name string, room, steps int) object {
		return (&author{dice: d, name: name, room: room, long: long && name == mainWorkflow, taste: taste}).workflow(steps)
	}
	p := project{long: long, workflows: map[string]object{
		mainWorkflow:    write(mainWorkflow, d.IntN(5), 2+d.IntN(2)),
		calledWorkflow:  write(calledWorkflow, d.IntN(2), 1+d.IntN(2)),
		handlerWorkflow: write(handlerWorkflow, 0, 1),
	}}
	sharing := newDice(seed, sharingStream)
	if !long && sharing.chance(0.3) {
		p.addService(sharing)
	}
	if !long && sharing.chance(0.25) {
		p.addTurns(sharing)
	}
	return p
}

// files writes one version as JSON, which is YAML.
func (p project) files(version int) (fstest.MapFS, error) {
	files, all := fstest.MapFS{}, maps.Clone(p.workflows)
	if p.platform != nil {
		all["reprise"] = p.platform
	}
	for name, file := range all {
		text, err := json.Marshal(inVersion(file, version))
		if err != nil {
			return nil, err
		}
		files[name+".yaml"] = &fstest.MapFile{Data: text}
	}
	return files, nil
}

func inVersion(part any, version int) any {
	switch part := part.(type) {
	case byVersion:
		return inVersion(part[version], version)
	case object:
		chosen := object{}
		for key, value := range part {
			chosen[key] = inVersion(value, version)
		}
		return chosen
	case []any:
		chosen := []any{}
		for _, value := range part {
			if value = inVersion(value, version); value != nil {
				chosen = append(chosen, value)
			}
		}
		return chosen
	}
	return part
}

// deploy makes a version the current release, through the real parser.
func (w *world) deploy(version int) {
	files, err := w.project.files(version)
	if err != nil {
		w.fail(err)
		return
	}
	result, err := parse.ProjectFS(files, "", parse.Options{Actions: actions.All, Triggers: triggers.All, Nodes: []string{goNode}, Getenv: func(string) (string, bool) { return "", false }})
	if err == nil && result.Problems.HasErrors() {
		var text strings.Builder
		_ = result.Problems.Write(&text, false) // A Builder never fails.
		err = fmt.Errorf("the generated project is invalid:\n%s", text.String())
	}
	if err != nil {
		w.fail(err)
		return
	}
	w.release = &workflow.Release{Workflows: map[string]workflow.Deployed{}, Services: result.Services}
	w.tracef("deploy %v", w.project.platform)
	for _, plan := range result.Plans {
		w.release.Workflows[plan.Name] = workflow.Deployed{Plan: plan, Machine: plan.Version()}
		file := w.project.workflows[plan.Name]
		w.drafts[plan.Name] = []written{writtenIn(file, 0), writtenIn(file, 1)}
		w.plans[plan.Version()], w.sources[plan.Version()] = plan, w.drafts[plan.Name][version]
		w.tracef("deploy %s %s", plan.Version(), files[plan.Name+".yaml"].Data)
	}
}
