package scaffold

import (
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

func read(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheAppRequiresTheBinarysOwnSource(t *testing.T) {
	for _, c := range []struct {
		origin             Origin
		requires, replaces int
	}{{Origin{"v1.2.3", "/src"}, 1, 0}, {Origin{Checkout: "/my src"}, 1, 1}, {Origin{}, 0, 0}} {
		dir := t.TempDir()
		if _, err := Write(dir, c.origin); err != nil {
			t.Fatal(err)
		}
		text := read(t, dir, "go.mod")
		module, err := modfile.Parse("go.mod", []byte(text), nil)
		if err != nil || len(module.Require) != c.requires || len(module.Replace) != c.replaces || !strings.Contains(text, c.origin.Version) {
			t.Errorf("%+v: %v in:\n%s", c.origin, err, text)
		}
		app := read(t, dir, "deploy/main.go")
		if formatted, err := format.Source([]byte(app)); err != nil || string(formatted) != app {
			t.Errorf("the CDK app is not formatted Go: %v", err)
		}
		if !strings.Contains(app, "NewStack(app, infra.StackName(app, ") {
			t.Errorf("the CDK app would ignore -c stack=:\n%s", app)
		}
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	for name, refused := range map[string]bool{"README.md": false, "reprise.yaml": true} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Write(dir, Origin{})
		entries, _ := os.ReadDir(dir)
		if (err != nil) != refused || (len(entries) == 1) != refused || read(t, dir, name) != "mine" {
			t.Errorf("beside %s: %v, and %d entries", name, err, len(entries))
		}
	}
}

func TestAnyFolderGivesAStacksName(t *testing.T) {
	for folder, want := range map[string]string{"My_Shop.v2": "my-shop-v2", "2027": "workflows-2027", "店": "workflows", strings.Repeat("abcd ", 20): strings.Repeat("-abcd", 8)[1:]} {
		if got := nameOf(folder); got != want {
			t.Errorf("%q gives %q", folder, got)
		}
	}
}
