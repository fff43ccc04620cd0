package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retrylint/retrylint/internal/expect"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/output/report"
)

// testRun gathers the results of several files.
type testRun struct {
	Tests []expect.Verdict `json:"tests"`
	// Findings are slips in the files, and errors in their configs.
	Findings []report.Finding `json:"findings"`
}

func (a *app) testCommand() *cobra.Command {
	var o options
	var strict bool
	cmd := &cobra.Command{
		Use:   "test FILE...",
		Short: "Check your stated expectations against your config",
		Long: `Check a JSON5 file of expectations. Each must hold however the timing falls. The environment and .env
files are ignored, so that everyone gets the same result. A test that tests nothing gets a warning.

  {
    version: 1,
    config: "openclaw.json",     // from this file; a test may name its own
    openclaw: "2026.7.1",        // likewise; by default the config's release
    tests: [{
      name: "a message survives a 20 s outage",
      channel: "discord",        // also account and operation
      script: "503@20s",
      expect: { outcome: "delivered", within: "60s", maxRequests: 8 },
    }, {                         // expect also takes noDuplicates
      name: "the fallback answers within 90 s",
      operation: "run",          // a whole turn; "reply" is a whole reply
      script: "529:on=anthropic@10m",
      expect: { answeredBy: "openai/gpt-4.1", within: "90s" },
    }],
  }`,
		Example: `  retrylint test retry.test.json5
  retrylint test --openclaw latest retry.test.json5     # would they hold after an upgrade?
  retrylint schema expectations > expectations.schema.json`,
		RunE: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("test needs a file of expectations; --help shows one")
			}
			run := testRun{Tests: []expect.Verdict{}, Findings: []report.Finding{}}
			for _, path := range paths {
				if err := a.testFile(&run, path, o.Release); err != nil {
					a.complain(err)
				}
			}
			err := present(a, o.format, run, nil, func(p page.Page, run testRun) {
				report.Findings(a.out, run.Findings, a.ink)
				if len(run.Tests) > 0 {
					render.Verdicts(p, run.Tests)
				}
			})
			fails := func(v expect.Verdict) bool { return !v.Passed || strict && len(v.Warnings) > 0 }
			if err == nil && (len(run.Findings) > 0 || slices.ContainsFunc(run.Tests, fails)) {
				return errFindings
			}
			return err
		},
	}
	releaseFlag(cmd, "openclaw", "check against this release, whatever the file says", &o.Release)
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 on a warning too")
	o.addFormat(cmd, "text", "json")
	return cmd
}

func (a *app) testFile(run *testRun, path, onRelease string) error {
	f, err := a.read(path)
	if err != nil {
		return err
	}
	suite, err := expect.LoadSuite(f, onRelease)
	if err != nil {
		return err
	}
	run.Findings = append(run.Findings, suiteFindings(suite)...)
	if len(suite.Slips) > 0 {
		return notExpectations(f)
	}
	for _, t := range suite.Tests {
		verdict, err := t.Check()
		if err != nil {
			a.complain(err)
			continue
		}
		run.Tests = append(run.Tests, verdict)
	}
	return nil
}

func suiteFindings(suite expect.Suite) []report.Finding {
	return append(report.Locate(suite.Slips, report.ExpectationExcerpts), report.Locate(suite.Refusals, report.ConfigExcerpts)...)
}

func notExpectations(f *syntax.File) error {
	return fmt.Errorf("%s is not a valid file of expectations, so none of its tests ran", f.Name)
}
