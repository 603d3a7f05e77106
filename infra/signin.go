package infra

import (
	"cmp"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscognito"
)

// signIn is how people get the tokens that the console's routes take.
type signIn struct {
	OIDC
	// loginURL is the address of Cognito's own pages.
	loginURL string
}

func (s signIn) audience() string { return cmp.Or(s.Audience, s.ClientID) }

func (d *deployment) addSignIn() signIn {
	if d.props.OIDC != nil {
		return signIn{OIDC: *d.props.OIDC}
	}
	// People sign in by a name that an administrator chose, and that they cannot change. It is
	// the only name in Cognito's access tokens, so it goes on the record.
	d.UserPool = awscognito.NewUserPool(d.Construct, new("People"), &awscognito.UserPoolProps{
		SelfSignUpEnabled:   new(false),
		SignInCaseSensitive: new(false),
		AccountRecovery:     awscognito.AccountRecovery_EMAIL_ONLY,
		Mfa:                 awscognito.Mfa_REQUIRED,
		MfaSecondFactor:     &awscognito.MfaSecondFactor{Otp: new(true), Sms: new(false)},
		PasswordPolicy: &awscognito.PasswordPolicy{
			MinLength: new(12.0), RequireLowercase: new(true), RequireUppercase: new(true), RequireDigits: new(true), RequireSymbols: new(true),
		},
	})
	const paid = "Threat protection is billed for each user. Only an administrator adds users, and all need a second factor."
	suppress(d.UserPool, map[string]string{"AwsSolutions-COG3": paid, "AwsSolutions-COG8": paid})

	scope := awscognito.NewResourceServerScope(&awscognito.ResourceServerScopeProps{ScopeName: new("api"), ScopeDescription: new("Use the API")})
	server := d.UserPool.AddResourceServer(new("Api"), &awscognito.UserPoolResourceServerOptions{
		Identifier: new("reprise"), Scopes: &[]awscognito.ResourceServerScope{scope},
	})
	console := &[]*string{new(*d.URL + "/")}
	client := d.UserPool.AddClient(new("Console"), &awscognito.UserPoolClientOptions{
		PreventUserExistenceErrors: new(true),
		RefreshTokenValidity:       awscdk.Duration_Hours(new(12.0)),
		OAuth: &awscognito.OAuthSettings{
			Flows:        &awscognito.OAuthFlows{AuthorizationCodeGrant: new(true)},
			Scopes:       &[]awscognito.OAuthScope{awscognito.OAuthScope_OPENID(), awscognito.OAuthScope_ResourceServer(server, scope)},
			CallbackUrls: console, LogoutUrls: console,
		},
	})
	domain := d.UserPool.AddDomain(new("Domain"), &awscognito.UserPoolDomainOptions{
		CognitoDomain: &awscognito.CognitoDomainOptions{DomainPrefix: new(strings.ToLower(d.name) + "-" + *awscdk.Aws_ACCOUNT_ID())},
	})
	d.output("UserPool", "The Cognito pool of the console's users", d.UserPool.UserPoolId())
	return signIn{loginURL: *domain.BaseUrl(nil), OIDC: OIDC{
		Issuer:   "https://cognito-idp." + *awscdk.Aws_REGION() + "." + *awscdk.Aws_URL_SUFFIX() + "/" + *d.UserPool.UserPoolId(),
		ClientID: *client.UserPoolClientId(), Scope: "reprise/api", NameClaim: "username",
	}}
}
