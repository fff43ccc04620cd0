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
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/retry"
)

// Rule is a check and its documentation. The texts are Markdown.
type Rule struct {
	Name     string
	Severity Severity
	What     string
	Why      string
	// Example is a config that breaks the rule on ExampleOn, by default the documented policy.
	Example, ExampleOn string
	// ExampleSettings is the agent's settings.json, if the example needs one.
	ExampleSettings string
	Repair          string

	// check is nil for a rule whose findings all come from [pass.validate].
	check func(*pass)
}

func (r *Rule) isAboutLoading() bool { return r == &ruleSyntax || r == &ruleInclude }

// Rules returns every rule: errors, then warnings, then notes.
func Rules() []*Rule {
	rules := slices.Concat(retryRules(), otherRules())
	slices.SortStableFunc(rules, func(a, b *Rule) int { return a.Severity.Rank() - b.Severity.Rank() })
	return rules
}

// retryRules returns the rules whose every finding bears on retries or fallbacks.
func retryRules() []*Rule {
	return []*Rule{
		&ruleSyntax, &ruleInclude, &ruleUnsupportedChannel, &ruleMisplacedRetry, &ruleRetiredBlock, &ruleRetiredSetting, &ruleInvalidCap,
		&ruleDuplicateKey, &ruleMinAboveMax, &ruleZeroMaxDelay, &ruleNoWait, &ruleDelayInSeconds, &ruleTimerLimit, &ruleSingleAttempt,
		&ruleSlowSend, &ruleHintCutShort, &ruleAccountDropsTuning, &ruleUnreadBlock, &ruleRepliesSkipBlock, &ruleUnreadableCap,
		&ruleUnusedCap, &ruleBadDirective, &ruleAgentDropsFallbacks, &ruleRepeatedFallback, &ruleFallbackSharesKey, &ruleIgnoredSetting,
		&ruleRestatesDefaults, &ruleUpgradeRemovesBlock, &ruleFragment,
	}
}

// otherRules returns the rules that can be about any key.
func otherRules() []*Rule {
	return []*Rule{
		&ruleWrongType, &ruleOutOfRange, &ruleUnknownKey, &ruleBadChoice, &ruleMissingKey, &ruleUnknownChannel, &ruleAgentRoster,
		&ruleUnknownAgent, &ruleTailscaleBind, &ruleConflictingKeys, &ruleBadForm, &ruleStartBlocked, &ruleStaleStamp,
		&ruleNeedsPlugin, &ruleDMPolicy, &ruleUnsetVariable,
	}
}

// Names returns the name of every rule.
func Names() []string {
	var names []string
	for _, r := range Rules() {
		names = append(names, r.Name)
	}
	return names
}

// Lookup returns the rule of that name.
func Lookup(name string) (*Rule, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return Rules()[i], nil
	}
	if meant, ok := suggest.Closest(name, Names()); ok {
		return nil, fmt.Errorf("there is no rule %s: did you mean %s?", safetext.Quoted(name), meant)
	}
	return nil, fmt.Errorf("there is no rule %s: `retrylint rules` lists them", safetext.Quoted(name))
}

// CanDisable returns an error unless name is a rule that may be switched off.
func CanDisable(name string) error {
	r, err := Lookup(name)
	if r.isAboutLoading() {
		return fmt.Errorf("%s cannot be switched off: a file that does not load cannot be checked", name)
	}
	return err
}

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

	config *config.Config
	all    []Finding // before the filter
	faults []fault
}

// Run checks every key of a config.
func Run(c *config.Config, target release.Target, o Options) Result {
	return newPass(c, target, o).run(Rules())
}

// Check returns the findings of [Run].
func Check(c *config.Config, target release.Target, o Options) []Finding {
	return Run(c, target, o).Findings
}

func (p *pass) run(rules []*Rule) Result {
	for _, rule := range rules {
		// A config that does not load has nothing else to judge.
		if rule.check != nil && rule.isAboutLoading() == (p.Root == nil) && !slices.Contains(p.options.Disabled, rule.Name) {
			p.rule = rule
			rule.check(p)
		}
	}
	findings := slices.DeleteFunc(p.findings, func(f Finding) bool {
		return slices.Contains(p.options.Disabled, f.Rule()) || !p.options.IgnoreDirectives && p.directives.silences(f)
	})
	withholdPartialFixes(p.Config, findings)
	Sort(findings, p.Files)
	// A file that is included twice would be reported twice.
	findings = slices.CompactFunc(findings, func(a, b Finding) bool { return a.Span == b.Span && a.Rule() == b.Rule() && a.Text == b.Text })

	r := Result{Table: p.table, config: p.Config, all: findings, faults: p.faults}
	if !p.options.RetryOnly {
		r.Findings = findings
		return r
	}
	kept := retryRules()
	for _, f := range findings {
		if f.aboutRetries || slices.ContainsFunc(kept, func(r *Rule) bool { return r.Name == f.Rule() }) {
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
	isOfPolicy := func(f Finding) bool { return f.Severity == Warning && f.Rule() != ruleRepliesSkipBlock.Name }
	return slices.DeleteFunc(Check(c, target, Options{RetryOnly: true}), func(f Finding) bool { return !isOfPolicy(f) })
}

// Errors returns only the findings for which the target refuses the config.
func Errors(c *config.Config, target release.Target, o Options) []Finding {
	rules := slices.DeleteFunc(Rules(), func(r *Rule) bool { return r.Severity != Error })
	return slices.DeleteFunc(newPass(c, target, o).run(rules).Findings, func(f Finding) bool { return f.Severity != Error })
}

// Blockers returns the errors in the retry settings of a config that cannot be simulated. One whose only such
// errors are retired settings, or sections that the release does not have, can be, with the built-in timings.
func Blockers(c *config.Config, target release.Target) []Finding {
	findings := Errors(c, target, Options{RetryOnly: true})
	blocks := func(f Finding) bool {
		return f.Rule() != ruleRetiredBlock.Name && f.Rule() != ruleRetiredSetting.Name && (f.Rule() != ruleUnknownKey.Name || isInBlock(f.Path))
	}
	if slices.ContainsFunc(findings, blocks) {
		return findings
	}
	return nil
}
