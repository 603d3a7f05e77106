package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/reprise/reprise/scripts/cli/report"
	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/shared/view"
)

// play says what it does to the shop. What becomes of each run is told from the run's records.
type play struct {
	report.Reporter
	shop    *shop
	shopURL string
}

func (p *play) scene(title string, sentences ...string) {
	p.Screen.Print(nil, terminal.Bold.Linef("%s", title))
	for _, sentence := range sentences {
		p.Screen.Print(terminal.Plain.Linef("%s", sentence))
	}
	p.Screen.Print(nil)
}

func (p *play) checkout(ctx context.Context) error {
	p.shop.suffer(faults{slowCharge: true, shippingDown: true})
	p.scene("1. An order meets a shop on a bad day",
		"The shop will take the money but not answer in time, and its shipping is down.")
	p.prompt("run", "checkout", "--input", order)
	run, err := p.API.Start(ctx, "checkout", json.RawMessage(order), "")
	if err != nil {
		return err
	}
	p.Heading(run)
	if err := p.watch(ctx, run, view.Failed); err != nil {
		return err
	}

	p.shop.suffer(faults{})
	p.scene("2. The shop recovers, and the run is replayed from the failed step")
	p.prompt("replay", run.ID)
	preview, err := p.API.Preview(ctx, run.ID, view.ReplayRequest{})
	if err != nil {
		return err
	}
	if run, err = p.API.Replay(ctx, run.ID, view.ReplayRequest{}); err != nil {
		return err
	}
	p.Heading(run)
	p.Reuse(preview)
	if err := p.watch(ctx, run, view.Succeeded); err != nil {
		return err
	}
	p.scene("3. The shop's own books")
	return p.audit(p.shop.entries())
}

const order = `{"order": "A-1001", "amount": 42.50}`

// prompt shows the command that does what comes next.
func (p *play) prompt(args ...string) {
	p.Screen.Print(terminal.Cyan.Linef("$ %s", p.Command(args...)))
}

func (p *play) watch(ctx context.Context, run *view.Run, expected string) error {
	ended, err := p.Follow(ctx, run)
	if err != nil {
		return err
	}
	p.Standing(ended)
	if ended.Status != expected {
		return fmt.Errorf("the demo went wrong: the run should have %s, and has %s", expected, ended.Status)
	}
	return nil
}

// audit prints the books, and fails unless they hold exactly one charge.
func (p *play) audit(books []entry) error {
	var rows [][]terminal.Line
	for _, done := range books {
		asked := "asked for once"
		if done.Requests > 1 {
			asked = fmt.Sprintf("asked for %d times under the same key, and done once", done.Requests)
		}
		rows = append(rows, []terminal.Line{
			terminal.Plain.Linef("%s", done.Kind), terminal.Plain.Linef("%v", done.Order), terminal.Plain.Linef("%s", done.Amount), terminal.Dim.Linef("%s", asked),
		})
	}
	p.Screen.Print(terminal.Indent(p.Screen.Columns(rows...)...)...)
	if charges := len(slices.DeleteFunc(books, func(done entry) bool { return done.Kind != charge })); charges != 1 {
		return fmt.Errorf("the shop's books show %s, and must show exactly one", english.Plural(charges, "charge", ""))
	}
	p.Screen.Print(nil, terminal.Line{terminal.Green.Mark("✓"), terminal.Green.Text("Exactly one charge, after a timeout, a failed run and a replay.")})
	return nil
}

// chore is a run that is left for the user.
type chore struct {
	workflow, input, about string
	// command mends it, with the run's id after its first word.
	command []string
	run     *view.Run
}

// leaveWork fails some runs, and then mends the shop so that replaying them works.
func (p *play) leaveWork(ctx context.Context) (err error) {
	chores := []*chore{
		{workflow: "checkout", input: `{"order": "A-1002", "amount": 18.90}`, command: []string{"replay"},
			about: "A failed run: an order was paid for while shipping was down."},
		{workflow: "payout", input: `{"account": "seller-7", "amount": 120}`, command: []string{"replay", "--resolve", "pay=applied"},
			about: "An unknown outcome: a payout got no answer. Did it go out? See " + p.shopURL + "/books"},
		{workflow: "refund", input: `{"order": "A-0977", "amount": 15}`, command: []string{"approve"},
			about: "An open approval: a refund waits for a person."},
	}
	p.scene("5. Your turn")
	p.Screen.Draw(terminal.Dim.Linef("Breaking a few more things…"))
	p.shop.suffer(faults{shippingDown: true, lostPayout: true})
	for _, c := range chores {
		if c.run, err = p.API.Start(ctx, c.workflow, json.RawMessage(c.input), ""); err != nil {
			return err
		}
	}
	for _, c := range chores {
		if c.run, err = p.API.Await(ctx, c.run.ID, 20*time.Second); err != nil {
			return err
		}
	}
	p.shop.suffer(faults{})
	for _, c := range chores {
		p.Screen.Print(terminal.Plain.Linef("%s", c.about), terminal.Plain.Linef("  %s", c.run.URL),
			terminal.Cyan.Linef("  %s", p.Command(slices.Insert(c.command, 1, c.run.ID)...)), nil)
	}
	p.Screen.Print(terminal.Plain.Linef("The shop works again. Open the console; Ctrl-C ends the demo and removes its data."),
		terminal.Bold.Linef("listening on %s", p.API.URL()))
	return nil
}
