package parse

import (
	"github.com/reprise/reprise/shared/limits"
)

var environmentKeys = table{"an environment", []key{
	{"vars", form{schema: schema{Type: "object"}}, optional, "Replaces vars, field by field."},
	{"services", namedOf(form{schema: schema{Type: "object"}}), optional, "Replaces the settings of services, field by field."},
	{"schedules", flagForm, optional, "false turns all schedules off."},
}}

var platformKeys = table{"the platform's settings", []key{
	{"defaults", mapOf(defaultsKeys), optional, "Settings for every action of every workflow."},
	{"on_error", nameForm, optional, "The error handler of workflows that name none."},
	{"vars", form{schema: schema{Type: "object"}}, optional, "Values that expressions read as vars.NAME. REPRISE_VAR_NAME overrides one."},
	{"services", namedOf(mapOf(serviceKeys)), optional, "The HTTP services that steps name. All runs share their pace and their breaker."},
	{"environments", namedOf(mapOf(environmentKeys)), optional, "What differs in each environment, such as prod. --env selects one."},
}}

func workflowKeys(triggerKeys table) table {
	return table{"a workflow", []key{
		{"name", nameForm, optional, "The workflow's name. By default, that of its file."},
		{"description", textForm, optional, "What the workflow is for."},
		{"input", either(form{schema: schema{Type: "object", AnyOf: []schema{keywordsRef}}}, flagForm), optional, "A JSON Schema that a run's input must meet."},
		{"triggers", listOf(mapOf(triggerKeys)), optional, "What starts a run, besides the API."},
		{"defaults", mapOf(defaultsKeys), optional, "Settings for every action of this workflow."},
		{"timeout", durationForm, optional, "How long one execution may take."},
		{"concurrency", mapOf(concurrencyKeys), optional, "Has runs take turns."},
		{"labels", namedOf(textForm), optional, "Values by which to find a run, evaluated as it starts."},
		{"on_error", nameForm, optional, "The workflow to run when an execution of this one fails."},
		{"steps", stepsForm, required, "The steps, which run in order."},
		{"output", dataForm, optional, "The run's output. By default, that of the last step that ran."},
	}}
}

var defaultsKeys = table{`"defaults"`, []key{
	{"retry", mapOf(retryKeys), optional, "When and how often an action is tried again."},
	{"timeout", durationForm, optional, "How long one attempt may take."},
	{"idempotency", wordOf(writeModes), optional, "key says that the services honour idempotency keys. It replaces careful wherever that is the default."},
}}

// stepKeys are the keys of a step besides its node and those that only actions have.
var stepKeys = []key{
	{"id", form{schema: schema{Type: "string", Pattern: idPattern.String(), MaxLength: maxName}}, required, "Names the step. Unique in the workflow."},
	{"description", textForm, optional, "What the step is for."},
	{"if", conditionForm, optional, "When false, the step is skipped."},
	{"on_failure", strict(oneOrList(mapOf(edgeKeys))), optional, "What to do once retries are spent. The first edge that matches is taken."},
	{"with", dataForm, optional, "The input of the node that uses names."},
}

func actionOnlyKeys(idempotencyKeys table) []key {
	return []key{
		{"retry", mapOf(retryKeys), optional, "When and how often this action is tried again."},
		{"timeout", durationForm, optional, "How long one attempt may take."},
		{"idempotency", either(wordOf(modes), mapOf(idempotencyKeys)), optional, "What may be done about an attempt in doubt."},
		{"undoes", textForm, optional, "The id of the action that this one takes back."},
		{"sensitive", flagForm, optional, "Treat the output as a secret."},
	}
}

var ruleKeys = table{`a rule of "classify"`, []key{
	{"if", conditionForm, required, "An expression on response."},
	{"as", wordOf(classifiedAs), required, "success, or the category of the failure."},
}}

var retryKeys = table{`"retry"`, []key{
	{"attempts", wholeFrom(1, limits.Attempts), optional, "How many attempts, the first included."},
	{"retries", wholeFrom(0, limits.Attempts-1), optional, "How many attempts after the first."},
	{"delay", durationForm, optional, "The first wait, in whole seconds."},
	{"multiplier", form{schema: schema{Type: "number", Minimum: new(1)}}, optional, "How much longer each wait is than the last."},
	{"max_delay", durationForm, optional, "The longest wait, in whole seconds."},
	{"jitter", wordOf(jitters), optional, "How waits are spread."},
	{"when", whenOf(retryWords), optional, "The groups, categories and HTTP statuses that are retried."},
}}

func idempotencyKeys(checkKeys table) table {
	return table{`"idempotency"`, []key{
		{"mode", wordOf(modes), optional, "safe: retry. key: retry under the same key. careful: send a key, but hold a doubt. none: send no key, and hold a doubt."},
		{"header", textForm, optional, "The header that carries the key."},
		{"window", durationForm, optional, "How long the service remembers a key."},
		{"key", strict(textForm), optional, "A business key: the step happens once for each value, across runs."},
		{"ttl", durationForm, optional, "How long a business key holds."},
		{"check", mapOf(checkKeys), optional, "A GET that tells whether a write in doubt was applied."},
	}}
}

var edgeKeys = table{"a failure edge", []key{
	{"when", whenOf(edgeWords), optional, "The failures that take this edge."},
	{"steps", listOf(stepForm), optional, "The failure path."},
	{"output", dataForm, optional, "Stands in for the failed step's output."},
	{"then", either(wordOf(endings), textForm), optional, "continue, end, fail, or the id of a later step in the same list."},
}}

var waitKeys = table{`"wait"`, []key{
	{"until", textForm, required, "An RFC 3339 time, such as 2027-01-08T09:00:00Z."},
}}

var caseKeys = table{`a case of "switch"`, []key{
	{"if", conditionForm, optional, "When this case runs. The last case may leave it out."},
	{"steps", stepsForm, required, "The steps of this case."},
}}

var branchKeys = table{`a branch of "parallel"`, []key{
	{"steps", stepsForm, required, "The steps of this branch."},
}}

var foreachKeys = table{`"foreach"`, []key{
	{"items", either(form{schema: schema{Type: "array"}}, expressionForm), required, "The list."},
	{"steps", stepsForm, required, "The steps for each item, which see item and index."},
	{"policy", wordOf(policies), optional, "Whether a failed item stops the rest."},
	{"concurrency", wholeFrom(1, limits.Concurrency), optional, "How many items run at a time."},
	{"key", strict(textForm), optional, "An expression that identifies an item. By default, its value does."},
}}

var repeatKeys = table{`"repeat"`, []key{
	{"steps", stepsForm, required, "The steps of each round, which see index and previous."},
	{"until", conditionForm, required, "Evaluated after each round. When true, the repeat ends."},
	{"every", durationForm, optional, "The wait between rounds."},
	{"max", wholeFrom(1, limits.Rounds), optional, "After this many rounds, the step fails."},
}}

var awaitKeys = table{`"await"`, []key{
	{"event", textForm, required, "The event's name."},
	{"key", textForm, required, "What the event must be about, such as a payment's id."},
	{"timeout", durationForm, optional, "How long to wait."},
	{"lookback", durationForm, optional, "How long before the run's start an event may have come."},
}}

var concurrencyKeys = table{`"concurrency"`, []key{
	{"key", strict(textForm), optional, "An expression on input. Runs with the same value take turns. By default, all do."},
	{"limit", wholeFrom(1, limits.RunsAtOnce), optional, "How many runs with one key are under way at a time."},
	{"overflow", wordOf(overflows), optional, "Whether the other runs wait for their turn, or end at once."},
}}

var gateKeys = table{`"gate"`, []key{
	{"prompt", textForm, optional, "The question that approvers see."},
	{"timeout", durationForm, optional, "How long the gate stays open."},
	{"approvers", textsForm, optional, "Who may decide. By default, anyone who is signed in."},
}}

var callKeys = table{`"call"`, []key{
	{"workflow", nameForm, required, "The workflow to run."},
	{"input", dataForm, optional, "Its input."},
}}
