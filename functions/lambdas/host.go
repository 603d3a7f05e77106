// Package lambdas is what all of Reprise's functions share on AWS. Each function's own wiring is
// in a package below this one, so that a binary holds only the clients that it uses.
package lambdas

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"

	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/ledger/dynamo"
)

// answerTime is how long the SDK waits for a service to begin its answer before it tries again.
// Without it, a connection that died while the function was frozen would use up the invocation.
const answerTime = 8 * time.Second

// atOnce is how many calls to one service a job may have under way.
const atOnce = 32

// Host is where a function runs.
type Host struct {
	Settings awsenv.Settings
	AWS      aws.Config
	Clock    clock.Clock
	// Log writes JSON lines, and the metrics among them.
	Log *slog.Logger
}

// Handler answers one invocation.
type Handler[In, Out any] = func(context.Context, In) (Out, error)

// Main serves a function for as long as Lambda keeps the process. Its wiring must make no request.
func Main[In, Out any](wire func(Host) Handler[In, Out]) {
	host, err := NewHost(os.Getenv, os.Stdout)
	if err != nil {
		slog.New(slog.NewJSONHandler(os.Stderr, nil)).Error("the function cannot start", "error", err)
		os.Exit(1)
	}
	slog.SetDefault(host.Log)
	if limit := heapLimit(os.Getenv); limit > 0 {
		debug.SetMemoryLimit(limit)
	}
	lambda.Start(wire(host))
}

// heapLimit is where the collector must work harder, or 0. Left alone it lets the heap grow to
// twice what is in use, and Lambda would kill a function that holds a large value.
func heapLimit(getenv func(string) string) int64 {
	megabytes, err := strconv.ParseInt(getenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"), 10, 64)
	if err != nil || getenv("GOMEMLIMIT") != "" {
		return 0
	}
	return megabytes << 20 * 3 / 4
}

// NewHost reads the settings, and logs to the writer.
func NewHost(getenv func(string) string, log io.Writer) (Host, error) {
	settings, err := awsenv.Read(getenv)
	if err != nil {
		return Host{}, err
	}
	logger := slog.New(slog.NewJSONHandler(log, nil))
	client := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.ResponseHeaderTimeout, t.MaxIdleConnsPerHost = answerTime, atOnce
	})
	account, err := config.LoadDefaultConfig(context.Background(), config.WithHTTPClient(client), config.WithLogger(sdkLog{logger}))
	if err != nil {
		return Host{}, fmt.Errorf("read the AWS settings: %w", err)
	}
	return Host{Settings: settings, AWS: account, Clock: clock.Real{}, Log: logger}, nil
}

// sdkLog keeps the SDK's warnings, as JSON like the rest.
type sdkLog struct{ log *slog.Logger }

func (l sdkLog) Logf(class logging.Classification, format string, args ...any) {
	if class == logging.Warn {
		l.log.Warn(fmt.Sprintf(format, args...))
	}
}

// Core has the part of the core's settings that every function shares: no engine, nodes or secrets.
func (h Host) Core() system.Config {
	s := h.Settings
	return system.Config{
		Store:   dynamo.New(dynamo.Config{AWS: h.AWS, Table: s.Table, Bucket: s.Bucket, Shards: s.ShardCount()}),
		Catalog: s.Catalog(), Clock: h.Clock, BaseURL: s.URL, Retention: s.Retention(), Log: h.Log, Metrics: h.Count,
		ServiceCache: time.Second, AtOnce: atOnce,
	}
}
