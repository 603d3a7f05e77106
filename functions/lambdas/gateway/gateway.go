// Package gateway serves an http.Handler to the events of an API Gateway HTTP API (payload 2.0),
// and tells it who is calling.
package gateway

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/core"

	"github.com/reprise/reprise/functions/api"
	"github.com/reprise/reprise/shared/view"
)

const (
	// Lambda's answer may be 6 MiB, as JSON. Text can grow sixfold there, and base64 only by a third.
	maxTextBody = 1000 << 10
	maxBody     = 4500 << 10
)

// Adapter turns events into requests.
type Adapter struct {
	Handler http.Handler
	// NameClaim is the JWT claim that names a person. `sub` stands in if it is empty or absent.
	NameClaim string
}

// Handle answers one event. API Gateway has checked the signature or the token by then. A request
// for the API that no authorizer vouches for is still refused, in case a route is ever left open.
func (a Adapter) Handle(ctx context.Context, event events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
	event.RawPath = escaped(event.RawPath)
	request, err := new(core.RequestAccessorV2).EventToRequest(event)
	if err != nil {
		return problem(http.StatusBadRequest, "cannot read the request: "+err.Error())
	}
	// The library splits values at commas, which would tear a webhook's signature apart.
	for name, value := range event.Headers {
		request.Header.Set(name, value)
	}

	caller, needs := a.identify(request.URL.Path, event.RequestContext.Authorizer)
	if needs != "" && caller.Name == "" {
		return problem(http.StatusUnauthorized, "this route needs "+needs)
	}
	writer := core.NewProxyResponseWriterV2()
	a.Handler.ServeHTTP(writer, request.WithContext(api.WithCaller(ctx, caller)))
	response, err := writer.GetProxyResponse()
	if err != nil {
		return response, fmt.Errorf("answer %s %s: %w", request.Method, request.URL.Path, err)
	}
	return fit(response)
}

// escaped makes a path fit for a URL. An HTTP API sends it decoded, whatever the field's name
// says, and nothing documents that, so a path that is still encoded is taken too.
func escaped(path string) string {
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	return (&url.URL{Path: path}).EscapedPath()
}

func fit(response events.APIGatewayV2HTTPResponse) (events.APIGatewayV2HTTPResponse, error) {
	// Only base64 is sure to arrive as the same bytes, which a download must.
	isDownload := response.Headers["Content-Disposition"] != ""
	if !response.IsBase64Encoded && (isDownload || len(response.Body) > maxTextBody) {
		response.Body, response.IsBase64Encoded = base64.StdEncoding.EncodeToString([]byte(response.Body)), true
	}
	if len(response.Body) > base64.StdEncoding.EncodedLen(maxBody) {
		return problem(http.StatusInternalServerError, "the answer is over Lambda's limit of 6 MB: ask for less of it, with a smaller limit")
	}
	return response, nil
}

func problem(status int, detail string) (events.APIGatewayV2HTTPResponse, error) {
	body, err := json.Marshal(view.NewProblem(status, detail))
	return events.APIGatewayV2HTTPResponse{
		StatusCode: status, Headers: map[string]string{"Content-Type": "application/problem+json"}, Body: string(body),
	}, err
}
