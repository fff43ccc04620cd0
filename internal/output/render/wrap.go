package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/item"
	pg "github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/sim"
)

// Wrap breaks prose at the terminal's width, if there is one.
func Wrap(text string, ink paint.Palette) string { return hang(text, 0, ink) }

// hang wraps what follows the first indent cells of a line, and keeps it in that column.
func hang(line string, indent int, ink paint.Palette) string {
	const narrowest = 16
	if ink.Columns-indent < narrowest || ansi.StringWidth(line) <= ink.Columns {
		return line
	}
	rest := pg.Wrap(ansi.TruncateLeft(line, indent, ""), ink.Columns-indent)
	return ansi.Truncate(line, indent, "") + strings.ReplaceAll(rest, "\n", "\n"+strings.Repeat(" ", indent))
}

func sentence(phrase string) string { return pg.Sentence(phrase) }

func outcomeInk(o sim.Outcome, ink paint.Palette) paint.Ink {
	return map[sim.Outcome]paint.Ink{sim.Delivered: ink.Good, sim.Parked: ink.Caution, sim.Failed: ink.Bad}[o]
}

func warnings(w io.Writer, notices item.List, ink paint.Palette) {
	for _, notice := range notices {
		fmt.Fprintln(w, Wrap(ink.Caution.On("warning:")+" "+notice.Text, ink))
	}
}

// WrapWords is [pg.Wrap].
func WrapWords(text string, width int) string { return pg.Wrap(text, width) }
