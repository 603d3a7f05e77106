package browser

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/reprise/reprise/shared/testtools"
)

var screenshots = flag.String("screenshots", "", "a `folder` for a picture of each page")

var screens = []struct {
	name, scheme  string
	width, height int64
}{{"phone", "light", 390, 844}, {"dark", "dark", 1360, 900}, {"light", "light", 1360, 900}}

// audit checks what the tab shows on each screen: axe-core finds nothing, and the page is no wider than the screen.
func (b *tab) audit(name string) {
	b.t.Helper()
	axe, err := os.ReadFile(filepath.Join(testtools.NeedPackage(b.t, "axe-core"), "axe.min.js"))
	if err != nil {
		b.t.Fatal(err)
	}
	b.count(".loading", 0)
	if _, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("if (!window.axe) {"+string(axe)+"\n}; true")); err != nil {
		b.t.Fatal(err)
	}
	for _, screen := range screens {
		b.do(chromedp.EmulateViewport(screen.width, screen.height))
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
			b.t.Fatal(err)
		}
		findings, err := evaluate[[]string](b.ctx, `async (scheme) => {
			await document.fonts.ready;
			const only = scheme === "dark" ? {runOnly: ["color-contrast", "link-in-text-block"]} : {};
			const {violations} = await axe.run({preload: false, resultTypes: ["violations"], ...only});
			const findings = violations.flatMap(({id, nodes}) => nodes.map((node) => id + " at " + node.target + ": " + node.failureSummary));
			return document.documentElement.scrollWidth > innerWidth ? [...findings, "the page scrolls sideways"] : findings;
		}`, screen.scheme)
		if err != nil {
			b.t.Fatal(err)
		}
		for _, finding := range findings {
			b.t.Errorf("%s, %s: %s", name, screen.name, finding)
		}
		b.photograph(name + "-" + screen.name)
	}
}

func (b *tab) photograph(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o644)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}

func TestEveryPage(t *testing.T) {
	t.Parallel()
	s := serve(t)
	for range 3 {
		s.start("checkout", order, "succeeded")
	}
	s.shop.answer("/charge", 402, `{"error": "card_declined"}`)
	s.start("checkout", order, "failed")
	s.shop.answer("/charge", 503, `{"error": "the card network is not answering"}`)
	outage := s.start("checkout", order, "failed")
	s.shop.answer("/rates", 503, "")
	s.shop.answer("/transfer", 504, `{"error": "upstream timed out"}`)
	unknown := s.start("settle", `{"amount": 250}`, "failed")
	s.shop.answer("/send/c3", 404, `{"error": "no such customer"}`)
	s.shop.answer("/send/c8", 500, `{"error": "mailbox unavailable"}`)
	items := s.start("notify", customers(12), "succeeded")
	waiting := s.start("refund", `{"order": "A-1038"}`, "waiting")

	b := openTab(t, s.url)
	b.see(".runs", "refund")
	b.audit("history")
	b.click("Replay all")
	b.see("dialog", "would be replayed")
	b.audit("bulk")

	b.visit(outage.URL)
	b.see("#next", "Replay from the failure")
	b.audit("inspector")
	b.visit(unknown.URL)
	b.see("#next", "Resolve and replay")
	b.audit("inspector-edges")
	b.click("Resolve and replay")
	b.click("It happened")
	b.click("Edit the run's input")
	b.count("dialog .primary:enabled", 1)
	b.audit("replay")

	for _, page := range []struct{ name, address, text string }{
		{"inspector-items", items.URL, "12 items"},
		{"inspector-waiting", waiting.URL, "Refund order"},
		{"workflows", s.url + "/workflows", "payout"},
		{"workflow", s.url + "/workflows/checkout?step=charge", "Retry Policy"},
		{"approvals", s.url + "/approvals", "Refund order"},
		{"dead-letters", s.url + "/dead-letters", "no such customer"},
	} {
		b.visit(page.address)
		b.see("main", page.text)
		b.audit(page.name)
	}
}
