package infra

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsscheduler"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/functions/triggers/schedule"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/workflow/cron"
)

func (d *deployment) addSettleTriggers() {
	d.settleRule("StatusChange", "", &awsevents.CfnRuleProps{EventPattern: map[string]any{
		"source":      []string{"aws.states"},
		"detail-type": []string{awsenv.StatusChange},
		"detail": map[string]any{
			"status":          []string{string(engine.Failed), string(engine.TimedOut), string(engine.Aborted)},
			"stateMachineArn": []any{map[string]any{"wildcard": "*" + d.name + "*"}},
		},
	}})
	d.settleRule("Sweep", awsenv.Sweep, &awsevents.CfnRuleProps{ScheduleExpression: new("rate(1 minute)")})
	d.settleRule("Prune", awsenv.Prune, &awsevents.CfnRuleProps{ScheduleExpression: new("rate(1 hour)")})
}

// settleRule has a rule ask the settle function for a job or, without one, pass on its event.
func (d *deployment) settleRule(id string, job awsenv.Job, props *awsevents.CfnRuleProps) {
	settle, events := d.functions[settleRole], awsiam.NewServicePrincipal(new("events.amazonaws.com"), nil)
	target := &awsevents.CfnRule_TargetProperty{
		Id: new("settle"), Arn: settle.FunctionArn(), DeadLetterConfig: &awsevents.CfnRule_DeadLetterConfigProperty{Arn: d.undelivered.QueueArn()},
	}
	if job != "" {
		target.Input = new(fmt.Sprintf(`{"job":%q}`, job))
	}
	props.Targets = &[]any{target}
	rule := awsevents.NewCfnRule(d.Construct, &id, props)
	settle.AddPermission(&id, &awslambda.Permission{Principal: events, SourceArn: rule.AttrArn()})
	d.undelivered.AddToResourcePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Principals: &[]awsiam.IPrincipal{events}, Actions: &[]*string{new("sqs:SendMessage")}, Resources: &[]*string{d.undelivered.QueueArn()},
		Conditions: &map[string]any{"ArnEquals": map[string]any{"aws:SourceArn": rule.AttrArn()}},
	}))
}

// A stack holds 500 resources, so schedules past the first ones go into nested stacks. One that
// moves exists twice for a moment, which is harmless: a tick starts one run however often it comes.
const (
	schedulesInStack = 100
	schedulesNested  = 400
)

// tickRule is one EventBridge schedule. A cron line that sets both day fields takes two.
type tickRule struct{ id, description, expression, timezone, payload string }

func (d *deployment) addSchedules() error {
	rules, err := d.project.tickRules()
	if err != nil || len(rules) == 0 {
		return err
	}
	function := d.functions[scheduleRole]
	caller := awsiam.NewRole(d.Construct, new("SchedulerRole"), &awsiam.RoleProps{
		AssumedBy: ownAccount("scheduler.amazonaws.com"), Description: new("Reprise's schedules"),
	})
	caller.AddToPolicy(allow([]string{"lambda:InvokeFunction"}, *function.FunctionArn()))
	caller.AddToPolicy(allow([]string{"sqs:SendMessage"}, *d.undelivered.QueueArn()))
	scope := constructs.NewConstruct(d.Construct, new("Schedules"))
	for i, rule := range rules {
		if past := i - schedulesInStack; past >= 0 && past%schedulesNested == 0 {
			scope = awscdk.NewNestedStack(d.Construct, new(fmt.Sprint("Schedules", past/schedulesNested+2)), nil)
		}
		awsscheduler.NewCfnSchedule(scope, &rule.id, &awsscheduler.CfnScheduleProps{
			Description: &rule.description, ScheduleExpression: &rule.expression, ScheduleExpressionTimezone: &rule.timezone,
			FlexibleTimeWindow: &awsscheduler.CfnSchedule_FlexibleTimeWindowProperty{Mode: new("OFF")},
			Target: &awsscheduler.CfnSchedule_TargetProperty{
				Arn: function.FunctionArn(), RoleArn: caller.RoleArn(), Input: &rule.payload,
				RetryPolicy:      &awsscheduler.CfnSchedule_RetryPolicyProperty{MaximumRetryAttempts: new(185.0), MaximumEventAgeInSeconds: new(86400.0)},
				DeadLetterConfig: &awsscheduler.CfnSchedule_DeadLetterConfigProperty{Arn: d.undelivered.QueueArn()},
			},
		})
	}
	return nil
}

func (p *project) tickRules() ([]tickRule, error) {
	var rules []tickRule
	for _, plan := range p.plans {
		for _, trigger := range plan.Triggers {
			when := trigger.Schedule
			if when == nil {
				continue
			}
			line, err := cron.Parse(when.Cron, when.Timezone)
			if err != nil {
				return nil, fmt.Errorf("a schedule of %s: %w", plan.Name, err)
			}
			payload, err := schedule.Payload(plan.Name, when)
			if err != nil {
				return nil, err
			}
			for _, expression := range line.EventBridge() {
				rule := tickRule{plan.Name + shortHash(string(payload)+expression), "Starts " + plan.Name, expression, cmp.Or(when.Timezone, "UTC"), string(payload)}
				if !slices.Contains(rules, rule) {
					rules = append(rules, rule)
				}
			}
		}
	}
	return rules, nil
}
