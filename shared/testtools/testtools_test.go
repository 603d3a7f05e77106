package testtools

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// verdict records how Need would end a test.
type verdict struct {
	testing.TB
	outcome string
}

func (v *verdict) Fatalf(string, ...any) { v.outcome = cmp.Or(v.outcome, "failed") }
func (v *verdict) Skipf(string, ...any)  { v.outcome = cmp.Or(v.outcome, "skipped") }

func TestMissingToolFailsOnlyInCI(t *testing.T) {
	for _, c := range []struct{ ci, tool, want string }{
		{"", "no-such-tool", "skipped"}, {"true", "no-such-tool", "failed"}, {"true", "go", ""},
	} {
		t.Setenv("CI", c.ci)
		got := &verdict{TB: t}
		if Need(got, c.tool); got.outcome != c.want {
			t.Errorf("%+v: the test %q", c, got.outcome)
		}
	}
}

func TestAWSEnvHidesTheDevelopersAccount(t *testing.T) {
	t.Setenv("AWS_PROFILE", "own-account")
	t.Setenv("AWS_ACCESS_KEY_ID", "own-account")
	env := AWSEnv("http://127.0.0.1:1")
	if slices.ContainsFunc(env, func(setting string) bool { return strings.HasSuffix(setting, "=own-account") }) {
		t.Error("a setting of the developer's was passed on")
	}
	if !slices.Contains(env, "AWS_EC2_METADATA_DISABLED=true") {
		t.Error("clients may ask the metadata service")
	}
}

func TestSerializePassesOneRequestAtATime(t *testing.T) {
	var inside, served atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if inside.Add(1) > 1 {
			t.Error("two requests overlapped")
		}
		for range 1000 {
			runtime.Gosched()
		}
		inside.Add(-1)
		served.Add(1)
	}))
	defer server.Close()
	proxy := Serialize(t, server.URL)

	const requests = 20
	var done sync.WaitGroup
	for range requests {
		done.Go(func() {
			if reply, err := http.Get(proxy); err == nil {
				_ = reply.Body.Close()
			}
		})
	}
	done.Wait()
	if served.Load() != requests {
		t.Errorf("%d of %d requests arrived", served.Load(), requests)
	}
}
