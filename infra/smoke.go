package infra

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/parse"
)

//go:embed smoke
var smokeFiles embed.FS

// addSmokeTest reads the workflow as a project of its own. It fails on purpose, and must not
// take the user's error handler.
func addSmokeTest(project *parse.Result) error {
	folder, err := fs.Sub(smokeFiles, "smoke")
	if err != nil {
		return err
	}
	smoke, err := parse.ProjectFS(folder, "smoke", parse.Options{Actions: actions.All, Triggers: triggers.All})
	if err != nil {
		return err
	}
	for _, plan := range smoke.Plans {
		if slices.ContainsFunc(project.Plans, func(own *workflow.Plan) bool { return own.Name == plan.Name }) {
			return fmt.Errorf("the smoke test needs the name %s, which %s has taken", plan.Name, project.Files[plan.Name])
		}
	}
	project.Plans, project.Problems = append(project.Plans, smoke.Plans...), append(project.Problems, smoke.Problems...)
	return nil
}
