package httpaction

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/settings"
	"github.com/reprise/reprise/functions/actions/internal/wire"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
)

// signIn adds the service's credentials to a request for its origin.
func (e *exchange) signIn(ctx context.Context, request *http.Request) *action.Failure {
	s := e.outgoing.service
	if !s.serves(request.URL) {
		return nil
	}
	part := func(path ...string) string {
		text, _ := settings.Scalar(jsonvalue.At(map[string]any(s.auth), path...))
		return strings.TrimSpace(text) // A secret that was saved from a file ends in a line break.
	}
	var token string
	switch _, isBearer := s.auth["bearer"]; {
	case s.auth["basic"] != nil:
		request.SetBasicAuth(part("basic", "user"), part("basic", "password"))
		return nil
	case s.auth["aws"] != nil:
		return e.sign(ctx, request, part("aws", "service"), part("aws", "region"))
	case s.auth["oauth2"] != nil:
		client := clientcredentials.Config{TokenURL: part("oauth2", "token_url"), ClientID: part("oauth2", "client_id"), ClientSecret: part("oauth2", "client_secret")}
		for _, scope := range settings.OneOrMany(jsonvalue.At(s.auth["oauth2"], "scope")) {
			text, _ := settings.Scalar(scope)
			client.Scopes = append(client.Scopes, strings.Fields(text)...)
		}
		var failed *action.Failure
		fetch := func(ctx context.Context) (string, time.Duration, *action.Failure) { return e.fetchToken(ctx, client) }
		if token, failed = s.Token(ctx, e.rejectedToken, fetch); failed != nil {
			return failed
		}
		e.token = token
	case isBearer:
		token = part("bearer")
	default:
		return nil
	}
	if token == "" || !httpguts.ValidHeaderFieldValue(token) {
		return &action.Failure{Category: failure.Auth, Message: "the token of service " + s.Name + " is empty, or holds a control character", Refused: true}
	}
	request.Header.Set("Authorization", "Bearer "+token)
	return nil
}

// renews reports whether a response has rejected the shared token, which is then renewed once.
func (e *exchange) renews(response *http.Response) bool {
	if response.StatusCode != http.StatusUnauthorized || e.token == "" || e.rejectedToken != "" {
		return false
	}
	e.rejectedToken = e.token
	return true
}

// fetchToken asks the token endpoint. Its failure is the step's, whose own request has not left.
func (e *exchange) fetchToken(ctx context.Context, client clientcredentials.Config) (string, time.Duration, *action.Failure) {
	label := "the token endpoint of service " + e.outgoing.service.Name
	if address, err := url.Parse(client.TokenURL); err != nil || !isWebAddress(address) {
		return "", 0, diagnose.Unbuildable(errors.New(label + " must be an address that starts with http:// or https://"))
	}
	sender := &http.Client{Transport: e.node.transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	asking := context.WithValue(wire.Follow(ctx, &wire.Delivery{Reuse: wire.AnyOpen}), oauth2.HTTPClient, sender)

	// The library would try both ways after any error, and so ask an endpoint that is down twice.
	client.AuthStyle = oauth2.AuthStyleInHeader
	token, err := client.Token(asking)
	refusal, _ := errors.AsType[*oauth2.RetrieveError](err)
	if refusal != nil && slices.Contains([]int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden}, refusal.Response.StatusCode) {
		client.AuthStyle = oauth2.AuthStyleInParams
		token, err = client.Token(asking)
		refusal, _ = errors.AsType[*oauth2.RetrieveError](err)
	}
	unanswered, _ := errors.AsType[*url.Error](err)
	switch {
	case refusal != nil:
		return "", 0, e.tokenRefused(label, refusal)
	case unanswered != nil:
		failed := diagnose.Unanswered(ctx, label, unanswered.Err, false)
		failed.Brief = "its token endpoint: " + failed.Brief
		return "", 0, failed
	case err != nil:
		return "", 0, &action.Failure{Category: failure.Auth, Message: label + " answered with no access_token", Refused: true}
	case token.Expiry.IsZero():
		return token.AccessToken, 0, nil
	}
	return token.AccessToken, max(time.Until(token.Expiry).Round(time.Second), time.Millisecond), nil
}

// tokenRefused quotes only the error's code, since the rest may repeat the credentials.
func (e *exchange) tokenRefused(label string, refusal *oauth2.RetrieveError) *action.Failure {
	status := refusal.Response.StatusCode
	failed := &action.Failure{
		Category: diagnose.OfStatus(status), Status: status, Refused: true, RetryAfter: diagnose.RetryAfter(refusal.Response.Header, e.node.clock.Now()),
		Message: diagnose.Quote(e.request, fmt.Sprintf("%s answered %d", label, status), refusal.ErrorCode),
		Brief:   fmt.Sprintf("its token endpoint answered %d", status),
	}
	if failed.Category == failure.BadRequest || failed.Category == failure.NotFound {
		failed.Category = failure.Auth
	}
	return failed
}

// sign adds an AWS signature, version 4.
func (e *exchange) sign(ctx context.Context, request *http.Request, service, region string) *action.Failure {
	var keys aws.Credentials
	account, err := e.node.account(ctx)
	if err == nil {
		keys, err = account.Credentials.Retrieve(ctx)
	}
	if region = cmp.Or(region, account.Region); err == nil && region == "" {
		err = errors.New("no region is set")
	}
	if err == nil {
		hash := sha256.New()
		_, _ = io.Copy(hash, e.outgoing.body.open()) // Neither side can fail.
		digest := hex.EncodeToString(hash.Sum(nil))
		request.Header.Set("X-Amz-Content-Sha256", digest)
		err = v4.NewSigner().SignHTTP(ctx, keys, request, digest, service, region, e.node.clock.Now(), func(options *v4.SignerOptions) {
			options.DisableURIPathEscaping = service == "s3" // S3 alone signs the path as it is sent.
		})
	}
	if err != nil {
		return &action.Failure{Category: failure.Auth, Message: fmt.Sprintf("sign a request to service %s: %v", e.outgoing.service.Name, err), Refused: true}
	}
	if e.request.Protect != nil && keys.SessionToken != "" {
		e.request.Protect(keys.SessionToken)
	}
	return nil
}

// account loads the AWS settings when they are first needed, and keeps them for their cache of credentials.
func (n *Node) account(ctx context.Context) (aws.Config, error) {
	if known := n.aws.Load(); known != nil {
		return *known, nil
	}
	if n.loadAWS == nil {
		return aws.Config{}, errors.New("there are no AWS credentials here")
	}
	loaded, err := n.loadAWS(ctx)
	if err == nil {
		n.aws.Store(&loaded)
	}
	return loaded, err
}
