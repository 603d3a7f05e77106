package cli

import "testing"

func TestFindingDismissingAndErasing(t *testing.T) {
	s := serve(t, "", map[string]string{"main": `
labels: {order: "${{ input.order }}"}
steps:
  - {id: keep, memory: {op: set, key: "a/b c", value: "${{ input.order }}"}}
  - {id: ship, http: {url: "${{ vars.UP }}"}}`})
	s.answerWith(404)
	for _, order := range []string{"A-1", "A-2", "A-3"} {
		s.cli(1, "run", "main", "--input", `{"order": "`+order+`"}`)
	}
	s.cli(0, "runs", "--search", "a-2").says("order:A-2")
	s.cli(0, "incidents").says("3 runs of main failed at ship: not_found", "replay --workflow main --step ship --category not_found")
	s.cli(0, "dismiss", s.newest())
	s.cli(0, "replay", "--all", "--preview").says("2 runs would be replayed", "not_found", "someone has dismissed the failure")
	s.cli(1, "replay", "--label", "order:A-1").says("1 run replayed", "1 failed")
	s.cli(0, "replays").says("1 of 1")
	s.cli(2, "erase", "--label", "order:A-1").says("would erase 1 run")
	s.cli(0, "erase", "--label", "order:A-1", "--yes").says("Erased 1 of 1 run")
	s.cli(0, "incidents", "dismiss", "--workflow", "main", "--step", "ship", "--category", "not_found").says("Dismissed 1 run.")
	s.cli(0, "memory", "get", "a/b c").says(`"A-3"`)
	s.cli(0, "memory", "delete", "a/b c")
	s.cli(1, "memory", "get", "a/b c").says("no key")
}

func TestCancellingMany(t *testing.T) {
	s := serve(t, "", map[string]string{"main": `steps: [{id: nap, wait: 1h}]`})
	s.cli(0, "run", "main", "--detach")
	s.cli(2, "cancel", "--label", "").says("--label is empty")
	s.cli(0, "cancel", "--workflow", "main", "--preview").says("1 run would be cancelled")
	s.cli(0, "cancel", "--all").says("Cancelled 1 run.")
}

func TestAFlagGivenTwiceIsRefused(t *testing.T) {
	s := serve(t, "", map[string]string{"main": `{labels: {a: b}, steps: [{id: one, set: 1}]}`})
	s.cli(0, "run", "main")
	for _, command := range [][]string{{"erase", "--yes"}, {"runs"}, {"cancel"}, {"replay"}} {
		s.cli(2, append(command, "--label", "c:d", "--label=a:b")...).says("--label is given twice")
	}
	s.cli(2, "incidents", "dismiss", "--workflow", "other", "--workflow", "main", "--category", "failed").says("--workflow is given twice")
	s.cli(0, "runs").says("a:b")
}

func TestDismissingAnIncidentWithNoStep(t *testing.T) {
	s := serve(t, "", map[string]string{"main": `{steps: [{id: one, set: 1}], output: "${{ input.a.b }}"}`})
	s.cli(1, "run", "main")
	s.cli(2, "incidents", "dismiss", "--workflow", "main", "--no-step", "--step", "one", "--category", "expression")
	s.cli(0, "incidents", "dismiss", "--workflow", "main", "--no-step", "--category", "expression").says("Dismissed 1 run.")
}

func TestAnErasureByLabelForeseesThatACalledRunStays(t *testing.T) {
	s := serve(t, "", map[string]string{
		"main":  `{labels: {all: x}, steps: [{id: sub, call: {workflow: child}}]}`,
		"child": `{labels: {own: x}, steps: [{id: one, set: 1}]}`,
	})
	s.cli(0, "run", "main")
	s.cli(1, "erase", "--label", "own:x").says("would stay", "erase that, and it goes too")
	s.cli(2, "erase", "--label", "all:x").says("would erase 2 runs")
}
