package parse

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/shared/duration"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// The readers of settings that are fixed when a file is loaded. Each reports a bad value and
// returns false for it.

func (r *reader) literal(e yamldoc.Entry, want string) (string, bool) {
	switch {
	case e.Value.HasExpression():
		r.Errorf(e.Value.Position, "%s cannot be an expression: it must be %s", e.What(), want)
	case !e.Value.IsScalar():
		r.Expected(e.Value, e.What(), want)
	default:
		return e.Value.Text, true
	}
	return "", false
}

func (r *reader) word(e yamldoc.Entry, choices []string) (string, bool) {
	text, ok := r.literal(e, suggest.AnyOf(choices))
	if ok && !slices.Contains(choices, text) {
		r.Errorf(e.Value.Position, "%s cannot be %s%s", e.What(), yamldoc.Quote(text), suggest.Advice(text, choices))
		return "", false
	}
	return text, ok
}

func (r *reader) flag(e yamldoc.Entry) (value, ok bool) {
	if value, ok = e.Value.Value().(bool); !ok {
		r.Expected(e.Value, e.What(), "true or false")
	}
	return value, ok
}

func (r *reader) number(e yamldoc.Entry, want string) (float64, bool) {
	if _, ok := r.literal(e, want); !ok {
		return 0, false
	}
	number, err := e.Value.Number().Float64()
	if err != nil {
		r.Expected(e.Value, e.What(), want)
	}
	return number, err == nil
}

func (r *reader) whole(e yamldoc.Entry, least, most int) (int, bool) {
	want := "a whole number from " + strconv.Itoa(least) + " to the limit of " + strconv.Itoa(most)
	number, ok := r.number(e, want)
	if ok && (number != math.Trunc(number) || number < float64(least) || number > float64(most)) {
		r.Errorf(e.Value.Position, "%s must be %s, not %s", e.What(), want, yamldoc.Shorten(e.Value.Text))
		return 0, false
	}
	return int(number), ok
}

const noLimit = time.Duration(math.MaxInt64)

// span reads a duration that may be zero.
func (r *reader) span(e yamldoc.Entry, most time.Duration) (time.Duration, bool) {
	text, ok := r.literal(e, "a duration such as 90s, 5m or 7d")
	if !ok {
		return 0, false
	}
	length, err := duration.Parse(yamldoc.Shorten(text))
	switch {
	case err != nil:
		r.Errorf(e.Value.Position, "%v", err)
	case length > most:
		r.Errorf(e.Value.Position, "%s is %s, longer than the limit of %s", e.What(), text, workflow.FormatDuration(most))
	default:
		return length, true
	}
	return 0, false
}

func (r *reader) duration(e yamldoc.Entry, most time.Duration) (time.Duration, bool) {
	length, ok := r.span(e, most)
	if ok && length == 0 {
		r.Errorf(e.Value.Position, "%s must be longer than 0s", e.What())
		return 0, false
	}
	return length, ok
}

func (r *reader) description(f fields) string {
	if e, ok := f.get("description"); ok {
		return r.textSetting(e).Text
	}
	return ""
}

// list reads a list that needs at least one item.
func (r *reader) list(e yamldoc.Entry) []*yamldoc.Node {
	if e.Value.Kind != yamldoc.List {
		r.Expected(e.Value, e.What(), `a list, with "- " before each item`)
		r.passOver(e.Value)
	} else if len(e.Value.Items) == 0 {
		r.Errorf(e.Value.Position, "%s must not be empty", e.What())
	}
	return e.Value.Items
}
