package sfn

import (
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/reprise/reprise/shared/engine"
)

// executionARN holds the machine's name, but not the version.
func executionARN(ref engine.Ref) (string, error) {
	parsed, err := arn.Parse(ref.Machine)
	version, isMachine := strings.CutPrefix(parsed.Resource, "stateMachine:")
	if err != nil || !isMachine {
		return "", fmt.Errorf("%q is not the ARN of a state machine", ref.Machine)
	}
	machine, _, _ := strings.Cut(version, ":")
	parsed.Resource = "execution:" + machine + ":" + ref.Name
	return parsed.String(), nil
}
