package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

const oneChannel = "where the requests go (default: telegram, or for a model's operation the config's provider)"

// The limits on --runs, and on it times the most requests of one run.
const (
	mostRuns            = 100_000_000
	mostSampledRequests = 1_000_000_000
)

func (a *app) simulateCommand() *cobra.Command {
	var o options
	var runs int
	cmd := &cobra.Command{
		Use:   "simulate STEP...",
		Short: "Replay a script of failures, and print the timeline",
		Long:  "Replay a script of failures through your retry settings, and print the timeline.\n\n" + scriptHelp,
		Example: `  retrylint simulate 429 503 ok
  retrylint simulate --openclaw 2026.7.1 --channel discord --attempts 7 503@20s
  retrylint simulate --openclaw latest --operation reply ECONNREFUSED@3m
  retrylint simulate --openclaw latest --operation run --fallback openai/gpt-5.4 529:on=anthropic@10m
  retrylint simulate --runs 10000 --attempts 6 ECONNREFUSED@12s
  retrylint simulate --channel openai --format svg 500 429:retry-after=90 > timeline.svg`,
		ValidArgsFunction: completeSteps,
		RunE: func(cmd *cobra.Command, steps []string) error {
			switch {
			case len(steps) == 0:
				return errors.New("simulate needs a script, as in `retrylint simulate 429 503 ok`; --help lists the steps")
			case runs > 0 && o.Draw != nil:
				return errors.New("--runs samples seeds, so it cannot go with --draw")
			}
			k, err := a.findCase(&o, steps)
			if err != nil {
				return err
			}
			s, err := k.Simulate()
			if err == nil && runs > 0 {
				s.Sample, err = a.sample(cmd.Context(), k, runs, max(s.Bounds.MaxRequests, len(s.Joined().Requests)))
			}
			if err != nil {
				return err
			}
			s.Elsewhere = k.Elsewhere()
			if o.format == "svg" {
				render.TimelineSVG(a.out, "", s)
				return nil
			}
			return present(a, o.format, s, nil, render.Timeline)
		},
	}
	o.addConfig(cmd, true)
	o.addSubject(cmd, oneChannel)
	o.addRun(cmd)
	countFlag(cmd, "runs", "also sample this many seeds, and show the distribution", 1, mostRuns, func(n uint64) { runs = int(n) })
	o.addFormat(cmd, "text", "json", "markdown", "svg")
	return cmd
}

func (a *app) sample(ctx context.Context, k *whatif.Case, runs, requestsEach int) (*sim.Sample, error) {
	requests := int64(runs) * int64(requestsEach)
	if requests > mostSampledRequests {
		return nil, fmt.Errorf("--runs times the %d requests of a run is past the limit of %s: ask for at most %s runs",
			requestsEach, human.Thousands(mostSampledRequests), human.Thousands(uint64(mostSampledRequests/requestsEach)))
	}
	// A sample cannot say how far it has got, so the time of a small one stands in.
	const pilotRequests = 200_000
	var expected time.Duration
	if a.showsProgress() && requests > 10*pilotRequests {
		pilotRuns, start := max(1, pilotRequests/requestsEach), time.Now()
		if _, err := k.Simulator.Sample(ctx, k.Inputs().Seed, pilotRuns); err != nil {
			return nil, err
		}
		expected = time.Since(start) * time.Duration(runs/pilotRuns)
	}
	defer a.whileWorking(func(elapsed time.Duration) string {
		return fmt.Sprintf("Sampling %s runs: %.0f s of about %.0f s", human.Thousands(uint64(runs)), elapsed.Seconds(),
			max(expected, elapsed).Seconds())
	})()
	return k.Simulator.Sample(ctx, k.Inputs().Seed, runs)
}
