package cli

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/scripts/nodeexample/nodes"
	"github.com/reprise/reprise/shared/node"
)

func offline(t *testing.T, exit int, own []node.Node, args ...string) printed {
	t.Helper()
	var stdout, stderr strings.Builder
	if got := run(t.Context(), args, &stdout, &stderr, own); got != exit {
		t.Fatalf("%q: exit %d, want %d:\n%s%s", args, got, exit, &stdout, &stderr)
	}
	return printed{t, stdout.String(), stderr.String()}
}

func TestANewProjectChecksAndPassesItsTests(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "My Shop")
	offline(t, 0, nil, "init", dir).says("cd '" + dir + "'")
	if checked := offline(t, 0, nil, "check", dir); checked.stdout != "ok: 2 workflows\n" {
		t.Errorf("check says %s", checked.stdout)
	}
	offline(t, 0, nil, "test", dir).says("4 tests passed")
	offline(t, exitFailed, nil, "init", dir).says("nothing was written")
}

func TestSchemasArePrinted(t *testing.T) {
	for want, args := range map[string][]string{`"Reprise workflow"`: {"schema"}, `"Reprise platform settings"`: {"schema", "platform"}} {
		if title := decoded[map[string]json.RawMessage](offline(t, 0, nil, args...))["title"]; string(title) != want {
			t.Errorf("%q is titled %s", args, title)
		}
	}
	offline(t, exitUsage, nil, "schema", "nonsense")
}

func TestTheNodeExampleNeedsItsOwnBinary(t *testing.T) {
	offline(t, 0, nodes.All, "test", "../nodeexample").says("2 tests passed")
	offline(t, exitFailed, nil, "check", "../nodeexample").says("check-iban")
}
