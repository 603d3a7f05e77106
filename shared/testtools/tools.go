// Package testtools finds and starts the outside programs that tests use. Only tests import it.
package testtools

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the project's top folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	// Not go.mod: the benchmarks have one of their own.
	for !exists(filepath.Join(dir, "shared", "testtools")) {
		parent := filepath.Dir(dir)
		if parent == dir {
			t.Fatal("the working directory is not inside the project")
		}
		dir = parent
	}
	return dir
}

// Slow leaves a test out of `go test -short`, which is quick and needs no outside program.
func Slow(t testing.TB, why string) {
	t.Helper()
	if testing.Short() {
		t.Skip("left out by -short: " + why)
	}
}

// Need returns the path of a program in .tools/bin, in node_modules/.bin or on PATH, or else the
// folder of the npm package with that name. Without either it skips the test, or fails it under CI=true.
// Under -short it always skips the test.
func Need(t testing.TB, name string) string {
	t.Helper()
	Slow(t, "it needs "+name)
	root := Root(t)
	candidates := []string{filepath.Join(root, ".tools", "bin", name), filepath.Join(root, "node_modules", ".bin", name), name}
	if name == "chromium" {
		candidates = append(candidates, "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return NeedPackage(t, name)
}

// NeedPackage returns the folder of an npm package, also of one that has a program of the same name.
func NeedPackage(t testing.TB, name string) string {
	t.Helper()
	Slow(t, "it needs "+name)
	dir := filepath.Join(Root(t), "node_modules", name)
	if !exists(filepath.Join(dir, "package.json")) {
		if os.Getenv("CI") == "true" {
			t.Fatalf("%s is missing, and CI leaves no test out: scripts/test installs it", name)
		}
		t.Skipf("NOT TESTED: %s is missing: scripts/test installs it", name)
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
