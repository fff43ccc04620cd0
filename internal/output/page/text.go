package page

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Style is what a piece of text means, and so how each medium shows it. Strong may be added to any other, as in Strong|Bad.
type Style int

// The styles. Markdown shows only Strong and Code.
const (
	Plain Style = iota
	Faint
	Good
	Bad
	Caution
	Hint
	Accent
	Code // a user's name for something, a step or a flag

	Strong Style = 1 << 4
)

// Span is words in one style.
type Span struct {
	Style Style
	Words string
}

// Text is styled words. It belongs to no medium: a page escapes it as it writes it.
type Text []Span

// On returns words in the style.
func (s Style) On(words string) Text {
	if words == "" {
		return nil
	}
	return Text{{s, words}}
}

// Join puts texts one after another, with separator between those that are not empty.
func Join(separator string, texts ...Text) (joined Text) {
	for _, text := range texts {
		if len(joined) > 0 && len(text) > 0 {
			joined = append(joined, Plain.On(separator)...)
		}
		joined = append(joined, text...)
	}
	return joined
}

// And returns t with plain words after it.
func (t Text) And(words string) Text { return slices.Concat(t, Plain.On(words)) }

// String returns the words alone.
func (t Text) String() string { return t.Painted(paint.Palette{}) }

// Painted returns t for a terminal.
func (t Text) Painted(ink paint.Palette) string {
	inks := [...]paint.Ink{Faint: ink.Faint, Good: ink.Good, Bad: ink.Bad, Caution: ink.Caution, Hint: ink.Hint, Accent: ink.Accent, Code: {}}
	var out strings.Builder
	for _, span := range t {
		words := inks[span.Style&^Strong].On(safetext.Escape(span.Words))
		if span.Style&Strong != 0 {
			words = ink.Strong.On(words)
		}
		out.WriteString(words)
	}
	return out.String()
}

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "://", `\://`, "www.", `www\.`,
)

// Markdown returns t so that Markdown shows its words as they are.
func (t Text) Markdown() string {
	var out strings.Builder
	for _, span := range t {
		words := safetext.Escape(span.Words)
		if span.Style&^Strong == Code && !strings.ContainsAny(words, "`|<") {
			words = "`" + words + "`"
		} else {
			words = markdownEscapes.Replace(words)
		}
		if span.Style&Strong != 0 {
			words = "**" + words + "**"
		}
		out.WriteString(words)
	}
	return out.String()
}

// Sentence gives a phrase a capital and a full stop.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	if !strings.HasSuffix(phrase, "?") {
		phrase = strings.TrimSuffix(phrase, ".") + "."
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}

// Wrap breaks text at spaces into lines of at most width cells. A step or a model's name stays whole, hyphens and all.
func Wrap(text string, width int) string {
	if len(text) <= width {
		return text
	}
	var lines []string
	start, at, used := 0, 0, 0
	for at < len(text) {
		end := at + wordLength(text[at:])
		word := strings.TrimRight(text[at:end], " ")
		cells := ansi.StringWidth(word)
		if line := strings.TrimRight(text[start:at], " "); word != "" && used+cells > width && line != "" {
			lines, start, used = append(lines, line), at, 0
		}
		used, at = used+cells+end-at-len(word), end
	}
	return strings.Join(append(lines, text[start:]), "\n")
}

// wordLength returns the bytes up to and with the first space, but keeps a unit of time with its number.
func wordLength(text string) (n int) {
	for word := range strings.SplitAfterSeq(text, " ") {
		if unit := strings.TrimRight(word, " .,;:)"); n > 0 && unit != "ms" && unit != "s" && unit != "min" && unit != "h" {
			break
		}
		n += len(word)
	}
	return n
}
