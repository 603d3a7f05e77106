// The CDK app that cdk.json runs. It deploys the examples, or the folder of `-c project=DIR`, and
// holds the stack to cdk-nag's AwsSolutions rules.
package main

import (
	"fmt"
	"os"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"

	"github.com/reprise/reprise/infra"
)

func main() {
	err := synthesize()
	jsii.Close()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func synthesize() error {
	app := awscdk.NewApp(nil)
	props, err := infra.Props{Project: "statemachines/examples"}.WithContext(app)
	if err != nil {
		return err
	}
	stack := awscdk.NewStack(app, infra.StackName(app, "Reprise"), &awscdk.StackProps{Description: new("Reprise: workflows that fail well")})
	if _, err := infra.New(stack, "Reprise", props); err != nil {
		return err
	}
	awscdk.Aspects_Of(app).Add(cdknag.NewAwsSolutionsChecks(&cdknag.NagPackProps{Reports: new(false)}), nil)
	app.Synth(nil)
	return nil
}
