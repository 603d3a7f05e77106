package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// OIDC names the issuer that people sign in at, by the code flow with PKCE. The client is public
// (it has no secret). Its callback address and its sign-out address are both the console's root,
// with the slash: https://HOST/.
type OIDC struct {
	Issuer   string
	ClientID string
	// Scope is what the API requires of an access token; several are separated by spaces. `openid` is added.
	Scope string
	// Audience is sent with the request for a code, for issuers that need it to give a JWT, such as Auth0.
	Audience string
	// With AuthorizeURL and TokenURL empty, all three come from the issuer's discovery document.
	AuthorizeURL, TokenURL, LogoutURL string
}

// signIn is the OIDC part of the page's settings.
type signIn struct {
	Issuer       string `json:"issuer"`
	ClientID     string `json:"client_id"`
	Scope        string `json:"scope"`
	Audience     string `json:"audience,omitempty"`
	AuthorizeURL string `json:"authorization_endpoint"`
	TokenURL     string `json:"token_endpoint"`
	LogoutURL    string `json:"end_session_endpoint,omitempty"`
}

// issuer discovers the endpoints here rather than in the browser, because the page's
// Content-Security-Policy has to name the token endpoint, which may be on any origin.
type issuer struct {
	config OIDC
	known  atomic.Pointer[signIn]
}

func newIssuer(config *OIDC) *issuer {
	if config == nil {
		return nil
	}
	return &issuer{config: *config}
}

// signIn gives nil if sign-in is off.
func (i *issuer) signIn(ctx context.Context) (*signIn, error) {
	if i == nil {
		return nil, nil
	}
	if known := i.known.Load(); known != nil {
		return known, nil
	}
	c := i.config
	found := signIn{Issuer: c.Issuer, AuthorizeURL: c.AuthorizeURL, TokenURL: c.TokenURL}
	if c.AuthorizeURL == "" || c.TokenURL == "" {
		if err := discover(ctx, c.Issuer, &found); err != nil {
			return nil, fmt.Errorf("cannot read the OpenID configuration of %s: %w", c.Issuer, err)
		}
	}
	scopes := strings.Fields(c.Scope)
	if !slices.Contains(scopes, "openid") {
		scopes = append([]string{"openid"}, scopes...)
	}
	found.ClientID, found.Scope, found.Audience = c.ClientID, strings.Join(scopes, " "), c.Audience
	found.LogoutURL = cmp.Or(c.LogoutURL, found.LogoutURL)
	i.known.Store(&found)
	return &found, nil
}

func discover(ctx context.Context, issuerURL string, into *signIn) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	address := strings.TrimSuffix(issuerURL, "/") + "/.well-known/openid-configuration"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %s", response.Status)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(into); err != nil {
		return err
	}
	if originOf(into.AuthorizeURL) == "" || originOf(into.TokenURL) == "" {
		return errors.New("it lacks an authorization_endpoint or a token_endpoint")
	}
	return nil
}

// originOf gives "" for anything but a web address.
func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}
