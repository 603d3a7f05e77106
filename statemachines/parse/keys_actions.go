package parse

import "github.com/reprise/reprise/shared/workflow"

// settingsKeys holds the table of each built-in action.
var settingsKeys = map[workflow.Kind]table{
	workflow.HTTP: httpKeys, workflow.Memory: memoryKeys, workflow.Slack: slackKeys,
	workflow.Email: emailKeys, workflow.Lambda: lambdaKeys, workflow.DeadLetter: deadLetterKeys,
}

var (
	urlKey      = key{"url", textForm, required, "The address. Values after the base address are percent-encoded."}
	queryKey    = key{"query", pairsForm, optional, "Query parameters."}
	headersKey  = key{"headers", pairsForm, optional, "Request headers."}
	classifyKey = key{"classify", oneOrList(mapOf(ruleKeys)), optional, "Rules that judge the response. The first that holds decides."}
)

var httpKeys = table{`"http"`, []key{
	urlKey,
	{"method", withText(wordOf(methods)), optional, "By default, GET."},
	queryKey,
	headersKey,
	{"body", dataForm, optional, "Text is sent as it is, and any other value as JSON."},
	{"form", pairsForm, optional, "Fields to send URL-encoded, in place of a body."},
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
	{"webhook", textForm, required, "The address of an incoming webhook. Keep it in a secret."},
	{"text", textForm, required, "The message. Values written into it are escaped."},
}}

var emailKeys = table{`"email"`, []key{
	{"from", textForm, required, "The sender's address."},
	{"to", textsForm, required, "An address, or a list of them."},
	{"subject", textForm, required, "The subject line."},
	{"text", textForm, required, "The message, as plain text."},
}}

var lambdaKeys = table{`"lambda"`, []key{
	{"function", textForm, required, "The function's name or ARN."},
	{"payload", dataForm, optional, "The event that it receives."},
}}

var deadLetterKeys = table{`"dead_letter"`, []key{
	{"reason", textForm, required, "Why a person should look."},
	{"data", dataForm, optional, "What they need in order to act."},
}}
