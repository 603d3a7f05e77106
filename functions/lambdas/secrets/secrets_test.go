package secrets_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/smithy-go"

	"github.com/reprise/reprise/functions/lambdas/secrets"
	"github.com/reprise/reprise/shared/secret"
)

type vault struct {
	values  map[string]string
	refusal string
}

func (v *vault) GetSecretValue(_ context.Context, in *secretsmanager.GetSecretValueInput, _ ...func(*secretsmanager.Options)) (*secretsmanager.GetSecretValueOutput, error) {
	value, exists := v.values[*in.SecretId]
	if !exists {
		return nil, &smithy.GenericAPIError{Code: v.refusal}
	}
	return &secretsmanager.GetSecretValueOutput{SecretString: &value}, nil
}

func TestAMendedSecretIsSeenSoon(t *testing.T) {
	now, store := time.Now(), &vault{values: map[string]string{}, refusal: "ResourceNotFoundException"}
	manager := &secrets.Manager{Client: store, Prefix: "shop/", Now: func() time.Time { return now }}
	expect := func(want string) {
		t.Helper()
		if got, err := manager.Get(t.Context(), "PAY"); got != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
	expect("")
	store.values["shop/PAY"] = "wrong"
	expect("wrong")
	store.values["shop/PAY"] = "right"
	expect("wrong")
	now = now.Add(secrets.CacheTime)
	expect("right")
}

func TestOnlyARefusalMeansMissing(t *testing.T) {
	for code, missing := range map[string]bool{
		"ResourceNotFoundException": true, "AccessDeniedException": true, "ThrottlingException": false, "InternalServiceError": false,
	} {
		manager := &secrets.Manager{Client: &vault{refusal: code}, Prefix: "shop/", Now: time.Now}
		_, err := manager.Get(t.Context(), "PAY")
		if err == nil || errors.Is(err, secret.ErrMissing) != missing || !strings.Contains(err.Error(), "shop/PAY") {
			t.Errorf("%s gave %v", code, err)
		}
	}
}
