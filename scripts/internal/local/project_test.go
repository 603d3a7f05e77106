package local

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/statemachines/parse"
)

func TestReloadKeepsTheLastGoodVersion(t *testing.T) {
	const broken = "steps: [{id: a, sett: 1}]"
	files, out := fstest.MapFS{}, &strings.Builder{}
	saves := int64(0)
	save := func(name, text string) {
		saves++
		if files[name] = (&fstest.MapFile{Data: []byte(text), ModTime: time.Unix(saves, 0)}); text == "" {
			delete(files, name)
		}
	}
	save("a.yaml", "steps: [{id: one, set: 1}]")
	save("reprise.yaml", "vars: {N: 1}")
	p := &project{files: files, label: "shop", out: out, options: parse.Options{Actions: actions.All, Triggers: triggers.All}}
	if err := p.load(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ file, text, want, says, faulty string }{
		{"b.yaml", "steps: [{id: two, set: 1}]", "a:one b:two N=1", "loaded b", ""},
		{"a.yaml", broken, "a:one b:two N=1", "a.yaml:1:", "a.yaml:1"},
		{"b.yaml", "steps: [{id: three, set: 1}]", "a:one b:three N=1", "loaded b", "a.yaml:1"},
		{"a.yaml", "{name: c, steps: [{id: four, set: 1}]}", "b:three c:four N=1", "removed a", ""},
		{"a.yaml", "{name: [", "b:three c:four N=1", "last good version", "a.yaml:1"},
		{"a.yaml", "", "b:three N=1", "removed c", ""},
		{"reprise.yaml", "{vars: {N: 2}, nonsense: 1}", "b:three N=1", "nonsense", "reprise.yaml:1"},
		{"reprise.yaml", "vars: {N: 3}", "b:three N=3", "", ""},
	} {
		out.Reset()
		save(c.file, c.text)
		if p.poll(); out.Len() > 0 {
			t.Fatalf("%s was read before it had settled", c.file)
		}
		p.poll()
		release, got := p.release.Load(), ""
		for _, name := range release.Names() {
			got += name + ":" + release.Workflows[name].Plan.Steps[0].ID + " "
		}
		if got += fmt.Sprint("N=", release.Vars["N"]); got != c.want || !strings.Contains(out.String(), c.says) {
			t.Fatalf("after saving %s as %q: got %q, want %q; it said %q", c.file, c.text, got, c.want, out)
		}
		faulty := ""
		for _, fault := range p.reloadErrors() {
			faulty = fmt.Sprint(fault.File, ":", fault.Line)
		}
		if faulty != c.faulty {
			t.Errorf("after saving %s as %q: the reload errors are %v, want them at %q", c.file, c.text, p.reloadErrors(), c.faulty)
		}
	}
}
