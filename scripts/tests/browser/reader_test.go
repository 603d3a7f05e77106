package browser

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
)

// serveMain serves the test project with one more workflow, named main.
func serveMain(t *testing.T, workflow string) *server {
	t.Helper()
	s := newProject(t)
	s.write("main.yaml", workflow)
	s.listen("")
	return s
}

// lacks waits until there is such an element, and none has any of the texts.
func (b *tab) lacks(selector string, texts ...string) {
	b.t.Helper()
	b.until(fmt.Sprintf("see %s without %q", selector, texts), `(selector, texts) =>
		all(selector).length > 0 && all(selector).every((element) => texts.every((text) => !words(element.innerText).includes(text)))`, selector, texts)
}

// reads waits until the field with that label holds each of the texts.
func (b *tab) reads(name string, texts ...string) {
	b.t.Helper()
	b.until(fmt.Sprintf("read %q in %s", texts, name), `(name, texts) => texts.every((text) => field(name).value.includes(text))`, name, texts)
}

// seeWhole waits until there are such elements, and the text of each fits its box.
func (b *tab) seeWhole(selector string) {
	b.t.Helper()
	b.until("see all of "+selector, `(selector) => all(selector).length > 0 &&
		all(selector).every((box) => box.scrollWidth <= box.clientWidth + 1 && box.scrollHeight <= box.clientHeight + 2)`, selector)
}

func (b *tab) onAPhone() {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(390, 844))
}

func (b *tab) stepBack() {
	b.t.Helper()
	b.until("go back", `() => { history.back(); return true }`)
}
