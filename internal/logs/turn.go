package logs

import (
	"cmp"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
)

const (
	maxOpen   = 64  // of turns, of unclaimed requests, of waiting chats and of replies
	maxFaults = 200 // in one turn or reply; a longer one is reported in parts

	claimWithin = 2 * time.Second  // from a failed request to the line that says whose it was
	lateness    = 15 * time.Second // from when a request is due to when it is made
	// The OpenAI SDK waits between these for a retry of its own, which no line announces.
	shortestSDKWait, longestSDKWait = 350 * time.Millisecond, 61 * time.Second
	longestAnswer                   = 10 * time.Minute
)

// turn is a Turn that later lines may add to.
type turn struct {
	Turn
	trace, run, chat string
	// last is the time of its latest line, and due that of its next request.
	last, due Time
	faults    int
	// explained says that a retry line has followed the last fault, and retrying that it promised another request.
	explained, retrying bool
	// presumed says that only a message in a chat, which may be another turn's, shows that it was answered.
	presumed bool
	// decided says that the last call's fallback line has been seen.
	decided bool
	// sent says that its answer, or the notice of its failure, has been seen.
	sent bool
}

func (t *turn) call() *Incident { return t.Calls[len(t.Calls)-1] }

func differ[T ~string](a, b T) bool { return a != "" && b != "" && a != b }
func match(a, b string) bool        { return a != "" && a == b }

func (t *turn) excludes(e *event) bool {
	return differ(t.trace, e.trace) || differ(t.run, e.run) || differ(t.chat, e.chat)
}

func (t *turn) owns(e *event) bool { return match(t.trace, e.trace) || match(t.run, e.run) }

// isRecent reports whether a line has the turn's ids, or comes soon after its last.
func (t *turn) isRecent(e *event) bool { return t.owns(e) || e.at.follows(t.last, lateness) }

func (t *turn) isOn(target string) bool {
	provider, model, _ := strings.Cut(target, "/")
	call := t.call()
	return target == "" || call.Model == "" || call.Model == model && string(call.Channel) == provider
}

// expects reports whether a request for target that began at start can be the turn's next.
func (t *turn) expects(target string, start Time, e *event) bool {
	if t.Outcome != Unknown && !t.presumed {
		return false
	}
	gap, _ := t.due.Since(t.last)
	inTime := start.follows(t.last, gap+lateness)
	switch call := t.call(); {
	case t.faults >= maxFaults || e.at.precedes(call.last.at):
		return false
	case t.presumed:
		return inTime && t.isOn(target)
	case t.owns(e):
		return true
	case call.Outcome == Failed:
		return inTime && (call.FailoverTo == target || call.FailoverTo == "" && !t.isOn(target))
	}
	return inTime && t.isOn(target)
}

func (t *turn) note(e *event) {
	t.trace, t.run, t.chat = cmp.Or(t.trace, e.trace), cmp.Or(t.run, e.run), cmp.Or(t.chat, e.chat)
	t.Agent, t.last, t.due = cmp.Or(t.Agent, e.agent), e.at, e.at
	t.call().cover(e)
}

func (t *turn) name(target string) {
	if target != "" {
		provider, model, _ := strings.Cut(target, "/")
		t.call().Channel, t.call().Model = channel.ID(provider), model
	}
}

func (t *turn) addFault(f Fault) {
	if earlier := t.call().LastFault(); f.IsZero() && len(t.call().Faults) > 0 && mayBe(f.Cause, earlier.Cause) {
		f = earlier
		f.Guessed = true
	}
	if t.faults < maxFaults {
		t.call().Faults = append(t.call().Faults, f)
		t.faults++
	}
	t.explained, t.retrying = false, false
}

// mayBe reports whether a failure that is only said to be of one cause can be of another.
func mayBe(said, cause Cause) bool { return said == cause || said == Timeout || said == UnknownCause }

func (t *turn) amendLastFault(e *event) {
	if faults := t.call().Faults; len(faults) > 0 {
		faults[len(faults)-1].amend(e)
	}
}

func (t *turn) answer(by string) {
	t.Outcome, t.retrying = Delivered, false
	if t.call().Outcome == Failed {
		t.AnsweredBy = cmp.Or(by, t.call().FailoverTo)
	} else {
		t.call().Outcome = Delivered
	}
}

func (t *turn) fail() {
	t.Outcome, t.call().Outcome, t.presumed, t.retrying = Failed, Failed, false, false
}

func (t *turn) isDue(at Time) bool {
	early, _ := t.due.Since(at)
	return early <= time.Second
}

func (t *turn) end(message *event) {
	if t.owns(message) {
		t.chat = cmp.Or(t.chat, message.chat)
	}
	if t.retrying && t.isDue(message.at) {
		t.call().cover(message)
		t.answer("")
		t.presumed = !t.owns(message)
	}
	t.sent = t.Outcome != Unknown || t.call().Outcome == Failed
}
