// Package examples is a project of workflows to copy from. It deploys as it is, and
// `reprise demo` runs it.
package examples

import "embed"

// FS holds the project's files, at its top level.
//
//go:embed *.yaml
var FS embed.FS
