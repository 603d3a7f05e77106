package infra_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/reprise/reprise/infra"
	"github.com/reprise/reprise/infra/stacktest"
	"github.com/reprise/reprise/shared/node"
)

// largeProject gives each workflow a long name, two EventBridge schedules and a secret of its own.
// The first has as many steps as a workflow may.
func largeProject(workflows int) map[string]string {
	files := map[string]string{}
	for i := range workflows {
		text, steps := "triggers:\n  - schedule: {cron: '0 7 1 * 1'}\nsteps:\n", 20
		if i == 0 {
			steps = 500
		}
		for step := range steps {
			text += fmt.Sprintf("  - id: step_%d\n    http: {url: 'https://shop.example', headers: {Key: '${{ secrets.KEY_OF_PARTNER_%d }}'}}\n", step, i)
		}
		files[fmt.Sprintf("synchronize-the-orders-of-partner-number-%d.yaml", i)] = text
	}
	return files
}

func TestTheLargestProjectFitsAWSLimits(t *testing.T) {
	s := synthesize(t, "largest", func() map[string]any {
		return map[string]any{"project": writeProject(t, largeProject(infra.MaxWorkflows))}
	})
	for _, finding := range s.findings {
		if strings.Contains(finding, "AwsSolutions") {
			t.Error(finding)
		}
	}
	templates, _ := filepath.Glob(filepath.Join(filepath.Dir(s.File), "*.template.json"))
	schedules := 0
	for _, file := range templates {
		template, err := stacktest.Read(file)
		info, _ := os.Stat(file)
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%s: %d resources, %d bytes", info.Name(), len(template.Resources), info.Size())
		if len(template.Resources) > 500 || info.Size() > 1_000_000 {
			t.Errorf("%s is over CloudFormation's limits", info.Name())
		}
		schedules += len(template.All("Scheduler::Schedule"))
	}
	if schedules != 2*infra.MaxWorkflows {
		t.Errorf("there are %d schedules", schedules)
	}

	s.expectMachinesMatchPlans(t, "api", infra.MaxWorkflows)
	// Real tables and buckets have longer names than the made-up ones.
	const slack = 200
	if size := len(s.Function("api").Property("Environment.Variables").Raw); size+slack > 4096 {
		t.Errorf("the environment has %d bytes", size)
	}
	for kind, limit := range map[string]int{"IAM::Policy": 10240, "IAM::ManagedPolicy": 6144} {
		for _, policy := range s.All(kind) {
			if size := len(policy.Property("PolicyDocument").Raw); size > limit {
				t.Errorf("%s has %d bytes", policy.ID, size)
			}
		}
	}
	if got := len(s.RoleOf("step").Resources("secretsmanager:GetSecretValue")); got != infra.MaxWorkflows+1 || len(s.All("IAM::ManagedPolicy")) > 10 {
		t.Errorf("the step function may read %d secrets, through %d managed policies", got, len(s.All("IAM::ManagedPolicy")))
	}
}

func TestWhatCannotBeDeployedIsRefusedByName(t *testing.T) {
	registry, err := node.NewRegistry(node.Define("echo", func(_ context.Context, _ node.Call, in string) (string, error) { return in, nil }))
	if err != nil {
		t.Fatal(err)
	}
	tooMany := map[string]string{}
	for i := range infra.MaxWorkflows + 1 {
		tooMany[fmt.Sprintf("w%d.yaml", i)] = "steps: [{id: a, log: b}]"
	}
	const fine = "testdata/plain"
	scope := awscdk.NewStack(newApp(t, "refused", nil), new("Shop"), nil)
	for want, props := range map[string]infra.Props{
		"bad.yaml:3:5: ":             {Project: writeProject(t, map[string]string{"bad.yaml": "steps:\n  - id: a\n    htp: {}\n"})},
		"no workflow file":           {Project: t.TempDir()},
		"nowhere":                    {Project: "nowhere"},
		"over the limit of 140":      {Project: writeProject(t, tooMany)},
		"needs Project":              {},
		"need StepPackage":           {Project: fine, Nodes: registry},
		"must be an hour or more":    {Project: fine, Retention: 90 * time.Second},
		"holds a wildcard":           {Project: fine, SecretPrefix: "*"},
		"starts with https://":       {Project: fine, OIDC: &infra.OIDC{Issuer: "id.example.com", ClientID: "console", Scope: "api"}},
		"Issuer, ClientID and Scope": {Project: fine, OIDC: &infra.OIDC{Issuer: "https://id.example.com", ClientID: "console"}},
	} {
		if _, err := infra.New(scope, "Reprise", props); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheStepFunctionIsBuiltFromTheUsersMain(t *testing.T) {
	scope := awscdk.NewStack(newApp(t, "own-main", map[string]any{"aws:cdk:bundling-stacks": []string{"Shop"}}), new("Shop"), nil)
	_, err := infra.New(scope, "Reprise", infra.Props{Project: "testdata/plain", StepPackage: "./no/such/main"})
	if err == nil || !strings.Contains(err.Error(), "build the step function from ./no/such/main") || !strings.Contains(err.Error(), "not found") {
		t.Errorf("got %v", err)
	}
}

func TestARetentionMayBeANumberOfSeconds(t *testing.T) {
	props, err := infra.Props{}.WithContext(newApp(t, "seconds", map[string]any{"retention": 2592000}))
	if err != nil || props.Retention != 30*24*time.Hour {
		t.Errorf("got %s, %v", props.Retention, err)
	}
}
