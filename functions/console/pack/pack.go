// Package pack joins the console's modules into one script, and its styles into one sheet. On AWS
// each request is an invocation, and a new account may have only ten at once. It runs at a deploy,
// so that no function carries the bundler.
package pack

import (
	"fmt"
	"path"
	"path/filepath"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/reprise/reprise/functions/console"
)

// Write puts the two files into a folder, for console.Config.Packed.
func Write(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPointsAdvanced: []esbuild.EntryPoint{{InputPath: "main.js", OutputPath: "main"}, {InputPath: "styles/all.css", OutputPath: "styles/all"}},
		Bundle:              true, Format: esbuild.FormatESModule, MinifyWhitespace: true,
		Outdir: filepath.Join(dir, console.Version()), Write: true, Plugins: []esbuild.Plugin{{Name: "embedded", Setup: readEmbedded}},
	})
	if len(result.Errors) > 0 {
		return fmt.Errorf("pack the console: %s", result.Errors[0].Text)
	}
	return nil
}

func readEmbedded(build esbuild.PluginBuild) {
	build.OnResolve(esbuild.OnResolveOptions{Filter: "."}, func(asked esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
		if asked.Kind == esbuild.ResolveCSSURLToken {
			return esbuild.OnResolveResult{Path: asked.Path, External: true}, nil
		}
		return esbuild.OnResolveResult{Path: path.Join(path.Dir(asked.Importer), asked.Path), Namespace: "console"}, nil
	})
	build.OnLoad(esbuild.OnLoadOptions{Filter: "."}, func(asked esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
		content, found := console.Files()[asked.Path]
		if !found {
			return esbuild.OnLoadResult{}, fmt.Errorf("there is no file %s", asked.Path)
		}
		return esbuild.OnLoadResult{Contents: new(string(content)), Loader: esbuild.LoaderDefault}, nil
	})
}
