package stacktest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Role is the statements of all policies of one role. The stack has none that denies.
type Role []gjson.Result

// Role finds the role that has an ARN.
func (s *Stack) Role(arn string) Role {
	var statements Role
	for _, role := range s.All("IAM::Role") {
		if s.Arn(role.ID) != arn {
			continue
		}
		for _, policy := range slices.Concat(s.All("IAM::Policy"), s.All("IAM::ManagedPolicy")) {
			if slices.Contains(Strings(policy.Property("Roles")), s.Ref(role.ID)) {
				statements = append(statements, policy.Property("PolicyDocument.Statement").Array()...)
			}
		}
	}
	return statements
}

// RoleOf finds the role of one of Reprise's functions, such as "step".
func (s *Stack) RoleOf(function string) Role {
	return s.Role(s.Function(function).Property("Role").Str)
}

// Resources lists, in order, the patterns of the resources on which the role may take an action.
func (r Role) Resources(action string) []string {
	var resources []string
	for _, statement := range r {
		if matchesAny(Strings(statement.Get("Action")), action) {
			resources = append(resources, Strings(statement.Get("Resource"))...)
		}
	}
	slices.Sort(resources)
	return resources
}

// Allows reports whether the role may take an action on a resource. It ignores conditions.
func (r Role) Allows(action, resource string) bool { return matchesAny(r.Resources(action), resource) }

// Actions lists what the role may do, in order.
func (r Role) Actions() []string {
	var actions []string
	for _, statement := range r {
		actions = append(actions, Strings(statement.Get("Action"))...)
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}

// ActionsOf gives the IAM actions that an operation of one of the SDK's packages needs.
func ActionsOf(sdkPackage, operation string) []string {
	switch call := sdkPackage + ":" + operation; call {
	case "dynamodb:TransactWriteItems":
		return []string{"dynamodb:PutItem", "dynamodb:DeleteItem", "dynamodb:ConditionCheckItem"}
	case "s3:ListObjectVersions":
		return []string{"s3:ListBucketVersions"}
	case "s3:HeadObject":
		return []string{"s3:GetObject"}
	case "s3:DeleteObjects":
		return []string{"s3:DeleteObject", "s3:DeleteObjectVersion"}
	case "lambda:Invoke":
		return []string{"lambda:InvokeFunction"}
	default:
		return []string{strings.NewReplacer("sfn:", "states:", "sesv2:", "ses:", "eventbridge:", "events:").Replace(call)}
	}
}

// Strings reads a value that is one text or a list of them.
func Strings(value gjson.Result) []string {
	var texts []string
	for _, item := range value.Array() {
		texts = append(texts, item.Str)
	}
	return texts
}

// Matches reports whether a text fits a pattern with IAM's wildcards.
func Matches(pattern, text string) bool {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	return regexp.MustCompile("^" + expression + "$").MatchString(text)
}

func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Matches(pattern, text) })
}
