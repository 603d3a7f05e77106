// Package secrets reads secrets from AWS Secrets Manager.
package secrets

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/smithy-go"

	"github.com/reprise/reprise/shared/secret"
)

// CacheTime is how long a value is reused. It is short, so that a secret that someone has just
// mended reaches their replay. A failure is never kept.
const CacheTime = 10 * time.Second

// Client is the part of the SDK's client that a Manager calls.
type Client interface {
	GetSecretValue(context.Context, *secretsmanager.GetSecretValueInput, ...func(*secretsmanager.Options)) (*secretsmanager.GetSecretValueOutput, error)
}

// Manager is a secret.Source.
type Manager struct {
	Client Client
	// Prefix stands before a secret's name in Secrets Manager.
	Prefix string
	Now    func() time.Time

	cache sync.Map
}

type entry struct {
	value   string
	expires time.Time
}

// Get implements secret.Source.
func (m *Manager) Get(ctx context.Context, name string) (string, error) {
	if cached, ok := m.cache.Load(name); ok && m.Now().Before(cached.(entry).expires) {
		return cached.(entry).value, nil
	}
	id := m.Prefix + name
	found, err := m.Client.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		switch refusal.ErrorCode() {
		// An invalid request is one for a secret that is marked for deletion.
		case "ResourceNotFoundException", "AccessDeniedException", "InvalidRequestException", "DecryptionFailure":
			return "", fmt.Errorf("the secret %s %w: Secrets Manager answers %s for %s", name, secret.ErrMissing, refusal.ErrorCode(), id)
		}
	}
	if err != nil {
		return "", fmt.Errorf("read the secret %s: %w", id, err)
	}
	if found.SecretString == nil || *found.SecretString == "" {
		return "", fmt.Errorf("the secret %s %w: %s holds no text", name, secret.ErrMissing, id)
	}
	m.cache.Store(name, entry{*found.SecretString, m.Now().Add(CacheTime)})
	return *found.SecretString, nil
}
