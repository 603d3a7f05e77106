package dynamo

import (
	"context"
	"net/url"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// moto checks no signature. S3 refuses a link that signs a header which the browser does not
// send, and the console's policy allows this one host.
func TestALinkNeedsNoHeaderAndNamesTheRegion(t *testing.T) {
	account := aws.Config{Region: "us-east-1", Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: "key", SecretAccessKey: "secret", SessionToken: "session"}, nil
	})}
	text, err := New(Config{AWS: account, Bucket: "values"}).LinkBlob(t.Context(), "runs/R/1f")
	if err != nil {
		t.Fatal(err)
	}
	link, err := url.Parse(text)
	if err != nil || link.Host != "values.s3.us-east-1.amazonaws.com" || link.Query().Get("X-Amz-SignedHeaders") != "host" {
		t.Errorf("the link is %s (%v)", text, err)
	}
}
