package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/tui"
)

func (a *app) exploreCommand() *cobra.Command {
	var o options
	var log string
	cmd := &cobra.Command{
		Use:        "explore [STEP...]",
		Short:      "Try settings and scripts in the terminal, with a live timeline",
		SuggestFor: []string{"tui", "ui"},
		Long: "Try settings and scripts in the terminal, with a live timeline. Press ? for the keys.\n" +
			"With no script it opens on your weakest point or, for a config with a retry block, on a send.\n" +
			"On leaving, it prints the command that reproduces the screen.\n\n" + scriptHelp,
		Example: `  retrylint explore
  retrylint explore --operation run 529:on=anthropic@10m
  retrylint explore --openclaw 2026.7.1 --channel discord 503@20s
  retrylint explore --log gateway.log`,
		ValidArgsFunction: completeSteps,
		RunE: func(cmd *cobra.Command, steps []string) error {
			in, _ := a.stdin.(*os.File)
			out, _ := a.stdout.(*os.File)
			switch {
			case !isTerminal(in) || !isTerminal(out) || o.configPath == standardInput || log == standardInput:
				return errors.New("explore needs a terminal; without one, use `retrylint simulate` or `retrylint explain`")
			case log != "" && len(steps) > 0:
				return errors.New("--log takes its scripts from the log, so it cannot go with one")
			}
			report, err := a.reportOn(&o, log)
			if err != nil {
				return err
			}
			k, err := a.findCase(&o, steps)
			if err != nil {
				return err
			}
			start := tui.Start{Case: k, Log: report}
			if len(steps) == 0 && log == "" && o.Channel == "" && o.Operation == "" && o.Account == "" && len(o.Settings.Chosen()) == 0 {
				start = start.AtWeakestPoint(o.Inputs)
			}
			return tui.Run(cmd.Context(), start, a.ink, a.stdin, a.stdout)
		},
	}
	o.addConfig(cmd, true)
	cmd.Flags().StringVar(&log, "log", "", "list the causes and incidents in this OpenClaw log `file`, to open one")
	o.addSubject(cmd, oneChannel)
	o.addRun(cmd)
	return cmd
}

// reportOn returns what a log shows, or nil if none is named.
func (a *app) reportOn(o *options, log string) (*explain.Report, error) {
	const mostListed = 200
	if log == "" {
		return nil, nil
	}
	report, err := a.explainLogs(o, []string{log}, explain.Options{Keep: mostListed})
	if err == nil && len(report.Causes) == 0 {
		return nil, fmt.Errorf("%s shows no failure; `retrylint explain` says what is never logged", log)
	}
	return report, err
}
