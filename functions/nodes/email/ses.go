package email

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sesv2"
	"github.com/aws/aws-sdk-go-v2/service/sesv2/types"

	"github.com/reprise/reprise/functions/nodes/internal/awscall"
	"github.com/reprise/reprise/functions/nodes/internal/verdict"
	"github.com/reprise/reprise/shared/action"
)

// SES is the node that sends through Amazon SES.
type SES struct {
	service awscall.Service[*sesv2.Client]
}

// NewSES returns a node that calls load at its first attempt.
func NewSES(load func(context.Context) (aws.Config, error)) *SES {
	return &SES{service: awscall.Service[*sesv2.Client]{
		Name: "SES", Load: load, New: func(config aws.Config) *sesv2.Client { return sesv2.NewFromConfig(config) },
	}}
}

// Attempt implements action.Node.
func (s *SES) Attempt(ctx context.Context, request action.Request) (any, *action.Failure) {
	m, err := read(request.Settings)
	if err != nil {
		return nil, verdict.Unbuildable(err)
	}
	input := &sesv2.SendEmailInput{
		FromEmailAddress: new(written(m.from)),
		Destination:      &types.Destination{ToAddresses: m.recipients()},
		Content: &types.EmailContent{Simple: &types.Message{
			Subject: inUTF8(m.subject), Body: &types.Body{Text: inUTF8(m.text)},
		}},
	}
	var sent *sesv2.SendEmailOutput
	failed := s.service.Call(ctx, request, func(ctx context.Context, client *sesv2.Client) (err error) {
		sent, err = client.SendEmail(ctx, input)
		return err
	})
	if failed != nil {
		return nil, failed
	}
	return output(aws.ToString(sent.MessageId)), nil
}

func inUTF8(text string) *types.Content { return &types.Content{Data: &text, Charset: new("UTF-8")} }
