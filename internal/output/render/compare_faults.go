package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/compare"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// trendSection is a heading of the report. A fault that gets worse in one way and better in another has one of its own.
type trendSection struct {
	trend   compare.Trend
	isMixed bool
	heading string
	style   page.Style
	room    int
}

var trendSections = []trendSection{
	{compare.Worse, false, "Gets worse", page.Bad, 10},
	{compare.Worse, true, "Worse in one way, better in another", page.Caution, 10},
	{compare.Better, false, "Gets better", page.Good, 5},
	{compare.Neutral, false, "Only the number of requests changes", page.Plain, 0},
}

func (s trendSection) has(d compare.Difference) bool {
	return d.Trend == s.trend && d.Mixed == s.isMixed
}

// faultsVerdict counts the common faults that end otherwise, leaving out reactions and their kin.
func faultsVerdict(c *compare.Comparison) string {
	differences := slices.Concat(c.Wholes, c.Singles)
	var counts []string
	for i, end := range []string{"worse", "both worse and better", "better"} {
		listed := slices.DeleteFunc(slices.Clone(differences), func(d compare.Difference) bool { return d.Minor || !trendSections[i].has(d) })
		if len(listed) > 0 {
			counts = append(counts, end+" in "+strconv.Itoa(len(listed)))
		}
	}
	all := len(differences) + c.Unchanged
	switch {
	case counts != nil:
		return fmt.Sprintf("Of %d common faults, the outcome is %s.", all, human.List(counts))
	case c.Differs:
		return "Only side operations and numbers of requests change, which --all lists."
	case all == 0:
		return "No fault could be played."
	}
	return fmt.Sprintf("None of %d common faults ends differently.", all)
}

// changeRow is one change, in words, with the faults and the accounts or agents for which it reads the same.
type changeRow struct {
	compare.Difference
	change string
	faults []string
}

// changeRows merges differences that read the same: first the faults of each sender, and then the senders.
func changeRows(c *compare.Comparison, differences []compare.Difference) (rows []changeRow) {
	var each []changeRow
	for _, d := range differences {
		row := changeRow{Difference: d, change: change(d)}
		i := slices.IndexFunc(each, func(r changeRow) bool {
			return r.change == row.change && differenceName(c, r.Difference) == differenceName(c, d)
		})
		if i < 0 {
			i, each = len(each), append(each, row)
		}
		each[i].faults = append(each[i].faults, d.Before.Fault)
	}
	for _, row := range each {
		i := slices.IndexFunc(rows, func(r changeRow) bool {
			isSameKind := r.Operation == row.Operation && r.Long == row.Long && (r.Channel == row.Channel || r.Operation == channel.Run)
			return isSameKind && r.change == row.change && slices.Equal(r.faults, row.faults)
		})
		if i < 0 {
			rows = append(rows, row)
		} else {
			rows[i].Accounts, rows[i].Agents = slices.Concat(rows[i].Accounts, row.Accounts), slices.Concat(rows[i].Agents, row.Agents)
		}
	}
	return rows
}

func (v ComparisonView) changedFaults(p page.Page, c *compare.Comparison) {
	if c.WholesUnknown != "" {
		text := page.Sentence("not all is compared: " + c.WholesUnknown)
		if len(c.Singles) > 0 {
			text += " " + NotSimulated
		}
		p.Gap()
		p.Say(page.Caution, text)
	}
	anyListed := false
	for _, section := range trendSections {
		rows := changeRows(c, slices.DeleteFunc(slices.Concat(c.Wholes, c.Singles), func(d compare.Difference) bool {
			return !section.has(d) || !v.All && (d.Minor || d.Trend == compare.Neutral)
		}))
		if len(rows) == 0 {
			continue
		}
		anyListed = true
		p.Heading(3, section.style, section.heading)
		shown := v.shown(len(rows), section.room)
		for _, row := range rows[:shown] {
			p.Bullet(page.Plain.On(differenceName(c, row.Difference)+", on "), codes(row.faults).And(": "+row.change))
		}
		more(p, len(rows)-shown)
	}
	p.Gap()
	remedies(p, c)
	if anyListed {
		p.Say(page.Faint, SurvivesLegend)
	}
	if slices.ContainsFunc(c.Wholes, func(d compare.Difference) bool { return d.Long }) {
		p.Say(page.Faint, longLegend)
	}
}

func differenceName(c *compare.Comparison, d compare.Difference) string {
	switch id := channel.ID(d.Channel); {
	case d.Long:
		return "Long " + id.Title() + " reply" + accountList(d.Accounts, whatif.Named)
	case d.Operation != channel.Run:
		return id.Title() + " " + d.Operation + accountList(d.Accounts, whatif.Named)
	case c.Config == "":
		return "A turn on " + d.Channel
	}
	return "A turn of " + whatif.Named("agent", d.Agents)
}

// remedies names, for each reply or turn that gets worse, the settings that bear on that on the other release.
func remedies(p page.Page, c *compare.Comparison) {
	var names []string
	helps := map[string][]string{}
	for _, d := range c.Wholes {
		// A reply's settings are those that make it survive longer.
		if d.Trend != compare.Worse || d.Operation == channel.Reply && d.After.SurvivesMs >= d.Before.SurvivesMs {
			continue
		}
		name := differenceName(c, d)
		for _, setting := range d.After.Settings {
			if helps[name] == nil {
				names = append(names, name)
			}
			if !slices.Contains(helps[name], setting) {
				helps[name] = append(helps[name], setting)
			}
		}
	}
	for _, name := range names {
		p.Say(page.Plain, name+" can be tuned there with: "+strings.Join(helps[name], "; ")+".")
	}
	if slices.ContainsFunc(names, func(name string) bool { return advisesStreamingOff(helps[name]) }) {
		p.Say(page.Plain, bothSidesOfStreaming)
	}
}

// change words each aspect that differs, as in "survives 2 min → 90 s".
func change(d compare.Difference) string {
	var parts []string
	for _, aspect := range d.Aspects {
		verb, before := inAspect(d.Before, aspect)
		_, after := inAspect(d.After, aspect)
		parts = append(parts, verb+" "+before+" → "+after)
	}
	return strings.Join(parts, "; ")
}

// inAspect puts in a few words one aspect of an effect.
func inAspect(e whatif.Effect, aspect compare.Aspect) (verb, value string) {
	either := func(is bool, yes, no string) string { return map[bool]string{true: yes, false: no}[is] }
	switch aspect {
	case compare.Parking:
		return "at worst", either(e.Beyond == sim.Parked, "waits for a restart", "is lost")
	case compare.Fallback:
		return "falls back", firstFallback(e)
	case compare.Duplicates:
		return "arrives", either(e.MayDuplicate, "maybe twice", "once")
	case compare.Lateness:
		return "is late by", lateBy(e)
	case compare.Failover:
		return "a long wait", either(e.Failover, "fails over", "does not fail over")
	case compare.EarlyRetry:
		return "retries", either(e.EarlyRetry, "early", "as told")
	case compare.Requests:
		return "makes", human.Count(e.Requests, "request")
	default:
		return "survives", joinPhrases(survival(e),
			phrase{!e.IsWhole() && !e.Retried, "with no retry"}, phrase{aspect == compare.Retrying && e.MayDuplicate, "maybe arriving twice"})
	}
}
