package parse

import "github.com/reprise/reprise/shared/workflow"

// settingsKeys holds the table of each built-in action.
var settingsKeys = map[workflow.Kind]table{
	workflow.HTTP: httpKeys, workflow.Memory: memoryKeys, workflow.Slack: slackKeys,
	workflow.Email: emailKeys, workflow.Lambda: lambdaKeys, workflow.DeadLetter: deadLetterKeys,
}

var (
	urlKey      = key{"url", urlForm, required, "The address. Values after the base address are percent-encoded."}
	queryKey    = key{"query", nestedForm, optional, "Query parameters. Nested values are written with brackets."}
	headersKey  = key{"headers", pairsForm, optional, "Request headers."}
	classifyKey = key{"classify", oneOrList(mapOf(ruleKeys)), optional, "Rules that judge the response. The first that holds decides."}
)

var httpKeys = table{`"http"`, []key{
	urlKey,
	{"method", withText(wordOf(methods)), optional, "By default, GET."},
	queryKey,
	headersKey,
	{"body", dataForm, optional, "Text and files are sent as they are, and any other value as JSON."},
	{"form", nestedForm, optional, "Fields to send URL-encoded, in place of a body. Nested values are written with brackets."},
	{"multipart", multipartForm, optional, "Fields to upload, in place of a body. Each is a value, or {file, name, type}."},
	{"read", readForm, optional, "file keeps the response's body as a file, whatever it holds."},
	classifyKey,
}}

var checkKeys = table{`"check"`, []key{
	urlKey,
	{"method", withText(wordOf(methods[:1])), optional, "Always GET."},
	queryKey,
	headersKey,
	classifyKey,
}}

var ruleKeys = table{`a rule of "classify"`, []key{
	{"if", conditionForm, required, "An expression on response."},
	{"as", wordOf(verdicts), required, "success, or the category of the failure."},
}}

var memoryKeys = table{`"memory"`, []key{
	{"op", withText(wordOf(memoryOps)), required, "add stores the value only if the key is absent."},
	{"key", textForm, required, "The name of the value."},
	{"value", dataForm, optional, "What set or add stores."},
	{"ttl", form{schema: either(durationForm, expressionForm).schema, read: (*reader).durationSetting}, optional, "How long the value is kept. By default, for good."},
}}

var slackKeys = table{`"slack"`, []key{
	{"webhook", urlForm, required, "The address of an incoming webhook. Keep it in a secret."},
	{"text", textForm, required, "The message. Values written into it are escaped."},
}}

var emailKeys = table{`"email"`, []key{
	{"from", addressForm, required, "The sender: an address, or {name, address}."},
	{"to", addressesForm, required, "An address, {name, address}, or a list of these."},
	{"cc", addressesForm, optional, "Who gets a copy."},
	{"bcc", addressesForm, optional, "Who gets a copy that the others are not told of."},
	{"reply_to", addressesForm, optional, "Where answers go."},
	{"subject", textForm, required, "The subject line."},
	{"text", textForm, optional, "The message, as plain text. Give text, html or both."},
	{"html", textForm, optional, "The message, as HTML. Values written into it are escaped."},
	{"attachments", attachmentsForm, optional, "A list of {file, name}."},
}}

var lambdaKeys = table{`"lambda"`, []key{
	{"function", textForm, required, "The function's name or ARN."},
	{"payload", dataForm, optional, "The event that it receives."},
}}

var deadLetterKeys = table{`"dead_letter"`, []key{
	{"reason", textForm, required, "Why a person should look."},
	{"data", dataForm, optional, "What they need in order to act."},
}}
