package lint

import (
	"cmp"
	"slices"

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
			p.report(p.describe(f))
		}
	}
	if p.retired() {
		return // retired-block reports each block whole
	}
	for _, b := range p.blocks {
		faults := wholeschema.CheckBlock(b)
		claimed := map[string]bool{}
		for _, f := range faults {
			p.report(p.describeInBlock(f, claimed))
		}
		if len(faults) == 0 && p.isRead(b) {
			written := b.Written()
			p.tuned = append(p.tuned, tunedBlock{b, written, p.target.Clamp(written)})
		}
	}
}

var ruleOfKind = [...]string{
	wholeschema.UnknownKey: ruleUnknownKey, wholeschema.WrongType: "wrong-type", wholeschema.OutOfRange: "out-of-range",
	wholeschema.BadChoice: "bad-choice", wholeschema.UnsetVariable: "unset-variable",
	wholeschema.MissingKey: "missing-key", wholeschema.Provider: "missing-key",
	wholeschema.Ownership: "agent-roster", wholeschema.Roster: "agent-roster", wholeschema.Binding: "unknown-agent",
	wholeschema.UnknownChannel: "unknown-channel", wholeschema.Tailscale: "tailscale-bind", wholeschema.OpenDMs: "dm-policy",
	wholeschema.Conflict: "conflicting-keys", wholeschema.BadForm: "bad-form", wholeschema.StartBlocked: "start-blocked",
	wholeschema.NeedsPlugin: "needs-plugin", wholeschema.Empty: string(schema.Empty),
}

// findingOf returns a fault as its validator words it.
func findingOf(f fault) Finding {
	found := at(f.Span, f.Path, f.Message(), f.Repair).under(ruleOfKind[f.Kind], Error)
	if !f.Refused() {
		found.Severity, found.mayStop = Warning, f.Doubt != wholeschema.Tolerated
	}
	return found
}

// Validate returns the errors of a tree that is no config, by its JSON Schema.
func Validate(s *schema.Schema, root *syntax.Node) []Finding {
	var findings []Finding
	for _, f := range wholeschema.Validate(s, root) {
		findings = append(findings, findingOf(f))
	}
	return findings
}

// describeInBlock returns the finding for a fault in a retry block. claimed holds the keys that its earlier fixes will write.
func (p *pass) describeInBlock(f fault, claimed map[string]bool) Finding {
	found := findingOf(f)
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

// describe returns the finding for a fault outside the retry blocks.
func (p *pass) describe(f fault) Finding {
	isKey := f.Kind == wholeschema.UnknownKey && f.Repair == ""
	switch {
	case isCap(f.Path):
		return p.invalidCap(f).under(ruleInvalidCap, Error)
	case f.Kind == wholeschema.UnknownChannel && isRetryLike(f.Key()):
		return p.misplaced(f)
	case isKey && isOnOtherChannel(f.Path):
		return p.unsupported(f)
	case isKey && isTiming(f.Path):
		if version := lastToAccept(f.Path); version != "" {
			return p.retiredSetting(f, version)
		}
		return p.misplaced(f)
	}
	found := findingOf(f)
	found.Repair, found.Fix = p.advise(f)
	p.relateToRetries(&found, f)
	if isKey && found.Repair == "" {
		found.Repair = plainRepair(f)
	}
	return p.withDoubt(found, f)
}

// withDoubt adds to a warning why it is no error.
func (p *pass) withDoubt(found Finding, f fault) Finding {
	var caveat string
	switch {
	case found.Severity == Error:
	case f.Doubt == wholeschema.OtherRelease, f.Doubt == wholeschema.ForeignPlugin && p.predatesTables():
		found.Text = "on " + p.table.Release + ", " + found.Text
		if p.predatesTables() && found.Repair != "" && (f.Kind != wholeschema.UnknownKey || !p.isLater(lastToAccept(f.Path))) {
			found.Repair = "when you upgrade: " + found.Repair
		}
	case f.Doubt == wholeschema.ForeignPlugin && f.Kind != wholeschema.UnknownChannel && f.Kind != wholeschema.NeedsPlugin:
		caveat = "refused unless one of this config's plugins replaces the channel"
	case f.Doubt == wholeschema.NotFinite:
		caveat = "only the oldest releases let NaN and Infinity through"
	case f.Doubt == wholeschema.Tolerated && f.Kind == wholeschema.UnknownChannel:
		caveat = "other releases refuse an id that is not in lower case"
	}
	if caveat != "" {
		found.Repair = cmp.Or(found.Repair, "correct or remove it") + " (" + caveat + ")"
	}
	return found
}

// predatesTables reports whether the target is older than any table of keys, so that what it accepts is not known.
func (p *pass) predatesTables() bool {
	return !p.table.Exact && !p.table.Own && release.Compare(p.target.Version, keys.Recorded()[0].Release) < 0
}
