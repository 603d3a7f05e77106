package browser

import "testing"

const lending = `
steps:
  - id: lend
    http: {method: POST, url: "${{ vars.SHOP }}/lend"}
  - id: book
    http: {method: POST, url: "${{ vars.SHOP }}/book", body: {loan: "${{ steps.lend.output?.loan }}"}}
`

// openHeld opens the replay dialog of a run whose first write is held, and mends the service.
func openHeld(t *testing.T) (*server, *tab) {
	t.Helper()
	s := newProject(t)
	s.write("lending.yaml", lending)
	s.listen("")
	s.shop.answer("/lend", 504, "")
	b := openTab(t, s.start("lending", `{}`, "failed").URL)
	s.shop.mend("/lend")
	b.see("#writes", "Held lend")
	b.see("#step", "Write Held", "Mode careful", "Idempotency key")
	b.click("Resolve and replay")
	b.see(".resolver", "idempotency: key")
	b.count("dialog .primary:disabled", 1)
	return s, b
}

func (s *server) sentTwiceUnderOneKey(path string) {
	s.t.Helper()
	if sent := s.shop.got(s.t, path, 2); sent[0].key == "" || sent[0].key != sent[1].key {
		s.t.Errorf("the keys differ: %v", sent)
	}
}

func TestAHeldWriteIsSentAgainWithLeave(t *testing.T) {
	t.Parallel()
	s, b := openHeld(t)
	b.click("Send it anyway")
	b.see(".resolver", "under the same key, and may happen twice")
	b.count("dialog .primary:disabled", 1)
	b.audit("replay-held")
	b.click("Allow 1 write to happen twice")
	b.click("Replay")
	b.see("#run-status", "Succeeded")
	s.sentTwiceUnderOneKey("/lend")
}

func TestAHeldWriteIsSentAgainOnceItsKeyIsTrusted(t *testing.T) {
	t.Parallel()
	s, b := openHeld(t)
	s.change("lending.yaml", "  - id: book", "    idempotency: key\n  - id: book")
	b.click("Latest")
	b.see(".resolver", "It is sent again under the same key.")
	b.click("Replay")
	b.see("#run-status", "Succeeded")
	b.see("#step", "Mode key")
	s.sentTwiceUnderOneKey("/lend")
}

func TestAResolvedWriteIsGivenItsOutputLater(t *testing.T) {
	t.Parallel()
	s, b := openHeld(t)
	s.shop.answer("/book", 400, "")
	b.click("It happened")
	b.see("dialog .note", "book reads its output")
	b.click("Replay")
	b.see("#outcome", "book failed")
	b.see("#writes", "Applied lend", "as resolved")

	s.shop.mend("/book")
	b.click("Edit first")
	b.click("Give an output to lend")
	b.fill("Output of lend, for later steps (JSON, optional)", `{"loan": "L-7"}`)
	b.click("Replay")
	b.see("#run-status", "Succeeded")
	s.shop.got(t, "/lend", 1)
	if booked := s.shop.got(t, "/book", 2)[1].body; booked != `{"loan":"L-7"}` {
		t.Errorf("the next step sent %s", booked)
	}
}

func TestManyHeldItemsGetOneQuestion(t *testing.T) {
	t.Parallel()
	s := serveMain(t, `
steps:
  - id: each
    foreach:
      items: ${{ 1..60 }}
      policy: continue
      steps:
        - {id: lend, http: {method: POST, url: "${{ vars.SHOP }}/lend"}}
        - {id: note, set: "${{ steps.lend.output.body.loan.id }}"}`)
	s.shop.answer("/lend", 504, "")
	b := openTab(t, s.start("main", `{}`, "succeeded").URL)
	s.shop.mend("/lend")
	b.click("Resolve and replay")
	b.see(".resolver", "in these 60 items?")
	b.count(".resolver", 1)
	b.click("They all happened")
	b.see(".resolver", "note reads body.loan.id", `needs this shape: {"body":{"loan":{"id":"…"}}}`)
	b.fill("Output of each[…].lend in every item, for later steps (JSON, optional)", `{"body": {"loan": {"id": 7}}}`)
	b.click("Answer item by item")
	b.click("It did not happen")
	b.see(".resolver", "The items differ")
	b.click("Replay")
	b.see("#outcome", "Succeeded after 1 replay")
	s.shop.got(t, "/lend", 61)
}

func TestACancelledRunTellsItsWritesTruly(t *testing.T) {
	t.Parallel()
	s := serveMain(t, `
steps:
  - {id: hold, http: {method: POST, url: "${{ vars.SHOP }}/hold"}}
  - {id: release, undoes: hold, http: {method: POST, url: "${{ vars.SHOP }}/release"}}
  - {id: ask, if: "${{ input.ask }}", gate: {prompt: "Go on?"}}
  - {id: lend, http: {method: POST, url: "${{ vars.SHOP }}/lend"}}`)
	s.shop.answer("/lend", 504, "")
	run := s.start("main", `{"ask": false}`, "failed")
	s.call("POST", "/v1/runs/"+run.ID+"/replay", `{"from": "ask", "allow_repeats": true, "input": {"ask": true}, "resolve": {"lend": {"applied": true}}}`)
	b := openTab(t, run.URL+"?step=lend")
	b.see("#next", "Go on?")
	b.click("Cancel run")
	b.click("Cancel the run")
	b.see("#outcome", "Cancelled by local")
	b.see("#writes", "Undone hold", "Applied lend")
	b.see("#step", "Resolved as applied")
	b.lacks("#outcome", "undo")
	b.lacks("#writes, #step", "May have been applied", "n doubt", "Needs a decision")
}
