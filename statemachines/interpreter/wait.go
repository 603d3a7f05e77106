package interpreter

import (
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

func (t *thread) wait(data string) *Failure {
	d, failure := t.waitTime(data)
	if failure != nil {
		return failure
	}
	t.sleep(d, func(t *thread) { t.failIf(t.leaveWith(data, t.state.next)) })
	return nil
}

func (t *thread) waitTime(data string) (time.Duration, *Failure) {
	def := t.state.def
	switch {
	case def.Seconds != nil:
		return seconds(*def.Seconds), nil
	case def.SecondsPath != "":
		return t.secondsArgument(data, 0)
	}
	text := def.Timestamp
	if text == "" {
		value, failure := t.state.argument.get(data, t.scope())
		if failure != nil {
			return 0, failure
		}
		text = gjson.Parse(value).String()
	}
	until, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0, t.scope().runtimeError("%s is %q, which is not an RFC 3339 time.", def.TimestampPath, text)
	}
	in := t.execution.interpreter
	if in.WholeSeconds {
		until = until.Truncate(time.Second)
	}
	return until.Sub(in.Clock.Now()), nil
}

// secondsArgument reads a SecondsPath or a TimeoutSecondsPath.
func (t *thread) secondsArgument(data string, least int) (time.Duration, *Failure) {
	value, failure := t.state.argument.get(data, t.scope())
	if failure != nil {
		return 0, failure
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < least {
		return 0, t.scope().runtimeError("%s is %s, not a whole number of seconds from %d up.", t.state.argument.text, value, least)
	}
	return seconds(n), nil
}
