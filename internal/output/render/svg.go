package render

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// The picture has its own background, so it reads the same on a light or a dark page.
const (
	svgPaper, svgEdge, svgInk, svgFaint = "#161b22", "#57606a", "#e6edf3", "#9ea7b3"
	svgGood, svgBad, svgCaution         = "#56d364", "#ff7b72", "#e3b341"
	svgWait, svgHint, svgBand           = "#58a6ff", "#d2a8ff", "#262c36"

	svgWidth, svgMargin, svgRow, svgLine = 960.0, 20.0, 40.0, 18.0
	svgAxisLeft, svgAxisWidth            = 250.0, 640.0
	svgLane, svgLabelColumns             = 26.0, 30
	svgChar                              = 7.3 // the width of a 12 px monospace character
)

type canvas struct {
	strings.Builder
	y     float64
	scale Scale
}

func (c *canvas) x(ms int64) float64 { return svgAxisLeft + c.scale.Place(ms) }

func (c *canvas) text(x, y float64, colour, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" fill="%s">%s</text>`+"\n", x, y, colour, html.EscapeString(safetext.Escape(text)))
}

func (c *canvas) box(left, right, top, height float64, colour string, opacity float64) {
	if right > left {
		fmt.Fprintf(c, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s" fill-opacity="%g"/>`+"\n", left, top, right-left, height,
			colour, opacity)
	}
}

// paragraph writes text in the colour of its first words.
func (c *canvas) paragraph(text page.Text) {
	const columns = 124
	colours := map[page.Style]string{page.Faint: svgFaint, page.Good: svgGood, page.Bad: svgBad, page.Caution: svgCaution}
	for line := range strings.Lines(ansi.Wrap(text.String(), columns, "")) {
		c.y += svgLine
		c.text(svgMargin, c.y, cmp.Or(colours[text[0].Style], svgInk), strings.TrimSuffix(line, "\n"))
	}
}

// TimelineSVG writes a simulation as a self-contained waterfall, under a name if it has one.
func TimelineSVG(w io.Writer, name string, s *whatif.Simulation) {
	c, last := &canvas{y: 10}, cmp.Or(s.Then, s)
	heading := cmp.Or(name, s.Script)
	c.paragraph(page.Strong.On(heading))
	claim := s.OpenClaw
	claim.Remark = ""
	c.paragraph(page.Faint.On(title(s) + " on " + claim.String()))
	c.waterfall(s.Joined())
	if s.Then != nil {
		c.paragraph(page.Plain.On(firstPartEnd(s)))
		c.notes(s, conditions(s))
		c.y += svgLine
		c.box(svgMargin, svgWidth-svgMargin, c.y, 1, svgEdge, 1)
		c.y += svgLine / 2
		c.paragraph(page.Strong.On(wholeHeading(s)))
		c.waterfall(last.Timeline)
	}
	c.paragraph(Outcome(last.Timeline))
	c.paragraph(page.Plain.On(otherEnds(last)))
	c.paragraph(page.Plain.On(PrimaryNext(last.Timeline)))
	if s.Then != nil {
		c.notes(last, wholeSettings(last))
	} else {
		c.notes(s, conditions(s))
	}

	height := c.y + svgMargin
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%g" height="%.0f" viewBox="0 0 %[1]g %.0[2]f" `+
		`font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="12">`+"\n", svgWidth, height)
	fmt.Fprintf(w, "<title>%s</title>\n", html.EscapeString(safetext.Escape(heading)+": "+Verdict(last.Timeline)))
	fmt.Fprintf(w, `<rect x="0.5" y="0.5" width="%g" height="%.0f" rx="8" fill="%s" stroke="%s"/>`+"\n", svgWidth-1, height-1, svgPaper,
		svgEdge)
	fmt.Fprint(w, c.String(), "</svg>\n")
}

func (c *canvas) notes(s *whatif.Simulation, settings string) {
	if s.Sample != nil {
		c.paragraph(page.Plain.On(strings.Join(SampleSummary(s.Sample), "; ")))
	}
	c.paragraph(page.Join("; ", page.Faint.On(settings), page.Faint.On(s.OpenClaw.Remark)))
	for _, note := range footnotes(s) {
		c.paragraph(note)
	}
}

func (c *canvas) waterfall(t *sim.Timeline) {
	rows, height := Rows(t), 0.0
	for _, row := range rows {
		height += rowHeight(row)
	}
	c.scale = NewScale(svgAxisWidth, false, t.Requests, t.Events)
	c.y += svgRow - 10
	c.axis(height)
	model := ""
	for _, row := range rows {
		model = cmp.Or(row.Model, model)
		for _, o := range t.Outages {
			if row.Kind != TurnRow && (o.On == "" || slices.Contains(o.Models, model)) {
				c.box(c.x(o.StartMs), c.x(o.EndMs), c.y, rowHeight(row), svgBad, 0.13)
			}
		}
		switch row.Kind {
		case LaneRow:
			c.lane(row)
		case TurnRow:
			c.turn(row)
		case EventRow:
			c.event(row.Event)
		default:
			c.request(LineOf(t, row), t.Requests[row.Request:][:row.Count])
		}
		c.y += rowHeight(row)
	}
	c.legend()
	if ChatLine(t) != "" {
		c.chat(t.Chat)
	}
}

// chat draws the messages that are left, each in its place along the text, so that gaps and overlaps show.
func (c *canvas) chat(messages []sim.Message) {
	const height = 18.0
	at := func(percent int) float64 { return svgAxisLeft + float64(svgAxisWidth*float64(percent)/100) }
	c.y += svgLine / 2
	c.text(svgMargin, c.y+13, svgInk, "the chat holds, of the text")
	c.box(at(0), at(100), c.y, height, svgBand, 1)
	reached := 0
	for _, m := range messages {
		if m.From < reached && m.To > 0 {
			c.y += height + 2
			c.box(at(0), at(100), c.y, height, svgBand, 1)
		}
		left, right, colour := at(m.From), at(m.To)-2, svgGood
		if m.To == 0 {
			left, right = at(100)+4, svgWidth-svgMargin
		} else {
			reached = m.To
		}
		if m.Preview {
			colour = svgWait
		}
		c.box(left, right, c.y, height, colour, 0.35)
		c.text(left+4, c.y+13, svgInk, ansi.Truncate(messageName(m), int((right-left-4)/svgChar), ""))
	}
	c.y += height + svgLine/2
}

func rowHeight(row Row) float64 {
	if row.Kind == LaneRow {
		return svgLane
	}
	return svgRow
}

// caption writes from the moment ms on, or as much further left as it needs.
func (c *canvas) caption(ms int64, y float64, colour, text string) {
	const columns = 94
	text = ansi.Truncate(text, columns, "…")
	c.text(min(c.x(ms), svgWidth-svgMargin-float64(svgChar*float64(ansi.StringWidth(text)))), y, colour, text)
}

// stretch draws the time that an event lasts, up to the picture's edge.
func (c *canvas) stretch(e *sim.Event, top, height float64, colour string) {
	right := c.x(e.EndMs)
	if e.EndMs > c.scale.End() {
		right = svgWidth - svgMargin
	}
	c.box(c.x(e.StartMs), right, top, height, colour, 0.35)
}

func (c *canvas) lane(row Row) {
	baseline := c.y + svgLane - 9
	c.box(svgMargin-8, svgWidth-svgMargin+8, c.y+3, svgLane-6, svgBand, 1)
	c.text(svgMargin, baseline, svgInk, ansi.Truncate(row.Model, svgLabelColumns, "…"))
	if e := row.Event; e != nil {
		c.stretch(e, c.y+3, svgLane-6, svgCaution)
		c.caption(e.StartMs, baseline, svgInk, human.Exact(e.EndMs-e.StartMs)+" retry window")
	} else if row.Remark != "" {
		c.text(svgAxisLeft, baseline, svgFaint, row.Remark)
	}
}

func (c *canvas) turn(row Row) {
	c.box(svgMargin-8, svgWidth-svgMargin+8, c.y+2, 1, svgFaint, 1)
	c.box(c.x(row.Event.StartMs)-1, c.x(row.Event.StartMs)+1, c.y+2, 6, svgInk, 1)
	c.text(svgMargin, c.y+20, svgInk, row.Title)
	c.caption(0, c.y+20, svgInk, row.Remark)
	if row.Sequel != "" {
		c.caption(0, c.y+35, svgFaint, row.Sequel)
	}
}

func (c *canvas) event(e *sim.Event) {
	c.text(svgMargin, c.y+17, svgHint, string(e.Kind))
	c.stretch(e, c.y+8, 10, svgHint)
	c.caption(e.StartMs, c.y+34, svgHint, e.Text)
}

func (c *canvas) axis(height float64) {
	top := c.y + 6
	c.text(svgMargin, c.y, svgFaint, "time (long stretches shrunk)")
	for _, tick := range c.scale.Ticks(svgChar) {
		x := svgAxisLeft + tick.Place
		c.text(x, c.y, svgFaint, tick.Label)
		c.box(x-0.5, x+0.5, top, height, svgEdge, 0.45)
	}
	c.y = top
}

// request draws a line, with a mark for each of the requests that it stands for.
func (c *canvas) request(l Line, requests []sim.Request) {
	r := l.Request
	middle, answered := c.y+13, r.AtMs+r.StallMs
	colour := svgBad
	if r.OK {
		colour = svgGood
	}
	c.text(svgMargin, middle+4, colour, ansi.Truncate(l.Number+"  "+r.Answer, svgLabelColumns, "…"))
	from := Sender(r)
	if l.Step != "" && l.Step != from {
		from = l.Step + ", " + from
	}
	if r.Profile != "" {
		from += ", " + r.Profile
	}
	c.text(svgMargin, middle+20, svgFaint, ansi.Truncate(from, svgLabelColumns, "…"))

	c.box(c.x(r.AtMs), c.x(answered), middle-1.5, 3, svgBad, 1)
	c.box(c.x(answered+r.WaitMinMs), c.x(answered+r.WaitMaxMs), middle-8, 16, svgWait, 0.35)
	c.box(c.x(answered), c.x(answered+r.WaitMs), middle-4, 8, svgWait, 1)
	if r.HintMs > 0 {
		c.box(c.x(answered+r.HintMs)-1, c.x(answered+r.HintMs)+1, middle-10, 20, svgHint, 1)
	}
	for _, one := range requests {
		fmt.Fprintf(c, `<circle cx="%.1f" cy="%.1f" r="5" fill="%s"/>`+"\n", c.x(one.AtMs), middle, colour)
	}

	why, ink := Why(r), svgInk
	if r.WaitMs > 0 {
		why = "wait " + human.Exact(r.WaitMs) + "; " + why
	}
	if marks := risks(r); marks != nil {
		why, ink = strings.Join(marks, "; ")+"; "+why, svgCaution
	}
	c.caption(r.AtMs, middle+21, ink, why)
}

func (c *canvas) legend() {
	c.y += svgLine + 4
	x := svgAxisLeft
	for _, key := range []struct {
		name, colour           string
		width, height, opacity float64
	}{
		{"wait", svgWait, 16, 8, 1}, {"jitter range", svgWait, 16, 16, 0.35}, {"stall", svgBad, 16, 3, 1},
		{"server's hint", svgHint, 2, 16, 1}, {"outage", svgBad, 16, 16, 0.2},
	} {
		c.box(x, x+key.width, c.y-4-key.height/2, key.height, key.colour, key.opacity)
		c.text(x+key.width+6, c.y, svgFaint, key.name)
		x += key.width + float64(svgChar*float64(len(key.name))) + 30
	}
	c.y += 10
}
