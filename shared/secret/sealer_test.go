package secret_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
)

func sealerWith(fill byte) secret.Sealer {
	return func(context.Context) ([]byte, error) { return bytes.Repeat([]byte{fill}, 32), nil }
}

func knowing(secrets ...string) *secret.Redactor {
	known := &secret.Redactor{}
	for _, text := range secrets {
		known.Add(text)
	}
	return known
}

func TestSealingHidesSecretsAndChangesNothing(t *testing.T) {
	for shown, tree := range map[string]any{
		`["a [secret]","b",null]`:           []any{"a hunter22", "b", nil},
		`{"n":1,"pin":"[secret]"}`:          map[string]any{"pin": json.Number("471147"), "n": json.Number("1")},
		`{"[secret]":{"$file":"[secret]"}}`: map[string]any{"hunter22": map[string]any{"$file": "hunter22"}},
		`{"cookie":"[secret]"}`:             map[string]any{"cookie": value.Private{Value: "en"}},
		`["[secret]"]`:                      []any{value.NewFile([]byte("\xffhunter22"), "a/b")},
	} {
		sealed, err := sealerWith(1).SealWithin(t.Context(), tree, knowing("hunter22", "471147"))
		if err != nil {
			t.Fatal(err)
		}
		if text, err := json.Marshal(sealed); err != nil || string(text) != shown {
			t.Errorf("shown as %s, %v; want %s", text, err, shown)
		}
		if stored, err := value.Encode(sealed); err != nil || len(stored.Files) > 0 || bytes.Contains(stored.JSON, []byte("hunter22")) {
			t.Errorf("stored as %s, %v", stored.JSON, err)
		}
		if opened, err := sealerWith(1).Reveal(t.Context(), sealed, knowing()); err != nil || !value.Same(opened, value.Unmarked(tree)) {
			t.Errorf("%s opened as %v, %v", shown, opened, err)
		}
	}
}

func TestWhoeverOpensAValueMasksItsSecrets(t *testing.T) {
	sealer := sealerWith(1)
	within, _ := sealer.SealWithin(t.Context(), "page?pin=hunter22", knowing("hunter22", "unrelated"))
	whole, _ := sealer.SealWhole(t.Context(), map[string]any{"token": "tok_4711", "ok": "yes"}, nil)
	mask := knowing()
	if _, err := sealer.Open(t.Context(), []any{within, whole}, mask); err != nil {
		t.Fatal(err)
	}
	if got := mask.Text("hunter22 tok_4711 unrelated yes"); got != "[secret] [secret] unrelated yes" {
		t.Errorf("masked as %q", got)
	}
}

func TestOnlyEqualValuesUnderOneKeyAreSealedAlike(t *testing.T) {
	seal := func(key byte, text string) *value.Secret {
		sealed, err := sealerWith(key).SealWhole(t.Context(), text, nil)
		if err != nil {
			t.Fatal(err)
		}
		return sealed
	}
	const nonce = 12
	first := seal(1, "a")
	if !value.Same(first, seal(1, "a")) || bytes.HasPrefix(seal(1, "b").Sealed, first.Sealed[:nonce]) || value.Same(first, seal(2, "a")) {
		t.Error("the sealed form must follow from the key and the value, with a nonce for each")
	}
	_, err := sealerWith(2).Reveal(t.Context(), first, knowing())
	if cause, ok := errors.AsType[*failure.Error](err); !ok || cause.Category != failure.Auth {
		t.Errorf("another key gave %v", err)
	}
}

func TestATreeWithoutSecretsNeedsNoKey(t *testing.T) {
	var none secret.Sealer
	if tree, err := none.SealWithin(t.Context(), []any{"plain"}, knowing("hunter22")); err != nil || !value.Same(tree, []any{"plain"}) {
		t.Errorf("got %v, %v", tree, err)
	}
	if tree, err := none.SealWithin(t.Context(), "hunter22", knowing("hunter22")); err == nil {
		t.Errorf("a secret was kept as %v with no key", tree)
	}
}
