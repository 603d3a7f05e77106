package tracing_test

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/reprise/reprise/functions/core/coretest"
	"github.com/reprise/reprise/functions/core/tracing"
	"github.com/reprise/reprise/shared/workflow"
)

func TestTheStandardVariablesTurnTracesOnAndOff(t *testing.T) {
	for setting, want := range map[string]bool{
		"OTEL_SERVICE_NAME=shop": true, "OTEL_EXPORTER_OTLP_ENDPOINT=": false, "OTEL_SDK_DISABLED=TRUE": false, "OTEL_TRACES_EXPORTER=none": false,
	} {
		t.Run(setting, func(t *testing.T) {
			t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://collector.invalid")
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
			coretest.Equal(t, "traced", tracing.FromEnvironment(slog.New(slog.DiscardHandler)) != nil, want)
		})
	}
}

func TestSpansReachTheCollectorAndItsRefusalIsOnlyLogged(t *testing.T) {
	var got []byte
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got, _ = io.ReadAll(r.Body)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	t.Setenv("OTEL_SERVICE_NAME", "the-shop")
	var log bytes.Buffer
	r := coretest.New(t, &workflow.Step{ID: "note", Kind: workflow.Set})
	id := r.Play("{}")
	tracing.FromEnvironment(slog.New(slog.NewTextHandler(&log, nil))).Now(t.Context(), r.View(id))
	collector.Close()
	for _, part := range []string{"the-shop", id, "note"} {
		coretest.Equal(t, part+" is exported", bytes.Contains(got, []byte(part)), true)
	}
	coretest.Equal(t, "warnings", strings.Count(log.String(), "could not be exported"), 1)
}
