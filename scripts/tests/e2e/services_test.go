package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/shared/testtools"
)

// outage has five renewals take the example's service down, and go on once it is back.
func outage(c client, shop *shop) {
	var runs []string
	for i := range renewals {
		runs = append(runs, c.start("renew-subscription", string(encode(fields{"subscription": fmt.Sprint("S-", i), "amount": 9}))))
	}
	eventually(c.T, "every step to be parked", func() bool { return c.get("/v1/services").Get("items.0.waiting").Int() == renewals })
	c.expect(c.get("/v1/services"), "items.0.state", `"down"`)
	c.expect(c.get("/v1/runs/"+runs[0]+"/steps/charge"), "waiting_for", `{"kind":"service","name":"payments"}`)
	shop.mend()
	for _, run := range runs {
		c.await(run, "succeeded")
	}
	eventually(c.T, "both alerts", func() bool {
		return c.get("/v1/runs?workflow=announce-outage&status=succeeded").Get("items.#").Int() == 2
	})
	c.expect(c.get("/v1/runs?workflow=announce-outage"), "items.#.input.state", `["up","down"]`)
	if _, charges := shop.books("/charge"); charges != len(runs) {
		c.Errorf("%d renewals were charged %d times", len(runs), charges)
	}
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAServiceBehindOAuthAndAProxyThatBreaks(t *testing.T) {
	t.Parallel()
	issuer, proxy, door := testtools.OAuthServer(t), client{T: t, url: testtools.Toxiproxy(t)}, testtools.FreeAddress(t)
	var tokens, charges sync.Map
	provider := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		tokens.Store(r.Header.Get("Authorization"), true)
		charges.Store(r.Header.Get("Idempotency-Key"), true)
	}))
	defer provider.Close()
	proxy.send(http.StatusCreated, "POST", "/proxies", string(encode(fields{"name": "pay", "listen": door, "upstream": provider.Listener.Addr().String()})))
	address, _ := serveLocally(t, writeFiles(t, map[string]string{
		"charge.yaml": `steps: [{id: charge, http: {service: pay, method: POST, path: /charges}}]`,
		"reprise.yaml": `services: {pay: {url: "http://` + door + `", idempotency: key, timeout: 300ms, retry: {delay: 1s, jitter: none}, breaker: {failures: 2, probe: 200ms},
  auth: {oauth2: {token_url: "` + issuer + `/token", client_id: reprise, client_secret: "${{ secrets.PAY }}", scope: [charges, refunds]}}}}`,
	}), "", t.TempDir())
	c := client{T: t, url: address}

	for _, toxic := range []string{"reset_peer", "timeout"} {
		proxy.send(http.StatusOK, "POST", "/proxies/pay/toxics", string(encode(fields{"name": "fault", "type": toxic})))
		runs := []string{c.start("charge", "{}"), c.start("charge", "{}"), c.start("charge", "{}")}
		eventually(t, "every step to be parked", func() bool { return c.get("/v1/services").Get("items.0.waiting").Int() == 3 })
		proxy.exchange(http.StatusNoContent, "DELETE", "/proxies/pay/toxics/fault", "")
		for _, run := range runs {
			c.await(run, "succeeded")
		}
	}
	var scopes []string
	for token := range tokens.Range {
		claims, _ := base64.RawURLEncoding.DecodeString(strings.Split(token.(string), ".")[1])
		scopes = append(scopes, gjson.GetBytes(claims, "scope").Str)
	}
	keys := 0
	for range charges.Range {
		keys++
	}
	if keys != 6 || !slices.Equal(scopes, []string{"charges refunds"}) {
		t.Errorf("six runs sent %d keys, with tokens for %q", keys, scopes)
	}
}
