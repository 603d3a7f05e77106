package api

import (
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Guard protects a server on a laptop from the pages that its user's browser has open, and with
// a Token, from the network.
type Guard struct {
	// Token, if set, is needed for all that takes IAM or a JWT on AWS.
	Token string
	// Exposed is set if the server listens beyond loopback. It then cannot know its own names, so
	// it takes any Host, and the Token is what stops DNS rebinding.
	Exposed bool
}

// Wrap returns a handler that lets through only the server's own user, as the caller Local.
func (g Guard) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := &url.URL{Host: r.Host}
		switch origin := r.Header.Get("Origin"); {
		case !g.Exposed && !isLoopback(host.Hostname()):
			writeProblem(w, problem(http.StatusForbidden, "the Host %q is not this server's: use localhost or 127.0.0.1", r.Host))
		case origin != "" && !sameServer(origin, host):
			writeProblem(w, problem(http.StatusForbidden, "requests from the Origin %q are not allowed", origin))
		case isAPIPath(r.URL.Path):
			g.admit(w, r, next)
		case g.Token != "" && r.Method == http.MethodGet && r.URL.Query().Has("token"):
			g.signIn(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (g Guard) admit(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if (g.Token != "" || g.Exposed) && !g.hasToken(r) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		writeProblem(w, problem(http.StatusUnauthorized,
			"this server needs its token: send `Authorization: Bearer TOKEN`, or in a browser open /?token=TOKEN"))
		return
	}
	next.ServeHTTP(w, r.WithContext(WithCaller(r.Context(), Local)))
}

func (g Guard) isToken(given string) bool {
	return g.Token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(g.Token)) == 1
}

func (g Guard) hasToken(r *http.Request) bool {
	if scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return g.isToken(given)
	}
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return false
	}
	given, err := hex.DecodeString(cookie.Value)
	return err == nil && g.isToken(string(given))
}

// signIn moves the token from a page's address into a cookie, which scripts cannot read.
func (g Guard) signIn(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if !g.isToken(query.Get("token")) {
		writeProblem(w, problem(http.StatusUnauthorized, "the token in the address is not this server's"))
		return
	}
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: hex.EncodeToString([]byte(g.Token)),
		Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
	})
	query.Del("token")
	page := url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, `/\`), RawQuery: query.Encode()}
	http.Redirect(w, r, page.String(), http.StatusSeeOther)
}

// cookieName holds the port, since browsers share cookies between the ports of a host.
func cookieName(r *http.Request) string { return "reprise_token_" + (&url.URL{Host: r.Host}).Port() }

func isLoopback(hostname string) bool {
	address, err := netip.ParseAddr(hostname)
	return strings.EqualFold(strings.TrimSuffix(hostname, "."), "localhost") || err == nil && address.IsLoopback()
}

func sameServer(origin string, host *url.URL) bool {
	from, err := url.Parse(origin)
	if err != nil || from.Host == "" {
		return false
	}
	return strings.EqualFold(from.Host, host.Host) ||
		from.Port() == host.Port() && isLoopback(from.Hostname()) && isLoopback(host.Hostname())
}
