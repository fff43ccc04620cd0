package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/tune"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// Tunings writes, for each tuning, the settings that meet its goal or why none do, and then the evidence.
func Tunings(p page.Page, tunings []*tune.Tuning, willWrite bool) {
	var said item.List // agents share most of their notes
	unsaid := func(items item.List) item.List {
		from := len(said)
		said.Add(items...)
		return said[from:]
	}
	for _, t := range tunings {
		if len(tunings) > 1 {
			p.Heading(2, page.Accent, nameList("Agent", t.Agents))
		}
		tuningVerdict(p, t)
		p.Items(t.Cautions...)
		if len(t.Changes) > 0 && !willWrite && t.Config != "" && len(t.Proposal.Unwritable()) == 0 {
			p.Say(page.Faint, "--write applies it.")
		}
		tuningEvidence(p, t, unsaid(t.Warnings), unsaid(t.Caveats))
	}
}

// Written says which files a write changed, and what it left for the user.
func Written(p page.Page, changes []edit.Change, tunings []*tune.Tuning) {
	for _, change := range changes {
		p.Say(page.Plain, "Wrote "+change.File.Name+".")
	}
	if len(changes) == 0 {
		p.Say(page.Plain, "Nothing was written, as no setting is proposed.")
	}
	if slices.ContainsFunc(tunings, func(t *tune.Tuning) bool {
		return slices.ContainsFunc(t.Goals, func(g tune.GoalResult) bool { return g.Advice != "" })
	}) {
		p.Say(page.Caution, "The change by hand is left to you: it needs a choice, such as a model or a deadline, that only you can make.")
	}
}

func tuningEvidence(p page.Page, t *tune.Tuning, warnings, caveats item.List) {
	p.Gap()
	subject := subjectLine(sim.Channel(t.Channel), t.Operation, t.Account.String())
	if t.Config != "" && t.Agents != nil {
		subject += ", " + whatif.Named("agent", t.Agents)
	}
	p.Say(page.Plain, "Goal: get through "+wishes(t.Survive)+t.Goal.Limits()+".")
	p.Say(page.Faint, subject+" on "+t.OpenClaw.String()+"; "+configName(t.Config))
	p.Gap()
	if len(t.Goals) == 1 {
		trials(p, t)
	} else {
		p.Indented(2).Table(goalTable(t))
	}
	p.Gap()
	p.Items(warnings...)
	for _, caveat := range caveats {
		p.Say(page.Faint, caveat.Text)
	}
	if len(t.Elsewhere) > 0 {
		p.Say(page.Caution, releasesDiffer(t.Elsewhere))
	}
}

func tuningVerdict(p page.Page, t *tune.Tuning) {
	met := len(slices.DeleteFunc(slices.Clone(t.Goals), func(g tune.GoalResult) bool { return g.After == nil }))
	isUnlikeFirst := func(g tune.GoalResult) bool { return g.Reason != t.Goals[0].Reason || g.Advice != t.Goals[0].Advice }
	share := fmt.Sprintf(" for only %d of the %d outages", met, len(t.Goals))
	switch {
	case t.Conflict:
		p.Say(page.Strong|page.Bad, "No one choice of settings will do for all of them.")
	case t.Proposal == nil && !slices.ContainsFunc(t.Goals, isUnlikeFirst):
		p.Line((page.Strong | page.Bad).On("No setting will do:").And(" " + t.Reason + "."))
		return
	case t.Proposal == nil:
		p.Say(page.Strong|page.Bad, "No setting will do.")
	case len(t.Changes) == 0 && t.Met:
		p.Say(page.Strong|page.Good, "The current policy already meets the goal.")
	case len(t.Changes) == 0:
		p.Say(page.Strong|page.Caution, "The current policy meets the goal"+share+", and no setting adds to that.")
	case t.Met:
		p.Say(page.Strong|page.Good, "This meets the goal:")
	default:
		p.Say(page.Strong|page.Caution, "This meets the goal"+share+":")
	}
	if t.After != nil && t.Proposal.IsTunable() && t.After.Policy != t.Before.Policy {
		p.Verbatim("json5", config.FormatBlock(t.After.Policy))
	}
	for _, c := range t.Changes {
		switch line := c.Setting.Key + ": " + string(c.To); c.Setting.Place {
		case settings.InBlock:
		case settings.InSettings:
			p.Say(page.Plain, line+" (in the agent's settings.json)")
		default:
			p.Say(page.Plain, line)
		}
	}
	if !t.Met {
		for _, line := range shortfalls(t) {
			p.Say(page.Plain, line)
		}
	}
}

func wishes(survive []string) string {
	if len(survive) == 0 {
		return "every common outage of the primary"
	}
	texts := slices.Clone(survive)
	for i, text := range texts {
		if tune.IsDuration(text) {
			texts[i] = "every common outage of " + text
		}
	}
	return strings.Join(texts, ", and through ")
}

// trials writes the settings that change and the outlook, before and after.
func trials(p page.Page, t *tune.Tuning) {
	const labelWidth = len("Before: ")
	trial := func(label string, trial tune.Trial, value func(whatif.Change) []byte) {
		var values []string
		for _, c := range t.Changes {
			values = append(values, c.Setting.Name()+" "+cmp.Or(string(value(c)), "not set"))
		}
		outlook := page.Plain.On(Outlook(t.Operation, trial.Bounds) + ".")
		p.Labelled(page.Strong.On(label), labelWidth, page.Join(". ", page.Plain.On(strings.Join(values, ", ")), outlook))
	}
	if len(t.Changes) == 0 {
		trial("Now:", t.Before, nil)
		return
	}
	trial("Before:", t.Before, func(c whatif.Change) []byte { return c.From })
	trial("After:", *t.After, func(c whatif.Change) []byte { return c.To })
}

func goalTable(t *tune.Tuning) *page.Table {
	table := page.NewTable("outage", "now", "after")
	for _, g := range t.Goals {
		now, after := worstCase(t.Operation, g.Before), page.Plain.On("the same")
		switch {
		case t.Met && len(t.Changes) == 0:
			after = nil // nothing changes, so there is no such column
		case g.Advice != "":
			after = page.Caution.On("needs a change by hand")
		case g.Reason != "":
			after = page.Bad.On("no setting helps")
		case t.Conflict && (g.Before.CanFail || g.Before.CanPark):
			after = page.Caution.On("a setting helps, at a price")
		case g.After != nil && worstCase(t.Operation, *g.After) != now:
			after = page.Good.On(worstCase(t.Operation, *g.After))
		}
		table.Add(page.Code.On(g.Script), page.Plain.On(now), after)
	}
	return table
}

// worstCase is [Outlook] for a table.
func worstCase(operation string, b sim.Bounds) string {
	delivered, failed := "delivered", "failed"
	switch operation {
	case channel.Reply:
		delivered, failed = "arrives", losses(b, "lost")
	case channel.Run:
		delivered = "answered"
	}
	text := strings.Join(possibleEnds(b, delivered, "needs a restart", failed), " or ")
	if !b.CanFail && !b.CanPark {
		text += within(b.LatestMs)
	}
	return joinPhrases(text,
		phrase{b.AlwaysFallsBack && b.LatestFallbackMs != b.LatestMs && !b.CanFail, "first fallback" + within(b.LatestFallbackMs)},
		phrase{b.Sampled, "on sampled seeds"})
}

func within(ms int64) string {
	if ms == 0 {
		return " at once"
	}
	return " within " + human.BriefAtLeast(ms)
}

// shortfalls says what is left of several goals.
func shortfalls(t *tune.Tuning) (lines []string) {
	scriptsWith := func(advice string) (scripts []string) {
		for _, g := range t.Goals {
			if g.Reason != "" && g.Advice == advice {
				scripts = append(scripts, g.Script)
			}
		}
		return scripts
	}
	for _, g := range t.Goals {
		if line := "For " + human.List(scriptsWith(g.Advice)) + ": " + g.Advice + "."; g.Advice != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	hopeless := scriptsWith("")
	if len(hopeless) > 0 {
		lines = append(lines, "No setting helps with "+human.List(hopeless)+t.Goal.Limits()+".")
	}
	if t.Conflict {
		return slices.Insert(lines, 0, page.Sentence(t.Reason))
	}
	if len(lines) == 0 || len(lines) == 1 && len(hopeless) == 1 && t.After == nil {
		lines = append(lines, page.Sentence(t.Reason))
	}
	return lines
}
