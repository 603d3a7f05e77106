package workflow

import (
	"fmt"
	"strings"
	"time"
)

// FormatDuration writes a duration as people do in a workflow file.
func FormatDuration(d time.Duration) string {
	if d < time.Minute {
		return d.String()
	}
	var text strings.Builder
	for _, unit := range []struct {
		length time.Duration
		letter string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"}} {
		if count := d / unit.length; count > 0 {
			fmt.Fprintf(&text, "%d%s", count, unit.letter)
			d %= unit.length
		}
	}
	return text.String()
}

// ParseTime reads an RFC 3339 time. A date, or a time without a zone, is taken as UTC.
func ParseTime(text string) (time.Time, error) {
	spelled := strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if at, err := time.Parse(layout, spelled); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 2027-01-08T06:00:00Z", text)
}
