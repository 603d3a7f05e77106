package secret

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/value"
)

// Sealer encrypts and opens the secrets in values. It gives the 32 bytes of the ledger's key, and
// is asked only when there is something to seal or to open.
type Sealer func(ctx context.Context) ([]byte, error)

// content is what a value.Secret holds once it is opened.
type content struct {
	value.Bundle
	// Secrets are those that the value holds. Whoever opens it masks them from then on.
	Secrets []string `json:"secrets,omitempty"`
	// Sensitive is set if every part of the value is a secret.
	Sensitive bool `json:"sensitive,omitempty"`
}

// contentMark goes before a content. Format 1 sealed a sensitive output's bare JSON.
const contentMark = 2

// Pin fetches the key now, and gives a Sealer that cannot fail for want of it.
func (s Sealer) Pin(ctx context.Context) (Sealer, error) {
	key, err := s.key(ctx)
	return func(context.Context) ([]byte, error) { return key, nil }, err
}

func (s Sealer) key(ctx context.Context) ([]byte, error) {
	if s == nil {
		return nil, errors.New("this function has no key to seal secrets with")
	}
	key, err := s(ctx)
	if err != nil {
		return nil, fmt.Errorf("get the key that seals secrets: %w", err)
	}
	return key, nil
}

func (s Sealer) cipher(ctx context.Context) (cipher.AEAD, error) {
	key, err := s.key(ctx)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, fmt.Errorf("the key that seals secrets: %w", err)
	}
	return cipher.NewGCM(block)
}

// Digest is the same for the same data, and tells nothing of it to someone without the key.
func (s Sealer) Digest(ctx context.Context, purpose string, data []byte) ([]byte, error) {
	key, err := s.key(ctx)
	if err != nil {
		return nil, err
	}
	if key, err = hkdf.Key(sha256.New, key, nil, purpose, sha256.Size); err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(data)
	return mac.Sum(nil), nil
}

// seal takes its nonce from the content, so that an item or a request that holds a secret is
// still known again when it comes back unchanged.
func (s Sealer) seal(ctx context.Context, tree, shown any, known *Redactor, sensitive bool) (*value.Secret, error) {
	bundle, err := value.NewBundle(ctx, tree)
	if err != nil {
		return nil, err
	}
	held := content{Bundle: bundle, Secrets: known.within(bundle.JSON), Sensitive: sensitive}
	for _, name := range slices.Sorted(maps.Keys(bundle.Files)) {
		held.Secrets = append(held.Secrets, known.within(bundle.Files[name])...)
	}
	text, err := jsonvalue.Marshal(held)
	if err != nil {
		return nil, err
	}
	gcm, err := s.cipher(ctx)
	if err != nil {
		return nil, err
	}
	nonce, err := s.Digest(ctx, "nonce", text)
	if err != nil {
		return nil, err
	}
	nonce = slices.Clip(nonce[:gcm.NonceSize()])
	return &value.Secret{Shown: shown, Sealed: gcm.Seal(nonce, nonce, slices.Insert(text, 0, contentMark), nil)}, nil
}

func (s Sealer) open(ctx context.Context, sealed []byte) (held content, err error) {
	gcm, err := s.cipher(ctx)
	if err != nil {
		return held, err
	}
	nonce := gcm.NonceSize()
	text, err := gcm.Open(nil, sealed[:nonce], sealed[nonce:], nil)
	if err != nil {
		return held, failure.New(failure.Auth, "a value shown as %s was sealed with another key: replay from the step that gave it", Mask)
	}
	if text[0] != contentMark {
		return content{Bundle: value.Bundle{JSON: text}, Sensitive: true}, nil
	}
	return held, json.Unmarshal(text[1:], &held)
}

// SealWhole makes one secret of a sensitive value.
func (s Sealer) SealWhole(ctx context.Context, tree any, known *Redactor) (*value.Secret, error) {
	return s.seal(ctx, tree, Mask, known, true)
}

// SealWithin seals each part of the tree that is marked as private or holds a known secret.
func (s Sealer) SealWithin(ctx context.Context, tree any, known *Redactor) (any, error) {
	if known.Empty() && !value.Holds[value.Private](tree) {
		return tree, nil
	}
	var err error
	switch node := tree.(type) {
	case nil, bool, *value.Secret:
		return tree, nil
	case value.Private:
		return s.seal(ctx, node.Value, Mask, known, false)
	case string, json.Number, int:
		text := fmt.Sprint(node)
		if masked := known.Text(text); masked != text {
			return s.seal(ctx, node, masked, known, false)
		}
		return tree, nil
	case *value.File:
		if node.Blob() != "" {
			return tree, nil // It was looked through before it was stored.
		}
		if data, _ := node.Bytes(ctx); known.within(data) != nil {
			return s.seal(ctx, node, Mask, known, false)
		}
		return tree, nil
	case []any:
		list := make([]any, len(node))
		for i := 0; i < len(node) && err == nil; i++ {
			list[i], err = s.SealWithin(ctx, node[i], known)
		}
		return list, err
	case map[string]any:
		return s.sealObject(ctx, node, known)
	}
	text, err := jsonvalue.Marshal(tree)
	if err == nil {
		tree, err = jsonvalue.Decode(text)
	}
	if err != nil {
		return nil, failure.New(failure.Failed, "the output cannot be written as JSON: %v", err)
	}
	return s.SealWithin(ctx, tree, known)
}

// SealMarked seals each part of the tree that is marked as private as a sensitive value, so that
// its echoes are masked once it is sent.
func (s Sealer) SealMarked(ctx context.Context, tree any) (any, error) {
	sealed, _, err := value.Replace(tree, func(leaf any) (any, bool, error) {
		private, isPrivate := leaf.(value.Private)
		if !isPrivate {
			return nil, false, nil
		}
		whole, err := s.SealWhole(ctx, private.Value, nil)
		return whole, true, err
	})
	return sealed, err
}

func (s Sealer) sealObject(ctx context.Context, object map[string]any, known *Redactor) (_ any, err error) {
	shown, secretKey := make(map[string]any, len(object)), false
	// In key order, so that the same one is shown where two keys are masked alike.
	for _, key := range slices.Sorted(maps.Keys(object)) {
		masked := known.Text(key)
		if shown[masked], err = s.SealWithin(ctx, object[key], known); err != nil {
			return nil, err
		}
		secretKey = secretKey || masked != key
	}
	if secretKey {
		return s.seal(ctx, value.Unmarked(object), shown, known, false)
	}
	return shown, nil
}

// Reveal opens the tree's secrets for an expression, and has the redactor mask those that it holds.
func (s Sealer) Reveal(ctx context.Context, tree any, mask *Redactor) (any, error) {
	return s.openAll(ctx, tree, mask, false)
}

// Open is Reveal for a tree that is sent. A service may echo any part of a sensitive value in it.
func (s Sealer) Open(ctx context.Context, tree any, mask *Redactor) (any, error) {
	return s.openAll(ctx, tree, mask, true)
}

func (s Sealer) openAll(ctx context.Context, tree any, mask *Redactor, sent bool) (any, error) {
	opened, _, err := value.Replace(tree, func(leaf any) (any, bool, error) {
		secret, isSecret := leaf.(*value.Secret)
		if !isSecret {
			return nil, false, nil
		}
		held, err := s.open(ctx, secret.Sealed)
		if err != nil {
			return nil, false, err
		}
		inner, err := held.Tree()
		if err == nil {
			inner, err = s.openAll(ctx, inner, mask, sent)
		}
		for _, text := range held.Secrets {
			mask.Add(text)
		}
		if sent && held.Sensitive {
			mask.AddParts(inner, shortestPart)
		}
		return inner, true, err
	})
	return opened, err
}
