// Package api is the HTTP API: one handler for a laptop and for Lambda.
//
// Routes are served by net/http's mux, and huma only describes them. Its own routing would decode
// users' numbers as floats, and build every schema at each cold start.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/functions/api/history"
	"github.com/reprise/reprise/functions/core/replay/bulk"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

// The API is served under both prefixes, since a route of API Gateway takes only one authorizer.
const (
	programPrefix = "/v1"
	consolePrefix = "/console/v1"
)

// Config is what the API needs.
type Config struct {
	System  *system.System
	Bulk    *bulk.Service
	Catalog workflow.Catalog
	Clock   clock.Clock
	// Secrets gives the webhooks' secrets.
	Secrets secret.Source
	// BaseURL is the console's address, without a slash at the end.
	BaseURL string
	// Console, if set, is given every request that is not the API's.
	Console http.Handler
	// ReloadErrors, if set, gives the faults that keep the catalog behind the project's files.
	ReloadErrors func() []view.ReloadError
	// Poll is the longest that `?wait` goes without reading the run. It is 0 where this process
	// makes every write, and so sees them all.
	Poll time.Duration
	// Closing, once closed, ends every `?wait`.
	Closing <-chan struct{}
	Log     *slog.Logger
}

type server struct {
	Config
	document func() (json.RawMessage, error)
}

// New returns the handler of every route. Whatever stands in front of it must put the Caller
// into the context of each request under /v1 and /console/v1.
func New(config Config) http.Handler {
	config.Clock = cmp.Or[clock.Clock](config.Clock, clock.Real{})
	config.Log = cmp.Or(config.Log, slog.Default())
	s := &server{Config: config, document: sync.OnceValues(openAPI)}

	byPath := map[string]map[string]route{"/openapi.json": {http.MethodGet: {serve: (*server).getOpenAPI}}}
	for _, r := range routes() {
		method, path, _ := strings.Cut(r.pattern, " ")
		if byPath[path] == nil {
			byPath[path] = map[string]route{}
		}
		byPath[path][method] = r
	}
	mux := http.NewServeMux()
	for path, methods := range byPath {
		mux.Handle(path, s.handler(programPrefix, methods))
		if rest, ok := strings.CutPrefix(path, programPrefix); ok {
			mux.Handle(consolePrefix+rest, s.handler(consolePrefix, methods))
		}
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if s.Console == nil || isAPIPath(r.URL.Path) || strings.HasPrefix(r.URL.Path, "/hooks/") {
			writeProblem(w, problem(http.StatusNotFound, "there is no route %s %s: /openapi.json lists them", r.Method, r.URL.Path))
			return
		}
		s.Console.ServeHTTP(w, r)
	})
	return mux
}

func isAPIPath(path string) bool {
	return strings.HasPrefix(path+"/", programPrefix+"/") || strings.HasPrefix(path+"/", consolePrefix+"/")
}

// call is one request on its way through a route.
type call struct {
	w http.ResponseWriter
	r *http.Request
	// ctx outlives a client that hangs up on a change, so that the change is not left half made.
	ctx     context.Context
	caller  Caller
	query   *query
	history history.Reader
}

func (c *call) answer(status int, body any) error { return writeJSON(c.w, status, jsonType, body) }

func (c *call) noContent() error {
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

// show answers 200 with what a read gave, unless that failed.
func (c *call) show(body any, err error) error {
	if err != nil {
		return err
	}
	return c.answer(http.StatusOK, body)
}

func (s *server) handler(prefix string, methods map[string]route) http.HandlerFunc {
	reader := history.Reader{Ledger: s.System.Ledger, Clock: s.Clock, Prefix: prefix, BaseURL: s.BaseURL}
	return func(w http.ResponseWriter, r *http.Request) {
		c, method := &call{w: w, r: r, ctx: r.Context(), history: reader}, r.Method
		if method == http.MethodHead {
			method = http.MethodGet
		}
		if method != http.MethodGet {
			c.ctx = context.WithoutCancel(c.ctx)
		}
		route, allowed := methods[method]
		var known bool
		switch c.caller, known = callerOf(c.ctx); {
		case !known && isAPIPath(r.URL.Path):
			writeProblem(w, problem(http.StatusUnauthorized, "the request does not say who sent it"))
		case !allowed:
			allow := strings.Join(sortedKeys(methods), ", ")
			w.Header().Set("Allow", allow)
			writeProblem(w, problem(http.StatusMethodNotAllowed, "%s takes %s, not %s", r.URL.Path, allow, r.Method))
		default:
			if err := s.follow(route, c); err != nil {
				s.refuse(c, err)
			}
		}
	}
}

func (s *server) follow(route route, c *call) error {
	if c.query = route.readQuery(c.r.URL); c.query.err != nil {
		return c.query.err
	}
	return route.serve(s, c)
}

func (s *server) getHealth(c *call) error {
	return c.show(view.Health{Status: "ok"}, s.System.Ledger.Probe(c.ctx))
}

func (s *server) getCaller(c *call) error { return c.show(view.Caller{Name: c.caller.Name}, nil) }

func (s *server) getOpenAPI(c *call) error { return c.show(s.document()) }
