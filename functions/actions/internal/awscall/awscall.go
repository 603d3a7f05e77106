// Package awscall makes a call to an AWS service that is sent at most once, and sorts its error.
package awscall

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/reprise/reprise/functions/actions/internal/diagnose"
	"github.com/reprise/reprise/functions/actions/internal/wire"
	"github.com/reprise/reprise/shared/action"
	"github.com/reprise/reprise/shared/failure"
)

// cannotStart holds the beginnings of the errors, all 5xx, with which Lambda says that it could not
// set up a function's network, files, keys or code. The function did not run.
var cannotStart = []string{
	"EC2", "EFS", "ENI", "KMS", "SnapStart", "SubnetIPAddressLimit", "InvalidSubnetID", "InvalidSecurityGroupID", "InvalidRuntime", "InvalidZipFile",
}

// Service builds a client when it is first needed, so that a process that never calls the service
// does not pay for one.
type Service[Client any] struct {
	// Name is used in messages.
	Name string
	Load func(context.Context) (aws.Config, error)
	New  func(aws.Config) Client

	mutex       sync.Mutex
	client      *Client
	credentials aws.CredentialsProvider
}

// Call runs one operation on the client.
func (s *Service[Client]) Call(ctx context.Context, request action.Request, operation func(context.Context, Client) error) *action.Failure {
	ctx, cancel := diagnose.Deadline(ctx, request)
	defer cancel()
	client, err := s.ready(ctx)
	if ctx.Err() != nil {
		return diagnose.Unanswered(ctx, s.Name, ctx.Err(), false)
	} else if err != nil {
		return &action.Failure{Category: failure.Auth, Message: fmt.Sprintf("%s: no AWS credentials: %v", s.Name, err), Refused: true}
	}
	delivery := &wire.Delivery{Reuse: wire.ReuseFor(request.Mode)}
	if err := operation(wire.Follow(ctx, delivery), client); err != nil {
		return s.sort(ctx, request, err, delivery)
	}
	return nil
}

func (s *Service[Client]) ready(ctx context.Context) (client Client, err error) {
	if err := s.build(ctx); err != nil {
		return client, err
	}
	// Asked here because the SDK's error would not say that it came from the credentials.
	if s.credentials != nil {
		_, err = s.credentials.Retrieve(ctx)
	}
	return *s.client, err
}

func (s *Service[Client]) build(ctx context.Context) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.client != nil {
		return nil
	}
	config, err := s.Load(ctx)
	if err != nil {
		return err
	}
	config.HTTPClient = wire.New(wire.Options{})
	// Left set, the count would be wrapped around the retryer.
	config.RetryMaxAttempts = 0
	config.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	s.client, s.credentials = new(s.New(config)), config.Credentials
	return nil
}

func (s *Service[Client]) sort(ctx context.Context, request action.Request, err error, delivery *wire.Delivery) *action.Failure {
	answered, ok := errors.AsType[*smithyhttp.ResponseError](err)
	switch {
	case !delivery.Tried && ctx.Err() == nil:
		return diagnose.Unbuildable(fmt.Errorf("%s: %w", s.Name, err))
	case !ok || answered.HTTPStatusCode() < http.StatusMultipleChoices:
		if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
			err = unsent.Err
		}
		return diagnose.Unanswered(ctx, s.Name, err, delivery.Sent)
	}

	status := answered.HTTPStatusCode()
	failed := &action.Failure{
		Category: diagnose.OfStatus(status), Status: status, Refused: diagnose.Refuses(status),
		Message:    fmt.Sprintf("%s answered %d", s.Name, status),
		RetryAfter: diagnose.RetryAfter(answered.Response.Header, time.Now()),
	}
	if named, ok := errors.AsType[smithy.APIError](err); ok {
		failed.Message = diagnose.Quote(request, failed.Message+" "+named.ErrorCode(), named.ErrorMessage())
		switch code := named.ErrorCode(); {
		case strings.Contains(code, "Throttl") || code == "TooManyRequestsException" || code == "LimitExceededException" || code == "SlowDown":
			failed.Category, failed.Refused = failure.RateLimited, true
		case code == "ResourceConflictException" || code == "ResourceNotReadyException":
			// A function that is being created, updated or woken does not run.
			failed.Category, failed.Refused = failure.Unavailable, true
		case slices.ContainsFunc(cannotStart, func(start string) bool { return strings.HasPrefix(code, start) }):
			failed.Refused = true
		case code == "QueueDoesNotExist" || strings.HasSuffix(code, "NonExistentQueue") || code == "ResourceNotFoundException":
			failed.Category = failure.NotFound
		case code == "AccessDeniedException" || code == "ExpiredTokenException" || code == "UnrecognizedClientException":
			failed.Category = failure.Auth
		}
	}
	return failed
}
