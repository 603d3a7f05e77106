package e2e

import (
	"io"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/shared/testtools"
)

// BenchmarkStepStart times a process from its start to its first poll of the runtime API. The step
// function and a handler that only builds a DynamoDB client take turns, built as the stack builds them.
func BenchmarkStepStart(b *testing.B) {
	dir := b.TempDir()
	runGo(b, []string{"CGO_ENABLED=0"}, "build", "-trimpath", "-tags=lambda.norpc", "-ldflags=-s -w", "-o", dir,
		"./functions/cmd/step", "./scripts/tests/e2e/testdata/bare")
	environment := testtools.AWSEnv("http://" + testtools.FreeAddress(b))
	settings := awsenv.Settings{Deployment: "d", Table: "t", Bucket: "b", URL: "https://api.example", RetentionSeconds: "1", ReleaseDir: dir}
	for name, value := range settings.Environment() {
		environment = append(environment, name+"="+value)
	}

	times := map[string][]float64{}
	for b.Loop() {
		for _, name := range []string{"step", "bare"} {
			began := time.Now()
			process, err := startSandbox(filepath.Join(dir, name), environment, io.Discard)
			if err != nil {
				b.Fatal(err)
			}
			select {
			case <-process.polled:
			case <-process.exited:
				b.Fatalf("%s ended before it polled", name)
			}
			times[name] = append(times[name], time.Since(began).Seconds()*1000)
			process.stop()
		}
	}
	median := func(name string) float64 { return slices.Sorted(slices.Values(times[name]))[len(times[name])/2] }
	b.ReportMetric(median("step"), "step-ms")
	b.ReportMetric(median("bare"), "bare-ms")
	b.ReportMetric(median("step")/median("bare"), "step/bare")
}
