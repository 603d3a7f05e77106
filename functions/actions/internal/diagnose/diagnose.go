// Package diagnose sorts what went wrong in an attempt, in the ways that all nodes share.
package diagnose

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/textproto"
	"strings"
	"syscall"
	"time"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/value"
)

// excerptBytes is how much of a service's answer a message quotes.
const excerptBytes = 500

// Unbuildable is the failure of a request that could not be put together.
func Unbuildable(err error) *action.Failure {
	if !errors.Is(err, value.ErrFileInJSON) {
		return &action.Failure{Category: failure.BadRequest, Message: err.Error(), Refused: true}
	}
	if errors.As(err, new(*json.MarshalerError)) {
		// Its own words are about Go's types.
		err = value.ErrFileInJSON
	}
	return &action.Failure{Category: failure.Expression, Message: err.Error(), Refused: true}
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
	case errors.As(err, new(textproto.ProtocolError)) || strings.Contains(err.Error(), "malformed HTTP"):
		// These quote what came, which may be a cookie or an echo of the request.
		err = errors.New("the answer does not follow the protocol")
	}
	return &action.Failure{Category: category, Message: fmt.Sprintf("%s: %v", service, err), Brief: brief(category, err), Refused: !sent}
}

// brief names a broken exchange in fixed words, since an error's own may quote an address or an answer.
func brief(category failure.Category, err error) string {
	errno, isErrno := errors.AsType[syscall.Errno](err)
	switch {
	case category == failure.Timeout:
		return "no answer in time"
	case errors.As(err, new(*net.DNSError)):
		return "its host name could not be resolved"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "its certificate could not be verified"
	case isErrno:
		return errno.Error()
	}
	return "the connection failed"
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

// Quote adds the start of a service's answer to a message, on one line. It adds nothing of it for
// a sensitive step. Secrets are masked first, since a mask would not find one that was cut in two.
func Quote(request action.Request, message, answer string) string {
	if answer = strings.TrimSpace(answer); answer == "" {
		return message
	}
	if request.Step != nil && request.Step.Action != nil && request.Step.Action.Sensitive {
		return cmp.Or(message, "it failed") + " (the rest is hidden, since the step is sensitive)"
	}
	if request.Redact != nil {
		answer = request.Redact(answer)
	}
	if len(answer) > excerptBytes {
		answer = strings.ToValidUTF8(answer[:excerptBytes], "") + "…"
	}
	return strings.TrimPrefix(message+": ", ": ") + strings.Join(strings.Fields(answer), " ")
}
