// Package scaffold is `reprise init`: it writes a new project.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"text/template"

	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/functions/triggers"
	"github.com/reprise/reprise/statemachines/parse"
)

// Module is Reprise's module path.
const Module = "github.com/reprise/reprise"

// Schemas are the JSON Schemas for editors, by name.
var Schemas = map[string]func() []byte{
	"workflow": func() []byte { return parse.Schema(parse.Options{Actions: actions.All, Triggers: triggers.All}) },
	"platform": parse.PlatformSchema,
}

// The suffix .tmpl keeps Go and Git from taking the files for this module's own.
//
//go:embed all:template
var templates embed.FS

// Origin is where the new project's CDK app gets Reprise: at a Version, or else from a Checkout.
// With neither, `go mod tidy` picks the latest version.
type Origin struct{ Version, Checkout string }

// Checkout is the folder that this binary was built from, if it is still there.
func Checkout() string {
	_, source, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(source), "..", "..", "..")
	if _, err := os.Stat(filepath.Join(root, "go.mod")); err != nil || !filepath.IsAbs(root) {
		return ""
	}
	return root
}

// File is one file of a project. It is Kept if the folder had one of that name already.
type File struct {
	Path string
	Kept bool
	text []byte
}

// mayExist are the files that a repository often starts with, and that the project works without.
var mayExist = map[string]bool{"README.md": true, ".gitignore": true}

// Write makes a project in a folder, which may exist. It overwrites nothing: if a file that the
// project needs is there already, it writes none.
func Write(dir string, origin Origin) ([]File, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	files, err := render(filepath.Base(absolute), origin)
	if err != nil {
		return nil, err
	}
	var taken []string
	for i, file := range files {
		switch _, err := os.Lstat(filepath.Join(dir, file.Path)); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, fmt.Errorf("cannot make a project in %s: %w", dir, err)
		case mayExist[file.Path]:
			files[i].Kept = true
		default:
			taken = append(taken, file.Path)
		}
	}
	if len(taken) > 0 {
		return nil, fmt.Errorf("%s already has %s, so nothing was written: choose another folder", dir, strings.Join(taken, ", "))
	}
	for _, file := range files {
		if !file.Kept {
			if err := create(filepath.Join(dir, file.Path), file.text); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func create(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

func render(folder string, origin Origin) (files []File, err error) {
	values := struct {
		Origin
		Name, Module string
	}{origin, nameOf(folder), Module}
	err = fs.WalkDir(templates, "template", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		// The usual delimiters are those of a workflow's expressions.
		page, err := template.New(entry.Name()).Delims("<<", ">>").ParseFS(templates, path)
		if err != nil {
			return err
		}
		var text bytes.Buffer
		err = page.Execute(&text, values)
		files = append(files, File{Path: strings.TrimSuffix(strings.TrimPrefix(path, "template/"), ".tmpl"), text: text.Bytes()})
		return err
	})
	for _, name := range slices.Sorted(maps.Keys(Schemas)) {
		files = append(files, File{Path: "schemas/" + name + ".json", text: Schemas[name]()})
	}
	return files, err
}

// nameOf makes of a folder's name one that both a CloudFormation stack and a Go module can have.
func nameOf(folder string) string {
	const longest = 40
	name := strings.Join(regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(folder), -1), "-")
	name = strings.TrimRight(name[:min(len(name), longest)], "-")
	if name == "" || name[0] < 'a' {
		name = strings.TrimSuffix("workflows-"+name, "-")
	}
	return name
}
