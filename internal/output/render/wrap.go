package render

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/paint"
)

// Wrap breaks prose at the terminal's width, if there is one.
func Wrap(text string, ink paint.Palette) string { return hang(text, 0, ink) }

// hang wraps what follows the first indent cells of a line, and keeps it in that column.
func hang(line string, indent int, ink paint.Palette) string {
	const narrowest = 16
	if ink.Columns-indent < narrowest || ansi.StringWidth(line) <= ink.Columns {
		return line
	}
	rest := page.Wrap(ansi.TruncateLeft(line, indent, ""), ink.Columns-indent)
	return ansi.Truncate(line, indent, "") + strings.ReplaceAll(rest, "\n", "\n"+strings.Repeat(" ", indent))
}

func sentence(phrase string) string { return page.Sentence(phrase) }

// WrapWords is [page.Wrap].
func WrapWords(text string, width int) string { return page.Wrap(text, width) }
