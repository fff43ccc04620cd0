package lint

import (
	"slices"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/internal/upgrade"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

// Nobody reads more guesses than this, and without them a file of nothing but faults is checked quickly.
const mostAdvised = 300

// migration returns the help and the fix for a fault that an upgrade has caused, and nothing for any other.
func (p *pass) migration(f fault) (string, *Fix) {
	migrated, known := p.upgrade.Fix(f)
	if known && f.Kind != wholeschema.Ownership && f.Kind != wholeschema.Roster {
		migrated.Help = "it was " + migrated.Help
	}
	return helpAndFix(migrated)
}

func helpAndFix(f upgrade.Fix) (string, *Fix) {
	if len(f.Edits) == 0 {
		return f.Help, nil
	}
	return f.Help, fix(f.Does, f.Unsafe, f.Edits...)
}

// advise returns the help and the fix for a fault.
func (p *pass) advise(f fault) (string, *Fix) {
	help, migrate := p.migration(f)
	if p.advised++; help != "" || p.advised > mostAdvised {
		return help, migrate
	}
	advice := wholeschema.Advise(p.Config, p.table, f)
	if f.Kind == wholeschema.UnknownKey {
		// What another release has is no slip.
		if version := lastToAccept(f.Path); version != "" && (advice.Key != "" || release.Compare(version, p.table.Release) > 0) {
			return "it is a setting of OpenClaw " + version, nil
		}
		if to := p.placeFor(f); to != nil && f.Refused() {
			return helpAndFix(p.upgrade.MoveTo(f, to))
		}
	}
	switch {
	case !f.Refused():
	case advice.Key != "" && p.suits(f.Value, p.table.At(slices.Concat(f.Path[:len(f.Path)-1], []string{advice.Key})...)) > 0:
		return advice.Help, fix("renames it", true, edit.Rename(f.Member, advice.Key))
	case advice.Choice != "":
		quote := f.Value.Text()[:1]
		return advice.Help, rewrite(f.Value, quote+advice.Choice+quote, true)
	}
	return advice.Help, nil
}

// placeFor returns where an unknown top-level key belongs, if that is an agent's setting, as model is,
// or holds such settings, as agent does.
func (p *pass) placeFor(f fault) []string {
	defaults := []string{"agents", "defaults"}
	if len(f.Path) > 1 || isTiming(f.Path) { // many sections have a timeout
		return nil
	}
	meant, _ := suggest.Closest(f.Key(), f.Want.Names())
	switch asMeant := p.suits(f.Value, p.table.At(meant)); {
	case meant == defaults[0] && len(f.Value.Members()) > 0 && p.suits(f.Value, p.table.At(defaults...)) > asMeant:
		return defaults
	case p.suits(f.Value, p.table.At(append(defaults, f.Key())...)) > asMeant:
		return append(defaults, f.Key())
	}
	return nil
}

// suits returns how well a value suits a place that takes shapes: how many of its keys the place knows, or else 1 if it fits there.
func (p *pass) suits(value *syntax.Node, shapes []keys.Shape) (score int) {
	for _, shape := range shapes {
		for _, branch := range shape.Branches() {
			isUnknown := func(m syntax.Member) bool { return !branch.Prints(m.Key) }
			score = max(score, len(slices.DeleteFunc(slices.Clone(value.Members()), isUnknown)))
		}
	}
	if score == 0 && wholeschema.Fits(p.Config, value, shapes...) {
		return 1
	}
	return score
}
