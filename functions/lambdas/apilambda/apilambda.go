// Package apilambda wires the api function: the API, webhooks and the console.
package apilambda

import (
	"path/filepath"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/reprise/reprise/functions/api"
	"github.com/reprise/reprise/functions/console"
	"github.com/reprise/reprise/functions/lambdas"
	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/functions/lambdas/control"
	"github.com/reprise/reprise/functions/lambdas/gateway"
	"github.com/reprise/reprise/functions/lambdas/secrets"
)

// poll is how often `?wait` reads a run, which other functions write.
const poll = 250 * time.Millisecond

// Wire returns the function's handler.
func Wire(host lambdas.Host) lambdas.Handler[events.APIGatewayV2HTTPRequest, events.APIGatewayV2HTTPResponse] {
	settings, core := host.Settings, control.New(host)
	signIn := &console.OIDC{Issuer: settings.Issuer, ClientID: settings.ClientID, Scope: settings.Scope, Audience: settings.Audience}
	if login := settings.LoginURL; login != "" {
		signIn.AuthorizeURL, signIn.TokenURL, signIn.LogoutURL = login+"/oauth2/authorize", login+"/oauth2/token", login+"/logout"
	}
	return gateway.Adapter{NameClaim: settings.NameClaim, Handler: api.New(api.Config{
		System: core.System, Bulk: core.Bulk(host), Catalog: core.Catalog, Clock: host.Clock, BaseURL: settings.URL, Poll: poll, Log: host.Log,
		Secrets: &secrets.Manager{Client: secretsmanager.NewFromConfig(host.AWS), Prefix: settings.SecretPrefix, Now: host.Clock.Now},
		Console: console.Handler(console.Config{
			APIBase: awsenv.ConsolePrefix, OIDC: signIn, Packed: filepath.Join(settings.ReleaseDir, awsenv.ConsoleFolder),
			ValueOrigins: []string{"https://" + settings.Bucket + ".s3." + host.AWS.Region + ".amazonaws.com"},
		}),
	})}.Handle
}
