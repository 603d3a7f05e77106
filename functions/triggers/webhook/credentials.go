package webhook

import (
	"regexp"
	"strings"

	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

// credential finds, by a word in their names, the headers and parameters that prove who the sender is.
var credential = regexp.MustCompile(`authorization|authentication|cookie|signature|hmac|token|secret|passw|credential|jwt|` +
	`(api|access|auth|webhook|functions|subscription|private|shared|signing)[-_]?key|(^|[-_])(auth|sig|sign)$|^key$`)

// address finds the headers in which a proxy repeats the request's address, with any credential in its query.
var address = regexp.MustCompile(`(?i)(original|forwarded|rewrite)-(uri|url|path)$`)

func isCredential(name string) bool {
	name = strings.ToLower(name)
	return credential.MatchString(name) && !strings.Contains(name, "idempotency") // Twilio's I-Twilio-Idempotency-Token is an id.
}

func (d Delivery) headers(hook *workflow.Webhook) map[string]any {
	headers := map[string]any{}
	for name, values := range d.Header {
		if !strings.EqualFold(name, hook.Header) && !isCredential(name) && !address.MatchString(name) {
			headers[strings.ToLower(name)] = strings.Join(values, ", ")
		}
	}
	return headers
}

// seen is what `if` and `dedupe` see of the request besides its body.
func (d Delivery) seen(hook *workflow.Webhook) map[string]any {
	return map[string]any{"headers": d.headers(hook), "query": fieldsOf(d.Query)}
}

// kept is seen as the run keeps it, with the credentials in its query marked as secrets.
func (d Delivery) kept(hook *workflow.Webhook) map[string]any {
	query := fieldsOf(d.Query)
	for name, given := range query {
		if isCredential(name) {
			query[name] = value.Private{Value: given}
		}
	}
	return map[string]any{"headers": d.headers(hook), "query": query}
}
