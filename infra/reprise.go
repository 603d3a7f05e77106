// Package infra is the CDK construct that deploys a project folder to AWS.
//
//	app := awscdk.NewApp(nil)
//	stack := awscdk.NewStack(app, jsii.String("Shop"), nil)
//	if _, err := infra.New(stack, "Reprise", infra.Props{Project: "."}); err != nil {
//		log.Fatal(err)
//	}
//	app.Synth(nil)
//
// It builds its functions with `go build`, in the module of the working directory. That module
// needs only to require Reprise: `go mod tidy` then records all that the build takes.
package infra

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscognito"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/constructs-go/constructs/v10"
)

// Reprise is one deployment of a project.
type Reprise struct {
	// Construct holds all of the resources.
	Construct constructs.Construct
	// URL is the address of the API and the console, without a final slash.
	URL *string
	// StepFunction runs the actions. Grant it whatever your Go nodes need.
	StepFunction awslambda.Function
	// Alarms is the topic that every alarm notifies.
	Alarms awssns.Topic
	// Queues holds the queues that the stack has made, by workflow. Grant your senders the right to use them.
	Queues map[string]awssqs.Queue
	// UserPool holds the console's users. It is nil if Props.OIDC is set.
	UserPool awscognito.UserPool
	Table    awsdynamodb.Table
	Bucket   awss3.Bucket

	api awsapigatewayv2.CfnApi
}

// GrantAPI lets a role or a user call every route of the API under /v1.
func (r *Reprise) GrantAPI(grantee awsiam.IGrantable) {
	grantee.GrantPrincipal().AddToPrincipalPolicy(allow([]string{"execute-api:Invoke"},
		arn("execute-api", *r.api.Ref()+"/$default/*/v1/*"), arn("execute-api", *r.api.Ref()+"/$default/GET/openapi.json")))
}

// deployment is a Reprise while it is being built.
type deployment struct {
	Reprise
	props   Props
	project *project
	stack   awscdk.Stack
	// name is unique in the account and the region, and never changes.
	name        string
	undelivered awssqs.Queue
	functions   map[role]awslambda.Function
}

// New adds a project to a stack. For a project with faults, the error lists them as `reprise check` does.
func New(scope constructs.Construct, id string, props Props) (*Reprise, error) {
	stack := awscdk.Stack_Of(scope)
	props, err := props.withDefaults(*stack.StackName())
	if err != nil {
		return nil, err
	}
	project, err := loadProject(props)
	if err != nil {
		return nil, err
	}
	d := &deployment{props: props, project: project, stack: stack, functions: map[role]awslambda.Function{}}
	d.Construct, d.Queues = constructs.NewConstruct(scope, &id), map[string]awssqs.Queue{}
	d.name = "Reprise" + shortHash(knownName(stack)+"/"+*d.Construct.Node().Path())
	for _, warning := range project.warnings {
		awscdk.Annotations_Of(d.Construct).AddWarningV2(new("reprise:"+shortHash(warning)), &warning, nil)
	}
	files, err := d.bundle()
	if err != nil {
		return nil, err
	}

	d.addStorage()
	d.addAPI()
	signIn := d.addSignIn()
	machineRole := d.machineRole()
	if err := d.addKeeper(machineRole); err != nil {
		return nil, err
	}
	d.addFunctions(files, d.addMachines(files, machineRole), signIn)
	d.addRoutes(signIn)
	d.addSettleTriggers()
	if err := errors.Join(d.addSchedules(), d.addQueues(), d.addEventRules()); err != nil {
		return nil, err
	}
	d.addMonitoring()

	d.output("Url", "The API and the console", d.URL)
	d.output("SecretPrefix", "What stands before a secret's name in Secrets Manager", &props.SecretPrefix)
	return &d.Reprise, nil
}

// output gives an output a name that scripts can rely on: the construct's id, then the given one.
func (d *deployment) output(name, description string, value *string) {
	output := awscdk.NewCfnOutput(d.Construct, new(name+"Output"), &awscdk.CfnOutputProps{Value: value, Description: &description})
	output.OverrideLogicalId(new(camel(*d.Construct.Node().Id()) + name))
}

// knownName is empty for a nested stack, which is named only when it is deployed.
func knownName(stack awscdk.Stack) string {
	if *stack.Nested() {
		return ""
	}
	return *stack.StackName()
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%X", sum[:4])
}
