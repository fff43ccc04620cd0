package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/compare"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// changeRow is one change, in words.
type changeRow struct {
	trend             compare.Trend
	on, before, after string
}

// changeRows gives one row to the faults that read alike, in the place of the gravest.
type changeRows struct {
	rows   []changeRow
	faults map[changeRow][]string
}

func (c *changeRows) add(row changeRow, fault string) {
	if c.faults[row] == nil {
		c.rows = append(c.rows, row)
	}
	c.faults[row] = append(c.faults[row], fault)
}

func (v ComparisonView) changedFaults(p page, c *compare.Comparison) {
	changes := changeRows{faults: map[changeRow][]string{}}
	for _, s := range c.Wholes {
		changes.add(changeRow{s.Trend, storyName(p, s), storyAspects(s.Before, s.Aspects), storyAspects(s.After, s.Aspects)}, p.code(s.Before.Fault))
	}
	for _, d := range c.Singles {
		if v.All || !d.Minor && d.Trend != compare.Neutral {
			on := d.Channel + " " + d.Before.Operation + accountList(d.Accounts, p.code)
			changes.add(changeRow{d.Trend, on, inAspect(d.Before, d.Aspect), inAspect(d.After, d.Aspect)}, p.code(d.Before.Fault))
		}
	}
	if c.WholesUnknown != "" {
		p.gap()
		p.line(p.ink.Caution.On(p.prose(sentence(c.WholesUnknown))))
		p.line("A message or turn below is one send or one model call. The queue, or recovery and fallbacks, may make good one that fails.")
	}
	for _, section := range []struct {
		trend   compare.Trend
		heading string
		ink     paint.Ink
		rows    int
	}{{compare.Worse, "Gets worse", p.ink.Bad, 10}, {compare.Better, "Gets better", p.ink.Good, 5}, {compare.Neutral, "Only the number of requests changes", paint.Ink{}, 0}} {
		table := Table{{"on", c.OpenClaw.Version, c.To.Version, "faults"}}
		for _, row := range changes.rows {
			if row.trend == section.trend {
				table.Add(row.on, row.before, row.after, strings.Join(changes.faults[row], " "))
			}
		}
		if len(table) > 1 {
			p.heading(section.ink, section.heading)
			table, left := v.shorten(table, section.rows)
			p.table(table, func(row []string) string { return row[0] + ": " + row[1] + " → " + row[2] + " (" + row[3] + ")" })
			p.more(left, "them, and adds single sends and calls")
		}
		if section.trend == compare.Worse {
			remedies(p, c.Wholes)
		}
	}
	p.gap()
	faultNotes(p, c, len(changes.rows) > 0)
}

func storyName(p page, s compare.Difference) string {
	return p.prose(s.Channel) + " " + s.Operation + accountList(s.Accounts, p.code)
}

// remedies names, for each story that gets worse, the settings that bear on that on the other release.
func remedies(p page, changes []compare.Difference) {
	var leads []string
	settings := map[string][]string{}
	for _, s := range changes {
		// A reply's settings are those that make it survive longer.
		isRun := s.Operation == channel.Run
		if s.Trend != compare.Worse || !isRun && s.Aspect != compare.Survival && s.Aspect != compare.Retrying {
			continue
		}
		lead := "What helps the " + storyName(p, s)
		if isRun {
			lead = "What changes the " + storyName(p, s)
		}
		for _, setting := range s.After.Settings {
			if settings[lead] == nil {
				leads = append(leads, lead)
			}
			if !slices.Contains(settings[lead], setting) {
				settings[lead] = append(settings[lead], setting)
			}
		}
	}
	for _, lead := range leads {
		p.line("  " + lead + ": " + p.prose(strings.Join(settings[lead], "; ")) + ".")
	}
}

func faultNotes(p page, c *compare.Comparison, anyListed bool) {
	switch {
	case anyListed:
		p.line(p.ink.Faint.On(p.prose(changesLegend)))
	case c.Differs:
		p.line("Only side operations and numbers of requests change, which --all lists.")
	default:
		p.line(fmt.Sprintf("None of %d common faults ends differently.", c.Unchanged))
	}
}

const changesLegend = "\"Survives\" is the longest outage that is always outlasted; for a run, an outage of every model."

func storyAspects(e whatif.Effect, aspects []compare.Aspect) string {
	var words []string
	for _, aspect := range aspects {
		words = append(words, storyAspect(e, aspect))
	}
	return strings.Join(words, ", ")
}

// storyAspect puts in a few words the part of a reply's or a run's fate that changes.
func storyAspect(e whatif.Effect, aspect compare.Aspect) string {
	switch {
	case aspect == compare.Parking && e.Beyond == sim.Parked:
		return "at worst waits for a restart"
	case aspect == compare.Parking:
		return "at worst is lost"
	case aspect == compare.Fallback && e.CanFallBack:
		return "falls back " + firstFallback(e, true)
	case aspect == compare.Fallback:
		return "no fallback"
	case aspect == compare.Duplicates && e.MayDuplicate:
		return "may arrive twice"
	case aspect == compare.Duplicates:
		return "arrives once"
	case aspect == compare.Lateness:
		return "arrives " + arrival(e)
	}
	return joinPhrases("survives "+survival(e), phrase{aspect == compare.Retrying && e.MayDuplicate, "may arrive twice"})
}

// inAspect puts in a few words the part of a consequence that changes.
func inAspect(c whatif.Effect, aspect compare.Aspect) string {
	switch {
	case aspect == compare.Duplicates && c.MayDuplicate:
		return "may duplicate"
	case aspect == compare.Duplicates:
		return "no duplicate"
	case aspect == compare.Failover && c.Failover:
		return "fails over"
	case aspect == compare.Failover:
		return "no failover"
	case aspect == compare.EarlyRetry && c.EarlyRetry:
		return "retries early"
	case aspect == compare.EarlyRetry:
		return "waits as told"
	case aspect == compare.Requests:
		return human.Count(c.Requests, "request")
	case !c.Retried:
		return "not retried"
	case c.SurvivesMs == 0:
		return "retried at once"
	}
	outage := human.RoughAtMost(c.SurvivesMs)
	if c.AtLeast {
		outage = "over " + outage
	}
	return joinPhrases("survives "+outage, phrase{c.MayDuplicate, "may duplicate"})
}
