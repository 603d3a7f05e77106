// Package console serves the web console: one page, its embedded files and its settings.
//
// It holds no data. The page calls the HTTP API from the browser, so all of these routes may be open:
//
//	GET /, /runs/{id}, /workflows, /workflows/{name}, /services, /replays, /approvals, /dead-letters
//	GET /static/...   the files, and /static/settings.json
package console

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/reprise/reprise/shared/view"
)

// Config says where the page finds the API and how it signs in.
type Config struct {
	// APIBase is the path of the API on the console's own origin: /v1 (the default), or /console/v1 on AWS.
	APIBase string
	// OIDC turns sign-in on. Without it the page asks for a token when the API answers 401.
	OIDC *OIDC
	// ValueOrigins are the origins that a large value's route may redirect to, such as
	// https://BUCKET.s3.REGION.amazonaws.com. They need a CORS rule that allows GET from the console.
	ValueOrigins []string
	// Packed, if set, is the folder that package pack wrote. Its files stand in for those that they hold.
	Packed string
}

var pageRoutes = []string{"/{$}", "/runs/{id}", "/workflows", "/workflows/{name}", "/services", "/replays", "/approvals", "/dead-letters"}

// Handler serves the console. Mount it at the root, beneath the API's routes.
func Handler(config Config) http.Handler {
	if config.APIBase == "" {
		config.APIBase = "/v1"
	}
	s := &server{config: config, issuer: newIssuer(config.OIDC)}
	mux := http.NewServeMux()
	for _, route := range pageRoutes {
		mux.HandleFunc("GET "+route, func(w http.ResponseWriter, r *http.Request) { s.page(w, r, http.StatusOK) })
	}
	mux.HandleFunc("GET /static/settings.json", s.settings)
	mux.HandleFunc("GET /static/{version}/{file...}", s.file)
	mux.HandleFunc("/", s.notFound)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy(nil))
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

type server struct {
	config Config
	issuer *issuer
}

func contentPolicy(connect []string) string {
	return "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; " +
		"connect-src " + strings.Join(append([]string{"'self'"}, connect...), " ")
}

func (s *server) page(w http.ResponseWriter, r *http.Request, status int) {
	var connect []string
	// A failed discovery is reported by the settings, where the page can show it.
	if found, err := s.issuer.signIn(r.Context()); err == nil && found != nil {
		connect = append(connect, originOf(found.TokenURL))
	}
	for _, address := range s.config.ValueOrigins {
		connect = append(connect, originOf(address))
	}
	w.Header().Set("Content-Security-Policy", contentPolicy(connect))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(embedded().page) // A browser that has gone away needs no answer.
}

func (s *server) settings(w http.ResponseWriter, r *http.Request) {
	found, err := s.issuer.signIn(r.Context())
	if err != nil {
		writeProblem(w, http.StatusBadGateway, err.Error())
		return
	}
	writeJSON(w, http.StatusOK, "application/json", struct {
		APIBase string  `json:"api_base"`
		OIDC    *signIn `json:"oidc"`
	}{s.config.APIBase, found})
}

// notFound gives people the page, which says so and offers a way on, and programs a problem.
func (s *server) notFound(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html") {
		s.page(w, r, http.StatusNotFound)
		return
	}
	writeProblem(w, http.StatusNotFound, "there is no route "+r.Method+" "+r.URL.Path)
}

func writeProblem(w http.ResponseWriter, status int, detail string) {
	writeJSON(w, status, "application/problem+json", view.NewProblem(status, detail))
}

func writeJSON(w http.ResponseWriter, status int, contentType string, body any) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A browser that has gone away needs no answer.
}
