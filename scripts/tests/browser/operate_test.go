package browser

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/reprise/reprise/shared/view"
)

// serveOrders adds a service, and workflows with labels, to the project.
func serveOrders(t *testing.T) *server {
	t.Helper()
	s := newProject(t)
	s.write("reprise.yaml", fmt.Sprintf(`
vars: {SHOP: %[1]q}
services:
  shop: {url: %[1]q, retry: {attempts: 1}, breaker: {failures: 2, probe: 1h}}
  tax: {url: %[1]q}`, s.shop.URL))
	s.write("orders.yaml", `
labels: {order: "${{ input.order }}"}
steps:
  - {id: fetch, http: {service: shop, path: "/orders/${{ input.order }}"}}
output: ${{ int(input.total ?? 1) }}`)
	s.write("audit.yaml", `
labels: {order: "${{ input.order }}"}
steps:
  - {id: keep, dead_letter: {reason: "Look at ${{ input.order }}"}}`)
	s.listen("")
	return s
}

func listOf[T any](s *server, route string) []T {
	s.t.Helper()
	var page view.Page[T]
	if err := json.Unmarshal(s.call("GET", route, ""), &page); err != nil {
		s.t.Fatal(err)
	}
	return page.Items
}

func (s *server) approvals() []view.Approval { return listOf[view.Approval](s, "/v1/approvals") }

// startMany starts runs side by side, and waits until none of the workflow's is running.
func (s *server) startMany(count int, workflow, input string) {
	s.t.Helper()
	for range count {
		s.call("POST", "/v1/workflows/"+workflow+"/runs", input)
	}
	s.await("the runs of "+workflow, func() bool {
		return len(listOf[view.Run](s, "/v1/runs?limit=1&status=running&workflow="+workflow)) == 0
	})
}

// takeShopDown fails two runs, which opens the breaker, and parks a third.
func (s *server) takeShopDown() {
	s.t.Helper()
	s.shop.answer("/orders/down", 503, `{"error": "down for maintenance"}`)
	s.startMany(1, "orders", `{"order": "down"}`)
	s.startMany(1, "orders", `{"order": "down"}`)
	s.start("orders", `{"order": "parked"}`, "waiting")
}

func TestIncidentsCountEveryRunAndBackKeepsThePlace(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	s.shop.answer("/orders/A-1", 404, "")
	s.startMany(120, "orders", `{"order": "A-1"}`)
	b := openTab(t, s.url)
	b.see(".incident", "120 runs", "orders › fetch", "not_found")
	b.count(".runs tbody tr", 100)

	b.click("Next")
	b.count(".runs tbody tr", 20)
	oldest := listOf[view.Run](s, "/v1/runs?limit=120")[119]
	b.click("orders " + oldest.ID[len(oldest.ID)-8:])
	b.see("#run-status", "Failed")
	b.until("go back", `() => { history.back(); return true }`)
	b.see(".pager", "Page 2")
	b.until("be at the same row", `(id) => {
		const {top} = document.activeElement.getBoundingClientRect();
		return document.activeElement.href?.endsWith(id) && scrollY > 0 && top >= 0 && top < innerHeight;
	}`, oldest.ID)

	b.click("Dismiss orders")
	b.click("Dismiss 120 runs")
	b.see(".notice", "Dismissed 120 runs of orders › fetch")
	b.see("#failures", "Nothing is wrong now")
	b.see(".runs", "dismissed by local")
}

func TestFindARun(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	run := s.start("orders", `{"order": "A&1 <b>"}`, "succeeded")
	s.start("orders", `{"order": "B-2", "note": "ask:Grace"}`, "succeeded")
	b := openTab(t, s.url)
	find := func(text string) {
		b.fill("Find a run", text)
		b.press(kb.Enter)
	}
	b.click("order:A&1 <b>")
	b.at(s.url + "/?label=order%3AA%261+%3Cb%3E")
	b.count(".runs tbody tr", 1)

	find("order:B-2")
	b.at(s.url + "/?label=order%3AB-2")
	b.see(".runs", "order:B-2")
	find("nobody")
	b.see("main", "No run matches")
	find("ask:grace")
	b.at(s.url + "/?q=ask%3Agrace")
	b.see(".runs", "order:B-2")
	find(run.ID)
	b.at(run.URL)
}

func TestStaleRowsAreNotLive(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	s.start("orders", `{"order": "A-1"}`, "succeeded")
	b := openTab(t, s.url)
	b.see(".live", "Live")
	b.until("hold back the answers", `() => {
		const {promise, resolve} = Promise.withResolvers(), real = fetch;
		Object.assign(window, {release: resolve, fetch: (...request) => promise.then(() => real(...request))});
		return true;
	}`)
	b.choose("Status", "Failed")
	b.see(".live", "Loading")
	b.count(".runs", 0)
	b.until("let them through", `() => { release(); return true }`)
	b.choose("Status", "Succeeded")
	b.see(".runs", "orders")

	s.stop()
	b.reload()
	b.see(".live", "Not updating")
	b.see(".runs", "orders")
}

func TestAnOutageAndAPause(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	s.takeShopDown()
	b := openTab(t, s.url)
	b.see("#failures .service", "Down", "shop", "unavailable · 503", "parked")
	b.count("#failures .service", 1)
	b.click("Pause shop")
	b.click("Pause the service")
	b.see("#failures .service", "Paused")

	s.shop.mend("/orders/down")
	b.click("Services")
	b.see(".service", "Up", "tax")
	b.click("Resume shop")
	b.click("Resume the service")
	b.see(".service", "Up", "shop")
	s.await("the parked run", func() bool { return len(listOf[view.Run](s, "/v1/runs?label=order:parked&status=succeeded")) == 1 })
}

func TestPauseAWorkflowAndCancelItsQueue(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	b := openTab(t, s.url+"/workflows/orders")
	b.click("Pause orders")
	b.click("Pause the workflow")
	b.see(".heading", "Paused", "Resume")
	s.startMany(2, "orders", `{"order": "A-1"}`)
	s.start("refund", `{"order": "A-1"}`, "waiting")

	b.click("Runs")
	b.click("are queued")
	b.see(".runs", "Queued")
	b.click("Cancel the open ones")
	b.click("Cancel 2 runs")
	b.see(".notice", "Cancelled 2 runs")
	if len(s.approvals()) != 1 {
		t.Error("a run of another workflow was cancelled")
	}

	s.startMany(1, "orders", `{"order": "A-2"}`)
	b.click("Resume orders")
	b.click("Resume the workflow")
	b.see("#failures", "Nothing is wrong now")
	s.await("the queued run", func() bool { return len(listOf[view.Run](s, "/v1/runs?label=order:A-2&status=succeeded")) == 1 })
}

// TestOperatingPages has 700 runs when it takes pictures.
func TestOperatingPages(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	s.shop.answer("/orders/A-404", 404, `{"error": "there is no such order in the warehouse's books"}`)
	if *screenshots != "" {
		s.startMany(240, "orders", `{"order": "A-404"}`)
		s.startMany(450, "orders", `{"order": "A-1042"}`)
	}
	s.startMany(3, "orders", `{"order": "A-404"}`)
	s.startMany(2, "audit", `{"order": "A-1038"}`)
	s.startMany(1, "orders", `{"order": "A-7", "total": "many"}`)
	s.call("POST", "/v1/replays", `{"workflow": "orders", "per_second": 1000}`)
	s.await("the bulk replay", func() bool { return listOf[view.Bulk](s, "/v1/replays")[0].Status != view.Running })
	s.takeShopDown()
	s.call("POST", "/v1/workflows/audit/pause", "")
	s.start("audit", `{"order": "A-1039"}`, "queued")

	b := openTab(t, s.url)
	for _, page := range []struct{ name, address, text string }{
		{"front", "/", "Wrong now"},
		{"services", "/services", "parked"},
		{"replays", "/replays", "failed again"},
		{"labelled-letters", "/dead-letters", "order:A-1038"},
	} {
		b.visit(s.url + page.address)
		b.see("main", page.text)
		b.audit(page.name)
	}
}
