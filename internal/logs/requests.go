package logs

import (
	"slices"
	"strings"
	"time"
)

// A failed request has no id of a turn, and may be a background call, so it waits until a later line claims it.

// claim takes the last failed request for the event's model, with those that the SDK retried just before it.
func (r *Reader) claim(e *event, within time.Duration) []event {
	var claimed []event
	for i := len(r.requests) - 1; i >= 0; i-- {
		request := r.requests[i]
		if differ(request.target, e.target) || differ(request.trace, e.trace) {
			continue
		}
		// On a busy host the line that claims it comes late, and only a trace can tell.
		isInTime := e.at.follows(request.at, within) || match(request.trace, e.trace) && e.at.follows(request.at, lateness)
		if len(claimed) == 0 && !isInTime || len(claimed) > 0 && !r.sdkRetried(&request, &claimed[0]) {
			continue
		}
		claimed = slices.Insert(claimed, 0, request)
		r.requests = slices.Delete(r.requests, i, i+1)
	}
	return claimed
}

func (r *Reader) sdkRetried(failed, next *event) bool {
	start := next.at.add(-next.took)
	gap, _ := start.Since(failed.at)
	tooSoon := start.isDate && failed.at.isDate && gap < shortestSDKWait && !match(failed.trace, next.trace)
	return failed.sdkMayRetry && r.release.Eras != From9 && failed.target == next.target &&
		start.follows(failed.at, longestSDKWait) && !tooSoon
}

// logsOnlyTurns reports whether the release logs no background calls, so that every failed request is a turn's.
func (r *Reader) logsOnlyTurns() bool { return r.release.Eras == Before8 }

func (r *Reader) modelResponded(e *event) {
	if e.outcome != Delivered {
		// The request that a turn's time limit aborts is logged just after it.
		if t := r.findTurn(e, func(t *turn) bool { return t.call().Cause == TurnTimeout && e.at.follows(t.last, claimWithin) }); t != nil {
			t.name(e.target)
			t.note(e)
			return
		}
		for len(r.requests) == maxOpen || len(r.requests) > 0 && !e.at.add(-e.took).follows(r.requests[0].at, longestAnswer) {
			r.dropOldestRequest()
		}
		r.requests = append(r.requests, *e)
		return
	}
	r.answered = e.at
	r.atWork(aModel, e.target, e)
	r.atWork(aProvider, string(providerName(e.target)), e)
	if r.logsOnlyTurns() {
		r.claimSDKRetries(e)
	}
	start := e.at.add(-e.took)
	t := r.findTurn(e, func(t *turn) bool {
		return t.expects(e.target, start, e) && t.isDue(start) && (t.isOn(e.target) || t.call().FailoverTo == e.target)
	})
	if t != nil {
		t.note(e)
		// After an overflow, the answer may be to the request that compacts the chat.
		t.presumed = t.call().LastFault().Cause == ContextOverflow
		t.answer(e.target)
	}
}

func (r *Reader) claimSDKRetries(success *event) {
	retried := slices.ContainsFunc(r.requests, func(failed event) bool {
		return !differ(failed.trace, success.trace) && r.sdkRetried(&failed, success)
	})
	if !retried {
		return
	}
	if requests := r.claim(success, success.took+longestSDKWait); len(requests) > 0 {
		r.addFailures(requests, &requests[len(requests)-1])
	}
}

func (r *Reader) dropOldestRequest() {
	request := r.requests[0]
	r.requests = r.requests[1:]
	switch {
	case r.logsOnlyTurns():
		r.addFailures([]event{request}, &request)
	case r.sawTurn || request.isAbort || isSmall(request.target):
		r.file().Background++
	default:
		// The lines that would claim it are missing, as from a short paste or from standard output.
		request.channel = providerName(request.target)
		r.countLine(&request)
	}
}

// isSmall reports whether a model is of the sort that OpenClaw calls in the background.
func isSmall(target string) bool {
	sizes := []string{"-haiku", "-luna", "-mini", "-nano", "-lite"}
	return slices.ContainsFunc(sizes, func(s string) bool { return strings.Contains(target, s) })
}

func (r *Reader) endTurns() {
	for len(r.requests) > 0 {
		r.dropOldestRequest()
	}
	r.turns = nil
}
