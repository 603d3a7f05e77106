package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/parse"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// ErrInvalidProject means that the project has errors, which have been printed.
var ErrInvalidProject = errors.New("the project has errors")

// pollEvery is how often the folder is listed. Polling sees what file events miss: mounted
// folders, links, and editors that replace a file.
const pollEvery = 200 * time.Millisecond

// project is a folder's workflows, each in its last good version.
type project struct {
	files   fs.FS
	label   string
	options parse.Options
	out     io.Writer
	color   bool

	release atomic.Pointer[workflow.Release]
	// faults are those of the last load.
	faults atomic.Pointer[[]view.ReloadError]
	// fileOf gives the file of each workflow of the release.
	fileOf map[string]string
	// loaded and seen are the listings of the last load and of the last poll.
	loaded, seen string
	printed      yamldoc.Problems
}

func (p *project) catalog(context.Context) (*workflow.Release, error) { return p.release.Load(), nil }

func (p *project) reloadErrors() []view.ReloadError { return *p.faults.Load() }

// load reads the project for the first time, when any error refuses all of it.
func (p *project) load() error {
	p.release.Store(&workflow.Release{})
	p.loaded = p.listing()
	result, err := p.read()
	if err != nil {
		return err
	}
	if result.Problems.HasErrors() {
		return ErrInvalidProject
	}
	p.adopt(result)
	return nil
}

func (p *project) read() (*parse.Result, error) {
	result, err := parse.ProjectFS(p.files, p.label, p.options)
	p.faults.Store(new(p.faultsOf(result, err)))
	if err != nil || slices.Equal(result.Problems, p.printed) {
		return result, err
	}
	p.printed = result.Problems
	_ = result.Problems.Write(p.out, p.color) // A closed terminal must not stop the server.
	return result, nil
}

func (p *project) faultsOf(result *parse.Result, err error) (faults []view.ReloadError) {
	if err != nil {
		return []view.ReloadError{{File: filepath.Base(p.label), Message: err.Error()}}
	}
	for _, problem := range result.Problems {
		if !problem.Warning {
			faults = append(faults, view.ReloadError{File: filepath.Base(problem.File), Line: problem.Line, Message: problem.Message})
		}
	}
	return faults
}

// watch calls reloaded after each new release.
func (p *project) watch(ctx context.Context, clock clock.Clock, reloaded func()) {
	for clock.Sleep(ctx, pollEvery) == nil {
		before := p.release.Load()
		if p.poll(); p.release.Load() != before {
			reloaded()
		}
	}
}

// poll reloads once a change has stood for two polls, so as not to read a file half saved.
func (p *project) poll() {
	before := p.seen
	if p.seen = p.listing(); p.seen != before || p.seen == p.loaded {
		return
	}
	p.loaded = p.seen
	old, printed := p.release.Load(), p.printed
	result, err := p.read()
	if err != nil {
		p.say("%v; keeping the workflows as they were", err)
		return
	}
	now := p.adopt(result)
	if result.Problems.HasErrors() && !slices.Equal(result.Problems, printed) {
		p.say("files with errors keep their last good version")
	}
	for _, name := range now.Names() {
		if version := now.Workflows[name].Machine; version != old.Workflows[name].Machine {
			p.say("loaded %s, version %s", name, version)
		}
	}
	for _, name := range old.Names() {
		if now.Workflows[name].Plan == nil {
			p.say("removed %s", name)
		}
	}
}

func (p *project) say(format string, args ...any) { _, _ = fmt.Fprintf(p.out, format+"\n", args...) }

// adopt makes a release of the valid files, and of the last good versions of the others.
func (p *project) adopt(result *parse.Result) *workflow.Release {
	old := p.release.Load()
	release := &workflow.Release{Workflows: map[string]workflow.Deployed{}, Vars: map[string]any{}, Services: old.Services}
	fileOf, valid := map[string]string{}, map[string]bool{}
	for _, plan := range result.Plans {
		release.Workflows[plan.Name] = workflow.Deployed{Plan: plan, Machine: plan.Version()}
		fileOf[plan.Name], valid[result.Files[plan.Name]] = result.Files[plan.Name], true
	}
	for name, file := range p.fileOf {
		_, missing := fs.Stat(p.files, filepath.Base(file))
		if _, named := result.Files[name]; fileOf[name] == "" && (named || missing == nil && !valid[file]) {
			release.Workflows[name], fileOf[name] = old.Workflows[name], file
		}
	}
	if result.Problems.HasErrors() {
		maps.Copy(release.Vars, old.Vars)
	}
	if !slices.ContainsFunc(result.Problems, breaksPlatform) {
		maps.Copy(release.Vars, result.Vars)
		release.Services = result.Services
	}
	p.fileOf = fileOf
	p.release.Store(release)
	return release
}

func breaksPlatform(problem yamldoc.Problem) bool {
	return !problem.Warning && parse.IsPlatformFile(filepath.Base(problem.File))
}

// listing changes when a YAML file does.
func (p *project) listing() string {
	entries, err := fs.ReadDir(p.files, ".")
	if err != nil {
		return err.Error()
	}
	var listing strings.Builder
	for _, entry := range entries {
		if !parse.IsYAML(entry.Name()) {
			continue
		}
		if info, err := fs.Stat(p.files, entry.Name()); err == nil {
			// A second save may leave a coarse timestamp as it was, so a fresh file is read again later.
			fresh := time.Since(info.ModTime()) < 2*time.Second
			fmt.Fprintln(&listing, entry.Name(), info.Size(), info.Mode(), info.ModTime().UnixNano(), fresh)
		}
	}
	return listing.String()
}

// filesOf opens a project's folder.
func filesOf(dir string) fs.FS { return os.DirFS(filepath.Clean(dir)) }
