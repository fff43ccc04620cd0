// Package lint judges a loaded config by named rules, and applies their fixes.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
)

// Options say what to check.
type Options struct {
	// Disabled names rules to switch off.
	Disabled []string
	// IgnoreDirectives keeps the findings that a comment switches off.
	IgnoreDirectives bool
	// RetryOnly leaves out the findings that do not bear on retries, timeouts or fallbacks.
	RetryOnly bool
	// Table, if set, stands in for the target's own.
	Table *keys.Table
}

// Result is what a check found.
type Result struct {
	// Findings are in file order, less those of the rules that are switched off.
	Findings []Finding
	// OtherErrors counts the errors that [Options.RetryOnly] left out.
	OtherErrors int
	// Table is the one that the config was held to.
	Table *keys.Table

	config   *config.Config
	all      []Finding // before the filter
	faults   []fault
	isTooOld bool // the target is older than any table of keys
}

// Run checks every key of a config.
func Run(c *config.Config, target release.Target, o Options) Result {
	return newPass(c, target, o).run(rules())
}

// Check returns the findings of [Run].
func Check(c *config.Config, target release.Target, o Options) []Finding {
	return Run(c, target, o).Findings
}

func (p *pass) run(rules []rule) Result {
	for _, p.rule = range rules {
		if p.rule.check != nil && (p.rule.scope == loading) == (p.Root == nil) && !slices.Contains(p.options.Disabled, p.rule.name) {
			p.rule.check(p)
		}
	}
	findings := slices.DeleteFunc(p.findings, func(f Finding) bool {
		return slices.Contains(p.options.Disabled, f.Rule()) || !p.options.IgnoreDirectives && p.directives.silences(f)
	})
	withholdPartialFixes(p.Config, findings)
	Sort(findings, p.Files)
	// A file that is included twice would be reported twice.
	findings = slices.CompactFunc(findings, func(a, b Finding) bool { return a.Span == b.Span && a.Rule() == b.Rule() && a.Text == b.Text })

	r := Result{Table: p.table, config: p.Config, all: findings, faults: p.faults, isTooOld: p.predatesTables()}
	if !p.options.RetryOnly {
		r.Findings = findings
		return r
	}
	for _, f := range findings {
		if f.aboutRetries || slices.ContainsFunc(rules, func(r rule) bool { return r.name == f.Rule() && r.scope != anyKey }) {
			r.Findings = append(r.Findings, f)
		} else if f.Severity == Error {
			r.OtherErrors++
		}
	}
	return r
}

// Sort puts findings in the order of files, and of their places in them.
func Sort(findings []Finding, files []*syntax.File) {
	order := map[*syntax.File]int{}
	for i, f := range files {
		order[f] = i - len(files) // any other file, a .env for one, comes last
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(order[a.Span.File]-order[b.Span.File], a.Span.Start-b.Span.Start)
	})
}

// PolicyWarnings returns the warnings that a block with these settings would get.
func PolicyWarnings(chat channel.ID, p retry.Policy, target release.Target) []Finding {
	text := fmt.Sprintf("{ channels: { %s: { %s } } }", chat, config.FormatBlock(p))
	c, _ := config.Loader{}.Load(&syntax.File{Text: text})
	// Whether replies go around the block depends on the rest of the config.
	isOfPolicy := func(f Finding) bool { return f.Severity == Warning && f.Rule() != ruleRepliesSkipBlock }
	return slices.DeleteFunc(Check(c, target, Options{RetryOnly: true}), func(f Finding) bool { return !isOfPolicy(f) })
}

// Errors returns only the findings for which the target refuses the config.
func Errors(c *config.Config, target release.Target, o Options) []Finding {
	refusing := slices.DeleteFunc(rules(), func(r rule) bool { return r.severity != Error })
	return slices.DeleteFunc(newPass(c, target, o).run(refusing).Findings, func(f Finding) bool { return f.Severity != Error })
}

// Blockers returns the errors in the retry settings of a config that cannot be simulated. One whose only such
// errors are retired settings, or sections that the release does not have, can be, with the built-in timings.
func Blockers(c *config.Config, target release.Target) []Finding {
	findings := Errors(c, target, Options{RetryOnly: true})
	blocks := func(f Finding) bool {
		return f.Rule() != ruleRetiredBlock && f.Rule() != ruleRetiredSetting && (f.Rule() != ruleUnknownKey || isInBlock(f.Path))
	}
	if slices.ContainsFunc(findings, blocks) {
		return findings
	}
	return nil
}
