package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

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
	project, err := flowtest.Load(dir, a.env, a.nodes)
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
	screen, dir := terminal.New(a.stdout), filepath.Dir(file)
	if out == "-" {
		screen, dir = terminal.New(a.stderr), project.Dir
		_, err = a.stdout.Write(text)
	} else if err = createFile(file, text); err == nil {
		screen.Print(terminal.Plain.Linef("wrote %s", file))
	}
	if err == nil {
		err = saveFiles(screen, dir, recording.Files())
	}
	if err != nil || result.Passed {
		return cmp.Or(err, screen.Err())
	}
	(&flowtest.Report{Failed: 1, Tests: []*flowtest.Result{result}}).Print(screen)
	return errors.New("the test does not end as the run did: the workflow may have changed since")
}

// saveFiles writes the files that a recorded test reads. Their names follow from their content.
func saveFiles(screen *terminal.Screen, dir string, files map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, files[name], 0o666); err != nil {
			return err
		}
		screen.Print(terminal.Plain.Linef("wrote %s", path))
	}
	return nil
}
