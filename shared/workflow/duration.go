package workflow

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	bareSeconds = regexp.MustCompile(`^\d+(\.\d+)?$`)
	withDays    = regexp.MustCompile(`^(?:(\d+(?:\.\d+)?)d)?((?:\d+(?:\.\d+)?(?:h|ms|m|s))*)$`)
)

// ParseDuration reads `90s`, `5m`, `1h30m`, `7d` or a bare number of seconds.
func ParseDuration(text string) (time.Duration, error) {
	compact := strings.ReplaceAll(text, " ", "")
	if bareSeconds.MatchString(compact) {
		compact += "s"
	}
	parts := withDays.FindStringSubmatch(compact)
	if compact == "" || parts == nil {
		return 0, fmt.Errorf("%q is not a duration: write 90s, 5m, 1h30m, 7d or a number of seconds", text)
	}
	days, _ := strconv.ParseFloat("0"+parts[1], 64) // The pattern lets only numbers through.
	rest, err := time.ParseDuration("0s" + parts[2])
	if err != nil || days*float64(24*time.Hour)+float64(rest) >= math.MaxInt64 {
		return 0, fmt.Errorf("the duration %q is too long", text)
	}
	return time.Duration(days*float64(24*time.Hour)) + rest, nil
}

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
