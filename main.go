// Lookout is a desktop companion for Hermes Agent.
package main

import (
	"os"

	"lookout/app/cli"
)

func main() { os.Exit(cli.Main()) }
