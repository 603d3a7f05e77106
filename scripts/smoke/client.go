package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
)

type client struct {
	base    string
	account aws.Config
}

func newClient(ctx context.Context, address string) (*client, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return nil, fmt.Errorf("%q is not the address of an API", address)
	}
	account, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the AWS settings: %w", err)
	}
	if _, rest, found := strings.Cut(parsed.Host, ".execute-api."); found {
		account.Region, _, _ = strings.Cut(rest, ".")
	}
	return &client{strings.TrimSuffix(address, "/"), account}, nil
}

// exchange is a request, and what should come of it.
type exchange struct {
	method, path, body, key string
	unsigned                bool
	status                  int
	// into, if set, takes the answer.
	into any
}

func (c *client) send(ctx context.Context, e exchange) error {
	request, err := http.NewRequestWithContext(ctx, e.method, c.base+e.path, strings.NewReader(e.body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Idempotency-Key", e.key)
	}
	if !e.unsigned {
		if err := c.sign(ctx, request, e.body); err != nil {
			return err
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode != e.status:
		return fmt.Errorf("%s %s answered %d, not %d: %.300s", e.method, e.path, response.StatusCode, e.status, answer)
	case e.into != nil:
		return json.Unmarshal(answer, e.into)
	}
	return nil
}

func (c *client) sign(ctx context.Context, request *http.Request, body string) error {
	credentials, err := c.account.Credentials.Retrieve(ctx)
	if err != nil {
		return fmt.Errorf("find AWS credentials: %w", err)
	}
	sum := sha256.Sum256([]byte(body))
	return v4.NewSigner().SignHTTP(ctx, credentials, request, hex.EncodeToString(sum[:]), "execute-api", c.account.Region, time.Now())
}
