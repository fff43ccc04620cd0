package lint

import (
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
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

// advise returns the help and the fix for a fault. The help is empty if nothing is known or can be guessed.
func (p *pass) advise(f fault) (string, *Fix) {
	help, migrate := p.migration(f)
	if p.advised++; help != "" || p.advised > mostAdvised {
		return help, migrate
	}
	advice := wholeschema.Advise(p.table, f)
	if f.Kind == wholeschema.UnknownKey && f.Repair == "" {
		// What another release has is no slip.
		switch version := lastToAccept(f.Path); {
		case p.isLater(version):
			return laterSetting(version), nil
		case version != "" && (advice.Help == "" || advice.Key != ""):
			return "remove it: the last release to take it was " + version, nil
		}
	}
	switch {
	case !f.Refused():
	case advice.Key != "":
		return advice.Help, fix("renames it", true, edit.Rename(f.Member, advice.Key))
	case advice.Place != nil:
		_, move := helpAndFix(p.upgrade.MoveTo(f, advice.Place))
		return advice.Help, move
	case advice.Value != "":
		return advice.Help, rewrite(f.Value, advice.Value, true)
	}
	return advice.Help, nil
}

// isLater reports whether a version, which may be empty, is later than the table's.
func (p *pass) isLater(version string) bool {
	return version != "" && release.Compare(version, p.table.Release) > 0
}

// laterSetting is the help for a key of a later release. The file has most likely been migrated, and its stamp has not.
func laterSetting(version string) string {
	return "OpenClaw " + version + " has it: if you run that, say so with --openclaw " + version
}

// plainRepair is the help for an unknown key of which nothing can be guessed.
func plainRepair(f fault) string {
	const few = 8
	if names := f.Want.Names(); len(names) > 0 && len(names) <= few {
		return "correct or remove it: the keys here are " + safetext.Escape(human.List(names))
	}
	return "correct or remove it"
}
