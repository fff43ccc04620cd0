package render

import (
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/compare"
	"github.com/retrylint/retrylint/internal/openclaw/fates"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/upgrade"
)

// startVerdict says whether the other release starts with the config, and why.
func startVerdict(c *compare.Comparison) (verdict, why string) {
	u, name := c.Upgrade, "OpenClaw "+c.To.Version
	depends := "Whether " + name + " starts with this config depends on its plugins."
	switch {
	case c.To.Version == release.Documented && c.Accepted:
		return "The retry settings are accepted.", "The documented policy is no release, so the rest of the file is not checked."
	case c.To.Version == release.Documented:
		return "The retry settings are refused.", ""
	case u.Cause == upgrade.NeedsPlugin:
		return depends, "A channel, or tools.web.search.provider, names what is not built in there: install its plugin first."
	case u.Gateway == upgrade.Depends:
		return depends, "What it refuses is a channel's, and a channel's plugin migrates its own keys, if it is installed."
	case u.Gateway == upgrade.Starts && len(u.Blockers) > 0:
		return name + " may not start with this config.", blockers(c)
	case u.Cause == upgrade.Valid:
		return name + " should start with this config as it is.", ""
	case u.Gateway == upgrade.Starts:
		return name + " should start, after it rewrites this config" + erasing(u.Comments) + ".", "It saves the old file as a .bak."
	case c.Stops():
		return name + " will not start with this config.", obstacle(u)
	case u.Cause == upgrade.NoTable && c.Accepted:
		return "Whether " + name + " starts with this config is not known.",
			"Its keys were not recorded, so the file is held to those of the nearest release."
	case u.Cause == upgrade.UntriedFaults:
		return name + " refuses this config, and may not start.", "It would have to migrate keys for which no migration is recorded."
	}
	return name + " refuses this config, and may not start.", "What its gateway does with such a file is not recorded."
}

// blockers says what may stop a gateway that accepts the keys, or migrates them.
func blockers(c *compare.Comparison) string {
	u := c.Upgrade
	why := "At " + nearby(u.Blockers[0].Origin, c.Config, false).String() + ", " + u.Blockers[0].Message + "."
	if more := len(u.Blockers) - 1; more > 0 {
		why += " `retrylint check` has " + human.Count(more, "more warning") + " of the kind."
	}
	if u.Cause != upgrade.Valid {
		why += " It also rewrites the config" + erasing(u.Comments) + "."
	}
	return why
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

func startStyle(u *compare.Upgrade) page.Style {
	switch {
	case u.Cause == upgrade.Valid && len(u.Blockers) == 0:
		return page.Good
	case u.Gateway == upgrade.Refuses || u.Gateway == upgrade.Fails:
		return page.Bad
	}
	return page.Caution
}

// keyGroup is the refused keys of one sort.
type keyGroup struct {
	heading string
	keys    []compare.RefusedKey
	// isGrave says that every key is listed, even in a short report.
	isGrave bool
}

// keyGroups sorts the refused keys, those that need a person first.
func keyGroups(u *compare.Upgrade) []keyGroup {
	blocking, lost := keyGroup{heading: "In the way", isGrave: true}, keyGroup{heading: "Settings that are lost", isGrave: true}
	moved, idle := keyGroup{heading: "Moved or mended"}, keyGroup{heading: "Dropped at no cost"}
	if u.Gateway != upgrade.Starts { // OpenClaw may leave the file alone
		lost.heading, moved.heading = "Settings that a fix would lose", "What a fix would move or mend"
		idle.heading = "What a fix would drop at no cost"
	}
	if u.Cause == upgrade.NoTable {
		blocking.heading = "May be refused"
	}
	for _, key := range u.Keys {
		group := &moved
		switch {
		case key.IsInTheWay():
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
	command = "retrylint check --openclaw " + c.To.Version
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

func (v ComparisonView) refusedKeys(p page.Page, c *compare.Comparison) {
	const room = 8
	for _, group := range keyGroups(c.Upgrade) {
		p.Heading(3, page.Plain, group.heading)
		shown := len(group.keys)
		if !group.isGrave {
			shown = v.shown(shown, room)
		}
		for _, key := range group.keys[:shown] {
			place := nearby(key.Origin, c.Config, false).String()
			if key.File == c.Config {
				place = "line " + strconv.Itoa(key.Line)
			}
			p.Bullet(page.Code.On(key.Path), page.Faint.On(" ("+place+")"),
				page.Join("; ", page.Plain.On(": "+key.Detail), page.Plain.On(key.Instead)))
		}
		more(p, len(group.keys)-shown)
	}
	command, does := fixAdvice(c)
	p.Gap()
	p.Say(page.Plain, "This "+does+":")
	p.Indented(2).Command(command)
}
