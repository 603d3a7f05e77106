package action

import (
	"context"
	"time"
)

// FromService is what an http request takes from its service, with expressions evaluated and secrets filled in.
type FromService struct {
	Name string
	// Settings has `url`, and `headers` and `auth` if the service gives them.
	Settings any
	// Token gives the OAuth token that all the service's steps share. It calls fetch if there is
	// none, if that is about to expire, or if it is the one that has just been rejected.
	Token func(ctx context.Context, rejected string, fetch FetchToken) (string, *Failure)
}

// FetchToken asks a token endpoint. A lifetime of 0 means that the token came with none.
type FetchToken func(ctx context.Context) (token string, lifetime time.Duration, failed *Failure)
