package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/tune"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// Tuning writes the settings that meet a goal, or why none do.
func Tuning(w io.Writer, t *tune.Tuning, ink paint.Palette) {
	fmt.Fprintln(w, Wrap(ink.Strong.On(subjectLine(sim.Channel(t.Channel), t.Operation, t.Account.String()))+" on "+t.OpenClaw.String(), ink))
	fmt.Fprintln(w, Wrap(ink.Faint.On(configName(t.Config)+"; goal: deliver through "+wishes(t.Survive)+t.Goal.Limits()), ink))
	tuningBody(w, t, ink)
}

func wishes(survive []string) string {
	if len(survive) == 0 {
		return "every common outage of the primary"
	}
	texts := make([]string, len(survive))
	for i, text := range survive {
		texts[i] = safetext.Escape(text)
		if tune.IsDuration(text) {
			texts[i] = "every common outage of " + texts[i]
		}
	}
	return strings.Join(texts, ", and through ")
}

func tuningBody(w io.Writer, t *tune.Tuning, ink paint.Palette) {
	say := func(colour paint.Ink, text string) { fmt.Fprintln(w, Wrap(colour.On(text), ink)) }
	warnings(w, t.Warnings, ink)
	if len(t.Goals) == 1 {
		trials(w, t, ink)
	} else {
		fmt.Fprintln(w)
		goalTable(t, ink).Text(w, sectionIndent, ink)
	}
	fmt.Fprintln(w)
	for _, line := range proposal(t) {
		fmt.Fprintln(w, ink.Good.On(line))
	}
	if len(t.Changes) > 0 && (!t.Met || len(t.Cautions)+len(t.Caveats)+len(t.Elsewhere) > 0) {
		fmt.Fprintln(w)
	}
	switch {
	case t.Met && len(t.Changes) == 0:
		say(ink.Good, "The current policy already meets the goal.")
	case len(t.Goals) == 1 && !t.Met:
		say(paint.Ink{}, ink.Bad.On("No policy will do:")+" "+t.Reason+".")
	case !t.Met:
		for _, line := range shortfalls(t) {
			say(ink.Bad, line)
		}
	}
	for _, caution := range t.Cautions {
		say(paint.Ink{}, ink.Caution.On("caution:")+" "+caution)
	}
	for _, caveat := range t.Caveats {
		say(ink.Faint, caveat)
	}
	if len(t.Elsewhere) > 0 {
		say(ink.Caution, departures(t.Elsewhere))
	}
}

func trials(w io.Writer, t *tune.Tuning, ink paint.Palette) {
	trial := func(label string, trial tune.Trial, value func(whatif.Change) []byte) {
		var values []string
		if sim.Channel(t.Channel).HasBlock() {
			values = config.Describe(trial.Policy)
		}
		for _, c := range slices.DeleteFunc(slices.Clone(t.Changes), func(c whatif.Change) bool { return c.Setting.Place == settings.InBlock }) {
			values = append(values, c.Setting.Key+" "+cmp.Or(string(value(c)), "not set"))
		}
		lines := []string{Outlook(t.Operation, trial.Bounds) + "."}
		if len(values) > 0 {
			lines = slices.Insert(lines, 0, strings.Join(values, ", "))
		}
		lead := ink.Strong.On(label) + " "
		fmt.Fprintln(w)
		for _, line := range lines {
			fmt.Fprintln(w, hang(lead+line, len(label)+1, ink))
			lead = strings.Repeat(" ", len(label)+1)
		}
	}
	from, to := func(c whatif.Change) []byte { return c.From }, func(c whatif.Change) []byte { return c.To }
	if len(t.Changes) == 0 {
		trial("Now:   ", t.Before, from)
		return
	}
	trial("Before:", t.Before, from)
	trial("After: ", *t.After, to)
}

// proposal has a line for the block, if it changes, and one for each other setting that does.
func proposal(t *tune.Tuning) (lines []string) {
	if t.After != nil && sim.Channel(t.Channel).HasBlock() && t.After.Policy != t.Before.Policy {
		lines = append(lines, config.FormatBlock(t.After.Policy))
	}
	for _, c := range t.Changes {
		line := c.Setting.Key + ": " + string(c.To)
		switch c.Setting.Place {
		case settings.InBlock:
		case settings.InSettings:
			lines = append(lines, line+" (in the agent's settings.json)")
		default:
			lines = append(lines, line)
		}
	}
	return lines
}

func goalTable(t *tune.Tuning, ink paint.Palette) Table {
	table := Table{{"script", "now", "after"}}
	for _, g := range t.Goals {
		after := ""
		switch {
		case g.Advice != "":
			after = ink.Caution.On("see below")
		case g.Reason != "":
			after = ink.Bad.On("no setting helps")
		case g.After != nil && len(t.Changes) > 0:
			after = ink.Good.On(worstCase(t.Operation, *g.After))
		}
		table.Add(safetext.Escape(g.Script), worstCase(t.Operation, g.Before), after)
	}
	return table.withoutEmptyColumns()
}

// worstCase is [Outlook] for a table.
func worstCase(operation string, b sim.Bounds) string {
	delivered, failed := "delivered", "failed"
	switch operation {
	case channel.Reply:
		delivered, failed = "arrives", "lost for good"
	case channel.Run:
		delivered = "answered"
	}
	text := strings.Join(possibleEnds(b, delivered, "waits for a restart", failed), " or ")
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
				scripts = append(scripts, safetext.Escape(g.Script))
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
	if len(lines) == 0 || len(lines) == 1 && len(hopeless) == 1 && t.After == nil {
		lines = append(lines, sentence(t.Reason))
	}
	met := slices.DeleteFunc(slices.Clone(t.Goals), func(g tune.GoalResult) bool { return g.After == nil })
	if len(met) == 0 {
		return lines
	}
	return slices.Insert(lines, 0, fmt.Sprintf("The goal is met for only %d of the %d scripts.", len(met), len(t.Goals)))
}
