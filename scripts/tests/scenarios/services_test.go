package scenarios

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/statemachines/interpreter"
)

const (
	callsPay = `steps: [{id: a, http: {service: pay, method: POST, path: /a, body: "${{ input }}"}}]`
	tellsOps = `steps: [{id: tell, POST(alert, body: "${{ input }}")}]`
)

func pay(settings string) string {
	return `services: {pay: {url: "UP/", idempotency: key, retry: {delay: 10s, jitter: none}, ` + settings + `}}`
}

func (w *world) startMany(count int) (ids []string) {
	for i := range count {
		ids = append(ids, w.start(strconv.Itoa(i)))
		w.Clock.Advance(time.Microsecond)
	}
	return ids
}

func (w *world) service() []any {
	status, err := w.Services.Status(w.t.Context(), "pay")
	w.must(err)
	return list(status.State, status.Waiting)
}

func (w *world) pause() {
	_, err := w.Services.Pause(w.t.Context(), "pay")
	w.must(err)
}

func (w *world) resume() {
	_, err := w.Services.Resume(w.t.Context(), "pay")
	w.must(err)
}

func (w *world) alerts() (states []any) {
	for _, text := range w.bodies("alert") {
		states = append(states, gjson.GetBytes(text, "state").Str)
	}
	return states
}

func TestAnOutageParksProbesAndDrainsOldestFirst(t *testing.T) {
	w := open(t, callsPay, "ops", tellsOps, "reprise", "on_error: ops\n"+pay(`breaker: {failures: 2}, on_outage: ops`))
	w.script("a", 503)
	ids := w.startMany(6)
	w.Clock.Advance(100 * time.Second)
	w.same(list(w.service(), w.counts("a"), w.steps(ids[5])["a"].WaitingFor, w.get(ids[5]).Status), `[["down", 6], [5], {"kind": "service", "name": "pay"}, "waiting"]`)

	w.script("a", 200)
	w.Clock.Advance(time.Minute)
	w.same(list(w.service(), w.bodies("a")[5:], w.alerts()), `[["up", 0], [3, 0, 1, 2, 4, 5], ["down", "up"]]`)
	for _, id := range ids {
		w.reach(id, "succeeded")
	}
}

func TestOnlyDifferentStepsInARowTakeAServiceDown(t *testing.T) {
	for name, c := range map[string]struct {
		answers []any
		state   string
	}{
		"in a row":           {[]any{503, lost, 500}, "down"},
		"a success between":  {[]any{503, 503, 200, 503}, "up"},
		"a refusal between":  {[]any{503, 503, 404, 503}, "up"},
		"only rate limiting": {[]any{429, 429, 429}, "up"},
	} {
		w := open(t, callsPay, "reprise", pay(`breaker: {failures: 3}`))
		w.script("a", c.answers...)
		w.startMany(len(c.answers))
		w.same(list(name, w.service()[0]), w.text(list(name, c.state)))
	}
	w := open(t, callsPay, "reprise", pay(`breaker: {failures: 2}`))
	w.script("a", 503)
	w.run("failed", "")
	w.same(w.service(), `["up", 0]`)
}

func TestAStepThatADoubtWouldHoldIsNeverAProbe(t *testing.T) {
	w := open(t, callsPay, "reprise", `services: {pay: {url: "UP/a", breaker: {failures: 1}}}`)
	w.script("a", 503)
	id := w.start("1")
	w.Clock.Advance(5 * time.Minute)
	w.same(list(len(w.seen["a"]), len(w.steps(id)["a"].Attempts), w.seen["a"][1].url.Path), `[11, 1, "/a"]`)
	w.script("a", 404, 200)
	w.reach(id, "succeeded")
}

func TestALongOutageGrowsNeitherAStepNorItsMachine(t *testing.T) {
	transitions := func(outage time.Duration) (total, attempts int) {
		count := func(ref engine.Ref, counts interpreter.Counts) {
			if ref.Machine != task.KeeperMachine {
				total = counts.States + counts.Retries
			}
		}
		w := openWith(t, sandbox.Config{Engine: embedded.Config{OnCounts: count}}, callsPay, "reprise", pay(`breaker: {failures: 1, health: /ping}`))
		w.script("a", 503, 200)
		w.script("ping", 503)
		id := w.start("1")
		w.Clock.Advance(outage)
		w.script("ping", 200)
		w.reach(id, "succeeded")
		return total, len(w.steps(id)["a"].Attempts)
	}
	short, _ := transitions(time.Minute)
	if long, attempts := transitions(5 * time.Hour); long != short || attempts != 2 {
		t.Errorf("a minute takes %d transitions, and five hours %d, with %d attempts", short, long, attempts)
	}

	w := open(t, callsPay, "reprise", pay(`breaker: {failures: 1}`))
	w.script("a", 503)
	id := w.start("1")
	w.Clock.Advance(time.Hour)
	attempts := w.steps(id)["a"].Attempts
	w.same(list(len(attempts), attempts[0].Probe, attempts[len(attempts)-1].Number), `[21, false, 121]`)
}

func TestWhatEndsAParkedStep(t *testing.T) {
	parked := func(main, breaker string) (*world, string) {
		w := open(t, main, "reprise", pay(`breaker: {failures: 1, probe: 1h, `+breaker+`}`))
		w.script("a", 503)
		return w, w.start("1")
	}
	t.Run("max_wait, by its edge", func(t *testing.T) {
		w, id := parked(`steps: [{id: a, http: {service: pay, path: /a}, on_failure: {output: "${{ error.category }}"}}]`, "max_wait: 5m")
		w.same(list(w.reach(id, "succeeded").Output, w.counts("a"), w.service()), `["unavailable", [1], ["down", 0]]`)
	})
	t.Run("a max_wait of 0s, at once", func(t *testing.T) {
		w, id := parked(callsPay, "max_wait: 0s")
		w.reach(id, "failed")
		began := w.Clock.Now()
		w.same(list(w.run("failed", "").Error.Category, w.Clock.Now().Sub(began), w.counts("a")), `["unavailable", 0, [1]]`)
	})
	t.Run("a cancel", func(t *testing.T) {
		w, id := parked(callsPay, "")
		w.reach(id, "waiting")
		w.cancel(id)
		w.same(list(w.statuses(id), w.service()), `["a cancelled", ["down", 0]]`)
	})
	t.Run("the workflow's timeout", func(t *testing.T) {
		w, id := parked("timeout: 10m\n"+callsPay, "")
		w.same(list(w.reach(id, "failed").Error.Category, w.service()), `["timeout", ["down", 0]]`)
	})
	t.Run("the service's removal, until it is declared again", func(t *testing.T) {
		w, id := parked(callsPay, "")
		w.reach(id, "waiting")
		w.Deploy(w.parse().Plans, nil, nil)
		w.must(w.Services.Reconsider(t.Context()))
		w.says(w.reach(id, "failed").Error.Message, `no longer a service named "pay"`)
		w.redefine("reprise", "", "")
		w.script("a", 200)
		w.replay(id, "succeeded", fromFailure)
		w.same(w.keys("a"), "aa")
	})
	t.Run("a reload that mends the address", func(t *testing.T) {
		w, id := parked(callsPay, "")
		w.reach(id, "waiting")
		w.redefine("reprise", `"UP/"`, `"UP/mended"`)
		w.resume()
		w.reach(id, "succeeded")
		w.same(w.counts("a", "mended"), `[1, 1]`)
	})
}

func TestAPauseSendsNothingAndOutlastsMaxWait(t *testing.T) {
	w := open(t, callsPay, "reprise", pay(`breaker: {max_wait: 1m}`))
	w.pause()
	ids := w.startMany(3)
	w.pass(48 * time.Hour)
	w.same(list(w.service(), w.counts("a")), `[["paused", 3], [0]]`)
	w.resume()
	w.reach(ids[2], "succeeded")
	w.same(w.bodies("a"), `[0, 1, 2]`)
}

func TestPaceHoldsAcrossRunsAndSpendsNoAttempt(t *testing.T) {
	w := open(t, callsPay, "reprise", pay(`rate: 6/m, timeout: 1s`))
	ids := w.startMany(4)
	w.reach(ids[3], "succeeded")
	w.same(list(w.gaps("a"), len(w.steps(ids[3])["a"].Attempts)), `[[10, 10, 10], 1]`)

	w = open(t, callsPay, "reprise", pay(`concurrency: 2`))
	w.script("a", slow{10 * time.Second, 200})
	w.startMany(5)
	w.Clock.Advance(9 * time.Second)
	w.same(w.counts("a"), `[2]`)
	w.Clock.Advance(9 * time.Second)
	w.same(w.counts("a"), `[4]`)
	w.Clock.Advance(time.Minute)
	w.same(list(w.bodies("a"), w.service()), `[[0, 1, 2, 3, 4], ["up", 0]]`)
}

func TestRetryAfterHoldsBackEveryStep(t *testing.T) {
	w := open(t, callsPay, "reprise", pay(""))
	w.script("a", httpaction.Canned{Status: 429, Headers: map[string]string{"Retry-After": "120"}}, 200)
	w.startMany(3)
	w.Clock.Advance(119 * time.Second)
	w.same(w.counts("a"), `[1]`)
	w.Clock.Advance(2 * time.Second)
	w.same(w.counts("a"), `[4]`)
}

func TestSettingsComeFromTheStepThenTheServiceThenDefaults(t *testing.T) {
	w := open(t, `
defaults: {retry: {attempts: 4, delay: 99s, multiplier: 3}}
steps: [{id: a, http: {service: pay, method: POST, path: /a, headers: {x-own: step, x-gone: null}}, retry: {attempts: 3}}]`,
		"reprise", pay(`headers: {X-Own: service, X-Gone: service, X-Kept: service}, classify: {if: "${{ response.status == 202 }}", as: unavailable}`))
	w.script("a", 202)
	w.run("failed", "")
	header := w.seen["a"][0].header
	w.same(list(w.gaps("a"), w.keys("a"), header["X-Own"], header["X-Gone"], header["X-Kept"]), `[[10, 30], "aaa", ["step"], null, ["service"]]`)
}

func TestATokenIsSharedRenewedEarlyAndNeverStoredInTheClear(t *testing.T) {
	w := open(t, callsPay, "reprise", pay(`auth: {oauth2: {token_url: "UP/token", client_id: me, client_secret: "${{ secrets.CS }}"}}, breaker: {failures: 1}`))
	w.secrets["CS"] = "client-secret"
	token := func(text string) any { return body(map[string]any{"access_token": text, "expires_in": 3600}) }
	w.script("token", token("token-one"), token("token-two"), 503, token("token-three"))
	w.script("a", func(r request) any { return body(r.header.Get("Authorization")) })
	for _, pause := range []time.Duration{0, 58 * time.Minute, 90 * time.Second, time.Hour} {
		w.Clock.Advance(pause)
		if shown := w.text(w.steps(w.run("succeeded", "").ID)); strings.Contains(shown, "token-") {
			t.Errorf("a token is shown: %s", shown)
		}
	}
	w.same(w.headers("a", "Authorization"), `["Bearer token-one", "Bearer token-one", "Bearer token-two", "Bearer token-three"]`)
	state, err := w.Services.State(t.Context(), "pay")
	w.must(err)
	w.same(state.Outage, "1")
}
