package render

import (
	"slices"

	"github.com/retrylint/retrylint/sim"
)

// RowKind says what a [Row] shows.
type RowKind int

// The kinds.
const (
	RequestRow RowKind = iota
	LaneRow            // heads the requests to one model
	EventRow           // a cooldown or a restart
	TurnRow            // heads one of several turns
)

// Row is one line of a timeline, in any of its forms.
type Row struct {
	Kind RowKind
	// Request is the index of the row's request, or else of the next.
	Request int
	// Count is how many requests a request's row stands for: more than one for a run of edits.
	Count int
	// Model is a lane's, and Remark says why it has no requests, if so.
	Model, Remark string
	// Title names a turn. Its Remark is how it ends, and Sequel what that means for the next.
	Title, Sequel string
	// Event is the row's event, or a lane's retry window if it has one.
	Event *sim.Event
}

// Rows lays a timeline out: its requests, with a lane for each model and the events between them. Several turns must be joined.
func Rows(t *sim.Timeline) []Row {
	rows := make([]Row, 0, len(t.Requests))
	lane, turn, events := -1, 0, t.Events
	for i := 0; i <= len(t.Requests); i++ {
		for ; len(events) > 0 && events[0].After == i; events = events[1:] {
			switch e := &events[0]; {
			case e.Kind == sim.EventTurn:
				rows, lane, turn = append(rows, turnRow(t, turn, e)), -1, turn+1
			case e.Kind == sim.EventWindow && lane >= 0:
				rows[lane].Event = e
			case e.Kind == sim.EventSkipped:
				lane = len(rows)
				rows = append(rows, Row{Kind: LaneRow, Request: i, Model: e.Model, Remark: "skipped: every key for it is cooling down"})
			default:
				rows = append(rows, Row{Kind: EventRow, Request: i, Event: e})
			}
		}
		if i == len(t.Requests) {
			break
		}
		if model := t.Requests[i].Model; model != "" && (lane < 0 || rows[lane].Model != model || rows[lane].Remark != "") {
			lane = len(rows)
			rows = append(rows, Row{Kind: LaneRow, Request: i, Model: model})
		}
		count := foldedEdits(t.Requests, i)
		rows = append(rows, Row{Request: i, Count: count})
		i += count - 1
	}
	return append(rows, unusedLanes(t, rows)...)
}

func unusedLanes(t *sim.Timeline, rows []Row) (lanes []Row) {
	remark := "never tried"
	if t.Outcome == sim.Delivered {
		remark = "not needed"
	}
	for _, model := range t.Models {
		if !slices.ContainsFunc(rows, func(r Row) bool { return r.Model == model }) {
			lanes = append(lanes, Row{Kind: LaneRow, Request: len(t.Requests), Model: model, Remark: remark})
		}
	}
	return lanes
}

// rowsAfter leaves out the requests that an earlier timeline has shown, but for the one at which they part.
func rowsAfter(t, shown *sim.Timeline) []Row {
	same := 0
	for same < min(len(t.Requests), len(shown.Requests))-1 && sameRow(t.Requests[same], shown.Requests[same]) {
		same++
	}
	return slices.DeleteFunc(Rows(t), func(r Row) bool { return r.Kind == RequestRow && r.Request < same })
}

func sameRow(a, b sim.Request) bool {
	return a.AtMs == b.AtMs && a.Answer == b.Answer && a.WaitMs == b.WaitMs && a.Layer == b.Layer
}
