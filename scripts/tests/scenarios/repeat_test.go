package scenarios

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/shared/testtools"
)

const pagesThrough = `steps:
  - id: pages
    repeat:
      steps:
        - {id: page, GET(list, query: {after: "${{ previous?.page.output.body.next }}"})}
        - id: rows
          foreach: {items: "${{ steps.page.output.body.rows }}", policy: continue, steps: [{id: put, POST(put, body: "${{ item }}")}]}
        - {id: number, set: "${{ index }}"}
      until: ${{ steps.page.output.body.next == nil }}
output: "${{ [steps.pages.output.rounds, steps.pages.output.last] }}"`

func page(next any, rows ...any) any { return body(map[string]any{"next": next, "rows": rows}) }

func TestARepeatGoesOnFromItsRoundAndMendsEarlierOnes(t *testing.T) {
	w := open(t, pagesThrough)
	w.script("list", page("b", 1), page("c", 2), 400, page(nil, 3))
	w.script("put", 400, 200)
	id := w.run("failed", "{}").ID
	w.same(list(w.get(id).Error.Step, w.letters()), `["pages[2].page", ["pages[0].rows[0].put"]]`)
	w.same(w.preview(id, fromFailure).Run, `["pages", "pages[0].rows", "pages[0].rows[0].put", "pages[0].number", "pages[2].page"]`)
	w.same(w.replay(id, "succeeded", fromFailure).Output, "[3, 2]")
	w.same(list(w.bodies("put"), w.letters(), w.seen["list"][3].url.RawQuery), `[[1, 2, 1, 3], [], "after=c"]`)
}

func TestAReplayOfARepeatThatSucceededRunsOnlyItsFailedItems(t *testing.T) {
	w := open(t, pagesThrough)
	w.script("list", page("b", 1), page(nil, 2))
	w.script("put", 400, 200)
	w.replay(w.run("succeeded", "{}").ID, "succeeded", fromFailure)
	w.same(list(w.bodies("put"), w.counts("list")), `[[1, 2, 1], [2]]`)
}

func TestRoundsWaitHaveTheirOwnKeysAndStopAtMax(t *testing.T) {
	w := open(t, `steps: [{id: poll, repeat: {steps: [{id: a, POST(a)}], until: "${{ index == 4 }}", every: 1m, max: 3}}]`)
	run := w.run("failed", "{}")
	w.says(run.Error.Message, "`max` of 3")
	w.same(w.gaps("a"), "[60, 60]")
	w.replay(run.ID, "succeeded", fromFailure)
	w.same(w.keys("a"), "abcde")
}

func TestAnUntilThatIsNoBooleanTakesTheRepeatsEdge(t *testing.T) {
	w := open(t, `steps: [{id: poll, repeat: {steps: [{id: a, set: 1}], until: "${{ steps.a.output }}"}, on_failure: {output: "${{ error.message }}"}}]`)
	w.says(string(w.run("succeeded", "{}").Output), "`until` must be true or false")
}

func TestRoundsOutlastAMachinesHistoryAndAPage(t *testing.T) {
	testtools.Slow(t, "it runs thousands of rounds")
	w := open(t, `steps: [{id: all, repeat: {steps: [{id: n, set: "${{ (previous?.n.output ?? 0) + 1 }}"}], until: "${{ index == 2999 }}", max: 3000}}]`)
	run := w.run("succeeded", "{}")
	w.same(gjson.GetBytes(run.Output, "[rounds,last,results.#,results.250]").Raw, "[3000,3000,3000,251]")
	if record := w.runsOf("main")[0]; record.Last().Segment == 0 || record.Output.Size() != len(run.Output) {
		t.Errorf("%d segments gave %d bytes, counted as %d", record.Last().Segment+1, len(run.Output), record.Output.Size())
	}
}
