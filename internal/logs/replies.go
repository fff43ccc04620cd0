package logs

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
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

func (p *reply) lastFault() Fault {
	if len(p.Faults) == 0 {
		return Fault{}
	}
	return p.Faults[len(p.Faults)-1]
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
	r.hold(held{reply: p})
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

func (r *Reader) forget(p *reply) {
	if i := slices.Index(r.replies, p); i >= 0 {
		r.replies = slices.Delete(r.replies, i, i+1)
	}
}

func awaitsPlainText(p *reply) bool {
	return p.lastFault().Kind == fault.ParseError && p.Outcome == Unknown
}

func (r *Reader) sendFailed(e *event) {
	// OpenClaw's resolveTelegramRequestTimeoutMs gives sendMessage 60 s, and the abort is logged as any network error is.
	// The send begins just after the model's answer, whose time only the early releases always log.
	const deadline, slack = 60 * time.Second, 3 * time.Second
	if waited, _ := e.at.Since(r.answered); e.fault.is(anyNetwork) && r.logsOnlyTurns() && (waited-deadline).Abs() < slack {
		e.fault = stalled
	}
	p := r.recentReply(e, echoWithin, func(p *reply) bool { return p.isDiscarded() || awaitsPlainText(p) })
	switch {
	case p == nil:
		r.newReply(Send, e).addFault(e.fault)
	case p.isDiscarded() || e.fault.Kind == fault.ParseError:
		p.note(e)
	default:
		p.note(e)
		p.addFault(e.fault)
	}
}

// repeatedSend returns the send whose error the event repeats.
func (r *Reader) repeatedSend(e *event) *reply {
	return r.recentReply(e, echoWithin, func(p *reply) bool {
		same := p.lastFault().is(e.fault) || p.lastFault().is(stalled) && e.fault.is(anyNetwork)
		// OpenClaw rewords some errors, and leaves their status out.
		isReworded := e.fault.IsZero() && mayBe(e.fault.Cause, p.lastFault().Cause)
		return p.Kind == Send && p.Outcome == Unknown && (same || isReworded)
	})
}

func (r *Reader) replyFailed(e *event) {
	r.messageReady(e)
	p := r.repeatedSend(e)
	if p == nil {
		p = r.recentReply(e, resendAfter, (*reply).isDiscarded)
	}
	if p == nil {
		p = r.newReply(Reply, e)
		p.addFault(e.fault)
	}
	p.note(e)
	if p.isDiscarded() {
		return
	}
	p.Kind = Reply
	if p.lastFault().Status != 0 {
		p.Outcome = Failed
	}
}

func (r *Reader) sendSucceeded(e *event) {
	r.messageReady(e)
	r.atWork(sending, string(channel.Telegram), e)
	if p := r.recentReply(e, resendAfter, awaitsPlainText); p != nil {
		p.note(e)
		p.Kind, p.Outcome, p.Ending = Reply, Delivered, AsPlainText
		r.forget(p)
	}
}

func (r *Reader) preview(e *event) *reply {
	p := r.recentReply(e, resendAfter, func(p *reply) bool {
		// One form drops the chat, and then only the time tells one preview's retry from another preview.
		wait := lateness
		if last := p.lastFault(); last.Status != 0 && e.chat == "" {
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
	return p
}

func (r *Reader) previewFailed(e *event) { r.preview(e) }

func (r *Reader) previewGivenUp(e *event) {
	if e.isEcho = e.channel != channel.Telegram; e.isEcho {
		return // elsewhere the reply is then sent as usual
	}
	p := r.preview(e)
	// Earlier releases go on to send a preview that cannot have arrived as an ordinary reply.
	if r.release.Eras == Before8 && (len(p.Faults) > 1 || e.fault.Status == 429) {
		p.Ending = Replayed
		return
	}
	p.Outcome = Failed
}

func (r *Reader) nothingSent(e *event) {
	p := r.recentReply(e, claimWithin, func(p *reply) bool { return p.Kind == Reply && p.Channel == channel.Telegram })
	if p == nil {
		r.echoed(e)
		return
	}
	p.note(e)
	if e.outcome == Parked && p.lastFault().is(anyNetwork) {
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
		// A reply on Discord may wait for the next start, however far off.
		inTime := !p.restarted && e.at.follows(p.last.at, queueWithin) || p.restarted && p.Outcome != Failed
		if inTime && fits(p) && !differ(p.Channel, e.channel) && (p.Kind != Preview || p.isDiscarded()) {
			return p
		}
	}
	return nil
}

func mayBeReplayed(p *reply) bool { return p.Outcome != Failed }

func (r *Reader) entryWaits(e *event) {
	r.queued(e, func(*reply) bool { return true })
}

// absorbEcho drops the send that a replay's error first appeared as.
func (r *Reader) absorbEcho(e *event) {
	if send := r.repeatedSend(e); send != nil {
		send.absorbed = true
		r.forget(send)
	}
}

func (r *Reader) replayFailed(e *event) {
	if e.ending == NotReplayed {
		r.entryDropped(e)
		delete(r.queue, e.entry)
		return
	}
	r.absorbEcho(e)
	p := r.queued(e, mayBeReplayed)
	if p.isDiscarded() {
		return
	}
	p.settle(neverSent)
	p.addFault(e.fault)
	p.Outcome, p.Restarted = Parked, p.restarted
	if e.fault.Status != 0 {
		p.Outcome = Failed
	}
}

func (r *Reader) entryDropped(e *event) {
	hasError := e.ending != NotReplayed && e.fault.isKnown()
	if hasError {
		r.absorbEcho(e)
	}
	p := r.queued(e, func(p *reply) bool { return p.Outcome != Parked || e.ending != NotReplayed })
	if p.isDiscarded() {
		return
	}
	switch e.ending {
	case NotReplayed:
		p.settle(maybeSent)
	default:
		p.settle(neverSent)
	}
	if hasError {
		p.addFault(e.fault)
	}
	p.Outcome, p.Ending = Failed, e.ending
	if e.ending != NotReplayed {
		delete(r.queue, e.entry) // no line of it follows, and a blanked id may come again
	}
}

func (r *Reader) entryDelivered(e *event) {
	p := r.queued(e, mayBeReplayed)
	delete(r.queue, e.entry)
	if !p.isDiscarded() {
		p.settle(neverSent)
		p.Outcome, p.Ending, p.Restarted = Delivered, Replayed, p.restarted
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
