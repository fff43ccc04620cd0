package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/tune"
	"github.com/retrylint/retrylint/internal/whatif"
)

func (a *app) tuneCommand() *cobra.Command {
	var o options
	var goal whatif.Goal
	var survive []string
	var write bool
	cmd := &cobra.Command{
		Use:   "tune --survive SCRIPT|DURATION",
		Short: "Find the mildest settings that get a message, a reply or a turn through",
		Long: "Find the settings closest to yours that deliver through each script, whatever the jitter. A duration\n" +
			"stands for every common kind of outage of that length. Where no setting helps, say why and exit 1.\n\n" + scriptHelp,
		Example: `  retrylint tune --channel discord --survive 503@20s
  retrylint tune --survive ECONNREFUSED@20s --survive 429@2m --max-requests 8 --write
  retrylint tune --openclaw 2026.7.1 --operation reply --survive 45s
  retrylint tune --openclaw latest --fallback-within 10s --write`,
		ValidArgsFunction: completeSteps,
		RunE: func(_ *cobra.Command, moreSteps []string) error {
			scripts, err := joinGoals(survive, moreSteps)
			switch {
			case err != nil:
				return err
			case len(scripts) == 0 && goal.FallbackWithinMs == 0:
				return errors.New("tune needs a goal, as in `retrylint tune --survive 503@20s`")
			case goal.FallbackWithinMs > 0 && o.Operation == "" && !o.Channel.IsChat():
				o.Operation = channel.Run
			}
			k, err := a.findCase(&o, nil)
			if err != nil {
				return err
			}
			if flags := k.Unwritable(); write && len(flags) > 0 {
				return fmt.Errorf("--write cannot write %s: change the config by hand, then tune it", human.List(flags))
			}
			stop := a.whileWorking(func(elapsed time.Duration) string { return fmt.Sprintf("Searching: %.0f s", elapsed.Seconds()) })
			tuning, err := tune.For(k, goal, scripts...)
			stop()
			err = present(a, o.format, tuning, err, render.Tuning)
			if err == nil && write && tuning.Proposal != nil {
				err = a.writeProposal(k, tuning.Proposal.Inputs(), &o)
			}
			if err == nil && !tuning.Met {
				return errFindings
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&survive, "survive", nil, "a `script` to get through, as in 503@20s, or the length of an outage, as in 45s; repeat it for more")
	completes(cmd, "survive", scriptSteps)
	limitFlag(cmd, "within", "deliver within this time: ms, or 60s", &goal.WithinMs)
	limitFlag(cmd, "fallback-within", "in a run, ask a fallback within this time (without --survive: in every common outage of the primary)", &goal.FallbackWithinMs)
	countFlag(cmd, "max-requests", "make at most this many requests", 1, math.MaxInt32, func(n uint64) { goal.MaxRequests = int(n) })
	cmd.Flags().BoolVar(&write, "write", false, "write the settings into the config or the agent's settings.json, keeping comments and layout")
	o.addConfig(cmd, true)
	o.addSubject(cmd, oneChannel)
	o.addRun(cmd)
	o.addFormat(cmd, "text", "json")
	return cmd
}

func limitFlag(cmd *cobra.Command, name, usage string, ms *int64) {
	checkedFlag(cmd, name, "duration", usage, func(text string) (err error) {
		*ms, err = human.ParseDelay(text)
		if err == nil && *ms == 0 {
			return errors.New("it must be above 0")
		}
		return err
	})
}

// joinGoals adds the arguments to the one --survive that they can belong to.
func joinGoals(survive, moreSteps []string) ([]string, error) {
	const mostGoals = 20
	switch {
	case len(survive) > mostGoals:
		return nil, fmt.Errorf("--survive is past the limit of %d goals", mostGoals)
	case len(moreSteps) > 0 && len(survive) > 1:
		return nil, fmt.Errorf("%s could belong to any --survive: put each script in quotes", safetext.Quoted(moreSteps[0]))
	case len(moreSteps) > 0:
		survive = []string{strings.Join(slices.Concat(survive, moreSteps), " ")}
	}
	scripts := make([]string, len(survive))
	for i, script := range survive {
		scripts[i] = strings.Join(strings.Fields(script), " ")
		if scripts[i] == "" {
			return nil, errors.New("--survive needs a goal, as in 503@20s or 45s")
		}
	}
	return scripts, nil
}

func (a *app) writeProposal(k *whatif.Case, proposal effective.Inputs, o *options) error {
	changes, err := effective.Changes(k.Config(), proposal)
	if err != nil {
		return err
	}
	write, err := check.Approve(k.Config(), changes, check.Options{Release: o.Release})
	if err != nil {
		return err
	}
	saved, err := write.Commit()
	fmt.Fprint(a.stderr, saved)
	if err != nil || o.format != "text" || len(changes) == 0 {
		return err
	}
	fmt.Fprintln(a.out)
	a.writeDiffs(changes)
	for _, change := range changes {
		fmt.Fprintf(a.out, "Wrote %s.\n", safetext.Escape(change.File.Name))
	}
	return nil
}
