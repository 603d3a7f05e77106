package parse_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/statemachines/parse"
)

var (
	yamlBlock = regexp.MustCompile("(?ms)^( *)```ya?ml\n(.*?)^ *```")
	blockName = regexp.MustCompile(`^# (?:\S*/)?([\w-]+\.ya?ml)\b`)
	usedNode  = regexp.MustCompile(`\buses: *([\w.-]+)`)
)

// Each YAML block in the manual starts with its file's name, as in `# checkout.yaml`. The blocks
// of a page are laid over the examples and read as one project, so they can use the examples' vars
// and handlers, and each other. A later block replaces an earlier one of the same name.
func TestTheManualsYAMLIsValid(t *testing.T) {
	pages := glob(t, "../../docs/*.md")
	if _, err := os.Stat("../../README.md"); err == nil {
		pages = append(pages, "../../README.md")
	}
	for _, page := range pages {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text := contents(t, page)
			options := environment(nil)
			for _, match := range usedNode.FindAllStringSubmatch(text, -1) {
				options.Nodes = append(options.Nodes, match[1])
			}
			project := files{}
			for _, path := range glob(t, "../examples/*.yaml") {
				project[filepath.Base(path)] = contents(t, path)
			}
			vars := readClean(t, project.fs()).Vars
			options.Getenv = func(name string) (string, bool) {
				value, ok := vars[strings.TrimPrefix(name, "REPRISE_VAR_")].(string)
				return value, ok
			}
			blocks := blocksOf(t, text)
			for _, block := range blocks {
				project[block.file] = block.text
			}
			for _, block := range blocks {
				project[block.file] = block.text
				result, err := parse.ProjectFS(project.fs(), "", options)
				if err != nil {
					t.Fatal(err)
				}
				same(t, "problems", headings(result.Problems.In(block.file)), "")
			}
		})
	}
}

type block struct{ file, text string }

// blocksOf leaves out tests, which are not workflows, and GitHub's own workflows.
func blocksOf(t *testing.T, page string) []block {
	var blocks []block
	for _, match := range yamlBlock.FindAllStringSubmatch(page, -1) {
		text := strings.ReplaceAll("\n"+match[2], "\n"+match[1], "\n")[1:]
		switch name := blockName.FindStringSubmatch(text); {
		case name == nil:
			t.Errorf("this block must start with its file's name, as in `# checkout.yaml`:\n%s", text)
		case !parse.IsTestFile(name[1]) && !strings.HasPrefix(text, "# .github/"):
			blocks = append(blocks, block{file: name[1], text: text})
		}
	}
	return blocks
}
