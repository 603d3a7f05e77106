package secrets

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/reprise/reprise/shared/secret"
)

// SealKey reads the ledger's key when it is first needed. It hashes the secret, since Secrets
// Manager generates random text and not bytes.
func SealKey(config aws.Config, id string, now func() time.Time) secret.Sealer {
	source := sync.OnceValue(func() *Manager { return &Manager{Client: secretsmanager.NewFromConfig(config), Now: now} })
	return func(ctx context.Context) ([]byte, error) {
		text, err := source().Get(ctx, id)
		if err != nil {
			return nil, fmt.Errorf("read the seal key: %w", err)
		}
		key := sha256.Sum256([]byte(text))
		return key[:], nil
	}
}
