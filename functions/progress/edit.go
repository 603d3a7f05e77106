package progress

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/ledger"
	"github.com/reprise/reprise/shared/secret"
)

// ErrSecretElsewhere refuses an edit that would let someone who may replay a run read its secrets.
var ErrSecretElsewhere = errors.New("the edit would send a secret to another origin")

// destinations are the settings that say who gets a request.
var destinations = []string{"url", "webhook", "function", "to"}

// Edit applies a merge patch to a recorded input. It also returns the fields that are still to be
// evaluated for each attempt: those that the patch left as they were.
func Edit(input any, deferred []ledger.Deferred, patchText []byte) (any, []ledger.Deferred, error) {
	patch, err := jsonvalue.Decode(patchText)
	if err != nil {
		return nil, nil, err
	}
	edited := jsonvalue.MergePatch(input, patch)
	kept := slices.DeleteFunc(slices.Clone(deferred), func(field ledger.Deferred) bool {
		return !SameJSON(ValueAt(input, field.Path), ValueAt(edited, field.Path))
	})
	if slices.ContainsFunc(kept, func(field ledger.Deferred) bool { return field.Secret }) {
		for _, name := range destinations {
			if !SameJSON(origin(name, input), origin(name, edited)) {
				return nil, nil, ErrSecretElsewhere
			}
		}
		if !SameJSON(hostHeader(input), hostHeader(edited)) {
			return nil, nil, ErrSecretElsewhere
		}
	}
	return edited, kept, nil
}

func origin(name string, input any) any {
	destination := ValueAt(input, []string{name})
	if text, isText := destination.(string); isText && name == "url" && text != secret.Mask {
		if address, err := url.Parse(text); err == nil && address.Host != "" {
			return strings.ToLower(address.Scheme + "://" + address.Host)
		}
	}
	return destination
}

// hostHeader matters because one address may serve many sites.
func hostHeader(input any) map[string]any {
	headers, _ := ValueAt(input, []string{"headers"}).(map[string]any)
	hosts := map[string]any{}
	for name, value := range headers {
		if strings.EqualFold(name, "host") {
			hosts[name] = value
		}
	}
	return hosts
}

// ValueAt returns what stands at a path of a JSON tree, or nil.
func ValueAt(tree any, path []string) any {
	for _, key := range path {
		switch node := tree.(type) {
		case map[string]any:
			tree = node[key]
		case []any:
			at, err := strconv.Atoi(key)
			if err != nil || at >= len(node) {
				return nil
			}
			tree = node[at]
		default:
			return nil
		}
	}
	return tree
}

// SameJSON reports whether two trees are written the same.
func SameJSON(a, b any) bool {
	first, firstErr := jsonvalue.Marshal(a)
	second, secondErr := jsonvalue.Marshal(b)
	return firstErr == nil && secondErr == nil && slices.Equal(first, second)
}
