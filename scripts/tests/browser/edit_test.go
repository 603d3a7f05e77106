package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

const shipping = `
steps:
  - {id: hold, http: {method: POST, url: "${{ vars.SHOP }}/hold"}}
  - id: ship
    http: {method: POST, url: "${{ vars.SHOP }}/ship", body: {qty: 100, zip: "0", hold: "${{ steps.hold.output.body.id }}"}}
    on_failure:
      - when: [409]
        steps: [{id: release, undoes: hold, http: {method: POST, url: "${{ vars.SHOP }}/release"}}]
        then: fail`

const shipInput = "JSON of the input of ship"

// openEdited opens the editor of a step that has failed twice, the second time with that status and a qty edited to 1.
func openEdited(t *testing.T, status int) (*server, *tab) {
	t.Helper()
	s := serveMain(t, shipping)
	s.shop.answer("/ship", 400, "")
	run := s.start("main", `{}`, "failed")
	s.shop.answer("/ship", status, "")
	s.call("POST", "/v1/runs/"+run.ID+"/replay?wait=20s", `{"edit": {"ship": {"body": {"qty": 1}}}}`)
	s.shop.mend("/ship")
	b := openTab(t, run.URL)
	b.click("Edit first")
	b.click("Edit the input of ship")
	return s, b
}

func TestAnEditFollowsTheChosenDefinition(t *testing.T) {
	t.Parallel()
	s, b := openEdited(t, 400)
	b.reads(shipInput, `"qty": 1,`)
	b.fill(shipInput, strings.Replace(b.valueOf(shipInput), `"0"`, `"10115"`, 1))
	b.click("Latest")
	b.reads(shipInput, `"qty": 100`, `"zip": "10115"`)
	b.see("dialog", "Edits of earlier replays are gone")
	b.fill(shipInput, strings.Replace(b.valueOf(shipInput), `"qty": 100`, `"qty": 1`, 1))
	b.click("Replay")
	b.see("#run-status", "Succeeded")
	if sent := s.shop.got(t, "/ship", 3)[2].body; sent != `{"hold":"rsv_8c41f2","qty":1,"zip":"10115"}` {
		t.Errorf("the replay sent %s", sent)
	}
}

func TestAnEditAfterAnUndoShowsWhatWillBeSent(t *testing.T) {
	t.Parallel()
	s, b := openEdited(t, 409)
	s.shop.answer("/hold", 200, `{"id": "second"}`)
	b.reads(shipInput, `"qty": 100`, `"hold": "[not known yet]"`)
	shown := b.valueOf(shipInput)
	b.fill(shipInput, strings.Replace(shown, `yet]"`, `yet]!"`, 1))
	b.see("dialog [role=alert]", "would send the text [not known yet] at body.hold")
	b.fill(shipInput, strings.Replace(shown, `"0"`, `"10115"`, 1))
	b.count("dialog .primary:enabled", 1)
	b.photograph("replay-edit")
	b.click("Replay")
	b.see("#run-status", "Succeeded")
	if sent := s.shop.got(t, "/ship", 3)[2].body; sent != `{"hold":"second","qty":100,"zip":"10115"}` {
		t.Errorf("the replay sent %s", sent)
	}
}

func TestKeysNeitherStartAReplayNorDropAnEdit(t *testing.T) {
	t.Parallel()
	s, b := openEdited(t, 400)
	b.reads(shipInput, "zip")
	b.count("dialog .primary:enabled", 1)
	b.until("watch the form", `() => { addEventListener("submit", () => window.submitted = true); return true }`)
	for _, control := range []string{"[type=checkbox]", "[type=radio]:checked"} {
		b.until("focus "+control, `(control) => { all("dialog " + control)[0].focus(); return true }`, control)
		b.press(kb.Enter)
	}
	b.fill(shipInput, strings.Replace(b.valueOf(shipInput), `"0"`, `"10115"`, 1))
	b.until("see that Enter sent nothing", `() => !window.submitted`)

	for range 2 {
		b.press(kb.Escape)
		b.see("dialog", "Discard what you typed?")
		b.press(kb.Escape)
		b.lacks("dialog", "Discard")
	}
	b.reads(shipInput, "10115")
	b.click("Back")
	b.see("dialog", "Discard what you typed?")
	b.press(kb.Tab + kb.Enter)
	b.until("get the focus back", `() => !document.querySelector("dialog") && document.activeElement.innerText === "Edit first"`)
	s.shop.got(t, "/ship", 2)
}

func TestAReplayThatStartsRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.shop.answer("/transfer", 400, "")
	b := openTab(t, s.start("payout", `{}`, "failed").URL)
	b.see("#next", "Replay from the failure")
	// The first replay's answer is lost, and the page learns of each replay only after its preview has.
	b.until("watch for alarms", `() => {
		new MutationObserver(() => window.alarm ||= document.querySelector("[role=alert]")?.innerText).observe(document.body, {childList: true, subtree: true});
		const send = fetch;
		let refused = Promise.resolve(), release = () => {}, replays = 0;
		window.fetch = async (address, options) => {
			if (/runs\/\w+$/.test(address)) await refused;
			const answer = await send(address, options);
			if (answer.status === 409) setTimeout(release, 100);
			if (answer.status !== 202) return answer;
			if (++replays === 1) throw new TypeError("lost");
			refused = new Promise((resolve) => release = resolve);
			return answer;
		};
		return true;
	}`)
	b.click("Replay from the failure")
	b.see("#step", "Attempt 2 bad_request")
	b.see("#run-status", "Failed")
	s.shop.mend("/transfer")
	b.click("Replay from the failure")
	b.see("#run-status", "Succeeded")
	if alarm, err := evaluate[string](b.ctx, `() => window.alarm ?? ""`); err != nil || alarm != "" {
		t.Errorf("the page said %q (%v)", alarm, err)
	}
}
