package scenarios

import "testing"

func TestADoubtThatAReplaySkipsBecomesALetter(t *testing.T) {
	const pay = `{id: pay, if: "${{ input.pay }}", POST(pay), retry: {attempts: 1}}`
	for path, steps := range map[string]string{
		"pay":         pay,
		"each[0].pay": `{id: each, foreach: {items: [1], steps: [` + pay + `]}}`,
	} {
		w := open(t, trustsKeys+"steps: ["+steps+"]")
		w.script("pay", 500)
		id := w.run("failed", `{"pay": true}`).ID
		w.replay(id, "succeeded", withInput(`{"pay": false}`))
		w.same(w.letters(), `["`+path+`"]`)
	}
}

func TestASkippedWriteThatIsSettledLeavesNoLetter(t *testing.T) {
	for answer, ask := range map[int]bool{402: false, 500: true} {
		w := open(t, `steps: [{id: pay, if: "${{ input.pay }}", POST(pay), retry: {attempts: 1}}]`)
		w.script("pay", answer)
		id, again := w.run("failed", `{"pay": true}`).ID, withInput(`{"pay": false}`)
		if ask {
			again.Resolve = resolve("pay", false, "").Resolve
		}
		w.replay(id, "succeeded", again)
		w.same(w.letters(), `[]`)
	}
}

func TestAnUndoInDoubtThatAReplayPassesBecomesALetter(t *testing.T) {
	w := open(t, trustsKeys+saga)
	w.script("charge", 402, 200)
	w.script("release", 500)
	id := w.run("failed", "").ID
	w.replay(id, "succeeded", from("charge", fromFailure))
	w.same(w.letters(), `["release"]`)
}
