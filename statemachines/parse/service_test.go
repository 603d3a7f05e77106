package parse_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/statemachines/parse"
)

func TestWhatIsWrongWithAServiceIsSaidWithItsLine(t *testing.T) {
	const sound = "{service: pay, path: /a}"
	for _, c := range []struct{ service, http, want string }{
		{"rate: 20", sound, `reprise.yaml:4:11: "rate" must be a number of requests a second`},
		{"rate: 0/s", sound, `reprise.yaml:4:11: "rate" must be from 1/h to the limit of 10000/s`},
		{"concurrency: 0", sound, `reprise.yaml:4:18: "concurrency" must be a whole number from 1`},
		{"breaker: {probe: 0s}", sound, `reprise.yaml:4:22: "probe" must be longer than 0s`},
		{"breaker: off", sound, `reprise.yaml:4:14: "breaker" must be false, or a map`},
		{"max_wait: 1h", sound, `reprise.yaml:4:5: unknown key "max_wait" in a service; it goes under "breaker"`},
		{"auth: {bearer: a, basic: {user: b}}", sound, `reprise.yaml:4:11: "auth" has exactly one of`},
		{"auth: {oauth2: {token_url: 'https://a', client_id: b}}", sound, `reprise.yaml:4:20: "oauth2" needs "client_secret"`},
		{"headers: {A: '${{ input.a }}'}", sound, `reprise.yaml:4:23: a service sees only vars and secrets, not input`},
		{"on_outage: mian", sound, `reprise.yaml:4:16: there is no workflow "mian" in this project; did you mean "main"?`},
		{"", "{service: pya, path: /a}", `main.yaml:1:33: unknown service "pya"; did you mean "pay"?`},
		{"", "{service: '${{ input.s }}'}", `main.yaml:1:33: "service" cannot be an expression`},
		{"", "{path: /a}", `main.yaml:1:24: "path" is added to the address of the step's "service"`},
		{"", "{service: pay, path: /a, url: 'https://a'}", `main.yaml:1:38: a request has "url" or "path", not both`},
		{"", "{service: pay, path: 'https://a/b'}", `main.yaml:1:44: "path" is added to the service's address`},
	} {
		result, err := parse.ProjectFS(fstest.MapFS{
			"reprise.yaml": {Data: []byte("services:\n  pay:\n    url: https://pay.example\n    " + c.service)},
			"main.yaml":    {Data: []byte("steps: [{id: a, http: " + c.http + "}]")},
		}, "", parse.Options{Actions: actions.All, Triggers: triggers.All})
		if err != nil || len(result.Problems) != 1 {
			t.Errorf("%s %s: %v, %+v", c.service, c.http, err, result.Problems)
			continue
		}
		p := result.Problems[0]
		if got := fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, p.Message); !strings.HasPrefix(got, c.want) {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
