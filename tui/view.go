package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
)

const minWidth, minHeight = 70, 20

func (m *model) View() string {
	if m.width == 0 {
		return ""
	}
	if m.width < minWidth || m.height < minHeight {
		message := fmt.Sprintf("The window is too small: %d×%d.\nIt needs %d×%d; q quits.", m.width, m.height, minWidth, minHeight)
		return lipgloss.Place(m.width, m.height, lipgloss.Center, lipgloss.Center, ansi.Wrap(message, m.width, ""))
	}

	var lines []string
	switch m.mode {
	case helping:
		lines = append([]string{m.title("Help")}, strings.Split(m.pager.View(), "\n")...)
	case confirming:
		lines = append([]string{m.title("Write this change?")}, strings.Split(m.pager.View(), "\n")...)
	case choosing:
		lines = append([]string{m.title("Causes and incidents in the log")}, m.incidentList()...)
	default:
		lines = slices.Concat(m.header(), m.waterfall(), m.footer())
	}
	lines = append(fit(lines, m.height-1), " "+m.ink.Faint.On(m.helpView().ShortHelpView(keys.shortHelp(m.mode, len(m.causes) > 0))))
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "…")
	}
	return strings.Join(lines, "\n")
}

// fit cuts or pads lines to a height.
func fit(lines []string, height int) []string {
	return append(lines[:min(len(lines), height):min(len(lines), height)], make([]string, max(0, height-len(lines)))...)
}

// pack puts as many cells on a line as fit, with gap between them.
func pack(cells []string, gap string, width int) (lines []string) {
	for _, cell := range cells {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+gap+cell) <= width {
			lines[last] += gap + cell
		} else {
			lines = append(lines, cell)
		}
	}
	return lines
}

// pad cuts or pads a line to a width.
func pad(text string, width int) string {
	text = ansi.Truncate(text, max(0, width), "…")
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

func (m *model) rule(title string, width int) string {
	return m.ink.Faint.On("── ") + m.ink.Strong.On(title) + m.ink.Faint.On(" "+strings.Repeat("─", max(0, width-ansi.StringWidth(title)-4)))
}
