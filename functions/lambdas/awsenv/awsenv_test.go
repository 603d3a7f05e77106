package awsenv_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/shared/workflow"
)

func TestSettingsComeBackOrAreRefusedByName(t *testing.T) {
	want := awsenv.Settings{Deployment: "d", Table: "t", Bucket: "b", URL: "u", RetentionSeconds: "3600", ReleaseDir: "r", Shards: "32", Scope: "s"}
	read := func(name, value string) (awsenv.Settings, error) {
		environment := want.Environment()
		environment[name] = value
		return awsenv.Read(func(name string) string { return environment[name] })
	}
	if got, err := read("OTHER", "1"); got != want || err != nil || got.Retention() != time.Hour || got.ShardCount() != 32 {
		t.Errorf("got %+v, %v", got, err)
	}
	for name, value := range map[string]string{"REPRISE_TABLE": "", "REPRISE_RETENTION_SECONDS": "90d", "REPRISE_SHARDS": "0"} {
		if _, err := read(name, value); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s=%s gave %v", name, value, err)
		}
	}
}

func TestAReleaseKeepsItsPlansAndNumbers(t *testing.T) {
	plan := &workflow.Plan{Name: "greet", Description: "<b> & \u2028", Input: json.RawMessage(`{"maximum":1.50}`)}
	if err := plan.Seal(); err != nil {
		t.Fatal(err)
	}
	settings := awsenv.Settings{ReleaseDir: t.TempDir(), MachineHead: "stateMachine:", MachineTails: "-abc:7"}
	vars := map[string]any{"PRICE": json.Number("19.90")}
	if err := awsenv.WriteRelease(settings.ReleaseDir, vars, nil, []awsenv.Workflow{{MachineID: "Greet", Plan: plan.Encoded()}}); err != nil {
		t.Fatal(err)
	}
	release, err := settings.Catalog()(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got := release.Workflows["greet"]; got.Machine != "stateMachine:Greet-abc:7" || got.Plan.Version() != plan.Version() || release.Vars["PRICE"] != vars["PRICE"] {
		t.Errorf("got %+v with %v", got, release.Vars)
	}

	settings.MachineTails += ",-def:1"
	if _, err := settings.Catalog()(t.Context()); err == nil || !strings.Contains(err.Error(), "names 2 machines") {
		t.Errorf("the machines of another release gave %v", err)
	}
}
