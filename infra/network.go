package infra

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
)

// joinVPC puts the step function into the user's network, where its requests then come from.
func (d *deployment) joinVPC(function *awslambda.FunctionProps, identity awsiam.Role) {
	if d.props.VPC == nil {
		return
	}
	function.Vpc, function.VpcSubnets = d.props.VPC, d.props.Subnets
	if len(d.props.SecurityGroups) > 0 {
		function.SecurityGroups = &d.props.SecurityGroups
	}
	identity.AddToPolicy(allow([]string{
		"ec2:CreateNetworkInterface", "ec2:DescribeNetworkInterfaces", "ec2:DescribeSubnets", "ec2:DeleteNetworkInterface",
		"ec2:AssignPrivateIpAddresses", "ec2:UnassignPrivateIpAddresses",
	}, "*"))
	explainWildcard(identity, `\*`, "Lambda makes the function's network interfaces in this role, and asks for these rights on all resources.")
}

// addDomain serves the API and the console under the user's name too.
func (d *deployment) addDomain(stage awsapigatewayv2.CfnStage) {
	if d.props.DomainName == "" {
		return
	}
	domain := awsapigatewayv2.NewCfnDomainName(d.Construct, new("DomainName"), &awsapigatewayv2.CfnDomainNameProps{
		DomainName: &d.props.DomainName,
		DomainNameConfigurations: &[]any{&awsapigatewayv2.CfnDomainName_DomainNameConfigurationProperty{
			CertificateArn: d.props.Certificate.CertificateArn(), EndpointType: new("REGIONAL"), SecurityPolicy: new("TLS_1_2"),
		}},
	})
	awsapigatewayv2.NewCfnApiMapping(d.Construct, new("DomainMapping"), &awsapigatewayv2.CfnApiMappingProps{
		ApiId: d.api.Ref(), DomainName: domain.Ref(), Stage: stage.Ref(),
	})
	d.output("DomainTarget", "Point the domain's DNS record at this name", domain.AttrRegionalDomainName())
}
