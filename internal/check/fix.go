package check

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Fixes is the write that fixes a config's findings.
type Fixes struct {
	Write
	Fixed int
	// Remarks say what was left unfixed and why, and what each unsafe fix does.
	Remarks []string

	gate gate
}

// Each fix that is left out costs a search, and a file with more than this many needs a person.
const mostLeftOut = 20

// Fix works out the write that fixes c's findings, less any fix that would add an error.
func Fix(c *config.Config, o Options, unsafe bool) (Fixes, error) {
	if _, err := o.Target(c); err != nil {
		return Fixes{}, err
	}
	f := fixer{config: c, options: o, unsafe: unsafe}
	var leftOut []lint.Finding
	var remarks []string
	for {
		repair, err := f.without(leftOut)
		if err != nil {
			return Fixes{}, err
		}
		if repair.Obstacle != nil {
			fault := lint.SyntaxFinding(repair.Obstacle)
			remarks = append(remarks, fmt.Sprintf("Nothing is fixed until the syntax error at %s is mended: %s.", config.Place(fault.Span),
				fault.Repair))
		}
		refusal := f.gate.refusal(repair.After)
		if refusal == nil {
			for _, fixed := range repair.Unsafe {
				remarks = append(remarks, "Unsafe fix for "+cmp.Or(safetext.Path(fixed.Path), fixed.Rule())+": "+fixed.Fix.Does+".")
			}
			return Fixes{Write{repair.Changes, repair.After}, repair.Fixed, append(remarks, f.doubts(repair)...), f.gate}, nil
		}
		// Leaving out all of them changes nothing, so some fix is the first with which the result is refused.
		first := sort.Search(len(f.fixable), func(i int) bool {
			repair, _ := f.without(slices.Concat(leftOut, f.fixable[i+1:]))
			why := f.gate.refusal(repair.After)
			if why != nil {
				refusal = why
			}
			return why != nil
		})
		if len(leftOut) == mostLeftOut || first == len(f.fixable) {
			return Fixes{}, fmt.Errorf("%s is unchanged: %w", c.Name(), refusal)
		}
		leftOut = append(leftOut, f.fixable[first])
		remarks = append(remarks, fmt.Sprintf("%s is not fixed, since %v.", config.Place(f.fixable[first].Span), refusal))
	}
}

// Outcome returns what the release makes of the config once it is fixed, with a line for each error that is left.
func (f Fixes) Outcome() string {
	if !f.gate.loaded {
		return ""
	}
	left := lint.Errors(f.After, f.gate.target, f.gate.options)
	if len(left) == 0 {
		return "With this change, " + f.gate.target.Name() + " accepts the config.\n"
	}
	const listed = 20
	text := "With this change, " + f.gate.target.Name() + " still finds " + human.Count(len(left), "error") + ":\n"
	for _, finding := range left[:min(len(left), listed)] {
		text += "  " + cmp.Or(safetext.Path(finding.Path), finding.Rule())
		if finding.Fix != nil && finding.Fix.Unsafe {
			text += " (--unsafe-fixes " + finding.Fix.Does + ")"
		}
		text += "\n"
	}
	if len(left) > listed {
		text += fmt.Sprintf("  and %d more\n", len(left)-listed)
	}
	return text
}

// fixer fixes one config, as often as it takes to find the fixes that must be left out.
type fixer struct {
	config  *config.Config
	options Options
	unsafe  bool

	// gate and fixable come from the config as it first loads, since a syntax error hides its stamp and its findings.
	gate    gate
	fixable []lint.Finding
}

// without applies the fixes of all findings but those that are left out.
func (f *fixer) without(leftOut []lint.Finding) (lint.Repair, error) {
	key := func(finding lint.Finding) string { return finding.Rule() + "\x00" + strings.Join(finding.Path, "\x00") }
	isLeftOut := map[string]bool{}
	for _, finding := range leftOut {
		isLeftOut[key(finding)] = true
	}
	return lint.ApplyFixes(f.config, f.unsafe, func(c *config.Config) []lint.Finding {
		if c.Root == nil {
			return lint.Check(c, release.Default(), f.options.Options) // every release reads JSON5 alike
		}
		isFirst := !f.gate.loaded
		if isFirst {
			f.gate, _ = newGate(c, f.options) // Fix has seen that the options name a release
		}
		findings := lint.Check(c, f.gate.target, f.options.Options)
		findings = slices.DeleteFunc(findings, func(finding lint.Finding) bool { return finding.Fix == nil || isLeftOut[key(finding)] })
		if isFirst {
			f.fixable = findings
		}
		return findings
	})
}

// doubts says so if the release was only assumed, and the fixes make a config that an older one accepts unfit for it.
func (f *fixer) doubts(repair lint.Repair) []string {
	if len(repair.Changes) == 0 || f.config.Root == nil || f.gate.target.Source != release.FromDefault {
		return nil
	}
	older, _ := newGate(f.config, Options{Release: keys.WithRetryBlock().Release})
	if len(older.before) > 0 || older.refusal(repair.After) == nil {
		return nil
	}
	return []string{"Your release is not known, so this is for " + f.gate.target.Name() + ". " + older.target.Name() +
		" accepts only the old text: if that is yours, keep it, and pass --openclaw."}
}
