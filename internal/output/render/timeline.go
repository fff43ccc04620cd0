package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// Timeline writes a simulation: how it ended, what it assumed, and a row for each request.
// If a whole reply or turn goes on from there, its end is the verdict, and its rows follow.
func Timeline(p page.Page, s *whatif.Simulation) {
	last := cmp.Or(s.Then, s)
	p.Say(page.Strong|outcomeStyle(last.Judged().Outcome), page.Sentence(Verdict(last.Timeline)))
	p.Say(page.Plain, otherEnds(last))
	p.Say(page.Plain, PrimaryNext(last.Timeline))
	p.Say(page.Faint, title(s)+" on "+s.OpenClaw.String())
	if p.IsMarkdown() {
		p.Line(page.Plain.On("Script: "), page.Code.On(s.Script))
	}
	p.Say(page.Faint, conditions(s))
	timelineParts(p, s, func(part *whatif.Simulation) {
		if part.Sample != nil {
			Sample(p, part.Sample)
		}
		for _, note := range footnotes(part) {
			p.Line(note)
		}
	})
}

// Requests writes only the rows of a simulation and how it ended, for a page that says the rest itself.
func Requests(p page.Page, s *whatif.Simulation) {
	timelineParts(p, s, func(*whatif.Simulation) {})
	last := cmp.Or(s.Then, s)
	p.Say(page.Plain, strings.TrimSpace(page.Sentence(Verdict(last.Timeline))+" "+otherEnds(last)))
}

// timelineParts writes the rows of s and of the whole reply or turn that follows it, and calls notes after each.
func timelineParts(p page.Page, s *whatif.Simulation, notes func(*whatif.Simulation)) {
	joined := s.Joined()
	requestRows(p, joined, Rows(joined))
	if s.Then == nil {
		notes(s)
		return
	}
	p.Say(page.Plain, firstPartEnd(s))
	notes(s)
	p.Gap()
	p.Say(page.Strong, wholeHeading(s))
	p.Say(page.Faint, wholeSettings(s.Then))
	requestRows(p, s.Then.Timeline, rowsAfter(s.Then.Timeline, s.Timeline))
	notes(s.Then)
}

// otherEnds returns the sentence on a simulation's bounds, or "" if every run is just like this one.
func otherEnds(s *whatif.Simulation) string {
	b := s.JudgedBounds()
	if !b.Sampled && b.EarliestMs == b.LatestMs && b.MinRequests == b.MaxRequests && len(possibleEnds(b, "", "", "")) == 1 {
		return ""
	}
	return Outlook(s.Operation, b) + "."
}

func firstPartEnd(s *whatif.Simulation) string {
	return page.Sentence(FirstPart(s.Then.Operation) + " alone: " + Verdict(s.Timeline))
}

// WholeName is what people call the whole reply or turn that an operation plays.
func WholeName(operation string) string {
	if operation == channel.Run {
		return "the whole turn"
	}
	return "the whole reply"
}

// FirstPart is what a whole reply or turn goes on from.
func FirstPart(operation string) string {
	if operation == channel.Run {
		return "the first call"
	}
	return "the first send"
}

// wholeHeading introduces s.Then, with its release if that, or how well it is known, is not the same.
func wholeHeading(s *whatif.Simulation) string {
	heading := WholeName(s.Then.Operation) + " (--operation " + s.Then.Operation + ")"
	if s.Then.OpenClaw != s.OpenClaw {
		heading += ", on " + s.Then.OpenClaw.String()
	}
	return strings.TrimSuffix(page.Sentence(heading), ".")
}

func outcomeStyle(o sim.Outcome) page.Style {
	return map[sim.Outcome]page.Style{sim.Delivered: page.Good, sim.Parked: page.Caution, sim.Failed: page.Bad}[o]
}

// Outcome says how a run ended, in its colour.
func Outcome(t *sim.Timeline) page.Text {
	return outcomeStyle(t.Judged().Outcome).On(page.Sentence(Verdict(t)))
}

// footnotes returns a simulation's warnings, its caveats, and what other releases would do.
func footnotes(s *whatif.Simulation) (notes []page.Text) {
	for _, warning := range s.Warnings {
		notes = append(notes, page.Caution.On("warning:").And(" "+warning.Text))
	}
	for _, caveat := range s.Caveats {
		notes = append(notes, page.Faint.On(caveat))
	}
	if s.ThenUnknown != "" {
		notes = append(notes, page.Caution.On(page.Sentence(s.ThenUnknown)))
	}
	if len(s.Elsewhere) > 0 {
		notes = append(notes, page.Caution.On(otherReleases(s)))
	}
	return notes
}

// otherReleases says where real releases end otherwise, and that a failed send or call need not be the end.
func otherReleases(s *whatif.Simulation) string {
	anyFails := slices.ContainsFunc(s.Elsewhere, func(d whatif.OtherEnd) bool { return d.Outcome == sim.Failed })
	text := releasesDiffer(s.Elsewhere)
	if whole := s.Channel.WholeOperation(); anyFails && s.Operation == s.Channel.DefaultOperation() {
		text += " That is only " + FirstPart(whole) + ": name a release to see " + WholeName(whole) + "."
	}
	return text
}

func releasesDiffer(elsewhere []whatif.OtherEnd) string {
	parts := make([]string, len(elsewhere))
	for i, d := range elsewhere {
		parts[i] = "on " + ReleaseRange(d.Releases) + ", " + OtherEnding(d)
	}
	return "Real releases differ (pick yours with --openclaw): " + strings.Join(parts, "; ") + "."
}
