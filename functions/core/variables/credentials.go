package variables

import (
	"context"
	"net/url"
	"strings"

	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/value"
	"github.com/reprise/reprise/shared/workflow"
)

func isCredential(kind workflow.Kind, path []string) bool {
	return kind == workflow.HTTP && len(path) > 1 && path[0] == "headers" && secret.IsCredential(path[1])
}

// SealCredentials seals what is a secret in an action's input, or in an edit of it, wherever it
// came from: the headers that carry credentials, and the password in an address.
func SealCredentials(ctx context.Context, sealer secret.Sealer, kind workflow.Kind, input any) (any, error) {
	if kind != workflow.HTTP {
		return input, nil
	}
	var passwords secret.Redactor
	text, _ := jsonvalue.At(input, "url").(string)
	if strings.Contains(text, "@") {
		if address, err := url.Parse(text); err == nil {
			password, _ := address.User.Password()
			passwords.Add(password)
		}
	}
	if !passwords.Empty() {
		sealed, err := sealer.SealWithin(ctx, text, &passwords)
		if err != nil {
			return nil, err
		}
		input = jsonvalue.With(input, []string{"url"}, sealed)
	}
	headers, _ := jsonvalue.At(input, "headers").(map[string]any)
	for name, header := range headers {
		_, isSealed := header.(*value.Secret)
		if path := []string{"headers", name}; isCredential(kind, path) && header != nil && header != secret.Mask && !isSealed {
			sealed, err := sealer.SealWithin(ctx, value.Private{Value: header}, nil)
			if err != nil {
				return nil, err
			}
			input = jsonvalue.With(input, path, sealed)
		}
	}
	return input, nil
}
