package render

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// column is one column of the table of requests. One whose cells are all empty is left out.
type column struct {
	heading string
	cell    func(i int, r sim.Request) string
	// spare, if above 0, ranks the columns that a narrow terminal does without, the first to go being 1.
	spare int
}

// requestColumns are those that text and Markdown share, given how each shows a user's words.
func requestColumns(t *sim.Timeline, name func(string) string, answer func(sim.Request) string) []column {
	layered := slices.ContainsFunc(t.Requests, func(r sim.Request) bool { return r.Layer != sim.LayerFlow })
	only := func(wanted bool, text string) string {
		if !wanted {
			return ""
		}
		return text
	}
	return []column{
		{heading: "#", cell: func(i int, _ sim.Request) string { return strconv.Itoa(i + 1) }},
		{heading: "step", cell: func(_ int, r sim.Request) string {
			return only(channel.IsFlow(t.Operation), strconv.Itoa(r.Step)+" "+r.Operation)
		}},
		{heading: "at", cell: func(_ int, r sim.Request) string { return human.Exact(r.AtMs) }},
		{heading: "sent by", spare: 2, cell: func(_ int, r sim.Request) string { return only(layered, Sender(r)) }},
		{heading: "profile", spare: 4, cell: func(_ int, r sim.Request) string { return only(r.Profile != "", name(r.Profile)) }},
		{heading: "answer", cell: func(_ int, r sim.Request) string { return answer(r) }},
		{heading: "wait", cell: func(i int, r sim.Request) string { return only(i < len(t.Requests)-1, human.Exact(r.WaitMs)) }},
	}
}

var jitterColumn = column{heading: "jitter range", spare: 1, cell: func(_ int, r sim.Request) string {
	if r.WaitMinMs == r.WaitMaxMs {
		return ""
	}
	return human.Range(r.WaitMinMs, r.WaitMaxMs)
}}

// tabulate has a line for each request among rows.
func tabulate(t *sim.Timeline, rows []Row, columns []column) Table {
	table := Table{make([]string, len(columns))}
	for c, column := range columns {
		table[0][c] = column.heading
	}
	for _, row := range rows {
		if row.Kind != RequestRow {
			continue
		}
		cells := make([]string, len(columns))
		for c, column := range columns {
			cells[c] = column.cell(row.Request, t.Requests[row.Request])
		}
		table.Add(cells...)
	}
	return table.withoutEmptyColumns()
}

// Requests writes the rows of a timeline, within the terminal's width if there is one.
func Requests(w io.Writer, t *sim.Timeline, indent string, ink paint.Palette) {
	requestRows(w, t, Rows(t), indent, ink)
}

func requestRows(w io.Writer, t *sim.Timeline, rows []Row, indent string, ink paint.Palette) {
	lines, whyStart := fittedLines(t, rows, indent, ink)
	fmt.Fprintln(w, lines[0])
	for _, row := range rows {
		switch row.Kind {
		case LaneRow:
			fmt.Fprintln(w, hang(indent+ink.Strong.On(safetext.Escape(row.Model))+ink.Faint.On(laneRemark(row)), len(indent), ink))
		case EventRow:
			fmt.Fprintln(w, hang(indent+"   "+ink.Hint.On(eventLine(row.Event)), len(indent)+3, ink))
		default:
			lines = lines[1:]
			fmt.Fprintln(w, hang(lines[0], whyStart, ink))
		}
	}
}

func laneRemark(row Row) string {
	switch {
	case row.Remark != "":
		return " (" + row.Remark + ")"
	case row.Event != nil:
		return " (retry window " + human.Range(row.Event.StartMs, row.Event.EndMs) + ")"
	}
	return ""
}

func eventLine(e *sim.Event) string {
	return "at " + human.Exact(e.StartMs) + ", " + safetext.Escape(e.Text)
}

// fittedLines does without spare columns until the reasons have room. It also says where those start.
func fittedLines(t *sim.Timeline, rows []Row, indent string, ink paint.Palette) (lines []string, whyStart int) {
	const roomForWhy, whyHeading = 40, "why"
	var longest int64
	for _, r := range t.Requests {
		longest = max(longest, r.StallMs, r.WaitMaxMs)
	}
	answer := func(r sim.Request) string {
		if r.OK {
			return ink.Good.On(safetext.Escape(r.Answer))
		}
		return ink.Bad.On(safetext.Escape(r.Answer))
	}
	columns := append(requestColumns(t, safetext.Escape, answer),
		column{spare: 3, cell: func(_ int, r sim.Request) string { return bar(r, longest, ink) }},
		jitterColumn,
		column{heading: whyHeading, cell: func(_ int, r sim.Request) string { return MarkedWhy(r, ink) }},
	)
	for spare := 1; ; spare++ {
		var text strings.Builder
		tabulate(t, rows, columns).Text(&text, indent, ink)
		lines = strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
		whyStart = ansi.StringWidth(lines[0]) - len(whyHeading)
		next := slices.IndexFunc(columns, func(c column) bool { return c.spare == spare })
		overflows := func(line string) bool { return ansi.StringWidth(line) > ink.Columns }
		if ink.Columns == 0 || next < 0 || whyStart+roomForWhy <= ink.Columns || !slices.ContainsFunc(lines, overflows) {
			return lines, whyStart
		}
		columns = slices.Delete(columns, next, next+1)
	}
}

// requestsMarkdown names each request's model, as a table has no room for lanes, and lists the events below.
func requestsMarkdown(w io.Writer, t *sim.Timeline, rows []Row) {
	columns := append(requestColumns(t, Code, func(r sim.Request) string { return Code(r.Answer) }),
		jitterColumn,
		column{heading: "why", cell: func(_ int, r sim.Request) string {
			why := Why(r)
			if r.Model != "" {
				why = Prose(why) // it may name a user's model or profile
			}
			for _, mark := range risks(r) {
				why += "; **" + mark + "**"
			}
			return why
		}},
	)
	columns = slices.Insert(columns, 1, column{heading: "model", cell: func(_ int, r sim.Request) string { return Code(r.Model) }})
	tabulate(t, rows, columns).Markdown(w)
	var notes []string
	for _, row := range rows {
		if row.Kind == EventRow {
			notes = append(notes, Prose(sentence(eventLine(row.Event))))
		} else if row.Remark != "" {
			notes = append(notes, Code(row.Model)+" is "+row.Remark+".")
		}
	}
	if len(notes) > 0 {
		fmt.Fprint(w, strings.Join(notes, " "), "\n\n")
	}
}

// Sender names the layer that sent a request.
func Sender(r sim.Request) string {
	if r.Layer == sim.LayerFlow {
		return "first try"
	}
	return r.Layer
}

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
	return why
}

// MarkedWhy is [Why] for a terminal, with the request's risks after it.
func MarkedWhy(r sim.Request, ink paint.Palette) string {
	why := Why(r)
	for _, mark := range risks(r) {
		why += ink.Caution.On("  ! " + mark)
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
func bar(r sim.Request, longestMs int64, ink paint.Palette) string {
	const width = 12
	cells := func(ms int64) int { return int(math.Ceil(width * math.Sqrt(float64(ms)/float64(max(1, longestMs))))) }
	return ink.Bad.On(strings.Repeat("~", cells(r.StallMs)/2)) + ink.Accent.On(strings.Repeat("█", cells(r.WaitMs))) +
		ink.Faint.On(strings.Repeat("░", cells(r.WaitMaxMs)-cells(r.WaitMs)))
}

// isHeld reports whether a layer below the attempt loop set the length of the pause.
func isHeld(r sim.Request) bool {
	return r.WaitLayer == sim.LayerThrottle || r.WaitLayer == sim.LayerScheduler
}
