// Package nodetest holds what the tests of the nodes share.
package nodetest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/shared/workflow"
)

// Key is the idempotency key of every Request.
const Key = "key-1"

// Request is an attempt with settings given as JSON, in which $URL stands for url.
func Request(t testing.TB, mode workflow.Mode, url, settings string) action.Request {
	t.Helper()
	tree, err := jsonvalue.Decode([]byte(strings.ReplaceAll(settings, "$URL", url)))
	if err != nil {
		t.Fatal(err)
	}
	return action.Request{
		Run: "run-1", Workflow: "shop", Path: "each[2].send", Attempt: 2,
		Settings: tree, Timeout: time.Minute, Mode: mode, Key: Key, KeyHeader: "Idempotency-Key",
	}
}

// Serve starts a server for the length of the test, and returns its address.
func Serve(t testing.TB, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// HangUp ends a handler by closing its connection without an answer.
func HangUp() { panic(http.ErrAbortHandler) }

// AWS loads a configuration that points every service at url, and would retry if it were let.
func AWS(url string) func(context.Context) (aws.Config, error) {
	return func(context.Context) (aws.Config, error) {
		keys := credentials.NewStaticCredentialsProvider("test", "test", "")
		return aws.Config{Region: "eu-west-1", BaseEndpoint: &url, Credentials: keys, RetryMaxAttempts: 3}, nil
	}
}

// WantOutput checks that an attempt succeeded with this JSON.
func WantOutput(t testing.TB, output any, failed *action.Failure, want string) {
	t.Helper()
	got, err := jsonvalue.Marshal(output)
	if failed != nil || err != nil || string(got) != want {
		t.Errorf("got %s, %+v, %v; want %s", got, failed, err, want)
	}
}

// WantFailure checks every field, and that the message holds want's.
func WantFailure(t testing.TB, got *action.Failure, want action.Failure) {
	t.Helper()
	if got == nil {
		t.Errorf("it succeeded; want %+v", want)
		return
	}
	comparable := *got
	if strings.Contains(got.Message, want.Message) {
		comparable.Message = want.Message
	}
	if want.Brief == "" {
		comparable.Brief = ""
	}
	if comparable != want {
		t.Errorf("\n got %+v\nwant %+v", *got, want)
	}
}

// EveryByte is content that no text encoding would leave as it is.
func EveryByte() []byte {
	all := make([]byte, 256)
	for i := range all {
		all[i] = byte(i)
	}
	return all
}

// AWSAt gives the settings of an account whose every service is the handler.
func AWSAt(t *testing.T, handler http.HandlerFunc) func(context.Context) (aws.Config, error) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return func(context.Context) (aws.Config, error) { return testtools.AWSConfig(server.URL), nil }
}
