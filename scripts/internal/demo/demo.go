// Package demo is `reprise demo`: the examples, run for real against a shop that misbehaves on cue.
package demo

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/reprise/reprise/scripts/cli/report"
	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/scripts/internal/local"
	"github.com/reprise/reprise/shared/clock"
	"github.com/reprise/reprise/shared/secret"
	"github.com/reprise/reprise/statemachines/examples"
)

const anyPort = "127.0.0.1:0"

// served are the examples that call nothing but the shop. Others would reach beyond this machine.
var served = []string{"reprise.yaml", "checkout.yaml", "payout.yaml", "refund.yaml", "renew-subscription.yaml", "announce-outage.yaml"}

// Config describes a demo.
type Config struct {
	// Listen is the default address if empty, or a free port if that is taken.
	Listen string
	// Exit ends the demo once the shop's books have been checked.
	Exit   bool
	Screen *terminal.Screen
}

// Run plays the demo, and then serves until the context ends. It leaves no file behind.
func Run(ctx context.Context, config Config) (err error) {
	dir, err := os.MkdirTemp("", "reprise-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	door, err := net.Listen("tcp", anyPort)
	if err != nil {
		return err
	}
	p := &play{shop: &shop{}, shopURL: "http://" + door.Addr().String()}
	shopServer := &http.Server{Handler: p.shop.handler(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = shopServer.Serve(door) }() // It ends with Close.
	defer func() { err = errors.Join(err, shopServer.Close()) }()

	server, err := start(config, dir, p.shopURL)
	if err != nil {
		return err
	}
	life, stop := context.WithCancel(ctx)
	defer stop()
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(life) }()

	p.Reporter = report.Reporter{Screen: config.Screen, Clock: clock.Real{}}
	if server.URL != "http://"+local.DefaultListen || os.Getenv("REPRISE_URL") != "" {
		p.Flags = []string{"--url", server.URL}
	}
	if p.API, err = client.New(client.Config{URL: server.URL}); err == nil {
		err = p.checkout(ctx)
	}
	if err == nil {
		err = p.outage(ctx)
	}
	if err == nil && !config.Exit {
		err = p.leaveWork(ctx)
	}
	if err != nil || config.Exit {
		stop()
	}
	return errors.Join(err, <-stopped)
}

func start(config Config, dir, shopURL string) (*local.Server, error) {
	for _, name := range served {
		text, err := fs.ReadFile(examples.FS, name)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), text, 0o600)
		}
		if err != nil {
			return nil, err
		}
	}
	settings := local.Config{
		Dir: dir, Data: filepath.Join(dir, "data"), Listen: cmp.Or(config.Listen, local.DefaultListen),
		Retention: 24 * time.Hour, Secrets: secret.Static(nil),
		Getenv: func(name string) (string, bool) {
			return shopURL, name == "REPRISE_VAR_SHOP" || name == "REPRISE_VAR_MONITOR"
		},
	}
	server, err := local.Start(settings)
	if _, taken := errors.AsType[*net.OpError](err); taken && config.Listen == "" {
		settings.Listen = anyPort
		return local.Start(settings)
	}
	return server, err
}
