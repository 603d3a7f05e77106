package api

import (
	"encoding/json"
	"net/http"

	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/view"
)

// route is one operation: the mux and the OpenAPI document are both made from these.
type route struct {
	// pattern is a method and a path.
	pattern string
	id      string
	summary string
	// params and headers name the route's entries of parameters. Under /v1, no other query parameter is taken.
	params, headers []string
	// body and the values of answers are there for their types; a nil answer has no body.
	body    any
	answers answers
	// refuses leaves out 422, which any route with a query or a body can answer.
	refuses []int
	serve   func(*server, *call) error
}

type answers map[int]any

func ok(shape any) answers { return answers{http.StatusOK: shape} }

var (
	anyJSON    = json.RawMessage(nil)
	wholeValue = answers{http.StatusOK: anyJSON, http.StatusTemporaryRedirect: nil}
	started    = answers{http.StatusAccepted: view.Run{}, http.StatusOK: view.Run{}}
	delivered  = answers{http.StatusAccepted: view.Receipt{}, http.StatusOK: view.Receipt{}, http.StatusNoContent: nil}
)

func paged(filters ...string) []string { return append(filters, "limit", "cursor") }

func routes() []route {
	return []route{
		{pattern: "GET /v1/workflows", id: "listWorkflows", summary: "List the workflows", params: paged(),
			answers: ok(view.Page[view.WorkflowSummary]{}), serve: (*server).listWorkflows},
		{pattern: "GET /v1/workflows/{name}", id: "getWorkflow", summary: "Show a workflow's definition", params: []string{"version"},
			answers: ok(view.Workflow{}), refuses: []int{404}, serve: (*server).getWorkflow},
		{pattern: "GET /v1/workflows/{name}/steps/{step}/retry", id: "tryRetryPolicy", summary: "Show an action's retry policy and waits, with other settings",
			params: triedSettings, answers: ok(view.Retry{}), refuses: []int{404}, serve: (*server).tryRetry},
		{pattern: "POST /v1/workflows/{name}/runs", id: "startRun", summary: "Start a run with the body as its input", params: []string{"wait"}, headers: []string{"Idempotency-Key"},
			body: anyJSON, answers: started, refuses: []int{400, 404, 413}, serve: (*server).startRun},
		{pattern: "POST /v1/workflows/{name}/pause", id: "pauseWorkflow", summary: "Make a workflow's new runs queue",
			answers: ok(view.Pause{}), refuses: []int{404}, serve: (*server).pauseWorkflow},
		{pattern: "POST /v1/workflows/{name}/resume", id: "resumeWorkflow", summary: "End a workflow's pause, and start its queued runs",
			answers: ok(view.Pause{}), refuses: []int{404}, serve: (*server).resumeWorkflow},
		{pattern: "GET /v1/reload-errors", id: "listReloadErrors", summary: "List the faults that keep changed files from being loaded",
			answers: ok(view.Page[view.ReloadError]{}), serve: (*server).listReloadErrors},
		{pattern: "POST /v1/events/{name}", id: "emitEvent", summary: "Send an event to the runs that await it", headers: []string{"Idempotency-Key"},
			body: view.Event{}, answers: answers{http.StatusAccepted: view.Emitted{}, http.StatusOK: view.Emitted{}}, refuses: []int{400, 413}, serve: (*server).emit},
		{pattern: "POST /hooks/{name}", id: "deliverWebhook", summary: "Start a run from a signed webhook", params: []string{"wait"},
			body: anyJSON, answers: delivered, refuses: []int{400, 401, 404, 413}, serve: (*server).deliverWebhook},

		{pattern: "GET /v1/runs", id: "listRuns", summary: "List runs, newest first", params: paged("workflow", "status", "since", "until", "label", "q"),
			answers: ok(view.Page[view.Run]{}), serve: (*server).listRuns},
		{pattern: "GET /v1/runs/{id}", id: "getRun", summary: "Show a run", params: []string{"wait"},
			answers: ok(view.Run{}), refuses: []int{404}, serve: (*server).getRun},
		{pattern: "GET /v1/runs/{id}/input", id: "getRunInput", summary: "Fetch a run's whole input",
			answers: wholeValue, refuses: []int{404}, serve: runValue(func(r *ledger.Run) ledger.Value { return r.Input })},
		{pattern: "GET /v1/runs/{id}/output", id: "getRunOutput", summary: "Fetch a run's whole output",
			answers: wholeValue, refuses: []int{404}, serve: runValue(func(r *ledger.Run) ledger.Value { return r.Output })},
		{pattern: "GET /v1/runs/{id}/trigger", id: "getRunTrigger", summary: "Fetch the headers and query, or the group, that came with a run's start",
			answers: wholeValue, refuses: []int{404}, serve: runValue(func(r *ledger.Run) ledger.Value { return r.Trigger.Delivery })},
		{pattern: "GET /v1/runs/{id}/steps", id: "listSteps", summary: "List a run's steps in order", params: paged("status", "scope", "foreach", "items"),
			answers: ok(view.Page[view.Step]{}), refuses: []int{404}, serve: (*server).listSteps},
		{pattern: "GET /v1/runs/{id}/steps/{path}", id: "getStep", summary: "Show one step",
			answers: ok(view.Step{}), refuses: []int{404}, serve: (*server).getStep},
		{pattern: "GET /v1/runs/{id}/steps/{path}/input", id: "getStepInput", summary: "Fetch a step's whole input",
			answers: wholeValue, refuses: []int{404}, serve: stepValue(func(s *ledger.Step) ledger.Value { return s.Input })},
		{pattern: "GET /v1/runs/{id}/steps/{path}/output", id: "getStepOutput", summary: "Fetch a step's whole output",
			answers: wholeValue, refuses: []int{404}, serve: stepValue(func(s *ledger.Step) ledger.Value { return s.Output })},
		{pattern: "GET /v1/runs/{id}/files/{name}", id: "getFile", summary: "Download a file that one of a run's values holds",
			answers: answers{http.StatusOK: download{}, http.StatusTemporaryRedirect: nil}, refuses: []int{404}, serve: (*server).getFile},
		{pattern: "GET /v1/runs/{id}/log", id: "listLog", summary: "List a run's log, oldest first", params: paged("scope", "foreach"),
			answers: ok(view.Page[view.LogLine]{}), refuses: []int{404}, serve: (*server).listLog},
		{pattern: "POST /v1/runs/{id}/cancel", id: "cancelRun", summary: "Cancel a run",
			answers: ok(view.Run{}), refuses: []int{404, 409}, serve: (*server).cancelRun},
		{pattern: "POST /v1/cancellations", id: "cancelRuns", summary: "Cancel the open runs that match, or preview that",
			body: view.CancellationRequest{}, answers: ok(view.Cancellation{}), refuses: []int{400}, serve: (*server).cancelRuns},
		{pattern: "DELETE /v1/runs/{id}", id: "eraseRun", summary: "Erase a run, with its called runs and its handlers' runs",
			answers: answers{http.StatusNoContent: nil}, refuses: []int{404, 409}, serve: (*server).eraseRun},
		{pattern: "POST /v1/runs/{id}/dismiss", id: "dismissRun", summary: "Take a failed run out of its incident",
			answers: ok(view.Run{}), refuses: []int{404, 409}, serve: (*server).dismissRun},
		{pattern: "GET /v1/incidents", id: "listIncidents", summary: "Group the failed runs by workflow, step and category", params: paged(),
			answers: ok(view.Page[view.Incident]{}), serve: (*server).listIncidents},
		{pattern: "POST /v1/incidents/dismiss", id: "dismissIncident", summary: "Dismiss the runs of an incident",
			body: view.DismissRequest{}, answers: ok(view.Dismissed{}), refuses: []int{400}, serve: (*server).dismissIncident},
		{pattern: "POST /v1/runs/{id}/replay", id: "replayRun", summary: "Replay a run, or preview that", params: []string{"wait"},
			body: view.ReplayRequest{}, answers: answers{http.StatusAccepted: view.Run{}, http.StatusOK: view.Preview{}},
			refuses: []int{400, 404, 409, 413}, serve: (*server).replayRun},

		{pattern: "POST /v1/replays", id: "startBulkReplay", summary: "Replay many failed runs at a set rate, or preview that",
			body: view.BulkRequest{}, answers: answers{http.StatusAccepted: view.Bulk{}, http.StatusOK: view.Bulk{}},
			refuses: []int{400}, serve: (*server).startBulk},
		{pattern: "GET /v1/replays", id: "listBulkReplays", summary: "List the bulk replays, newest first", params: paged(),
			answers: ok(view.Page[view.Bulk]{}), serve: (*server).listBulks},
		{pattern: "GET /v1/replays/{id}", id: "getBulkReplay", summary: "Show a bulk replay's progress",
			answers: ok(view.Bulk{}), refuses: []int{404}, serve: (*server).getBulk},
		{pattern: "POST /v1/replays/{id}/cancel", id: "cancelBulkReplay", summary: "Stop a bulk replay from starting more",
			answers: ok(view.Bulk{}), refuses: []int{404}, serve: (*server).cancelBulk},

		{pattern: "GET /v1/approvals", id: "listApprovals", summary: "List the open approvals", params: paged("run"),
			answers: ok(view.Page[view.Approval]{}), serve: (*server).listApprovals},
		{pattern: "POST /v1/approvals/{id}", id: "decideApproval", summary: "Approve or reject",
			body: view.Decision{}, answers: ok(view.Decided{}), refuses: []int{400, 403, 404, 409}, serve: (*server).decide},
		{pattern: "GET /v1/dead-letters", id: "listDeadLetters", summary: "List the open dead letters", params: paged("run", "workflow", "label"),
			answers: ok(view.Page[view.DeadLetter]{}), serve: (*server).listDeadLetters},
		{pattern: "GET /v1/dead-letters/{id}/data", id: "getDeadLetterData", summary: "Fetch a dead letter's whole data",
			answers: wholeValue, refuses: []int{404}, serve: (*server).getDeadLetterData},
		{pattern: "DELETE /v1/dead-letters/{id}", id: "dismissDeadLetter", summary: "Dismiss a dead letter",
			answers: answers{http.StatusNoContent: nil}, refuses: []int{404}, serve: (*server).dismissDeadLetter},

		{pattern: "GET /v1/services", id: "listServices", summary: "List the services, and whether each is up", params: paged(),
			answers: ok(view.Page[view.Service]{}), serve: (*server).listServices},
		{pattern: "POST /v1/services/{name}/pause", id: "pauseService", summary: "Park a service's steps until it is resumed",
			answers: ok(view.Service{}), refuses: []int{404}, serve: (*server).pauseService},
		{pattern: "POST /v1/services/{name}/resume", id: "resumeService", summary: "End a service's pause or outage",
			answers: ok(view.Service{}), refuses: []int{404}, serve: (*server).resumeService},

		{pattern: "GET /v1/memory/{key...}", id: "getMemory", summary: "Show a value of the memory store",
			answers: ok(view.Memory{}), refuses: []int{404}, serve: (*server).getMemory},
		{pattern: "DELETE /v1/memory/{key...}", id: "deleteMemory", summary: "Remove a key from the memory store",
			answers: answers{http.StatusNoContent: nil}, serve: (*server).deleteMemory},
		{pattern: "GET /v1/kinds", id: "listKinds", summary: "List the actions and flow nodes, with their traits",
			answers: ok(view.Kinds{}), serve: (*server).listKinds},
		{pattern: "GET /v1/me", id: "getCaller", summary: "Show the name that goes on the record for this client",
			answers: ok(view.Caller{}), serve: (*server).getCaller},
		{pattern: "GET /healthz", id: "getHealth", summary: "Show that the server is up, and can write its store",
			answers: ok(view.Health{}), serve: (*server).getHealth},
	}
}
