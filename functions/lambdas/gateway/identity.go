package gateway

import (
	"cmp"
	"path"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/reprise/reprise/functions/api"
	"github.com/reprise/reprise/functions/lambdas/awsenv"
)

// identify gives the caller, and for a route that is not open, what it needs of one.
func (a Adapter) identify(route string, authorizer *events.APIGatewayV2HTTPRequestContextAuthorizerDescription) (caller api.Caller, needs string) {
	switch route = path.Clean(route) + "/"; {
	case strings.HasPrefix(route, awsenv.ProgramPrefix+"/"):
		if authorizer != nil && authorizer.IAM != nil {
			caller = program(authorizer.IAM.UserARN)
		}
		return caller, "a request signed with AWS credentials"
	case strings.HasPrefix(route, awsenv.ConsolePrefix+"/"):
		if authorizer != nil && authorizer.JWT != nil {
			caller = person(authorizer.JWT.Claims, a.NameClaim)
		}
		return caller, "an access token"
	}
	return caller, ""
}

// program lets `approvers` name a role, since the ARN of its session ends in a name that the
// caller chose.
func program(userARN string) api.Caller {
	caller := api.Caller{Name: userARN}
	parsed, err := arn.Parse(userARN)
	if session, assumed := strings.CutPrefix(parsed.Resource, "assumed-role/"); err == nil && assumed {
		role, _, _ := strings.Cut(session, "/")
		parsed.Service, parsed.Resource = "iam", "role/"+role
		caller.Aliases = []string{parsed.String()}
	}
	return caller
}

// person lets `approvers` name a Cognito group. API Gateway writes a list as `[a b]`, which is
// safe to split only because those names hold no spaces.
func person(claims map[string]string, nameClaim string) api.Caller {
	groups := strings.TrimSuffix(strings.TrimPrefix(claims["cognito:groups"], "["), "]")
	return api.Caller{Name: cmp.Or(claims[nameClaim], claims["sub"]), Aliases: strings.Fields(groups)}
}
