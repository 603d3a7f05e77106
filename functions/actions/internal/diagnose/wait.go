package diagnose

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/limits"
)

// A reset of 31 years or more is no wait but a Unix time, which some services give in milliseconds.
const (
	leastUnixSeconds      = 1e9
	leastUnixMilliseconds = 1e12
)

// IsRateLimit reports whether a 403 stands for a 429, as GitHub's does.
func IsRateLimit(status int, header http.Header) bool {
	return status == http.StatusForbidden && (header.Get("Retry-After") != "" || strings.TrimSpace(header.Get("X-RateLimit-Remaining")) == "0")
}

// RetryAfter reads the header of that name: seconds or a date. An unreadable one gives 0.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	wait, _ := retryAfter(header, now)
	return wait
}

// UntilReset is RetryAfter for a rate limit, where other headers may give the wait in its place.
func UntilReset(header http.Header, now time.Time) time.Duration {
	if wait, ok := retryAfter(header, now); ok {
		return wait
	}
	for _, name := range []string{"RateLimit-Reset", "X-RateLimit-Reset"} {
		seconds, ok := readSeconds(header.Get(name))
		if !ok {
			continue
		}
		if seconds >= leastUnixMilliseconds {
			seconds /= 1000
		}
		if seconds >= leastUnixSeconds {
			seconds -= float64(now.UnixMilli()) / 1000
		}
		return bounded(seconds)
	}
	return 0
}

func retryAfter(header http.Header, now time.Time) (time.Duration, bool) {
	text := header.Get("Retry-After")
	if date, err := http.ParseTime(strings.TrimSpace(text)); err == nil {
		return min(max(date.Sub(now), 0), limits.RetryAfter), true
	}
	seconds, ok := readSeconds(text)
	return bounded(seconds), ok
}

// readSeconds takes a fraction too, since some services send one.
func readSeconds(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || strings.Trim(text, "0123456789.") != "" {
		return 0, false
	}
	return seconds, true
}

func bounded(seconds float64) time.Duration {
	return time.Duration(min(max(math.Ceil(seconds), 0), limits.RetryAfter.Seconds())) * time.Second
}
