package render

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/output/page"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// column is one column of the table of requests. One whose cells are all empty is left out.
type column struct {
	heading string
	cell    func(l Line) page.Text
	// spare, if above 0, ranks the columns that a narrow terminal does without, the first to go being 1.
	spare int
}

// requestColumns returns the columns for a page's medium. Markdown has no lanes, so it names each request's model, and it draws no bars.
func requestColumns(t *sim.Timeline, rows []Row, isMarkdown bool) []column {
	layered := slices.ContainsFunc(t.Requests, func(r sim.Request) bool { return r.Layer != sim.LayerFlow })
	var longest int64
	for _, row := range rows {
		if row.Kind == RequestRow {
			l := LineOf(t, row)
			longest = max(longest, l.StallMs, l.WaitMaxMs)
		}
	}
	only := func(wanted bool, text page.Text) page.Text {
		if !wanted {
			return nil
		}
		return text
	}
	plain := page.Plain.On
	return []column{
		{heading: "#", cell: func(l Line) page.Text { return plain(l.Number) }},
		{heading: "model", cell: func(l Line) page.Text { return only(isMarkdown, page.Code.On(l.Model)) }},
		{heading: "step", cell: func(l Line) page.Text { return plain(l.Step) }},
		{heading: "at", cell: func(l Line) page.Text { return plain(human.Exact(l.AtMs)) }},
		{heading: "sent by", spare: 2, cell: func(l Line) page.Text { return only(layered, plain(Sender(l.Request))) }},
		{heading: "profile", spare: 3, cell: func(l Line) page.Text { return page.Code.On(l.Profile) }},
		{heading: "answer", cell: func(l Line) page.Text { return answerStyle(l.Request, isMarkdown).On(l.Answer) }},
		{heading: "wait", cell: func(l Line) page.Text { return only(l.HasWait, plain(human.Exact(l.WaitMs))) }},
		{spare: 4, cell: func(l Line) page.Text { return only(!isMarkdown, bar(l.Request, longest)) }},
		{heading: "jitter range", spare: 1, cell: func(l Line) page.Text {
			return only(l.WaitMinMs != l.WaitMaxMs, plain(human.Range(l.WaitMinMs, l.WaitMaxMs)))
		}},
		{heading: "why", cell: func(l Line) page.Text { return MarkedWhy(l.Request) }},
	}
}

func answerStyle(r sim.Request, isMarkdown bool) page.Style {
	switch {
	case isMarkdown:
		return page.Code
	case r.OK:
		return page.Good
	}
	return page.Bad
}

// requestRows writes rows of a timeline as a table, with a blank line on each side.
func requestRows(p page.Page, t *sim.Timeline, rows []Row) {
	columns, table := requestColumns(t, Rows(t), p.IsMarkdown()), page.NewTable()
	for c, column := range columns {
		table.Headings = append(table.Headings, column.heading)
		if column.spare > 0 {
			table.Spare = append(table.Spare, c)
		}
	}
	slices.SortFunc(table.Spare, func(a, b int) int { return columns[a].spare - columns[b].spare })
	for _, row := range rows {
		switch {
		case row.Kind == RequestRow:
			cells, line := make([]page.Text, len(columns)), LineOf(t, row)
			for c, column := range columns {
				cells[c] = column.cell(line)
			}
			table.Add(cells...)
		case row.Kind == TurnRow:
			table.AddAcross(page.Join(" ", (page.Strong | page.Accent).On(row.Title+":"), page.Plain.On(row.Remark), page.Plain.On(row.Sequel)))
		case row.Kind == EventRow:
			table.AddAcross(page.Hint.On("At " + human.Exact(row.Event.StartMs) + ", " + row.Event.Text + "."))
		case row.Remark != "" || !p.IsMarkdown():
			table.AddAcross(page.Join(" ", (page.Strong | page.Code).On(row.Model), page.Faint.On(laneRemark(row))))
		}
	}
	p.Gap()
	p.Indented(2).Table(table)
	p.Gap()
	p.Say(page.Plain, ChatLine(t))
}

func laneRemark(row Row) string {
	switch {
	case row.Remark != "":
		return "(" + row.Remark + ")"
	case row.Event != nil:
		return "(retry window " + human.Range(row.Event.StartMs, row.Event.EndMs) + ")"
	}
	return ""
}

// senders has an operator's words for the layers whose names in JSON are not that.
var senders = map[string]string{
	sim.LayerFlow: "first try", "attempt-loop": "retry", "recovery": "retry", "sdk": "SDK retry", "421-repeat": "421 repeat",
	"routes": "next route", "http-client": "HTTP client", "next-profile": "next profile", "next-model": "fallback",
}

// Sender names the layer that sent a request.
func Sender(r sim.Request) string { return cmp.Or(senders[r.Layer], r.Layer) }

// Why is a request's reason, with what else shaped the time around it.
func Why(r sim.Request) string {
	why := safetext.Escape(r.Reason)
	if r.StallMs > 0 {
		why = "stalled " + human.Exact(r.StallMs) + ", " + why
	}
	// The reason for a requeue already names the scheduler.
	if isHeld(r) && (r.WaitLayer == sim.LayerThrottle || r.BackoffMs > 0) {
		why += "; held by the " + r.WaitLayer
	}
	if r.WaitLayer == sim.LayerGroupQuota {
		why += "; the group's 20 requests a minute are used up"
	}
	return why
}

// MarkedWhy is [Why] with the request's risks after it.
func MarkedWhy(r sim.Request) page.Text {
	why := page.Plain.On(Why(r))
	for _, mark := range risks(r) {
		why = page.Join("; ", why, (page.Strong | page.Caution).On(mark))
	}
	return why
}

// risks are what a timeline marks on a request.
func risks(r sim.Request) (marks []string) {
	if r.MayDuplicate {
		marks = append(marks, "possible duplicate")
	}
	if r.EarlyRetry {
		marks = append(marks, "early: the hint was "+human.Exact(r.HintMs))
	}
	return marks
}

// bar is drawn by square root, so that short waits show beside long ones.
func bar(r sim.Request, longestMs int64) page.Text {
	const width = 12
	cells := func(ms int64) int { return int(math.Ceil(width * math.Sqrt(float64(ms)/float64(max(1, longestMs))))) }
	return slices.Concat(page.Bad.On(strings.Repeat("~", cells(r.StallMs)/2)), page.Accent.On(strings.Repeat("█", cells(r.WaitMs))),
		page.Faint.On(strings.Repeat("░", cells(r.WaitMaxMs)-cells(r.WaitMs))))
}

// isHeld reports whether a layer below the attempt loop set the length of the pause.
func isHeld(r sim.Request) bool {
	return r.WaitLayer == sim.LayerThrottle || r.WaitLayer == sim.LayerScheduler
}
