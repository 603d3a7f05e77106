//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reprise/reprise/scripts/bench/peers/order"
)

// contestant is a server that has been launched on empty data, and may not yet answer.
type contestant struct {
	began time.Time
	// main is the process whose memory counts. Restate's users also run a helper: their service.
	main, helper *process
	run          func(ctx context.Context, input []byte) (order.Receipt, error)
}

func (c *contestant) kill() {
	for _, p := range []*process{c.main, c.helper} {
		if p != nil {
			p.kill()
		}
	}
}

func (c *contestant) cpu() time.Duration {
	if c.helper == nil {
		return c.main.usage().cpu
	}
	return c.main.usage().cpu + c.helper.usage().cpu
}

func postTo(url string) func(context.Context, []byte) (order.Receipt, error) {
	return func(ctx context.Context, input []byte) (receipt order.Receipt, err error) {
		err = call(ctx, url, input, &receipt)
		return receipt, err
	}
}

func (b *bench) enterPlain(_ context.Context, c *contestant, shop string) (err error) {
	address := freeAddress()
	c.began, c.run = time.Now(), postTo("http://"+address)
	c.main, err = launch(b.work, nil, b.binary("plain"), address, shop)
	return err
}

// checkout is the five calls as a workflow.
func checkout() string {
	var text strings.Builder
	text.WriteString("steps:\n")
	after := ""
	for _, step := range order.Steps {
		fmt.Fprintf(&text, `  - {id: %s, http: {method: POST, url: "${{ vars.SHOP }}/%[1]s", body: {order: "${{ input.order }}", after: %q}}}`+"\n", step, after)
		after = "${{ steps." + step + ".output.body.id }}"
	}
	return text.String() + fmt.Sprintf("output: {id: %q}\n", after)
}

func (b *bench) enterReprise(_ context.Context, c *contestant, shop string) error {
	s, err := b.project(shop, map[string]string{"checkout": checkout()})
	if err != nil {
		return err
	}
	c.run = func(ctx context.Context, input []byte) (receipt order.Receipt, err error) {
		r, err := s.finish(ctx, "checkout", input, "succeeded")
		if err == nil {
			err = json.Unmarshal(r.Output, &receipt)
		}
		return receipt, err
	}
	c.began = time.Now()
	err = s.launch()
	c.main = s.process
	return err
}

// restateSettings suit a small machine: the defaults are 24 partitions and 2 GiB for RocksDB,
// which start slower and take more memory. Its log is synced to disk by default.
const restateSettings = `
bind-ip = "127.0.0.1"
advertised-host = "127.0.0.1"
listen-mode = "tcp"
bind-address = %q
disable-telemetry = true
disable-prometheus = true
log-filter = "warn"
default-num-partitions = 2
rocksdb-total-memory-size = "256 MiB"
[admin]
bind-address = %q
disable-web-ui = true
[ingress]
bind-address = %q
`

func (b *bench) enterRestate(ctx context.Context, c *contestant, shop string) error {
	dir, err := os.MkdirTemp(b.work, "restate-")
	if err != nil {
		return err
	}
	service, admin, ingress, settings := freeAddress(), freeAddress(), freeAddress(), filepath.Join(dir, "restate.toml")
	if err := os.WriteFile(settings, fmt.Appendf(nil, restateSettings, freeAddress(), admin, ingress), 0o600); err != nil {
		return err
	}
	c.began, c.run = time.Now(), postTo("http://"+ingress+"/Checkout/run")
	if c.main, err = launch(dir, nil, b.binary("restate-server"), "--config-file", settings); err != nil {
		return err
	}
	if c.helper, err = launch(dir, nil, b.binary("service"), service, shop); err != nil {
		return err
	}
	// Restate answers a registration that comes before its service listens only after a back-off.
	if err := c.helper.until(ctx, firstTries, func() error { return listening(service) }); err != nil {
		return err
	}
	return c.main.until(ctx, firstTries, func() error {
		return call(ctx, "http://"+admin+"/deployments", fmt.Appendf(nil, `{"uri": "http://%s"}`, service), nil)
	})
}
