package compare

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/upgrade"
)

// Acceptance is what the other target makes of the whole config. Its texts are safe to print.
type Acceptance struct {
	// Accepted says that nothing in the file is certain to be refused.
	Accepted   bool      `json:"accepted"`
	Refusals   []Refusal `json:"refusals"`
	LostTuning []Loss    `json:"lost_tuning"`
	// Upgrade is nil for the built-in defaults.
	Upgrade *Upgrade `json:"upgrade,omitempty"`
}

// Refusal is a reason why the other target does not load the config.
type Refusal struct {
	effective.Origin
	Message string `json:"message"`
}

// Loss is the tuning of a block that the other target does not have.
type Loss struct {
	Path     string   `json:"path"`
	Settings []string `json:"settings"`
}

// Upgrade is what the other target's gateway does as it starts.
type Upgrade struct {
	Gateway upgrade.Gateway `json:"gateway"`
	Cause   upgrade.Cause   `json:"cause"`
	// Heals says that OpenClaw's migration makes a valid file. Only then does it drop or move a setting.
	Heals   bool              `json:"heals"`
	Dropped []string          `json:"dropped"`
	Moved   map[string]string `json:"moved"`
	// Comments counts those that a rewrite of the file would erase.
	Comments int          `json:"comments"`
	Keys     []RefusedKey `json:"keys"`
	// Doubts counts the findings that hang on a plugin or a variable of the gateway's machine.
	Doubts int `json:"doubts"`
	// Blockers may stop the gateway even once it accepts the keys. A flag, a variable or a plugin of its own can answer each.
	Blockers []Refusal `json:"blockers"`
}

// RefusedKey is a key that the other target refuses, and its fate.
type RefusedKey struct {
	effective.Origin
	Path string     `json:"path"`
	Fate fates.Fate `json:"fate"`
	// Loses says that a setting which had an effect is dropped or replaced.
	Loses  bool   `json:"loses"`
	Detail string `json:"detail"`
	// Instead says what applies in the place of a setting that is dropped.
	Instead string `json:"instead,omitempty"`
	// Fix is what `check --fix` has for it.
	Fix FixKind `json:"fix"`
}

// IsInTheWay reports that no migration is known to mend the key.
func (k RefusedKey) IsInTheWay() bool { return k.Fate == fates.Stuck || k.Fate == fates.Unknown }

// FixKind is how a refused key can be mended.
type FixKind string

// The kinds.
const (
	SafeFix   FixKind = "safe"
	UnsafeFix FixKind = "unsafe"
	NoFix     FixKind = "none"
)

// Accept says what a target makes of the whole config.
func Accept(c *config.Config, target release.Target) Acceptance {
	a := Acceptance{Refusals: []Refusal{}, LostTuning: []Loss{}}
	checked := lint.Run(c, target, lint.Options{RetryOnly: target.IsDocumented()})
	refusals := slices.DeleteFunc(slices.Clone(checked.Findings), func(f lint.Finding) bool { return f.Severity != lint.Error })
	for _, f := range refusals {
		a.Refusals = append(a.Refusals, Refusal{effective.OriginAt(f.Span), safetext.Path(f.Path) + " is refused [" + f.Rule() + "]"})
	}
	for _, b := range c.Blocks() {
		if tuning := b.Tuning(); len(tuning) > 0 && target.Has(release.RefusesBlock) {
			a.LostTuning = append(a.LostTuning, Loss{safetext.Path(b.Path()), tuning})
		}
	}
	a.Accepted = len(refusals) == 0 && (target.IsDocumented() || !checked.IsRefused())
	if c.Root == nil {
		return a
	}
	outlook := upgrade.Outlook{Gateway: upgrade.Unknown, Cause: upgrade.NoTable}
	if !target.IsDocumented() {
		outlook = checked.Outlook()
	}
	a.Upgrade = upgradeOf(c, outlook, refusals)
	for _, f := range checked.StartRisks() {
		a.Upgrade.Blockers = append(a.Upgrade.Blockers, Refusal{effective.OriginAt(f.Span), f.Text})
	}
	return a
}

// Stops reports that the other target's gateway is known not to start.
func (a Acceptance) Stops() bool {
	return a.Upgrade != nil && (a.Upgrade.Gateway == upgrade.Refuses || a.Upgrade.Gateway == upgrade.Fails)
}

func upgradeOf(c *config.Config, o upgrade.Outlook, refusals []lint.Finding) *Upgrade {
	u := &Upgrade{
		Gateway: o.Gateway, Cause: o.Cause, Heals: o.Heals, Doubts: o.Doubts, Comments: len(c.Files[0].Comments),
		Dropped: []string{}, Moved: map[string]string{}, Keys: []RefusedKey{}, Blockers: []Refusal{},
	}
	fixes := map[string]*lint.Fix{}
	for _, f := range refusals {
		fixes[safetext.Path(f.Path)] = f.Fix
	}
	for _, fault := range o.Faults {
		path := safetext.Path(fault.Path)
		key := RefusedKey{Origin: effective.OriginAt(fault.Span), Path: path, Fate: fault.Fate, Detail: upgrade.Describe(fault),
			Fix: fixKind(fixes[path])}
		key.Loses = fault.Loses() && key.Fix != SafeFix // the rules know a retry block that restates the defaults
		if key.Loses && fault.Fate == fates.Dropped {
			key.Detail, key.Instead = dropped(c, fault.Path, key.Detail)
		}
		u.Keys = append(u.Keys, key)
		if o.Heals {
			u.list(fault.Settings)
		}
	}
	if len(o.Faults) == 0 { // the rules know of some refusals that no table shows
		for _, f := range refusals {
			u.Gateway, u.Cause = upgrade.Unknown, upgrade.UntriedFaults
			u.Keys = append(u.Keys, RefusedKey{
				Origin: effective.OriginAt(f.Span), Path: safetext.Path(f.Path), Fate: fates.Unknown, Detail: f.Text, Fix: fixKind(f.Fix),
			})
		}
	}
	slices.Sort(u.Dropped)
	return u
}

// dropped says what goes with a dropped key, which for a retry block is its tuning, and what applies in its place.
func dropped(c *config.Config, path []string, detail string) (what, instead string) {
	for _, b := range c.Blocks() {
		if slices.Equal(b.Path(), path) {
			written := config.Describe(b.Written())
			builtIn := slices.DeleteFunc(config.Describe(b.Channel.DefaultPolicy()), func(s string) bool { return slices.Contains(written, s) })
			return "dropped, with " + strings.Join(b.Tuning(), ", "), "in its place, the built-in " + strings.Join(builtIn, ", ")
		}
	}
	key := strings.Join(path, ".")
	governsTurns := func(s *settings.Setting) bool {
		return s.Place == settings.InConfig && (strings.HasPrefix(s.Key, key+".") || s.Key == key)
	}
	switch {
	case slices.ContainsFunc(settings.All, governsTurns):
		return detail, "in its place, built-in retries and cooldowns, as `retrylint policy` shows them"
	case len(path) > 2 && path[1] == string(channel.Telegram) && path[len(path)-1] == config.TimeoutKey:
		return detail, "in its place, Telegram's built-in deadlines"
	}
	return detail, "in its place, the built-in behaviour"
}

func (u *Upgrade) list(values []upgrade.Setting) {
	for _, s := range values {
		if s.Fate == fates.Dropped {
			u.Dropped = append(u.Dropped, safetext.Path(s.Path))
		} else {
			u.Moved[safetext.Path(s.Path)] = safetext.Path(s.To)
		}
	}
}

func fixKind(fix *lint.Fix) FixKind {
	switch {
	case fix == nil:
		return NoFix
	case fix.Unsafe:
		return UnsafeFix
	}
	return SafeFix
}
