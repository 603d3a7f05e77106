// Package verdict sorts what went wrong in an attempt, in the ways that all nodes share.
package verdict

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/limits"
)

// excerptBytes is how much of a service's answer a message quotes.
const excerptBytes = 500

// Unbuildable is the failure of a request that could not be put together.
func Unbuildable(err error) *action.Failure {
	return &action.Failure{Category: failure.BadRequest, Message: err.Error(), Refused: true}
}

// Deadline ends the context when the attempt's time is up.
func Deadline(ctx context.Context, request action.Request) (context.Context, context.CancelFunc) {
	if request.Timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, request.Timeout, tooSlow(request.Timeout))
}

type tooSlow time.Duration

func (t tooSlow) Error() string { return fmt.Sprintf("no answer within %s", time.Duration(t)) }

// Unanswered is the failure of an exchange with a service that broke off.
func Unanswered(ctx context.Context, service string, err error, sent bool) *action.Failure {
	category, cause := failure.Network, context.Cause(ctx)
	netErr, isNetErr := errors.AsType[net.Error](err)
	switch {
	case errors.Is(cause, context.Canceled):
		category, err = failure.Crash, errors.New("the attempt was interrupted")
	case errors.As(cause, new(tooSlow)):
		category, err = failure.Timeout, cause
	case cause != nil:
		category, err = failure.Timeout, errors.New("no answer in time")
	case isNetErr && netErr.Timeout() && !errors.As(err, new(*net.DNSError)):
		category = failure.Timeout
	}
	return &action.Failure{Category: category, Message: fmt.Sprintf("%s: %v", service, err), Refused: !sent}
}

// OfStatus is the category of an HTTP status that is no success.
func OfStatus(status int) failure.Category {
	switch {
	case status == http.StatusRequestTimeout:
		return failure.Timeout
	case status == http.StatusTooManyRequests:
		return failure.RateLimited
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return failure.Auth
	case status == http.StatusNotFound || status == http.StatusGone:
		return failure.NotFound
	case status >= http.StatusInternalServerError:
		return failure.Unavailable
	}
	return failure.BadRequest
}

// Refuses reports whether a status says that the request had no effect.
func Refuses(status int) bool { return status/100 == 4 }

// RetryAfter reads the header of that name: seconds or a date. An unreadable one gives 0.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if date, err := http.ParseTime(value); err == nil {
		return min(max(date.Sub(now), 0), limits.RetryAfter)
	}
	// Some services send a fraction.
	seconds, err := strconv.ParseFloat(value, 64)
	if err != nil || strings.Trim(value, "0123456789.") != "" {
		return 0
	}
	return time.Duration(min(math.Ceil(seconds), limits.RetryAfter.Seconds())) * time.Second
}

// Excerpt gives the start of a service's answer, on one line. Secrets are masked first, since a
// mask would not find one that was cut in two.
func Excerpt(request action.Request, text string) string {
	if request.Redact != nil {
		text = request.Redact(text)
	}
	text = strings.TrimSpace(text)
	if len(text) > excerptBytes {
		text = strings.ToValidUTF8(text[:excerptBytes], "") + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}
