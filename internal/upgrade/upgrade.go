// Package upgrade foresees what an OpenClaw release does as it starts with a
// config that it refuses, and makes the same migration without losing comments.
package upgrade

import (
	"cmp"
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// Gateway is what the gateway does.
type Gateway string

// The things that it does.
const (
	Starts  Gateway = "starts"
	Refuses Gateway = "refuses" // it exits with 78, and names the config
	Fails   Gateway = "fails"   // it exits with another status
	Depends Gateway = "depends" // on a channel's plugin
	Unknown Gateway = "unknown"
)

// Cause is why.
type Cause string

// The causes.
const (
	Valid         Cause = "valid"
	Migrated      Cause = "migrated"
	HasInclude    Cause = "include"
	Stuck         Cause = "stuck"
	SeveralAgents Cause = "several-agents"
	OnlyTelegram  Cause = "only-telegram"
	OnlyChannels  Cause = "only-channels"
	NeedsPlugin   Cause = "needs-plugin" // for a channel or a search provider that is not built in
	UntriedFaults Cause = "untried"      // some fault's fate was never recorded
	NoMigration   Cause = "no-migration" // the release's migration was never recorded
	NoTable       Cause = "no-table"     // nor were its keys
)

// Outlook is what a release does with a config.
type Outlook struct {
	Gateway Gateway
	Cause   Cause
	// Heals says that the release's migration is known to make a valid file of it.
	Heals  bool
	Faults []Fault
	// Doubts counts the findings left out of Faults, since a plugin or a variable may answer them.
	Doubts int
}

// Fault is a finding and its fate.
type Fault struct {
	wholeschema.Finding
	// Fate is stuck or unknown if any of Settings is. Otherwise it is the fate that they share, or converted.
	Fate fates.Fate
	// Settings are the values at and below a refused key; a broken rule has none, unless its key is dropped.
	Settings []Setting

	situation fates.Situation
}

// Loses reports whether OpenClaw drops a setting that had an effect, or replaces it where it stands.
func (f Fault) Loses() bool {
	return slices.ContainsFunc(f.Settings, func(s Setting) bool {
		return !s.Idle && !s.Stored && (!goesSomewhere(s) || isAbove(s.target, s.Path))
	})
}

// Foresee says what the release that table is for does with c, given the table's findings.
func Foresee(c *config.Config, table *keys.Table, findings []wholeschema.Finding) Outlook {
	m := New(c, table)
	var o Outlook
	for _, f := range slices.Concat(findings, m.hiddenBreaches(findings)) {
		fault := m.fault(f)
		// A plugin may take any key, but one that an older release had is the stock plugin's.
		isOld := f.Doubt == wholeschema.ForeignPlugin && isOfSettings(f) && fault.Fate != fates.Unknown
		if f.Refused() || isOld || f.Doubt == wholeschema.OtherRelease {
			o.Faults = append(o.Faults, fault)
		} else if f.Doubt != wholeschema.Tolerated {
			o.Doubts++
		}
	}
	o.Cause = m.cause(o.Faults)
	o.Gateway = m.gateway(o)
	if o.Gateway == Starts && slices.ContainsFunc(findings, needsPlugin) {
		o.Gateway, o.Cause = Depends, NeedsPlugin
	}
	o.Heals = slices.Contains([]Cause{Migrated, OnlyTelegram, OnlyChannels}, o.Cause)
	return o
}

// needsPlugin reports whether f is a refusal unless a plugin that the config does not mention is installed.
func needsPlugin(f wholeschema.Finding) bool {
	return f.Doubt == wholeschema.ForeignPlugin && (f.Kind == wholeschema.UnknownChannel || f.Kind == wholeschema.NeedsPlugin)
}

// hiddenBreaches returns the broken rules that show only once withdrawn values are
// replaced, since no rule is applied to a section that has a value at fault.
func (m Migration) hiddenBreaches(findings []wholeschema.Finding) []wholeschema.Finding {
	var replacements [][]edit.Edit
	reported := map[wholeschema.Kind]bool{}
	for _, f := range findings {
		reported[f.Kind] = true
		if f.Kind == wholeschema.BadChoice {
			row := m.release.Of(asListed(f.Path), f.Value)
			if row.Fate == fates.Converted && row.To == row.Path {
				replacements = append(replacements, []edit.Edit{edit.Replace(f.Value.Span, string(row.Writes[row.To]))})
			}
		}
	}
	if replacements == nil {
		return nil
	}
	changes, _ := edit.Changes(replacements...)
	replaced, err := m.config.With(changes...)
	if err != nil {
		return nil
	}
	isKnown := func(f wholeschema.Finding) bool { return isOfSettings(f) || reported[f.Kind] }
	return slices.DeleteFunc(wholeschema.Check(replaced, m.table), isKnown)
}

func (m Migration) fault(f wholeschema.Finding) Fault {
	fault := Fault{Finding: f, Fate: fates.Unknown, situation: m.situation(f)}
	if isOfSettings(f) {
		fault.Settings = m.settings(f.Path, f.Value)
		fault.Fate = fateOfAll(fault.Settings)
		return fault
	}
	outcome, recorded := m.release.In(fault.situation)
	switch {
	case recorded && outcome.Heals && fault.situation == fates.ListAndEntries:
		fault.Fate, fault.Settings = fates.Dropped, []Setting{{Path: f.Path, Fate: fates.Dropped, target: agentEntries}}
	case recorded && outcome.Heals:
		fault.Fate = fates.Converted
	case recorded:
		fault.Fate = fates.Stuck
	}
	return fault
}

func fateOfAll(settings []Setting) fates.Fate {
	for _, decisive := range []fates.Fate{fates.Stuck, fates.Unknown} {
		if slices.ContainsFunc(settings, func(s Setting) bool { return s.Fate == decisive }) {
			return decisive
		}
	}
	if slices.ContainsFunc(settings, func(s Setting) bool { return s.Fate != settings[0].Fate }) {
		return fates.Converted
	}
	return settings[0].Fate
}

// situation returns the recorded one that a broken rule is a case of, if any.
func (m Migration) situation(f wholeschema.Finding) fates.Situation {
	if f.Kind != wholeschema.Ownership && f.Kind != wholeschema.Roster {
		return situations[f.Kind]
	}
	switch key, id := f.Member.Key, f.Value.AsString(); {
	case f.Kind == wholeschema.Roster && key == "list":
		return fates.ListAndEntries
	case f.Kind == wholeschema.Roster && id == wholeschema.NormalAgentID(id):
		return fates.RepeatedID
	case f.Kind == wholeschema.Roster:
		return fates.IrregularID
	case key == "default" && m.config.Root.Get("agents", "ownership") != nil:
		return fates.DefaultAndOwnership
	}
	return ownershipSituations[f.Member.Key]
}

var (
	situations = map[wholeschema.Kind]fates.Situation{
		wholeschema.Binding: fates.UnknownBinding, wholeschema.Tailscale: fates.OpenTailscale,
		wholeschema.Provider: fates.BareProvider, wholeschema.UnknownChannel: fates.MisspeltChannel,
	}
	// ownershipSituations go by the key at which the rule is reported.
	ownershipSituations = map[string]fates.Situation{
		"default": fates.TwoDefaultAgents, "entries": fates.NoDefaultEntry, "list": fates.NoDefaultAgent,
	}
)

func (m Migration) cause(faults []Fault) Cause {
	has := func(fate fates.Fate) bool {
		return slices.ContainsFunc(faults, func(f Fault) bool { return f.Fate == fate })
	}
	allBelow := func(path ...string) bool {
		return !slices.ContainsFunc(faults, func(f Fault) bool { return !isAbove(path, f.Path) })
	}
	withInclude, _ := m.release.In(fates.Include)
	switch {
	case !m.table.Exact:
		return NoTable
	case len(faults) == 0:
		return Valid
	case !m.release.IsRecorded():
		return NoMigration
	case !withInclude.Heals && hasInclude(m.config.Files[0].Root):
		return HasInclude
	case has(fates.Stuck):
		return Stuck
	case m.losesDefaultAgent(faults):
		return SeveralAgents
	case has(fates.Unknown):
		return UntriedFaults
	case allBelow("channels", "telegram"):
		return OnlyTelegram
	case allBelow("channels"):
		return OnlyChannels
	}
	return Migrated
}

// gateway looks up the real start that is most like this one.
func (m Migration) gateway(o Outlook) Gateway {
	started := func(s fates.Situation) Gateway {
		outcome, _ := m.release.In(s)
		return cmp.Or(Gateway(outcome.Gateway), Unknown)
	}
	isCertain := slices.ContainsFunc(o.Faults, Fault.Refused)
	switch {
	case o.Cause == Valid:
		return Starts
	case o.Cause == NoTable || o.Cause == NoMigration || o.Cause == UntriedFaults:
		return Unknown
	case o.Cause == OnlyChannels || !isCertain:
		return Depends
	case o.Cause == HasInclude || o.Cause == Stuck || o.Cause == SeveralAgents:
		return started(fates.StuckKey)
	case o.Cause == OnlyTelegram:
		return started(fates.Telegram)
	case slices.ContainsFunc(o.Faults, func(f Fault) bool { return f.Kind == wholeschema.Ownership }):
		return started(fates.NoDefaultAgent)
	}
	return started(fates.Core)
}

func hasInclude(n *syntax.Node) bool {
	return slices.ContainsFunc(n.Items(), hasInclude) ||
		slices.ContainsFunc(n.Members(), func(m syntax.Member) bool { return m.Key == "$include" || hasInclude(m.Value) })
}
