package parse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/statemachines/parse"
)

func TestAnEnvironmentOverridesFieldByField(t *testing.T) {
	project := files{
		"main.yaml": `{triggers: [{schedule: {cron: "0 7 * * *"}}], steps: [{id: a, set: 1}]}`,
		"reprise.yaml": `
vars: {A: 1, B: {x: 1, y: 2}}
services:
  pay: {url: "https://test.example", headers: {A: a, B: b, X-Account: test}, auth: {bearer: t}, retry: {attempts: 5, delay: 9s}}
environments:
  staging: {schedules: false}
  prod:
    vars: {B: {y: 3}}
    services: {pay: {url: "https://pay.example", headers: {B: c, x-account: live}, auth: {basic: {user: u}}, retry: {retries: 1}}}`,
	}
	in := func(env string) *parse.Result {
		options := environment(nil)
		options.Env = env
		result, _ := parse.ProjectFS(project.fs(), "", options)
		return result
	}
	prod := in("prod")
	pay := prod.Services["pay"]
	same(t, "problems", headings(prod.Problems), "")
	same(t, "vars", fmt.Sprint(prod.Vars, in("").Vars), "map[A:1 B:map[x:1 y:3]] map[A:1 B:map[x:1 y:2]]")
	same(t, "the service", fmt.Sprint(pay.Request.Source(), pay.Retry.Attempts, pay.Retry.Delay), "map[auth:map[basic:map[user:u]] headers:map[A:a B:c x-account:live] url:https://pay.example] 2 9s")
	same(t, "schedules", []int{len(prod.Plans[0].Triggers), len(in("staging").Plans[0].Triggers)}, []int{1, 0})
	same(t, "an unknown one", headings(in("prd").Problems), "reprise.yaml: unknown environment \"prd\"; the project has staging and prod\n")

	project["reprise.yaml"] = "environments:\n  prod: {services: {pay: {rate: 5/s}}}"
	same(t, "a fault in one that is not selected", headings(in("").Problems), "reprise.yaml:2:26: a service needs \"url\"\n")
}

func TestFaultyLabels(t *testing.T) {
	for labels, want := range map[string]string{
		`[order]`:                      "a map",
		`{"a:b": x}`:                   "cannot name a label",
		`{a: "${{ steps.a.output }}"}`: "sees only input",
		`{a: "${{ secrets.A }}"}`:      "sees only input",
		`{a: 1, b: 1, c: 1, d: 1, e: 1, f: 1, g: 1, h: 1, i: 1}`: "limit of 8",
	} {
		if got := headings(read(t, files{"main.yaml": "steps: [{id: a, set: 1}]\nlabels: " + labels}.fs()).Problems); !strings.Contains(got, want) {
			t.Errorf("%s: %s", labels, got)
		}
	}
}
