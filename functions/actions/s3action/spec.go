package s3action

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/awscall"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/setting"
	"github.com/reprise/reprise/shared/workflow"
)

// Spec describes the action.
var Spec = action.Spec{
	Kind: "s3", Doc: "Get, put or delete an object in S3.", Settings: known, Check: check,
	// Putting or deleting the same object again changes nothing, so the request is its own key.
	ModeRule: &workflow.ModeRule{Setting: "op", Suffix: get, Then: workflow.ModeSafe, Else: workflow.ModeKey}, SendsKey: true,
	Reach: action.Service, New: func(env action.Env) action.Node { return New(env.AWS, env.LedgerBucket) }, Grants: grants,
	MockOutput: map[string]any{"etag": "test-etag"},
}

const get, put, remove = "get", "put", "delete"

var known = setting.List{
	{Name: "op", Type: setting.Choice, Required: true, Words: []string{get, put, remove}, Doc: "What to do with the object."},
	{Name: "bucket", Type: setting.Text, Required: true, Destination: true, Doc: "The bucket's name."},
	{Name: "key", Type: setting.Text, Required: true, Doc: "The object's key."},
	{Name: "body", Type: setting.Data, Doc: "What put stores: a file, text, or any other value as JSON."},
	{Name: "type", Type: setting.Text, Doc: "The media type that put gives it. By default, that of the body."},
	{Name: "read", Type: setting.Choice, Words: []string{"file"}, Doc: "Has get give a file, whatever the object holds."},
}

func check(written setting.Written) {
	if !written.Has("op") || written.IsExpression("op") {
		return
	}
	op := written.Value("op")
	if op == put && written.Lacks("body") {
		written.Errorf("", `"s3" needs "body" to put`)
	}
	for _, only := range [][2]string{{"body", put}, {"type", put}, {"read", get}} {
		if written.Has(only[0]) && op != only[1] {
			written.KeyErrorf(only[0], "%q is only for %s", only[0], only[1])
		}
	}
}

var (
	bucketName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)
	// inPolicy keeps IAM from reading a key's own characters as wildcards or variables.
	inPolicy = strings.NewReplacer("*", "${*}", "?", "${?}", "$", "${$}")
)

func grants(steps []action.Planned, own action.OwnARN) []action.Grant {
	partition, _, _ := strings.Cut(own("s3", ""), ":s3:")
	bucketOf := func(step action.Planned) string {
		if bucket, _ := step.Text("bucket"); bucketName.MatchString(bucket) {
			return partition + ":s3:::" + bucket
		}
		return ""
	}
	var all []action.Grant
	var readers []action.Planned
	for _, may := range [][2]string{{get, "s3:GetObject"}, {put, "s3:PutObject"}, {remove, "s3:DeleteObject"}} {
		doing := slices.DeleteFunc(slices.Clone(steps), func(step action.Planned) bool {
			op, isKnown := step.Text("op")
			return isKnown && op != may[0]
		})
		objects := awscall.Resources(doing, may[1], func(step action.Planned) string {
			if _, isKnown := step.Text("op"); !isKnown || bucketOf(step) == "" {
				return ""
			}
			if may[0] == get {
				readers = append(readers, step)
			}
			if key, isKnown := step.Text("key"); isKnown {
				return bucketOf(step) + "/" + inPolicy.Replace(key)
			}
			return bucketOf(step) + "/" + inPolicy.Replace(step.Prefix("key")) + "*"
		})
		all = append(all, action.Grant{
			Actions: []string{may[1]}, Resources: objects, Wildcard: `.*:s3:::.*\*`, Reason: "The rest of the key is known only in a run.",
		})
	}
	// Without this, S3 answers for a missing object as for a forbidden one.
	return append(all, action.Grant{Actions: []string{"s3:ListBucket"}, Resources: awscall.Resources(readers, "s3:ListBucket", bucketOf)})
}
