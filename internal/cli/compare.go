package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/compare"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/render"
)

func (a *app) compareCommand() *cobra.Command {
	var o options
	var all bool
	to := release.Latest
	cmd := &cobra.Command{
		Use:        "compare [STEP...]",
		Short:      "Say whether another release starts with your config, and what changes there",
		SuggestFor: []string{"upgrade", "diff"},
		Long: `Say whether another release starts with your config, and which keys it drops or moves. Then show
what changes from your release (or --openclaw): with a script, its two timelines side by side;
without, what the common faults then do to a whole reply or turn, the worst change first.

It exits with 1 if that release will not start.

` + scriptHelp,
		Example: `  retrylint compare --to latest
  retrylint compare --to latest --format markdown > upgrade.md
  retrylint compare --openclaw documented --to 2026.7.1 429 503 ok`,
		ValidArgsFunction: completeSteps,
		RunE: func(_ *cobra.Command, steps []string) error {
			comparison, err := a.comparison(&o, to, steps, all || o.format == "json")
			if err := present(a, o.format, comparison, err, render.ComparisonView{All: all}.Write); err != nil || !comparison.Stops() {
				return err
			}
			return errFindings
		},
	}
	releaseFlag(cmd, "to", "the release to compare with", &to)
	o.addConfig(cmd, true)
	o.addSubject(cmd, "the channel (default: telegram for a script, else all)")
	o.addRun(cmd)
	o.addFormat(cmd, "text", "json", "markdown")
	cmd.Flags().BoolVar(&all, "all", false, "list every key and fault, on single sends and calls and on unused channels too")
	return cmd
}

func (a *app) comparison(o *options, to string, steps []string, everything bool) (*compare.Comparison, error) {
	if len(steps) > 0 {
		k, err := a.findCase(o, steps)
		if err != nil {
			return nil, err
		}
		return compare.Script(k, to)
	}
	if o.Operation != "" && o.Operation != channel.Reply && o.Operation != channel.Run {
		return nil, errors.New("without a script, --operation is reply or run")
	}
	c, err := a.findConfig(o)
	if err != nil {
		return nil, err
	}
	return compare.Faults(c, o.Inputs, to, everything)
}
