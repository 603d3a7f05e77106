package console

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// importOf leaves out the imports of types, which are in comments.
var importOf = regexp.MustCompile(`(?:from |import |await import\()"(\.[^"]+)"`)

// graph holds, for each module or folder, the others that it imports.
type graph map[string][]string

func (g graph) add(from, to string) {
	if from != to && !slices.Contains(g[from], to) {
		g[from] = append(g[from], to)
	}
}

// cycle follows imports on from the end of the trail, and returns the first way that meets itself.
func (g graph) cycle(trail []string, clean map[string]bool) []string {
	last := trail[len(trail)-1]
	if at := slices.Index(trail, last); at < len(trail)-1 {
		return trail[at:]
	}
	for _, next := range g[last] {
		if clean[next] {
			continue
		}
		if found := g.cycle(append(slices.Clip(trail), next), clean); found != nil {
			return found
		}
	}
	clean[last] = true
	return nil
}

func TestNoModulesOrFoldersImportEachOther(t *testing.T) {
	static, modules, folders := os.DirFS("static"), graph{}, graph{}
	err := fs.WalkDir(static, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".js" || path.Dir(name) == "vendor" {
			return err
		}
		source, err := fs.ReadFile(static, name)
		for _, match := range importOf.FindAllSubmatch(source, -1) {
			imported := path.Join(path.Dir(name), string(match[1]))
			modules.add(name, imported)
			folders.add(path.Dir(name), path.Dir(imported))
		}
		return err
	})
	if err != nil || len(modules["main.js"]) == 0 {
		t.Fatalf("found no imports of main.js: %v", err)
	}
	for _, imports := range []graph{modules, folders} {
		clean := map[string]bool{}
		for start := range imports {
			if found := imports.cycle([]string{start}, clean); found != nil {
				t.Fatalf("an import cycle: %s", strings.Join(found, " → "))
			}
		}
	}
}
