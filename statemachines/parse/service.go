package parse

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/shared/limits"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/suggest"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

// This file reads the services of reprise.yaml, and a step's use of one.

var serviceKeys = table{"a service", []key{
	{"url", urlForm, required, "The address that a step's path is added to."},
	{"headers", pairsForm, optional, "Headers for every request. A step's own replace them, name by name."},
	{"auth", form{schema: mapOf(authKeys).schema, read: (*reader).authSetting}, optional, "How requests sign in."},
	{"classify", oneOrList(mapOf(ruleKeys)), optional, "Rules that judge a response, for steps that have none."},
	{"idempotency", either(wordOf(modes), mapOf(serviceKeyKeys)), optional, "What may be done about a write in doubt."},
	{"retry", mapOf(retryKeys), optional, "When and how often a request is tried again."},
	{"timeout", durationForm, optional, "How long one attempt may take."},
	{"rate", form{schema: schema{Type: "string", Pattern: ratePattern.String()}}, optional, "The most requests of all runs together: N/s, N/m or N/h."},
	{"concurrency", wholeFrom(1, limits.ServiceConcurrency), optional, "The most requests in flight, of all runs together."},
	{"breaker", either(flagForm, mapOf(breakerKeys)), optional, "When the service counts as down. false turns that off."},
	{"on_outage", nameForm, optional, "The workflow to run when the service goes down, and when it is up again."},
}}

var serviceKeyKeys = table{`a service's "idempotency"`, []key{
	{"mode", wordOf(modes), optional, "The mode of the service's writes."},
	{"header", textForm, optional, "The header that carries the key."},
	{"window", durationForm, optional, "How long the service remembers a key."},
}}

var breakerKeys = table{`"breaker"`, []key{
	{"failures", wholeFrom(1, limits.BreakerFailures), optional, "How many different steps must fail in a row."},
	{"probe", durationForm, optional, "The time between two tries of a service that is down."},
	{"health", textForm, optional, "A path to GET as the probe, in place of a parked step."},
	{"max_wait", durationForm, optional, "How long a step stays parked before it fails."},
}}

var authKeys = table{`"auth"`, []key{
	{"bearer", textForm, optional, "A token for the Authorization header."},
	{"basic", settingsOf(basicKeys), optional, "A user and a password."},
	{"oauth2", settingsOf(oauthKeys), optional, "OAuth 2 client credentials."},
	{"aws", settingsOf(signingKeys), optional, "An AWS signature, made with the step function's role."},
}}

var (
	basicKeys = table{`"basic"`, []key{
		{"user", textForm, required, "The user's name."},
		{"password", textForm, optional, "The password."},
	}}
	oauthKeys = table{`"oauth2"`, []key{
		{"token_url", urlForm, required, "The address that gives tokens."},
		{"client_id", textForm, required, "The client's id."},
		{"client_secret", textForm, required, "The client's secret."},
		{"scope", textsForm, optional, "The scopes to ask for."},
	}}
	signingKeys = table{`"aws"`, []key{
		{"service", textForm, required, "The name to sign for, such as execute-api."},
		{"region", textForm, optional, "By default, the region that Reprise runs in."},
	}}
)

// settingsOf is the form of a map whose values may be expressions.
func settingsOf(t table) form {
	return form{schema: mapOf(t).schema, read: func(r *reader, e yamldoc.Entry) *yamldoc.Node {
		settings, _ := r.settings(e.Value, t)
		return settings
	}}
}

func (r *reader) authSetting(e yamldoc.Entry) *yamldoc.Node {
	auth, f := r.settings(e.Value, authKeys)
	if len(f.entries) != 1 && len(f.unknown) == 0 {
		r.Errorf(e.Value.Position, `"auth" has exactly one of %s`, allOf(authKeys.names()))
	}
	return auth
}

func (r *reader) readServices(platform fields) {
	p := r.project
	e, ok := platform.get("services")
	if !ok {
		p.servicesUnknown = !platform.lacks("services")
		return
	}
	if p.servicesUnknown = e.Value.Kind != yamldoc.Map; p.servicesUnknown {
		r.Expected(e.Value, e.What(), "a map of names to services")
	}
	for _, entry := range e.Value.Entries {
		name := entry.Key.Text
		if !servicePattern.MatchString(name) || len(name) > maxName {
			r.Errorf(entry.Key.Position, "%s cannot name a service: a name starts with a letter, and has at most %d letters, digits, hyphens and underscores",
				yamldoc.Quote(name), maxName)
		}
		p.services[name] = r.readService(name, entry.Value)
	}
	r.checkScopes()
}

var servicePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

func (r *reader) readService(name string, n *yamldoc.Node) *workflow.Service {
	request, f := r.settings(n, serviceKeys)
	if e, ok := f.get("url"); ok && e.Value.IsScalar() && !webURL.MatchString(e.Value.Text) {
		r.Errorf(e.Value.Position, `a service's "url" must start with http://, https:// or an expression`)
	}
	r.checkHeaders(f)
	service := &workflow.Service{
		Name: name, Request: r.value(request, site{role: serviceSetting}), Classify: r.readClassify(site{role: serviceRule}, f),
		Breaker: r.readBreaker(f),
	}
	own := r.overlay(builtInDefaults(), f, workflow.FromService)
	service.Retry, service.Timeout = own.retry, own.timeout
	for _, setting := range slices.Sorted(maps.Keys(own.origins)) {
		if own.origins[setting] == workflow.FromService {
			service.Given = append(service.Given, setting)
		}
	}
	r.readServiceKeys(service, f)
	if e, ok := f.get("rate"); ok {
		service.Spacing = r.spacing(e)
	}
	if e, ok := f.get("concurrency"); ok {
		service.Concurrency, _ = r.whole(e, 1, limits.ServiceConcurrency)
	}
	if e, ok := f.get("on_outage"); ok {
		if service.OnOutage, ok = r.literal(e, "the name of a workflow"); ok {
			r.workflowNames = append(r.workflowNames, e.Value)
		}
		if service.Breaker == nil {
			r.Errorf(e.Key.Position, `"on_outage" would never run, since the "breaker" is turned off`)
		}
	}
	return service
}

func (r *reader) readServiceKeys(service *workflow.Service, settings fields) {
	f := r.idempotencyFields(settings, serviceKeyKeys)
	if e, ok := f.get("header"); ok {
		if service.KeyHeader, ok = r.literal(e, "the name of a header"); ok {
			r.checkHeaderName(e.Value)
		}
	}
	if e, ok := f.get("window"); ok {
		service.Window, _ = r.duration(e, noLimit)
	}
	if e, ok := f.get("mode"); ok {
		word, _ := r.word(e, modes)
		service.Mode = workflow.Mode(word)
	} else if vouchesForKeys(f) {
		service.Mode = workflow.ModeKey
	}
}

var ratePattern = regexp.MustCompile(`^ *([0-9]+(?:\.[0-9]+)?) */ *([smh]) *$`)

// spacing reads a rate as the time between two requests.
func (r *reader) spacing(e yamldoc.Entry) time.Duration {
	const want = "a number of requests a second, a minute or an hour, such as 20/s, 100/m or 5000/h"
	text, ok := r.literal(e, want)
	if !ok {
		return 0
	}
	match := ratePattern.FindStringSubmatch(text)
	if match == nil {
		r.Expected(e.Value, e.What(), want)
		return 0
	}
	count, _ := strconv.ParseFloat(match[1], 64) // The pattern lets only numbers through.
	period := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour}[match[2]]
	spacing := math.Ceil(float64(period) / count)
	if spacing > float64(time.Hour) || spacing < float64(time.Second/limits.ServiceRate) {
		r.Errorf(e.Value.Position, "%s must be from 1/h to the limit of %d/s, not %s", e.What(), limits.ServiceRate, yamldoc.Shorten(text))
		return 0
	}
	return time.Duration(spacing)
}

func (r *reader) readBreaker(service fields) *workflow.Breaker {
	breaker := workflow.DefaultBreaker()
	written, ok := service.get("breaker")
	switch {
	case !ok || written.Value.Value() == true:
		return &breaker
	case written.Value.Value() == false:
		return nil
	case written.Value.Kind != yamldoc.Map:
		r.Expected(written.Value, written.What(), "false, or a map such as {failures: 5}")
		return &breaker
	}
	f := r.fields(written.Value, breakerKeys)
	if e, ok := f.get("failures"); ok {
		breaker.Failures, _ = r.whole(e, 1, limits.BreakerFailures)
	}
	if e, ok := f.get("probe"); ok {
		breaker.Probe, _ = r.duration(e, limits.WaitTime)
	}
	if e, ok := f.get("max_wait"); ok {
		breaker.MaxWait, _ = r.span(e, limits.WaitTime)
	}
	if e, ok := f.get("health"); ok {
		if breaker.Health, ok = r.literal(e, "a path such as /ping"); ok {
			r.checkPath(e)
		}
	}
	return &breaker
}

// serviceOf reads the service that an http step names; "" if it names none.
func (r *reader) serviceOf(request fields) string {
	e, ok := request.get("service")
	if !ok {
		return ""
	}
	name, ok := r.literal(e, "the name of a service")
	if p := r.project; ok && p.services[name] == nil && !p.servicesUnknown {
		hint := suggest.Advice(name, slices.Sorted(maps.Keys(p.services)))
		if len(p.services) == 0 {
			hint = `; declare it under "services" in reprise.yaml`
		}
		r.Errorf(e.Value.Position, "unknown service %s%s", yamldoc.Quote(name), hint)
	} else if ok && p.services[name] != nil && p.services[name].OnOutage == r.plan.Name {
		r.Warnf(e.Value.Position, `this workflow is the "on_outage" of %s, so this step waits until the outage is over`, name)
	}
	return name
}

// checkAddress checks that a request says where it goes, in one way. what names it in messages.
func (r *reader) checkAddress(n *yamldoc.Node, what string, f fields, hasService bool) {
	path, hasPath := f.get("path")
	_, hasURL := f.get("url")
	switch {
	case hasPath && hasURL:
		r.Errorf(path.Key.Position, `a request has "url" or "path", not both`)
	case hasPath && !hasService:
		r.Errorf(path.Key.Position, `"path" is added to the address of the step's "service": name one, or give the whole "url"`)
	case hasPath:
		r.checkPath(path)
	case !hasService && f.lacks("url"):
		r.Errorf(n.Position, `%s needs "url"`, what)
	}
}

func (r *reader) checkPath(e yamldoc.Entry) {
	if text := strings.ToLower(e.Value.Text); strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") {
		r.Errorf(e.Value.Position, `%s is added to the service's address, so it must be a path such as /ping`, e.What())
	}
}
