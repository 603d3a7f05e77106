package client

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// useTestCredentials leaves the chain nowhere to look but the environment.
func useTestCredentials(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_SESSION_TOKEN": "session", "AWS_REGION": "eu-west-1",
	} {
		t.Setenv(name, value)
	}
}

var authorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=id/(\S+), SignedHeaders=(\S+), Signature=(\w+)$`)

// gateway works a signature out by itself, without the SDK, and takes only the right one.
func gateway(secret, region string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		given := authorization.FindStringSubmatch(r.Header.Get("Authorization"))
		if given == nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.Header.Set("Host", r.Host)
		var headers strings.Builder
		for name := range strings.SplitSeq(given[2], ";") {
			fmt.Fprintf(&headers, "%s:%s\n", name, r.Header.Get(name))
		}
		body, _ := io.ReadAll(r.Body)
		path, query := strings.ReplaceAll(r.URL.EscapedPath(), "%", "%25"), strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20")
		canonical := fmt.Sprintf("%s\n%s\n%s\n%s\n%s\n%x", r.Method, path, query, &headers, given[2], sha256.Sum256(body))
		stamp := r.Header.Get("X-Amz-Date")
		scope := []string{stamp[:8], region, "execute-api", "aws4_request"}
		signed := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", stamp, strings.Join(scope, "/"), sha256.Sum256([]byte(canonical)))
		key := []byte("AWS4" + secret)
		for _, part := range append(scope, signed) {
			mac := hmac.New(sha256.New, key)
			mac.Write([]byte(part))
			key = mac.Sum(nil)
		}
		if fmt.Sprintf("%x", key) != given[3] {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, "{}")
	}
}

func TestRequestsAreSigned(t *testing.T) {
	useTestCredentials(t)
	c := serving(t, Config{Sign: true, Token: "left out"}, gateway("secret", "eu-west-1"))
	_, startErr := c.Start(t.Context(), "main", []byte(`{"a": "é"}`), "key")
	_, stepErr := c.Step(t.Context(), "a", "each[0].pay")
	_, listErr := c.Runs(RunFilter{Status: "failed, cancelled", Since: "2027-01-08T06:00:00+01:00"}).All(t.Context())
	if dismissErr := c.Dismiss(t.Context(), "a"); startErr != nil || stepErr != nil || listErr != nil || dismissErr != nil {
		t.Error(startErr, stepErr, listErr, dismissErr)
	}
	if _, err := serving(t, Config{Sign: true}, gateway("other", "eu-west-1")).Run(t.Context(), "a"); StatusOf(err) != http.StatusForbidden {
		t.Errorf("under another secret: %v", err)
	}
}

func TestAProfileAndARegionCanBeNamed(t *testing.T) {
	useTestCredentials(t)
	file := filepath.Join(t.TempDir(), "credentials")
	if err := os.WriteFile(file, []byte("[ops]\naws_access_key_id = id\naws_secret_access_key = of-ops\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	if _, err := serving(t, Config{Sign: true, Profile: "ops", Region: "us-east-2"}, gateway("of-ops", "us-east-2")).Run(t.Context(), "a"); err != nil {
		t.Error(err)
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	if _, err := serving(t, Config{Sign: true}, gateway("", "")).Run(t.Context(), "a"); err == nil || !strings.Contains(err.Error(), "no AWS credentials") {
		t.Errorf("without credentials: %v", err)
	}
}

func TestOnlyAPIGatewaysHostsAreSignedUnasked(t *testing.T) {
	for host, want := range map[string]string{
		"a1.execute-api.eu-central-1.amazonaws.com":            "eu-central-1",
		"a1.execute-api.cn-north-1.amazonaws.com.cn":           "cn-north-1",
		"a1.execute-api.eu-west-1.amazonaws.com.flows.example": "",
		"127.0.0.1": "",
	} {
		if s := signerFor(host, Config{Region: "us-east-2"}); (s == nil) != (want == "") || s != nil && s.region != want {
			t.Errorf("%s: %+v", host, s)
		}
	}
}
