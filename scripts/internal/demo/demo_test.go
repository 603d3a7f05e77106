package demo

import (
	"context"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/scripts/internal/client"
	"github.com/reprise/reprise/shared/testtools"
	"github.com/reprise/reprise/shared/view"
)

// transcript closes ready once the demo has said that it serves.
type transcript struct {
	text  strings.Builder
	ready chan struct{}
}

func (t *transcript) Write(p []byte) (int, error) {
	t.text.Write(p)
	if strings.Contains(string(p), "listening on") {
		close(t.ready)
	}
	return len(p), nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// This takes the demo's own ten seconds, since real timeouts and back-offs are what it shows.
func TestTheDemoPlaysAndLeavesWorkThatCanBeMended(t *testing.T) {
	testtools.Slow(t, "it plays the whole demo")
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	said, ended := &transcript{ready: make(chan struct{})}, make(chan error, 1)
	go func() { ended <- Run(ctx, Config{Listen: anyPort, Screen: terminal.New(said)}) }()
	select {
	case err := <-ended:
		t.Fatalf("%v after:\n%s", err, &said.text)
	case <-said.ready:
	}
	story := regexp.MustCompile(`(?s)charge +attempt 1 failed.*timeout.*charge +succeeded.*checkout failed.*reused.*checkout succeeded.*Exactly one charge.*See (\S+).*listening on (\S+)`)
	told := story.FindStringSubmatch(said.text.String())
	if told == nil {
		t.Fatalf("the story is:\n%s", &said.text)
	}

	api := must(client.New(client.Config{URL: told[2]}))
	left := must(api.Runs(client.RunFilter{Status: "failed,waiting"}).All(ctx))
	for _, run := range left {
		switch run.Workflow {
		case "refund":
			must(api.Decide(ctx, must(api.Approvals(run.ID).All(ctx))[0].ID, true, ""))
		case "payout":
			must(api.Replay(ctx, run.ID, view.ReplayRequest{Resolve: map[string]view.Resolution{"pay": {Applied: new(true)}}}))
		default:
			must(api.Replay(ctx, run.ID, view.ReplayRequest{}))
		}
		mended := must(api.Await(ctx, run.ID, 20*time.Second))
		for !mended.Ended() {
			mended = must(api.Await(ctx, run.ID, 20*time.Second))
		}
		if mended.Status != view.Succeeded {
			t.Errorf("%s is %s: %+v", run.Workflow, mended.Status, mended.Error)
		}
	}
	response, err := http.Get(told[1])
	if err != nil {
		t.Fatal(err)
	}
	books := string(must(io.ReadAll(response.Body)))
	_ = response.Body.Close()
	for kind, want := range map[string]int{charge: 2 + renewals, shipment: 2, payout: 1, refund: 1} {
		if len(left) != 3 || strings.Count(books, `"kind":"`+kind) != want {
			t.Errorf("after mending %d runs, the books lack %d of %s: %s", len(left), want, kind, books)
		}
	}

	stop()
	if err, files := <-ended, must(os.ReadDir(scratch)); err != nil || len(files) > 0 {
		t.Errorf("it ended with %v, and left %v", err, files)
	}
}

func TestTheAuditTakesOnlyOneCharge(t *testing.T) {
	p := &play{}
	p.Screen = terminal.New(io.Discard)
	for charges, books := range [][]entry{{{Kind: shipment}}, {{Kind: charge}}, {{Kind: charge}, {Kind: charge}}} {
		if err := p.audit(books); (err == nil) != (charges == 1) {
			t.Errorf("%d charges: %v", charges, err)
		}
	}
}
