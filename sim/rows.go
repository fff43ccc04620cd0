package sim

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/journal"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// rows derives a timeline's requests from a run's events.
type rows struct {
	*Timeline
	reply   *outer.Reply // nil for any other operation
	chain   []safetext.Name
	step    wire.Step
	sender  wire.Layer // of the next request
	resumes wire.Layer // the sender that a preview's request has come between
	open    openRow
}

// openRow is the latest request, and what has happened since. Before the first it has no reply.
type openRow struct {
	Request
	reply    *wire.Reply
	layerErr error      // the last error that a layer made up, and not the server
	pause    clock.Span // the part that no layer can lengthen any more
	backoff  clock.Span // the part that a hold still can
	abridged bool       // the arithmetic has been cut short
}

func (t *Timeline) derive(events []journal.Event, s *Simulator) {
	r := rows{Timeline: t, reply: s.reply, chain: s.names(), sender: wire.Flow}
	r.step = wire.Step{Number: 1, Operation: wire.Operation(t.Operation)}
	t.Requests = make([]Request, 0, t.RequestCount)
	for _, e := range events {
		r.add(e)
	}
	r.open.BackoffMs, r.open.WaitLayer, r.open.Arithmetic = 0, "", nil
	r.close()
}

func (r *rows) add(event journal.Event) {
	switch e := event.(type) {
	case journal.Step:
		r.address(e.Step)
	case journal.Request:
		r.request(e)
	case journal.Outage:
		r.outage(e)
	case journal.Handoff:
		r.handoff(e)
	case journal.Decision:
		r.decision(e)
	case journal.Wait:
		r.open.wait(e)
	case journal.Hold:
		r.open.hold(e)
	case journal.Note:
		r.note(e)
	}
}

// address works out who sends a step's first request. The first step of a reply's send keeps the layer that began it.
func (r *rows) address(step wire.Step) {
	switch {
	case step.Preview:
		r.resumes, r.sender = r.sender, wire.Preview
	case r.step.Preview:
		r.sender = r.resumes
	case step.Number > 1 && step.Number != r.step.Number:
		r.sender = wire.Flow
	}
	r.step = step
}

func (r *rows) request(e journal.Request) {
	o := &r.open
	o.settlePause()
	if gapMs := e.AtMs - o.AtMs - o.StallMs; r.step.Operation == wire.Delete && gapMs < o.pause.Drawn {
		o.pause, o.BackoffMs = clock.Fixed(gapMs), min(o.BackoffMs, gapMs) // it comes in mid-backoff
	}
	o.WaitMs, o.WaitMinMs, o.WaitMaxMs, o.EarlyRetry = o.pause.Drawn, o.pause.Shortest, o.pause.Longest, e.Early
	r.close()
	r.open = openRow{reply: e.Reply, Request: Request{
		AtMs: e.AtMs, Answer: e.Reply.Label, OK: e.Reply.Err == nil, Fault: e.Reply.Verdict.Reason,
		Step: r.step.Number, Operation: string(r.step.Operation), Send: e.Send, Layer: string(r.sender),
		StallMs: e.StallMs, HintMs: e.HintMs, MayDuplicate: e.MayDuplicate,
	}}
	if o.OK {
		o.Action = "delivered"
	}
	if r.reply != nil {
		r.describePart(e)
	}
	if e.Target != nil {
		o.Model, o.Profile = e.Target.Model.String(), e.Target.Profile.String()
		o.Target = join(o.Model, "@", o.Profile)
	}
}

// describePart says what the open request carries of a reply, and what it does to a preview.
func (r *rows) describePart(e journal.Request) {
	o, step := &r.open, r.step
	o.Method, o.Steps, o.Unqueued = r.reply.Methods[step.Operation], step.Steps, e.Unqueued || step.Preview
	o.Part = new(messageOf(step, r.reply.Words))
	if step.Preview {
		o.Send = 0
	}
	switch {
	case step.Operation == wire.Delete && o.OK:
		o.Action = "preview deleted"
	case step.Operation == wire.Delete:
		o.Action = "the preview stays"
	case o.OK && step.Preview && step.To < r.reply.Words:
		o.Action = "shown"
	}
}

func (r *rows) outage(e journal.Outage) {
	o := Outage{Answer: e.Step.Label, On: safetext.Model(e.Step.On), StartMs: e.AtMs, EndMs: e.AtMs + e.Step.OutageMs}
	for _, model := range r.chain {
		if (&wire.Target{Model: model}).Meets(&fault.Step{On: e.Step.On}) {
			o.Models = append(o.Models, model.String())
		}
	}
	r.Outages = append(r.Outages, o)
}

func (r *rows) close() {
	if r.open.reply != nil {
		r.open.Reason = join(r.open.Fault, ": ", r.open.Action)
		r.Requests = append(r.Requests, r.open.Request)
	}
}

// join leaves the separator out if either part is empty.
func join(a, separator, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + separator + b
}

func (r *rows) handoff(e journal.Handoff) {
	r.sender = e.Layer
	if e.Follows {
		e.Action = join(r.open.Action, "; ", e.Action)
	}
	r.open.Action = e.Action
}

func (r *rows) decision(e journal.Decision) {
	o := &r.open
	o.Action = e.Action
	if e.Decision == retry.Retrying {
		r.sender = e.Layer
	}
	// The loop may be judging a layer's own error, even from an attempt that made no request.
	layerErr, fromLayer := errors.AsType[wire.LayerError](e.Err)
	switch {
	case !fromLayer, layerErr == wire.ErrDeadline && o.reply.Kind == fault.Timeout:
		o.Fault = cmp.Or(e.Verdict.Reason, o.Fault)
	case !errors.Is(layerErr, o.layerErr):
		o.Fault, o.layerErr = cmp.Or(o.Fault, "delivered")+", then "+e.Verdict.Reason, layerErr
	}
}

func (r *rows) note(e journal.Note) {
	after := len(r.Requests)
	if r.open.reply != nil {
		after++
	}
	r.Events = append(r.Events, Event{
		Kind: EventKind(e.Kind), StartMs: e.AtMs, EndMs: e.AtMs + e.LastsMs, After: after, Model: e.Model, Profile: e.Profile, Text: e.Text,
	})
}

func (o *openRow) wait(e journal.Wait) {
	o.settlePause()
	o.backoff, o.WaitLayer = e.Span, string(e.Layer)
	if e.Governed {
		o.BackoffMs += e.Span.Drawn
	}
	o.explain(e.Arithmetic...)
}

func (o *openRow) hold(e journal.Hold) {
	b := o.backoff
	floor := b.Drawn + e.ShortMs
	o.backoff = clock.Span{Drawn: max(b.Drawn, floor), Shortest: max(b.Shortest, floor), Longest: max(b.Longest, floor)}
	o.settlePause()
	if e.ShortMs <= 0 {
		return
	}
	o.WaitLayer = string(e.Layer)
	switch e.Layer {
	case wire.GroupQuota:
		o.explain("group-quota: a group gets 20 requests a minute, and they are used up")
	case wire.Throttle:
		o.explain(fmt.Sprintf("throttle: attempts start %s apart, so the wait is %d ms", human.Exact(e.Ms), floor))
	default:
		o.explain(fmt.Sprintf("%s: holds the request for %d ms, whatever the policy", e.Layer, e.Ms))
	}
}

func (o *openRow) settlePause() {
	o.pause.Drawn += o.backoff.Drawn
	o.pause.Shortest += o.backoff.Shortest
	o.pause.Longest += o.backoff.Longest
	o.backoff = clock.Span{}
}

// maxArithmetic bounds a row's lines: many attempts can pass while all routes rest.
const maxArithmetic = 6

func (o *openRow) explain(lines ...string) {
	switch {
	case o.abridged:
	case len(o.Arithmetic)+len(lines) <= maxArithmetic:
		o.Arithmetic = append(o.Arithmetic, lines...)
	default:
		o.Arithmetic, o.abridged = append(o.Arithmetic, "and so on, for each attempt that finds the routes resting"), true
	}
}
