// Package flowtest runs a project's *_test.yaml files: the real machines and handlers, on a
// virtual clock, with the test's answers in place of the outside world.
package flowtest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/parse"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// Project is a folder's workflows and the tests that were asked for.
type Project struct {
	Dir   string
	Tests []*Test
	// Problems are the errors of the workflows and the test files. With any, nothing can run.
	Problems yamldoc.Problems
	// Cost has each test say what its run would use on AWS.
	Cost bool

	plans    []*workflow.Plan
	files    map[string]string
	vars     map[string]any
	services map[string]*workflow.Service
	nodes    node.Registry
	// partial is set if some of the folder's tests were left out.
	partial bool
}

// Load reads a project's folder, one of its test files, or the tests of one of its workflow files.
// The error is for a path that cannot be used; all else is among the Problems.
func Load(path, env string, nodes node.Registry) (*Project, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	dir := path
	if !info.IsDir() {
		dir = filepath.Dir(path)
	}
	files := []string{path}
	isTestFile := !info.IsDir() && parse.IsTestFile(info.Name())
	if !isTestFile {
		if files, err = testFiles(dir); err != nil {
			return nil, err
		}
	}
	documents := make([]*yamldoc.Document, len(files))
	for i, file := range files {
		documents[i] = yamldoc.ReadDocument(file)
	}
	p := &Project{Dir: dir, nodes: nodes, partial: !info.IsDir()}
	if err := p.readWorkflows(documents, env); err != nil {
		return nil, err
	}
	for _, document := range documents {
		p.Tests = append(p.Tests, p.read(document, nil)...)
		p.Problems = append(p.Problems, document.Problems()...)
	}
	if info.IsDir() || isTestFile {
		return p, nil
	}
	if !slices.Contains(slices.Collect(maps.Values(p.files)), filepath.Clean(path)) {
		return nil, fmt.Errorf("%s is neither a workflow nor a test file, whose name ends in _test.yaml", path)
	}
	p.Tests = slices.DeleteFunc(p.Tests, func(test *Test) bool { return p.files[test.Workflow] != filepath.Clean(path) })
	return p, nil
}

func testFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.IsDir() || !parse.IsTestFile(entry.Name()) })
	files := make([]string, len(entries))
	for i, entry := range entries {
		files[i] = filepath.Join(dir, entry.Name())
	}
	return files, err
}

func (p *Project) readWorkflows(tests []*yamldoc.Document, env string) error {
	options := parse.Options{Actions: actions.All, Triggers: triggers.All, Nodes: p.nodes.Names(), Env: env}
	result, err := parse.Project(p.Dir, options)
	if err != nil {
		return err
	}
	if len(result.Files) == 0 {
		return fmt.Errorf("%s holds no workflow files (*.yaml or *.yml)", p.Dir)
	}
	p.vars = result.Vars
	// A var that is otherwise left to the environment may come from the tests.
	if given := varsOf(tests); result.Problems.HasErrors() && len(given) > 0 {
		options.Getenv = func(name string) (string, bool) {
			value, found := os.LookupEnv(name)
			return value, found || given[strings.TrimPrefix(name, "REPRISE_VAR_")]
		}
		if result, err = parse.Project(p.Dir, options); err != nil {
			return err
		}
	}
	p.plans, p.files, p.services = result.Plans, result.Files, result.Services
	p.Problems = slices.DeleteFunc(result.Problems, func(problem yamldoc.Problem) bool { return problem.Warning })
	return nil
}

func varsOf(documents []*yamldoc.Document) map[string]bool {
	names := map[string]bool{}
	for _, document := range documents {
		holders := []*yamldoc.Node{document.Root}
		if tests := document.Root.Get("tests"); tests != nil {
			holders = append(holders, tests.Items...)
		}
		for _, holder := range holders {
			if vars := holder.Get("vars"); vars != nil {
				for _, entry := range vars.Entries {
					names[entry.Key.Text] = true
				}
			}
		}
	}
	return names
}

// Filter keeps the tests whose "workflow/name" contains the text, in any case.
func (p *Project) Filter(text string) {
	p.partial = true
	p.Tests = slices.DeleteFunc(p.Tests, func(test *Test) bool {
		return !strings.Contains(strings.ToLower(test.Workflow+"/"+test.Name), strings.ToLower(text))
	})
}

func (p *Project) plan(name string) *workflow.Plan {
	if at := slices.IndexFunc(p.plans, func(plan *workflow.Plan) bool { return plan.Name == name }); at >= 0 {
		return p.plans[at]
	}
	return nil
}

// reach lists a plan, its handler, those of its services, and all that those call.
func (p *Project) reach(root *workflow.Plan) []*workflow.Plan {
	plans := []*workflow.Plan{root}
	add := func(name string) {
		if plan := p.plan(name); plan != nil && !slices.Contains(plans, plan) {
			plans = append(plans, plan)
		}
	}
	add(root.OnError)
	for i := 0; i < len(plans); i++ {
		for _, step := range plans[i].All() {
			add(step.Calls)
			if service := p.services[step.Service()]; service != nil {
				add(service.OnOutage)
			}
		}
	}
	return plans
}
