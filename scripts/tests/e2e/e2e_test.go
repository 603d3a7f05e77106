package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/functions/triggers/schedule"
	"github.com/reprise/reprise/shared/testtools"
)

func TestOnAWS(t *testing.T) {
	project, shop := writeProject(t), openShop(t)
	d := deploy(t, project, shop.url)
	laptop, _ := serveLocally(t, project, shop.url, t.TempDir())
	run := func(name string, test func(client)) {
		t.Run(name, func(t *testing.T) {
			shop.reset()
			logged, denied := len(d.log.String()), len(d.denied.String())
			t.Cleanup(func() {
				if calls := d.denied.String()[denied:]; calls != "" {
					t.Errorf("calls that the roles do not allow:\n%s", calls)
				}
				if t.Failed() {
					t.Logf("the functions' log:\n%.6000s", d.log.String()[logged:])
				}
			})
			test(client{T: t, url: d.url, signed: true})
		})
	}
	onBoth := func(tell story) func(client) {
		return func(c client) {
			onAWS := tell(c, shop)
			shop.reset()
			if diff := cmp.Diff(tell(client{T: c.T, url: laptop}, shop), onAWS); diff != "" {
				c.Errorf("the histories differ (-laptop +AWS):\n%s", diff)
			}
		}
	}
	run("checkout", onBoth(checkout))
	run("foreach that continues", onBoth(foreachThatContinues))
	run("foreach that fails fast, the handler and a bulk replay", onBoth(foreachThatFailsFastAndTheHandler))
	run("gate", onBoth(gate))
	run("events, rounds and turns", onBoth(eventsAndTurns))
	run("cancel", onBoth(cancel))
	run("labels, incidents, spans and an erasure", d.operating)
	run("parallel, call, switch, wait and Retry-After", onBoth(branches))
	run("files, through a restart", func(c client) {
		relayFiles(c, shop, func() client {
			for _, role := range []string{"flow", "settle", "api"} {
				d.install(c.T, role, role)
			}
			d.install(c.T, "step", "step-on-loopback")
			return c
		})
	})
	run("secrets in a handler's input and in a bulk replay", func(c client) { secretsOutsideSteps(c, shop) })
	run("an outage", func(c client) {
		if outage(c, shop); !strings.Contains(d.log.String(), `"Outages":1,"service":"payments"`) {
			c.Error("the outage left no metric")
		}
	})
	run("a throttled and a crashed function", d.mishapsCostNoAttempt)
	run("a doubled tick", d.doubledTick)
	run("messages and events", d.messagesAndEvents)
	run("queues, topics, buses and buckets", d.awsActions)
	run("a webhook", d.webhook)
	run("a stop in Step Functions", d.stopInStepFunctions)
	run("the shipped step function", d.shippedStepFunction)
	run("the smoke test", d.smokeTest)
	run("logs and metrics", d.logsAndMetrics)
	run("the sweep", d.sweep)
}

func TestFilesOnALaptop(t *testing.T) {
	project, shop, data := writeProject(t), openShop(t), t.TempDir()
	address, stop := serveLocally(t, project, shop.url, data)
	relayFiles(client{T: t, url: address}, shop, func() client {
		stop()
		address, _ = serveLocally(t, project, shop.url, data)
		return client{T: t, url: address}
	})
}

// secretsOutsideSteps has the settle and the replay function use the seal key.
func secretsOutsideSteps(c client, shop *shop) {
	run := c.start("sign-in", `{"token": "t0ps3cret"}`)
	c.await(run, "failed")
	eventually(c.T, "the handler succeeds", func() bool { return c.get("/v1/runs?workflow=note-session").Get("items.0.status").Str == "succeeded" })
	shop.mend()
	c.send(http.StatusAccepted, "POST", "/v1/replays", `{"workflow": "sign-in"}`)
	eventually(c.T, "the bulk replay reaches the run", func() bool { return c.get("/v1/runs/"+run).Get("executions.#").Int() == 2 })
	c.await(run, "succeeded")
}

func (d *deployment) mishapsCostNoAttempt(c client) {
	d.mishaps <- func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Amzn-Errortype", "TooManyRequestsException")
		http.Error(w, `{"message": "Rate Exceeded."}`, http.StatusTooManyRequests)
	}
	d.mishaps <- func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Amz-Function-Error", "Unhandled")
		_, _ = w.Write(encode(fields{"errorType": "Runtime.ExitError", "errorMessage": "Runtime exited with error: signal: killed"}))
	}
	run := c.start("notify-list", `{"customers": ["ada"], "message": "Hello"}`)
	c.await(run, "succeeded")
	c.expect(c.get("/v1/runs/"+run+"/steps/notify[0].send"), "[status,attempts.#]", `["succeeded",1]`)
	if len(d.mishaps) > 0 {
		c.Error("the step function was not hindered")
	}
}

func (d *deployment) doubledTick(c client) {
	for _, rule := range d.stack.All("Scheduler::Schedule") {
		if input := rule.Property("Target.Input").Str; gjson.Get(input, "workflow").Str == "echo" {
			for range 2 {
				d.mustInvoke(c, "schedule", strings.Replace(input, schedule.ScheduledTime, "2027-01-08T06:00:00Z", 1))
			}
		}
	}
	ticked := c.get("/v1/runs?workflow=echo").Get(`items.#(trigger.kind=="schedule")#`)
	c.expect(ticked, "#", "1")
	c.expect(c.await(ticked.Get("0.id").Str, "succeeded"), "output", `"daily"`)
}

func (d *deployment) mustInvoke(c client, role, event string) {
	c.Helper()
	if answer := d.function(role).invoke([]byte(event)); answer.failed {
		c.Fatalf("the %s function failed: %s", role, answer.payload)
	}
}

func (d *deployment) webhook(c client) {
	const body = `{"word": "hooked"}`
	signer, err := webhooks.NewWebhook(secrets["SHOP_HOOK"])
	if err != nil {
		c.Fatal(err)
	}
	now := time.Now()
	signature, _ := signer.Sign("delivery-1", now, []byte(body))
	headers := []string{"Webhook-Id", "delivery-1", "Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10), "Webhook-Signature", signature}
	c.send(http.StatusUnauthorized, "POST", "/hooks/echo", `{"word": "changed"}`, headers...)
	run := c.send(http.StatusAccepted, "POST", "/hooks/echo", body, headers...).Get("id")
	c.expect(c.send(http.StatusOK, "POST", "/hooks/echo", body, headers...), "id", run.Raw)
	c.expect(c.await(run.Str, "succeeded"), "[output,url]", fmt.Sprintf(`["hooked","%s/runs/%s"]`, d.stack.Outputs["RepriseUrl"], run.Str))
}

// stopInStepFunctions ends a machine before its last Task, so that only the status event tells.
func (d *deployment) stopInStepFunctions(c client) {
	run, _ := c.startAtGate("A-3")
	// moto garbles a Task that is stopped while it is being entered.
	eventually(c.T, "the machine waits for its token", func() bool {
		_, history := d.machines.serve("GetExecutionHistory", d.machines.of(run))
		return gjson.GetBytes(history, `events.#(type=="TaskSubmitted")`).Exists()
	})
	if status, answer := d.machines.serve("StopExecution", d.machines.of(run)); status != http.StatusOK {
		c.Fatalf("the stop gave %s", answer)
	}
	eventually(c.T, "the run is cancelled", func() bool { return c.get("/v1/runs/"+run).Get("status").Str == "cancelled" })
}

// shippedStepFunction runs what needs no shop: users' functions, a sealed output, SES and S3.
func (d *deployment) shippedStepFunction(c client) {
	d.install(c.T, "step", "step")
	large := strings.Repeat("x", 400<<10)
	run := c.start("own-services", string(encode(fields{"token": "t0ps3cret", "large": large})))
	link := c.await(run, "succeeded").Get("output.$ref").Str
	c.expect(c.get("/v1/runs/"+run+"/steps"), "items.[0.output,2.attempts.#]", `["[secret]",1]`)
	if got := c.get(link).Str; got != large {
		c.Errorf("%s gave %d bytes", link, len(got))
	}
}

func (d *deployment) smokeTest(c client) {
	newAccount := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(encode(fields{"AccountLimit": fields{"ConcurrentExecutions": 10}}))
	}))
	defer newAccount.Close()
	smoke := func(url string) (string, error) {
		command := exec.Command(filepath.Join(d.binaries, "smoke"), url)
		command.Env = testtools.AWSEnv(newAccount.URL)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	if output, err := smoke(d.url); err != nil || !strings.Contains(output, "ok  the run is in the list of runs\nnote Lambda's concurrency quota is 10. Past") {
		c.Errorf("the smoke test gave %v:\n%s", err, output)
	}
	// The shop answers everybody, as a stack without its authorizers would.
	if output, err := smoke(openShop(c.T).url); err == nil || !strings.Contains(output, "FAIL /v1 refuses") {
		c.Errorf("against an open server the smoke test gave %v:\n%s", err, output)
	}
}

func (d *deployment) logsAndMetrics(c client) {
	d.mustInvoke(c, "settle", `{"job": "sweep"}`)
	c.await(c.start("notify-list", `{"customers": ["bad"], "message": "Hello"}`), "succeeded")
	counted, attempts := map[string]bool{}, 0
	for line := range strings.Lines(d.log.String()) {
		if !gjson.Valid(line) || strings.Contains(line, secrets["PAY"]) {
			c.Errorf("a line is not JSON, or holds a secret: %s", line)
		}
		counted[gjson.Get(line, "_aws.CloudWatchMetrics.0.Metrics.0.Name").Str] = true
		if gjson.Get(line, "[run,step,attempt].#").Int() == 3 {
			attempts++
		}
	}
	if attempts == 0 || !counted["RunsStarted"] || !counted["Sweeps"] || !counted["DeadLetters"] {
		c.Errorf("%d lines name an attempt, and the metrics are %v", attempts, counted)
	}
}

func (d *deployment) sweep(c client) {
	run := c.start("echo", string(encode(fields{"word": strings.Repeat("x", 400<<10)})))
	c.await(run, "succeeded")
	d.install(c.T, "settle", "settle", "REPRISE_RETENTION_SECONDS=1")
	event := gjson.Result{}
	for _, rule := range d.stack.All("Events::Rule") {
		if rule.Property("ScheduleExpression").Str == "rate(1 minute)" {
			event = rule.Property("Targets.0.Input")
		}
	}
	eventually(c.T, "the sweep deletes the run", func() bool {
		d.mustInvoke(c, "settle", event.Str)
		return !strings.Contains(c.get("/v1/runs?workflow=echo").Raw, run)
	})
	c.send(http.StatusNotFound, "GET", "/v1/runs/"+run, "")
}
