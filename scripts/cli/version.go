package cli

import (
	"cmp"
	"runtime/debug"

	"github.com/reprise/reprise/scripts/internal/scaffold"
)

// stampedVersion is set by scripts/release.
var stampedVersion string

// published is the version by which Go can fetch this code, and empty for a build from a checkout.
func published() string {
	info, found := debug.ReadBuildInfo()
	if stampedVersion != "" || !found {
		return stampedVersion
	}
	// A binary with nodes of its own has Reprise as a dependency. Only what was fetched has a sum.
	for _, module := range append(info.Deps, &info.Main) {
		if module.Path == scaffold.Module && module.Sum != "" && module.Replace == nil {
			return module.Version
		}
	}
	return ""
}

func version() string { return cmp.Or(published(), "(devel)") }
