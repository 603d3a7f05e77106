package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

type point struct{ X, Y float64 }

// rest moves the mouse onto an element, and leaves it there.
func (b *tab) rest(selector string) point {
	b.t.Helper()
	b.count(selector, 1)
	b.count(".loading", 0)
	at, err := evaluate[point](b.ctx, `async (selector) => {
		await document.fonts.ready;
		const box = all(selector)[0].getBoundingClientRect();
		return {X: box.x + box.width / 2, Y: box.y + box.height / 2};
	}`, selector)
	if err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y))
	return at
}

func (b *tab) clickAt(at point) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(at.X, at.Y))
}

// reload has every live list load now, to spare the wait for its next turn.
func (b *tab) reload() {
	b.t.Helper()
	b.until("load the lists", `() => dispatchEvent(new Event("reprise:refresh"))`)
}

func TestAnApprovalStaysUnderThePointer(t *testing.T) {
	t.Parallel()
	s := serve(t)
	for i := range 3 {
		s.start("refund", fmt.Sprintf(`{"order": "A-%d"}`, i+1), "waiting")
	}
	b := openTab(t, s.url+"/approvals")
	second := b.rest(".approval:nth-child(2) .primary")

	s.call("POST", "/v1/approvals/"+s.approvals()[0].ID, `{"approve": false}`)
	b.reload()
	b.see(".approval.gone", "Refund order A-1?", "No longer open")
	b.clickAt(second)
	b.see(".notice", "Approved “Refund order A-2?”")
	b.count(".approval.gone", 2)
	b.clickAt(second)
	b.click("Clear the closed ones")
	b.count(".approval", 1)
	if open := s.approvals(); len(open) != 1 || !strings.Contains(open[0].Prompt, "A-3") {
		t.Errorf("the open approvals are %+v, want only that of A-3", open)
	}
}

func TestAnIncidentStaysUnderThePointer(t *testing.T) {
	t.Parallel()
	s := serveOrders(t)
	s.shop.answer("/orders/A-1", 404, "")
	s.start("orders", `{"order": "A-1"}`, "failed")
	b := openTab(t, s.url)
	dismiss := b.rest(".incident button:first-child")

	s.call("POST", "/v1/services/shop/pause", "")
	b.reload()
	b.see(".held-back", "new rows")
	b.clickAt(dismiss)
	b.see("dialog", "Dismiss this incident?", "not_found")
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, 1, 1))
	b.see("#failures .service", "Paused", "shop")
}
