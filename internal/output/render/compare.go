package render

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/compare"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// ComparisonView writes what changes between two targets.
type ComparisonView struct {
	// All lists every key and fault, where a short report would count the rest.
	All bool
}

// Text writes c for a terminal.
func (v ComparisonView) Text(w io.Writer, c *compare.Comparison, ink paint.Palette) {
	v.write(page{w: w, ink: ink}, c)
}

// Markdown writes c for a pull request or a ticket.
func (v ComparisonView) Markdown(w io.Writer, c *compare.Comparison, _ paint.Palette) {
	var out strings.Builder
	v.write(page{w: &out, isMarkdown: true}, c)
	fmt.Fprintln(w, strings.TrimSpace(strings.ReplaceAll(out.String(), "\n\n\n", "\n\n")))
}

func (v ComparisonView) write(p page, c *compare.Comparison) {
	if c.Upgrade != nil {
		verdict, why := startVerdict(c)
		p.line(p.strong(verdictInk(c.Upgrade, p.ink), verdict))
		if why != "" {
			p.line(why)
		}
		p.gap()
	}
	if p.isMarkdown {
		p.line("From " + Prose(c.OpenClaw.String()) + " to " + Prose(c.To.String()) + "; " + Prose(configName(c.Config)) + ".")
	} else {
		fmt.Fprintf(p.w, "From %s\nto   %s\n%s\n", p.ink.Strong.On(c.OpenClaw.String()), p.ink.Strong.On(c.To.String()), p.ink.Faint.On(configName(c.Config)))
	}
	for _, notice := range c.Warnings {
		if notice.Topic != effective.RetiredBlock && notice.Topic != effective.RetiredTimeout { // the keys say as much
			p.line(p.ink.Caution.On("warning:") + " " + p.prose(notice.Text))
		}
	}
	if c.Upgrade != nil && len(c.Upgrade.Keys) > 0 {
		v.refusedKeys(p, c)
	}
	if c.Before != nil {
		sideBySide(p, c)
	} else {
		v.changedFaults(p, c)
	}
}

// page writes one report in either of its forms.
type page struct {
	w          io.Writer
	ink        paint.Palette
	isMarkdown bool
}

func (p page) gap() { fmt.Fprintln(p.w) }

func (p page) line(text string) {
	if p.isMarkdown {
		fmt.Fprint(p.w, strings.TrimSpace(text), "\n\n")
	} else {
		fmt.Fprintln(p.w, hang(text, len(text)-len(strings.TrimLeft(text, " ")), p.ink))
	}
}

func (p page) heading(ink paint.Ink, text string) {
	p.gap()
	if p.isMarkdown {
		p.line("### " + Prose(text))
	} else {
		p.line(p.ink.Strong.On(ink.On(text)))
	}
}

func (p page) strong(ink paint.Ink, text string) string {
	if p.isMarkdown {
		return "**" + Prose(text) + "**"
	}
	return p.ink.Strong.On(ink.On(text))
}

// prose and code take text that is safe in a terminal.
func (p page) prose(text string) string {
	if p.isMarkdown {
		return Prose(text)
	}
	return text
}

func (p page) code(text string) string {
	if p.isMarkdown {
		return Code(text)
	}
	return text
}

// table writes t in columns or, if those are too wide for the terminal, each row as the sentence that prose makes of it.
func (p page) table(t Table, prose func(row []string) string) {
	if p.isMarkdown {
		t.Markdown(p.w)
		return
	}
	var columns strings.Builder
	t.Text(&columns, "  ", p.ink)
	isTooWide := func(line string) bool { return p.ink.Columns > 0 && ansi.StringWidth(line) > p.ink.Columns }
	if !slices.ContainsFunc(strings.Split(columns.String(), "\n"), isTooWide) {
		fmt.Fprint(p.w, columns.String())
		return
	}
	const bullet = "  - "
	for _, row := range t[1:] {
		fmt.Fprintln(p.w, hang(bullet+prose(row), len(bullet), p.ink))
	}
}

// shorten returns the first rows of t, or all of them, and how many it left out.
func (v ComparisonView) shorten(t Table, rows int) (Table, int) {
	if v.All || len(t) <= 1+rows+1 {
		return t, 0
	}
	return t[:1+rows], len(t) - 1 - rows
}

func (p page) more(count int, what string) {
	if count > 0 {
		p.line(p.ink.Faint.On(fmt.Sprintf("  and %d more; --all lists %s", count, what)))
	}
}

func sideBySide(p page, c *compare.Comparison) {
	before, after := c.Before.Requests, c.After.Requests
	table := Table{{"#", c.OpenClaw.Version, "", "", "", c.To.Version, "", ""}}
	for i := range max(len(before), len(after)) {
		mark := p.ink.Caution.On("≠")
		if i < min(len(before), len(after)) && compare.SameRequest(before[i], after[i]) {
			mark = "="
		}
		table.Add(slices.Concat([]string{strconv.Itoa(i + 1)}, requestCells(p, before, i), []string{mark}, requestCells(p, after, i))...)
	}
	p.heading(paint.Ink{}, title(c.Before))
	p.table(table, func(row []string) string { return strings.Join(strings.Fields(strings.Join(row[1:], " ")), " ") })
	p.gap()
	for _, s := range []*whatif.Simulation{c.Before, c.After} {
		ending(p, s.OpenClaw.Version, s)
		switch {
		case s.Then != nil:
			ending(p, "  the whole "+s.Then.Operation, s.Then)
			s = s.Then
		case s.ThenUnknown != "":
			p.line("  " + p.prose(sentence(s.ThenUnknown)))
		}
		for _, caveat := range s.Caveats {
			p.line("  " + p.ink.Faint.On(p.prose(caveat)))
		}
	}
	if !c.Differs {
		p.line("No difference.")
	}
}

func ending(p page, label string, s *whatif.Simulation) {
	p.line(fmt.Sprintf("%s: %s. %s.", label, outcomeInk(s.Outcome, p.ink).On(p.prose(Verdict(s.Timeline))), p.prose(Outlook(s.Operation, s.Bounds))))
}

// requestCells gives the time of a request, its answer and what follows it.
func requestCells(p page, requests []sim.Request, i int) []string {
	if i >= len(requests) {
		return []string{"-", "", ""}
	}
	r := requests[i]
	then := "wait " + human.Exact(r.WaitMs)
	if i == len(requests)-1 {
		then = r.Action
	} else if isHeld(r) {
		then += " (" + r.WaitLayer + ")"
	}
	answer := p.code(safetext.Escape(r.Answer))
	if r.Target != "" {
		answer += " from " + p.code(safetext.Escape(r.Target))
	}
	return []string{human.Exact(r.AtMs), answer, p.prose(then)}
}
