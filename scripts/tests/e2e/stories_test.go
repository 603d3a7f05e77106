package e2e

import (
	"net/http"
	"slices"
)

// A story uses the API, and returns the history that both engines must leave.
type story func(c client, shop *shop) []string

func checkout(c client, shop *shop) []string {
	run := c.start("checkout", `{"order": 12345678901234567890, "amount": 19.90}`)
	c.expect(c.await(run, "failed"), "error.[step,category,status]", `["ship","unavailable",503]`)
	before := c.history(run)
	shop.mend()
	c.replay(run)
	c.expect(c.await(run, "succeeded"), "output.order", "12345678901234567890")
	c.expect(c.get("/v1/runs/"+run+"/steps/charge"), "attempts.#.error.category", `["timeout"]`)
	if requests, charges := shop.books("/charge"); requests != 2 || charges != 1 {
		c.Errorf("the shop got %d requests for payment and charged %d times", requests, charges)
	}
	return append(before, c.history(run)...)
}

func foreachThatContinues(c client, shop *shop) []string {
	run := c.start("notify-list", `{"customers": ["ada", "bad", "cy"], "message": "<Sale>"}`)
	c.expect(c.await(run, "succeeded"), "output.[sent,failed]", "[2,1]")
	c.awaitLetters(run, `["notify[1].send"]`)
	before := c.history(run)
	shop.mend()
	c.replay(run)
	c.expect(c.await(run, "succeeded"), "output.[sent,failed]", "[3,0]")
	c.awaitLetters(run, "[]")
	if requests, _ := shop.books("/notify"); requests != 4 {
		c.Errorf("three items and a replay of one took %d requests", requests)
	}
	return append(before, c.history(run)...)
}

func foreachThatFailsFastAndTheHandler(c client, shop *shop) []string {
	run := c.start("notify-or-stop", `{"customers": ["ada", "bad", "cy"]}`)
	c.expect(c.await(run, "failed"), "error.step", `"notify[1].send"`)
	c.expect(c.get("/v1/runs/"+run+"/steps/notify"), "output.[succeeded,failed,cancelled]", "[1,1,1]")
	var handler string
	eventually(c.T, "the handler starts", func() bool {
		handler = c.get("/v1/runs/" + run).Get("executions.0.handler_run").Str
		return handler != "" && len(c.get("/v1/runs?workflow=file-for-review").Get("items").Array()) > 0
	})
	c.await(handler, "succeeded")
	c.expect(c.get("/v1/dead-letters?run="+run), "items.#.reason", `["notify-or-stop failed at notify[1].send"]`)
	before := c.history(run)

	shop.mend()
	c.send(http.StatusAccepted, "POST", "/v1/replays", `{"workflow": "notify-or-stop"}`)
	eventually(c.T, "the bulk replay reaches the run", func() bool { return c.get("/v1/runs/"+run).Get("executions.#").Int() == 2 })
	c.await(run, "succeeded")
	c.awaitLetters(run, "[]")
	c.expect(c.get("/v1/runs?workflow=file-for-review"), "items.#.trigger.run", `["`+run+`"]`)
	return slices.Concat(before, c.history(run), c.history(handler)[1:])
}

func gate(c client, _ *shop) []string {
	run, approval := c.startAtGate("A-1")
	c.send(http.StatusOK, "POST", approval, `{"approve": true, "comment": "Fine"}`)
	c.send(http.StatusConflict, "POST", approval, `{"approve": false}`)
	c.expect(c.await(run, "succeeded"), "output.approved_by", c.get("/v1/me").Get("name").Raw)
	return c.history(run)
}

func cancel(c client, shop *shop) []string {
	run, approval := c.startAtGate("A-2")
	c.send(http.StatusOK, "POST", "/v1/runs/"+run+"/cancel", "")
	c.send(http.StatusConflict, "POST", approval, `{"approve": true}`)
	c.await(run, "cancelled")
	if requests, _ := shop.books("/refund"); requests > 0 {
		c.Error("a cancelled run paid")
	}
	return c.history(run)
}

func branches(c client, _ *shop) []string {
	run := c.start("branches", `{"word": "hello"}`)
	c.expect(c.await(run, "succeeded"), "output", `["hello","Bearer [secret]","fallback"]`)
	attempts := c.get("/v1/runs/" + run + "/steps/busy").Get("attempts")
	if waited := attempts.Get("1.started_at").Time().Sub(attempts.Get("0.ended_at").Time()); waited.Seconds() < 2.99 {
		c.Errorf("asked for 3 s, the retry came after %s", waited)
	}
	return c.history(run)
}

func (c client) startAtGate(order string) (run, approval string) {
	c.Helper()
	run = c.start("refund", `{"order": "`+order+`", "amount": 5}`)
	c.await(run, "waiting")
	return run, "/v1/approvals/" + c.get("/v1/runs/"+run+"/steps/ask").Get("approval").Str
}

// awaitLetters waits until the run's open dead letters are of these steps. They close after the run does.
func (c client) awaitLetters(run, steps string) {
	c.Helper()
	eventually(c.T, "the dead letters are "+steps, func() bool { return c.get("/v1/dead-letters?run="+run).Get("items.#.step").Raw == steps })
}
