package e2e

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-lambda-go/events"
)

const caller = "arn:aws:iam::123456789012:user/tester"

// gateway does API Gateway's part, by the template's routes. It takes any signature, and no token.
func (c *cloud) gateway() http.Handler {
	mux := http.NewServeMux()
	for _, route := range c.stack.All("ApiGatewayV2::Route") {
		pattern := strings.Replace(route.Property("RouteKey").Str, "+}", "...}", 1)
		if strings.HasSuffix(pattern, "/") {
			pattern += "{$}"
		}
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			event := eventOf(r)
			switch route.Property("AuthorizationType").Str {
			case "JWT":
				w.WriteHeader(http.StatusUnauthorized)
				return
			case "AWS_IAM":
				if !strings.HasPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256") {
					w.WriteHeader(http.StatusForbidden)
					return
				}
				event.RequestContext.Authorizer = &events.APIGatewayV2HTTPRequestContextAuthorizerDescription{
					IAM: &events.APIGatewayV2HTTPRequestContextAuthorizerIAMDescription{UserARN: caller},
				}
			}
			relay(w, c.function("api").invoke(encode(event)))
		})
	}
	return mux
}

// eventOf decodes the path, as an HTTP API does.
func eventOf(r *http.Request) events.APIGatewayV2HTTPRequest {
	body, _ := io.ReadAll(r.Body)
	event := events.APIGatewayV2HTTPRequest{
		Version: "2.0", RawPath: r.URL.Path, RawQueryString: r.URL.RawQuery, Headers: map[string]string{},
		Body: base64.StdEncoding.EncodeToString(body), IsBase64Encoded: true,
	}
	event.RequestContext.DomainName, event.RequestContext.HTTP.Method = r.Host, r.Method
	for name, values := range r.Header {
		event.Headers[strings.ToLower(name)] = strings.Join(values, ",")
	}
	return event
}

func relay(w http.ResponseWriter, answer result) {
	var response events.APIGatewayV2HTTPResponse
	if answer.failed || json.Unmarshal(answer.payload, &response) != nil {
		http.Error(w, string(answer.payload), http.StatusBadGateway)
		return
	}
	for name, value := range response.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(response.StatusCode)
	body := []byte(response.Body)
	if response.IsBase64Encoded {
		body, _ = base64.StdEncoding.DecodeString(response.Body)
	}
	_, _ = w.Write(body)
}
