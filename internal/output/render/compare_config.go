package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/compare"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/upgrade"
)

// startVerdict says whether the other release starts with the config, and why.
func startVerdict(c *compare.Comparison) (verdict, why string) {
	u, name := c.Upgrade, "OpenClaw "+c.To.Version
	switch {
	case c.To.Version == release.Documented && c.Accepted:
		return "The retry settings are accepted.", "The documented policy is no release, so the rest of the file is not checked."
	case c.To.Version == release.Documented:
		return "The retry settings are refused.", ""
	case u.Cause == upgrade.NeedsPlugin:
		return "Whether " + name + " starts with this config depends on its plugins.",
			"A channel, or tools.web.search.provider, names what is not built in there: install its plugin first."
	case u.Gateway == upgrade.Depends:
		return "Whether " + name + " starts with this config depends on its plugins.",
			"What it refuses is a channel's, and a channel's plugin migrates its own keys, if it is installed."
	case u.Cause == upgrade.Valid && u.Doubts > 0:
		return name + " should start with this config as it is.", "`retrylint check --whole --openclaw " + c.To.Version + "` has " +
			human.Count(u.Doubts, "warning") + " about what depends on the gateway's plugins or variables."
	case u.Cause == upgrade.Valid:
		return name + " should start with this config as it is.", ""
	case u.Gateway == upgrade.Starts:
		return name + " should start, after it rewrites this config" + erasing(u.Comments) + ".", "It saves the old file as a .bak."
	case u.Gateway == upgrade.Refuses || u.Gateway == upgrade.Fails:
		return name + " will not start with this config.", obstacle(u)
	case u.Cause == upgrade.NoTable && c.Accepted:
		return "Whether " + name + " starts with this config is not known.", "Its keys were not recorded, so the file is held to those of the nearest release."
	case u.Cause == upgrade.UntriedFaults:
		return name + " refuses this config, and may not start.", "It would have to migrate keys for which no migration is recorded."
	}
	return name + " refuses this config, and may not start.", "What its gateway does with such a file is not recorded."
}

func erasing(comments int) string {
	switch comments {
	case 0:
		return " as plain JSON"
	case 1:
		return " and erases its comment"
	}
	return " and erases its " + human.Count(comments, "comment")
}

func obstacle(u *compare.Upgrade) string {
	switch {
	case u.Cause == upgrade.HasInclude:
		return "It refuses the keys below, and it never migrates a file that has an $include."
	case u.Cause == upgrade.Stuck:
		return "It migrates a file only if it can mend all of it."
	case u.Cause == upgrade.SeveralAgents:
		return "It refuses the keys below, and cannot migrate a file that has several agents and no agents.ownership."
	case u.Cause == upgrade.OnlyTelegram && u.Gateway == upgrade.Fails:
		return "When only Telegram's keys are out of date it exits, and wrongly says that the config changed."
	}
	return "It has a migration for the keys below, but its gateway does not get through it."
}

func verdictInk(u *compare.Upgrade, ink paint.Palette) paint.Ink {
	switch {
	case u.Cause == upgrade.Valid:
		return ink.Good
	case u.Gateway == upgrade.Refuses || u.Gateway == upgrade.Fails:
		return ink.Bad
	}
	return ink.Caution
}

// keyGroup is the refused keys of one sort.
type keyGroup struct {
	heading string
	keys    []compare.RefusedKey
}

// keyGroups sorts the refused keys, those that need a person first.
func keyGroups(u *compare.Upgrade) []keyGroup {
	blocking, lost, moved, idle := keyGroup{heading: "In the way"}, keyGroup{heading: "Settings that are lost"}, keyGroup{heading: "Moved or mended"}, keyGroup{heading: "Dropped at no cost"}
	if u.Gateway != upgrade.Starts { // OpenClaw may leave the file alone
		lost.heading, moved.heading, idle.heading = "Settings that a fix would lose", "What a fix would move or mend", "What a fix would drop at no cost"
	}
	if u.Cause == upgrade.NoTable {
		blocking.heading = "May be refused"
	}
	for _, key := range u.Keys {
		group := &moved
		switch {
		case key.Fate == fates.Stuck || key.Fate == fates.Unknown:
			group = &blocking
		case key.Loses:
			group = &lost
		case key.Fate == fates.Dropped:
			group = &idle
		}
		group.keys = append(group.keys, key)
	}
	return slices.DeleteFunc([]keyGroup{blocking, lost, moved, idle}, func(g keyGroup) bool { return g.keys == nil })
}

// fixAdvice returns the command that mends the config, and what it does.
func fixAdvice(c *compare.Comparison) (command, does string) {
	count := map[compare.FixKind]int{}
	for _, key := range c.Upgrade.Keys {
		count[key.Fix]++
	}
	command = "retrylint check --whole --openclaw " + c.To.Version
	if count[compare.NoFix] == len(c.Upgrade.Keys) {
		return command, "explains each"
	}
	command, does = command+" --fix", "mends them"
	if count[compare.UnsafeFix] > 0 {
		command += " --unsafe-fixes"
	}
	if count[compare.NoFix] > 0 {
		does = "mends all but " + strconv.Itoa(count[compare.NoFix])
	}
	return command, does + ", and keeps every comment"
}

func (v ComparisonView) refusedKeys(p page, c *compare.Comparison) {
	const rows = 12
	tuning := map[string][]string{}
	for _, loss := range c.LostTuning {
		tuning[loss.Path] = loss.Settings
	}
	for _, group := range keyGroups(c.Upgrade) {
		table := Table{{"at", "key", "what happens"}}
		for _, key := range group.keys {
			place := key.String()
			if key.File == c.Config {
				place = "line " + strconv.Itoa(key.Line)
			}
			if tuning[key.Path] != nil && key.Fate == fates.Dropped { // which says more than the names of a block's keys
				key.Detail = "dropped, with " + strings.Join(tuning[key.Path], ", ")
			}
			table.Add(p.prose(place), p.code(key.Path), p.prose(key.Detail))
		}
		p.heading(paint.Ink{}, group.heading)
		table, left := v.shorten(table, rows)
		p.table(table, func(row []string) string { return row[1] + " (" + row[0] + "): " + row[2] })
		p.more(left, "them")
	}
	command, does := fixAdvice(c)
	p.gap()
	p.line("`" + command + "` " + does + ".")
}
