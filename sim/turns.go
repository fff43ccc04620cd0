package sim

import (
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// TurnTimeline is one of several turns. The times in its Result count from AtMs, and the rest from the start of the run.
type TurnTimeline struct {
	// AtMs is when it was asked for. A turn that is still running holds it up.
	AtMs     int64     `json:"at_ms"`
	Requests []Request `json:"requests"`
	Outages  []Outage  `json:"outages,omitempty"`
	Events   []Event   `json:"events,omitempty"`
	Result
	// PrimaryNextMs is as in [Timeline].
	PrimaryNextMs *int64 `json:"primary_next_ms,omitempty"`
}

// Turns returns how many turns the scenario has. Its results, bounds and samples are those of the last.
func (s *Simulator) Turns() int { return max(1, len(s.turn.AtMs)) }

// ForTurn returns a simulator whose results, bounds and samples are those of one turn, counted from 0.
func (s *Simulator) ForTurn(turn int) *Simulator {
	other := *s
	other.judged = turn
	return &other
}

func (w *world) AllowanceResetMs(t *wire.Target) int64 { return w.cursor.AllowanceResetMs(t) }

func (w *world) turnTimeline() TurnTimeline {
	turn := w.rows.finish()
	turn.AtMs, turn.Result = w.turnAtMs, w.result
	if w.conversation != nil && (turn.Outcome != Delivered || w.to.Place > 0) {
		turn.PrimaryNextMs = new(w.read(clock.Total) + w.conversation.PrimaryDueMs())
	}
	return turn
}

// models returns the names of a turn's chain, as they are shown.
func (s *Simulator) models() (names []string) {
	for _, m := range s.chain {
		names = append(names, m.Target.Model.String())
	}
	return names
}

func (t Timeline) with(turn TurnTimeline) Timeline {
	t.Requests, t.Outages, t.Events, t.Result, t.PrimaryNextMs = turn.Requests, turn.Outages, turn.Events, turn.Result, turn.PrimaryNextMs
	return t
}

// Judged returns the result of the turn that the simulator's bounds are about.
func (t *Timeline) Judged() Result {
	if t.Turns == nil {
		return t.Result
	}
	return t.Turns[t.judged].Result
}

// Joined returns all the turns as one timeline, in which an [EventTurn] begins each. Its result is
// that of the last, but for the number of requests and the time, which are those of the whole run.
func (t *Timeline) Joined() *Timeline {
	if t.Turns == nil {
		return t
	}
	last := t.Turns[len(t.Turns)-1]
	all := t.with(TurnTimeline{Result: last.Result, PrimaryNextMs: last.PrimaryNextMs})
	var endMs int64
	for i, turn := range t.Turns {
		startMs := max(endMs, turn.AtMs)
		endMs = turn.AtMs + turn.ElapsedMs
		text := fmt.Sprintf("turn %d is asked for at %s", i+1, human.Exact(turn.AtMs))
		for _, e := range slices.Concat([]Event{{Kind: EventTurn, StartMs: startMs, EndMs: endMs, Text: text}}, turn.Events) {
			e.After += len(all.Requests)
			all.Events = append(all.Events, e)
		}
		all.Requests, all.Outages = append(all.Requests, turn.Requests...), append(all.Outages, turn.Outages...)
	}
	all.RequestCount, all.ElapsedMs = len(all.Requests), endMs
	return &all
}
