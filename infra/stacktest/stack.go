// Package stacktest reads a synthesized stack as CloudFormation would deploy it, and tells what
// its roles allow. Only tests import it.
package stacktest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/shared/testtools"
)

// Resource is a resource with its intrinsic functions resolved.
type Resource struct {
	ID string
	gjson.Result
}

// Property reads a gjson path within the resource's properties.
func (r Resource) Property(path string) gjson.Result { return r.Get("Properties." + path) }

// Stack is one template of a cloud assembly.
type Stack struct {
	// File is the template's path.
	File string
	// Resources is in the order of the logical ids.
	Resources []Resource
	Outputs   map[string]string

	raw gjson.Result
}

// Read reads a template.
func Read(file string) (*Stack, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	s := &Stack{File: file, Outputs: map[string]string{}, raw: gjson.ParseBytes(text)}
	resources := s.raw.Get("Resources").Map()
	for _, id := range slices.Sorted(maps.Keys(resources)) {
		resolved, err := json.Marshal(s.resolve(resources[id].Value()))
		if err != nil {
			return nil, err
		}
		s.Resources = append(s.Resources, Resource{id, gjson.ParseBytes(resolved)})
	}
	for name, output := range s.raw.Get("Outputs").Map() {
		s.Outputs[name] = fmt.Sprint(s.resolve(output.Get("Value").Value()))
	}
	return s, nil
}

// All lists the resources of a type, given without its leading AWS::.
func (s *Stack) All(kind string) []Resource {
	return slices.DeleteFunc(slices.Clone(s.Resources), func(r Resource) bool { return r.Get("Type").Str != "AWS::"+kind })
}

// Function finds Reprise's function of a role, such as "step".
func (s *Stack) Function(role string) Resource {
	for _, function := range s.All("Lambda::Function") {
		if strings.HasSuffix(function.Property("FunctionName").Str, "-"+role) {
			return function
		}
	}
	panic("the stack has no " + role + " function")
}

// Environment gives the variables of a role's function.
func (s *Stack) Environment(role string) map[string]string {
	variables := map[string]string{}
	for name, value := range s.Function(role).Property("Environment.Variables").Map() {
		variables[name] = value.String()
	}
	return variables
}

// Asset is the file or the folder that is uploaded under a key.
func (s *Stack) Asset(key string) string {
	return filepath.Join(filepath.Dir(s.File), "asset."+strings.TrimSuffix(key, ".zip"))
}

// ARN names a resource in the account and the region of the tests.
func ARN(service, resource string) string {
	return "arn:aws:" + service + ":" + testtools.Region + ":" + testtools.Account + ":" + resource
}

var pseudoParameters = map[string]string{
	"AWS::Partition": "aws", "AWS::Region": testtools.Region, "AWS::AccountId": testtools.Account, "AWS::URLSuffix": "amazonaws.com",
	"AWS::StackId": ARN("cloudformation", "stack/Name/51af3dc0-da77-11e4-872e-1234567db123"),
}

// Ref makes up what a Ref to a logical id gives.
func (s *Stack) Ref(id string) string {
	if value, ok := pseudoParameters[id]; ok {
		return value
	}
	resource := s.raw.Get("Resources." + id)
	switch resource.Get("Type").Str {
	case "AWS::StepFunctions::StateMachine":
		return ARN("states", "stateMachine:"+id+"-a1B2c3D4e5F6")
	case "AWS::StepFunctions::StateMachineVersion":
		return s.Ref(resource.Get("Properties.StateMachineArn.Ref").Str) + ":1234"
	case "AWS::Lambda::Function":
		return resource.Get("Properties.FunctionName").Str
	}
	return strings.ToLower(id)
}

// Arn makes up the Arn attribute of a logical id.
func (s *Stack) Arn(id string) string {
	switch s.raw.Get("Resources." + id + ".Type").Str {
	case "AWS::S3::Bucket":
		return "arn:aws:s3:::" + s.Ref(id)
	case "AWS::SQS::Queue":
		return ARN("sqs", s.Ref(id))
	case "AWS::DynamoDB::Table":
		return ARN("dynamodb", "table/"+s.Ref(id))
	case "AWS::Lambda::Function":
		return ARN("lambda", "function:"+s.Ref(id))
	}
	return ARN("other", s.Ref(id))
}

func (s *Stack) resolve(node any) any {
	switch node := node.(type) {
	case []any:
		for i := range node {
			node[i] = s.resolve(node[i])
		}
	case map[string]any:
		for key := range node {
			node[key] = s.resolve(node[key])
			if key == "Ref" || strings.HasPrefix(key, "Fn::") {
				return s.apply(key, node[key])
			}
		}
	}
	return node
}

func (s *Stack) apply(function string, argument any) any {
	list, _ := argument.([]any)
	switch function {
	case "Ref":
		return s.Ref(argument.(string))
	case "Fn::GetAtt":
		if list[1] == "Arn" {
			return s.Arn(list[0].(string))
		}
		return fmt.Sprint(list[0], ".", list[1])
	case "Fn::Sub":
		return os.Expand(argument.(string), s.Ref)
	case "Fn::Join":
		var parts []string
		for _, part := range list[1].([]any) {
			parts = append(parts, part.(string))
		}
		return strings.Join(parts, list[0].(string))
	case "Fn::Split":
		return strings.Split(list[1].(string), list[0].(string))
	case "Fn::GetAZs":
		return []string{testtools.Region + "a", testtools.Region + "b"}
	case "Fn::Select":
		position, _ := strconv.Atoi(fmt.Sprint(list[0]))
		return list[1].([]string)[position]
	}
	panic("stacktest does not know " + function)
}
