package main

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
)

// usualQuota is what an account has once AWS has lifted the limit for new ones.
const usualQuota = 1000

// quota says how many functions the account may run at once.
func quota(ctx context.Context) string {
	var settings *lambda.GetAccountSettingsOutput
	account, err := config.LoadDefaultConfig(ctx, config.WithRetryMaxAttempts(1))
	if err == nil {
		settings, err = lambda.NewFromConfig(account).GetAccountSettings(ctx, &lambda.GetAccountSettingsInput{})
	}
	if err != nil || settings.AccountLimit == nil {
		return fmt.Sprintf("Lambda's concurrency quota could not be read, which takes lambda:GetAccountSettings: %v", err)
	}
	text := fmt.Sprintf("Lambda's concurrency quota is %d", settings.AccountLimit.ConcurrentExecutions)
	if settings.AccountLimit.ConcurrentExecutions < usualQuota {
		text += fmt.Sprintf(". Past that, runs are delayed and the API refuses requests: ask for %d in Service Quotas", usualQuota)
	}
	return text
}
