package infra

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"

	"github.com/reprise/reprise/functions/triggers/busevent"
	"github.com/reprise/reprise/functions/triggers/queue"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/trigger"
)

// mostReceives is how often a message of the stack's own queues is tried before it goes to the Undelivered queue.
const mostReceives = 50

// addQueues has the schedule function read each queue that a workflow names or asks for.
func (d *deployment) addQueues() error {
	byARN, own, err := queue.Sources(d.project.plans, d.project.vars)
	if err != nil {
		return err
	}
	for _, arn := range slices.Sorted(maps.Keys(byARN)) {
		d.readQueue("Reads"+shortHash(arn), arn)
	}
	for _, name := range own {
		id := "Queue" + camel(name) + shortHash(name)
		made := awssqs.NewQueue(d.Construct, &id, &awssqs.QueueProps{
			Encryption: awssqs.QueueEncryption_SQS_MANAGED, EnforceSSL: new(true), RetentionPeriod: awscdk.Duration_Days(new(14.0)),
			VisibilityTimeout: awscdk.Duration_Seconds(new(6 * profiles[scheduleRole].timeout.Seconds())),
			DeadLetterQueue:   &awssqs.DeadLetterQueue{Queue: d.undelivered, MaxReceiveCount: new(float64(mostReceives))},
			// It may still hold messages when its trigger is removed.
			RemovalPolicy: awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE,
		})
		made.Node().DefaultChild().(awssqs.CfnQueue).Tags().SetTag(new(queue.WorkflowTag), &name, nil, nil)
		d.Queues[name] = made
		d.readQueue("Reads"+id, *made.QueueArn(), "sqs:ListQueueTags")
		d.output("Queue"+camel(name), "The queue that starts "+name, made.QueueUrl())
	}
	return nil
}

func (d *deployment) readQueue(id, arn string, moreRights ...string) {
	function := d.functions[scheduleRole]
	function.AddToRolePolicy(allow(append(moreRights, "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"), arn))
	awslambda.NewCfnEventSourceMapping(d.Construct, &id, &awslambda.CfnEventSourceMappingProps{
		FunctionName: function.FunctionName(), EventSourceArn: &arn, BatchSize: new(10.0), FunctionResponseTypes: &[]*string{new("ReportBatchItemFailures")},
		// A backlog must not take the concurrency that the runs need.
		ScalingConfig: &awslambda.CfnEventSourceMapping_ScalingConfigProperty{MaximumConcurrency: new(5.0)},
	})
}

// addEventRules adds a rule for each `event` trigger. Their names share a start, so that one
// statement lets them all in: a policy has room for only a few dozen.
func (d *deployment) addEventRules() error {
	function, start := d.functions[scheduleRole], d.name+"-event-"
	var rules []awsevents.CfnRule
	for _, plan := range d.project.plans {
		for _, t := range plan.Triggers {
			if t.Event == nil {
				continue
			}
			pattern, badPattern := trigger.Resolve(t.Event.Pattern, d.project.vars)
			bus, badBus := trigger.Resolve(t.Event.Bus, d.project.vars)
			text, err := jsonvalue.Marshal(pattern)
			if err := cmp.Or(badPattern, badBus, err); err != nil {
				return fmt.Errorf("an event trigger of %s: %w", plan.Name, err)
			}
			id, props := shortHash(fmt.Sprint(plan.Name, bus, string(text))), &awsevents.CfnRuleProps{Description: new("Starts " + plan.Name)}
			if d.Construct.Node().TryFindChild(new("Event"+id)) != nil {
				continue
			}
			if props.Name = new(start + id); bus != nil {
				props.EventBusName = new(fmt.Sprint(bus))
			}
			props.Targets = &[]any{&awsevents.CfnRule_TargetProperty{
				Id: new("start"), Arn: function.FunctionArn(), DeadLetterConfig: &awsevents.CfnRule_DeadLetterConfigProperty{Arn: d.undelivered.QueueArn()},
				InputTransformer: &awsevents.CfnRule_InputTransformerProperty{InputTemplate: new(busevent.Template(plan.Name))},
			}}
			if err := json.Unmarshal(text, &props.EventPattern); err != nil {
				return err
			}
			rules = append(rules, awsevents.NewCfnRule(d.Construct, new("Event"+id), props))
		}
	}
	if len(rules) > 0 {
		d.admitRules(rules, arn("events", "rule/*"+start+"*"))
	}
	return nil
}

func (d *deployment) admitRules(rules []awsevents.CfnRule, arns string) {
	events := awsiam.NewServicePrincipal(new("events.amazonaws.com"), nil)
	permission := awslambda.NewCfnPermission(d.Construct, new("EventRules"), &awslambda.CfnPermissionProps{
		Action: new("lambda:InvokeFunction"), FunctionName: d.functions[scheduleRole].FunctionArn(), Principal: events.Service(), SourceArn: &arns,
	})
	d.undelivered.AddToResourcePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Principals: &[]awsiam.IPrincipal{events}, Actions: &[]*string{new("sqs:SendMessage")}, Resources: &[]*string{d.undelivered.QueueArn()},
		Conditions: &map[string]any{"ArnLike": map[string]any{"aws:SourceArn": arns}},
	}))
	for _, rule := range rules {
		rule.Node().AddDependency(permission)
	}
}
