package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reprise/reprise/scripts/cli/terminal"
	"github.com/reprise/reprise/scripts/internal/flowtest"
	"github.com/reprise/reprise/statemachines/parse"
)

// writeTest turns a recorded run into a test file of the project.
func (a *app) writeTest(ctx context.Context, server *remote, run, dir, out string) error {
	if out != "" && out != "-" && !parse.IsTestFile(filepath.Base(out)) {
		return usage("--out must end in _test.yaml, or the file would be taken for a workflow")
	}
	api, err := server.client()
	if err != nil {
		return err
	}
	project, err := flowtest.Load(dir, a.nodes)
	if err != nil {
		return err
	}
	recording, err := flowtest.Fetch(ctx, api, run)
	if err != nil {
		return err
	}
	if len(a.nodes.Names()) > 0 {
		defer flowtest.GoOffline()()
	}
	file := cmp.Or(out, filepath.Join(project.Dir, filepath.Base(recording.Run.Workflow+"-"+recording.Run.ID+"_test.yaml")))
	text, result, err := project.Draft(ctx, recording, file)
	if err != nil {
		return err
	}
	screen := terminal.New(a.stdout)
	if out == "-" {
		screen = terminal.New(a.stderr)
		_, err = a.stdout.Write(text)
	} else if err = createTest(file, text); err == nil {
		screen.Print(terminal.Plain.Linef("wrote %s", file))
	}
	if err != nil || result.Passed {
		return cmp.Or(err, screen.Err())
	}
	(&flowtest.Report{Failed: 1, Tests: []*flowtest.Result{result}}).Print(screen)
	return errors.New("the test does not end as the run did: the workflow may have changed since")
}

func createTest(name string, text []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already: remove it, or name another file with --out", name)
	} else if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
