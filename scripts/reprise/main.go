// Reprise runs, checks and inspects workflows. See `reprise --help`.
package main

import "github.com/reprise/reprise/scripts/cli"

func main() { cli.Main() }
