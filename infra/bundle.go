package infra

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/reprise/reprise/functions/console/pack"
	"github.com/reprise/reprise/functions/lambdas/awsenv"
	"github.com/reprise/reprise/shared/task"
	"github.com/reprise/reprise/shared/workflow"
	"github.com/reprise/reprise/statemachines/asl"
	"github.com/reprise/reprise/statemachines/compile"
)

const (
	mainPackages = "github.com/reprise/reprise/functions/cmd/"
	// releaseFolder is the folder within the layer, which Lambda unpacks at /opt.
	releaseFolder      = "reprise"
	maxDefinitionBytes = 1 << 20
)

// bundle is a folder, in the cloud assembly, of all that becomes an asset.
type bundle string

func (b bundle) code(function role) string { return filepath.Join(string(b), "code", string(function)) }
func (b bundle) layer() string             { return filepath.Join(string(b), "layer") }
func (b bundle) definition(plan *workflow.Plan) string {
	return filepath.Join(string(b), plan.Name+".asl.json")
}

func (d *deployment) bundle() (bundle, error) {
	dir, err := filepath.Abs(filepath.Join(*awscdk.Stage_Of(d.Construct).Outdir(), d.name))
	if err != nil {
		return "", err
	}
	files, release := bundle(dir), filepath.Join(bundle(dir).layer(), releaseFolder)
	// What an earlier synth left there would go into the layer too.
	if err := errors.Join(os.RemoveAll(release), os.MkdirAll(release, 0o755)); err != nil {
		return "", err
	}
	var workflows []awsenv.Workflow
	for _, plan := range d.project.plans {
		workflows = append(workflows, awsenv.Workflow{MachineID: d.machineID(plan), Plan: plan.Encoded()})
		if err := d.writeDefinition(files.definition(plan), plan); err != nil {
			return "", err
		}
	}
	if err := awsenv.WriteRelease(release, d.project.vars, d.project.services, workflows); err != nil {
		return "", err
	}
	if err := pack.Write(filepath.Join(release, awsenv.ConsoleFolder)); err != nil {
		return "", err
	}
	for _, function := range roles {
		if err := d.build(function, files.code(function)); err != nil {
			return "", err
		}
	}
	return files, files.openToAll()
}

// openToAll undoes the umask. The CDK zips files with their modes, and Lambda runs as another user.
func (b bundle) openToAll() error {
	return filepath.WalkDir(string(b), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chmod(path, 0o755)
	})
}

func (d *deployment) writeDefinition(path string, plan *workflow.Plan) error {
	compiled, err := asl.Marshal(compile.Machine(plan))
	if err != nil {
		return fmt.Errorf("encode the state machine of %s: %w", plan.Name, err)
	}
	definition := d.nameFunctions(compiled)
	if len(definition) > maxDefinitionBytes {
		return fmt.Errorf("the state machine of %s has %d bytes, over Step Functions' limit of 1 MiB: move some of its steps to a called workflow",
			plan.Name, len(definition))
	}
	return os.WriteFile(path, []byte(definition), 0o644)
}

// nameFunctions fills in a compiled machine's placeholders.
func (d *deployment) nameFunctions(compiled []byte) string {
	return strings.NewReplacer(
		task.StepFunction, d.functionName(stepRole),
		task.FlowFunction, d.functionName(flowRole),
		task.SettleFunction, d.functionName(settleRole),
	).Replace(string(compiled))
}

// build gives the same bytes for the same source, so that a deploy leaves unchanged code alone.
func (d *deployment) build(function role, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// The CDK CLI asks for no code when it only lists, bootstraps or destroys.
	if !*d.stack.BundlingRequired() {
		return os.WriteFile(filepath.Join(dir, "function"), []byte(function), 0o644)
	}
	if err := os.RemoveAll(filepath.Join(dir, "function")); err != nil {
		return err
	}
	main := mainPackages + string(function)
	if function == stepRole && d.props.StepPackage != "" {
		main = d.props.StepPackage
	}
	command := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-tags=lambda.norpc", "-ldflags=-s -w",
		"-o", filepath.Join(dir, "bootstrap"), main)
	command.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("build the %s function from %s: %w\n%s", function, main, err, output)
	}
	return nil
}
