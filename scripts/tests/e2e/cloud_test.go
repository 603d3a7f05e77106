package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/infra/stacktest"
)

// cloud is the one endpoint of AWS that the functions and the machines see.
type cloud struct {
	stack    *stacktest.Stack
	machines *machines
	// services is the moto that has the ledger, the secrets and SES.
	services *httputil.ReverseProxy
	log      *transcript
	// denied has a line for each call that its role does not allow.
	denied transcript
	// mishaps holds answers that stand in for the next calls of the step function.
	mishaps chan http.HandlerFunc
	// refuseWritesOf, if set, fails each write to the table that holds the text.
	refuseWritesOf atomic.Pointer[string]
	// functions holds a *function for each name.
	functions sync.Map
}

// credential finds the access key, which is a function's role, and the service in a signature.
var credential = regexp.MustCompile(`Credential=([^/]+)/[^/]+/[^/]+/([^/]+)/`)

// machineKey is the access key with which moto's Step Functions calls Lambda.
const machineKey = "ak"

func (c *cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	signed := credential.FindStringSubmatch(r.Header.Get("Authorization") + r.URL.Query().Encode())
	if signed == nil {
		c.services.ServeHTTP(w, r) // A link to a large value.
		return
	}
	caller, service := signed[1], signed[2]
	operation, resource := identify(service, r, body)
	if text := c.refuseWritesOf.Load(); text != nil && service == "dynamodb" && holds(gjson.ParseBytes(body), *text) {
		http.Error(w, `{"__type": "ValidationException"}`, http.StatusBadRequest)
		return
	}
	for _, action := range stacktest.ActionsOf(service, operation) {
		if !c.roleOf(caller).Allows(action, resource) {
			_, _ = fmt.Fprintf(&c.denied, "%s may not %s on %s\n", caller, action, resource)
			http.Error(w, `{"__type": "AccessDeniedException"}`, http.StatusForbidden)
			return
		}
	}
	switch service {
	case "lambda":
		c.invoke(w, r, resource[strings.LastIndex(resource, ":")+1:], body)
	case "states":
		status, answer := c.machines.serve(operation, body)
		w.WriteHeader(status)
		_, _ = w.Write(answer)
	default:
		c.services.ServeHTTP(w, r)
	}
}

// holds looks for a text in the rows of a request to DynamoDB.
func holds(request gjson.Result, text string) bool {
	return slices.ContainsFunc(append(request.Get("@dig:B").Array(), request.Get("@dig:S").Array()...), func(attribute gjson.Result) bool {
		decoded, _ := base64.StdEncoding.DecodeString(attribute.Str)
		return strings.Contains(string(decoded)+attribute.Str, text)
	})
}

func (c *cloud) roleOf(caller string) stacktest.Role {
	if caller == machineKey {
		return c.stack.Role(c.stack.All("StepFunctions::StateMachine")[0].Property("RoleArn").Str)
	}
	return c.stack.RoleOf(caller)
}

// identify names a request's operation, and the resource on which IAM would judge it.
func identify(service string, r *http.Request, raw []byte) (operation, resource string) {
	body := gjson.ParseBytes(raw)
	_, operation, _ = strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	switch service {
	case "dynamodb":
		table := body.Get("[TableName,RequestItems.@keys.0,TransactItems.0.*.TableName].0").Str
		if index := body.Get("IndexName"); index.Exists() {
			table += "/index/" + index.Str
		}
		return operation, stacktest.ARN(service, "table/"+table)
	case "s3":
		resource, query := "arn:aws:s3:::"+strings.Trim(r.URL.Path, "/"), r.URL.Query()
		if query.Has("versions") {
			return "ListObjectVersions", resource
		} else if query.Has("delete") {
			return "DeleteObjects", resource + "/any"
		} else if r.Method == http.MethodHead {
			return "HeadObject", resource
		}
		return query.Get("x-id"), resource
	case "states":
		// A version is judged as its machine.
		return operation, strings.TrimSuffix(body.Get("[stateMachineArn,executionArn].0").Str, ":1234")
	case "secretsmanager":
		return operation, stacktest.ARN(service, "secret:"+body.Get("SecretId").Str+"-a1B2c3")
	case "lambda":
		return "Invoke", stacktest.ARN(service, "function:"+strings.Split(r.URL.Path, "/")[3])
	case "sqs":
		return operation, stacktest.ARN(service, path.Base(body.Get("[QueueUrl,QueueName].0").Str))
	case "sns":
		form, _ := url.ParseQuery(string(raw))
		return form.Get("Action"), form.Get("TopicArn")
	case "events":
		return operation, stacktest.ARN(service, "event-bus/"+body.Get("Entries.0.EventBusName").Str)
	case "ses":
		return "SendEmail", stacktest.ARN(service, "identity/"+body.Get("FromEmailAddress").Str)
	}
	return operation, "*"
}

func (c *cloud) nameOf(role string) string {
	return c.stack.Function(role).Property("FunctionName").Str
}

func (c *cloud) function(role string) *function {
	found, _ := c.functions.Load(c.nameOf(role))
	return found.(*function)
}

// invoke is Lambda's Invoke. A function that is not Reprise's answers with its event.
func (c *cloud) invoke(w http.ResponseWriter, r *http.Request, name string, event []byte) {
	if name == c.nameOf("step") {
		select {
		case mishap := <-c.mishaps:
			mishap(w, r)
			return
		default:
		}
	}
	found, ours := c.functions.Load(name)
	switch {
	case !ours:
		_, _ = w.Write(event)
	case r.Header.Get("X-Amz-Invocation-Type") == "Event":
		go found.(*function).invoke(event)
		w.WriteHeader(http.StatusAccepted)
	default:
		answer := found.(*function).invoke(event)
		if answer.failed {
			w.Header().Set("X-Amz-Function-Error", "Unhandled")
		}
		_, _ = w.Write(answer.payload)
	}
}
