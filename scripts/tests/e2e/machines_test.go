package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/shared/testtools"
)

type fields = map[string]any

// machines stands before moto's Step Functions, which cannot start a version, and runs only one
// execution for each account. So each execution gets an account of its own, with a copy of the machine.
type machines struct {
	moto string
	// definitions holds that of each version, and of each machine that has no versions, by ARN.
	definitions map[string][]byte
	// ended is given the status event of each execution that does not succeed.
	ended func(event []byte)

	mu sync.Mutex
	// executions holds ARNs. An execution's position is its account's number.
	executions []string
	// stopped holds those that were stopped. moto goes on calling one that waits for a token RUNNING.
	stopped []string
}

func accountOf(position int) string { return fmt.Sprintf("%012d", position+1) }

func (m *machines) call(position int, operation string, body []byte) (int, []byte) {
	body = bytes.ReplaceAll(body, []byte(testtools.Account), []byte(accountOf(position)))
	return callMoto(m.moto, "states", "/", body, "X-Amz-Target", "AWSStepFunctions."+operation, "X-Moto-Account-Id", accountOf(position))
}

// callMoto sends JSON to one of moto's services, with headers given as names and values in turn.
func callMoto(endpoint, service, path string, body []byte, headers ...string) (int, []byte) {
	request, _ := http.NewRequest(http.MethodPost, endpoint+path, bytes.NewReader(body))
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20270108/"+testtools.Region+"/"+service+"/aws4_request, SignedHeaders=host, Signature=0")
	request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return http.StatusBadGateway, []byte(err.Error())
	}
	defer func() { _ = response.Body.Close() }()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, answer
}

func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

func refusal(code string) (int, []byte) { return http.StatusBadRequest, encode(fields{"__type": code}) }

func (m *machines) serve(operation string, body []byte) (int, []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch operation {
	case "StartExecution":
		return m.start(gjson.ParseBytes(body))
	case "SendTaskSuccess":
		for position := range slices.Backward(m.executions) {
			if status, answer := m.call(position, operation, body); status == http.StatusOK {
				return status, answer
			}
		}
		return refusal("TaskTimedOut")
	}
	execution := gjson.GetBytes(body, "executionArn").Str
	position := slices.Index(m.executions, execution)
	if position < 0 {
		return refusal("ExecutionDoesNotExist")
	}
	status, answer := m.call(position, operation, body)
	if operation == "StopExecution" {
		m.stopped = append(m.stopped, execution)
	} else if slices.Contains(m.stopped, execution) {
		answer = bytes.Replace(answer, []byte(`"RUNNING"`), []byte(`"ABORTED"`), 1)
	}
	return status, answer
}

func (m *machines) start(request gjson.Result) (int, []byte) {
	version, name := request.Get("stateMachineArn").Str, request.Get("name").Str
	definition, found := m.definitions[version]
	if !found {
		return refusal("StateMachineDoesNotExist")
	}
	machine := strings.TrimSuffix(version, ":1234")
	execution := strings.Replace(machine, ":stateMachine:", ":execution:", 1) + ":" + name
	if slices.Contains(m.executions, execution) {
		return refusal("ExecutionAlreadyExists")
	}
	position := len(m.executions)
	m.executions = append(m.executions, execution)
	status, answer := m.call(position, "CreateStateMachine", encode(fields{
		"name": machine[strings.LastIndex(machine, ":")+1:], "definition": string(definition), "roleArn": "arn:aws:iam::" + testtools.Account + ":role/machine",
	}))
	if status == http.StatusOK {
		status, answer = m.call(position, "StartExecution", encode(fields{"stateMachineArn": machine, "name": name, "input": request.Get("input").Str}))
		go m.watch(execution, name)
	}
	return status, answer
}

// watch does EventBridge's part. It ends with the execution, or with moto.
func (m *machines) watch(execution, name string) {
	status := "RUNNING"
	for ; status == "RUNNING"; time.Sleep(200 * time.Millisecond) {
		_, answer := m.serve("DescribeExecution", encode(fields{"executionArn": execution}))
		status = gjson.GetBytes(answer, "status").Str
	}
	if status != "SUCCEEDED" && status != "" {
		m.ended(encode(fields{
			"source": "aws.states", "detail-type": awsenv.StatusChange, "detail": fields{"executionArn": execution, "name": name, "status": status},
		}))
	}
}

// of returns a request about the latest execution of a run.
func (m *machines) of(run string) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, execution := range slices.Backward(m.executions) {
		if strings.Contains(execution, run) {
			return encode(fields{"executionArn": execution})
		}
	}
	return nil
}
