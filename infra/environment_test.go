package infra_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/reprise/reprise/infra"
	"github.com/reprise/reprise/infra/stacktest"
)

func TestAnEnvironmentGetsAStackAndSecretsOfItsOwn(t *testing.T) {
	app := newApp(t, "staging", map[string]any{
		"env": "staging", "stack": "Shop", "secret-prefix": "team/", "otlp-endpoint": "https://collector.example",
		"project": writeProject(t, map[string]string{
			"reprise.yaml": "environments: {staging: {schedules: false}}",
			"main.yaml":    `{triggers: [{schedule: {cron: "0 7 * * *"}}], steps: [{id: a, set: 1}]}`,
		}),
	})
	props, err := infra.Props{}.WithContext(app)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := infra.New(awscdk.NewStack(app, new("Shop"), nil), "Reprise", props); err == nil || !strings.Contains(err.Error(), "would overwrite Shop") {
		t.Errorf("in the usual stack, it gave %v", err)
	}
	if _, err := infra.New(awscdk.NewStack(app, infra.StackName(app, "Other"), nil), "Reprise", props); err != nil {
		t.Fatal(err)
	}
	s, err := stacktest.Read(*app.Synth(nil).GetStackByName(new("Shop-staging")).TemplateFullPath())
	if err != nil || len(s.All("Scheduler::Schedule")) > 0 {
		t.Fatalf("it has a schedule, or %v", err)
	}
	const variables = "Properties.Environment.Variables."
	expect(t, s.Function("step"), map[string]string{variables + "REPRISE_SECRETS_PREFIX": "team/staging/", variables + "OTEL_EXPORTER_OTLP_ENDPOINT": ""})
	expect(t, s.Function("settle"), map[string]string{variables + "OTEL_EXPORTER_OTLP_ENDPOINT": "https://collector.example"})
}
