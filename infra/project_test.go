package infra

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSendersAreGrantedAsSESSeesThem(t *testing.T) {
	for settings, want := range map[string]struct {
		senders  []string
		attaches bool
	}{
		`from: "Shop <shop@bücher.example>"`:                               {senders: []string{"shop@xn--bcher-kva.example"}},
		`from: {name: Shop, address: shop@example.com}`:                    {senders: []string{"shop@example.com"}},
		`from: {name: "${{ input.name }}", address: shop@example.com}`:     {senders: []string{"shop@example.com"}},
		`from: {name: Shop, address: "${{ input.from }}"}`:                 {},
		`from: "${{ input.from }}", attachments: [{file: a, name: a.txt}]`: {attaches: true},
	} {
		dir := t.TempDir()
		text := "steps: [{id: mail, email: {to: ada@example.com, subject: Hello, text: Hello, " + settings + "}}]"
		if err := os.WriteFile(filepath.Join(dir, "main.yaml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := loadProject(Props{Project: dir})
		if err != nil {
			t.Fatal(err)
		}
		grant := got.grants[0]
		senders := grant.Conditions["StringEqualsIgnoreCase"]["ses:FromAddress"]
		if !slices.Equal(senders, want.senders) || slices.Contains(grant.Actions, "ses:SendRawEmail") != want.attaches {
			t.Errorf("%s is granted %+v", settings, grant)
		}
	}
}
