// Package page writes a report for a terminal or as Markdown, from one layout. It does the wrapping and the escaping.
package page

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/output/paint"
)

// Page is a report that is being written.
type Page struct {
	*sheet
	indent int
}

// sheet is what a page shares with its indented parts.
type sheet struct {
	w          io.Writer
	ink        paint.Palette
	isMarkdown bool
	// A blank line is written only once something follows it.
	isStarted, owesGap, isInList bool
}

// Terminal returns a page of text, as wide as ink says.
func Terminal(w io.Writer, ink paint.Palette) Page { return Page{sheet: &sheet{w: w, ink: ink}} }

// Markdown returns a page of Markdown.
func Markdown(w io.Writer) Page { return Page{sheet: &sheet{w: w, isMarkdown: true}} }

// IsMarkdown reports the medium, for the rare part that differs in more than its looks.
func (p Page) IsMarkdown() bool { return p.isMarkdown }

// Indented returns the same page with its margin moved right. Markdown has no margin.
func (p Page) Indented(cells int) Page { return Page{p.sheet, p.indent + cells} }

// Gap asks for a blank line. There is never more than one, and none at either end of the page.
func (p Page) Gap() { p.owesGap = p.isStarted }

// Raw writes a block that is already in the page's medium. It is for our own words only.
func (p Page) Raw(block string) {
	if p.owesGap || p.isInList {
		fmt.Fprintln(p.w)
	}
	fmt.Fprintln(p.w, strings.TrimRight(block, "\n"))
	p.isStarted, p.owesGap, p.isInList = true, p.isMarkdown, false
}

// Line writes a paragraph, unless it is empty.
func (p Page) Line(texts ...Text) {
	switch text := slices.Concat(texts...); {
	case len(text) == 0:
	case p.isMarkdown:
		p.Raw(text.Markdown())
	default:
		p.hang("", text.Painted(p.ink))
	}
}

// Hanging writes a paragraph for a terminal, with its later lines indented.
func (p Page) Hanging(text Text) {
	const deeper = 4
	first, rest, wraps := strings.Cut(Wrap(text.Painted(p.ink), p.room()), "\n")
	p.Raw(strings.Repeat(" ", p.indent) + first)
	if wraps {
		p.Indented(deeper).hang("", strings.ReplaceAll(rest, "\n", " "))
	}
}

// Unbroken writes a line for a terminal, however long it is.
func (p Page) Unbroken(texts ...Text) { p.Raw(slices.Concat(texts...).Painted(p.ink)) }

// Say writes a paragraph in one style.
func (p Page) Say(style Style, words string) { p.Line(style.On(words)) }

// Heading starts a section. Its level counts from 1, for the page's title.
func (p Page) Heading(level int, style Style, words string) {
	p.Gap()
	if p.isMarkdown {
		p.Raw(strings.Repeat("#", level) + " " + Plain.On(words).Markdown())
	} else {
		p.Say(Strong|style, words)
	}
}

// Bullet writes one entry of a list.
func (p Page) Bullet(texts ...Text) {
	if text := slices.Concat(texts...); p.isMarkdown {
		p.listEntry(text.Markdown())
	} else {
		p.hang("- ", text.Painted(p.ink))
	}
}

func (p Page) listEntry(markdown string) {
	p.owesGap, p.isInList = p.owesGap && !p.isInList, false
	p.Raw("- " + markdown)
	p.isInList = true
}

// Labelled writes a paragraph beside a label, which is padded to width. In Markdown it is an entry of a list.
func (p Page) Labelled(label Text, width int, texts ...Text) {
	if p.isMarkdown {
		p.Bullet(Join(" ", Strong.On(strings.TrimSpace(label.String())), slices.Concat(texts...)))
	} else {
		p.hang(pad(label.Painted(p.ink), width), slices.Concat(texts...).Painted(p.ink))
	}
}

// Command writes a shell command. One that is too wide goes on after a backslash, so that it can still be pasted.
func (p Page) Command(command string) {
	if p.isMarkdown {
		p.Verbatim("sh", Plain.On(command).String())
		return
	}
	const goesOn = " \\"
	margin, text := strings.Repeat(" ", p.indent), Plain.On(command).String()
	// Inside quotes, a backslash would not join the lines.
	if p.room() < ansi.StringWidth(text) && !strings.ContainsAny(text, `'"`) {
		const glue = "\u00a0" // keeps a flag with its value; escaping has left none in the text
		words := strings.Split(text, " ")
		for i, word := range words[:len(words)-1] {
			if words[i] += " "; strings.HasPrefix(word, "--") && !strings.HasPrefix(words[i+1], "--") {
				words[i] = word + glue
			}
		}
		text = strings.NewReplacer("\n", goesOn+"\n  "+margin, glue, " ").Replace(Wrap(strings.Join(words, ""), p.room()-len(goesOn)-2))
	}
	p.Raw(margin + p.ink.Accent.On(text))
}

// Verbatim writes lines that must keep their layout. They must be safe to print.
func (p Page) Verbatim(language, lines string) {
	lines = strings.TrimRight(lines, "\n")
	if !p.isMarkdown {
		margin := strings.Repeat(" ", p.indent)
		p.Raw(margin + strings.ReplaceAll(lines, "\n", "\n"+margin))
		return
	}
	fence := "```"
	for strings.Contains(lines, fence) {
		fence += "`"
	}
	p.Raw(fence + language + "\n" + lines + "\n" + fence)
}

// SeverityStyle is how a severity is shown.
func SeverityStyle(s item.Severity) Style {
	return map[item.Severity]Style{item.Error: Bad, item.Warning: Caution, item.Note: Hint}[s]
}

// Items writes each item after its severity, with its repair and its command.
func (p Page) Items(items ...item.Item) {
	for _, it := range items {
		label := string(it.Severity) + ": "
		p.Labelled(SeverityStyle(it.Severity).On(label), 0, Join("; ", Plain.On(it.Text), Plain.On(it.Repair)))
		if it.Command != "" {
			p.Indented(len(label)).Command(it.Command)
		}
	}
}

// room returns the cells that are left of a line after the margin.
func (p Page) room() int {
	const unlimited = 1 << 30
	if p.ink.Columns == 0 {
		return unlimited
	}
	return p.ink.Columns - p.indent
}

// hang writes text after lead, and keeps its later lines in the column where it starts.
func (p Page) hang(lead, text string) {
	const narrowest = 16
	start := ansi.StringWidth(lead)
	if width := p.room() - start; width >= narrowest {
		text = strings.ReplaceAll(Wrap(text, width), "\n", "\n"+strings.Repeat(" ", p.indent+start))
	}
	p.Raw(strings.TrimRight(strings.Repeat(" ", p.indent)+lead+text, " "))
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}
