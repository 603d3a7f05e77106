package cli

import (
	"os"
	"strings"
	"testing"
)

func TestCommandsThatNeedNoServer(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"good.yaml": `{triggers: [{schedule: {cron: "0 7 * * *"}}, {schedule: {cron: "0 7,9 * * *"}}], steps: [{id: a, set: 1}]}`,
		"bad.yaml":  `steps: [{id: a, sett: 1}]`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		line           string
		exit           int
		stdout, stderr string
	}{
		{"check good.yaml", 0, "ok: 1 workflow\n", ""},
		{"check", exitFailed, `bad.yaml:1:17: unknown key "sett"`, ""},
		{"check --json", exitFailed, `"column": 17`, ""},
		{"compile good.yaml", 0, `"StartAt"`, ""},
		{"compile bad.yaml", exitFailed, "", "bad.yaml:1:17"},
		{"schedule good.yaml --from 2027-01-08 --count 3", 0, "2027-01-08T07:00:00Z\n2027-01-08T09:00:00Z\n2027-01-09T07:00:00Z\n", ""},
		{"schedule good.yaml --from soon", exitUsage, "", "--from"},
		{"dev --listen 127.0.0.1:0", exitFailed, "", "bad.yaml:1:17"},
		{"dev --listen nonsense", exitUsage, "", "HOST:PORT"},
		{"compile", exitUsage, "", "--help"},
		{"check --nonsense", exitUsage, "", "--nonsense"},
	} {
		var stdout, stderr strings.Builder
		exit := run(t.Context(), strings.Fields(c.line), &stdout, &stderr, nil)
		holds := func(got *strings.Builder, want string) bool {
			return strings.Contains(got.String(), want) && (want != "" || got.Len() == 0)
		}
		if exit != c.exit || !holds(&stdout, c.stdout) || !holds(&stderr, c.stderr) {
			t.Errorf("%s: exit %d, stdout %q, stderr %q", c.line, exit, &stdout, &stderr)
		}
	}
}
