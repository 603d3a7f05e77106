package flowtest

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/shared/node"
	"github.com/reprise/reprise/statemachines/parse"
	"github.com/reprise/reprise/statemachines/yamldoc"
)

var (
	namedBlock = regexp.MustCompile("(?ms)^( *)```ya?ml\n( *# (?:[\\w/]*/)?([\\w-]+\\.ya?ml)\\b.*?)^ *```")
	usedNode   = regexp.MustCompile(`\buses: *([\w.-]+)\s`)
)

// Each test in the manual runs against the examples, with the page's workflows laid over them as
// they stand at that point. The Go nodes that a page names do nothing.
func TestTheManualsTestsPass(t *testing.T) {
	pages, err := filepath.Glob("../../../docs/*.md")
	must(t, err)
	readme, err := filepath.Glob("../../../README.md")
	must(t, err)
	ran := 0
	for _, page := range append(pages, readme...) {
		t.Run(filepath.Base(page), func(t *testing.T) { ran += runPage(t, page) })
	}
	if ran == 0 {
		t.Error("the manual has no tests")
	}
}

func runPage(t *testing.T, page string) (ran int) {
	text, err := os.ReadFile(page)
	must(t, err)
	nodes := map[string]node.Node{}
	for _, match := range usedNode.FindAllStringSubmatch(string(text), -1) {
		nodes[match[1]] = node.Define(match[1], func(context.Context, node.Call, any) (any, error) { return nil, nil })
	}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(examples)))
	write := func(block []string) string {
		file := filepath.Join(dir, block[3])
		must(t, os.WriteFile(file, []byte(strings.ReplaceAll("\n"+block[2], "\n"+block[1], "\n")[1:]), 0o600))
		return file
	}
	blocks := namedBlock.FindAllStringSubmatch(string(text), -1)
	for _, block := range slices.Backward(blocks) {
		write(block)
	}
	for _, block := range blocks {
		if file := write(block); parse.IsTestFile(block[3]) {
			declared := yamldoc.ReadDocument(filepath.Join(dir, "reprise.yaml")).Root.Get("vars")
			for name, value := range load(t, examples).vars {
				if declared.Get(name) == nil {
					t.Setenv("REPRISE_VAR_"+name, value.(string))
				}
			}
			ran += passing(t, load(t, file, slices.Collect(maps.Values(nodes))...)).Passed
		}
	}
	return ran
}
