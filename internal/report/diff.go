package report

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/retrylint/retrylint/internal/edit"
	"github.com/retrylint/retrylint/internal/paint"
	"github.com/retrylint/retrylint/internal/safetext"
)

// Diff returns a unified diff of a change to a config. It drops context until
// no line needs masking, so that the diff applies; if a changed line itself may
// hold a token, that is masked, and masked is true.
func Diff(c edit.Change) (diff string, masked bool) {
	before, after := maskedLines(c.File.Text), maskedLines(c.Text)
	edits, name := udiff.Lines(c.File.Text, c.Text), safetext.Escape(c.File.Name)
	for context := udiff.DefaultContextLines; ; context-- {
		// The edits come from the same text, so they fit it.
		d, _ := udiff.ToUnifiedDiff(name, name, c.File.Text, edits, context)
		masked = false
		added := 0
		for _, hunk := range d.Hunks {
			old := hunk.FromLine - 1
			for i, line := range hunk.Lines {
				shown := ""
				switch line.Kind {
				case udiff.Insert:
					shown = after(old + added)
					added++
				case udiff.Delete:
					shown = before(old)
					old, added = old+1, added-1
				default:
					shown = before(old)
					old++
				}
				masked = masked || shown != line.Content
				hunk.Lines[i].Content = shown
			}
		}
		if !masked || context == 0 {
			return d.String(), masked
		}
	}
}

// maskedLines returns a function that gives a line, from 0, fit to print and with its own line end.
func maskedLines(text string) func(int) string {
	mask, starts := safetext.NewMask(text), []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return func(i int) string {
		start, end := starts[i], starts[i+1]
		content := strings.TrimSuffix(strings.TrimSuffix(text[start:end], "\n"), "\r")
		return mask.Show(start, start+len(content)) + text[start+len(content):end]
	}
}

// PaintDiff colours a unified diff.
func PaintDiff(diff string, ink paint.Palette) string {
	var out strings.Builder
	for line := range strings.Lines(diff) {
		colour := map[byte]paint.Ink{'+': ink.Good, '-': ink.Bad, '@': ink.Accent}[line[0]]
		out.WriteString(colour.On(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return out.String()
}

// MaskedNotice goes with a diff that [Diff] has masked.
const MaskedNotice = "Values that could be tokens are shown as " + safetext.Hidden + "; the file keeps them."
