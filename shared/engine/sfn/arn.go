package sfn

import (
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/reprise/reprise/shared/engine"
)

// ExecutionARN names the execution of a Ref. It holds the machine's name, but not the version.
func ExecutionARN(ref engine.Ref) (string, error) {
	execution, err := executionOf(ref)
	return execution.String(), err
}

// ConsoleURL is the execution's page in the AWS console, or "" if the Ref is not of Step Functions.
func ConsoleURL(ref engine.Ref) string {
	execution, err := executionOf(ref)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("https://%[1]s.console.aws.amazon.com/states/home?region=%[1]s#/v2/executions/details/%s", execution.Region, execution)
}

func executionOf(ref engine.Ref) (arn.ARN, error) {
	parsed, err := arn.Parse(ref.Machine)
	version, isMachine := strings.CutPrefix(parsed.Resource, "stateMachine:")
	if err != nil || !isMachine {
		return arn.ARN{}, fmt.Errorf("%q is not the ARN of a state machine", ref.Machine)
	}
	machine, _, _ := strings.Cut(version, ":")
	parsed.Resource = "execution:" + machine + ":" + ref.Name
	return parsed, nil
}
