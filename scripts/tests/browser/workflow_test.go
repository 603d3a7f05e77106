package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestTryARetryPolicyAndAHandler(t *testing.T) {
	t.Parallel()
	s := serve(t)
	b := openTab(t, s.url+"/workflows")
	b.click("checkout")
	b.do(chromedp.EmulateViewport(390, 844))
	b.click("charge")
	b.until("see the step's panel on a phone", `() => document.activeElement.innerText === "charge" && document.activeElement.getBoundingClientRect().bottom < innerHeight`)
	b.see("#policy", "attempts 3 this step", "delay 1s the workflow", "multiplier 2 built in", "timeout 20s reprise.yaml")
	b.see(".waits", "Before attempt 2 1 s", "Before attempt 3 2 s")

	b.fill("Try attempts", "12")
	b.see("#policy [role=alert]", "from 1 to 11")
	b.fill("Try attempts", "4")
	b.fill("Try delay", "2h")
	b.see(".waits", "Before attempt 2 2h", "Before attempt 4 2h")
	b.fill("Try delay", "400d")
	b.see("#policy [role=alert]", "Delay must be")
	b.fill("Try delay", "1m30s")
	b.fill("Try max_delay", "10s")
	b.see("#policy", "Before attempt 2 10 s", "Every wait is cut to the max_delay of 10 s")
	b.fill("Try max_delay", "1h")
	b.see(".waits", "Before attempt 2 1m 30s", "Before attempt 4 6m")
	b.see("#policy pre", "retry: attempts: 4 delay: 1m30s")

	// The YAML, pasted into the file, gives the policy that was tried.
	yaml, err := evaluate[string](b.ctx, `() => document.querySelector("#policy pre").textContent`)
	if err != nil {
		t.Fatal(err)
	}
	s.change("checkout.yaml", "retry: {attempts: 3}", strings.ReplaceAll(strings.TrimSpace(yaml), "\n", "\n    "))
	b.see("#policy", "attempts 4 this step", "delay 1m30s this step")

	b.fill("Try when", "[]")
	b.see("#policy", "No failure is retried")

	b.see("#handler", "A failed run starts page-oncall")
	b.choose("Try another", "notify")
	b.see("#handler pre", "on_error: notify")
}

func TestNextTicks(t *testing.T) {
	t.Parallel()
	b := openTab(t, serve(t).url+"/workflows/notify")
	b.see("#triggers", "0 7 29 2 *", "Europe/Berlin", "Feb 29, 20", ", 07:00")
	b.count(`#triggers .facts time[datetime$="-02-29T06:00:00.000Z"]`, 5)
}

func TestStartARun(t *testing.T) {
	t.Parallel()
	s := serve(t)
	b := openTab(t, s.url+"/workflows/checkout")
	b.click("Start a run")
	sample := b.valueOf("Input (JSON)")
	b.fill("Input (JSON)", `{"amount": 1}`)
	b.click("Start the run")
	b.see("dialog [role=alert]", "order")

	b.fill("Input (JSON)", sample)
	b.click("Start the run")
	b.see("#run-status", "Succeeded")
	b.see("#record", "Order A-1042 is on its way")
}

func TestAFileThatFailsToReload(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.write("payout.yaml", "steps: [{id: a, sett: 1}]")
	b := openTab(t, s.url+"/workflows/payout")
	b.see("#reload-errors", "last good version", "payout.yaml:1:", "sett")
	b.see("#step", "transfer")
	s.write("payout.yaml", "steps: [{id: a, set: 1}]")
	b.count("#reload-errors", 0)
}

func TestTriggersOfAWS(t *testing.T) {
	t.Parallel()
	s := newProject(t)
	s.write("intake.yaml", `
triggers:
  - queue: {}
  - event: {pattern: {source: [shop.orders]}}
steps: [{id: a, set: 1}]`)
	s.listen("")
	b := openTab(t, s.url+"/workflows")
	b.see(".tiles li", "intake", "SQS", "EventBridge")
	b.click("intake")
	b.see("#triggers", "SQS The queue that the stack makes", `EventBridge {"source":["shop.orders"]}`)
}
