package logs

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
)

const (
	echoWithin  = 5 * time.Second  // from a send's error to the line that repeats it
	resendAfter = 90 * time.Second // from a refused formatting to the plain message
	queueWithin = 15 * time.Minute // from a failed reply to the queue's first word of it
)

// reply is an Incident of a chat channel that later lines may add to.
type reply struct {
	Incident
	trace, chat, entry string
	restarted          bool
	// absorbed marks a send that turned out to be a replay of another reply.
	absorbed bool
}

func (p *reply) note(e *event) {
	p.trace, p.chat, p.Account = cmp.Or(p.trace, e.trace), cmp.Or(p.chat, e.chat), cmp.Or(p.Account, e.account)
	if p.Channel == Unnamed && e.channel != "" {
		p.Channel = e.channel
	}
	p.cover(e)
}

func (p *reply) addFault(f Fault) {
	if len(p.Faults) < maxFaults {
		p.Faults = append(p.Faults, f)
	}
}

// settle says which sort of network fault the sends so far met.
func (p *reply) settle(as Fault) {
	for i, f := range p.Faults {
		if f.is(anyNetwork) || f.is(stalled) && as.is(neverSent) {
			p.Faults[i] = as
		}
	}
}

// isDiscarded reports whether the reply itself is gone, so that what is sent after it is only a notice.
func (p *reply) isDiscarded() bool { return p.Kind == Preview && p.Outcome == Failed }

func (r *Reader) newReply(kind Kind, e *event) *reply {
	p := &reply{Incident: Incident{Kind: kind, Channel: Unnamed, Outcome: Unknown}}
	p.note(e)
	r.replies = appendBounded(r.replies, p, maxOpen)
	r.hold(func() []*Incident { return r.closeReply(p) })
	return p
}

// recentReply returns the latest reply that fits, and that the event follows closely or shares a trace with.
func (r *Reader) recentReply(e *event, within time.Duration, fits func(*reply) bool) *reply {
	for _, p := range slices.Backward(r.replies) {
		if e.at.follows(p.last.at, within) && !differ(p.trace, e.trace) && !differ(p.chat, e.chat) && !differ(p.Channel, e.channel) && fits(p) {
			return p
		}
	}
	return nil
}

func (r *Reader) forget(p *reply) { r.replies = without(r.replies, p) }

func awaitsPlainText(p *reply) bool {
	return p.LastFault().Kind == fault.ParseError && p.Outcome == Unknown
}

func (r *Reader) sendFailed(e *event) {
	// OpenClaw's resolveTelegramRequestTimeoutMs gives sendMessage 60 s, and the abort is logged as any network error is.
	// The send begins just after the model's answer, whose time only the early releases always log.
	const deadline, slack = 60 * time.Second, 3 * time.Second
	if waited, _ := e.at.Since(r.answered); e.fault.is(anyNetwork) && r.logsOnlyTurns() && (waited-deadline).Abs() < slack {
		e.fault = stalled
	}
	p := r.recentReply(e, echoWithin, func(p *reply) bool { return p.isDiscarded() || awaitsPlainText(p) })
	if p == nil {
		r.newReply(Send, e).addFault(e.fault)
		return
	}
	p.note(e)
	if !p.isDiscarded() && e.fault.Kind != fault.ParseError {
		p.addFault(e.fault)
	}
}

// repeatedSend returns the send whose error the event repeats.
func (r *Reader) repeatedSend(e *event) *reply {
	return r.recentReply(e, echoWithin, func(p *reply) bool {
		same := p.LastFault().is(e.fault) || p.LastFault().is(stalled) && e.fault.is(anyNetwork)
		// OpenClaw rewords some errors, and leaves their status out.
		isReworded := e.fault.IsZero() && mayBe(e.fault.Cause, p.LastFault().Cause)
		return p.Kind == Send && p.Outcome == Unknown && (same || isReworded)
	})
}

func (r *Reader) replyFailed(e *event) {
	r.messageReady(e)
	p := cmp.Or(r.repeatedSend(e), r.recentReply(e, resendAfter, (*reply).isDiscarded))
	if p == nil {
		p = r.newReply(Reply, e)
		p.addFault(e.fault)
	}
	p.note(e)
	if p.isDiscarded() {
		return
	}
	p.Kind = Reply
	if p.LastFault().Status != 0 {
		p.Outcome = Failed
	}
}

func (r *Reader) sendSucceeded(e *event) {
	r.messageReady(e)
	r.atWork(sending, string(e.channel), e)
	if p := r.recentReply(e, resendAfter, awaitsPlainText); p != nil {
		p.note(e)
		p.Kind, p.Outcome, p.Ending = Reply, Delivered, AsPlainText
		r.forget(p)
	}
}

// previewFailed adds a failed send of a streamed reply. It is the last if the event has an outcome.
func (r *Reader) previewFailed(e *event) {
	p := r.recentReply(e, resendAfter, func(p *reply) bool {
		// One form drops the chat, and then only the time tells one preview's retry from another preview.
		wait := lateness
		if last := p.LastFault(); last.Status != 0 && e.chat == "" {
			wait = time.Duration(3+*cmp.Or(last.Seconds, new(0.0))) * time.Second
		}
		return p.Kind == Preview && p.Outcome == Unknown && p.Ending == Unexplained && (e.chat != "" || e.at.follows(p.last.at, wait))
	})
	if p == nil {
		r.messageReady(e)
		p = r.newReply(Preview, e)
	}
	p.note(e)
	p.addFault(e.fault)
	switch {
	case e.outcome != Failed:
	case r.release.Eras == Before8 && (len(p.Faults) > 1 || e.fault.Status == 429):
		p.Ending = Replayed // earlier releases go on to send a preview that cannot have arrived as an ordinary reply
	default:
		p.Outcome = Failed
	}
}

func (r *Reader) nothingSent(e *event) {
	p := r.recentReply(e, claimWithin, func(p *reply) bool { return p.Kind == Reply })
	if p == nil {
		r.echoed(e)
		return
	}
	p.note(e)
	if e.outcome == Parked && p.LastFault().is(anyNetwork) {
		p.Outcome = Parked
		p.settle(neverSent)
	}
}

// queued returns the reply of an entry. No line ties the two, so a new id goes to the oldest
// reply without one, and first to those for which the event is likely.
func (r *Reader) queued(e *event, likely func(*reply) bool) *reply {
	p := r.queue[e.entry]
	if p == nil || e.at.precedes(p.last.at) {
		p = r.oldestReply(e, func(p *reply) bool { return p.Kind != Send && likely(p) })
		p = cmp.Or(p, r.oldestReply(e, func(p *reply) bool { return p.Kind != Send }), r.oldestReply(e, likely))
		if p == nil {
			p = r.newReply(Reply, e)
		}
		r.forget(p)
		p.entry, r.queue[e.entry] = e.entry, p
		if p.Kind == Send {
			p.Kind = Reply
		}
	}
	p.note(e)
	return p
}

func (r *Reader) oldestReply(e *event, fits func(*reply) bool) *reply {
	for _, p := range r.replies {
		// On some channels a reply may wait for the next start, however far off.
		inTime := !p.restarted && e.at.follows(p.last.at, queueWithin) || p.restarted && p.Outcome != Failed
		if inTime && fits(p) && !differ(p.Channel, e.channel) && (p.Kind != Preview || p.isDiscarded()) {
			return p
		}
	}
	return nil
}

// entryChanged follows a reply through the queue: it waits, is sent again and fails or arrives, or is dropped.
func (r *Reader) entryChanged(e *event) {
	isResent, isUnproven := e.outcome == Parked || e.outcome == Delivered, e.ending == NotReplayed
	hasError := e.fault.Cause != "" && !isUnproven
	if hasError {
		if send := r.repeatedSend(e); send != nil { // the error first appeared as a send of its own
			send.absorbed = true
			r.forget(send)
		}
	}
	p := r.queued(e, func(p *reply) bool { return (!isResent || p.Outcome != Failed) && (!isUnproven || p.Outcome != Parked) })
	if e.outcome == Failed || e.outcome == Delivered {
		delete(r.queue, e.entry) // no line of it follows, and a blanked id may come again
	}
	switch {
	case p.isDiscarded() || e.outcome == "" && !isUnproven:
		return
	case isUnproven:
		p.settle(maybeSent)
	default:
		p.settle(neverSent)
	}
	if hasError {
		p.addFault(e.fault)
	}
	p.Outcome, p.Ending, p.Restarted = cmp.Or(e.outcome, Failed), cmp.Or(e.ending, p.Ending), p.Restarted || isResent && p.restarted
	if e.fault.Status != 0 {
		p.Outcome = Failed
	}
}

func (r *Reader) closeReply(p *reply) []*Incident {
	r.forget(p)
	if r.queue[p.entry] == p {
		delete(r.queue, p.entry)
	}
	if p.absorbed {
		return nil
	}
	if p.Outcome == Parked {
		p.settle(neverSent)
	}
	p.Chat = shortChat(p.chat)
	switch {
	case p.Ending == NotReplayed:
		p.settleClass(Class{Cause: Interrupted})
	case p.entry != "":
		p.settleClass(Class{UnknownCause, queueVariant})
	default:
		p.settleClass(Class{UnknownCause, sendVariant})
	}
	r.countIncident(&p.Incident, p.chat, false)
	return []*Incident{&p.Incident}
}
