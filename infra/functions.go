package infra

import (
	"strconv"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambdadestinations"

	"github.com/reprise/reprise/functions/lambdas/awsenv"
)

// role is what a function does, and the name of its main package.
type role string

const (
	stepRole     role = "step"
	flowRole     role = "flow"
	settleRole   role = "settle"
	replayRole   role = "replay"
	scheduleRole role = "schedule"
	apiRole      role = "api"
)

// roles is the order in which a deploy updates the functions: those that serve a run come before
// those that start one, so that a new plan never meets an old step function.
var roles = []role{stepRole, flowRole, settleRole, replayRole, scheduleRole, apiRole}

var profiles = map[role]struct {
	description string
	timeout     time.Duration
	// async is set if the function is called without anyone waiting for its answer.
	async bool
}{
	// Above the longest attempt, and below the timeout of a machine's Task.
	stepRole:     {"Runs actions", 15 * time.Minute, false},
	flowRole:     {"Runs the steps that are not actions", 15 * time.Minute, false},
	settleRole:   {"Closes runs, and sweeps", 15 * time.Minute, true},
	replayRole:   {"Works through bulk replays", 10 * time.Minute, true},
	scheduleRole: {"Starts a run for each tick, message and event", time.Minute, true},
	// API Gateway waits 30 s.
	apiRole: {"Serves the API, webhooks and the console", 29 * time.Second, false},
}

func (r role) kicksReplays() bool { return r == apiRole || r == settleRole || r == replayRole }

// seals is true of the functions that seal values or open them. A replay compares requests that
// hold secrets, and settle checks a handler's input by their real values. A tick's input has none.
func (r role) seals() bool { return r != scheduleRole }

// functionName is fixed, because machines that outlive many deploys call functions by name.
func (d *deployment) functionName(function role) string { return d.name + "-" + string(function) }

func (d *deployment) functionARN(function role) string {
	return arn("lambda", "function:"+d.functionName(function))
}

func (d *deployment) addFunctions(files bundle, current versions, people signIn) {
	release := awslambda.NewLayerVersion(d.Construct, new("Release"), &awslambda.LayerVersionProps{
		LayerVersionName: new(d.name + "-release"), Description: new("The project's plans and vars"),
		Code:               awslambda.Code_FromAsset(new(files.layer()), nil),
		CompatibleRuntimes: &[]awslambda.Runtime{awslambda.Runtime_PROVIDED_AL2023()},
	})
	sealKey := d.sealKey()
	var previous awslambda.Function
	for _, name := range roles {
		profile, id := profiles[name], camel(string(name))
		logs := d.logGroup(id+"Log", nil)
		identity := awsiam.NewRole(d.Construct, new(id+"Role"), &awsiam.RoleProps{
			AssumedBy: awsiam.NewServicePrincipal(new("lambda.amazonaws.com"), nil), Description: new("Reprise's " + string(name) + " function"),
		})
		logs.GrantWrite(identity)
		d.permit(name, identity, sealKey)

		environment := map[string]*string{}
		for variable, value := range d.settings(name, current, people, sealKey).Environment() {
			environment[variable] = &value
		}
		for variable, value := range d.props.Tracing {
			if name != stepRole { // It only hands on the ids of spans that others make.
				environment[variable] = &value
			}
		}
		props := &awslambda.FunctionProps{
			FunctionName: new(d.functionName(name)), Description: new("Reprise: " + profile.description),
			Runtime: awslambda.Runtime_PROVIDED_AL2023(), Architecture: awslambda.Architecture_ARM_64(), Handler: new("bootstrap"),
			Code: awslambda.Code_FromAsset(new(files.code(name)), nil), Layers: &[]awslambda.ILayerVersion{release},
			MemorySize: new(float64(d.props.MemoryMB)), Timeout: awscdk.Duration_Seconds(new(profile.timeout.Seconds())),
			Role: identity, LogGroup: logs, Environment: &environment,
			// A long run passes through the functions many times, and a bulk replay calls itself for
			// its next slice. Lambda must not take either for a loop, and drop the call.
			RecursiveLoop: awslambda.RecursiveLoop_ALLOW,
		}
		if name == stepRole {
			d.joinVPC(props, identity)
		}
		if profile.async {
			props.OnFailure = awslambdadestinations.NewSqsDestination(d.undelivered)
		}
		function := awslambda.NewFunction(d.Construct, &id, props)
		resource := function.Node().DefaultChild().(awslambda.CfnFunction)
		if previous != nil {
			resource.Node().AddDependency(previous.Node().DefaultChild())
		}
		resource.AddMetadata(new("cfn-lint"), map[string]any{
			"config": map[string]any{"ignore_checks": []string{"W3005"}},
			"reason": "The CDK makes a function wait for its role's policy, and names the role there too.",
		})
		d.functions[name], previous = function, function
	}
	d.StepFunction = d.functions[stepRole]
}

func (d *deployment) settings(function role, current versions, people signIn, sealKey string) awsenv.Settings {
	s := awsenv.Settings{
		Deployment: d.name, Table: *d.Table.TableName(), Bucket: *d.Bucket.BucketName(), URL: *d.URL, ReleaseDir: "/opt/" + releaseFolder,
		RetentionSeconds: strconv.Itoa(int(d.props.Retention.Seconds())), Shards: strconv.Itoa(d.props.IndexShards),
	}
	if function.seals() {
		s.SealKey = sealKey
	}
	if function == stepRole {
		s.SecretPrefix = d.props.SecretPrefix
		return s
	}
	s.MachineHead, s.MachineTails = current.head, current.tails
	if function.kicksReplays() {
		s.ReplayFunction = d.functionName(replayRole)
	}
	if function == apiRole {
		s.SecretPrefix = d.props.SecretPrefix
		s.Issuer, s.ClientID, s.Scope = people.Issuer, people.ClientID, people.Scope
		s.Audience, s.NameClaim, s.LoginURL = people.Audience, people.NameClaim, people.loginURL
	}
	return s
}
