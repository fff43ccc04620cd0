package cli

import (
	"cmp"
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
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/output/page"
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
	var write, allAgents bool
	cmd := &cobra.Command{
		Use:   "tune --survive SCRIPT|DURATION",
		Short: "Find the mildest settings that get a message, a reply or a turn through",
		Long: "Find the settings closest to yours that always get through each script. A duration\n" +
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
			case allAgents && (o.Channel != "" || o.Agent != "" || cmp.Or(o.Operation, channel.Run) != channel.Run):
				return errors.New("--all-agents tunes whole turns, so it cannot go with --channel, --agent or another operation")
			case allAgents || goal.FallbackWithinMs > 0 && o.Operation == "" && !o.Channel.IsChat():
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
			tunings, err := tuneAll(k, &o, allAgents, goal, scripts)
			stop()
			if err != nil {
				return err
			}
			return a.reportTunings(k.Config(), tunings, &o, allAgents, write)
		},
	}
	cmd.Flags().StringArrayVar(&survive, "survive", nil, "a `script` to get through, or the length of an outage; repeat it for more")
	completes(cmd, "survive", scriptSteps)
	cmd.Flags().BoolVar(&allAgents, "all-agents", false, "tune the whole turn of every agent")
	limitFlag(cmd, "within", "deliver within this time: ms, or 60s", &goal.WithinMs)
	limitFlag(cmd, "fallback-within", "ask a fallback within this time when the primary fails", &goal.FallbackWithinMs)
	countFlag(cmd, "max-requests", "make at most this many requests", 1, math.MaxInt32, func(n uint64) { goal.MaxRequests = int(n) })
	cmd.Flags().BoolVar(&write, "write", false, "write the settings into their files, keeping comments and layout")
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

func tuneAll(k *whatif.Case, o *options, allAgents bool, goal whatif.Goal, scripts []string) ([]*tune.Tuning, error) {
	if allAgents {
		return tune.ForAgents(k.Config(), o.Inputs, goal, scripts...)
	}
	tuning, err := tune.For(k, goal, scripts...)
	return []*tune.Tuning{tuning}, err
}

// reportTunings shows the tunings and, if asked, writes what they propose.
func (a *app) reportTunings(c *config.Config, tunings []*tune.Tuning, o *options, allAgents, write bool) error {
	met := !slices.ContainsFunc(tunings, func(t *tune.Tuning) bool { return !t.Met })
	var result any = tunings[0]
	if allAgents {
		result = map[string]any{"met": met, "tunings": tunings}
	}
	err := present(a, o.format, result, nil, func(p page.Page, _ any) { render.Tunings(p, tunings, write) })
	if err == nil && write {
		err = a.writeProposals(c, tunings, o)
	}
	if err == nil && !met {
		return errFindings
	}
	return err
}

// writeProposals writes all that was proposed, or nothing. It then says what is left to do by hand.
func (a *app) writeProposals(c *config.Config, tunings []*tune.Tuning, o *options) error {
	var proposed []effective.Inputs
	for _, t := range tunings {
		proposed = append(proposed, t.Proposed()...)
	}
	changes, err := effective.Changes(c, proposed...)
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	write, err := check.Approve(c, changes, check.Options{Release: o.Release})
	if err != nil {
		return err
	}
	saved, err := write.Commit()
	fmt.Fprint(a.stderr, saved)
	if err != nil || o.format != "text" {
		return err
	}
	fmt.Fprintln(a.out)
	a.writeDiffs(changes)
	render.Written(page.Terminal(a.out, a.ink), changes, tunings)
	return nil
}
