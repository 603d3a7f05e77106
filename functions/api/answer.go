package api

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/view"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
)

func problem(status int, format string, args ...any) *view.Problem {
	return view.NewProblem(status, fmt.Sprintf(format, args...))
}

// invalid refuses a request that can be read, but asks for something wrong.
func invalid(format string, args ...any) *view.Problem {
	return problem(http.StatusUnprocessableEntity, format, args...)
}

func setHeaders(w http.ResponseWriter, contentType string) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
}

func writeJSON(w http.ResponseWriter, status int, contentType string, body any) error {
	text, err := jsonvalue.Marshal(body)
	if err != nil {
		return fmt.Errorf("encode the answer: %w", err)
	}
	setHeaders(w, contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(text)+1))
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n')) // A client that has gone away needs no answer.
	return nil
}

func writeProblem(w http.ResponseWriter, p *view.Problem) {
	_ = writeJSON(w, p.Status, problemType, p) // Strings and a number always encode.
}
