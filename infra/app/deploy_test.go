package main

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/infra/stacktest"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/statemachines/parse"
)

// cdk runs the CDK CLI at the project's root, against the endpoint alone.
func cdk(t *testing.T, endpoint, assembly string, arguments ...string) (string, error) {
	t.Helper()
	command := exec.Command(testtools.Need(t, "cdk"), append(arguments, "--output", assembly, "--no-color")...)
	command.Dir = testtools.Root(t)
	command.Env = append(testtools.AWSEnv(endpoint),
		"AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION="+strings.Replace(endpoint, "127.0.0.1", "localhost", 1), "CDK_S3_FORCE_PATH_STYLE=true",
		"CDK_HOME="+t.TempDir(), "CDK_DISABLE_VERSION_CHECK=true")
	output, err := command.CombinedOutput()
	return string(output), err
}

func TestTheExamplesDeployToMoto(t *testing.T) {
	endpoint, assembly := testtools.Moto(t, "MOTO_IAM_LOAD_MANAGED_POLICIES=true"), t.TempDir()
	for _, arguments := range [][]string{{"bootstrap"}, {"deploy", "--require-approval", "never"}} {
		if output, err := cdk(t, endpoint, assembly, arguments...); err != nil {
			t.Fatalf("cdk %s: %v\n%s", arguments[0], err, output[max(0, len(output)-5000):])
		}
	}

	examples, err := parse.Project(filepath.Join(testtools.Root(t), "statemachines", "examples"), parse.Options{Actions: actions.All, Triggers: triggers.All})
	if err != nil {
		t.Fatal(err)
	}
	account := testtools.AWSConfig(endpoint)
	machines, err := sfn.NewFromConfig(account).ListStateMachines(t.Context(), &sfn.ListStateMachinesInput{})
	if err != nil || len(machines.StateMachines) != len(examples.Plans)+1 { // And the keeper.
		t.Errorf("for %d examples, the machines are %+v (%v)", len(examples.Plans), machines, err)
	}
	functions, err := lambda.NewFromConfig(account).ListFunctions(t.Context(), &lambda.ListFunctionsInput{})
	if err != nil || len(functions.Functions) != 6 {
		t.Fatalf("the functions are %+v (%v)", functions, err)
	}
	name := functions.Functions[0].Environment.Variables["REPRISE_TABLE"]
	table, err := dynamodb.NewFromConfig(account).DescribeTable(t.Context(), &dynamodb.DescribeTableInput{TableName: &name})
	if err != nil || len(table.Table.GlobalSecondaryIndexes) != 3 {
		t.Errorf("the functions' table is %+v (%v)", table, err)
	}
	expectARMBinaries(t, filepath.Join(assembly, "Reprise.template.json"))

	t.Run("an invalid workflow stops the CLI with the checker's message", func(t *testing.T) {
		project := t.TempDir()
		if err := os.WriteFile(filepath.Join(project, "bad.yaml"), []byte("steps:\n  - id: a\n    htp: {}\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if output, err := cdk(t, endpoint, t.TempDir(), "synth", "-c", "project="+project); err == nil || !strings.Contains(output, "bad.yaml:3:5: ") {
			t.Errorf("cdk synth gave %v:\n%s", err, output)
		}
	})
}

// expectARMBinaries checks what moto never runs. provided.al2023 starts a file named bootstrap.
func expectARMBinaries(t *testing.T, template string) {
	stack, err := stacktest.Read(template)
	if err != nil {
		t.Fatal(err)
	}
	for _, function := range stack.All("Lambda::Function") {
		binary, err := elf.Open(filepath.Join(stack.Asset(function.Property("Code.S3Key").Str), "bootstrap"))
		if err != nil {
			t.Fatal(err)
		}
		if binary.Machine != elf.EM_AARCH64 || binary.Section(".interp") != nil {
			t.Errorf("%s is not a static binary for arm64", function.ID)
		}
		if err := binary.Close(); err != nil {
			t.Error(err)
		}
	}
}
