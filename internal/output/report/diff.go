package report

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Diff returns a unified diff of changes to a config. It drops context until no line needs masking, so that the diff applies.
// If a changed line itself must be masked, masked is true, and no hunk of any file has a header that patch or Git would
// accept: one would write the mask into the file, and the others would make half of a move.
func Diff(changes ...edit.Change) (diff string, masked bool) {
	var exact, forReading []string
	var old, changed []*syntax.File
	for _, c := range changes {
		old, changed = append(old, parseAs(c.File, c.File.Text)), append(changed, parseAs(c.File, c.Text))
	}
	moved := movedValues(slices.Concat(old, changed))
	for i, c := range changes {
		before, after := maskedSides(old[i], changed[i], moved)
		edits := udiff.Lines(c.File.Text, c.Text)
		read, _ := unified(c.File, edits, udiff.DefaultContextLines, readingHeader, before, after)
		if slices.Contains(forReading, read) {
			continue // two configs include this file
		}
		text, altered := "", true
		for context := udiff.DefaultContextLines; altered && context >= 0; context-- {
			text, altered = unified(c.File, edits, context, patchHeader, before, after)
		}
		exact, forReading, masked = append(exact, text), append(forReading, read), masked || altered
	}
	if masked {
		return strings.Join(forReading, ""), true
	}
	return strings.Join(exact, ""), false
}

// lineRange is the lines of one side of a hunk, from 0.
type lineRange struct{ start, end int }

// String names an empty range by the line before it, as patch expects.
func (r lineRange) String() string {
	if r.start == r.end {
		return fmt.Sprintf("%d,0", r.start)
	}
	return fmt.Sprintf("%d,%d", r.start+1, r.end-r.start)
}

func patchHeader(before, after lineRange) string { return fmt.Sprintf("@@ -%s +%s @@", before, after) }

func readingHeader(before, _ lineRange) string { return fmt.Sprintf("@ line %d", before.start+1) }

// PlainDiff is [Diff] for a generated page. It has no context, so that none of the user's own text shows.
func PlainDiff(c edit.Change) string {
	escaped := func(text string) func(int) string {
		lines := strings.Split(text, "\n")
		return func(i int) string { return safetext.Line(strings.TrimSuffix(lines[i], "\r")) + "\n" }
	}
	diff, _ := unified(c.File, udiff.Lines(c.File.Text, c.Text), 0, patchHeader, escaped(c.File.Text), escaped(c.Text))
	return diff
}

// unified writes the hunks itself: it shows other lines than were compared, and
// the library's headers are wrong for a hunk that is empty on one side.
func unified(
	f *syntax.File, edits []udiff.Edit, context int, header func(before, after lineRange) string, before, after func(line int) string,
) (diff string, altered bool) {
	name := safetext.Escape(f.Name)
	if strings.Contains(name, " ") {
		name += "\t" // tells patch where the name ends
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %[1]s\n", name)
	d, _ := udiff.ToUnifiedDiff(name, name, f.Text, edits, context) // the edits come from this text, so they fit
	growth := 0
	for _, hunk := range d.Hunks {
		var body strings.Builder
		oldStart, newStart := hunk.FromLine-1, hunk.FromLine-1+growth
		oldLine, newLine := oldStart, newStart
		for _, line := range hunk.Lines {
			var sign, shown string
			switch line.Kind {
			case udiff.Insert:
				sign, shown, newLine = "+", after(newLine), newLine+1
			case udiff.Delete:
				sign, shown, oldLine = "-", before(oldLine), oldLine+1
			default:
				sign, shown, oldLine, newLine = " ", before(oldLine), oldLine+1, newLine+1
			}
			altered = altered || shown != line.Content
			body.WriteString(sign + shown)
			if !strings.HasSuffix(shown, "\n") {
				body.WriteString("\n\\ No newline at end of file\n")
			}
		}
		growth = newLine - oldLine
		out.WriteString(header(lineRange{oldStart, oldLine}, lineRange{newStart, newLine}) + "\n" + body.String())
	}
	return out.String(), altered
}

// parseAs parses a text of an included or a main file, by itself.
func parseAs(file *syntax.File, text string) *syntax.File {
	f, _ := syntax.Parse(&syntax.File{Text: text})
	f.IncludedAt = file.IncludedAt
	return f
}

// maskedSides returns the lines of a file before and after a change. A comment
// is shown by the line on which it stood, so that a reader can see where it goes.
func maskedSides(old, changed *syntax.File, moved map[*syntax.Node]bool) (before, after func(line int) string) {
	words := func(comment syntax.Span) string { return strings.Join(strings.Fields(comment.Text()), " ") }
	oldLine, isKept := map[string]int{}, map[string]bool{}
	for _, comment := range slices.Backward(old.Comments) {
		oldLine[words(comment)] = old.Position(comment.Start).Line
	}
	for _, comment := range changed.Comments {
		isKept[words(comment)] = true
	}
	side := func(f *syntax.File) func(int) string {
		mask := configMask(f, moved)
		mask.CommentAt = func(offset int) string {
			i := sort.Search(len(f.Comments), func(i int) bool { return f.Comments[i].End > offset })
			if i == len(f.Comments) || f.Comments[i].Start > offset {
				return ""
			}
			if text := words(f.Comments[i]); isKept[text] && oldLine[text] > 0 {
				return fmt.Sprintf("(comment of line %d, kept)", oldLine[text])
			}
			return "(comment)"
		}
		return maskedLines(f.Text, mask)
	}
	return side(old), side(changed)
}

// maskedLines returns a function that gives a line, from 0, fit to print and with its own line end.
func maskedLines(text string, mask *safetext.Mask) func(int) string {
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return func(i int) string {
		start, end := starts[i], starts[i+1]
		content := strings.TrimSuffix(strings.TrimSuffix(text[start:end], "\n"), "\r")
		if rest, hasMark := strings.CutPrefix(content, "\ufeff"); hasMark && i == 0 {
			return "\ufeff" + mask.Show(len(content)-len(rest), len(content)) + text[len(content):end]
		}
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
const MaskedNotice = "Comments are not shown, and " + safetext.Hidden + " is a value that could be private;\n" +
	"the file keeps them. This diff is for reading: patch cannot apply it."
