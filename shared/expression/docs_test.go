package expression

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func manual(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestTheManualListsEveryFunction(t *testing.T) {
	_, section, _ := strings.Cut(manual(t), "\n## Functions\n")
	var listed []string
	for _, firstCell := range regexp.MustCompile(`(?m)^\| [^|]*`).FindAllString(section, -1) {
		for _, match := range regexp.MustCompile("`(\\w+)\\(").FindAllStringSubmatch(firstCell, -1) {
			listed = append(listed, match[1])
		}
	}
	offered := slices.AppendSeq(slices.Clone(loops), maps.Keys(functions))
	slices.Sort(listed)
	slices.Sort(offered)
	if !slices.Equal(listed, offered) {
		t.Errorf("the manual lists\n%v\nbut there are\n%v", listed, offered)
	}
}

func TestTheManualsExamplesHold(t *testing.T) {
	var cases [][2]string
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\| `([^`]+)` \\|$").FindAllStringSubmatch(manual(t), -1) {
		cases = append(cases, [2]string{row[1], row[2]})
	}
	if len(cases) == 0 {
		t.Fatal("the manual has no examples")
	}
	wantValues(t, nil, cases)
	wantValues(t, nil, [][2]string{
		{`[min([]), find([1], false), findIndex([1], false), findLastIndex([1], false), count([true, false]), filter([7, 8], #index == 1)]`, `[null,null,null,null,1,[8]]`},
		{`[date("08.01.2027", "02.01.2006", "Europe/Berlin"), type(true), type({})]`, `["2027-01-08T00:00:00+01:00","bool","map"]`},
	})
}
