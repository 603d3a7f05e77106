package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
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
	// These four are as in view.Preview.
	Ahead, Failing, SameKey, Resendable []string
	// Called holds the called runs that the replay comes to, at any depth, as they stand now.
	Called []*ledger.Run
	// GivenUp is set for a called run whose callers have made a write on a failure path.
	GivenUp      bool
	run          string
	allowRepeats bool
	// work is set if the replay has anything to do, on record or not.
	work bool
	// inFlight is set if an attempt of an earlier execution has not ended.
	inFlight bool
	// escapes counts the failures so far that go outward and that no step around them has caught.
	escapes int
	// guide is shared by the preview's forks.
	guide *guide
}

// Shown is the preview as the API gives it.
func (p *Preview) Shown() view.Preview {
	return view.Preview{
		Reuse: p.Reuse, Run: p.Run, Repeats: p.Repeats, Unresolved: p.Unresolved, Warnings: p.Warnings,
		Ahead: p.Ahead, Failing: p.Failing, SameKey: p.SameKey, Resendable: p.Resendable, Refusal: view.Text(refusal.CodeOf(p.Refusal())),
		Inputs: p.guide.inputs, Readers: p.guide.readers,
	}
}

// Refusal returns the conflict that the replay would get for what the preview shows, or nil.
func (p *Preview) Refusal() error {
	switch {
	case p.inFlight:
		return refusal.Coded(refusal.Conflict, refusal.InFlight, "run %s %w: replay it once that has ended", p.run, ErrInFlight)
	case len(p.Unresolved) > 0:
		return refusal.Coded(refusal.Conflict, refusal.Unresolved, "it is not known whether %s took effect: find out, and say so with resolve", some(p.Unresolved))
	case len(p.Repeats) > 0 && !p.allowRepeats:
		return refusal.Coded(refusal.Conflict, refusal.Repeats, "%s could happen twice: set allow_repeats if that is what you want", some(p.Repeats))
	case !p.work:
		return refusal.Coded(refusal.Conflict, refusal.NothingToRun, "run %s %w: replay it from the start or from a step to run it again", p.run, ErrNothingToRun)
	}
	return nil
}

// fork is a copy that grows apart from the preview.
func (p *Preview) fork() *Preview {
	fork := *p
	fork.Called = slices.Clip(p.Called)
	for _, list := range fork.lists() {
		*list = slices.Clip(*list)
	}
	return &fork
}

// join takes in what a fork has gained over the preview as it was before.
func (p *Preview) join(fork, before *Preview) {
	p.work, p.inFlight = p.work || fork.work, p.inFlight || fork.inFlight
	p.Called = append(p.Called, fork.Called[len(before.Called):]...)
	p.escapes += fork.escapes - before.escapes
	for i, list := range p.lists() {
		for _, entry := range (*fork.lists()[i])[len(*before.lists()[i]):] {
			add(list, entry)
		}
	}
}

func (p *Preview) lists() []*[]string {
	return []*[]string{&p.Reuse, &p.Run, &p.Repeats, &p.Unresolved, &p.Warnings, &p.Ahead, &p.Failing, &p.SameKey, &p.Resendable}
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
