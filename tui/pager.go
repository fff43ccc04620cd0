package tui

import (
	"strings"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/viewport"
	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/output/report"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// The help and the diff each fill the screen between a title and the help line.
func (m *model) openPager(as mode) {
	m.mode, m.pager = as, viewport.New(0, 0)
	m.layOutPager()
}

func (m *model) layOutPager() {
	m.pager.Width, m.pager.Height = m.width, max(1, m.height-2)
	switch m.mode {
	case helping:
		m.pager.SetContent(m.helpText())
	case confirming:
		m.pager.SetContent(m.diffText())
	default:
	}
}

func (m *model) helpView() help.Model {
	// The library's own greys assume that they know the background.
	return help.Model{Width: m.width - 2, ShortSeparator: "  ", FullSeparator: "   "}
}

func (m *model) helpText() string {
	items := []string{m.legendItem('*', "not the config's value")}
	for _, entry := range legend {
		items = append(items, m.legendItem(entry.glyph, strings.ReplaceAll(entry.long, " ", "\u00a0")))
	}
	const label = len("Steps     ")
	steps := ansi.Wrap("429 503 "+strings.Join(sim.StepNames(), " "), max(1, m.width-2-label), "")
	return "\n" + indent(m.helpView().FullHelpView(keys.fullHelp())+"\n\n"+ansi.Wrap(strings.Join(items, "  "), m.width-2, "")+`

Long stretches of time are shrunk so that short ones show (see z).

Steps     `+strings.ReplaceAll(steps, "\n", "\n"+strings.Repeat(" ", label))+`
Hints     429:retry_after=5 (chat)   429:retry-after=90 (models)
Repeats   503x5 (five times)   503@20s (every request for 20 s)
In a run  529:on=anthropic@10m (only that provider is down)`)
}

func (m *model) diffText() string {
	diff, masked := report.Diff(m.pending.Changes...)
	text := report.PaintDiff(strings.NewReplacer("\r", "", "\t", "    ").Replace(diff), m.ink)
	if masked {
		text += m.ink.Faint.On("What could be a token is shown as "+safetext.Hidden+"; the file keeps it.") + "\n"
	}
	return "\n" + indent(ansi.Hardwrap(text, max(1, m.width-2), true))
}

func indent(text string) string { return " " + strings.ReplaceAll(text, "\n", "\n ") }
