package lambdas_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda/messages"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/metrics"
	"github.com/reprise/reprise/shared/task"
)

func newHost() (lambdas.Host, *strings.Builder) {
	log := &strings.Builder{}
	return lambdas.Host{
		Settings: awsenv.Settings{Deployment: "Reprise1"}, Clock: clock.NewVirtual(time.UnixMilli(1800000000123)), Log: slog.New(slog.NewJSONHandler(log, nil)),
	}, log
}

func TestErrorsAreNamedForTheMachine(t *testing.T) {
	wait := &task.Signal{Name: task.Wait, Message: "2027-01-08T06:00:00.000Z"}
	for _, c := range []struct {
		err           error
		name, message string
	}{
		{wait, task.Wait, wait.Message},
		{fmt.Errorf("claim: %w", wait), task.Wait, wait.Message},
		{errors.New("throttled"), "Reprise.Crash", "run RUN: throttled"},
	} {
		handle := lambdas.Tasks(func(context.Context, task.Request) (task.Reply, error) { return task.Reply{}, c.err })
		_, err := handle(t.Context(), task.Request{Run: task.Run{ID: "RUN"}, Step: "charge"})
		got, _ := err.(messages.InvokeResponse_Error) //nolint:errorlint // The runtime does not unwrap either.
		if got.Type != c.name || got.Message != c.message {
			t.Errorf("%v became %#v", c.err, err)
		}
	}
}

func TestAMetricIsALineInEmbeddedMetricFormat(t *testing.T) {
	host, log := newHost()
	host.Count(metrics.RunsFailed, "checkout")
	const want = `[{"Timestamp":1800000000123,"CloudWatchMetrics":[{"Namespace":"Reprise","Dimensions":[["Deployment"]],` +
		`"Metrics":[{"Name":"RunsFailed","Unit":"Count"}]}]},"Reprise1",1,"checkout"]`
	if got := gjson.Get(log.String(), "[_aws,Deployment,RunsFailed,workflow]").Raw; got != want {
		t.Errorf("got %s", log)
	}
}
