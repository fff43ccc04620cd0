package cli

import (
	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/whatif"
)

const everyChannel = "only this channel (default: those of the config)"

func (a *app) policyCommand() *cobra.Command {
	var o options
	var all bool
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Show the settings in force, and what each common fault leads to",
		Long: `Show, for each agent and channel of the config, what each common fault leads to: the longest outage
that a reply survives, when a turn first asks a fallback, and which setting would change that.
Then the settings in force, and where each came from.`,
		Example: `  retrylint policy
  retrylint policy --openclaw 2026.7.1 --channel telegram --attempts 6
  retrylint policy --openclaw latest --channel anthropic --fallback openai/gpt-5.4 --max-retries 2`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			c, err := a.findConfig(&o)
			if err != nil {
				return err
			}
			survey, err := whatif.TakeSurvey(c, o.Inputs, all || o.format == "json")
			return present(a, o.format, survey, err, render.Survey)
		},
	}
	o.addConfig(cmd, true)
	o.addSubject(cmd, everyChannel)
	o.addFormat(cmd, "text", "json")
	cmd.Flags().BoolVar(&all, "all", false, "also show single sends and calls, and channels that the config lacks")
	return cmd
}
