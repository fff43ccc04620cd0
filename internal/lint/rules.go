package lint

import (
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// rule is a named check. What the manual says of it is in rules.txt.
type rule struct {
	name     string
	severity Severity
	scope    scope
	// check is nil for a rule whose findings all come from [pass.validate].
	check func(*pass)
}

// scope is what a rule's findings are about.
type scope int

const (
	loading scope = iota // a config that does not load, and so has nothing else to judge
	retries              // retries or fallbacks, every one
	anyKey
)

// The rules that other code names.
const (
	ruleSyntax              = "syntax"
	ruleUnsupportedChannel  = "unsupported-channel"
	ruleMisplacedRetry      = "misplaced-retry"
	ruleRetiredBlock        = "retired-block"
	ruleRetiredSetting      = "retired-setting"
	ruleInvalidCap          = "invalid-cap"
	ruleUnknownKey          = "unknown-key"
	ruleRepliesSkipBlock    = "replies-skip-block"
	ruleUpgradeRemovesBlock = "upgrade-removes-block"
)

// rules returns every rule: errors, then warnings, then notes.
func rules() []rule {
	return []rule{
		{ruleSyntax, Error, loading, checkSyntax},
		{"include", Error, loading, checkInclude},
		{ruleUnsupportedChannel, Error, retries, checkPluginChannels},
		{ruleMisplacedRetry, Error, retries, nil},
		{ruleRetiredBlock, Error, retries, checkRetiredBlock},
		{ruleRetiredSetting, Error, retries, nil},
		{ruleInvalidCap, Error, retries, nil},
		{"wrong-type", Error, anyKey, nil},
		{"out-of-range", Error, anyKey, nil},
		{ruleUnknownKey, Error, anyKey, nil},
		{"bad-choice", Error, anyKey, nil},
		{"missing-key", Error, anyKey, nil},
		{"unknown-channel", Error, anyKey, nil},
		{"agent-roster", Error, anyKey, nil},
		{"unknown-agent", Error, anyKey, nil},
		{"tailscale-bind", Error, anyKey, nil},
		{"conflicting-keys", Error, anyKey, nil},
		{"bad-form", Error, anyKey, nil},
		{"duplicate-key", Warning, retries, checkDuplicateKey},
		{"min-above-max", Warning, retries, eachBlock(checkMinAboveMax)},
		{"zero-max-delay", Warning, retries, eachBlock(checkZeroMaxDelay)},
		{"no-wait", Warning, retries, eachBlock(checkNoWait)},
		{"delay-in-seconds", Warning, retries, eachBlock(checkDelayInSeconds)},
		{"timer-limit", Warning, retries, eachBlock(checkTimerLimit)},
		{"single-attempt", Warning, retries, eachBlock(checkSingleAttempt)},
		{"slow-send", Warning, retries, eachBlock(checkSlowSend)},
		{"hint-cut-short", Warning, retries, eachBlock(checkHintCutShort)},
		{"account-drops-tuning", Warning, retries, checkAccountDropsTuning},
		{"unread-block", Warning, retries, checkUnreadBlock},
		{ruleRepliesSkipBlock, Warning, retries, checkRepliesSkipBlock},
		{"unreadable-cap", Warning, retries, checkUnreadableCap},
		{"unused-cap", Warning, retries, checkUnusedCap},
		{"bad-directive", Warning, retries, checkDirectives},
		{"agent-drops-fallbacks", Warning, retries, checkAgentDropsFallbacks},
		{"repeated-fallback", Warning, retries, checkRepeatedFallback},
		{"fallback-shares-key", Warning, retries, checkFallbackSharesKey},
		{"ignored-setting", Warning, retries, checkIgnoredSetting},
		{"start-blocked", Warning, anyKey, nil},
		{"stale-stamp", Warning, anyKey, checkStaleStamp},
		{"needs-plugin", Warning, anyKey, checkProviders},
		{"dm-policy", Warning, anyKey, nil},
		{"unset-variable", Warning, anyKey, nil},
		{"restates-defaults", Note, retries, checkRestatesDefaults},
		{ruleUpgradeRemovesBlock, Note, retries, checkUpgradeRemovesBlock},
		{"fragment", Note, retries, checkFragment},
	}
}

// eachBlock returns a check of the retry blocks that are valid and that the target reads.
func eachBlock(check func(*pass, tunedBlock)) func(*pass) {
	return func(p *pass) {
		for _, b := range p.tuned {
			check(p, b)
		}
	}
}

// Names returns the name of every rule.
func Names() []string {
	var names []string
	for _, r := range rules() {
		names = append(names, r.name)
	}
	return names
}

// indexOf returns the place of the named rule among them all.
func indexOf(name string) (int, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return i, nil
	}
	if meant, ok := suggest.Closest(name, Names()); ok {
		return 0, fmt.Errorf("there is no rule %s: did you mean %s?", safetext.Quoted(name), meant)
	}
	return 0, fmt.Errorf("there is no rule %s: `retrylint rules` lists them", safetext.Quoted(name))
}

// CanDisable returns an error unless name is a rule that may be switched off.
func CanDisable(name string) error {
	i, err := indexOf(name)
	if err == nil && rules()[i].scope == loading {
		return fmt.Errorf("%s cannot be switched off: a file that does not load cannot be checked", name)
	}
	return err
}
