package e2e

import (
	"fmt"
	"net/http"
)

// eventsAndTurns has two runs of one key await events in rounds. The first emits to the second, which is queued behind it.
func eventsAndTurns(c client, _ *shop) []string {
	first, second := c.start("in-turns", `{"account": "a", "n": 1}`), c.start("in-turns", `{"account": "a", "n": 2}`)
	c.expect(c.get("/v1/runs/"+second), "[status,ahead]", `["queued",0]`)
	for round, data := range []string{"one", "two"} {
		eventually(c.T, "the round waits", func() bool {
			return c.get("/v1/runs/"+first+"/steps?status=waiting").Get("items.0.path").Str == fmt.Sprintf("both[%d].heard", round)
		})
		for _, status := range []int{http.StatusAccepted, http.StatusOK} {
			c.send(status, "POST", "/v1/events/go", `{"key": 1, "data": "`+data+`"}`, "Idempotency-Key", data)
		}
	}
	c.expect(c.await(first, "succeeded"), "output", `["one","two"]`)
	c.await(second, "waiting")
	c.send(http.StatusAccepted, "POST", "/v1/events/go", `{"key": "2", "data": "three"}`)
	c.expect(c.await(second, "succeeded"), "output", `["from the run before","three"]`)
	return c.history(first)[:1]
}
