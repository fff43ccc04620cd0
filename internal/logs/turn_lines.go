package logs

import (
	"slices"
	"strings"
	"time"
)

// findTurn returns the turn that fits and has the event's ids or, failing that, the one that was heard of last.
func (r *Reader) findTurn(e *event, fits func(*turn) bool) *turn {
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
		if best == nil || t.call().last.line > best.call().last.line {
			best = t
		}
	}
	if rivals && e.target != "" && e.fault.Cause != "" && e.retry == 0 {
		best.call().Unsure = true
	}
	return best
}

// addCall gives up a turn's model for another, or starts a turn if t is nil.
func (r *Reader) addCall(t *turn, target string, e *event) *turn {
	if t == nil {
		t = &turn{Turn: Turn{Outcome: Unknown}}
		r.turns, r.sawTurn = appendBounded(r.turns, t, maxOpen), true
		r.hold(func() []*Incident { return r.closeTurn(t) })
	} else {
		t.call().Outcome, t.call().FailoverTo = Failed, target
	}
	t.Calls, t.decided = append(t.Calls, &Incident{Kind: ModelCall, Channel: Unnamed, Outcome: Unknown, Turn: &t.Turn}), false
	t.faults++
	t.name(target)
	t.note(e)
	return t
}

// addFailures gives failed requests for one model, oldest first, to the turn that made them. proof has its ids.
func (r *Reader) addFailures(requests []event, proof *event) *turn {
	first := &requests[0]
	t := r.findTurn(proof, func(t *turn) bool { return t.expects(first.target, first.at.add(-first.took), proof) })
	switch {
	case t == nil || !t.presumed && !t.isOn(first.target):
		t = r.addCall(t, first.target, first)
	case t.presumed:
		t.presumed, t.sent, t.Outcome, t.call().Outcome = false, false, Unknown, Unknown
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

func (r *Reader) callFailed(e *event) {
	requests := r.claim(e, claimWithin)
	if len(requests) == 0 && e.target == "" {
		return // with its fields dropped, the line of a success looks the same
	}
	if len(requests) == 0 && e.fault.Cause == InternalError {
		r.countLine(e) // no request was made, so it is no fault of the model's
		if t := r.runOf(e); t != nil {
			t.call().Outcome, t.retrying = Failed, false
		}
		return
	}
	if len(requests) == 0 {
		e.fault.Guessed = e.fault.Guessed || r.release.Eras != From9 // the SDK may have made several requests
		requests = []event{*e}
	}
	r.addFailures(requests, e).amendLastFault(e)
}

// turnAfterFailure finds the turn of a line that comments on a failure. If the lines of the failure
// itself are missing, as from a short paste, this one stands in for them.
func (r *Reader) turnAfterFailure(e *event, isNews func(*turn) bool) *turn {
	requests := r.claim(e, claimWithin)
	if len(requests) > 0 {
		return r.addFailures(requests, e)
	}
	t := r.findTurn(e, func(t *turn) bool { return t.Outcome == Unknown && t.isOn(e.target) && isNews(t) && t.isRecent(e) })
	if t == nil {
		return r.addFailures([]event{*e}, e)
	}
	t.name(e.target)
	t.note(e)
	return t
}

// retryDecided takes a line that promises a retry or, if it has an ending, says why there is none.
func (r *Reader) retryDecided(e *event) {
	t := r.turnAfterFailure(e, func(t *turn) bool { return !t.explained })
	t.amendLastFault(e)
	call := t.call()
	t.explained = true
	if e.ending != Unexplained {
		call.Ending = e.ending
		return
	}
	// The retry's number shows that the log began after the first failures.
	for len(call.Faults) > 0 && len(call.Faults) < e.retry && t.faults < maxFaults {
		call.Faults = slices.Insert(call.Faults, 0, Fault{Step: call.Faults[0].Step, Class: call.Faults[0].Class, Guessed: true})
		t.faults++
	}
	call.MaxRetries = max(call.MaxRetries, e.budget)
	t.retrying, t.due = true, e.at.add(e.wait)
}

// failoverDecided takes only the error from a decision that is no rotation, as it repeats a failure.
func (r *Reader) failoverDecided(e *event) {
	if e.target == "" {
		return
	}
	if !e.isRotation {
		r.turnAfterFailure(e, func(t *turn) bool { return !t.decided }).amendLastFault(e)
		return
	}
	t := r.turnAfterFailure(e, func(t *turn) bool { return !t.retrying })
	call := t.call()
	call.Rotations, call.Ending = call.Rotations+1, Unexplained
	t.explained, t.retrying = true, true
}

// runOf returns the turn that a line about a run belongs to, or nil.
func (r *Reader) runOf(e *event) *turn {
	return r.findTurn(e, func(t *turn) bool { return t.owns(e) || t.Outcome == Unknown && e.at.follows(t.last, lateness) })
}

func (r *Reader) profileCooled(e *event) {
	if t := r.runOf(e); t != nil {
		t.call().add(e.facts)
	} else {
		r.echoed(e)
	}
}

func (r *Reader) runPinned(e *event) { r.pinned = appendBounded(r.pinned, e.run, maxOpen) }

// runEnded gives up a model whose requests need not have failed.
func (r *Reader) runEnded(e *event) {
	t := r.runOf(e)
	if t == nil || !t.isOn(e.target) {
		t = r.addCall(t, e.target, e)
	}
	t.name(e.target)
	t.note(e)
	// A turn is also called incomplete after requests that failed, and then they are the cause.
	call := t.call()
	if e.fault.Cause == TurnTimeout || len(call.Faults) == 0 || call.Outcome == Delivered || t.retrying {
		call.Class = e.fault.Class
	}
	t.Outcome, call.Outcome, t.retrying, t.presumed = Unknown, Failed, false, false
}

// turnRepeated reopens a turn that had failed: some releases run a lone model once more.
func (r *Reader) turnRepeated(e *event) {
	const pause = 2500 * time.Millisecond
	t := r.findTurn(e, func(t *turn) bool { return t.call().Outcome == Failed && e.at.follows(t.last, lateness) })
	if t != nil {
		t.note(e)
		t.Outcome, t.call().Outcome, t.decided = Unknown, Unknown, false
		t.explained, t.retrying, t.due = true, true, e.at.add(pause)
	}
}

func (r *Reader) modelGivenUp(e *event) {
	r.lastLane = e
	if e.ending == KeyDisabled && e.isSession {
		r.keyDisabled(e)
		return
	}
	t := r.findTurn(e, func(t *turn) bool {
		isOpen := t.call().Outcome == Unknown || t.call().Cause != "" && t.Outcome == Unknown && !t.decided
		return e.isSession && isOpen && (t.owns(e) || !t.retrying && e.at.follows(t.last, lateness))
	})
	if t == nil && e.isSession && e.outcome == Failed {
		t = r.turnAfterFailure(e, func(*turn) bool { return false })
	}
	switch {
	case t != nil:
		t.note(e)
		if e.fault.Cause != InternalError || e.fault.isExact {
			t.amendLastFault(e)
		}
		t.call().Outcome, t.retrying, e.isEcho = Failed, false, false
	case e.fault.Cause != "":
		r.turnFailed(e)
	}
}

func (r *Reader) keyDisabled(e *event) {
	t := r.findTurn(e, func(t *turn) bool {
		return t.Outcome == Unknown && t.call().FailoverTo != "" && t.expects(t.call().FailoverTo, e.at, e)
	})
	target := string(e.channel)
	if t != nil {
		target = t.call().FailoverTo
	}
	t = r.addCall(t, target, e)
	t.call().Outcome, t.call().Ending, t.call().Class, e.isEcho = Failed, KeyDisabled, e.fault.Class, false
}

func (r *Reader) fallbackDecided(e *event) {
	switch e.outcome {
	case Failed:
		// If no other line has shown this failure, the error that ended the run says whether it was a provider's.
		standIn := *e
		if !e.fault.isKnown() && e.isNear(r.lastLane.position) && r.lastLane.fault.isKnown() {
			standIn.fault = r.lastLane.fault
		}
		standIn.fault.Guessed = true // the line does not say how often
		t := r.turnAfterFailure(&standIn, func(t *turn) bool { return !t.decided })
		call := t.call()
		if len(call.Faults) == 1 && call.Faults[0].IsZero() && !e.fault.IsZero() {
			call.Faults[0] = standIn.fault
		}
		t.amendLastFault(e)
		call.Outcome, call.FailoverTo, t.decided, t.retrying = Failed, e.next, true, false
		if e.next == "" && e.target != "" {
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
func (r *Reader) bareFallbackLine(e *event) {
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

func (r *Reader) endFailedTurn(e *event, fits func(*turn) bool) bool {
	t := r.findTurn(e, func(t *turn) bool { return fits(t) && t.isRecent(e) })
	if t != nil {
		t.note(e)
		t.amendLastFault(e)
		t.fail()
		e.isEcho = false
	}
	return t != nil
}

func (r *Reader) messageFailed(e *event) {
	if !r.endFailedTurn(e, func(t *turn) bool { return t.call().Outcome == Failed && t.Outcome != Delivered }) {
		r.turnFailed(e)
	}
}

// agentFailed can make a whole turn out of its one line, which is often all that a report quotes.
func (r *Reader) agentFailed(e *event) {
	switch {
	case r.endFailedTurn(e, func(t *turn) bool { return t.Outcome != Delivered && !t.retrying }):
	case e.fault.IsZero() || e.isChat || strings.Contains(e.text, modelList):
		r.turnFailed(e)
	default:
		t := r.addCall(nil, string(e.channel), e)
		e.fault.Guessed, e.isEcho = true, false // the line does not say how often
		t.addFault(e.fault)
		t.fail()
	}
}

const modelList = "All models failed ("

// turnFailed counts a line that ends a turn of which no other has told. If it lists the models, it makes the turn.
func (r *Reader) turnFailed(e *event) {
	_, list, _ := strings.Cut(e.text, modelList)
	_, list, _ = strings.Cut(list, "): ")
	var t *turn
	for part := range strings.SplitSeq(list, " | ") {
		model, text, _ := strings.Cut(part, ": ")
		target := targetName(model)
		if target == "" || e.isNear(r.lastFailure.position) || t != nil && t.faults >= maxFaults {
			continue
		}
		e.readModelError(text, firstWord(text[strings.LastIndexByte(text, '(')+1:]))
		t = r.addCall(t, target, e)
		e.fault.Guessed = true // the line does not say how often
		t.addFault(e.fault)
	}
	if e.isEcho = t == nil; e.isEcho {
		r.echoed(e)
	} else {
		t.fail()
	}
}

func (r *Reader) chatAsked(e *event) {
	if r.summary.Refusal != nil {
		r.summary.Refusal.StartedLater = true
	}
	r.countEcho() // what fails from here on is of another turn
	r.atWork(receiving, string(e.channel), e)
	r.asked = slices.DeleteFunc(r.asked, func(old event) bool { return !e.at.follows(old.at, longestAnswer) })
	r.asked = appendBounded(r.asked, *e, maxOpen)
}

// messageReady takes a message for a chat, sent or not, as the end of a turn. Many releases log no quick success of a model.
func (r *Reader) messageReady(e *event) {
	askedOn := 0
	if i := slices.IndexFunc(r.asked, func(ask event) bool { return ask.chat == e.chat }); i >= 0 {
		askedOn = r.asked[i].line
		r.asked = slices.Delete(r.asked, i, i+1)
		if askedOn > r.lastTrouble.line && e.fault.Cause == "" { // else it may be the notice of a failure
			r.atWork(aChat, e.chat, e)
		}
	}
	var oldest *turn
	for _, t := range r.turns {
		ended := t.Outcome != Unknown || t.call().Outcome == Failed
		switch {
		case t.sent || t.excludes(e) || !e.at.follows(t.last, longestAnswer) && !t.owns(e):
		case t.owns(e) || match(t.chat, e.chat):
			t.end(e)
			return
		case oldest != nil || askedOn >= t.Calls[0].first.line:
		case t.retrying && t.isDue(e.at) || ended && t.chat == "" && e.at.follows(t.last, lateness):
			oldest = t
		}
	}
	if oldest != nil {
		oldest.end(e)
	}
}

func (r *Reader) closeTurn(t *turn) []*Incident {
	r.turns = without(r.turns, t)
	for i, call := range t.Calls {
		call.Chat, call.HasFallback = shortChat(t.chat), len(t.Calls) > 1 || call.FailoverTo != "" || t.AnsweredBy != ""
		call.settleClass(Class{UnknownCause, turnVariant})
		if (call.Cause == KeyRefused || call.Cause == Billing) && len(call.Faults) > 0 {
			r.locking = call
		} else if call.Ending == KeyDisabled && r.locking != nil && r.locking.Channel == call.Channel {
			call.LockedBy = r.locking.LastFault()
		}
		r.countIncident(call, t.chat, slices.ContainsFunc(t.Calls[:i], func(earlier *Incident) bool {
			return earlier.Cause == call.Cause && (earlier.Channel == call.Channel || call.Cause == InternalError)
		}))
	}
	return t.Calls
}
