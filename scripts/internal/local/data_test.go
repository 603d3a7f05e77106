//go:build unix

package local

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/shared/view"
)

func (r *rig) dataFiles() []string {
	files, err := filepath.Glob(filepath.Join(r.config.Data, "*"))
	r.must(err)
	return files
}

func (r *rig) expectMode(want fs.FileMode, paths ...string) {
	r.t.Helper()
	for _, path := range paths {
		info, err := os.Stat(path)
		r.must(err)
		if got := info.Mode().Perm(); got != want {
			r.t.Errorf("%s has the mode %o, want %o", path, got, want)
		}
	}
}

func TestOnlyItsOwnerReadsTheData(t *testing.T) {
	r := newRig(t, map[string]string{"main.yaml": "steps: [{id: a, set: 1}]"})
	// The second start finds the modes open, and a write-ahead log as a crash leaves it.
	for range 2 {
		r.serve().run("{}", view.Succeeded)
		r.expectMode(0o700, r.config.Data)
		r.expectMode(0o600, append(r.dataFiles(), r.server.data.path("ledger.db-wal"))...)
		r.stop()
		r.must(os.WriteFile(r.server.data.path("ledger.db-wal"), nil, 0o600))
		for _, path := range append(r.dataFiles(), r.config.Data) {
			r.must(os.Chmod(path, 0o755))
		}
	}
}

func TestAFolderWithOtherUsesKeepsItsMode(t *testing.T) {
	r := newRig(t, map[string]string{"main.yaml": "steps: [{id: a, set: 1}]"})
	r.config.Data = r.config.Dir
	workflow := filepath.Join(r.config.Dir, "main.yaml")
	r.must(os.Chmod(r.config.Dir, 0o755))
	r.must(os.Chmod(workflow, 0o755))
	r.serve()
	r.expectMode(0o755, r.config.Dir, workflow)
	r.expectMode(0o600, r.server.data.path(ledgerFile), r.server.data.path(keyFile))
}

func TestAStartLogsTheTicksSinceTheLastStop(t *testing.T) {
	r := newRig(t, map[string]string{"main.yaml": `{triggers: [{schedule: {cron: "0 0 1 1 *"}}], steps: [{id: a, set: 1}]}`})
	r.serve().stop()
	agenda, err := r.server.data.agenda()
	r.must(err)
	for name := range agenda {
		agenda[name] = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	r.must(r.server.data.saveAgenda(agenda))
	var log strings.Builder
	r.config.Out = &log
	r.serve().stop()
	if got := log.String(); !strings.Contains(got, "missed ticks") || !strings.Contains(got, "first=2020-01-01T00:00:00Z") {
		t.Errorf("the log is %q", got)
	}
}
