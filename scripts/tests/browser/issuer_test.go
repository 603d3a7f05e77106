package browser

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	clientID      = "console"
	requiredScope = "reprise/use"
	username      = "on-call"
)

// issuer is an OpenID provider with one user and one public client, which must use PKCE.
type issuer struct {
	*httptest.Server
	key      *rsa.PrivateKey
	callback string

	mu sync.Mutex
	// grants holds the authorization request behind each code and refresh token. Each works once.
	grants map[string]url.Values
	// now is the clock of the issuer and of the gateway, which tests move.
	now time.Time
	// tamper may change what the browser is sent back with.
	tamper  func(answer url.Values)
	logouts int
}

type claims struct {
	jwt.Claims
	Scope    string `json:"scope,omitempty"`
	Username string `json:"username,omitempty"`
	Nonce    string `json:"nonce,omitempty"`
}

func newIssuer(t *testing.T, callback string) *issuer {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	i := &issuer{key: key, callback: callback, grants: map[string]url.Values{}, now: time.Now(), tamper: func(url.Values) {}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		sendJSON(w, http.StatusOK, map[string]string{
			"issuer": i.URL, "authorization_endpoint": i.URL + "/authorize", "token_endpoint": i.URL + "/token", "end_session_endpoint": i.URL + "/logout",
		})
	})
	mux.HandleFunc("GET /authorize", i.authorize)
	mux.HandleFunc("POST /token", i.token)
	mux.HandleFunc("GET /logout", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("client_id") == clientID && r.FormValue("logout_uri") == callback && r.FormValue("post_logout_redirect_uri") == callback {
			i.logouts++
			http.Redirect(w, r, callback, http.StatusFound)
		}
	})
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { i.locked(func() { mux.ServeHTTP(w, r) }) }))
	t.Cleanup(i.Close)
	return i
}

func (i *issuer) locked(do func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	do()
}

func sendJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (i *issuer) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	if asked.Get("client_id") != clientID || asked.Get("redirect_uri") != i.callback || asked.Get("response_type") != "code" ||
		asked.Get("code_challenge_method") != "S256" || asked.Get("state") == "" {
		http.Error(w, "not a valid request: "+asked.Encode(), http.StatusBadRequest)
		return
	}
	answer := url.Values{"code": {rand.Text()}, "state": {asked.Get("state")}}
	i.grants[answer.Get("code")] = asked
	i.tamper(answer)
	_, _ = fmt.Fprintf(w, `<!doctype html><a href="%s">Let me in</a>`, html.EscapeString(i.callback+"?"+answer.Encode()))
}

func (i *issuer) token(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", strings.TrimSuffix(i.callback, "/"))
	grant := r.FormValue("code") + r.FormValue("refresh_token")
	asked, valid := i.grants[grant]
	delete(i.grants, grant)
	if r.FormValue("grant_type") != "refresh_token" {
		proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		valid = valid && base64.RawURLEncoding.EncodeToString(proof[:]) == asked.Get("code_challenge") && r.FormValue("redirect_uri") == i.callback
	}
	if !valid || r.FormValue("client_id") != clientID {
		sendJSON(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	refresh := rand.Text()
	i.grants[refresh] = asked
	sendJSON(w, http.StatusOK, map[string]any{
		"token_type": "Bearer", "expires_in": 3600, "refresh_token": refresh,
		"access_token": i.sign(claims{Scope: asked.Get("scope"), Username: username}),
		// As Cognito does for someone who signs in through another provider.
		"id_token": i.sign(claims{Nonce: cmp.Or(asked.Get("nonce"), "the issuer's own")}),
	})
}

func (i *issuer) sign(c claims) string {
	c.Claims = jwt.Claims{
		Issuer: i.URL, Subject: "41", Audience: jwt.Audience{clientID}, IssuedAt: jwt.NewNumericDate(i.now), Expiry: jwt.NewNumericDate(i.now.Add(time.Hour)),
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: i.key}, nil)
	if err != nil {
		panic(err)
	}
	token, err := jwt.Signed(signer).Claims(c).Serialize()
	if err != nil {
		panic(err)
	}
	return token
}

// check does what API Gateway's JWT authorizer does, and gives the status of a refusal or 0.
func (i *issuer) check(authorization string) (c claims, refusal int) {
	expected := jwt.Expected{Issuer: i.URL, AnyAudience: jwt.Audience{clientID}}
	i.locked(func() { expected.Time = i.now })
	token, err := jwt.ParseSigned(strings.TrimPrefix(authorization, "Bearer "), []jose.SignatureAlgorithm{jose.RS256})
	if err != nil || token.Claims(&i.key.PublicKey, &c) != nil || c.Validate(expected) != nil {
		return c, http.StatusUnauthorized
	}
	if !slices.Contains(strings.Fields(c.Scope), requiredScope) {
		return c, http.StatusForbidden
	}
	return c, 0
}
