package infra

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/reprise/reprise/functions/awsenv"
)

// accessLog leaves out the query and the headers, which may hold a sign-in's code or a token.
const accessLog = `{"time":"$context.requestTime","request":"$context.requestId","ip":"$context.identity.sourceIp",` +
	`"method":"$context.httpMethod","path":"$context.path","status":"$context.status","ms":"$context.responseLatency",` +
	`"iam":"$context.identity.userArn","person":"$context.authorizer.claims.sub","error":"$context.error.message"}`

// addAPI makes the API without its routes, so that every function can be told its address.
func (d *deployment) addAPI() {
	d.api = awsapigatewayv2.NewCfnApi(d.Construct, new("Gateway"), &awsapigatewayv2.CfnApiProps{Name: &d.name, ProtocolType: new("HTTP")})
	d.URL = new("https://" + *d.api.Ref() + ".execute-api." + *awscdk.Aws_REGION() + "." + *awscdk.Aws_URL_SUFFIX())
	awsapigatewayv2.NewCfnStage(d.Construct, new("Stage"), &awsapigatewayv2.CfnStageProps{
		ApiId: d.api.Ref(), StageName: new("$default"), AutoDeploy: true,
		AccessLogSettings: &awsapigatewayv2.CfnStage_AccessLogSettingsProperty{
			DestinationArn: d.logGroup("AccessLog").LogGroupArn(), Format: new(accessLog),
		},
	})
}

func (d *deployment) addRoutes(people signIn) {
	scope, function := constructs.NewConstruct(d.Construct, new("Routes")), d.functions[apiRole]
	function.AddPermission(new("Gateway"), &awslambda.Permission{
		Principal: awsiam.NewServicePrincipal(new("apigateway.amazonaws.com"), nil), SourceArn: new(arn("execute-api", *d.api.Ref()+"/*")),
	})
	integration := awsapigatewayv2.NewCfnIntegration(scope, new("Integration"), &awsapigatewayv2.CfnIntegrationProps{
		ApiId: d.api.Ref(), IntegrationType: new("AWS_PROXY"), IntegrationUri: function.FunctionArn(), PayloadFormatVersion: new("2.0"),
	})
	authorizer := awsapigatewayv2.NewCfnAuthorizer(scope, new("People"), &awsapigatewayv2.CfnAuthorizerProps{
		ApiId: d.api.Ref(), Name: new("people"), AuthorizerType: new("JWT"), IdentitySource: &[]*string{new("$request.header.Authorization")},
		JwtConfiguration: &awsapigatewayv2.CfnAuthorizer_JWTConfigurationProperty{Issuer: &people.Issuer, Audience: &[]*string{new(people.audience())}},
	})
	route := func(key string, props awsapigatewayv2.CfnRouteProps) awsapigatewayv2.CfnRoute {
		props.ApiId, props.RouteKey, props.Target = d.api.Ref(), &key, new("integrations/"+*integration.Ref())
		return awsapigatewayv2.NewCfnRoute(scope, new(camel(strings.ToLower(key))), &props)
	}

	programs := awsapigatewayv2.CfnRouteProps{AuthorizationType: new("AWS_IAM")}
	route("GET /openapi.json", programs)
	// Methods are spelled out: against the console's GET /{proxy+}, the longer path then decides.
	for _, method := range []string{"GET", "POST", "DELETE"} {
		route(method+" "+awsenv.ProgramPrefix+"/{proxy+}", programs)
		route(method+" "+awsenv.ConsolePrefix+"/{proxy+}", awsapigatewayv2.CfnRouteProps{
			AuthorizationType: new("JWT"), AuthorizerId: authorizer.Ref(), AuthorizationScopes: &[]*string{&people.Scope},
		})
	}
	const (
		health       = "The health check tells only that the function is up."
		consoleFiles = "The console's page and files hold no data, and are needed to sign in."
	)
	for _, open := range []struct{ key, reason string }{
		{"POST /hooks/{workflow}", "The function checks each webhook's signature."},
		{"GET /healthz", health},
		{"HEAD /healthz", health},
		{"GET /", consoleFiles},
		{"GET /{proxy+}", consoleFiles},
	} {
		suppress(route(open.key, awsapigatewayv2.CfnRouteProps{AuthorizationType: new("NONE")}), map[string]string{"AwsSolutions-APIG4": open.reason})
	}
}
