package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/openclaw/release"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and the newest OpenClaw that it knows",
		Example: "  retrylint version",
		Args:    cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		Run: func(*cobra.Command, []string) {
			fmt.Fprintf(a.out, "retrylint %s (%s, %s/%s); knows OpenClaw up to %s\n",
				version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, release.Newest().Version)
		},
	}
}

// version is what the Go toolchain stamped: a tag, a pseudo-version, or "(devel)".
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
