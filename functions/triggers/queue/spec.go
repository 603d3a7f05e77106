package queue

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/sqsqueue"
	"github.com/reprise/reprise/shared/trigger"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the trigger.
var Spec = trigger.Spec{
	Kind: "queue", Doc: "Start a run for each message of an SQS queue.",
	Settings: setting.List{{Name: "arn", Type: setting.Text, Doc: "The queue's ARN. Without it, the stack makes a queue."}},
	Read:     read, Is: func(t workflow.Trigger) bool { return t.Queue != nil }, Show: show,
}

const wantARN = "the ARN of a queue, such as arn:aws:sqs:eu-west-1:123456789012:orders"

func read(written trigger.Written) workflow.Trigger {
	if written.Has("arn") && !written.IsExpression("arn") && !isARN(written.Value("arn")) {
		written.Errorf("arn", `"arn" must be %s`, wantARN)
	}
	return workflow.Trigger{Queue: &workflow.Queue{ARN: written.FromVars("arn")}}
}

func isARN(value any) bool {
	queue, err := sqsqueue.Parse(fmt.Sprint(value))
	return err == nil && queue.ARN() == value
}

func show(shown *view.WorkflowTrigger, _ *workflow.Plan, t workflow.Trigger, _ time.Time) {
	shown.ARN, _ = jsonvalue.Marshal(t.Queue.ARN.Source()) // A sealed plan has been encoded once already.
}

// Sources gives the workflow of each queue that the plans name, by ARN, and lists those that have the stack make one.
func Sources(plans []*workflow.Plan, vars map[string]any) (byARN map[string]string, own []string, err error) {
	byARN = map[string]string{}
	for _, plan := range plans {
		for _, t := range plan.Triggers {
			if t.Queue == nil {
				continue
			}
			if t.Queue.ARN == nil {
				own = append(own, plan.Name)
				continue
			}
			value, err := trigger.Resolve(t.Queue.ARN, vars)
			if err != nil || !isARN(value) {
				return nil, nil, fmt.Errorf("the queue of %s, %v, must give %s: %w", plan.Name, t.Queue.ARN.Source(), wantARN, cmp.Or(err, fmt.Errorf("it gives %v", value)))
			}
			arn := fmt.Sprint(value)
			if other := byARN[arn]; other != "" && other != plan.Name {
				return nil, nil, fmt.Errorf("%s and %s both read %s, and each would get only some of its messages", other, plan.Name, arn)
			}
			byARN[arn] = plan.Name
		}
	}
	return byARN, slices.Compact(own), nil
}
