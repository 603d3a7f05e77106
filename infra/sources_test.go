package infra_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscertificatemanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/infra"
	"github.com/reprise/reprise/infra/stacktest"
)

func TestQueuesAndEventsReachTheScheduleFunctionOnlyWhereAsked(t *testing.T) {
	s, bare := everyGrant(t), plain(t)
	mappings := s.All("Lambda::EventSourceMapping")
	for _, mapping := range mappings {
		expect(t, mapping, map[string]string{"Properties.FunctionResponseTypes.0": "ReportBatchItemFailures", "Properties.FunctionName": s.Ref(s.Function("schedule").ID)})
		if arn := mapping.Property("EventSourceArn").Str; !s.RoleOf("schedule").Allows("sqs:DeleteMessage", arn) {
			t.Errorf("the function may not delete from %s", arn)
		}
	}
	expect(t, s.rule(t, "Event"), map[string]string{
		"Properties.EventBusName": "orders", "Properties.EventPattern.detail.total.0.numeric.1": "9.5",
		"Properties.Targets.0.InputTransformer.InputTemplate": `{"workflow":"orders","event":<aws.events.event.json>}`,
	})
	if got := fmt.Sprint(len(mappings), len(bare.All("Lambda::EventSourceMapping")), len(bare.All("SQS::Queue")), len(bare.All("Events::Rule"))); got != "2 0 1 3" {
		t.Errorf("mappings, and a plain project's mappings, queues and rules: %s", got)
	}
}

func TestTheStepFunctionJoinsAVPCAndTheAPIHasADomain(t *testing.T) {
	app := newApp(t, "private", nil)
	scope := awscdk.NewStack(app, new("Shop"), nil)
	network := awsec2.NewVpc(scope, new("Network"), nil)
	_, err := infra.New(scope, "Reprise", infra.Props{
		Project: "testdata/plain", VPC: network, Subnets: &awsec2.SubnetSelection{SubnetType: awsec2.SubnetType_PRIVATE_WITH_EGRESS},
		SecurityGroups: []awsec2.ISecurityGroup{awsec2.NewSecurityGroup(scope, new("Steps"), &awsec2.SecurityGroupProps{Vpc: network})},
		DomainName:     "flows.example.com", Certificate: awscertificatemanager.Certificate_FromCertificateArn(scope, new("Certificate"), new(stacktest.ARN("acm", "certificate/1"))),
	})
	if err != nil {
		t.Fatal(err)
	}
	read, err := stacktest.Read(*app.Synth(nil).GetStackByName(new("Shop")).TemplateFullPath())
	if err != nil {
		t.Fatal(err)
	}
	s := &stack{Stack: read}
	expect(t, s.Function("step"), map[string]string{"Properties.VpcConfig.SubnetIds.#": "2", "Properties.VpcConfig.SecurityGroupIds.#": "1"})
	expect(t, s.Function("api"), map[string]string{"Properties.VpcConfig": "", "Properties.Environment.Variables.REPRISE_URL": "https://flows.example.com"})
	expect(t, s.one(t, "Cognito::UserPoolClient"), map[string]string{"Properties.CallbackURLs.0": "https://flows.example.com/"})
	expect(t, s.one(t, "ApiGatewayV2::ApiMapping"), map[string]string{"Properties.DomainName": s.Ref(s.one(t, "ApiGatewayV2::DomainName").ID)})
	if !s.RoleOf("step").Allows("ec2:CreateNetworkInterface", "*") {
		t.Error("Lambda could not join the network")
	}
}

func TestTheAccessLogIsAVendedLog(t *testing.T) {
	if !slices.ContainsFunc(plain(t).All("Logs::LogGroup"), func(group stacktest.Resource) bool {
		return strings.Contains(group.ID, "AccessLog") && strings.HasPrefix(group.Property("LogGroupName").Str, "/aws/vendedlogs/")
	}) {
		t.Error("the access log's group is elsewhere")
	}
}

// testdata/retained-in-release-1.json has what that release's template for everyGrant retains. A
// machine's definition changes in place, and its version is meant to be replaced.
func TestAStackOfTheLastReleaseUpdatesInPlace(t *testing.T) {
	recorded, err := os.ReadFile("testdata/retained-in-release-1.json")
	template, unread := os.ReadFile(everyGrant(t).File)
	if err := errors.Join(err, unread); err != nil || len(gjson.ParseBytes(recorded).Map()) == 0 {
		t.Fatal("no resource is on record:", err)
	}
	for id, was := range gjson.ParseBytes(recorded).Map() {
		is := gjson.GetBytes(template, "Resources."+id)
		if is.Get("Type").Str != was.Get("Type").Str || is.Get("DeletionPolicy").Str != was.Get("DeletionPolicy").Str {
			t.Errorf("%s is gone, or no longer retained", id)
		}
		if was.Get("Type").Str == "AWS::StepFunctions::StateMachineVersion" {
			continue
		}
		for name := range is.Get("Properties").Map() {
			if name != "DefinitionS3Location" && !reflect.DeepEqual(is.Get("Properties."+name).Value(), was.Get("Properties."+name).Value()) {
				t.Errorf("%s has changed its %s", id, name)
			}
		}
	}
}
