// Package parse reads a project's YAML files into sealed plans, and reports every problem in
// them with its place.
package parse

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/trigger"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// Options say what a project is checked against.
type Options struct {
	// Actions and Triggers are those that a workflow may use: actions.All and triggers.All.
	Actions  action.Specs
	Triggers trigger.Specs
	// Nodes are the names that `uses` may take.
	Nodes []string
	// Env names one of the environments of reprise.yaml, if any.
	Env string
	// Getenv looks up REPRISE_VAR_ overrides. By default it is os.LookupEnv.
	Getenv func(string) (string, bool)
}

// Result is a project, or one of its files, as it was read.
type Result struct {
	// Plans are the valid workflows, by name. There are none while reprise.yaml has errors.
	Plans []*workflow.Plan
	// Files gives each workflow's file as Problems name it, also for one that has no plan.
	Files map[string]string
	// Vars are the platform's, with overrides, and those that workflows take from the environment.
	Vars map[string]any
	// Services go by name. There are none while reprise.yaml has errors.
	Services map[string]*workflow.Service
	Problems yamldoc.Problems
}

// Project reads the workflows and the reprise.yaml at the top of a folder. The error is for a
// folder that cannot be listed; all else is among the Problems.
func Project(dir string, options Options) (*Result, error) {
	return ProjectFS(os.DirFS(filepath.Clean(dir)), dir, options)
}

// ProjectFS is Project for any file system. Problems name its files as if they were in the folder label.
func ProjectFS(fsys fs.FS, label string, options Options) (*Result, error) {
	names, err := projectFiles(fsys, label)
	if err != nil {
		return nil, err
	}
	p := readProject(fsys, label, names, options)
	result := p.result(slices.Concat(p.platform, p.workflows))
	result.Problems = append(result.Problems, unreadFiles(fsys, label)...)
	if len(p.workflows) == 0 {
		result.Problems = append(result.Problems, yamldoc.Problem{
			File: filepath.Clean(label), Warning: true, Message: "the folder holds no workflow files (*.yaml or *.yml)",
		})
	}
	return result, nil
}

// File reads one file in the context of its folder, and gives only that file's plan and problems.
// If reprise.yaml has errors they are given too, since no plan can be made without it.
// Of a test file, only the YAML is checked.
func File(file string, options Options) (*Result, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a workflow file", file)
	}
	dir, name := filepath.Dir(file), filepath.Base(file)
	if IsTestFile(name) {
		return &Result{Problems: yamldoc.ReadDocument(file).Problems()}, nil
	}
	fsys := os.DirFS(dir)
	names, err := projectFiles(fsys, dir)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(names, name) {
		names = append(names, name)
	}
	p := readProject(fsys, dir, names, options)
	return p.result(slices.DeleteFunc(slices.Concat(p.platform, p.workflows), func(r *reader) bool {
		return r.File != filepath.Join(dir, name) && (r.plan != nil || !r.Failed())
	})), nil
}

// IsTestFile reports whether a file of this name holds a project's tests.
func IsTestFile(name string) bool { return IsYAML(name) && strings.HasSuffix(stem(name), "_test") }

// IsYAML reports whether a project reads a file of this name.
func IsYAML(name string) bool {
	ending := strings.ToLower(path.Ext(name))
	return !strings.HasPrefix(name, ".") && (ending == ".yaml" || ending == ".yml")
}

// IsPlatformFile reports whether a file of this name holds the platform's settings.
func IsPlatformFile(name string) bool { return IsYAML(name) && stem(name) == "reprise" }

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func projectFiles(fsys fs.FS, label string) ([]string, error) {
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		return nil, fmt.Errorf("read the project %s: %w", label, err)
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if !IsYAML(name) || IsTestFile(name) {
			continue
		}
		// A link that leads nowhere is kept, so that reading it reports the cause.
		if info, err := fs.Stat(fsys, name); err != nil || info.Mode().IsRegular() {
			names = append(names, name)
		}
	}
	return names, nil
}

// project is what the files of one folder share.
type project struct {
	options      Options
	grammar      grammar
	defaults     defaults
	onError      string
	vars         map[string]any
	services     map[string]*workflow.Service
	environments []string
	noSchedules  bool
	// unselectable holds the problem of an unknown Options.Env.
	unselectable yamldoc.Problems
	// These are set if a fault in reprise.yaml hides the vars, or the services.
	varsUnknown, servicesUnknown bool

	platform  []*reader
	workflows []*reader
	named     map[string]*reader
}

func readProject(fsys fs.FS, label string, names []string, options Options) *project {
	if options.Getenv == nil {
		options.Getenv = os.LookupEnv
	}
	p := &project{
		options: options, grammar: newGrammar(options), defaults: builtInDefaults(),
		vars: map[string]any{}, services: map[string]*workflow.Service{}, named: map[string]*reader{},
	}
	open := func(name string) *reader { return newReader(p, yamldoc.ReadFS(fsys, name, filepath.Join(label, name))) }
	for _, name := range names {
		if IsPlatformFile(name) {
			p.addPlatform(open(name))
		}
	}
	p.unselectable = p.unknownEnvironment(label)
	for _, name := range names {
		if !IsPlatformFile(name) {
			p.addWorkflow(open(name), name)
		}
	}
	for _, r := range slices.Concat(p.platform, p.workflows) {
		r.checkWorkflowNames()
		r.keepDoubtsFromFallbacks()
	}
	return p
}

func (p *project) addPlatform(r *reader) {
	if len(p.platform) > 0 {
		r.Errorf(yamldoc.FileStart, "the platform's settings are already in %s: keep one of the two files", p.platform[0].File)
	}
	r.readPlatform()
	p.platform = append(p.platform, r)
}

func (p *project) addWorkflow(r *reader, fileName string) {
	r.readWorkflow(fileName)
	p.workflows = append(p.workflows, r)
	first := p.named[r.plan.Name]
	if first == nil {
		p.named[r.plan.Name] = r
		return
	}
	// Neither file has the better claim, so neither gets a plan.
	const taken = "duplicate workflow name %s: %s has it too"
	r.Errorf(r.nameAt, taken, yamldoc.Quote(r.plan.Name), first.File)
	first.Errorf(first.nameAt, taken, yamldoc.Quote(r.plan.Name), r.File)
}

func (p *project) result(files []*reader) *Result {
	result := &Result{Files: map[string]string{}, Vars: p.vars, Problems: p.unselectable}
	platformFailed := p.unselectable != nil || slices.ContainsFunc(p.platform, func(r *reader) bool { return r.Failed() })
	if !platformFailed {
		result.Services = p.services
	}
	for _, r := range files {
		result.Problems = append(result.Problems, r.Problems()...)
		if r.plan == nil {
			continue
		}
		if _, taken := result.Files[r.plan.Name]; !taken {
			result.Files[r.plan.Name] = r.File
		}
		if !r.Failed() && !platformFailed {
			result.Plans = append(result.Plans, r.plan)
		}
	}
	slices.SortFunc(result.Plans, func(a, b *workflow.Plan) int { return strings.Compare(a.Name, b.Name) })
	return result
}
