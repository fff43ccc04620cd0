package lint

import (
	"cmp"
	"slices"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/wholeschema"
	"github.com/retrylint/retrylint/schema"
)

// A fault is what one of the two validators finds. Each becomes one finding.
type fault = wholeschema.Finding

// TableFor returns the table of keys that a check holds a config to.
// The documented policy has the retry block, so it goes by the last release that has.
func TableFor(target release.Target, o Options) *keys.Table {
	switch {
	case o.Table != nil:
		return o.Table
	case target.IsDocumented():
		return keys.WithRetryBlock()
	}
	return keys.For(target)
}

// tableFaults returns what the table refuses. Only a retry block ties the documented policy to
// the older releases, so in a config that has none, what the latest accepts is no fault either.
func (p *pass) tableFaults() []fault {
	faults := wholeschema.Check(p.Config, p.table)
	if len(faults) == 0 || !p.target.IsDocumented() || len(p.blocks) > 0 || p.table.Own {
		return faults
	}
	refusedLater := map[*syntax.Node]bool{}
	for _, f := range wholeschema.Check(p.Config, keys.Latest()) {
		refusedLater[f.Value] = true
	}
	return slices.DeleteFunc(faults, func(f fault) bool { return !refusedLater[f.Value] })
}

// validate divides the config between the validators: a retry block goes to its JSON Schema, and all else to the table.
func (p *pass) validate() {
	p.faults = p.tableFaults()
	for _, f := range p.faults {
		// A user's own schema can refuse a block that the target has.
		if !isInBlock(f.Path) || !p.retired() && f.Kind == wholeschema.UnknownKey && isBlock(f.Path) {
			p.reportFault(p.describe(f))
		}
	}
	if p.retired() {
		return // retired-block reports each block whole
	}
	for _, b := range p.blocks {
		faults := wholeschema.CheckBlock(b)
		claimed := map[string]bool{}
		for _, f := range faults {
			p.reportFault(ruleFor(f.Kind), p.describeInBlock(f, claimed))
		}
		if len(faults) == 0 && p.isRead(b) {
			written := b.Written()
			p.tuned = append(p.tuned, tunedBlock{b, written, p.target.Clamp(written)})
		}
	}
}

func (p *pass) reportFault(rule *Rule, f Finding) {
	p.rule = rule
	p.report(f)
}

func ruleFor(kind wholeschema.Kind) *Rule {
	return [...]*Rule{
		wholeschema.UnknownKey: &ruleUnknownKey, wholeschema.WrongType: &ruleWrongType, wholeschema.OutOfRange: &ruleOutOfRange,
		wholeschema.BadChoice: &ruleBadChoice, wholeschema.UnsetVariable: &ruleUnsetVariable,
		wholeschema.MissingKey: &ruleMissingKey, wholeschema.Provider: &ruleMissingKey,
		wholeschema.Ownership: &ruleAgentRoster, wholeschema.Roster: &ruleAgentRoster, wholeschema.Binding: &ruleUnknownAgent,
		wholeschema.UnknownChannel: &ruleUnknownChannel, wholeschema.Tailscale: &ruleTailscaleBind, wholeschema.OpenDMs: &ruleDMPolicy,
		wholeschema.Conflict: &ruleConflictingKeys, wholeschema.BadForm: &ruleBadForm, wholeschema.StartBlocked: &ruleStartBlocked,
		wholeschema.NeedsPlugin: &ruleNeedsPlugin, wholeschema.Empty: {Name: string(schema.Empty)},
	}[kind]
}

// Validate returns the errors of a tree that is no config, by its JSON Schema.
func Validate(s *schema.Schema, root *syntax.Node) []Finding {
	var findings []Finding
	for _, f := range wholeschema.Validate(s, root) {
		found := at(f.Span, f.Path, f.Message(), f.Repair)
		found.Topic, found.Severity = item.Topic(ruleFor(f.Kind).Name), Error
		findings = append(findings, found)
	}
	return findings
}

// describeInBlock returns the finding for a fault in a retry block. claimed holds the keys that its earlier fixes will write.
func (p *pass) describeInBlock(f fault, claimed map[string]bool) Finding {
	found := at(f.Span, f.Path, f.Message(), "")
	found.aboutRetries = true
	switch {
	case f.Kind == wholeschema.UnknownKey:
		found.Repair, found.Fix = p.repairBlockKey(f, claimed)
	case f.Kind == wholeschema.OutOfRange:
		found.Repair, found.Fix = repairRange(f)
	case isBlock(f.Path):
		found.Repair, found.Fix = p.repairBlockType(f)
	default:
		found.Repair, found.Fix = p.repairNumber(f)
	}
	return found
}

// describe returns the finding for a fault outside the retry blocks, and the rule that it comes under.
func (p *pass) describe(f fault) (*Rule, Finding) {
	isKey := f.Kind == wholeschema.UnknownKey && f.Repair == ""
	switch {
	case isCap(f.Path):
		return &ruleInvalidCap, p.invalidCap(f)
	case f.Kind == wholeschema.UnknownChannel && isRetryLike(f.Key()):
		return &ruleMisplacedRetry, p.misplaced(f, Error)
	case isKey && isOnOtherChannel(f.Path):
		return &ruleUnsupportedChannel, p.unsupported(f)
	case isKey && isTiming(f.Path):
		if version := lastToAccept(f.Path); version != "" {
			return &ruleRetiredSetting, p.retiredSetting(f, version)
		}
		return &ruleMisplacedRetry, p.misplaced(f, timingSeverity(f))
	}
	found := at(f.Span, f.Path, f.Message(), "")
	found.Severity, found.mayStop = severityOf(f), f.Doubt != wholeschema.Tolerated
	found.Repair, found.Fix = p.advise(f)
	p.relateToRetries(&found, f)
	if caveat := p.caveat(f); caveat != "" {
		found.Repair = cmp.Or(found.Repair, "correct or remove it") + " (" + caveat + ")"
	}
	return ruleFor(f.Kind), found
}

func severityOf(f fault) Severity {
	if f.Refused() {
		return Error
	}
	return Warning
}

// caveat says what a finding's severity rests on.
func (p *pass) caveat(f fault) string {
	switch {
	case f.Doubt == wholeschema.OtherRelease:
		return "going by OpenClaw " + p.table.Release + ", the nearest release that was recorded"
	case f.Doubt == wholeschema.ForeignPlugin && f.Kind != wholeschema.UnknownChannel && f.Kind != wholeschema.NeedsPlugin:
		return "refused unless one of this config's plugins replaces the channel"
	case f.Doubt == wholeschema.NotFinite:
		return "only the oldest releases let NaN and Infinity through"
	case f.Doubt == wholeschema.Tolerated && f.Kind == wholeschema.UnknownChannel:
		return "other releases refuse an id that is not in lower case"
	}
	return ""
}
