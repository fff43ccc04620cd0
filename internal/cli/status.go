package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/status"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

func (a *app) statusCommand() *cobra.Command {
	var o options
	var since time.Time
	var all bool
	cmd := &cobra.Command{
		Use:        "status",
		Short:      "Say what is wrong with your bot, and what to do",
		SuggestFor: []string{"health", "doctor"},
		Long: `Say on one screen, worst first: whether OpenClaw will start with your config; what failed in the last day
of its log, and whether it still does; the weak points of every agent and channel, each with a proved remedy;
what an upgrade would refuse; and what could not be seen.

It writes nothing, and exits with 1 if the config is refused or a fault is still going on.
Plain "retrylint" runs it too.`,
		Example: `  retrylint
  retrylint status --all --since 3d
  retrylint status --format json`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, missing := discover(o.ambient()); missing != nil && o.configPath == "" {
				return fmt.Errorf("%w: name one with --config", missing)
			}
			c, err := a.openConfig(&o)
			if err != nil {
				return err
			}
			r, err := status.Of(c, status.Options{
				Release: o.Release, Since: since, Now: time.Now(),
				Flags: givenFlags(cmd, "config", "profile", "openclaw"),
			})
			again := slices.Concat([]string{"status", "--all"}, givenFlags(cmd, "config", "profile", "openclaw", "since"))
			view := render.StatusView{All: all, AllCommand: safetext.Command(again...)}
			if home, _ := os.UserHomeDir(); c.Name() != filepath.Join(home, ".openclaw", config.FileName) {
				view.ConfigName = c.Name()
			}
			err = present(a, o.format, r, err, view.Write)
			if err == nil && slices.ContainsFunc(r.Items, func(it item.Item) bool { return it.Severity == item.Error }) {
				return errFindings
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list everything, and not only what fits one screen")
	sinceFlag(cmd, &since)
	o.addConfig(cmd, true)
	o.addFormat(cmd, "text", "json", "markdown")
	return cmd
}

// givenFlags returns, as words of a command, those of the named flags that the user gave.
func givenFlags(cmd *cobra.Command, names ...string) (words []string) {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			words = append(words, "--"+name, flag.Value.String())
		}
	}
	return words
}
