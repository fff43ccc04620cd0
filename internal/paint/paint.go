// Package paint is the palette of every terminal output. It keeps to the 16
// ANSI colours, which the user's theme has tuned for a light or a dark background.
package paint

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
)

// Ink is a style. The zero value leaves text as it is.
type Ink struct{ before, after string }

// On returns text in the ink.
func (i Ink) On(text string) string {
	if text == "" {
		return ""
	}
	return i.before + text + i.after
}

// Palette is an ink for each meaning. The zero value has no colour.
type Palette struct {
	Strong, Faint, Good, Bad, Caution, Accent, Hint, Selected Ink
}

// New returns the palette for what r can show.
func New(r *lipgloss.Renderer) Palette {
	// Rendering once and keeping the codes makes a frame of thousands of cells cheap.
	ink := func(s lipgloss.Style) Ink {
		before, after, _ := strings.Cut(s.Render("*"), "*")
		return Ink{before, after}
	}
	colour := func(ansi string) lipgloss.Style { return r.NewStyle().Foreground(lipgloss.Color(ansi)) }
	return Palette{
		Strong: ink(r.NewStyle().Bold(true)), Faint: ink(r.NewStyle().Faint(true)), Selected: ink(r.NewStyle().Reverse(true)),
		Bad: ink(colour("1")), Good: ink(colour("2")), Caution: ink(colour("3")), Hint: ink(colour("5")), Accent: ink(colour("6")),
	}
}
