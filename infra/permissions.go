package infra

import (
	"maps"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"
)

// permit gives a function's role what its code calls, and no more.
func (d *deployment) permit(function role, identity awsiam.Role, sealKey string) {
	d.permitLedger(identity, function == settleRole || function == apiRole)
	if function.seals() {
		identity.AddToPolicy(allow([]string{"secretsmanager:GetSecretValue"}, secretARN(sealKey)))
	}
	if function == stepRole {
		// This function sends requests that workflows and their inputs shape, so it has no hold on
		// Step Functions, and none on the other functions.
		d.permitSecrets(identity, d.project.stepSecrets)
		d.permitActions(identity)
		return
	}
	d.permitEngine(identity)
	if function.kicksReplays() {
		identity.AddToPolicy(allow([]string{"lambda:InvokeFunction"}, d.functionARN(replayRole)))
	}
	if function == apiRole {
		d.permitSecrets(identity, d.project.hookSecrets)
	}
	if function == settleRole {
		identity.AddToPolicy(allow([]string{"states:ListStateMachineVersions", "states:DeleteStateMachineVersion"}, d.machineARNs("stateMachine")))
		identity.AddToPolicy(allow([]string{"states:ListStateMachines"}, "*"))
	}
}

// permitLedger lets only the sweep, and the API for an erasure, delete in bulk. No role may scan.
func (d *deployment) permitLedger(identity awsiam.Role, deletes bool) {
	// A transaction needs the right to each of its parts, and has none of its own.
	rows := []string{"dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:DeleteItem", "dynamodb:ConditionCheckItem"}
	objects := []string{"s3:GetObject", "s3:PutObject"}
	// Without this, S3 answers for a missing object as for a forbidden one.
	listing := []string{"s3:ListBucket"}
	if deletes {
		rows, objects = append(rows, "dynamodb:BatchWriteItem"), append(objects, "s3:DeleteObject", "s3:DeleteObjectVersion")
		listing = append(listing, "s3:ListBucketVersions")
	}
	table, bucket := *d.Table.TableArn(), *d.Bucket.BucketArn()
	identity.AddToPolicy(allow(rows, table))
	identity.AddToPolicy(allow([]string{"dynamodb:Query"}, table+"/index/*"))
	identity.AddToPolicy(allow(objects, bucket+"/*"))
	identity.AddToPolicy(allow(listing, bucket))
	explainWildcard(identity, `<.*\.Arn>\/(index\/)?\*`, "The objects of the ledger's own bucket, and the indexes of its own table.")
}

func (d *deployment) permitEngine(identity awsiam.Role) {
	identity.AddToPolicy(allow([]string{"states:StartExecution"}, d.machineARNs("stateMachine")))
	identity.AddToPolicy(allow([]string{"states:StopExecution", "states:DescribeExecution"}, d.machineARNs("execution")))
	identity.AddToPolicy(allow([]string{"states:SendTaskSuccess"}, "*"))
	explainWildcard(identity, `\*`, "SendTaskSuccess and ListStateMachines take no resource. The first needs a task's token, and the second shows only names.")
	explainWildcard(identity, `.*:\*`+d.name+`\*`, "The deployment's own machines, among them those of removed workflows, which the stack no longer knows.")
}

// perStatement keeps statements small enough for the CDK to spread them over several policies.
const perStatement = 20

func (d *deployment) permitSecrets(identity awsiam.Role, names []string) {
	for some := range slices.Chunk(names, perStatement) {
		var secrets []string
		for _, name := range some {
			secrets = append(secrets, secretARN(d.props.SecretPrefix+name))
		}
		identity.AddToPolicy(allow([]string{"secretsmanager:GetSecretValue"}, secrets...))
	}
}

// secretARN leaves room for the six characters with which Secrets Manager ends an ARN.
func secretARN(name string) string { return arn("secretsmanager", "secret:"+name+"-??????") }

func (d *deployment) permitActions(identity awsiam.Role) {
	for _, grant := range d.project.grants {
		for some := range slices.Chunk(grant.Resources, perStatement) {
			statement := allow(grant.Actions, some...)
			for _, operator := range slices.Sorted(maps.Keys(grant.Conditions)) {
				condition := map[string]any{}
				for key, values := range grant.Conditions[operator] {
					condition[key] = jsii.Strings(values...)
				}
				statement.AddCondition(&operator, condition)
			}
			identity.AddToPolicy(statement)
		}
		if grant.Wildcard != "" {
			explainWildcard(identity, grant.Wildcard, grant.Reason)
		}
	}
}
