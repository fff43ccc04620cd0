package compare

import (
	"slices"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/upgrade"
)

// UpgradeItems says what the latest release would refuse of a config, or drop from it, for someone on an earlier one.
// Each command gets flags, which are those that the user needs to name the same config.
func UpgradeItems(c *config.Config, from release.Target, flags ...string) (items item.List) {
	latest := release.Newest()
	if c.Root == nil || !from.IsDocumented() && !from.IsBefore(latest) {
		return nil
	}
	u := Accept(c, latest).Upgrade
	if len(u.Keys) == 0 {
		return nil
	}
	// The keys that are named are those in the way, or else those that are lost.
	named := slices.DeleteFunc(slices.Clone(u.Keys), func(key RefusedKey) bool { return !key.IsInTheWay() })
	lost := slices.DeleteFunc(slices.Clone(u.Keys), func(key RefusedKey) bool { return !key.Loses })
	if len(named) == 0 {
		named = u.Keys
	}
	outcome, severity := " may not start: it refuses ", item.Warning
	switch {
	case u.Gateway == upgrade.Refuses || u.Gateway == upgrade.Fails:
		outcome = " would not start: it refuses "
	case u.Gateway != upgrade.Starts:
	case len(lost) > 0:
		outcome, named = " would start, but drop ", lost
	default:
		outcome, severity = " would start, after it rewrites ", item.Note
	}
	paths := make([]string, len(named))
	for i, key := range named {
		paths[i] = key.Path
	}
	return item.List{{
		Kind: item.Upgrade, Severity: severity, Topic: "upgrade", Text: latest.Name() + outcome + human.Few(paths, 1, "more key"),
		Evidence: latest.Claim(release.Config).Evidence, File: named[0].File, Line: named[0].Line,
		Command: safetext.Command(append([]string{"compare"}, flags...)...),
	}}
}
