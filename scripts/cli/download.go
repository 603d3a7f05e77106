package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/scripts/internal/client"
)

func (a *app) download() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use: "download ID [STEP]", Short: "Save the file in the output of a run or a step, byte for byte", Args: asUsed,
		Long:    "Saves the file in the output of a run or a step, byte for byte. A file's $file route may stand in place of ID.",
		Example: "  reprise download $ID --out invoice.pdf\n  reprise download $ID fetch --out - | sha256sum",
	}
	server := a.calling(command, func(s *session) error {
		if out == "" || out == "-" && s.asJSON {
			return usage("--out must name the file to write, or without --json be - for stdout")
		}
		file, err := s.chosenFile()
		if err != nil {
			return err
		}
		data, err := s.API.Download(s.ctx, file)
		if err != nil {
			return err
		}
		if out == "-" {
			_, err = s.stdout.Write(data)
			return err
		}
		if err := createFile(out, data); err != nil {
			return err
		}
		file.Bytes = int64(len(data))
		return s.answer(file.Shown(), func() { s.say("Saved %s: %s of %s.", out, humanize.IBytes(uint64(len(data))), file.Type) })
	})
	command.ValidArgsFunction = server.complete(runIDs(""))
	command.Flags().StringVarP(&out, "out", "o", "", "the `FILE` to write, which must not exist; - for stdout")
	return command
}

// chosenFile is the one file that the arguments lead to.
func (s *session) chosenFile() (client.File, error) {
	if file, isRoute := client.FileAt(s.args[0]); isRoute {
		return file, nil
	}
	owner, output, err := s.chosenOutput()
	if err == nil {
		err = s.whole(&output)
	}
	if err != nil {
		return client.File{}, err
	}
	switch files := client.FilesIn(output); len(files) {
	case 0:
		return client.File{}, fmt.Errorf("the output of %s holds no file: name a step whose output does", owner)
	case 1:
		return files[0], nil
	default:
		return client.File{}, fmt.Errorf("the output of %s holds %d files: give the $file route of one, as `reprise show` prints it", owner, len(files))
	}
}

func (s *session) chosenOutput() (owner string, output json.RawMessage, err error) {
	if len(s.args) > 1 {
		step, err := s.API.Step(s.ctx, s.args[0], s.args[1])
		if err != nil {
			return "", nil, err
		}
		return "step " + step.Path, step.Output, nil
	}
	run, err := s.API.Run(s.ctx, s.args[0])
	if err != nil {
		return "", nil, err
	}
	return "run " + run.ID, run.Output, nil
}

// createFile never overwrites, and leaves no file that is cut short.
func createFile(name string, data []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already: remove it, or name another file with --out", name)
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
