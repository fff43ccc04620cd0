package tui

import (
	"cmp"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/tune"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

type tuned struct {
	scene  *scene
	tuning *tune.Tuning
	err    error
}

// tune searches off the UI loop for settings that deliver the script.
func (m *model) tune() tea.Cmd {
	s, goal := m.shown, whatif.Goal{}
	if s.timeline.Outcome == sim.Delivered && s.timeline.FallbackMs > whatif.PromptFallback.FallbackWithinMs {
		goal = whatif.PromptFallback
	}
	m.notice = "Tuning…"
	return func() tea.Msg {
		tuning, err := tune.For(s.Case, goal, cmp.Or(s.Inputs().Script, "ok"))
		return tuned{s, tuning, err}
	}
}

// onTuned takes up the proposal, above a baseline of what it replaces. One for earlier inputs is dropped.
func (m *model) onTuned(msg tuned) tea.Cmd {
	switch t := msg.tuning; {
	case msg.scene != m.shown || m.mode != browsing:
	case msg.err != nil:
		m.notice = msg.err.Error()
	case t.Proposal == nil:
		m.notice = "No setting will do: " + t.Reason + "."
	case len(t.Changes) == 0 && t.Operation != m.shown.Scenario().Operation:
		m.inputs.Operation, m.notice = t.Operation, page.Sentence(render.WholeName(t.Operation)+" always gets through already")
		return m.refresh()
	case len(t.Changes) == 0:
		m.notice = "These settings always deliver it already."
	default:
		m.inputs.Operation = t.Operation // the goal may be that of the whole reply, which the baseline must then show too
		m.refresh()
		m.pinBaseline()
		m.inputs.Settings, m.notice = m.inputs.Settings.And(t.Proposal.Inputs().Settings), tunedNotice(t)
		return m.refresh()
	}
	return nil
}

func tunedNotice(t *tune.Tuning) string {
	var changes []string
	for _, c := range t.Changes {
		changes = append(changes, c.Setting.Name()+" "+string(c.To))
	}
	goal := "deliver it"
	if t.Goal.FallbackWithinMs > 0 {
		goal = "fall back within " + human.Exact(t.Goal.FallbackWithinMs)
	}
	notice := "To " + goal + ": " + strings.Join(changes, ", ") + ". w writes it."
	for _, caution := range t.Cautions {
		notice += " " + page.Sentence(caution.Text)
	}
	return notice
}
