package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/reprise/reprise/shared/testtools"
)

// patience is how long a condition may take to come true. Only a failing test waits it out.
const patience = 45 * time.Second

// chromium is the one browser of the suite, started by the first test that needs it.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func TestMain(m *testing.M) {
	code := m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
	os.Exit(code)
}

// startChromium leaves the sandbox on: chromedp turns it off for root alone.
func startChromium(path string) {
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1360, 900),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("lang", "en-US"),
	)...)
	ctx, stop := chromedp.NewContext(allocator)
	chromium.ctx, chromium.err = ctx, chromedp.Do(ctx)
	chromium.stop = func() {
		stop()
		stopAllocator()
	}
}

// tab is a person at the console. Each method waits until it can do what it says.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// openTab opens an address in a window of its own. A script error or a breach of the
// Content-Security-Policy fails the test.
func openTab(t *testing.T, address string) *tab {
	t.Helper()
	path := testtools.Need(t, "chromium")
	chromium.once.Do(func() { startChromium(path) })
	if chromium.err != nil {
		t.Fatal(chromium.err)
	}
	ctx, closeTab := chromedp.NewContext(chromium.ctx, chromedp.WithNewWindow(true))
	b := &tab{t, ctx}
	b.do()
	// Tests run side by side, and each window must behave as the one in front.
	if _, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}); err != nil {
		t.Fatal(err)
	}
	var watcher sync.WaitGroup
	messages := chromedp.Console(ctx)
	watcher.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			// The API's refusals are logged too, and tests ask for some.
			if message.Type == chromedp.ConsoleException || message.Type == "error" && !strings.HasPrefix(message.Text, "Failed to load resource") {
				t.Errorf("the page reported: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		watcher.Wait()
	})
	b.visit(address)
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// visit does not wait for the page to load, since one that signs in leaves before then.
func (b *tab) visit(address string) {
	b.t.Helper()
	b.until("leave the page", `(address) => { window.left = true; location.assign(address); return true }`, address)
	b.until("open "+address, `() => !window.left`)
}

// helpers are in scope of every script. While a dialog is open, nothing else can be reached.
const helpers = `
	const words = (text) => text.replace(/\s+/g, " ").trim();
	const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
	const reachable = (selector) => all(selector).filter((element) => (document.querySelector("dialog[open]") ?? document).contains(element));
	const field = (name) => reachable("input, select, textarea").find((element) =>
		element.ariaLabel === name || element.labels[0]?.querySelector("span")?.textContent === name);`

func evaluate[T any](ctx context.Context, function string, args ...any) (T, error) {
	encoded, _ := json.Marshal(append([]any{}, args...)) // Tests pass only strings and numbers.
	return chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf("{%s\n(%s)(...%s)}", helpers, function, encoded), chromedp.EvalAwaitPromise))
}

// until runs a function in the page until it gives true, also across navigations.
func (b *tab) until(what, function string, args ...any) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	var lastErr error
	for pace := time.Tick(40 * time.Millisecond); ctx.Err() == nil; <-pace {
		done, err := evaluate[bool](ctx, function, args...)
		if done {
			return
		} else if ctx.Err() == nil {
			lastErr = err
		}
	}
	shown, _ := evaluate[string](b.ctx, `() => location.href + "\n" + document.body.innerText`)
	b.t.Fatalf("could not %s (last error: %v). The page is %s", what, lastErr, shown)
}

// see waits until an element has each of the texts.
func (b *tab) see(selector string, texts ...string) {
	b.t.Helper()
	b.until(fmt.Sprintf("see %q in %s", texts, selector), `(selector, texts) =>
		all(selector).some((element) => (texts ?? []).every((text) => words(element.innerText).includes(text)))`, selector, texts)
}

func (b *tab) count(selector string, want int) {
	b.t.Helper()
	b.until(fmt.Sprintf("see %d of %s", want, selector), `(selector, want) => all(selector).length === want`, selector, want)
}

// click presses the control whose text is, or else starts with, the name. It must be enabled and uncovered.
func (b *tab) click(name string) {
	b.t.Helper()
	b.until("click "+name, `(name) => {
		const controls = reachable("a, button, label, summary");
		const target = controls.find((c) => words(c.innerText) === name) ?? controls.find((c) => words(c.innerText).startsWith(name));
		if (!target || target.disabled) return false;
		target.scrollIntoView({block: "nearest"});
		const box = target.getClientRects()[0];
		if (!target.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))) return false;
		target.focus();
		target.click();
		return true;
	}`, name)
}

// fill replaces the text of the field with that label.
func (b *tab) fill(name, text string) {
	b.t.Helper()
	b.until("find the field "+name, `(name) => { field(name).focus(); field(name).select(); return true }`, name)
	if _, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) valueOf(name string) string {
	b.t.Helper()
	b.until("find the field "+name, `(name) => Boolean(field(name))`, name)
	value, err := evaluate[string](b.ctx, `(name) => field(name).value`, name)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

func (b *tab) choose(name, option string) {
	b.t.Helper()
	b.until("choose "+option+" for "+name, `(name, option) => {
		field(name).value = [...field(name).options].find(({text}) => text === option).value;
		return field(name).dispatchEvent(new Event("change"));
	}`, name, option)
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) at(address string) {
	b.t.Helper()
	b.until("arrive at "+address, `(address) => location.href === address`, address)
}
