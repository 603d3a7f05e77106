package infra

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/aws-cdk-go/awscdk/v2/interfaces/interfacesawscloudwatch"

	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/shared/metrics"
)

// addMonitoring has no alarm on the Errors of the step, flow and settle functions: an error is
// how they ask a machine for a retry, a wait or a failure edge.
func (d *deployment) addMonitoring() {
	d.addAlarmTopic()
	counted := func(name metrics.Name) awscloudwatch.IMetric {
		return sum(awsenv.MetricNamespace, string(name), awsenv.MetricDimension, &d.name)
	}
	gateway := func(name string) awscloudwatch.IMetric { return sum("AWS/ApiGateway", name, "ApiId", d.api.Ref()) }
	var throttles []awscloudwatch.IMetric
	var logGroups []*string
	for _, function := range roles {
		throttles = append(throttles, d.functions[function].MetricThrottles(&awscloudwatch.MetricOptions{Label: new(string(function))}))
		logGroups = append(logGroups, d.functions[function].LogGroup().LogGroupName())
	}

	alarms := []interfacesawscloudwatch.IAlarmRef{
		d.alarm("RunsFailed", "A run has failed.", counted(metrics.RunsFailed), atLeast(1)),
		d.alarm("DeadLetters", "A dead letter has been filed.", counted(metrics.DeadLetters), atLeast(1)),
		d.alarm("Outages", "A service is down, and its steps are parked.", counted(metrics.Outages), atLeast(1)),
		d.alarm("Retries", "Steps have been retried 100 times in five minutes.", counted(metrics.Retries), atLeast(100)),
		d.alarm("Undelivered", "A tick, a message, an event or a bulk replay could not be handled, and waits in the queue.",
			d.undelivered.MetricApproximateNumberOfMessagesVisible(nil), atLeast(1)),
		d.alarm("ApiErrors", "The API has failed five requests in five minutes.", gateway("5xx"), atLeast(5)),
		d.alarm("NoSweep", "No sweep has ended well for 15 minutes: lost starts and events may not be made up for.", counted(awsenv.Sweeps), &awscloudwatch.AlarmProps{
			Threshold: new(1.0), EvaluationPeriods: new(3.0),
			ComparisonOperator: awscloudwatch.ComparisonOperator_LESS_THAN_THRESHOLD, TreatMissingData: awscloudwatch.TreatMissingData_BREACHING,
		}),
	}

	graph := func(title string, lines ...awscloudwatch.IMetric) awscloudwatch.IWidget {
		return awscloudwatch.NewGraphWidget(&awscloudwatch.GraphWidgetProps{Title: &title, Left: &lines, Width: new(8.0)})
	}
	dashboard := awscloudwatch.NewDashboard(d.Construct, new("Dashboard"), &awscloudwatch.DashboardProps{
		// Dashboards are not regional, and one stack may be in several regions.
		DashboardName: new(d.name + "-" + *awscdk.Aws_REGION()),
		Widgets: &[]*[]awscloudwatch.IWidget{
			{awscloudwatch.NewAlarmStatusWidget(&awscloudwatch.AlarmStatusWidgetProps{Title: new("Alarms"), Alarms: &alarms, Width: new(24.0)})},
			{
				graph("Runs", counted(metrics.RunsStarted), counted(metrics.RunsSucceeded), counted(metrics.RunsFailed)),
				graph("Retries and outages", counted(metrics.Retries), counted(metrics.Outages)),
				graph("Dead letters", counted(metrics.DeadLetters)),
			},
			{
				graph("API", gateway("Count"), gateway("4xx"), gateway("5xx")),
				graph("Throttled calls", throttles...),
				awscloudwatch.NewLogQueryWidget(&awscloudwatch.LogQueryWidgetProps{
					Title: new("By workflow"), LogGroupNames: &logGroups, Width: new(8.0),
					QueryString: new("filter ispresent(_aws.Timestamp) and ispresent(workflow) | stats sum(RunsFailed) as failed, " +
						"sum(Retries) as retried, sum(DeadLetters) as letters by workflow | sort failed desc"),
				}),
			},
		},
	})
	d.output("Dashboard", "The CloudWatch dashboard", dashboard.DashboardName())
}

func (d *deployment) addAlarmTopic() {
	d.Alarms = awssns.NewTopic(d.Construct, new("Alarms"), &awssns.TopicProps{EnforceSSL: new(true)})
	// The policy that enforces TLS takes the place of the default one, which let CloudWatch in.
	d.Alarms.AddToResourcePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Principals: &[]awsiam.IPrincipal{ownAccount("cloudwatch.amazonaws.com")},
		Actions:    &[]*string{new("sns:Publish")}, Resources: &[]*string{d.Alarms.TopicArn()},
	}))
	if d.props.AlarmEmail != "" {
		awssns.NewSubscription(d.Construct, new("AlarmEmail"), &awssns.SubscriptionProps{
			Topic: d.Alarms, Protocol: awssns.SubscriptionProtocol_EMAIL, Endpoint: &d.props.AlarmEmail,
		})
	}
	d.output("AlarmTopic", "The SNS topic that every alarm notifies", d.Alarms.TopicArn())
}

// alarm returns a reference by name, which an emulator without alarms can resolve too.
func (d *deployment) alarm(name, description string, metric awscloudwatch.IMetric, props *awscloudwatch.AlarmProps) awscloudwatch.IAlarm {
	props.AlarmName, props.AlarmDescription, props.Metric = new(d.name+"-"+name), &description, metric
	alarm := awscloudwatch.NewAlarm(d.Construct, new(name+"Alarm"), props)
	alarm.Node().DefaultChild().(awscloudwatch.CfnAlarm).SetAlarmActions(&[]*string{d.Alarms.TopicArn()})
	return awscloudwatch.Alarm_FromAlarmName(alarm, new("ByName"), props.AlarmName)
}

// atLeast is reached within one period of five minutes.
func atLeast(count float64) *awscloudwatch.AlarmProps {
	return &awscloudwatch.AlarmProps{Threshold: &count, EvaluationPeriods: new(1.0), TreatMissingData: awscloudwatch.TreatMissingData_NOT_BREACHING}
}

func sum(namespace, name, dimension string, value *string) awscloudwatch.IMetric {
	return awscloudwatch.NewMetric(&awscloudwatch.MetricProps{
		Namespace: &namespace, MetricName: &name, DimensionsMap: &map[string]*string{dimension: value}, Statistic: new("Sum"),
	})
}
