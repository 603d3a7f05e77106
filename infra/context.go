package infra

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/reprise/reprise/shared/duration"
)

func contextText(scope constructs.Construct, name string) string {
	switch value := scope.Node().TryGetContext(&name).(type) {
	case nil:
		return ""
	case float64: // A number in cdk.json, which Sprint would give an exponent.
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

// StackName is the name that cdk.json or `cdk -c stack=NAME` gives, or else the usual one. With
// `-c env=prod`, it ends in -prod.
func StackName(app constructs.Construct, usual string) *string {
	return new(strings.TrimSuffix(cmp.Or(contextText(app, "stack"), usual)+"-"+contextText(app, "env"), "-"))
}

// WithContext returns the props with what cdk.json or `cdk -c NAME=VALUE` sets in their place:
// project, env, retention, secret-prefix, alarm-email, webhook-rate, otlp-endpoint, smoke-test,
// oidc-issuer, oidc-client-id, oidc-scope, oidc-audience and oidc-name-claim.
func (p Props) WithContext(scope constructs.Construct) (Props, error) {
	get := func(name string) string { return contextText(scope, name) }
	p.Project = cmp.Or(get("project"), p.Project)
	p.Env = cmp.Or(get("env"), p.Env)
	if endpoint := get("otlp-endpoint"); endpoint != "" {
		given := p.Tracing
		p.Tracing = map[string]string{}
		maps.Copy(p.Tracing, given)
		p.Tracing["OTEL_EXPORTER_OTLP_ENDPOINT"] = endpoint
	}
	p.SecretPrefix = cmp.Or(get("secret-prefix"), p.SecretPrefix)
	p.AlarmEmail = cmp.Or(get("alarm-email"), p.AlarmEmail)
	own := OIDC{
		Issuer: get("oidc-issuer"), ClientID: get("oidc-client-id"), Scope: get("oidc-scope"),
		Audience: get("oidc-audience"), NameClaim: get("oidc-name-claim"),
	}
	if own != (OIDC{}) {
		p.OIDC = &own
	}
	if text := get("smoke-test"); text != "" {
		var err error
		if p.SmokeTest, err = strconv.ParseBool(text); err != nil {
			return p, fmt.Errorf("smoke-test is %q, and must be true or false", text)
		}
	}
	if text := get("webhook-rate"); text != "" {
		var err error
		if p.WebhookRate, err = strconv.Atoi(text); err != nil || p.WebhookRate < 1 {
			return p, fmt.Errorf("webhook-rate is %q, and must be a whole number above 0", text)
		}
	}
	if text := get("retention"); text != "" {
		retention, err := duration.Parse(text)
		if err != nil || retention == 0 {
			return p, fmt.Errorf("the retention %q is not a duration above 0, such as 30d", text)
		}
		p.Retention = retention
	}
	return p, nil
}
