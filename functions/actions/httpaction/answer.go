package httpaction

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/content"
	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// answer is a response that has been read.
type answer struct {
	status  int
	header  http.Header
	cookies map[string]string
	content content.Body
	// unread is why the body is missing, if it is.
	unread error
	// classified is what the step's rules make of it, or empty.
	classified string
	// note says why a redirect was not followed.
	note string
}

func (e *exchange) receive(ctx context.Context, response *http.Response) *answer {
	a := &answer{status: response.StatusCode, header: response.Header, cookies: e.cookies.values()}
	a.content, a.unread = readContent(ctx, response, e.outgoing.wantsFile && e.outgoing.method != http.MethodHead)
	// Rules may read the body, so they cannot judge a 2xx whose body is missing.
	if e.request.Classify != nil && (a.unread == nil || a.status/100 != 2) {
		a.classified = e.request.Classify(a.tree(func(text string) any { return text }))
	}
	return a
}

func (a *answer) output() any {
	return a.tree(func(text string) any { return value.Private{Value: text} })
}

// tree gives the answer as expressions see it, with each secret in the form that hold gives it.
func (a *answer) tree(hold func(secret string) any) map[string]any {
	headers := make(map[string]any, len(a.header))
	for name, values := range a.header {
		name, text := strings.ToLower(name), strings.Join(values, ", ")
		if headers[name] = text; secret.IsCredential(name) {
			headers[name] = hold(text)
		}
	}
	tree := map[string]any{"status": json.Number(strconv.Itoa(a.status)), "headers": headers, "body": a.content.Value}
	if len(a.cookies) > 0 {
		cookies := make(map[string]any, len(a.cookies))
		for name, text := range a.cookies {
			cookies[name] = hold(text)
		}
		tree["cookies"] = cookies
	}
	return tree
}

// judge turns an answer into the step's output or its failure.
func (e *exchange) judge(ctx context.Context, a *answer) (any, *action.Failure) {
	success := a.classified == workflow.Success || a.classified == "" && a.status/100 == 2
	if success && a.unread == nil {
		return a.output(), nil
	}
	failed := e.failureOf(a)
	heading := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", e.outgoing.label(), a.status, http.StatusText(a.status)))
	switch {
	case success && errors.As(a.unread, new(content.TooLarge)):
		failed.Category, failed.Applied = failure.TooLarge, a.status/100 == 2
		failed.Message = fmt.Sprintf("%s, but %v", heading, a.unread)
	case success:
		broken := diagnose.Unanswered(ctx, heading+", but its body could not be read", a.unread, true)
		failed.Category, failed.Message, failed.Brief = broken.Category, broken.Message, broken.Brief
	case a.classified != "":
		failed.Message = e.quote(heading+" (classified as "+a.classified+")", a)
	case a.note != "":
		failed.Message = e.quote(heading+" ("+a.note+")", a)
	default:
		failed.Message = e.quote(heading, a)
	}
	return nil, failed
}

func (e *exchange) failureOf(a *answer) *action.Failure {
	failed := &action.Failure{Category: diagnose.OfStatus(a.status), Status: a.status, Refused: diagnose.Refuses(a.status)}
	switch {
	case a.status == http.StatusConflict && e.request.EarlierDoubt && e.request.Mode.SendsKey() && !e.request.Check:
		// The service may still be working on the earlier attempt, so this one settles nothing.
		failed.Category, failed.Refused = failure.Unavailable, false
	case diagnose.IsRateLimit(a.status, a.header):
		failed.Category = failure.RateLimited
	}
	if a.classified != "" && a.classified != workflow.Success {
		failed.Category = failure.Category(a.classified)
	}
	// Only a rule gives a 303 these categories, and so says that the write was turned away.
	if a.status == http.StatusSeeOther && (failed.Category == failure.Auth || failed.Category == failure.Rejected) {
		failed.Refused = true
	}
	wait := diagnose.RetryAfter
	if failed.Category == failure.RateLimited {
		wait = diagnose.UntilReset
	}
	failed.RetryAfter = wait(a.header, e.node.clock.Now())
	return failed
}
