package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/failure/refusal"
)

// listed is the most paths, or warnings, that one list of a preview holds.
const listed = 1000

// Preview is what a replay would do. Its lists are never nil.
type Preview struct {
	// Reuse and Run hold the steps on record that stay as they are, and those that run again.
	Reuse, Run []string
	// Repeats holds the writes that could happen twice, and Unresolved those that need a resolution.
	Repeats, Unresolved []string
	Warnings            []string

	run          string
	allowRepeats bool
	// work is set if the replay has anything to do, on record or not.
	work bool
	// inFlight is set if an attempt of an earlier execution has not ended.
	inFlight bool
}

// Refusal returns the conflict that the replay would get for what the preview shows, or nil.
func (p *Preview) Refusal() error {
	switch {
	case p.inFlight:
		return refusal.New(refusal.Conflict, "run %s %w: replay it once that has ended", p.run, ErrInFlight)
	case len(p.Unresolved) > 0:
		return refusal.New(refusal.Conflict, "it is not known whether %s took effect: find out, and say so with resolve", some(p.Unresolved))
	case len(p.Repeats) > 0 && !p.allowRepeats:
		return refusal.New(refusal.Conflict, "%s could happen twice: set allow_repeats if that is what you want", some(p.Repeats))
	case !p.work:
		return refusal.New(refusal.Conflict, "run %s %w: replay it from the start or from a step to run it again", p.run, ErrNothingToRun)
	}
	return nil
}

// fork is a copy that grows apart from the preview.
func (p *Preview) fork() *Preview {
	fork := *p
	for _, list := range fork.lists() {
		*list = slices.Clip(*list)
	}
	return &fork
}

// join takes in what a fork has gained over the preview as it was before.
func (p *Preview) join(fork, before *Preview) {
	p.work, p.inFlight = p.work || fork.work, p.inFlight || fork.inFlight
	for i, list := range p.lists() {
		for _, entry := range (*fork.lists()[i])[len(*before.lists()[i]):] {
			add(list, entry)
		}
	}
}

func (p *Preview) lists() []*[]string {
	return []*[]string{&p.Reuse, &p.Run, &p.Repeats, &p.Unresolved, &p.Warnings}
}

func some(paths []string) string {
	const named = 5
	if len(paths) > named {
		return strings.Join(paths[:named], ", ") + " and more"
	}
	return strings.Join(paths, ", ")
}

func add(list *[]string, entry string) {
	if len(*list) < listed && !slices.Contains(*list, entry) {
		*list = append(*list, entry)
	}
}

func (p *Preview) warn(format string, args ...any) {
	if len(p.Warnings) < listed {
		add(&p.Warnings, fmt.Sprintf(format, args...))
	}
}
