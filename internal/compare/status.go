package compare

import (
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
	var paths, lost []string
	for _, key := range u.Keys {
		if paths = append(paths, key.Path); key.Loses {
			lost = append(lost, key.Path)
		}
	}
	it := item.Item{
		Kind: item.Upgrade, Severity: item.Warning, Topic: "upgrade", Evidence: latest.Claim(release.Config).Evidence,
		File: u.Keys[0].File, Line: u.Keys[0].Line, Command: safetext.Command(append([]string{"compare"}, flags...)...),
	}
	switch name := latest.Name(); {
	case u.Gateway == upgrade.Refuses || u.Gateway == upgrade.Fails:
		it.Text = name + " would not start: it refuses " + firstOf(paths)
	case u.Gateway != upgrade.Starts:
		it.Text = name + " may not start: it refuses " + firstOf(paths)
	case len(lost) > 0:
		it.Text = name + " would start, but drop " + firstOf(lost)
	default:
		it.Text, it.Severity = name+" would start, after it rewrites "+firstOf(paths), item.Note
	}
	return item.List{it}
}

func firstOf(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return paths[0] + " and " + human.Count(len(paths)-1, "more key")
}
