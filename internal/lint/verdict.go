package lint

import (
	"slices"

	"github.com/retrylint/retrylint/internal/upgrade"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// Verdict is what a release makes of a config as a whole.
type Verdict string

// The verdicts.
const (
	Starts      Verdict = "starts"
	Migrates    Verdict = "migrates"      // it refuses the file, rewrites it, and starts
	MayNotStart Verdict = "may-not-start" // that hangs on a flag, a variable, a plugin, or a newer release than was recorded
	Refuses     Verdict = "refuses"
	Unknown     Verdict = "unknown" // the release is older than any that was recorded
)

// Verdict weighs every finding, filtered or not. A warning that is switched off is taken to be answered.
func (r Result) Verdict() Verdict {
	verdict := Starts
	if r.IsRefused() {
		if r.config.Root == nil || r.Table.Own {
			return Refuses
		}
		if o := r.Outlook(); o.Gateway != upgrade.Starts || o.Cause != upgrade.Migrated {
			return Refuses
		}
		verdict = Migrates
	}
	switch {
	case r.isTooOld:
		return Unknown
	case len(r.StartRisks()) > 0:
		return MayNotStart
	}
	return verdict
}

// IsRefused reports whether the release refuses the config as it is. A comment can switch off a rule, but not a refusal.
func (r Result) IsRefused() bool {
	return Has(r.all, Error) || slices.ContainsFunc(r.faults, wholeschema.Finding.Refused)
}

// StartRisks returns the warnings of what may keep the gateway from starting.
func (r Result) StartRisks() []Finding {
	return slices.DeleteFunc(slices.Clone(r.all), func(f Finding) bool { return !f.MayStop() })
}

// MayStop reports whether f is a warning of what may keep the gateway from starting.
func (f Finding) MayStop() bool { return f.Severity == Warning && f.mayStop }

// Outlook returns what the release's gateway does about the keys that it refuses, whatever was switched off or left out.
func (r Result) Outlook() upgrade.Outlook { return upgrade.Foresee(r.config, r.Table, r.faults) }
