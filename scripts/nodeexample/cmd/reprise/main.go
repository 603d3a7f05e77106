// The reprise command, with this project's nodes.
package main

import (
	"github.com/reprise/reprise/scripts/cli"
	"github.com/reprise/reprise/scripts/nodeexample/nodes"
)

func main() { cli.Main(nodes.All...) }
