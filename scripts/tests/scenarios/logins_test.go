package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	login     = `{id: login, sensitive: true, idempotency: safe, POST(login)}`
	withToken = `headers: {Authorization: "Bearer ${{ steps.login.output.body }}"}`
)

// issuesTokens answers each request to the route with a token of its own.
func (w *world) issuesTokens(route string) {
	w.script(route, func(request) any { return body(fmt.Sprint("hush-", route, "-", len(w.seen[route]))) })
}

func TestAReplayLogsInAgain(t *testing.T) {
	const stamp, use = `{id: stamp, set: "${{ uuid() }}"}`, `{id: use, POST(use, body: ["${{ steps.stamp.output }}", "${{ input.n }}"], ` + withToken + `)}`
	texts := nestings(login + `, ` + stamp + `, {id: pay, POST(pay)}, ` + use)
	for name, text := range containers(use, "") {
		if !strings.Contains(name, "call") {
			text.main = strings.Replace(text.main, "[", "["+login+`, `+stamp+`, {id: pay, POST(pay)}, `, 1)
			texts["before "+name] = nesting{text.main, `steps: [{id: a, set: 1}]`, ""}
		}
	}
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			w := openHiding(t, text.main, "child", text.child)
			w.issuesTokens("login")
			w.script("use", 400, 400, 200)
			id := w.run("failed", `{"n": 1}`).ID
			preview := w.preview(id, fromFailure)
			w.same(list(slices.Contains(preview.Run, text.prefix+"login"), slices.Contains(preview.Reuse, text.prefix+"login"), preview.Warnings), `[true, false, []]`)
			w.replay(id, "failed", edit(preview.Run[len(preview.Run)-1], `{"query": {"edited": 1}}`))
			w.replay(id, "succeeded", fromFailure)
			w.same(w.headers("use", "Authorization"), `["Bearer hush-login-1", "Bearer hush-login-2", "Bearer hush-login-3"]`)
			w.same(list(w.counts("pay"), w.seen["use"][2].body == w.seen["use"][0].body, w.seen["use"][2].url.RawQuery), `[[1], true, "edited=1"]`)
		})
	}
}

func TestALoginThatNothingLeftReadsIsReused(t *testing.T) {
	w := openHiding(t, `steps: [`+login+`, {id: use, POST(use, `+withToken+`)}, {id: last, POST(last)}]`)
	w.issuesTokens("login")
	w.script("last", 400, 200)
	w.replay(w.run("failed", "").ID, "succeeded", fromFailure)
	w.same(w.counts("login", "use"), `[1, 1]`)
}

func TestASensitiveWriteIsNeverRenewed(t *testing.T) {
	w := openHiding(t, `steps: [{id: login, sensitive: true, POST(login)}, {id: use, POST(use, `+withToken+`)}]`)
	w.issuesTokens("login")
	w.script("use", 400, 200)
	w.replay(w.run("failed", "").ID, "succeeded", fromFailure)
	w.same(w.headers("use", "Authorization"), `["Bearer hush-login-1", "Bearer hush-login-1"]`)
}

func TestAReplayFromAStepRenewsTheLoginsBeforeIt(t *testing.T) {
	for _, before := range []string{login, `{id: box, parallel: [{steps: [` + login + `]}, {steps: [{id: other, POST(pay)}]}]}`, `{id: box, switch: [{steps: [` + login + `, {id: other, POST(pay)}]}]}`} {
		w := openHiding(t, `steps: [`+before+`, {id: pay, POST(pay)}, {id: use, GET(use, `+withToken+`)}]`)
		w.issuesTokens("login")
		id := w.run("succeeded", "").ID
		paid := w.text(w.counts("pay"))
		w.replay(id, "succeeded", from("use", fromFailure))
		w.same(w.headers("use", "Authorization"), `["Bearer hush-login-1", "Bearer hush-login-2"]`)
		w.same(w.counts("pay"), paid)
	}
}

func TestALoginThatAnotherLoginReadsIsRenewedFirst(t *testing.T) {
	w := openHiding(t, `steps: [`+login+`, {id: role, sensitive: true, GET(role, `+withToken+`)}, {id: use, POST(use, headers: {x-role: "${{ steps.role.output.body }}"})}]`)
	w.issuesTokens("login")
	w.issuesTokens("role")
	w.script("use", 400, 200)
	id := w.run("failed", "").ID
	w.same(w.preview(id, fromFailure).Run, `["login", "role", "use"]`)
	w.replay(id, "succeeded", fromFailure)
	w.same(list(w.headers("role", "Authorization")[1], w.headers("use", "x-role")[1]), `["Bearer hush-login-2", "hush-role-2"]`)
}

func TestALoginThatFailsInAReplayLosesNothing(t *testing.T) {
	w := openHiding(t, `steps: [`+login+`, {id: stamp, set: "${{ uuid() }}"}, {id: pay, POST(pay)}, {id: use, POST(use, body: "${{ steps.stamp.output }}", `+withToken+`)}]`)
	w.script("login", body("hush-one"), 401, body("hush-two"))
	w.script("use", 503, 503, 503, 200)
	id := w.run("failed", "").ID
	w.same(w.replay(id, "failed", fromFailure).Error.Step, "login")
	w.replay(id, "succeeded", fromFailure)
	w.same(list(w.counts("pay"), w.keys("use"), w.headers("use", "Authorization")[3]), `[[1], "aaaa", "Bearer hush-two"]`)
}

func TestALoginIsRenewedForTheItemsThatAReplayRuns(t *testing.T) {
	const use = `{id: use, POST(use, body: "${{ item }}", ` + withToken + `)}`
	const each = `{id: each, foreach: {items: [1, 2, 3], policy: continue, concurrency: 1, steps: [`
	for steps, want := range map[string]string{
		login + `, ` + each + use + `]}}`: `[[2, 4], "Bearer hush-login-2"]`,
		each + login + `, ` + use + `]}}`: `[[4, 4], "Bearer hush-login-4"]`,
	} {
		w := openHiding(t, `steps: [`+steps+`]`)
		w.issuesTokens("login")
		w.script("use", 200, 401, 200)
		w.replay(w.run("succeeded", "").ID, "succeeded", fromFailure)
		w.same(list(w.counts("login", "use"), w.headers("use", "Authorization")[3]), want)
	}
}
