// Retrylint checks the retry settings of an OpenClaw config, and shows what
// they do when requests fail. Run it with --help, or see the README.
package main

import (
	"os"
	"runtime/debug"

	"github.com/retrylint/retrylint/internal/cli"
	"github.com/retrylint/retrylint/internal/termguard"
)

func main() {
	termguard.Restore()
	// Most runs then end before the first collection.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
