package scenarios

import (
	"strings"
	"testing"
)

const paysPages = trustsKeys + `steps:
  - id: pages
    repeat:
      steps:
        - {id: page, GET(page)}
        - id: each
          foreach: {items: "${{ steps.page.output.body }}", key: "${{ item }}", concurrency: 1, steps: [{id: pay, POST(pay, body: {id: "${{ item }}"})}]}
      until: ${{ index == 1 }}`

// pages scripts the answers of the route `page`, with an item for each letter.
func (w *world) pages(pages ...string) {
	var answers []any
	for _, page := range pages {
		answers = append(answers, body(strings.Split(page, "")))
	}
	w.script("page", answers...)
}

func TestAnItemThatMovesToAnotherRoundIsHeld(t *testing.T) {
	for name, c := range map[string]struct{ first, second, step, keys string }{
		"earlier": {"ac", "", "pages[0].each", "abc"},
		"later":   {"xa", "bc", "pages[1].each", "abcda"},
	} {
		t.Run(name, func(t *testing.T) {
			w := open(t, paysPages)
			w.pages("ab", "c", c.first, c.second)
			id := w.run("succeeded", "").ID
			failed := w.replay(id, "failed", fromStart).Error
			w.same(list(failed.Step, failed.Category, w.keys("pay")), w.text(list(c.step, "unknown_outcome", c.keys)))
			w.replay(id, "failed", fromFailure)
			w.replay(id, "succeeded", allowed(fromFailure))
		})
	}
}

func TestItemsThatAreNewOrRecurAreNotHeld(t *testing.T) {
	w := open(t, paysPages)
	w.pages("a", "a", "ab", "ac", "abd", "a")
	id := w.run("succeeded", "").ID
	w.replay(id, "succeeded", fromStart)
	w.replay(id, "succeeded", fromStart)
	w.same(w.keys("pay"), "abacbdaceb")
}

func TestABusinessKeyFollowsItsItemToAnotherRound(t *testing.T) {
	w := open(t, strings.Replace(paysPages, "id: pay,", `id: pay, idempotency: {key: "${{ item }}"},`, 1))
	w.pages("a", "b", "b", "a")
	w.replay(w.run("succeeded", "").ID, "succeeded", fromStart)
	w.same(w.counts("pay"), "[2]")
}

const sumsRounds = `steps:
  - id: r
    repeat:
      steps:
        - {id: each, foreach: {items: [1], policy: continue, steps: [{id: a, GET(a)}]}}
        - {id: tell, POST(tell, body: "${{ [previous?.total.output] }}")}
        - {id: total, set: "${{ (previous?.total.output ?? 0) + steps.each.output.succeeded }}"}
      until: UNTIL
output: ${{ steps.r.output.results }}`

func TestAReplayOfAnEarlyRoundCarriesIntoTheLaterOnes(t *testing.T) {
	w := open(t, strings.Replace(sumsRounds, "UNTIL", "${{ index == 2 }}", 1))
	w.script("a", 404, 200)
	run := w.run("succeeded", "")
	w.same(run.Output, "[0, 1, 2]")
	preview := w.preview(run.ID, fromFailure)
	w.says(strings.Join(preview.Run, " "), "r[1].total", "r[2].total")
	w.says(strings.Join(preview.Warnings, " "), "r[2].tell is reused, but it read the round before")
	w.same(list(w.replay(run.ID, "succeeded", fromFailure).Output, w.counts("a", "tell")), "[[1, 2, 3], [4, 3]]")
}

func TestUntilIsAskedAgainWhenTheLastRoundChanges(t *testing.T) {
	w := open(t, strings.Replace(sumsRounds, "UNTIL", "${{ steps.each.output.failed > 0 || index == 1 }}", 1))
	w.script("a", 404, 200)
	run := w.run("succeeded", "")
	w.same(list(run.Output, w.replay(run.ID, "succeeded", fromFailure).Output), "[[0], [1, 2]]")
}
