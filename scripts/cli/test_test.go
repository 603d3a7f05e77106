package cli

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/reprise/reprise/scripts/internal/local"
	"github.com/reprise/reprise/shared/view"
)

func TestTheTestCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"main.yaml":      `steps: [{id: keep, memory: {op: set, key: k, value: "${{ input.n }}"}, on_failure: {}}]`,
		"main_test.yaml": `{input: {n: 1}, tests: [{name: right, expect: {output: {value: 1}}}, {name: wrong, expect: {output: 2}}]}`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	say := func(line string, exit int, want string) string {
		t.Helper()
		var output strings.Builder
		if got := run(t.Context(), strings.Fields(line), &output, &output, nil); got != exit || !strings.Contains(output.String(), want) {
			t.Fatalf("%s: exit %d, want %d and %q:\n%s", line, got, exit, want, &output)
		}
		return output.String()
	}
	say("test", exitFailed, "1 of 2 tests failed")
	say("test --run right --chaos", 0, "main.yaml:1: keep, when retriable, permanent")
	say("test --run nothing", exitFailed, `no test has "nothing"`)
	say("test --json --junit out/junit.xml", exitFailed, `"subject": "output"`)
	if text, err := os.ReadFile("out/junit.xml"); err != nil || !strings.Contains(string(text), `failures="1"`) {
		t.Errorf("the JUnit file: %v\n%s", err, text)
	}
	say("test --from-run 1 --chaos", exitUsage, "--chaos")
	say("test --from-run 1 --out main.yaml", exitUsage, "_test.yaml")

	server, err := local.Start(local.Config{Dir: ".", Data: t.TempDir(), Listen: "127.0.0.1:0", Out: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- server.Serve(ctx) }()
	defer func() {
		if stop(); <-done != nil {
			t.Error("the server did not stop cleanly")
		}
	}()
	t.Setenv("REPRISE_URL", server.URL)
	say(`run main --input {"n":1.50}`, 0, "")
	var started view.Run
	if shown := say("runs --json", 0, ""); json.NewDecoder(strings.NewReader(shown[strings.Index(shown, "[")+1:])).Decode(&started) != nil {
		t.Fatalf("the runs: %s", shown)
	}
	file := "main-" + started.ID + "_test.yaml"
	say("test --from-run "+started.ID+" --out -", 0, "output: {value: 1.50}")
	say("test --from-run "+started.ID, 0, "wrote "+file)
	say("test --from-run "+started.ID, exitFailed, "exists already")
	say("test "+file, 0, "1 test passed")
}
