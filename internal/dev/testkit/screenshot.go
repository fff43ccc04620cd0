package testkit

import (
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/retrylint/retrylint/internal/output/paint"
)

// Colours returns the palette as a colour terminal gets it.
func Colours() paint.Palette {
	r := lipgloss.NewRenderer(io.Discard)
	r.SetColorProfile(termenv.ANSI256)
	return paint.New(r)
}

const screenPaper, screenInk = "#161b22", "#e6edf3"

// screenStyles has an entry for each code that the palette uses.
var screenStyles = map[string]string{
	"1": ` font-weight="bold"`, "2": ` fill="#9ea7b3"`, "7": ` fill="` + screenPaper + `"`,
	"31": ` fill="#ff7b72"`, "35": ` fill="#d2a8ff"`,
	"38;5;35": ` fill="#00af5f"`, "38;5;136": ` fill="#af8700"`, "38;5;32": ` fill="#0087d7"`,
}

// Screenshot draws terminal output as an SVG, each character in its own cell.
func Screenshot(screen string) string {
	const cell, row, margin = 8.4, 19, 14
	var body strings.Builder
	lines, columns := strings.Split(strings.TrimRight(screen, "\n"), "\n"), 0
	for y, line := range lines {
		column := 0
		for i, run := range strings.Split(line, "\x1b[") {
			var code string
			if i > 0 {
				code, run, _ = strings.Cut(run, "m")
			}
			if code == "7" {
				fmt.Fprintf(&body, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n",
					margin+float64(cell*float64(column)), margin+y*row, cell*float64(ansi.StringWidth(run)), row, screenInk)
			}
			for word := range strings.SplitSeq(run, " ") {
				if width := ansi.StringWidth(word); width > 0 {
					fmt.Fprintf(&body, `<text x="%.1f" y="%d" textLength="%.1f"%s>%s</text>`+"\n",
						margin+float64(cell*float64(column)), margin+y*row+14, cell*float64(width), screenStyles[code], html.EscapeString(word))
				}
				column += ansi.StringWidth(word) + 1
			}
			column--
		}
		columns = max(columns, column)
	}
	width, height := int(cell*float64(columns))+2*margin, len(lines)*row+2*margin
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-size="14" fill="%s" `+
		`font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace">`+"\n"+
		`<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n%s</svg>\n",
		width, height, screenInk, screenPaper, body.String())
}
