package browser

import (
	"context"
	"encoding/base64"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/api"
	"github.com/reprise/reprise/functions/console"
	"github.com/reprise/reprise/functions/console/pack"
	"github.com/reprise/reprise/functions/core/runs/inputschema"
	"github.com/reprise/reprise/functions/core/system"
	"github.com/reprise/reprise/functions/lambdas/gateway"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/scripts/internal/embedded"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/engine"
	"github.com/reprise/reprise/shared/ledger/inmemory"
	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/parse"
)

const consolePrefix = "/console/v1"

// serveBehindGateway serves the project as AWS does: the browser reaches the handlers only as
// events for the Lambda's adapter, and large values by a redirect to another origin.
func serveBehindGateway(t *testing.T) (*server, *issuer) {
	t.Helper()
	s := newProject(t)
	front, bucket := httptest.NewUnstartedServer(nil), httptest.NewUnstartedServer(nil)
	s.url = "http://" + front.Listener.Addr().String()
	bucketURL := "http://" + bucket.Listener.Addr().String()
	issuer := newIssuer(t, s.url+"/")
	handler := s.lambdaHandler(console.Config{
		APIBase: consolePrefix, ValueOrigins: []string{bucketURL},
		OIDC: &console.OIDC{Issuer: issuer.URL, ClientID: clientID, Scope: requiredScope},
	})
	direct := api.Guard{}.Wrap(handler)
	adapter := gateway.Adapter{Handler: handler, NameClaim: "username"}

	front.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		event := eventOf(r)
		if strings.HasPrefix(r.URL.Path, consolePrefix+"/") {
			token, refusal := issuer.check(r.Header.Get("Authorization"))
			if refusal != 0 {
				sendJSON(w, refusal, map[string]string{"message": http.StatusText(refusal)})
				return
			}
			if strings.HasSuffix(r.URL.Path, "/output") {
				http.Redirect(w, r, bucketURL+r.URL.EscapedPath(), http.StatusTemporaryRedirect)
				return
			}
			event.RequestContext.Authorizer = &events.APIGatewayV2HTTPRequestContextAuthorizerDescription{
				JWT: &events.APIGatewayV2HTTPRequestContextAuthorizerJWTDescription{Claims: map[string]string{"sub": token.Subject, "username": token.Username}},
			}
		}
		response, err := adapter.Handle(r.Context(), event)
		if err != nil {
			t.Error(err)
			return
		}
		relay(w, response)
	})
	bucket.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.Header.Get("Authorization") != "" {
			t.Errorf("the bucket got %s with %v", r.Method, r.Header)
		}
		w.Header().Set("Access-Control-Allow-Origin", "*")
		r.Header.Del("Origin")
		direct.ServeHTTP(w, r)
	})

	backDoor := httptest.NewUnstartedServer(direct)
	for _, listener := range []*httptest.Server{front, bucket, backDoor} {
		listener.Start()
		t.Cleanup(listener.Close)
	}
	s.api = backDoor.URL
	return s, issuer
}

// eventOf builds API Gateway's payload 2.0.
func eventOf(r *http.Request) events.APIGatewayV2HTTPRequest {
	body, _ := io.ReadAll(r.Body)
	event := events.APIGatewayV2HTTPRequest{
		Version: "2.0", RawPath: r.URL.EscapedPath(), RawQueryString: r.URL.RawQuery, Body: string(body), Headers: map[string]string{"host": r.Host},
	}
	event.RequestContext.DomainName = r.Host
	event.RequestContext.HTTP = events.APIGatewayV2HTTPRequestContextHTTPDescription{Method: r.Method, Path: r.URL.Path}
	for name, values := range r.Header {
		event.Headers[strings.ToLower(name)] = strings.Join(values, ",")
	}
	return event
}

func relay(w http.ResponseWriter, response events.APIGatewayV2HTTPResponse) {
	for name, value := range response.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(response.StatusCode)
	body := io.Reader(strings.NewReader(response.Body))
	if response.IsBase64Encoded {
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	_, _ = io.Copy(w, body)
}

// lambdaHandler wires what the API's Lambda serves, over a ledger in memory and the embedded engine.
func (s *server) lambdaHandler(settings console.Config) http.Handler {
	project, err := parse.Project(s.dir, parse.Options{Actions: actions.All, Triggers: triggers.All})
	if err != nil || project.Problems.HasErrors() {
		s.t.Fatal(err, project)
	}
	release := &workflow.Release{Workflows: map[string]workflow.Deployed{}, Vars: project.Vars}
	for _, plan := range project.Plans {
		release.Workflows[plan.Name] = workflow.Deployed{Plan: plan, Machine: plan.Version()}
	}
	catalog := func(context.Context) (*workflow.Release, error) { return release, nil }

	var core *system.System
	now, log := clock.Real{}, slog.New(slog.DiscardHandler)
	machines := embedded.New(embedded.Config{
		Clock: now, Log: log, OnEnd: func(engine.Ref, engine.State) {},
		Plan: func(ctx context.Context, version string) (*workflow.Plan, error) {
			return core.Ledger.Plan(ctx, version)
		},
		Invoke: func(ctx context.Context, function string, request task.Request) (task.Reply, error) {
			if function == task.SettleFunction {
				return core.Settle.Handle(ctx, request)
			}
			return core.Step.Handle(ctx, request)
		},
	})
	s.t.Cleanup(machines.Close)
	core = system.New(system.Config{
		Schemas: &inputschema.Checker{}, Store: inmemory.New(), Engine: machines, Catalog: catalog, Clock: now, Nodes: actions.Local(now, node.Registry{}),
		Secrets: secret.Static(nil), BaseURL: s.url, Retention: time.Hour, Log: log,
		SealKey: func(context.Context) ([]byte, error) { return make([]byte, 32), nil },
	})
	settings.Packed = s.t.TempDir()
	if err := pack.Write(settings.Packed); err != nil {
		s.t.Fatal(err)
	}
	return api.New(api.Config{System: core, Catalog: catalog, BaseURL: s.url, Console: console.Handler(settings), Log: log})
}
