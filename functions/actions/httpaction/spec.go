package httpaction

import (
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the action. The parser also reads it for a step's `check`, which is a request too.
var Spec = action.Spec{
	Kind: workflow.HTTP, Doc: "Send an HTTP request.", Settings: known,
	ModeOf: modeOf, SendsKey: true,
	Reach: action.Web, New: func(env action.Env) action.Node { return env.HTTP },
}

var known = setting.List{
	{Name: "url", Type: setting.URL, Style: expression.URL, Destination: true,
		Doc: "The address. Values after the base address are percent-encoded."},
	{Name: "service", Type: setting.Text, Doc: "A service of reprise.yaml, which gives the address, the sign-in and the pace."},
	{Name: "path", Type: setting.URL, Style: expression.URL, Doc: "What to add to the service's address. Values in it are percent-encoded."},
	{Name: "method", Type: setting.Text, Words: []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}, Doc: "By default, GET."},
	{Name: "query", Type: setting.Nested, Doc: "Query parameters. Nested values are written with brackets."},
	{Name: "headers", Type: setting.Pairs, Incidental: true, Doc: "Request headers."},
	{Name: "body", Type: setting.Data, Doc: "Text and files are sent as they are, and any other value as JSON."},
	{Name: "form", Type: setting.Nested, Doc: "Fields to send URL-encoded, in place of a body. Nested values are written with brackets."},
	{Name: "multipart", Type: setting.Multipart, Doc: "Fields to upload, in place of a body. Each is a value, or {file, name, type}."},
	{Name: "read", Type: setting.Choice, Words: []string{"file"}, Incidental: true, Doc: "file keeps the response's body as a file, whatever it holds."},
	{Name: "classify", Type: setting.Rules, Doc: "Rules that judge the response. The first that holds decides."},
}

func modeOf(written setting.Written) workflow.Mode {
	if written.IsExpression("method") {
		return workflow.ModeByMethod
	}
	method, _ := written.Literal("method", "an HTTP method")
	return workflow.ModeOfMethod(method, workflow.ModeCareful)
}
