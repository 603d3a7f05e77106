package secret

import (
	"context"
	"fmt"
	"os"
)

// EnvPrefix goes before a secret's name in the environment.
const EnvPrefix = "REPRISE_SECRET_"

// Env reads each secret from the variable REPRISE_SECRET_<NAME>. An empty one counts as missing.
type Env struct{}

// Get implements Source.
func (Env) Get(_ context.Context, name string) (string, error) {
	if value := os.Getenv(EnvPrefix + name); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("secret %s %w: set %s%s", name, ErrMissing, EnvPrefix, name)
}

// Static is a fixed set of secrets, by name.
type Static map[string]string

// Get implements Source.
func (s Static) Get(_ context.Context, name string) (string, error) {
	if value := s[name]; value != "" {
		return value, nil
	}
	return "", fmt.Errorf("secret %s %w", name, ErrMissing)
}
