package tui

import (
	"cmp"
	"errors"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

func (m *model) title(subject string) string {
	left := m.ink.Selected.On(" retrylint ") + " " + m.ink.Strong.On(subject)
	claim := m.shown.Claim()
	right := claim.String()
	if ansi.StringWidth(left+right)+2 > m.width {
		right = claim.Version + ", " + string(claim.Evidence)
	}
	return pad(left, m.width-ansi.StringWidth(right)-2) + " " + m.ink.Faint.On(right)
}

func (m *model) subject() string {
	if i := m.presetShown(); i >= 0 {
		return presets[i].name
	}
	return "What if…"
}

func (m *model) header() []string {
	lines := []string{m.title(m.subject())}
	for row := subjectRow; row <= scriptRow; row++ {
		if f := m.focused(); m.mode == editing && f.long && f.row == row {
			lines = append(lines, " "+m.fieldView(f))
			continue
		}
		var cells []string
		for _, f := range m.fields {
			if f.row == row && f.isShown(m.shown) {
				cells = append(cells, m.fieldView(f))
			}
		}
		lines = append(lines, spread(cells, m.width)...)
	}
	if m.notice != "" {
		return append(lines, m.noticeLines()...)
	}
	return append(lines, " "+m.statusLine())
}

// spread sets cells as far apart as one line allows, up to a point, and wraps them if it must.
func spread(cells []string, width int) (lines []string) {
	const widestGap = 3
	spare := width - 1 - ansi.StringWidth(strings.Join(cells, ""))
	gap := strings.Repeat(" ", max(1, min(widestGap, spare/max(1, len(cells)-1))))
	for _, line := range pack(cells, gap, width-1) {
		lines = append(lines, " "+line)
	}
	return lines
}

// fieldView marks the focus with brackets, and an override with a star, as well as with colour.
func (m *model) fieldView(f *field) string {
	const longestValue = 24
	label, value := m.ink.Faint.On(f.label), safetext.Escape(f.value(m))
	if !f.long {
		value = ansi.Truncate(cmp.Or(value, "-"), longestValue, "…")
	}
	ink := m.ink.Strong
	if f.overridden != nil && f.overridden(m) {
		ink, value = m.ink.Caution, value+"*"
	}
	switch {
	case f == m.focused() && m.mode == editing:
		return label + " " + m.ink.Accent.On("[") + m.editor.View() + m.ink.Accent.On("]")
	case f == m.focused():
		return label + " " + m.ink.Selected.On("‹"+value+"›")
	}
	return label + " " + ink.On(value) + " "
}

// noticeLines wraps the notice. If it must cut, it keeps the end, where the cause follows a path.
func (m *model) noticeLines() []string {
	most := max(4, m.height/4)
	lines := strings.Split(ansi.Wrap(safetext.Escape(m.notice), m.width-2, ""), "\n")
	if len(lines) > most {
		lines = lines[len(lines)-most:]
		lines[0] = "…" + lines[0]
	}
	for i, line := range lines {
		lines[i] = " " + m.ink.Accent.On(line)
	}
	return lines
}

func (m *model) statusLine() string {
	step, inScript := errors.AsType[*sim.ScriptError](m.problem)
	switch f := m.focused(); {
	case inScript:
		// Point at the step, if the message still fits.
		message := safetext.Escape("^ " + step.Message)
		column := len("script [") + ansi.StringWidth(step.Script[:step.Start])
		if column+ansi.StringWidth(message) >= m.width {
			column, message = 0, safetext.Escape("! "+step.Message)
		}
		return strings.Repeat(" ", column) + m.ink.Bad.On(message)
	case m.problem != nil:
		return m.ink.Bad.On("! " + safetext.Escape(m.problem.Error()))
	default:
		return m.ink.Faint.On(f.about)
	}
}
