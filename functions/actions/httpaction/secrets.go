package httpaction

import (
	"net/http"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/shared/secret"
)

// protect makes secrets of the credentials in a request's or a response's headers.
func (e *exchange) protect(header http.Header) {
	if e.request.Protect == nil {
		return
	}
	for name, values := range header {
		if !secret.IsCredential(name) {
			continue
		}
		for _, text := range values {
			for _, part := range secret.InHeader(name, text) {
				e.request.Protect(part)
			}
		}
	}
}

// quote adds the start of the answer's body to a message.
func (e *exchange) quote(message string, a *answer) string {
	// The body of a redirect is a link to its target, which may hold a token.
	if a.header.Get("Location") != "" && a.status/100 == 3 {
		return message
	}
	return diagnose.Quote(e.request, message, a.content.Text)
}
