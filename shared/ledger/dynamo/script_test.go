package dynamo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/testtools"
)

// script answers the real SDK client with replies that moto never gives, so that the SDK's own
// retries and decoding are part of each test.
type script struct {
	mu       sync.Mutex
	replies  []reply
	requests []request
}

// reply with status 0 is a broken connection.
type reply struct {
	status int
	body   string
}

type request struct{ operation, body string }

func answer(format string, args ...any) reply {
	return reply{http.StatusOK, fmt.Sprintf(format, args...)}
}

func refusal(name, fields string) reply {
	return reply{http.StatusBadRequest, fmt.Sprintf(`{"__type":"com.amazonaws.dynamodb.v20120810#%s"%s}`, name, fields)}
}

func (s *script) Do(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var body []byte
	if r.Body != nil {
		var err error
		if body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	operation := r.Method
	if _, name, found := strings.Cut(r.Header.Get("X-Amz-Target"), "."); found {
		operation = name
	}
	s.requests = append(s.requests, request{operation, string(body)})
	// The last reply repeats.
	next := s.replies[min(len(s.requests), len(s.replies))-1]
	if next.status == 0 {
		return nil, errors.New("connection reset")
	}
	return &http.Response{StatusCode: next.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(next.body))}, nil
}

func scripted(shards int, replies ...reply) (*Store, *script) {
	s := &script{replies: replies}
	config := testtools.AWSConfig("http://127.0.0.1")
	config.HTTPClient = s
	config.Retryer = func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) {
			o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return 0, nil })
		})
	}
	store := New(Config{AWS: config, Table: "ledger", Bucket: "blobs", Shards: shards})
	store.pause = func(context.Context, int) error { return nil }
	return store, s
}

func (s *script) wantOperations(t *testing.T, want string) {
	t.Helper()
	var got []string
	for _, sent := range s.requests {
		got = append(got, sent.operation)
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("sent %v, want %s", got, want)
	}
}

// wantField compares the JSON of a request's field, with sorted keys. A path has dots.
func (s *script) wantField(t *testing.T, number int, path, want string) {
	t.Helper()
	var value any
	if err := json.Unmarshal([]byte(s.requests[number].body), &value); err != nil {
		t.Fatal(err)
	}
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	if got, err := json.Marshal(value); err != nil || string(got) != want {
		t.Errorf("request %d: %s is %s, want %s", number, path, got, want)
	}
}

func at(sort string) table.Key { return table.Key{Partition: "run", Sort: sort} }

func keyJSON(sort string) string { return fmt.Sprintf(`{"p":{"S":"run"},"s":{"S":%q}}`, sort) }

func rowJSON(sort, version string) string {
	return fmt.Sprintf(`{"p":{"S":"run"},"s":{"S":%q},"v":{"S":%q}}`, sort, version)
}

// wantRows compares sort keys and versions, written as "a=1 b=".
func wantRows(t *testing.T, rows []table.Row, err error, want string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		got = append(got, row.Key.Sort+"="+row.Version)
	}
	if err != nil || strings.Join(got, " ") != want {
		t.Fatalf("got %v and %v, want %s", got, err, want)
	}
}
