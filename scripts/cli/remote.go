package cli

import (
	"cmp"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/client"
	"github.com/reprise/reprise/scripts/local"
)

const defaultURL = "http://" + local.DefaultListen

// remote holds the flags that say which server a command calls.
type remote struct{ given client.Config }

// remoteFlags adds those flags to a command.
func remoteFlags(command *cobra.Command) *remote {
	r, flags := &remote{}, command.Flags()
	flags.StringVar(&r.given.URL, "url", "", "the server's `URL` (or REPRISE_URL; default "+defaultURL+")")
	flags.StringVar(&r.given.Token, "token", "", "the bearer `TOKEN` of a server started with one (or REPRISE_TOKEN)")
	flags.StringVar(&r.given.Profile, "profile", "", "the AWS `PROFILE` to sign with (or AWS_PROFILE)")
	flags.BoolVar(&r.given.Sign, "sigv4", false, "sign for AWS although the URL is a custom domain (or REPRISE_SIGV4=true)")
	flags.StringVar(&r.given.Region, "region", "", "the AWS `REGION` of a custom domain (or AWS_REGION)")
	return r
}

// client gives the client that the flags and the environment describe.
func (r *remote) client() (*client.Client, error) {
	config := r.given
	config.URL = cmp.Or(config.URL, os.Getenv("REPRISE_URL"), defaultURL)
	config.Token = cmp.Or(config.Token, os.Getenv("REPRISE_TOKEN"))
	sign, _ := strconv.ParseBool(os.Getenv("REPRISE_SIGV4")) // Unset is false.
	config.Sign = config.Sign || sign
	api, err := client.New(config)
	if err != nil {
		return nil, usageError{err}
	}
	return api, nil
}
