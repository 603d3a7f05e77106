//go:build reprise_mains

package infra

// No build takes this file, but `go mod tidy` and `go mod vendor` read it. That is how a module
// that imports only the construct comes to record what the construct's `go build` needs.
import (
	_ "github.com/reprise/reprise/functions/cmd/api"
	_ "github.com/reprise/reprise/functions/cmd/flow"
	_ "github.com/reprise/reprise/functions/cmd/replay"
	_ "github.com/reprise/reprise/functions/cmd/schedule"
	_ "github.com/reprise/reprise/functions/cmd/settle"
	_ "github.com/reprise/reprise/functions/cmd/step"
)
