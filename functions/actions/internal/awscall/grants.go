package awscall

import (
	"slices"

	"github.com/reprise/reprise/shared/action"
)

// Resources gives, in order, the ARNs of what the steps name. arnOf gives "" for a step whose
// resource is not known before a run, and whoever deploys is then told to grant the right.
func Resources(steps []action.Planned, right string, arnOf func(action.Planned) string) (arns []string) {
	for _, step := range steps {
		if arn := arnOf(step); arn != "" {
			arns = append(arns, arn)
		} else {
			step.Warn("names a resource that is not known before a run, so nothing is granted for it: grant the construct's StepFunction " + right)
		}
	}
	slices.Sort(arns)
	return slices.Compact(arns)
}
