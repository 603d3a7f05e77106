package infra_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/infra/stacktest"
)

// actionsInSource finds the IAM actions of every operation that the project's code in a function's
// binary names. The SDK has an Input type for each, and no call can do without it.
func actionsInSource(t *testing.T, function string) []string {
	t.Helper()
	const files = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	listed, err := exec.Command("go", "list", "-deps", "-f", files, "../functions/cmd/"+function).Output()
	if err != nil {
		t.Fatal(err)
	}
	var actions []string
	for name := range strings.Lines(string(listed)) {
		file, err := parser.ParseFile(token.NewFileSet(), strings.TrimSpace(name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		services := map[string]string{}
		for _, spec := range file.Imports {
			if folder, service := path.Split(strings.Trim(spec.Path.Value, `"`)); folder == "github.com/aws/aws-sdk-go-v2/service/" {
				if services[service] = service; spec.Name != nil {
					services[spec.Name.Name] = service
				}
			}
		}
		for node := range ast.Preorder(file) {
			selector, _ := node.(*ast.SelectorExpr)
			if selector == nil {
				continue
			}
			owner, _ := selector.X.(*ast.Ident)
			if operation, isInput := strings.CutSuffix(selector.Sel.Name, "Input"); isInput && owner != nil && services[owner.Name] != "" {
				actions = append(actions, stacktest.ActionsOf(services[owner.Name], operation)...)
			}
		}
	}
	if slices.Contains(actions, "s3:GetObject") { // It tells a missing object from a forbidden one only with this.
		actions = append(actions, "s3:ListBucket")
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}

// callers names the only functions that reach some code which is in other binaries too. The
// end-to-end test refuses each call that a role does not allow, which would show a mistake here.
var callers = map[string][]string{
	"dynamodb:BatchWriteItem":          {"settle", "api"},
	"s3:DeleteObject":                  {"settle", "api", "step"},
	"s3:DeleteObjectVersion":           {"settle", "api"},
	"s3:ListBucketVersions":            {"settle", "api"},
	"sns:Publish":                      {"step"},
	"events:PutEvents":                 {"step"},
	"states:ListStateMachines":         {"settle"},
	"states:ListStateMachineVersions":  {"settle"},
	"states:DeleteStateMachineVersion": {"settle"},
	"secretsmanager:GetSecretValue":    {"step", "flow", "settle", "replay", "api"},
	"lambda:InvokeFunction":            {"step", "settle", "replay", "api"},
	"ses:SendEmail":                    {"step"},
}

func TestEachRoleAllowsWhatItsCodeCallsAndNoMore(t *testing.T) {
	for _, function := range functions {
		needed := slices.DeleteFunc(actionsInSource(t, function), func(action string) bool {
			return strings.HasPrefix(action, "sqs:") || callers[action] != nil && !slices.Contains(callers[action], function)
		})
		// Lambda itself writes the logs and the failed calls, and reads the queues, in the function's role.
		allowed := slices.DeleteFunc(everyGrant(t).RoleOf(function).Actions(), func(action string) bool {
			return strings.HasPrefix(action, "logs:") || strings.HasPrefix(action, "sqs:")
		})
		if len(needed) == 0 || !slices.Equal(needed, allowed) {
			t.Errorf("the %s function calls\n%v\nand is allowed\n%v", function, needed, allowed)
		}
	}
}

func TestGrantsGoAsFarAsTheProject(t *testing.T) {
	s, bare := everyGrant(t), plain(t)
	sealKey := stacktest.ARN("secretsmanager", "secret:"+s.one(t, "SecretsManager::Secret").Property("Name").Str+"-??????")
	secret := func(name string) string {
		return stacktest.ARN("secretsmanager", "secret:reprise/Shop/"+name+"-??????")
	}
	const read, invoke = "secretsmanager:GetSecretValue", "lambda:InvokeFunction"
	for _, c := range []struct {
		in               *stack
		function, action string
		want             []string
	}{
		{s, "step", read, []string{sealKey, secret("PAY")}},
		{s, "api", read, []string{sealKey, secret("SHOP_HOOK")}},
		{s, "flow", read, []string{sealKey}},
		{s, "settle", read, []string{sealKey}},
		{s, "replay", read, []string{sealKey}},
		{s, "schedule", read, nil},
		{s, "step", invoke, []string{"arn:aws:lambda:eu-west-1:210987654321:function:audit", stacktest.ARN("lambda", "function:resize-image:live")}},
		{s, "api", invoke, []string{s.Arn(s.Function("replay").ID)}},
		{s, "step", "sqs:SendMessage", []string{"arn:aws:sqs:eu-west-1:210987654321:far", stacktest.ARN("sqs", "outbox")}},
		{s, "step", "sqs:GetQueueUrl", []string{stacktest.ARN("sqs", "outbox")}},
		{s, "step", "sns:Publish", []string{"arn:aws:sns:eu-west-1:210987654321:news"}},
		{s, "step", "events:PutEvents", []string{stacktest.ARN("events", "event-bus/orders")}},
		{s, "step", "s3:GetObject", []string{"arn:aws:s3:::reports/in/resize-image:live/*", s.Arn(s.one(t, "S3::Bucket").ID) + "/*"}},
		{s, "step", "s3:DeleteObject", []string{"arn:aws:s3:::reports/old.csv"}},
		{bare, "step", "sqs:SendMessage", nil},
		{bare, "step", "s3:DeleteObject", nil},
		{bare, "schedule", "sqs:ReceiveMessage", nil},
		{bare, "step", read, []string{sealKey}},
		{bare, "api", read, []string{sealKey}},
		{bare, "step", invoke, nil},
		{bare, "step", "ses:SendEmail", nil},
	} {
		if got := c.in.RoleOf(c.function).Resources(c.action); !slices.Equal(got, c.want) {
			t.Errorf("%s has %s on %v, want %v", c.function, c.action, got, c.want)
		}
	}
	for _, statement := range s.RoleOf("step") {
		if strings.Contains(statement.Get("Action").Raw, "states:") {
			t.Errorf("the step function has a hold on the engine: %s", statement.Raw)
		}
		if senders := statement.Get("Condition.StringEqualsIgnoreCase.ses:FromAddress").Raw; statement.Get("Action").Str == "ses:SendEmail" && senders != `["shop@example.com"]` {
			t.Errorf("the step function may send email as %s", senders)
		}
	}
}
