package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// offerLog starts on the list of a log's causes and incidents, at the worst cause.
func (m *model) offerLog(log *explain.Report) {
	if log != nil {
		m.causes, m.incidents, m.mode = log.Causes, log.Recent, choosing
	}
}

// chosenIncident returns the incident at the cursor or, for a cause, its latest that has a replay.
func (m *model) chosenIncident() explain.Incident {
	if m.entry >= len(m.causes) {
		return m.incidents[m.entry-len(m.causes)]
	}
	cause := m.causes[m.entry]
	for _, i := range slices.Backward(m.incidents) {
		if i.Replay != nil && i.Cause == cause.Cause && (i.Channel == cause.Channel || i.Channel == logs.Unnamed) {
			return i
		}
	}
	return explain.Incident{}
}

const incidentDetailHeight = 8

func (m *model) incidentListHeight() int {
	const titleAndHelp = 2
	return max(1, m.height-incidentDetailHeight-titleAndHelp)
}

func (m *model) onListKey(msg tea.KeyMsg) tea.Cmd {
	if key.Matches(msg, keys.Accept) {
		return m.openIncident(m.chosenIncident())
	}
	if key.Matches(msg, keys.Cancel, keys.Incidents) {
		m.mode = browsing
	}
	m.entry, _ = move(msg, m.entry, m.incidentListHeight(), len(m.causes)+len(m.incidents))
	return nil
}

// move applies a key that goes up or down a list.
func move(msg tea.KeyMsg, at, height, count int) (to int, handled bool) {
	switch page := max(1, height-1); {
	case key.Matches(msg, keys.Up):
		at--
	case key.Matches(msg, keys.Down):
		at++
	case key.Matches(msg, keys.PageUp):
		at -= page
	case key.Matches(msg, keys.PageDown):
		at += page
	case key.Matches(msg, keys.First):
		at = 0
	case key.Matches(msg, keys.Last):
		at = count - 1
	default:
		return at, false
	}
	return max(0, min(at, count-1)), true
}

func (m *model) openIncident(incident explain.Incident) tea.Cmd {
	if incident.Replay == nil {
		m.notice = "There is no replay of this."
		return nil
	}
	m.mode, m.baseline, m.selected = browsing, nil, 0
	m.config, m.inputs = incident.Replay.Config(), incident.Replay.Inputs()
	m.notice = fmt.Sprintf("Lines %d–%d of the log: %s.", incident.Lines[0], incident.Lines[1], incident.Ending)
	if incident.Guessed {
		m.notice += " The script is a guess."
	}
	return m.refresh()
}

func (m *model) incidentList() []string {
	var titles []string
	for _, c := range m.causes {
		titles = append(titles, render.CauseTitle(c).String())
	}
	for _, i := range m.incidents {
		titles = append(titles, safetext.Escape(i.Title()))
	}
	height := m.incidentListHeight()
	top := max(0, min(m.entry-height/2, len(titles)-height))
	var lines []string
	for i := top; i < min(top+height, len(titles)); i++ {
		if title := ansi.Truncate(titles[i], m.width-2, "…"); i == m.entry {
			lines = append(lines, m.ink.Selected.On("▸ "+title))
		} else {
			lines = append(lines, "  "+title)
		}
	}
	return append(fit(lines, height), m.entryDetail()...)
}

func (m *model) entryDetail() []string {
	var text strings.Builder
	ink := m.ink
	ink.Columns = m.width
	p, title := page.Terminal(&text, ink).Indented(1), ""
	if m.entry < len(m.causes) {
		cause := m.causes[m.entry]
		title = fmt.Sprintf("Cause %d of %d, %s", m.entry+1, len(m.causes), explain.Place(cause.Span, false))
		p.Line(render.CauseTitle(cause))
		render.CauseRepair(p, cause)
	} else {
		incident := m.chosenIncident()
		title = fmt.Sprintf("Incident %d of %d, %s", m.entry-len(m.causes)+1, len(m.incidents), explain.Place(incident.Span, false))
		p.Say(page.Plain, string(incident.Cause)+": "+incident.Ending+".")
		if incident.Guessed {
			p.Say(page.Caution, "The script is a guess: other faults print the same lines.")
		}
	}
	p.Say(page.Accent, m.notice)
	return append([]string{m.rule(title, m.width)}, strings.Split(strings.TrimRight(text.String(), "\n"), "\n")...)
}
