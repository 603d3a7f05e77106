package infra_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/functions/triggers/schedule"
	"github.com/reprise/reprise/infra/stacktest"
	"github.com/reprise/reprise/shared/workflow"
)

var kept = map[string]string{"DeletionPolicy": "Retain", "UpdateReplacePolicy": "Retain"}

// release reads the catalog as a function would, from its environment and its layer.
func (s *stack) release(t *testing.T, function string) *workflow.Release {
	t.Helper()
	environment := s.Environment(function)
	settings, err := awsenv.Read(func(name string) string { return environment[name] })
	if err != nil {
		t.Fatal(err)
	}
	layer := s.one(t, "Lambda::LayerVersion")
	expect(t, s.Function(function), map[string]string{"Properties.Layers.0": s.Ref(layer.ID)})
	settings.ReleaseDir = filepath.Join(s.Asset(layer.Property("Content.S3Key").Str), strings.TrimPrefix(settings.ReleaseDir, "/opt/"))
	release, err := settings.Catalog()(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return release
}

// expectMachinesMatchPlans follows each workflow of a function's catalog to its definition.
func (s *stack) expectMachinesMatchPlans(t *testing.T, function string, count int) {
	t.Helper()
	definitions := map[string]string{}
	for _, machine := range s.All("StepFunctions::StateMachine") {
		definitions[s.Ref(machine.ID)+":1234"] = s.Asset(machine.Property("DefinitionS3Location.Key").Str)
	}
	workflows := s.release(t, function).Workflows
	if len(workflows) != count {
		t.Fatalf("%s knows %d workflows, want %d", function, len(workflows), count)
	}
	for name, deployed := range workflows {
		definition, err := os.ReadFile(definitions[deployed.Machine])
		if err != nil || !strings.Contains(string(definition), deployed.Plan.Version()) || strings.Contains(string(definition), "${") {
			t.Errorf("%s takes %s for %s, which is not its plan's machine (%v)", function, deployed.Machine, name, err)
		}
	}
}

func TestCdkNagAndCfnLintAreClean(t *testing.T) {
	if findings := plain(t).findings; len(findings) > 0 {
		t.Errorf("findings:\n%s", strings.Join(findings, "\n"))
	}
	if findings := everyGrant(t).findings; len(findings) != 1 || !strings.Contains(findings[0], "step chosen of orders calls a function whose name is not known") {
		t.Errorf("findings:\n%s", strings.Join(findings, "\n"))
	}
	cfnLint(t, plain(t).File, everyGrant(t).File)
}

func TestFunctionsGetTheRelease(t *testing.T) {
	s := everyGrant(t)
	for _, function := range functions {
		expect(t, s.Function(function), map[string]string{"Properties.Runtime": "provided.al2023", "Properties.Architectures": `["arm64"]`})
		if got := s.Environment(function)["REPRISE_URL"]; got != s.Outputs["RepriseUrl"] || !strings.HasPrefix(got, "https://") {
			t.Errorf("%s has the address %q", function, got)
		}
		if function != "step" {
			s.expectMachinesMatchPlans(t, function, 2)
		}
	}
	if release := s.release(t, "step"); len(release.Workflows) > 0 || release.Vars["RESIZER"] != "resize-image:live" {
		t.Errorf("the step function has %+v", release)
	}
}

func TestRunsInFlightOutliveADeploy(t *testing.T) {
	before, after := everyGrant(t), plain(t)
	for _, machine := range before.All("StepFunctions::StateMachine") {
		if strings.HasSuffix(machine.Property("StateMachineName").Str, "-keeper") {
			continue // It holds no run, and the sweep replaces a keeper that has died.
		}
		expect(t, machine, kept)
		// A fixed name would still be taken when a removed workflow is added again.
		expect(t, machine, map[string]string{"Properties.StateMachineType": "STANDARD", "Properties.StateMachineName": ""})
	}
	for _, version := range before.All("StepFunctions::StateMachineVersion") {
		expect(t, version, kept)
		// Only a new definition, which is a new revision too, may publish. After two rollbacks, the revision has a version already.
		definition, _ := os.ReadFile(before.Asset(version.Property("Description").Str + ".json"))
		if expect(t, version, map[string]string{"Properties.StateMachineRevisionId": ""}); !strings.Contains(string(definition), "Reprise workflow") {
			t.Errorf("%s does not follow a definition", version.ID)
		}
	}
	if was, is := before.release(t, "api").Workflows["greet"].Machine, after.release(t, "api").Workflows["greet"].Machine; was != is {
		t.Errorf("removing one workflow moved another from %s to %s", was, is)
	}

	removed := strings.TrimSuffix(before.release(t, "api").Workflows["orders"].Machine, ":1234")
	execution := strings.Replace(removed, ":stateMachine:", ":execution:", 1) + ":RUN-1-0"
	for _, function := range functions[1:] {
		if role := after.RoleOf(function); !role.Allows("states:StartExecution", removed) || !role.Allows("states:StopExecution", execution) {
			t.Errorf("%s can no longer replay or cancel the runs of a removed workflow", function)
		}
	}
	machineRole := after.Role(after.All("StepFunctions::StateMachine")[0].Property("RoleArn").Str)
	for _, function := range functions[:3] {
		if !machineRole.Allows("lambda:InvokeFunction", before.Arn(before.Function(function).ID)) {
			t.Errorf("old machines can no longer call the %s function", function)
		}
	}
	pattern := after.rule(t, "StatusChange").Property("EventPattern.detail.stateMachineArn.0.wildcard").Str
	if !stacktest.Matches(pattern, removed) || stacktest.Matches(pattern, stacktest.ARN("states", "stateMachine:Theirs")) {
		t.Errorf("the status rule matches %s", pattern)
	}
}

func TestFunctionsThatServeRunsAreUpdatedFirst(t *testing.T) {
	s := everyGrant(t)
	for i, function := range functions[1:] {
		if waitsFor := stacktest.Strings(s.Function(function).Get("DependsOn")); !slices.Contains(waitsFor, s.Function(functions[i]).ID) {
			t.Errorf("%s waits for %v", function, waitsFor)
		}
	}
}

func TestTheLedgerIsKeptAndPrivate(t *testing.T) {
	s := everyGrant(t)
	table, bucket := s.one(t, "DynamoDB::Table"), s.one(t, "S3::Bucket")
	expect(t, table, kept)
	expect(t, bucket, kept)
	for _, function := range []string{"step", "flow", "api"} {
		expect(t, s.one(t, "SecretsManager::Secret"), map[string]string{
			"DeletionPolicy": "RetainExceptOnCreate", "Properties.Name": s.Environment(function)["REPRISE_SEAL_KEY"],
		})
	}
	expect(t, table, map[string]string{
		"Properties.BillingMode": "PAY_PER_REQUEST", "Properties.PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled": "true",
	})
	expect(t, bucket, map[string]string{"Properties.PublicAccessBlockConfiguration.@values": "[true,true,true,true]"})
	expect(t, s.one(t, "S3::BucketPolicy"), map[string]string{
		"Properties.PolicyDocument.Statement.#.Effect": `["Deny"]`, "Properties.PolicyDocument.Statement.0.Condition.Bool.aws:SecureTransport": "false",
	})
	for _, logs := range s.All("Logs::LogGroup") {
		expect(t, logs, map[string]string{"Properties.RetentionInDays": "30"})
	}
	const variable = "REPRISE_RETENTION_SECONDS"
	if usual, chosen := s.Environment("settle")[variable], plain(t).Environment("settle")[variable]; usual != "7776000" || chosen != "604800" {
		t.Errorf("runs are kept for %s s by default, and for %s s when 7d is asked for", usual, chosen)
	}
}

func TestRoutes(t *testing.T) {
	s := everyGrant(t)
	got := map[string]string{}
	for _, route := range s.All("ApiGatewayV2::Route") {
		got[route.Property("RouteKey").Str] = route.Property("AuthorizationType").Str + route.Property("AuthorizationScopes").Raw
	}
	want := map[string]string{
		"GET /": "NONE", "GET /{proxy+}": "NONE", "GET /healthz": "NONE", "HEAD /healthz": "NONE",
		"POST /hooks/{workflow}": "NONE", "GET /openapi.json": "AWS_IAM",
	}
	for _, method := range []string{"GET", "POST", "DELETE"} {
		want[method+" /v1/{proxy+}"], want[method+" /console/v1/{proxy+}"] = "AWS_IAM", `JWT["reprise/api"]`
	}
	if !maps.Equal(got, want) {
		t.Errorf("the routes are %v", got)
	}
	expect(t, s.one(t, "ApiGatewayV2::Integration"), map[string]string{
		"Properties.PayloadFormatVersion": "2.0", "Properties.IntegrationUri": s.Arn(s.Function("api").ID),
	})
	gateway := s.Ref(s.one(t, "ApiGatewayV2::Api").ID)
	for _, role := range s.All("IAM::Role") {
		if allowed := s.Role(s.Arn(role.ID)).Allows("execute-api:Invoke", stacktest.ARN("execute-api", gateway+"/$default/POST/v1/runs/R/replay")); allowed != strings.HasPrefix(role.ID, "Client") {
			t.Errorf("%s may call the API: %t", role.ID, allowed)
		}
	}
}

func TestOpenRoutesAreThrottled(t *testing.T) {
	s := everyGrant(t)
	stage := s.one(t, "ApiGatewayV2::Stage")
	for _, route := range s.All("ApiGatewayV2::Route") {
		settings := stage.Property("RouteSettings").Map()[route.Property("RouteKey").Str]
		throttled := settings.Get("ThrottlingRateLimit").Int() > 0 && settings.Get("ThrottlingBurstLimit").Int() > 0
		madeFirst := slices.Contains(stacktest.Strings(stage.Get("DependsOn")), route.ID)
		if open := route.Property("AuthorizationType").Str == "NONE"; throttled != open || open && !madeFirst {
			t.Errorf("%s has the settings %s; the stage waits for it: %t", route.ID, settings.Raw, madeFirst)
		}
	}
	if got := plain(t).one(t, "ApiGatewayV2::Stage").Property("RouteSettings").Map()["POST /hooks/{workflow}"]; got.Get("ThrottlingRateLimit").Int() != 900 {
		t.Errorf("with a webhook-rate of 900, the settings are %s", got.Raw)
	}
}

func TestPeopleSignInAtCognitoOrAtTheUsersIssuer(t *testing.T) {
	s := everyGrant(t)
	client := s.one(t, "Cognito::UserPoolClient")
	expect(t, s.one(t, "Cognito::UserPool"), map[string]string{"Properties.AdminCreateUserConfig.AllowAdminCreateUserOnly": "true"})
	expect(t, client, map[string]string{
		"Properties.AllowedOAuthFlows": `["code"]`, "Properties.GenerateSecret": "", "Properties.CallbackURLs.0": s.Outputs["RepriseUrl"] + "/",
	})
	expect(t, s.one(t, "ApiGatewayV2::Authorizer"), map[string]string{
		"Properties.JwtConfiguration.Audience.0": s.Ref(client.ID),
		"Properties.JwtConfiguration.Issuer":     "https://cognito-idp.us-east-1.amazonaws.com/" + s.Outputs["RepriseUserPool"],
	})

	own := plain(t)
	expect(t, own.one(t, "ApiGatewayV2::Authorizer"), map[string]string{
		"Properties.JwtConfiguration": `{"Audience":["https://reprise.example.com"],"Issuer":"https://id.example.com/"}`,
	})
	if pools, api := own.All("Cognito::UserPool"), own.Environment("api"); len(pools) > 0 || api["REPRISE_NAME_CLAIM"] != "upn" || api["REPRISE_SCOPE"] != "workflows" {
		t.Errorf("with an issuer of one's own there are %d pools, and the API has %v", len(pools), api)
	}
}

func TestSchedules(t *testing.T) {
	s := everyGrant(t)
	var got []string
	for _, rule := range s.All("Scheduler::Schedule") {
		got = append(got, rule.Property("ScheduleExpression").Str+" "+rule.Property("ScheduleExpressionTimezone").Str)
		input := rule.Property("Target.Input").Str
		var tick schedule.Tick
		if err := json.Unmarshal([]byte(input), &tick); err != nil || !strings.Contains(input, `"<aws.scheduler.scheduled-time>"`) {
			t.Errorf("Scheduler would not fill in %s (%v)", input, err)
		}
		if !slices.ContainsFunc(s.release(t, "schedule").Workflows[tick.Workflow].Plan.Triggers, func(trigger workflow.Trigger) bool {
			return trigger.Schedule != nil && schedule.ID(trigger.Schedule) == tick.Schedule
		}) {
			t.Errorf("the schedule function does not know %s", input)
		}
		if target := rule.Property("Target.Arn").Str; !s.Role(rule.Property("Target.RoleArn").Str).Allows("lambda:InvokeFunction", target) || target != s.Arn(s.Function("schedule").ID) {
			t.Errorf("%s cannot call the schedule function", rule.ID)
		}
	}
	slices.Sort(got)
	if want := []string{"cron(0 7 ? * MON-FRI *) Europe/Berlin", "cron(30 6 1 * ? *) UTC", "cron(30 6 ? * SUN *) UTC"}; !slices.Equal(got, want) {
		t.Errorf("the schedules are %q", got)
	}
}

func (s *stack) rule(t *testing.T, name string) stacktest.Resource {
	t.Helper()
	rules := s.All("Events::Rule")
	at := slices.IndexFunc(rules, func(rule stacktest.Resource) bool { return strings.Contains(rule.ID, name) })
	if at < 0 {
		t.Fatalf("there is no rule %s", name)
	}
	return rules[at]
}

func TestNoAsynchronousCallIsLost(t *testing.T) {
	s := everyGrant(t)
	named := func(kind, name string) stacktest.Resource {
		all := s.All(kind)
		return all[slices.IndexFunc(all, func(r stacktest.Resource) bool { return strings.Contains(r.ID, name) })]
	}
	queue := s.Arn(named("SQS::Queue", "Undelivered").ID)
	expect(t, s.rule(t, "Sweep"), map[string]string{"Properties.ScheduleExpression": "rate(1 minute)", "Properties.Targets.0.Input": `{"job":"sweep"}`})
	expect(t, s.rule(t, "StatusChange"), map[string]string{"Properties.EventPattern.detail.status": `["FAILED","TIMED_OUT","ABORTED"]`})
	senders := named("SQS::QueuePolicy", "Undelivered").Property("PolicyDocument.Statement.#.Condition").Raw
	for _, rule := range s.All("Events::Rule") {
		function := "schedule"
		if strings.Contains(rule.Property("Targets.0.Input").Str, "job") || strings.Contains(rule.ID, "StatusChange") {
			function = "settle"
		}
		expect(t, rule, map[string]string{"Properties.Targets.0.Arn": s.Arn(s.Function(function).ID), "Properties.Targets.0.DeadLetterConfig.Arn": queue})
		source := s.Arn(rule.ID)
		if name := rule.Property("Name").Str; name != "" { // The rules of triggers share one grant, by the start of their names.
			source = stacktest.ARN("events", "rule/*"+name[:strings.LastIndex(name, "-")+1]+"*")
		}
		mayCall := slices.ContainsFunc(s.All("Lambda::Permission"), func(p stacktest.Resource) bool { return p.Property("SourceArn").Str == source })
		if !mayCall || !strings.Contains(senders, source) {
			t.Errorf("%s cannot reach both the function and the queue", rule.ID)
		}
	}
	for _, rule := range s.All("Scheduler::Schedule") {
		if rule.Property("Target.DeadLetterConfig.Arn").Str != queue || !s.Role(rule.Property("Target.RoleArn").Str).Allows("sqs:SendMessage", queue) {
			t.Errorf("%s has no way to the queue", rule.ID)
		}
	}
	destinations := map[string]string{}
	for _, config := range s.All("Lambda::EventInvokeConfig") {
		destinations[config.Property("FunctionName").Str] = config.Property("DestinationConfig.OnFailure.Destination").Str
	}
	for _, function := range []string{"settle", "replay", "schedule"} {
		if destinations[s.Ref(s.Function(function).ID)] != queue || !s.RoleOf(function).Allows("sqs:SendMessage", queue) {
			t.Errorf("%s has no way to the queue", function)
		}
	}
}

func TestAlarmsAndTheDashboard(t *testing.T) {
	s := plain(t)
	dashboard, watched := s.one(t, "CloudWatch::Dashboard").Property("DashboardBody").Str, map[string]string{}
	for _, alarm := range s.All("CloudWatch::Alarm") {
		expect(t, alarm, map[string]string{"Properties.AlarmActions.0": s.Outputs["RepriseAlarmTopic"]})
		watched[alarm.Property("MetricName").Str] = alarm.Property("Dimensions.0.Value").Str
	}
	for _, metric := range []string{"RunsFailed", "Retries", "DeadLetters"} {
		if watched[metric] != s.Environment("step")["REPRISE_DEPLOYMENT"] || !strings.Contains(dashboard, `"Reprise","`+metric+`"`) {
			t.Errorf("%s lacks its alarm or its graph", metric)
		}
	}
	expect(t, s.one(t, "SNS::Subscription"), map[string]string{"Properties.Endpoint": "oncall@example.com"})
}
