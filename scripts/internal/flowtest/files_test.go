package flowtest

import (
	"strings"
	"testing"
)

func TestWhatATestOfFilesIsTold(t *testing.T) {
	const picture = "mock: {get: {body: {$base64: /wA=, type: image/png}}}, "
	for test, want := range map[string]string{
		picture + "expect: {output: {$base64: /wE=}}":                  "(2 other bytes, of image/png)",
		picture + "expect: {output: {$base64: /wA=, type: image/gif}}": "output.type",
		picture + "expect: {output: {bytes: 3}}":                       "output.bytes",
		"expect: {output: {$base64: /wA=}}":                            "(a file)",
		"expect: {output: {$sha256: ff}}":                              "64 hex digits",
		"mock: {get: {body: {$read: gone.pdf}}}":                       "gone.pdf",
		"mock: {get: {body: {$base64: '%'}}}":                          "illegal base64",
		"mock: {get: {body: [{$base64: /wA=}]}}":                       "JSON cannot hold one",
		"mock: {get: 404}, expect: {requests: {get: 1}}":               `want "succeeded"`,
	} {
		report := run(t, load(t, folder(t, map[string]string{
			"main.yaml":      `{steps: [{id: get, http: {url: "https://shop.example"}}], output: "${{ steps.get.output.body }}"}`,
			"main_test.yaml": "tests: [{name: one, " + test + "}]",
		})))
		if text := printed(report); report.OK() || !strings.Contains(text, want) {
			t.Errorf("%s must fail with %q:\n%s", test, want, text)
		}
	}
}
