package infra_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"

	"github.com/reprise/reprise/infra"
	"github.com/reprise/reprise/infra/stacktest"
	"github.com/reprise/reprise/shared/testtools"
)

var (
	scratch string
	// synthesized holds each stack by name, since a synth takes seconds. jsii serves one
	// goroutine, so no test that uses it is parallel.
	synthesized = map[string]*stack{}
	functions   = []string{"step", "flow", "settle", "replay", "schedule", "api"}
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "reprise-infra-"); err != nil {
		panic(err)
	}
	code := m.Run()
	jsii.Close()
	_ = os.RemoveAll(scratch)
	os.Exit(code)
}

type stack struct {
	*stacktest.Stack
	// findings are the warnings and the errors of the synth, cdk-nag's among them.
	findings []string
}

// newApp builds no code: only the deploy needs it.
func newApp(t *testing.T, name string, context map[string]any) awscdk.App {
	t.Helper()
	testtools.Need(t, "node")
	all := map[string]any{"aws:cdk:bundling-stacks": []string{}}
	for key, value := range context {
		all[key] = value
	}
	return awscdk.NewApp(&awscdk.AppProps{Outdir: new(filepath.Join(scratch, name)), Context: &all, StackTraces: new(false)})
}

func synthesize(t *testing.T, name string, context func() map[string]any) *stack {
	t.Helper()
	if known := synthesized[name]; known != nil {
		return known
	}
	app := newApp(t, name, context())
	props, err := infra.Props{}.WithContext(app)
	if err != nil {
		t.Fatal(err)
	}
	scope := awscdk.NewStack(app, new("Shop"), nil)
	reprise, err := infra.New(scope, "Reprise", props)
	if err != nil {
		t.Fatal(err)
	}
	client := awsiam.NewRole(scope, new("Client"), &awsiam.RoleProps{AssumedBy: awsiam.NewAccountRootPrincipal()})
	reprise.GrantAPI(client)
	awscdk.Aspects_Of(app).Add(cdknag.NewAwsSolutionsChecks(&cdknag.NagPackProps{Reports: new(false)}), nil)

	artifact := app.Synth(nil).GetStackByName(new("Shop"))
	result := &stack{}
	if result.Stack, err = stacktest.Read(*artifact.TemplateFullPath()); err != nil {
		t.Fatal(err)
	}
	nagRan := false
	//nolint:staticcheck,nolintlint // Go has no module for the package that these fields have moved to. A cached run may miss that.
	for _, message := range *artifact.Messages() {
		// The client is not the construct's, so nothing excuses its wildcard.
		if strings.HasPrefix(*message.Id, "/Shop/Client/") {
			nagRan = true
		} else if message.Level != "INFO" {
			result.findings = append(result.findings, fmt.Sprint(*message.Id, ": ", message.Entry.Data))
		}
	}
	if !nagRan {
		t.Fatal("cdk-nag missed the client's wildcard")
	}
	synthesized[name] = result
	return result
}

// everyGrant has the default settings, and a project that needs each kind of permission.
func everyGrant(t *testing.T) *stack {
	return synthesize(t, "every-grant", func() map[string]any { return map[string]any{"project": "testdata/every-grant"} })
}

// plain has every setting changed, and is everyGrant's project with its larger workflow removed.
func plain(t *testing.T) *stack {
	return synthesize(t, "plain", func() map[string]any {
		return map[string]any{
			"project": "testdata/plain", "webhook-rate": "900", "retention": "7d", "secret-prefix": "team/", "alarm-email": "oncall@example.com",
			"oidc-issuer": "https://id.example.com/", "oidc-client-id": "console", "oidc-scope": "workflows",
			"oidc-audience": "https://reprise.example.com", "oidc-name-claim": "upn",
		}
	})
}

func (s *stack) one(t *testing.T, kind string) stacktest.Resource {
	t.Helper()
	all := s.All(kind)
	if len(all) != 1 {
		t.Fatalf("the stack has %d of %s", len(all), kind)
	}
	return all[0]
}

// expect compares a resource's values, by gjson path, with their text.
func expect(t *testing.T, resource stacktest.Resource, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got := resource.Get(path).String(); got != value {
			t.Errorf("%s has %s = %s, want %s", resource.ID, path, got, value)
		}
	}
}

func cfnLint(t *testing.T, templates ...string) {
	t.Helper()
	command := exec.Command(testtools.Need(t, "cfn-lint"), templates...)
	command.Env = testtools.AWSEnv("")
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("cfn-lint: %v\n%s", err, output)
	}
}

func writeProject(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestTheContextNamesTheStack(t *testing.T) {
	usual, staging := newApp(t, "usual", nil), newApp(t, "staging", map[string]any{"stack": "staging"})
	if a, b := *infra.StackName(usual, "shop"), *infra.StackName(staging, "shop"); a != "shop" || b != "staging" {
		t.Errorf("the stacks are %s and %s", a, b)
	}
}
