package tui

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// panelHeights returns the usual heights, so that the picture does not jump as one types. A panel whose
// text would be cut takes the lines that the other panel, and then the timeline, leave empty.
func (m *model) panelHeights() (detail, result int) {
	const ample = 50
	detail, result = m.usualHeights()
	wantsResult := len(strings.Split(strings.TrimRight(strings.Join(m.resultPanel(ample), "\n"), "\n"), "\n"))
	wantsDetail := detail
	if !m.distribution && m.width < sideBySide {
		wantsDetail = len(wrapWhileRoom(m.requestLines(m.width), m.width, ample))
	}
	usual := detail + result
	room := max(usual, m.roomBelowHeader()-len(m.shown.rows))
	total := min(room, max(usual, wantsDetail+wantsResult))
	switch {
	case wantsResult > result:
		result = min(wantsResult, total-min(detail, wantsDetail))
		return total - result, result
	case wantsDetail > detail:
		detail = min(wantsDetail, total-wantsResult)
		return detail, total - detail
	}
	return detail, result
}

// roomBelowHeader returns the lines that the timeline's rows and the panels share.
func (m *model) roomBelowHeader() int {
	const axisAndLegend, helpLine = 2, 1
	rows := m.height - len(m.header()) - axisAndLegend - helpLine
	if m.baseline != nil {
		rows--
	}
	return rows
}

// sideBySide is the width from which the distribution stands beside the request.
const sideBySide = 150

func (m *model) usualHeights() (detail, result int) {
	switch {
	case m.height >= 44:
		return 16, 8
	case m.height >= 32:
		return 6, 7
	case m.height >= 24 && m.baseline == nil:
		return 4, 5
	case m.height >= 24:
		return 3, 5
	}
	return 3, 4
}

func (m *model) footer() []string {
	detail, result := m.panelHeights()
	var upper []string
	switch half := m.width / 2; {
	case m.width >= sideBySide && !m.distribution:
		left := fit(wrapWhileRoom(m.requestLines(half-2), half-2, detail), detail)
		for i, line := range left {
			left[i] = pad(line, half)
		}
		right := fit(m.distributionPanel(m.width-half, detail), detail)
		upper = strings.Split(lipgloss.JoinHorizontal(lipgloss.Top, strings.Join(left, "\n"), strings.Join(right, "\n")), "\n")
	case m.distribution:
		upper = m.distributionPanel(m.width, detail)
	default:
		upper = wrapWhileRoom(m.requestLines(m.width), m.width, detail)
	}
	return slices.Concat(fit(upper, detail), m.resultPanel(result))
}

func (m *model) requestLines(width int) []string {
	r := m.shown.Requests[min(m.selected, len(m.shown.Requests)-1)]
	title := fmt.Sprintf("request %d at %s (%s): %s", m.selected+1, human.Exact(r.AtMs), render.Sender(r), safetext.Escape(r.Answer))
	if r.Target != "" {
		title += " from " + safetext.Escape(r.Target)
	}
	lines := []string{m.rule(title, width), " " + render.MarkedWhy(r).Painted(m.ink)}
	arithmetic := slices.Clone(r.Arithmetic)
	if r.WaitMinMs < r.WaitMaxMs {
		arithmetic = append(arithmetic, "any draw: "+human.Range(r.WaitMinMs, r.WaitMaxMs))
	}
	if detail, _ := m.usualHeights(); len(lines)+len(arithmetic) > detail {
		arithmetic = pack(arithmetic, "; ", width-1)
	}
	for _, line := range arithmetic {
		lines = append(lines, " "+m.ink.Accent.On(line))
	}
	return lines
}

func (m *model) distributionPanel(width, height int) []string {
	lines := []string{m.rule("distribution", width)}
	if m.shown.analysis == nil || m.shown.analysis.sample == nil {
		return append(lines, m.ink.Faint.On(" sampling…"))
	}
	sample := m.shown.analysis.sample
	var full bytes.Buffer
	render.Sample(page.Terminal(&full, m.ink), sample)
	if rows := strings.Split(indent(strings.TrimSpace(full.String())), "\n"); len(rows) < height {
		return append(lines, rows...)
	}
	summary, d := render.SampleSummary(sample), sample.ElapsedMs
	histogram := fmt.Sprintf(" %s %s %s", human.Exact(d.Min), m.ink.Accent.On(sparkline(d.Histogram)), human.Exact(d.Max))
	return append(lines, " "+summary[0], histogram, " "+summary[1], " "+summary[2])
}

func sparkline(bins []sim.Bin) string {
	const binWidth = 4
	heights := []rune(" ▁▂▃▄▅▆▇█")
	tallest := slices.MaxFunc(bins, func(a, b sim.Bin) int { return a.Runs - b.Runs }).Runs
	var line strings.Builder
	for _, bin := range bins {
		line.WriteString(strings.Repeat(string(heights[(bin.Runs*(len(heights)-1)+tallest-1)/tallest]), binWidth))
	}
	return line.String()
}
