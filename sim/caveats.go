package sim

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// caveats names what lies outside the simulation, where it bears on this run.
func (s *Simulator) caveats(t *Timeline) []string {
	switch t.Operation {
	case wholeTurn:
		return append(lenientScript(t), s.runCaveats(t)...)
	case wholeReply:
		return append(lenientScript(t), s.replyCaveats(t)...)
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
	channel, released, failed := s.scenario.Channel, !s.target.IsDocumented(), t.Outcome == Failed
	sends := slices.ContainsFunc(s.operations, wire.Operation.IsSend)

	// On a release whose whole story is known, that story follows a failed message or turn.
	operation := wire.Operation(t.Operation)
	add(failed && operation == wire.Turn && !released,
		"Not simulated: a real release goes on to its own recovery, auth profiles and fallback models. Name one to see the whole turn.")
	add(failed && sends && !released,
		"Not simulated: a real release has a delivery queue, which replays some failed sends. Name one to see what becomes of a reply.")
	queueKnown := s.target.Queue() != nil
	add(failed && sends && queueKnown && operation != wire.Message,
		"Not simulated: the delivery queue replays some failed sends. The operation reply shows which, for a text.")
	add(failed && sends && released && !queueKnown,
		"Not simulated: the delivery queue may replay the whole send at the next gateway start, parts already delivered included.")

	tuned := released && sends && channel == Telegram && t.Policy != channel.DefaultPolicy()
	add(tuned && s.target.Has(release.FinalRepliesUseBlock),
		"The bot's streamed replies ignore the retry block. The operation reply shows what becomes of them.")
	add(tuned && !s.target.Has(release.FinalRepliesUseBlock),
		"The bot's replies ignore the retry block on this release. The operation reply shows what becomes of them.")

	add(released && failed && channel == Discord && t.Policy.Attempts > 1 && s.target.Has(release.GatewayDownAttempts) &&
		s.scripted(func(step fault.Step) bool { return step.Status == 0 }),
		"Not simulated: while Discord's gateway socket is down, network faults get two more attempts.")
	add(released && channel == Discord && s.isFlow() && slices.Contains(s.operations, wire.Media) && s.target.Has(release.MediaTooLargeFallback) &&
		s.scripted(func(step fault.Step) bool { return step.Status == http.StatusRequestEntityTooLarge }),
		"Not simulated: after a 413 the text is cut afresh with a notice added, which can take one more request.")
	return notes
}
