package services

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/ledger/table"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
)

const (
	// tokenPoll is how often a step looks whether another has fetched the token.
	tokenPoll = 20 * time.Millisecond
	// fetchTime is how long others wait for that before they fetch one themselves.
	fetchTime = 10 * time.Second
	// renewEarly is how long before it expires a token is renewed, if it lives for twice that.
	renewEarly = time.Minute
)

// token is a service's OAuth token, in the clear. The zero renewAt means that it came with no lifetime.
type token struct {
	text, fetchedFor string
	renewAt          time.Time
}

func (t token) serves(settings, rejected string, now time.Time) bool {
	return t.text != "" && t.text != rejected && t.fetchedFor == settings && (t.renewAt.IsZero() || now.Before(t.renewAt))
}

// Token gives the token that the service's steps share, and fetches one if need be. settings is a
// digest of what it is fetched with, and rejected a token that has just got a 401.
func (m *Manager) Token(ctx context.Context, service, settings, rejected string, fetch action.FetchToken) (string, *action.Failure) {
	var current token
	if m.remember(service, func(k *known) { current = k.token }); current.serves(settings, rejected, m.Clock.Now()) {
		return current.text, nil
	}
	var failed *action.Failure
	err := ledger.Retry(ctx, func() (err error) {
		current, failed, err = m.sharedToken(ctx, &ledger.ServiceToken{Service: service}, settings, rejected, fetch)
		return err
	})
	if current.text != "" { // One that could not be stored serves this process all the same.
		m.remember(service, func(k *known) { k.token = current })
		return current.text, nil
	}
	if failed == nil {
		failed = &action.Failure{Category: failure.Unavailable, Message: "get the token of service " + service + ": " + err.Error(), Refused: true}
	}
	return "", failed
}

func (m *Manager) sharedToken(ctx context.Context, stored *ledger.ServiceToken, settings, rejected string, fetch action.FetchToken) (token, *action.Failure, error) {
	if err := m.Ledger.Load(ctx, stored); err != nil {
		return token{}, nil, err
	}
	if stored.Sealed != nil {
		opened, _ := m.Ledger.Sealer.Reveal(ctx, &value.Secret{Sealed: stored.Sealed}, &secret.Redactor{}) // If it cannot be opened, it is replaced.
		text, _ := opened.(string)
		if current := (token{text, stored.For, stored.RenewAt}); current.serves(settings, rejected, m.Clock.Now()) {
			return current, nil, nil
		}
	}
	if m.Ledger.Holds(stored.Lease) {
		return token{}, nil, cmp.Or(m.Clock.Sleep(ctx, tokenPoll), table.ErrConflict)
	}
	stored.Lease = m.Ledger.Lease(m.Clock.Now().Add(fetchTime))
	if err := m.Ledger.SaveUnsynced(ctx, stored); err != nil {
		return token{}, nil, err
	}
	fresh, asked := token{fetchedFor: settings}, m.Clock.Now()
	text, lifetime, failed := fetch(ctx)
	if fresh.text = text; lifetime > 0 {
		fresh.renewAt = asked.Add(lifetime - min(renewEarly, lifetime/2))
	}
	ctx, stored.Lease = context.WithoutCancel(ctx), nil
	if sealed, err := m.Ledger.Sealer.SealWhole(ctx, text, nil); failed == nil && err == nil {
		stored.For, stored.Sealed, stored.RenewAt = settings, sealed.Sealed, fresh.renewAt
	}
	if err := m.Ledger.SaveUnsynced(ctx, stored); err != nil && !errors.Is(err, table.ErrConflict) {
		m.Log.WarnContext(ctx, "a service's token could not be shared", "service", stored.Service, "error", err)
	}
	return fresh, failed, nil
}
