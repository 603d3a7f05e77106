package infra

import (
	"strings"
	"unicode"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3assets"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/compile"
)

// versions spells the ARNs of the current machine versions, as awsenv.Settings takes them.
type versions struct{ head, tails string }

// addMachines gives each workflow a machine and a version. Both stay when they are replaced or
// removed, since deleting them would end the runs in flight and rule out replays.
//
// So CloudFormation has to name the machines: a fixed name would be taken when a removed workflow
// comes back. It makes a name from the logical id, which therefore carries the deployment's name
// for policies and rules to match.
func (d *deployment) addMachines(files bundle, role awsiam.Role) versions {
	scope := constructs.NewConstruct(d.Construct, new("Workflows"))
	var head string
	var tails []string
	for _, plan := range d.project.plans {
		group := constructs.NewConstruct(scope, &plan.Name)
		// Definitions may be 1 MB each, and so may the whole template.
		definition := awss3assets.NewAsset(group, new("Definition"), &awss3assets.AssetProps{Path: new(files.definition(plan))})
		machine := awsstepfunctions.NewCfnStateMachine(group, new("Machine"), &awsstepfunctions.CfnStateMachineProps{
			StateMachineType: new("STANDARD"),
			RoleArn:          role.RoleArn(),
			DefinitionS3Location: &awsstepfunctions.CfnStateMachine_S3LocationProperty{
				Bucket: definition.S3BucketName(), Key: definition.S3ObjectKey(),
			},
		})
		id := d.machineID(plan)
		machine.OverrideLogicalId(&id)
		machine.ApplyRemovalPolicy(awscdk.RemovalPolicy_RETAIN, nil)
		suppress(machine, withoutLogs)

		// A new definition replaces this resource, which publishes a version and keeps the old one. It must not
		// follow the revision: a rollback makes one too, and a second rollback would leave that published.
		version := awsstepfunctions.NewCfnStateMachineVersion(group, new("Version"), &awsstepfunctions.CfnStateMachineVersionProps{
			StateMachineArn: machine.Ref(), Description: definition.AssetHash(),
		})
		version.OverrideLogicalId(new("Version" + id))
		version.ApplyRemovalPolicy(awscdk.RemovalPolicy_RETAIN, nil)

		// The id at the end makes sure of a second part, also where an emulator skips versions.
		parts := awscdk.Fn_Split(&id, new(*version.Ref()+id), new(2.0))
		head, tails = *(*parts)[0], append(tails, *(*parts)[1])
	}
	return versions{head, strings.Join(tails, ",")}
}

var withoutLogs = map[string]string{
	"AwsSolutions-SF1": "The ledger holds each run's history, and a machine's state holds only ids.",
	"AwsSolutions-SF2": "The ledger times each attempt, and traces would add to the cost of every run.",
}

// addKeeper adds the machine that looks after services. A project with none has it too, since
// steps may still be parked for a service that has been removed.
func (d *deployment) addKeeper(role awsiam.Role) error {
	compiled, err := asl.Marshal(compile.Keeper())
	if err != nil {
		return err
	}
	suppress(awsstepfunctions.NewCfnStateMachine(d.Construct, new("Keeper"), &awsstepfunctions.CfnStateMachineProps{
		StateMachineName: new(awsenv.KeeperName(d.name)), StateMachineType: new("STANDARD"), RoleArn: role.RoleArn(),
		DefinitionString: new(d.nameFunctions(compiled)),
	}), withoutLogs)
	return nil
}

// machineID is short enough for CloudFormation to keep it whole in a name of 80 characters.
func (d *deployment) machineID(plan *workflow.Plan) string {
	readable := camel(plan.Name)
	return d.name + readable[:min(len(readable), 24)] + shortHash(plan.Name)
}

// machineRole names the functions rather than referring to them, since they refer to the machines.
func (d *deployment) machineRole() awsiam.Role {
	role := awsiam.NewRole(d.Construct, new("MachineRole"), &awsiam.RoleProps{
		AssumedBy: ownAccount("states.amazonaws.com"), Description: new("Reprise's state machines"),
	})
	role.AddToPolicy(allow([]string{"lambda:InvokeFunction"}, d.functionARN(stepRole), d.functionARN(flowRole), d.functionARN(settleRole)))
	return role
}

// machineARNs matches the deployment's resources of a type, those of removed workflows too.
func (d *deployment) machineARNs(resourceType string) string {
	return arn("states", resourceType+":*"+d.name+"*")
}

// camel keeps the letters and digits, which are all that a logical id may hold.
func camel(name string) string {
	var id strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		id.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return id.String()
}
