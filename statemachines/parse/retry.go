package parse

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/shared/workflow/retry"
	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

const defaultAttemptTime = 30 * time.Second

// defaults are the settings that an action inherits, and where each was written.
type defaults struct {
	retry   retry.Policy
	timeout time.Duration
	origins map[string]workflow.Origin
	// writes stands in for mode careful wherever that is the default.
	writes workflow.Mode
}

func builtInDefaults() defaults {
	d := defaults{retry: retry.Default(), timeout: defaultAttemptTime, origins: map[string]workflow.Origin{}, writes: workflow.ModeCareful}
	for _, name := range []string{"attempts", "delay", "multiplier", "max_delay", "jitter", "when", "timeout"} {
		d.origins[name] = workflow.FromDefault
	}
	return d
}

func (r *reader) readDefaults(f fields, origin workflow.Origin) {
	e, ok := f.get("defaults")
	if !ok {
		return
	}
	settings := r.fields(e.Value, defaultsKeys)
	r.defaults = r.overlay(r.defaults, settings, origin)
	if e, ok := settings.get("idempotency"); ok {
		word, _ := r.word(e, writeModes)
		r.defaults.writes = workflow.Mode(word)
	}
}

// overlay lays the `retry` and `timeout` of f over d, field by field.
func (r *reader) overlay(d defaults, f fields, origin workflow.Origin) defaults {
	d.origins = maps.Clone(d.origins)
	if e, ok := f.get("timeout"); ok {
		d.timeout, _ = r.duration(e, limits.AttemptTime)
		d.origins["timeout"] = origin
	}
	e, ok := f.get("retry")
	if !ok {
		return d
	}
	if e.Value.Kind == yamldoc.Number {
		r.Errorf(e.Value.Position, `"retry" must be a map, such as {retries: %s}`, yamldoc.Shorten(e.Value.Text))
		return d
	}
	policy := r.fields(e.Value, retryKeys)
	for _, name := range retryKeys.names() {
		if e, ok := policy.get(name); ok {
			d.origins[r.readRetryField(&d.retry, e)] = origin
		}
	}
	_, hasAttempts := policy.get("attempts")
	if e, ok := policy.get("retries"); ok && hasAttempts {
		r.Errorf(e.Key.Position, `"attempts" and "retries" are two spellings of one setting: keep one`)
	}
	if d.origins["max_delay"] == workflow.FromDefault {
		d.retry.MaxDelay = retry.DefaultMaxDelay(d.retry.Delay)
	}
	if e, ok := policy.get("delay"); ok && d.retry.Delay > d.retry.MaxDelay && d.retry.MaxDelay > 0 && d.origins["max_delay"] != origin {
		r.Warnf(e.Value.Position, `every wait is cut to the "max_delay" of %s: raise that too`, workflow.FormatDuration(d.retry.MaxDelay))
	}
	return d
}

// readRetryField returns the field's name in Action.Origins.
func (r *reader) readRetryField(policy *retry.Policy, e yamldoc.Entry) string {
	switch e.Key.Text {
	case "attempts":
		policy.Attempts, _ = r.whole(e, 1, limits.Attempts)
	case "retries":
		retries, _ := r.whole(e, 0, limits.Attempts-1)
		policy.Attempts = retries + 1
		return "attempts"
	case "delay":
		policy.Delay = r.wholeSeconds(e)
	case "max_delay":
		policy.MaxDelay = r.wholeSeconds(e)
	case "multiplier":
		const want = "a number of at least 1"
		if multiplier, ok := r.number(e, want); ok && multiplier < 1 {
			r.Expected(e.Value, e.What(), want)
		} else if ok {
			policy.Multiplier = multiplier
		}
	case "jitter":
		jitter, _ := r.word(e, jitters)
		policy.Jitter = retry.Jitter(jitter)
	case "when":
		policy.When = r.readWhen(e, retryWords)
	}
	return e.Key.Text
}

// wholeSeconds reads a wait between attempts, which Step Functions counts in seconds.
func (r *reader) wholeSeconds(e yamldoc.Entry) time.Duration {
	length, ok := r.span(e, limits.WaitTime)
	if ok && !retry.IsWait(length) {
		r.Errorf(e.Value.Position, "%s must be whole seconds, and at least 1s, not %s", e.What(), e.Value.Text)
		return 0
	}
	return length
}

func (r *reader) readWhen(e yamldoc.Entry, allowed []string) failure.When {
	when := failure.When{}
	for _, n := range yamldoc.OneOrMany(e.Value) {
		word, ok := r.literal(yamldoc.Entry{Key: e.Key, Value: n}, "a list of groups, categories and HTTP statuses")
		status, err := strconv.Atoi(word)
		switch {
		case !ok:
		case err == nil && (status < lowestStatus || status > highestStatus):
			r.Errorf(n.Position, "%d is not an HTTP status", status)
		case err == nil:
			when = append(when, strconv.Itoa(status))
		case slices.Contains(allowed, word):
			when = append(when, word)
		case slices.Contains(edgeWords, word):
			r.Errorf(n.Position, `%q is only for the "when" of a failure edge`, word)
		case suggest.Closest(word, allowed) != "":
			r.Errorf(n.Position, "unknown failure %s%s", yamldoc.Quote(word), suggest.DidYouMean(word, allowed))
		default:
			r.Errorf(n.Position, "unknown failure %s; expected an HTTP status, %s", yamldoc.Quote(word), suggest.AnyOf(allowed))
		}
	}
	return when
}
