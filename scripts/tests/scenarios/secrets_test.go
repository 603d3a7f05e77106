package scenarios

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/functions/actions/httpaction"
	"github.com/reprise/reprise/scripts/internal/sandbox"
	"github.com/reprise/reprise/shared/failure/refusal"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/ledger/table"
)

// journal is a store that remembers all that was ever written to it.
type journal struct {
	table.Store
	lock    sync.Mutex
	written bytes.Buffer
}

func (j *journal) note(data []byte) {
	j.lock.Lock()
	defer j.lock.Unlock()
	j.written.Write(data)
}

func (j *journal) Write(ctx context.Context, writes ...table.Write) error {
	for _, write := range writes {
		j.note(write.Row.Data)
	}
	return j.Store.Write(ctx, writes...)
}

func (j *journal) PutBlob(ctx context.Context, name string, data []byte) error {
	j.note(data)
	return j.Store.PutBlob(ctx, name, data)
}

// openHiding is open with the secret PIN. Its test fails if a text that begins with "hush-" is ever stored.
func openHiding(t *testing.T, main string, others ...string) *world {
	t.Helper()
	store := &journal{Store: inmemory.New()}
	w := openWith(t, sandbox.Config{Store: store}, main, others...)
	w.secrets["PIN"] = "hush-pin-4711"
	t.Cleanup(func() {
		if before, after, found := strings.Cut(store.written.String(), "hush-"); found {
			t.Errorf("a secret was stored in the clear: %shush-%.60s", before[max(len(before)-120, 0):], after)
		}
	})
	return w
}

// echo is a step whose answer holds the secret.
const echo = `{id: echo, GET(echo, headers: {x-pin: "${{ secrets.PIN }}"})}`

func (w *world) echoes() {
	w.script("echo", body(map[string]any{"next": "page?pin=hush-pin-4711", "links": []any{"a/hush-pin-4711"}, "n": 1}))
}

func TestALaterActionGetsTheRealValueOfASecretInAnOutput(t *testing.T) {
	use := func(source string) string { return `{id: use, POST(use, body: ["${{ ` + source + ` }}"])}` }
	const next = "steps.echo.output.body.next"
	for way, steps := range map[string]string{
		"directly":       use(next),
		"computed":       `{id: use, http: {method: POST, url: UP/use, body: ["${{ trim(` + next + `) }}"]}}`,
		"set":            `{id: keep, set: {a: "${{ steps.echo.output.body }}"}}, ` + use("steps.keep.output.a.next"),
		"item":           `{id: each, foreach: {items: ["${{ ` + next + ` }}"], steps: [` + use("item") + `]}}`,
		"results":        `{id: each, foreach: {items: [1], steps: [{id: keep, set: "${{ ` + next + ` }}"}]}}, ` + use("steps.each.output.results[0].output"),
		"parallel":       `{id: both, parallel: [{steps: [{id: keep, set: "${{ ` + next + ` }}"}]}]}, ` + use("steps.both.output[0]"),
		"edge":           `{id: no, fail: no, on_failure: {output: "${{ ` + next + ` }}"}}, ` + use("steps.no.output"),
		"call's input":   `{id: sub, call: {workflow: user, input: {a: "${{ ` + next + ` }}"}}}`,
		"call's output":  `{id: sub, call: {workflow: giver}}, ` + use("steps.sub.output.body.next"),
		"memory":         `{id: put, memory: {op: set, key: k, value: "${{ ` + next + ` }}"}}, {id: get, memory: {op: get, key: k}}, ` + use("steps.get.output.value"),
		"made in memory": `{id: put, memory: {op: set, key: k, value: "page?pin=${{ secrets.PIN }}"}}, {id: get, memory: {op: get, key: k}}, ` + use("steps.get.output.value"),
	} {
		t.Run(way, func(t *testing.T) {
			w := openHiding(t, `{on_error: alert, steps: [`+echo+`, `+steps+`]}`, "alert", alert, "giver", `steps: [`+echo+`]`,
				"user", `{input: {properties: {a: {type: string, minLength: 20}}}, steps: [`+use("input.a")+`]}`)
			w.echoes()
			w.script("use", func(r request) any { return httpaction.Canned{Status: 400, Body: "no " + r.body} }, func(r request) any { return body(r.body) })
			id := w.run("failed", "").ID
			w.replay(id, "succeeded", fromFailure)
			w.same(w.bodies("use"), `[["page?pin=hush-pin-4711"], ["page?pin=hush-pin-4711"]]`)
			w.says(string(w.steps(id)["echo"].Output), `"page?pin=[secret]"`)
		})
	}
}

func TestOutsideAnActionASecretIsOnlyPassedOnWhole(t *testing.T) {
	for _, step := range []string{
		`set: "${{ upper(NEXT) }}"`, `set: "${{ len(NEXT) }}"`, `set: "a ${{ NEXT }}"`, `set: "${{ NEXT + 'a' }}"`, `set: "${{ NEXT[0:3] }}"`,
		`set: "${{ toJSON(steps.echo.output.body) }}"`, `set: "${{ join(steps.echo.output.body.links, ',') }}"`,
		`if: "${{ NEXT contains 'pin' }}", set: 1`, `if: "${{ NEXT == 'page' }}", set: 1`, `call: {workflow: child, input: "a ${{ NEXT }}"}`,
	} {
		t.Run(step, func(t *testing.T) {
			w := openHiding(t, `steps: [`+echo+`, {id: a, `+strings.ReplaceAll(step, "NEXT", "steps.echo.output.body.next")+`}]`, "child", `steps: [{id: a, set: 1}]`)
			w.echoes()
			w.same(w.run("failed", "").Error.Category, "expression")
		})
	}
	w := openHiding(t, `steps: [`+echo+`, {id: a, if: "${{ steps.echo.output.body.next != nil }}",
  set: ["${{ steps.echo.output.body.n + 1 }}", "${{ steps.echo.output.body.next ?? 0 }}", "${{ len(steps.echo.output.body.links) }}"]}]`)
	w.echoes()
	w.same(w.run("succeeded", "").Output, `[2, "page?pin=[secret]", 1]`)
}

func TestWhatPeopleReadStaysMasked(t *testing.T) {
	const all = `${{ steps.echo.output.body.next }} ${{ secrets.PIN }} ${{ steps.login.output.body.token }} ${{ upper(secrets.PIN) }}`
	w := openHiding(t, `
steps:
  - `+echo+`
  - {id: login, sensitive: true, GET(login)}
  - {id: say, log: "at ${{ steps.echo.output.body.next }}"}
  - {id: chat, slack: {webhook: UP/chat, text: "`+all+`"}}
  - {id: mail, email: {from: a@example.com, to: b@example.com, subject: "`+all+`", text: "`+all+`", html: "`+all+`"}}
  - {id: keep, dead_letter: {reason: "`+all+`", data: ["`+all+`", "${{ steps.login.output }}", "${{ steps.echo.output }}"]}}
  - {id: each, foreach: {items: "${{ steps.echo.output.body.links }}", policy: continue, steps: [{id: no, fail: "at ${{ item }}"}]}}
  - {id: stop, fail: "at ${{ steps.echo.output.body.next }}"}`)
	w.echoes()
	w.script("login", body(map[string]any{"token": "hush-token"}))
	w.same(w.run("failed", "").Error.Message, "at page?pin=[secret]")
	const masked = `"page?pin=[secret] [secret] [secret] [secret]"`
	w.same(w.bodies("chat"), `[{"text": `+masked+`}]`)
	w.same(w.bodies("mail"), `[{"from": "a@example.com", "to": "b@example.com", "subject": `+masked+`, "text": `+masked+`, "html": `+masked+`}]`)
}

func TestCookiesAndCredentialHeadersAreSecrets(t *testing.T) {
	w := openHiding(t, `
steps:
  - {id: login, POST(login)}
  - {id: jar, set: "${{ steps.login.output.cookies }}"}
  - {id: use, POST(use, headers: {Cookie: "sid=${{ steps.jar.output.sid }}; lang=${{ steps.jar.output.lang }}", authorization: "Bearer ${{ 'hu' + 'sh-bearer' }}"})}`)
	w.script("login", httpaction.Canned{Repeated: http.Header{"Set-Cookie": {"sid=hush-session; Path=/", "lang=en"}}, Body: map[string]any{"sid": "hush-session", "lang": "en"}})
	mirror := func(status int) any {
		return func(r request) any {
			return httpaction.Canned{Status: status, Body: []any{r.header.Get("Cookie"), r.header.Get("Authorization"), "hush-bearer", "en"}}
		}
	}
	w.script("use", mirror(400), mirror(200))
	id := w.run("failed", "").ID
	w.replay(id, "succeeded", fromFailure)
	w.same(list(w.headers("use", "Cookie")[1], w.headers("use", "Authorization")[1]), `["sid=hush-session; lang=en", "Bearer hush-bearer"]`)
	steps := w.steps(id)
	w.says(w.text(steps["login"].Output), `"cookies":{"lang":"[secret]","sid":"[secret]"}`, `"body":{"lang":"en","sid":"[secret]"}`)
	w.says(w.text(steps["use"].Input), `"Cookie":"[secret]"`, `"authorization":"[secret]"`)
	w.says(w.text(steps["use"].Output), `"[secret]","en"]`)
}

func TestASensitiveStepsErrorAndASecretAddressShowNothing(t *testing.T) {
	for _, answer := range []int{400, 500} {
		w := openHiding(t, `steps: [{id: a, sensitive: true, POST(a), idempotency: {check: {url: UP/a}}}]`)
		w.script("a", httpaction.Canned{Status: answer, Body: "hush-body"})
		w.run("failed", "")

		w = openHiding(t, `steps: [{id: a, http: {url: "${{ secrets.HOOK }}"}}]`)
		w.secrets["HOOK"] = "https://me:hush-word@up.example/a/hush-path?sig=hush-query"
		w.script("a", func(r request) any {
			return httpaction.Canned{Status: answer, Body: list(r.url.Path, r.url.RawQuery, r.url.Query().Get("sig"), "hush-word")}
		})
		w.run("failed", "")
	}
}

func TestEditsAndResolutionsAreSealed(t *testing.T) {
	const steps = `{id: a, POST(a, headers: {x-pin: "${{ secrets.PIN }}"}, body: {n: 1})}, {id: b, sensitive: true, POST(b, body: {n: 1})}, ` +
		`{id: c, POST(c, body: ["${{ steps.b.output.body }}"])}`
	for name, text := range nestings(steps) {
		t.Run(name, func(t *testing.T) {
			w := openHiding(t, text.main, "child", text.child)
			w.script("a", 400, func(r request) any { return body(r.header.Get("x-pin") + r.header.Get("Authorization")) })
			w.script("b", 400, lost)
			w.script("c", 400, 200)
			id, at := w.run("failed", "").ID, text.prefix
			w.refused(id, edit(at+"a", `{"headers": {"x-pin": "a \u005bsecret]"}}`), refusal.Invalid, "[secret]")
			w.replay(id, "failed", edit(at+"a", `{"headers": {"x-pin": "hush-new-pin", "Authorization": "Bearer hush-bearer"}}`))
			w.replay(id, "failed", edit(at+"b", `{"body": {"n": "hush-field"}}`))
			w.replay(id, "failed", resolve(at+"b", true, `{"body": "hush-first"}`))
			w.replay(id, "succeeded", resolve(at+"b", true, `{"body": "hush-second"}`))
			w.same(list(w.headers("a", "x-pin")[1], w.bodies("b")[1], w.bodies("c")), `["hush-new-pin", {"n": "hush-field"}, [["hush-first"], ["hush-second"]]]`)
		})
	}
}

func TestAnErrorMasksTheCookiesThatItsResponseSets(t *testing.T) {
	w := openHiding(t, `steps: [{id: a, GET(a)}]`)
	w.script("a", httpaction.Canned{Status: 401, Headers: map[string]string{"Set-Cookie": "sid=hush-session"}, Body: "hush-session has expired"})
	w.says(w.run("failed", "").Error.Message, "[secret] has expired")
}

func TestSecretsPassThroughKeysAndPrompts(t *testing.T) {
	w := openHiding(t, `
steps:
  - `+echo+`
  - id: each
    foreach:
      items: ${{ steps.echo.output.body.links }}
      key: ${{ item }}
      steps:
        - {id: get, http: {url: "UP/get/${{ item }}", query: {q: "${{ item }}"}}}
        - {id: pay, POST(pay, body: "${{ item }}"), idempotency: {key: "${{ item }}"}}
        - {id: seen, memory: {op: add, key: "${{ item }}"}}
  - {id: ask, gate: {prompt: "${{ steps.echo.output.body.next }}"}}`)
	w.echoes()
	id := w.run("waiting", "").ID
	w.same(w.approvals()[0].Prompt, "page?pin=[secret]")
	w.cancel(id)
	w.replay(id, "waiting", fromStart)
	w.same(list(w.seen["get"][1].url.RequestURI(), w.counts("pay")), `["/get/a%2Fhush-pin-4711?q=a%2Fhush-pin-4711", [1]]`)
}

func TestAResolutionMasksTheWorkflowsSecrets(t *testing.T) {
	w := open(t, `steps: [{id: pay, POST(pay, body: "${{ secrets.PIN }}")}]`)
	w.secrets["PIN"] = "hunter22"
	w.script("pay", lost)
	id := w.run("failed", "").ID
	w.same(w.replay(id, "succeeded", resolve("pay", true, `"paid with hunter22"`)).Output, `"paid with [secret]"`)
}
