package cli

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/retrylint/retrylint/internal/check"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/output/report"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

type checkOptions struct {
	options
	fix, diff, unsafe, strict bool
	whole                     bool
	schemaPath                string
	table                     *keys.Table
	affected                  bool
	stdinName                 string
	disabled                  []string
	alone                     bool // there is one file, and room to show its settings
}

func (a *app) checkCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:        "check [FILE...]",
		Short:      "Say whether OpenClaw starts with a config, and what is wrong with it",
		SuggestFor: []string{"lint", "validate"},
		Long: `Check every key of configs against an OpenClaw release. With no FILE, check the
one that OpenClaw would load; - is standard input. A FILE that a config beside
or above it includes stands for that config.

An error means that the release refuses the file. A warning means that it may
not start, or does not do what was evidently meant.`,
		Example: `  retrylint check
  retrylint check --openclaw latest deploy/openclaw.json
  retrylint check --diff            # what --fix would change
  retrylint check --whole=false     # only the retry settings
  retrylint check --strict --format github openclaw.json`,
		RunE: func(_ *cobra.Command, paths []string) error { return a.check(&o, paths) },
	}
	o.addConfig(cmd, true)
	cmd.Flags().BoolVar(&o.noConfig, "no-config", false, "check only the files named, and look for no other")
	cmd.Flags().BoolVar(&o.whole, "whole", true, "report on every key; if false, only on retries, timeouts and fallbacks")
	cmd.Flags().StringVar(&o.schemaPath, "schema", "", "take the keys from this `file` of what \"openclaw config schema\" prints")
	cmd.Flags().BoolVar(&o.affected, "affected", false, "pass over each FILE that is neither a config nor included by one, as a hook needs")
	cmd.Flags().StringVar(&o.stdinName, "stdin-filename", "", "read standard input as the unsaved text of this `file`")
	o.addFormat(cmd, "text", "json", "github", "sarif")
	cmd.Flags().BoolVar(&o.strict, "strict", false, "exit 1 on warnings too")
	cmd.Flags().BoolVar(&o.fix, "fix", false, "apply the safe fixes, keeping comments and layout")
	cmd.Flags().BoolVar(&o.diff, "diff", false, "show what --fix would change, and write nothing")
	cmd.Flags().BoolVar(&o.unsafe, "unsafe-fixes", false, "also apply fixes that guess, drop tuning, or change what a loadable config does")
	cmd.Flags().StringSliceVar(&o.disabled, "disable", nil, "switch off these `rules` (see retrylint rules)")
	completes(cmd, "disable", lint.Names)
	return cmd
}

func (o *checkOptions) validate(paths []string) error {
	for _, name := range o.disabled {
		if err := lint.CanDisable(name); err != nil {
			return err
		}
	}
	stdin := slices.Index(paths, standardInput)
	switch {
	case o.noConfig && len(paths) == 0:
		return errors.New("with --no-config there is nothing to check: name a file")
	case o.noConfig && o.affected:
		return errors.New("--affected looks for configs, so it cannot go with --no-config")
	case o.stdinName != "" && stdin < 0:
		return errors.New("--stdin-filename names standard input: add - to the files")
	case o.unsafe && !o.fix && !o.diff:
		return errors.New("--unsafe-fixes goes with --fix or --diff")
	case o.diff && o.format != "text":
		return errors.New("--diff prints a diff, so it takes no --format")
	case stdin >= 0 && o.fix && !o.diff:
		return errors.New("--fix needs a file, as printing a fixed config would print its tokens: use --diff")
	case stdin >= 0 && slices.Contains(paths[stdin+1:], standardInput):
		return errors.New("standard input can be read only once")
	}
	return nil
}

func (o *checkOptions) excerpts() report.Excerpts {
	if o.format != "text" {
		return report.NoExcerpts
	}
	return report.ConfigExcerpts
}

// checkResult is what came of one file.
type checkResult struct {
	report.File
	changes []edit.Change
	remarks []string
	closing string // where the old text was saved, or how a diff would leave the config
	err     error
}

func (a *app) check(o *checkOptions, paths []string) error {
	if o.configPath != "" {
		paths = append([]string{o.configPath}, paths...)
	}
	if o.stdinName != "" && len(paths) == 0 {
		paths = []string{standardInput}
	}
	if err := o.validate(paths); err != nil {
		return err
	}
	loader, paths, err := a.filesToCheck(o, paths)
	if err != nil {
		return err
	}
	if o.schemaPath != "" {
		if o.table, err = wholeschema.ReadSchema(o.schemaPath); err != nil {
			return err
		}
	}
	o.alone = len(paths) == 1 && o.format == "text"

	if len(paths) == 1 { // starting a goroutine, and growing its stack, would show in so short a run
		return a.presentChecks(o, []checkResult{a.fixAndCheck(o, loader, paths[0])})
	}
	results := make([]checkResult, len(paths))
	var pool errgroup.Group
	pool.SetLimit(runtime.GOMAXPROCS(0))
	if o.fix {
		pool.SetLimit(1) // two configs may include the same file
	}
	for i, path := range paths {
		pool.Go(func() error {
			results[i] = a.fixAndCheck(o, loader, path)
			return nil // a file that cannot be read hides no other
		})
	}
	_ = pool.Wait()
	return a.presentChecks(o, results)
}

func (a *app) presentChecks(o *checkOptions, results []checkResult) error {
	var files []report.File
	var changes []edit.Change
	for _, r := range results {
		if r.err != nil {
			a.complain(r.err)
		}
		if r.Name != "" {
			files, changes = append(files, r.File), append(changes, r.changes...)
		}
	}
	isMasked := o.format == "text" && a.writeDiffs(changes)
	_ = a.out.Flush() // what follows is about the diff; the last Flush reports a failure
	if isMasked && o.diff {
		fmt.Fprintln(a.stderr, report.MaskedNotice)
	}
	for _, r := range results {
		for _, remark := range r.remarks {
			fmt.Fprintln(a.stderr, remark)
		}
		fmt.Fprint(a.stderr, r.closing)
	}
	if o.diff {
		if len(changes) == 0 && len(files) > 0 {
			how := " safely"
			if o.unsafe {
				how = ""
			}
			fmt.Fprintf(a.stderr, "There is nothing to fix%s; run without --diff to see the findings.\n", how)
		}
	} else if err := a.writeReport(files, o.format); err != nil {
		return err
	}
	if report.Count(files, lint.Error) > 0 || o.strict && report.Count(files, lint.Warning) > 0 {
		return errFindings
	}
	return nil
}

// fixAndCheck makes or plans one file's fixes, if any are asked for, and checks the file as it then is.
func (a *app) fixAndCheck(o *checkOptions, loader config.Loader, path string) (r checkResult) {
	c, err := a.load(loader, path)
	if err != nil {
		return checkResult{err: err}
	}
	if o.fix || o.diff {
		c = r.fix(c, o)
	}
	checked, err := check.Config(c, o.how())
	if err != nil {
		return checkResult{err: err}
	}
	r.File = report.NewFile(checked, r.Fixed, o.excerpts())
	const fewBlocks = 8
	if o.alone && !lint.Has(checked.Findings, lint.Error) && len(c.Blocks()) <= fewBlocks {
		summary, _ := whatif.Summarise(c, checked.Target.Version)
		r.InForce = render.InForce(summary)
	}
	return r
}

// fix notes in r what fixing c changes, writes that unless only a diff is wanted, and returns the config that is then on disk.
func (r *checkResult) fix(c *config.Config, o *checkOptions) *config.Config {
	fixes, err := check.Fix(c, o.how(), o.unsafe)
	if err == nil && !o.diff {
		r.closing, err = fixes.Commit()
	}
	if r.remarks, r.err = fixes.Remarks, err; err != nil {
		return c
	}
	if r.changes = fixes.Changes; o.diff {
		if len(r.changes) > 0 {
			r.closing = fixes.Outcome()
		}
		return c
	}
	r.Fixed = fixes.Fixed
	return fixes.After
}

func (o *checkOptions) how() check.Options {
	return check.Options{Release: o.Release, Options: lint.Options{Disabled: o.disabled, RetryOnly: !o.whole, Table: o.table}}
}
