package infra

import (
	"maps"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"
)

// arn names a resource in the stack's account and region.
func arn(service, resource string) string {
	return "arn:" + *awscdk.Aws_PARTITION() + ":" + service + ":" + *awscdk.Aws_REGION() + ":" + *awscdk.Aws_ACCOUNT_ID() + ":" + resource
}

func allow(actions []string, resources ...string) awsiam.PolicyStatement {
	return awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{Actions: jsii.Strings(actions...), Resources: jsii.Strings(resources...)})
}

// ownAccount is a service, while it acts for this account.
func ownAccount(service string) awsiam.IPrincipal {
	return awsiam.NewServicePrincipal(&service, &awsiam.ServicePrincipalOpts{
		Conditions: &map[string]any{"StringEquals": map[string]any{"aws:SourceAccount": awscdk.Aws_ACCOUNT_ID()}},
	})
}

// suppress tells cdk-nag, for each of some rules, why a resource departs from it.
func suppress(resource constructs.IConstruct, reasons map[string]string) {
	var suppressions []*cdknag.NagPackSuppression
	for _, rule := range slices.Sorted(maps.Keys(reasons)) {
		suppressions = append(suppressions, &cdknag.NagPackSuppression{Id: &rule, Reason: new(reasons[rule])})
	}
	cdknag.NagSuppressions_AddResourceSuppressions(resource, &suppressions, new(true))
}

// explainWildcard suppresses cdk-nag's finding for the resources of a role's policy that match a
// regular expression, and for no others.
func explainWildcard(role awsiam.IRole, resources, reason string) {
	cdknag.NagSuppressions_AddResourceSuppressions(role, &[]*cdknag.NagPackSuppression{{
		Id: new("AwsSolutions-IAM5"), Reason: &reason,
		AppliesTo: &[]any{map[string]any{"regex": "/^Resource::" + resources + "$/"}},
	}}, new(true))
}
