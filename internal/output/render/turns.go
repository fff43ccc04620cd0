package render

import (
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim"
)

// turnsEnding says how the last of several turns ends, and what went wrong before it.
func turnsEnding(t *sim.Timeline) string {
	failed, rerouted := 0, 0
	for _, turn := range t.Turns[:len(t.Turns)-1] {
		if turn.Outcome != sim.Delivered {
			failed++
		} else if turn.AnsweredBy != t.Models[0] {
			rerouted++
		}
	}
	text := fmt.Sprintf("turn %d, the last: %s", len(t.Turns), runEnding(t.Judged(), t.Models[0]))
	switch {
	case failed > 0 && rerouted > 0:
		return fmt.Sprintf("%s; before it, %d failed and %d went to a fallback", text, failed, rerouted)
	case failed > 0:
		return fmt.Sprintf("%s; before it, %d failed", text, failed)
	case rerouted > 0:
		return fmt.Sprintf("%s; before it, %d went to a fallback", text, rerouted)
	}
	return text
}

// PrimaryNext returns the sentence on when the primary is next asked after a run's last turn, or "" if the primary answered.
func PrimaryNext(t *sim.Timeline) string {
	t = t.Joined()
	return primaryNext(t.PrimaryNextMs, t.ElapsedMs)
}

func primaryNext(dueMs *int64, endMs int64) string {
	switch {
	case dueMs == nil:
		return ""
	case *dueMs <= endMs:
		return "The next turn asks the primary again."
	}
	return "No turn asks the primary before " + human.Spoken(*dueMs) + "."
}

// turnRow heads one of several turns.
func turnRow(t *sim.Timeline, turn int, begins *sim.Event) Row {
	own := t.Turns[turn]
	return Row{
		Kind: TurnRow, Request: begins.After, Event: begins, Title: fmt.Sprintf("Turn %d, at %s", turn+1, human.Spoken(own.AtMs)),
		Remark: runEnding(own.Result, t.Models[0]) + ".", Sequel: primaryNext(own.PrimaryNextMs, begins.EndMs),
	}
}

// HasWait reports whether another request of the same turn, send or call follows a request.
func HasWait(t *sim.Timeline, request int) bool {
	return request < len(t.Requests)-1 &&
		(t.Turns == nil || !slices.ContainsFunc(t.Events, func(e sim.Event) bool { return e.Kind == sim.EventTurn && e.After == request+1 }))
}
