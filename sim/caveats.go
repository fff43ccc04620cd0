package sim

import (
	"fmt"
	"slices"

	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim/internal/channels"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// caveats names what lies outside the simulation, where it bears on this run.
func (s *Simulator) caveats(t *Timeline) []string {
	switch t.Operation {
	case wholeTurn:
		return append(lenientScript(t), s.runCaveats()...)
	case wholeReply:
		return append(lenientScript(t), s.chatCaveats(t, nil)...)
	}
	return append(lenientScript(t), s.sendCaveats(t)...)
}

// lenientScript speaks up if a success is owed to a server that does not hold to its own hint.
func lenientScript(t *Timeline) []string {
	for i, r := range t.Requests[:max(0, len(t.Requests)-1)] {
		if r.EarlyRetry && t.Requests[i+1].OK {
			return []string{fmt.Sprintf("The script lets request %d succeed before the hint has passed, where a real server may refuse it. "+
				"For a limit that lasts, write 429@%ss.", i+2, human.Number(float64(r.HintMs)/1000))}
		}
	}
	return nil
}

func (s *Simulator) sendCaveats(t *Timeline) []string {
	var notes []string
	add := func(applies bool, note string) {
		if applies {
			notes = append(notes, note)
		}
	}
	released, failed := !s.target.IsDocumented(), t.Outcome == Failed
	operations := make([]wire.Operation, len(s.operations))
	for i, step := range s.operations {
		operations[i] = step.Operation
	}
	sends := slices.ContainsFunc(operations, wire.Operation.IsSend)

	// Where the whole reply or turn is known, it says what follows a failed send or call.
	operation := wire.Operation(t.Operation)
	add(failed && operation == wire.Turn && !released,
		"Not simulated: a real release goes on to its own recovery, auth profiles and fallback models. Name one to see the whole turn.")
	add(failed && sends && !released,
		"Not simulated: a real release has a delivery queue, which replays some failed sends. Name one to see what becomes of a reply.")
	queueKnown := s.target.Queue() != nil
	add(failed && sends && queueKnown && operation != wire.Message,
		"Not simulated: the delivery queue replays some failed sends. The operation reply shows which.")
	add(failed && sends && released && !queueKnown,
		"Not simulated: the delivery queue may replay the whole send at the next gateway start, parts already delivered included.")

	return append(notes, s.chatCaveats(t, operations)...)
}

func (s *Simulator) chatCaveats(t *Timeline, operations []wire.Operation) []string {
	if s.chat == nil {
		return nil
	}
	run := channels.Run{Operations: operations, Script: s.steps, Delivered: t.Outcome == Delivered, Sends: t.Sends}
	return s.chat.Caveats(run)
}
