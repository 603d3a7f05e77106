// Package duration reads a length of time as people write it in a workflow file.
package duration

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

// Parse reads `90s`, `5m`, `1h30m`, `7d` or a bare number of seconds.
func Parse(text string) (time.Duration, error) {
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
