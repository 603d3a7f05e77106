package infra

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/reprise/reprise/functions/lambdas/awsenv"
)

// accessLog leaves out the query and the headers, which may hold a sign-in's code or a token.
const accessLog = `{"time":"$context.requestTime","request":"$context.requestId","ip":"$context.identity.sourceIp",` +
	`"method":"$context.httpMethod","path":"$context.path","status":"$context.status","ms":"$context.responseLatency",` +
	`"iam":"$context.identity.userArn","person":"$context.authorizer.claims.sub","error":"$context.error.message"}`

// Requests a second on the routes that anyone may call. Unthrottled, they could use up the account's
// Lambda concurrency, which the runs need too.
const (
	healthRate  = 20
	consoleRate = 200
	openBurst   = 500
)

// addAPI makes the API without its routes, so that every function can be told its address.
func (d *deployment) addAPI() {
	d.api = awsapigatewayv2.NewCfnApi(d.Construct, new("Gateway"), &awsapigatewayv2.CfnApiProps{Name: &d.name, ProtocolType: new("HTTP")})
	d.URL = new("https://" + *d.api.Ref() + ".execute-api." + *awscdk.Aws_REGION() + "." + *awscdk.Aws_URL_SUFFIX())
	if d.props.DomainName != "" {
		d.URL = new("https://" + d.props.DomainName)
	}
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
	stage, throttles := d.addStage(), map[string]any{}
	for _, open := range []struct {
		key, reason string
		rate        int
	}{
		{"POST /hooks/{workflow}", "The function checks each webhook's signature.", d.props.WebhookRate},
		{"GET /healthz", health, healthRate},
		{"HEAD /healthz", health, healthRate},
		{"GET /", consoleFiles, consoleRate},
		{"GET /{proxy+}", consoleFiles, consoleRate},
	} {
		added := route(open.key, awsapigatewayv2.CfnRouteProps{AuthorizationType: new("NONE")})
		suppress(added, map[string]string{"AwsSolutions-APIG4": open.reason})
		throttles[open.key] = map[string]any{"ThrottlingRateLimit": open.rate, "ThrottlingBurstLimit": openBurst}
		// API Gateway refuses the settings of a route that does not exist yet.
		stage.Node().AddDependency(added)
	}
	stage.SetRouteSettings(throttles)
	d.addDomain(stage)
}

func (d *deployment) addStage() awsapigatewayv2.CfnStage {
	// Any other group is added to one policy of the account, which fills up and then fails the deploy.
	log := d.logGroup("AccessLog", new("/aws/vendedlogs/"+d.name+"-api"))
	return awsapigatewayv2.NewCfnStage(d.Construct, new("Stage"), &awsapigatewayv2.CfnStageProps{
		ApiId: d.api.Ref(), StageName: new("$default"), AutoDeploy: true,
		AccessLogSettings: &awsapigatewayv2.CfnStage_AccessLogSettingsProperty{
			DestinationArn: log.LogGroupArn(), Format: new(accessLog),
		},
	})
}
