package tui

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/output/render"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// listHeight is how many rows of the timeline fit.
func (m *model) listHeight() int {
	detail, result := m.panelHeights()
	return max(1, m.roomBelowHeader()-detail-result)
}

// chart is the columns that the rows share, and the glyphs that they have used.
type chart struct {
	number, step, answer, track, why int
	scale                            render.Scale
	used                             map[rune]bool
}

const waitColumn, flagColumn = 9, 6

func (c chart) labelWidth() int { return 2 + c.number + c.step + c.answer + waitColumn - 1 }

// stepOf is what tells a request from its neighbours: a flow's step, a part of a reply, or an auth profile.
func stepOf(l render.Line) string {
	_, name, _ := strings.Cut(l.Profile, ":")
	return safetext.Escape(cmp.Or(l.Step, name, l.Profile))
}

func (m *model) newChart(inView []render.Row) chart {
	const wide, mostOnAxis, longestStep = 140, 40, 10
	s := m.shown
	c := chart{number: len(strconv.Itoa(len(s.Requests))) + 1, answer: len("answer "), used: map[rune]bool{}}
	// The axis holds the whole of a run, unless that is too long to read: then it follows the rows in view.
	requests, labelled := s.Requests, s.rows
	if len(requests) > mostOnAxis {
		labelled = inView
		requests = requests[min(inView[0].Request, len(requests)-1):min(inView[len(inView)-1].Request+1, len(requests))]
	}
	for _, r := range requests {
		c.answer = max(c.answer, min(len(r.Answer), m.width/4)+1)
	}
	for _, row := range labelled {
		if row.Kind != render.RequestRow {
			continue
		}
		l := render.LineOf(s.timeline, row)
		c.number = max(c.number, ansi.StringWidth(l.Number)+1)
		if step := stepOf(l); step != "" {
			c.step = max(c.step, len("step "), min(len(step), longestStep)+1)
		}
	}
	for _, name := range s.timeline.Models {
		c.answer += max(0, min(len(name)+1, m.width*2/5)-c.labelWidth())
	}
	if m.baseline != nil && len(s.Requests) <= mostOnAxis {
		requests = slices.Concat(requests, outline(m.baseline.Requests, mostOnAxis))
	}
	if m.width >= wide {
		c.why = m.width * 3 / 10
	}
	c.track = m.width - c.labelWidth() - flagColumn - c.why - 2
	c.scale = render.NewScale(float64(c.track-1), m.linear, requests, s.timeline.Events)
	return c
}

// outline is the first requests and the last, if there are more than most.
func outline(requests []sim.Request, most int) []sim.Request {
	if len(requests) <= most {
		return requests
	}
	return slices.Concat(requests[:most/4], requests[len(requests)-1:])
}

func (m *model) waterfall() []string {
	height, rows := m.listHeight(), m.shown.rows
	inView := rows[m.scroll:min(m.scroll+height, len(rows))]
	c := m.newChart(inView)
	lines := []string{m.axis(c)}
	if m.baseline != nil {
		lines = append(lines, m.baselineRow(c))
	}
	spare := height - len(inView)
	height += len(lines)
	for offset, row := range inView {
		if m.revealed > 0 && row.Request >= m.revealed {
			break
		}
		rowLines := strings.Split(m.row(c, row, offset == 0), "\n")
		if extra := len(rowLines) - 1; extra <= spare { // a reason goes on below its row while there are lines to spare
			lines, spare = append(lines, rowLines...), spare-extra
		} else {
			lines = append(lines, strings.TrimRight(rowLines[0], " ")+"…")
		}
	}
	return append(fit(lines, height), m.legendLine(c, inView))
}

func (m *model) legendLine(c chart, inView []render.Row) string {
	var items []string
	if count := len(m.shown.Requests); len(inView) < len(m.shown.rows) {
		last := inView[len(inView)-1]
		if last.Kind == render.RequestRow {
			last.Request += last.Count
		}
		items = append(items, m.ink.Strong.On(fmt.Sprintf("%d–%d of %d", min(inView[0].Request+1, last.Request), last.Request, count)))
	}
	for _, entry := range legend {
		if c.used[entry.glyph] {
			items = append(items, m.legendItem(entry.glyph, entry.short))
		}
	}
	return " " + strings.Join(items, "  ")
}

func (m *model) axis(c chart) string {
	cells := slices.Repeat([]rune{'─'}, c.track+flagColumn)
	for _, tick := range c.scale.Ticks(1) {
		at, label := int(math.Round(tick.Place)), []rune("┬"+tick.Label)
		if at+len(label) <= len(cells) {
			copy(cells[at:], label)
		}
	}
	step := "key"
	if m.shown.Channel().IsChat() {
		step = "step"
	}
	heading := pad("  #", 2+c.number) + pad(step, c.step) + pad("answer", c.answer-1)
	return m.ink.Faint.On(heading + fmt.Sprintf("%*s ", waitColumn, "wait") + string(cells))
}

// line puts a track between its label and what is said of it.
func (m *model) line(c chart, label string, t track, flag, why string) string {
	for _, glyph := range t.cells {
		if glyph != ' ' {
			c.used[glyph] = true
		}
	}
	line := pad(label, c.labelWidth()) + " " + m.paintTrack(t) + m.ink.Caution.On(pad(flag, flagColumn))
	if c.why > 0 {
		margin := " "
		for part := range strings.SplitSeq(page.Wrap(why, c.why-1), "\n") {
			line, margin = line+margin+m.ink.Faint.On(part), "\n"+strings.Repeat(" ", m.width-c.why+1)
		}
	}
	return line
}

// baselineRow draws the whole of the pinned run on one line, so that it is always in view.
func (m *model) baselineRow(c chart) string {
	t, b := newTrack(c.track, c.scale), m.baseline.timeline
	for _, r := range b.Requests {
		t.wait(r)
	}
	for _, r := range b.Requests {
		t.request(r)
	}
	label := m.ink.Hint.On("  baseline")
	if b.ElapsedMs < c.scale.Marks[0] {
		return pad(label, c.labelWidth()) + " " + m.ink.Faint.On("◂ "+render.Verdict(b))
	}
	return m.line(c, label, t, "", render.Verdict(b))
}

func (m *model) row(c chart, row render.Row, isTop bool) string {
	t := newTrack(c.track, c.scale)
	switch row.Kind {
	case render.LaneRow:
		label := " " + m.ink.Strong.On(safetext.Escape(row.Model))
		if row.Remark != "" {
			return pad(label, c.labelWidth()) + " " + m.ink.Faint.On(row.Remark)
		}
		if row.Event == nil {
			return label
		}
		t.fill(row.Event.StartMs, row.Event.EndMs, glyphWindow)
		t.bracket(row.Event.StartMs, row.Event.EndMs, " "+human.Exact(row.Event.EndMs-row.Event.StartMs)+" ")
		return m.line(c, label, t, "", row.Event.Text)
	case render.TurnRow:
		return pad(" "+m.ink.Accent.On(row.Title), c.labelWidth()) + " " + pad(row.Remark+" "+row.Sequel, m.width-c.labelWidth()-1)
	case render.EventRow:
		e := row.Event
		t.fill(e.StartMs, e.EndMs, glyphEvent)
		t.put(e.StartMs, glyphEvent)
		label := fmt.Sprintf("%*s%s %s", 2+c.number, "", e.Kind, human.Rough(e.EndMs-e.StartMs))
		return m.line(c, m.ink.Hint.On(label), t, "", safetext.Escape(e.Text))
	default:
		return m.requestRow(c, t, row, isTop)
	}
}

func (m *model) requestRow(c chart, t track, row render.Row, isTop bool) string {
	s, i, l := m.shown, row.Request, render.LineOf(m.shown.timeline, row)
	r, step, wait, flag := l.Request, stepOf(l), "", ""
	if !isTop && i > 0 && r.Part == nil && s.Requests[i-1].Step == r.Step && s.Requests[i-1].Target == r.Target {
		step = ""
	}
	if l.HasWait {
		wait = human.Exact(r.WaitMs)
	}
	if len(wait) >= waitColumn {
		wait = human.Rough(r.WaitMs)
	}
	if r.EarlyRetry {
		flag = " early"
	} else if r.MayDuplicate {
		flag = " dup?"
	}
	label := " " + pad(l.Number, c.number) + pad(pad(step, c.step-1), c.step) + pad(safetext.Escape(r.Answer), c.answer-1) +
		fmt.Sprintf("%*s", waitColumn, wait)
	if i <= m.selected && m.selected < i+row.Count {
		label = m.ink.Selected.On("▸" + label)
	} else {
		label = " " + label
	}
	t.outages(s.timeline.Outages, r.Model)
	t.wait(r)
	t.doubts(r)
	for _, one := range s.Requests[i:][:row.Count] {
		t.request(one)
	}
	return m.line(c, label, t, flag, render.Why(r))
}

// skipFolded moves a selection that has come from one request into a run of edits on to that run's edge.
func (m *model) skipFolded(from int) {
	for _, row := range m.shown.rows {
		if end := row.Request + row.Count; row.Request < m.selected && m.selected < end {
			m.selected = row.Request
			if from == row.Request {
				m.selected = end
			}
		}
	}
}

// keepSelectionInView also shows the lanes and events next to the selected request, as far as they fit.
func (m *model) keepSelectionInView() {
	rows, height := m.shown.rows, m.listHeight()
	m.selected = max(0, min(m.selected, m.visibleRequests()-1))
	first, _ := slices.BinarySearchFunc(rows, m.selected,
		func(r render.Row, request int) int {
			return r.Request + max(0, r.Count-1) - request
		})
	at := first + slices.IndexFunc(rows[first:], func(r render.Row) bool { return r.Kind == render.RequestRow })
	last := at
	for last+1 < len(rows) && rows[last+1].Kind != render.RequestRow {
		last++
	}
	m.scroll = min(max(m.scroll, last-height+1), first)
	m.scroll = max(0, min(max(m.scroll, at-height+1), len(rows)-height))
}
