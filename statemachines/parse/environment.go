package parse

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// readEnvironments checks the platform's settings as each environment leaves them, and returns those of the one selected.
func (r *reader) readEnvironments(platform fields) fields {
	p := r.project
	written, ok := platform.get("environments")
	if !ok {
		return platform
	}
	if written.Value.Kind != yamldoc.Map {
		r.Expected(written.Value, written.What(), "a map of names to environments")
	}
	selected := platform
	for _, entry := range written.Value.Entries {
		name, own := entry.Key.Text, fields{}
		if p.environments = append(p.environments, name); !namePattern.MatchString(name) || len(name) > maxName {
			r.Errorf(entry.Key.Position, "%s cannot name an environment: %s", yamldoc.Quote(name), nameRule)
		}
		if entry.Value.Kind != yamldoc.Null {
			own = r.fields(entry.Value, environmentKeys)
		}
		schedules, hasSchedules := own.get("schedules")
		if hasSchedules && schedules.Value.Kind != yamldoc.Bool {
			r.Expected(schedules.Value, schedules.What(), "true or false")
		}
		if settings := overridden(platform, own); name == p.options.Env {
			selected, p.noSchedules = settings, hasSchedules && schedules.Value.Value() == false
		} else {
			r.checkEnvironment(settings)
		}
	}
	return selected
}

// checkEnvironment reports the faults of an environment that is not selected, and keeps nothing of it.
func (r *reader) checkEnvironment(settings fields) {
	scratch := *r.project
	scratch.vars, scratch.services = map[string]any{}, map[string]*workflow.Service{}
	other := newReader(&scratch, r.Document)
	other.readVars(settings)
	other.readServices(settings)
	r.workflowNames = append(r.workflowNames, other.workflowNames...)
}

func overridden(platform, environment fields) fields {
	platform.entries = maps.Clone(platform.entries)
	for _, name := range []string{"vars", "services"} {
		if own, given := environment.get(name); given {
			own.Value = merged(platform.entries[name].Value, own.Value, []string{name})
			platform.entries[name] = own
		}
	}
	return platform
}

// alternatives are the keys of a service's settings of which one excludes the others.
var alternatives = [][]string{{"bearer", "basic", "oauth2", "aws"}, {"attempts", "retries"}}

// merged lays one value over another, at a path of keys: maps key by key, and anything else whole.
func merged(base, over *yamldoc.Node, path []string) *yamldoc.Node {
	if base == nil || base.Kind != yamldoc.Map || over.Kind != yamldoc.Map {
		return over
	}
	isServices := path[0] == "services"
	isHeaders := isServices && len(path) == 3 && path[2] == "headers"
	var entries []yamldoc.Entry
	for _, entry := range base.Entries {
		excludes := func(names []string) bool {
			return slices.Contains(names, entry.Key.Text) && slices.ContainsFunc(names, func(name string) bool { return over.Get(name) != nil })
		}
		replaces := func(own yamldoc.Entry) bool {
			return own.Key.Text == entry.Key.Text || isHeaders && strings.EqualFold(own.Key.Text, entry.Key.Text)
		}
		isSetting := isServices && len(path) > 1 && !isHeaders // A service or a header may itself be called aws.
		if !slices.ContainsFunc(over.Entries, replaces) && (!isSetting || !slices.ContainsFunc(alternatives, excludes)) {
			entries = append(entries, entry)
		}
	}
	for _, entry := range over.Entries {
		entries = append(entries, yamldoc.Entry{Key: entry.Key, Value: merged(base.Get(entry.Key.Text), entry.Value, append(path, entry.Key.Text))})
	}
	return base.WithEntries(entries)
}

// unknownEnvironment gives the problem of an Options.Env that the project does not have, if it does not.
func (p *project) unknownEnvironment(label string) yamldoc.Problems {
	name := p.options.Env
	if name == "" || slices.Contains(p.environments, name) {
		return nil
	}
	file, known := filepath.Join(label, "reprise.yaml"), `: declare it under "environments"`
	if len(p.platform) > 0 {
		file = p.platform[0].File
	}
	if len(p.environments) > 0 {
		known = "; the project has " + english.WordSeries(p.environments, "and")
	}
	return yamldoc.Problems{{File: file, Message: "unknown environment " + yamldoc.Quote(name) + known}}
}
