package browser

import (
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestSignInThroughAPIGateway(t *testing.T) {
	t.Parallel()
	s, issuer := serveBehindGateway(t)
	s.shop.answer("/reserve", 200, `{"id": "r1", "padding": "`+strings.Repeat("x", 300<<10)+`"}`)
	s.shop.answer("/charge", 400, "")
	run := s.start("checkout", order, "failed")
	s.shop.mend("/charge")

	link := run.URL + "?step=reserve"
	b := openTab(t, link)
	b.click("Let me in")
	b.at(link)
	b.see("header", username)
	b.click("Load 300 KiB")
	b.see("#step", `"id": "r1"`)

	// The access token expires, and is renewed without a word.
	issuer.locked(func() { issuer.now = issuer.now.Add(2 * time.Hour) })
	b.click("Replay from the failure")
	b.see("#run-status", "Succeeded")
	b.click("Executions")
	b.see("#record", "From the failure, by "+username)

	// The refresh token goes too.
	issuer.locked(func() {
		issuer.now = issuer.now.Add(2 * time.Hour)
		clear(issuer.grants)
	})
	b.see("h1", "Your session has ended")
	b.click("Sign in")
	b.click("Let me in")
	b.at(link)

	b.click("Sign out")
	b.at(s.url + "/")
	b.see("h1", "You are signed out")
	b.until("find no token", `() => !JSON.stringify(sessionStorage).includes("access_token")`)
	issuer.locked(func() {
		if issuer.logouts != 1 {
			t.Errorf("the issuer saw %d sign-outs", issuer.logouts)
		}
	})
	b.audit("signed-out")
}

func TestASignInThatGoesWrongSaysWhy(t *testing.T) {
	t.Parallel()
	s, issuer := serveBehindGateway(t)
	answerWith := func(tamper func(url.Values)) { issuer.locked(func() { issuer.tamper = tamper }) }

	answerWith(func(answer url.Values) { answer.Set("state", "another") })
	b := openTab(t, s.url+"/approvals")
	b.click("Let me in")
	b.see("[role=alert]", "not for a sign-in that this tab started")

	answerWith(func(answer url.Values) {
		answer.Del("code")
		answer.Set("error", "access_denied")
	})
	b.click("Sign in")
	b.click("Let me in")
	b.see("[role=alert]", "access_denied")

	answerWith(func(answer url.Values) { issuer.grants[answer.Get("code")].Set("scope", "openid") })
	b.click("Sign in")
	b.click("Let me in")
	b.at(s.url + "/approvals")
	b.see("[role=alert]", "Forbidden")
}

func TestAServerWithATokenAsksForIt(t *testing.T) {
	t.Parallel()
	s := serveWithToken(t, "open-sesame")
	run := s.start("payout", `{}`, "succeeded")
	b := openTab(t, run.URL)
	b.see("h1", "needs its token")
	b.audit("token")
	b.fill("Token", "a guess")
	b.click("Continue")
	b.see("[role=alert]", "did not accept")
	b.fill("Token", " open-sesame ")
	b.click("Continue")
	b.see("#run-status", "Succeeded")
	b.click("Sign out")
	b.see("h1", "needs its token")
}
