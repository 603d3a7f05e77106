package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/shared/view"
)

const renewals = 20

// outage shows runs parked for a service that is down, and going on by themselves.
func (p *play) outage(ctx context.Context) error {
	before := len(p.shop.entries())
	p.shop.suffer(faults{paymentsDown: true})
	p.scene("4. Payments go down for everyone", fmt.Sprintf("%d subscriptions are renewed meanwhile. None fails: their steps are parked.", renewals))
	var ids []string
	for i := range renewals {
		run, err := p.API.Start(ctx, "renew-subscription", fmt.Appendf(nil, `{"subscription": "S-%d", "amount": 9.90}`, i+1), "")
		if err != nil {
			return err
		}
		ids = append(ids, run.ID)
	}
	if err := p.showServices(ctx, renewals, "down"); err != nil {
		return err
	}

	p.shop.suffer(faults{})
	p.Screen.Print(nil, terminal.Plain.Linef("Payments come back. The next probe finds that out, and the runs go on by themselves."), nil)
	if err := p.showServices(ctx, 0, "down", "up"); err != nil {
		return err
	}
	for _, id := range ids {
		if run, err := p.API.Await(ctx, id, 20*time.Second); err != nil {
			return err
		} else if run.Status != view.Succeeded {
			return fmt.Errorf("the demo went wrong: run %s should have succeeded, and is %s", id, run.Status)
		}
	}
	if charges := len(p.shop.entries()) - before; charges != renewals {
		return fmt.Errorf("the shop's books show %d charges for %d renewals", charges, renewals)
	}
	p.Screen.Print(nil, terminal.Line{
		terminal.Green.Mark("✓"), terminal.Green.Textf("%d renewals, each charged once. One alert for the outage, and one for its end.", renewals),
	})
	return nil
}

// showServices waits until that many steps are parked and monitoring has had the alerts.
func (p *play) showServices(ctx context.Context, parked int, alerts ...string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		services, err := p.API.Services().All(ctx)
		if err != nil {
			return err
		}
		if services[0].Waiting == parked && slices.Equal(p.shop.alerted(), alerts) {
			p.prompt("services")
			p.Services(services)
			return nil
		}
		if err := p.Clock.Sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}
