package logs

import (
	"slices"
	"strings"
	"time"
)

// findTurn returns the turn that fits and has the event's ids or, failing that, the one that was heard of last.
func (r *reader) findTurn(e *event, fits func(*turn) bool) *turn {
	var best *turn
	rivals := false
	for _, t := range slices.Backward(r.turns) {
		if !fits(t) || t.excludes(e) {
			continue
		}
		if t.owns(e) {
			return t
		}
		rivals = rivals || best != nil && t.call().Model == best.call().Model
		if best == nil || t.call().LastLine > best.call().LastLine {
			best = t
		}
	}
	if rivals && e.target != "" && !e.fault.IsZero() && e.retry == 0 {
		best.call().Unsure = true
	}
	return best
}

func (r *reader) newTurn(target string, e *event) *turn {
	t := &turn{Turn: Turn{Outcome: Unknown}}
	t.addCall(target)
	t.note(e)
	r.turns = appendBounded(r.turns, t, maxOpen)
	r.hold(held{turn: t})
	return t
}

// addFailures gives failed requests for one model, oldest first, to the turn that made them. proof has its ids.
func (r *reader) addFailures(requests []event, proof *event) *turn {
	first := &requests[0]
	t := r.findTurn(proof, func(t *turn) bool { return t.expects(first.target, first.at.add(-first.took), proof) })
	switch {
	case t == nil:
		t = r.newTurn(first.target, first)
	case t.presumed:
		t.presumed, t.sent, t.Outcome, t.call().Outcome = false, false, Unknown, Unknown
	case !t.isOn(first.target):
		t.addCall(first.target)
	default:
		t.call().Outcome = Unknown
	}
	t.name(first.target)
	for i := range requests {
		t.addFault(requests[i].fault)
		t.note(&requests[i])
	}
	t.note(proof)
	return t
}

func (r *reader) callFailed(e *event) {
	requests := r.claim(e, claimWithin)
	if len(requests) == 0 && e.target == "" {
		return // with its fields dropped, the line of a success looks the same
	}
	if len(requests) == 0 {
		e.fault.Guessed = e.fault.Guessed || r.release.Eras != From9 // the SDK may have made several requests
		requests = []event{*e}
	}
	r.addFailures(requests, e).amendLastFault(e)
}

// turnAfterFailure finds the turn of a line that comments on a failure. If the lines of the failure
// itself are missing, as from a short paste, this one stands in for them.
func (r *reader) turnAfterFailure(e *event, isNews func(*turn) bool) *turn {
	requests := r.claim(e, claimWithin)
	if len(requests) > 0 {
		return r.addFailures(requests, e)
	}
	t := r.findTurn(e, func(t *turn) bool {
		return t.Outcome == Unknown && t.isOn(e.target) && isNews(t) && (t.owns(e) || e.at.follows(t.last, lateness))
	})
	if t == nil {
		return r.addFailures([]event{*e}, e)
	}
	t.name(e.target)
	t.note(e)
	return t
}

func (r *reader) retryDue(e *event) {
	t := r.turnAfterFailure(e, func(t *turn) bool { return !t.explained })
	t.amendLastFault(e)
	call := t.call()
	// The retry's number shows that the log began after the first failures.
	for len(call.Faults) > 0 && len(call.Faults) < e.retry && t.faults < maxFaults {
		call.Faults = slices.Insert(call.Faults, 0, Fault{Step: call.Faults[0].Step, Guessed: true})
		t.faults++
	}
	call.MaxRetries = max(call.MaxRetries, e.budget)
	t.explained, t.retrying, t.due = true, true, e.at.add(e.wait)
}

func (r *reader) retriesEnded(e *event) {
	t := r.turnAfterFailure(e, func(t *turn) bool { return !t.explained })
	t.amendLastFault(e)
	t.explained, t.call().Ending = true, e.ending
}

func (r *reader) profileRotated(e *event) {
	t := r.turnAfterFailure(e, func(t *turn) bool { return !t.retrying })
	call := t.call()
	call.Rotations, call.Ending = call.Rotations+1, Unexplained
	t.explained, t.retrying = true, true
}

// turnRepeated reopens a turn that had failed: some releases run a lone model once more.
func (r *reader) turnRepeated(e *event) {
	const pause = 2500 * time.Millisecond
	t := r.findTurn(e, func(t *turn) bool { return t.call().Outcome == Failed && e.at.follows(t.last, lateness) })
	if t != nil {
		t.note(e)
		t.Outcome, t.call().Outcome, t.decided = Unknown, Unknown, false
		t.explained, t.retrying, t.due = true, true, e.at.add(pause)
	}
}

func (r *reader) modelGivenUp(e *event) {
	if e.ending == KeyDisabled {
		r.keyDisabled(e)
		return
	}
	t := r.findTurn(e, func(t *turn) bool {
		return t.call().Outcome == Unknown && (t.owns(e) || !t.retrying && e.at.follows(t.last, lateness))
	})
	if t == nil && e.outcome == Failed {
		t = r.turnAfterFailure(e, func(*turn) bool { return false })
	}
	if t != nil {
		t.note(e)
		t.call().Outcome, t.retrying = Failed, false
	}
}

func (r *reader) keyDisabled(e *event) {
	t := r.findTurn(e, func(t *turn) bool {
		return t.Outcome == Unknown && t.call().FailoverTo != "" && t.expects(t.call().FailoverTo, e.at, e)
	})
	if t == nil {
		t = r.newTurn(string(e.channel), e)
	} else {
		t.addCall(t.call().FailoverTo)
		t.note(e)
	}
	t.call().Outcome, t.call().Ending = Failed, KeyDisabled
}

func (r *reader) fallbackDecided(e *event) {
	switch e.outcome {
	case Failed:
		t := r.turnAfterFailure(e, func(t *turn) bool { return !t.decided })
		call := t.call()
		if len(call.Faults) == 1 && call.Faults[0].IsZero() {
			call.Faults[0] = e.fault
		}
		call.Outcome, call.FailoverTo, t.decided, t.retrying = Failed, e.next, true, false
		if e.next == "" {
			t.fail()
		}
	case Delivered:
		t := r.findTurn(e, func(t *turn) bool {
			return t.Outcome == Unknown && e.at.follows(t.last, longestAnswer) &&
				(t.call().FailoverTo == e.target || len(t.Calls) > 1 && t.isOn(e.target) || t.owns(e))
		})
		if t != nil {
			t.note(e)
			t.answer(e.target)
		}
	default:
		r.bareFallbackLine(e)
	}
}

// bareFallbackLine reads a decision that has lost its fields. One follows each model that is given up, so any other is a success.
func (r *reader) bareFallbackLine(e *event) {
	t := r.findTurn(e, func(t *turn) bool {
		return t.call().Outcome != Delivered && !t.retrying && !t.decided && e.at.follows(t.last, claimWithin)
	})
	if t != nil {
		t.note(e)
		t.call().Outcome, t.decided = Failed, true
		return
	}
	t = r.findTurn(e, func(t *turn) bool {
		return t.Outcome == Unknown && !t.sent && (t.decided || len(t.Calls) > 1) && e.at.follows(t.last, longestAnswer)
	})
	if t != nil {
		t.note(e)
		t.answer("")
	}
}

func (r *reader) endFailedTurn(e *event, fits func(*turn) bool) bool {
	t := r.findTurn(e, func(t *turn) bool { return fits(t) && (t.owns(e) || e.at.follows(t.last, lateness)) })
	if t != nil {
		t.note(e)
		t.fail()
	}
	return t != nil
}

func (r *reader) messageFailed(e *event) {
	r.endFailedTurn(e, func(t *turn) bool { return t.call().Outcome == Failed && t.Outcome != Delivered })
}

// turnFailed can make a whole turn out of its one line, which is often all that a report quotes.
func (r *reader) turnFailed(e *event) {
	if r.endFailedTurn(e, func(t *turn) bool { return t.Outcome != Delivered && !t.retrying }) {
		return
	}
	var t *turn
	if _, list, found := strings.Cut(e.text, "All models failed ("); found {
		_, list, _ = strings.Cut(list, "): ")
		for part := range strings.SplitSeq(list, " | ") {
			model, text, _ := strings.Cut(part, ": ")
			target := targetName(model)
			switch {
			case target == "" || t != nil && t.faults >= maxFaults:
				continue
			case t == nil:
				t = r.newTurn(target, e)
			default:
				t.addCall(target)
				t.note(e)
			}
			fault := bestFault(text, firstWord(text[strings.LastIndexByte(text, '(')+1:]))
			fault.Guessed = true // the line does not say how often
			t.addFault(fault)
		}
	}
	if t == nil && !e.fault.IsZero() {
		t = r.newTurn("", e)
		t.addFault(Fault{Step: e.fault.Step, Guessed: true, Alike: e.fault.Alike})
	}
	if t != nil {
		t.fail()
	}
}

func (r *reader) chatAsked(e *event) {
	if r.Refusal != nil {
		r.Refusal.StartedLater = true
	}
	r.asked = slices.DeleteFunc(r.asked, func(old event) bool { return !e.at.follows(old.at, longestAnswer) })
	r.asked = appendBounded(r.asked, *e, maxOpen)
}

// messageReady takes a message for a chat, sent or not, as the end of a turn. Many releases log no quick success of a model.
func (r *reader) messageReady(e *event) {
	askedOn := 0
	if i := slices.IndexFunc(r.asked, func(ask event) bool { return ask.chat == e.chat }); i >= 0 {
		askedOn = r.asked[i].line
		r.asked = slices.Delete(r.asked, i, i+1)
	}
	var oldest *turn
	for _, t := range r.turns {
		ended := t.Outcome != Unknown || t.call().Outcome == Failed
		switch {
		case t.sent || t.excludes(e) || !e.at.follows(t.last, longestAnswer) && !t.owns(e):
		case t.owns(e) || match(t.chat, e.chat):
			t.end(e)
			return
		case oldest != nil || askedOn >= t.Calls[0].FirstLine:
		case t.retrying && t.isDue(e.at) || ended && t.chat == "" && e.at.follows(t.last, lateness):
			oldest = t
		}
	}
	if oldest != nil {
		oldest.end(e)
	}
}

func (r *reader) closeTurn(t *turn) []*Incident {
	if i := slices.Index(r.turns, t); i >= 0 {
		r.turns = slices.Delete(r.turns, i, i+1)
	}
	for _, call := range t.Calls {
		call.Chat = shortChat(t.chat)
	}
	return t.Calls
}
