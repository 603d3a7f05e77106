package expression

import (
	"strings"
	"time"
	_ "time/tzdata" // Lambda's runtime has no zone files.

	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/duration"
)

func now(e *evaluation, name string, args []any) any {
	source, ok := e.env[ClockKey].(clock.Clock)
	if !ok {
		source = clock.Real{}
	}
	zone := time.UTC
	if len(args) > 0 {
		zone = as[*time.Location](name, args[0])
	}
	return source.Now().Truncate(time.Millisecond).In(zone)
}

// toDuration reads what a workflow file does, with a sign if need be, and what string() writes of a duration.
func toDuration(e *evaluation, name string, args []any) any {
	if seconds, ok := asNumber(args[0]); ok {
		return e.scale("*", time.Second, seconds)
	}
	text := strings.TrimSpace(textOf(name, args[0]))
	if length, err := time.ParseDuration(text); err == nil {
		return length
	}
	unsigned, negative := strings.CutPrefix(text, "-")
	length, err := duration.Parse(unsigned)
	if err != nil {
		panic(err)
	}
	if negative {
		return -length
	}
	return length
}
