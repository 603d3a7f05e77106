package step

import (
	"context"
	"encoding/hex"

	"github.com/reprise/reprise/functions/core/variables"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/expression"
	"github.com/reprise/reprise/shared/failure"
	"github.com/reprise/reprise/shared/jsonvalue"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/shared/workflow"
)

// serviceOf evaluates what a request takes from its service.
func (h *Handler) serviceOf(service *workflow.Service, env expression.Env, redactor *secret.Redactor) (*action.FromService, error) {
	settings, err := service.Request.Render(func(field *expression.Field) (any, error) {
		options, isSecret := expression.Options{}, len(field.Template.Refs().Secrets) > 0
		if name := field.Path[len(field.Path)-1]; field.Path[0] != "headers" && (name == "url" || name == "token_url") {
			options.Style = expression.URL
		}
		options.Observe = func(refs expression.Refs, result any, _ bool) {
			if len(refs.Secrets) > 0 {
				redactor.AddParts(result, shortestMade)
			}
		}
		result, err := field.Template.Eval(env, options)
		if fault := variables.Fault(err, ""); fault != nil {
			if isSecret {
				fault.Message = untold(field)
			}
			fault.Message = "service " + service.Name + ": " + fault.Message
			return nil, fault
		}
		return result, err
	})
	token := func(ctx context.Context, rejected string, fetch action.FetchToken) (string, *action.Failure) {
		auth, _ := jsonvalue.Marshal(jsonvalue.At(settings, "auth")) // The request was built from it.
		digest, err := h.Ledger.Sealer.Digest(ctx, "token", auth)
		if err != nil {
			return "", &action.Failure{Category: failure.Unavailable, Message: err.Error(), Refused: true}
		}
		text, failed := h.Services.Token(ctx, service.Name, hex.EncodeToString(digest), rejected, fetch)
		redactor.Add(text)
		return text, failed
	}
	return &action.FromService{Name: service.Name, Settings: settings, Token: token}, err
}
