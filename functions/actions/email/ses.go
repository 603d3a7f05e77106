package email

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sesv2"
	"github.com/aws/aws-sdk-go-v2/service/sesv2/types"

	"github.com/reprise/reprise/functions/actions/internal/awscall"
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
	m, failed := read(request.Settings)
	if failed != nil {
		return nil, failed
	}
	input := &sesv2.SendEmailInput{
		FromEmailAddress: new(written(m.from)),
		Destination:      &types.Destination{ToAddresses: allWritten(m.to), CcAddresses: allWritten(m.cc), BccAddresses: allWritten(m.bcc)},
		ReplyToAddresses: allWritten(m.replyTo),
		Content:          &types.EmailContent{Simple: m.forSES()},
	}
	var sent *sesv2.SendEmailOutput
	failed = s.service.Call(ctx, request, func(ctx context.Context, client *sesv2.Client) (err error) {
		sent, err = client.SendEmail(ctx, input)
		return err
	})
	if failed != nil {
		return nil, failed
	}
	return output(aws.ToString(sent.MessageId)), nil
}

func (m *message) forSES() *types.Message {
	content := &types.Message{Subject: inUTF8(m.subject), Body: &types.Body{}}
	if m.hasText() {
		content.Body.Text = inUTF8(m.text)
	}
	if m.html != "" {
		content.Body.Html = inUTF8(m.html)
	}
	for _, attachment := range m.attachments {
		// The SDK takes nil for content that was left out.
		if attachment.Data == nil {
			attachment.Data = []byte{}
		}
		content.Attachments = append(content.Attachments, types.Attachment{
			FileName: &attachment.Name, ContentType: &attachment.Type, RawContent: attachment.Data,
			ContentDisposition: types.AttachmentContentDispositionAttachment,
			// SES would otherwise send seven bits of each byte.
			ContentTransferEncoding: types.AttachmentContentTransferEncodingBase64,
		})
	}
	return content
}

func inUTF8(text string) *types.Content { return &types.Content{Data: &text, Charset: new("UTF-8")} }
