package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/cli/report"
	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/scripts/internal/local"
	"github.com/reprise/reprise/shared/clock"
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

// again gives the flags by which a suggested command reaches the same server. The token is not
// among them, since output ends up in logs.
func (r *remote) again() (flags []string) {
	for _, flag := range [][2]string{{"--url", r.given.URL}, {"--profile", r.given.Profile}, {"--region", r.given.Region}} {
		if flag[1] != "" {
			flags = append(flags, flag[:]...)
		}
	}
	if r.given.Sign {
		flags = append(flags, "--sigv4")
	}
	return flags
}

// explain adds the way out to an error of the client's.
func explain(err error) error {
	failed, unanswered := errors.AsType[*client.Unreachable](err)
	dial, _ := errors.AsType[*net.OpError](err)
	switch {
	case unanswered && dial != nil && dial.Op == "dial":
		return hinted{err, "Is a server running at " + failed.URL + "? Start one with `reprise dev`, or name another with --url or REPRISE_URL."}
	case unanswered || client.StatusOf(err) >= http.StatusInternalServerError:
		return hinted{err, "The request may have arrived. Look with `reprise runs` before you repeat a change."}
	case client.StatusOf(err) == http.StatusUnauthorized:
		return hinted{err, "Give the server's token with --token or REPRISE_TOKEN."}
	case client.StatusOf(err) == http.StatusForbidden && strings.HasSuffix(err.Error(), http.StatusText(http.StatusForbidden)):
		return hinted{err, "On AWS your credentials need execute-api:Invoke on this API, and a custom domain needs --sigv4."}
	}
	return err
}

// session is one command's use of a server. With --json, stdout gets only the JSON, and whatever
// is told to people goes to stderr.
type session struct {
	report.Reporter
	ctx    context.Context
	args   []string
	asJSON bool
	stdout io.Writer
}

// calling makes a command a client of the API.
func (a *app) calling(command *cobra.Command, work func(*session) error) *remote {
	server := remoteFlags(command)
	asJSON := command.Flags().Bool("json", false, "print the result as JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		api, err := server.client()
		if err != nil {
			return err
		}
		screen := terminal.New(a.stdout)
		if *asJSON {
			screen = terminal.New(a.stderr)
		}
		err = work(&session{
			Reporter: report.Reporter{API: api, Screen: screen, Clock: clock.Real{}, Flags: server.again()},
			ctx:      command.Context(), args: args, asJSON: *asJSON, stdout: a.stdout,
		})
		return cmp.Or(err, screen.Err())
	}
	return server
}

// answer prints a result as JSON, or else tells it.
func (s *session) answer(result any, tell func()) error {
	if s.asJSON {
		return writeJSON(s.stdout, result)
	}
	tell()
	return nil
}

func (s *session) say(format string, args ...any) {
	s.Screen.Print(terminal.Plain.Linef(format, args...))
}

// whole replaces references with their values.
func (s *session) whole(values ...*json.RawMessage) (err error) {
	for _, value := range values {
		if *value, err = s.API.Value(s.ctx, *value); err != nil {
			return err
		}
	}
	return nil
}
