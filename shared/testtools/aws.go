package testtools

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// The region and the account that tests use. The account is the one that moto reports.
const (
	Region  = "us-east-1"
	Account = "123456789012"
)

const dummySecret = "testing"

// AWSConfig returns SDK settings that reach only the endpoint, and read nothing from the machine.
func AWSConfig(endpoint string) aws.Config {
	return aws.Config{
		Region:       Region,
		BaseEndpoint: aws.String(endpoint),
		Credentials:  credentials.NewStaticCredentialsProvider(dummySecret, dummySecret, ""),
	}
}

// AWSEnv returns the environment for a child process: this one's, with the developer's own AWS
// settings replaced by dummies. Clients go to the endpoint, unless it is empty.
func AWSEnv(endpoint string) []string {
	return append(slices.DeleteFunc(os.Environ(), isAWSSetting), dummySettings(endpoint)...)
}

// SetAWSEnv gives this process the settings of AWSEnv until the test ends.
func SetAWSEnv(t testing.TB, endpoint string) {
	t.Helper()
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); isAWSSetting(setting) {
			t.Setenv(name, "")
		}
	}
	for _, setting := range dummySettings(endpoint) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

func isAWSSetting(setting string) bool { return strings.HasPrefix(setting, "AWS_") }

func dummySettings(endpoint string) []string {
	settings := []string{
		"AWS_ACCESS_KEY_ID=" + dummySecret,
		"AWS_SECRET_ACCESS_KEY=" + dummySecret,
		"AWS_REGION=" + Region,
		"AWS_DEFAULT_REGION=" + Region,
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"CDK_DISABLE_CLI_TELEMETRY=true",
	}
	if endpoint != "" {
		settings = append(settings, "AWS_ENDPOINT_URL="+endpoint)
	}
	return settings
}
