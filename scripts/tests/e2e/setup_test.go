package e2e

import (
	"context"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/reprise/reprise/infra/stacktest"
	"github.com/reprise/reprise/scripts/internal/local"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/statemachines/examples"
)

var secrets = secret.Static{"PAY": "sk-test-4242", "SHOP_HOOK": "whsec_c2hvcC1ob29rLXNlY3JldA=="}

// writeProject puts the examples and the tests' own workflows into one folder.
func writeProject(t *testing.T) string {
	dir := t.TempDir()
	for _, files := range []fs.FS{examples.FS, os.DirFS("testdata/project")} {
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func runGo(t testing.TB, environment []string, arguments ...string) {
	t.Helper()
	command := exec.Command("go", arguments...)
	command.Dir, command.Env = testtools.Root(t), append(testtools.AWSEnv(""), environment...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("go %s: %v\n%s", arguments[0], err, output)
	}
}

// synthesize runs the app of cdk.json, without building code for arm64.
func synthesize(t *testing.T, project, shop string) *stacktest.Stack {
	testtools.Need(t, "node")
	out := t.TempDir()
	settings := encode(fields{"project": project, "smoke-test": true, "aws:cdk:bundling-stacks": []string{}})
	runGo(t, []string{"CDK_OUTDIR=" + out, "CDK_CONTEXT_JSON=" + string(settings), "REPRISE_VAR_SHOP=" + shop, "REPRISE_VAR_MONITOR=" + shop}, "run", "./infra/app")
	stack, err := stacktest.Read(filepath.Join(out, "Reprise.template.json"))
	if err != nil {
		t.Fatal(err)
	}
	return stack
}

// deployment is the stack at work.
type deployment struct {
	*cloud
	url, endpoint string
	// account reaches moto past the roles.
	account aws.Config
	// binaries holds the built functions by role, and the smoke test.
	binaries string
}

func deploy(t *testing.T, project, shop string) *deployment {
	services := testtools.Serialize(t, testtools.Moto(t))
	target, _ := url.Parse(services)
	c := &cloud{
		stack: synthesize(t, project, shop), services: httputil.NewSingleHostReverseProxy(target),
		log: &transcript{}, mishaps: make(chan http.HandlerFunc, 8),
	}
	front, gateway := httptest.NewServer(c), httptest.NewServer(c.gateway())
	t.Cleanup(front.Close)
	t.Cleanup(gateway.Close)
	d := &deployment{cloud: c, url: gateway.URL, endpoint: front.URL, account: testtools.AWSConfig(services), binaries: t.TempDir()}
	runGo(t, nil, "build", "-ldflags=-s -w", "-o", d.binaries, "./functions/cmd/...", "./scripts/smoke")
	runGo(t, nil, "build", "-ldflags=-s -w", "-o", filepath.Join(d.binaries, "step-on-loopback"), "./scripts/tests/e2e/testdata/step")

	d.createResources(t, services)
	// moto's Step Functions calls Lambda at MOTO_PORT.
	c.machines = &machines{moto: testtools.Moto(t, "MOTO_PORT="+front.URL[strings.LastIndex(front.URL, ":")+1:]), definitions: map[string][]byte{}}
	mustCall(t, c.machines.moto, "", "/moto-api/config", fields{"stepfunctions": fields{"execute_state_machine": true}})
	for _, machine := range c.stack.All("StepFunctions::StateMachine") {
		if inline := machine.Property("DefinitionString"); inline.Exists() {
			c.machines.definitions[stacktest.ARN("states", "stateMachine:"+machine.Property("StateMachineName").Str)] = []byte(inline.Str)
			continue
		}
		definition, err := os.ReadFile(c.stack.Asset(machine.Property("DefinitionS3Location.Key").Str))
		if err != nil {
			t.Fatal(err)
		}
		c.machines.definitions[c.stack.Ref("Version"+machine.ID)] = definition
	}
	c.machines.ended = func(event []byte) {
		for range 2 { // Events may come twice.
			c.function("settle").invoke(event)
		}
	}
	for _, role := range []string{"flow", "settle", "replay", "schedule", "api"} {
		d.install(t, role, role)
	}
	d.install(t, "step", "step-on-loopback")
	return d
}

// install has a binary serve a role until the test ends, with the template's environment.
func (d *deployment) install(t *testing.T, role, binary string, overrides ...string) {
	environment := []string{
		"AWS_ACCESS_KEY_ID=" + role, "AWS_SECRET_ACCESS_KEY=dummy", "AWS_REGION=" + testtools.Region, "AWS_ENDPOINT_URL=" + d.endpoint,
		"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
	layer := d.stack.Asset(d.stack.All("Lambda::LayerVersion")[0].Property("Content.S3Key").Str)
	for name, value := range d.stack.Environment(role) {
		if name == "REPRISE_RELEASE" {
			value = strings.Replace(value, "/opt", layer, 1)
		}
		environment = append(environment, name+"="+value)
	}
	served := newFunction(t, filepath.Join(d.binaries, binary), append(environment, overrides...), d.log)
	if before, replaced := d.functions.Swap(d.nameOf(role), served); replaced {
		t.Cleanup(func() { d.functions.Store(d.nameOf(role), before) })
	}
}

func (d *deployment) createResources(t *testing.T, moto string) {
	settings := d.stack.Environment("step")
	table := d.stack.All("DynamoDB::Table")[0].Property("{KeySchema,AttributeDefinitions,GlobalSecondaryIndexes,BillingMode}").Value().(fields)
	table["TableName"] = settings["REPRISE_TABLE"]
	mustCall(t, moto, "dynamodb", "/", table, "X-Amz-Target", "DynamoDB_20120810.CreateTable")

	objects := s3.NewFromConfig(testtools.AWSConfig(moto), func(o *s3.Options) { o.UsePathStyle = true })
	if _, err := objects.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new(settings["REPRISE_BUCKET"])}); err != nil {
		t.Fatal(err)
	}
	values := map[string]string{d.stack.All("SecretsManager::Secret")[0].Property("Name").Str: "generated-by-secrets-manager"}
	for name, value := range secrets {
		values[d.stack.Outputs["RepriseSecretPrefix"]+name] = value
	}
	for name, value := range values {
		mustCall(t, moto, "secretsmanager", "/", fields{"Name": name, "SecretString": value}, "X-Amz-Target", "secretsmanager.CreateSecret")
	}
	mustCall(t, moto, "ses", "/v2/email/identities", fields{"EmailIdentity": "example.com"}, "Content-Type", "application/json")
}

func mustCall(t *testing.T, moto, service, path string, body fields, headers ...string) {
	t.Helper()
	if status, answer := callMoto(moto, service, path, encode(body), headers...); status/100 != 2 {
		t.Fatalf("%s %s %v answered %d: %s", service, path, headers, status, answer)
	}
}

// serveLocally starts what `reprise dev` runs, on the data in a folder.
func serveLocally(t *testing.T, project, shop, data string, changes ...func(*local.Config)) (address string, stop func()) {
	config := local.Config{
		Dir: project, Data: data, Listen: "127.0.0.1:0", Secrets: secrets,
		Getenv: func(name string) (string, bool) {
			return shop, name == "REPRISE_VAR_SHOP" || name == "REPRISE_VAR_MONITOR"
		},
	}
	for _, change := range changes {
		change(&config)
	}
	server, err := local.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- server.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return server.URL, stop
}
