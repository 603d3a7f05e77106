package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
)

const service = "execute-api"

// signer signs with the credentials of the AWS SDK's usual chain, which it loads when first needed.
type signer struct {
	region string
	load   func() (aws.Config, error)
}

// signerFor is nil for a server that takes no signature.
func signerFor(host string, settings Config) *signer {
	region := gatewayRegion(host)
	if region == "" && !settings.Sign {
		return nil
	}
	region = cmp.Or(region, settings.Region)
	return &signer{region: region, load: sync.OnceValues(func() (aws.Config, error) {
		return config.LoadDefaultConfig(context.Background(), config.WithSharedConfigProfile(settings.Profile), config.WithDefaultRegion(region))
	})}
}

// gatewayRegion is the region in ID.execute-api.REGION.amazonaws.com, and empty for other hosts.
func gatewayRegion(host string) string {
	_, rest, _ := strings.Cut(strings.ToLower(host), "."+service+".")
	region, domain, _ := strings.Cut(rest, ".")
	if domain != "amazonaws.com" && domain != "amazonaws.com.cn" {
		return ""
	}
	return region
}

func (s *signer) sign(ctx context.Context, out *http.Request, body []byte) error {
	account, err := s.load()
	if err != nil {
		return fmt.Errorf("cannot read the AWS configuration: %w", err)
	}
	region := cmp.Or(s.region, account.Region)
	if region == "" {
		return errors.New("signing needs the API's region: give --region, or set AWS_REGION")
	}
	credentials, err := account.Credentials.Retrieve(ctx)
	if err != nil {
		return fmt.Errorf("no AWS credentials to sign with; set AWS_PROFILE or give --profile: %w", err)
	}
	sum := sha256.Sum256(body)
	return v4.NewSigner().SignHTTP(ctx, credentials, out, hex.EncodeToString(sum[:]), service, region, time.Now())
}
