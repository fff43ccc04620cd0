package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

func (m *model) resultPanel(height int) []string {
	s := m.shown
	if m.revealed > 0 {
		state := "paused"
		if m.playing {
			state = "playing"
		}
		return fit([]string{m.rule(state, m.width), fmt.Sprintf(" request %d of %d", m.revealed, len(s.Requests))}, height)
	}
	title := "result"
	if m.problem != nil {
		title = "result of the last valid input: " + safetext.Escape(s.Inputs().Script)
	}
	lines := []string{m.rule(title, m.width), " " + render.Outcome(s.timeline).Painted(m.ink), ""}
	if s.analysis != nil && s.analysis.bounds != nil {
		lines[2] = " " + render.Outlook(s.timeline.Operation, *s.analysis.bounds) + "."
	}
	if m.baseline != nil {
		lines = append(lines, " "+m.ink.Hint.On("Against "+m.baselineName()+": "+difference(m.baseline.timeline.Result, s.timeline.Result)+"."))
	}
	return fit(wrapWhileRoom(append(lines, m.remarks()...), m.width, height), height)
}

// remarks are what else bears on the result, the weightiest first.
func (m *model) remarks() (lines []string) {
	s := m.shown
	if a := s.analysis; a != nil && a.then != nil {
		lines = append(lines, " "+m.ink.Caution.On(fmt.Sprintf("As op %s: %s.", a.then.Operation, render.Verdict(a.then))))
	}
	if chat := render.ChatLine(s.timeline); chat != "" {
		lines = append(lines, " "+chat)
	}
	if next := render.PrimaryNext(s.timeline); next != "" {
		lines = append(lines, " "+next)
	}
	for _, warning := range s.warnings {
		lines = append(lines, " "+m.ink.Caution.On("! "+warning))
	}
	if a := s.analysis; a != nil && len(a.elsewhere) > 0 {
		d := a.elsewhere[len(a.elsewhere)-1]
		part := "it"
		if id := s.Channel(); s.timeline.Operation == id.DefaultOperation() {
			part = render.FirstPart(id.WholeOperation())
		}
		lines = append(lines, " "+m.ink.Caution.On("On "+d.Releases[len(d.Releases)-1]+" "+part+" differs: "+render.OtherEnding(d)+"."))
	}
	for _, caveat := range s.timeline.Caveats {
		lines = append(lines, " "+m.ink.Faint.On(caveat))
	}
	return lines
}

// wrapWhileRoom wraps long lines, the first ones first, but never at the cost of a later line.
func wrapWhileRoom(lines []string, width, height int) (wrapped []string) {
	spare := height - len(lines)
	for _, line := range lines {
		parts := strings.Split(page.Wrap(line, width-3), "\n")
		extra := len(parts) - 1
		if ansi.StringWidth(line) <= width || extra > spare {
			wrapped = append(wrapped, line)
			continue
		}
		spare -= extra
		wrapped = append(wrapped, strings.Split(strings.Join(parts, "\n   "), "\n")...)
	}
	return wrapped
}

func difference(was, now sim.Result) string {
	var parts []string
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	more, later := now.RequestCount-was.RequestCount, now.ElapsedMs-was.ElapsedMs
	add(was.Outcome != now.Outcome, fmt.Sprintf("%s, not %s", now.Outcome, was.Outcome))
	add(was.AnsweredBy != "" && now.AnsweredBy != "" && was.AnsweredBy != now.AnsweredBy, "another model answers")
	add(more > 0, "+"+human.Count(more, "request"))
	add(more < 0, "-"+human.Count(-more, "request"))
	add(later > 0, human.Spoken(later)+" later")
	add(later < 0, human.Spoken(-later)+" sooner")
	add(!was.MayDuplicate && now.MayDuplicate, "may now duplicate")
	add(was.MayDuplicate && !now.MayDuplicate, "no duplicate now")
	add(len(parts) == 0, "no difference")
	return strings.Join(parts, "; ")
}

// pinBaseline keeps the scene, and its inputs in words.
func (m *model) pinBaseline() { m.baseline, m.baselineInputs = m.shown, m.inputsInWords() }

func (m *model) inputsInWords() (words []string) {
	for _, f := range m.fields {
		if f.isShown(m.shown) {
			words = append(words, f.label+" "+safetext.Escape(f.value(m)))
		}
	}
	return words
}

// baselineName names the baseline by the inputs in which it differs from what is shown.
func (m *model) baselineName() string {
	const most = 3
	now := m.inputsInWords()
	was := slices.DeleteFunc(slices.Clone(m.baselineInputs), func(text string) bool { return slices.Contains(now, text) })
	if len(was) == 0 || len(was) > most {
		return "the baseline"
	}
	return strings.Join(was, ", ")
}
