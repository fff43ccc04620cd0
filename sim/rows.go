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
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// rows writes down a send, a reply or a turn while it is played.
type rows struct {
	TurnTimeline
	reply   *outer.Reply // nil for any other operation
	chain   []*outer.Candidate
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

func (s *Simulator) newRows() *rows {
	first := wire.Step{Number: 1, Operation: wire.Operation(s.scenario.Operation)}
	return &rows{TurnTimeline: TurnTimeline{Requests: []Request{}}, reply: s.reply, chain: s.chain, step: first, sender: wire.Flow}
}

// finish closes the last row, which no wait follows.
func (r *rows) finish() TurnTimeline {
	r.open.BackoffMs, r.open.WaitLayer, r.open.Arithmetic = 0, "", nil
	r.close()
	return r.TurnTimeline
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

// request opens a row. isEarly says that it comes before the last answer's hint has passed, and to is nil outside a turn.
func (r *rows) request(next Request, reply *wire.Reply, to *wire.Target, isEarly bool) {
	o := &r.open
	o.settlePause()
	if gapMs := next.AtMs - o.AtMs - o.StallMs; r.step.Operation == wire.Delete && gapMs < o.pause.Drawn {
		o.pause, o.BackoffMs = clock.Fixed(gapMs), min(o.BackoffMs, gapMs) // it comes in mid-backoff
	}
	o.WaitMs, o.WaitMinMs, o.WaitMaxMs, o.EarlyRetry = o.pause.Drawn, o.pause.Shortest, o.pause.Longest, isEarly
	r.close()
	*o = openRow{Request: next, reply: reply}
	o.Answer, o.OK, o.Fault = reply.Label, reply.Err == nil, reply.Verdict.Reason
	o.Step, o.Operation, o.Layer = r.step.Number, string(r.step.Operation), string(r.sender)
	if o.OK {
		o.Action = "delivered"
	}
	if r.reply != nil {
		r.describePart()
	}
	if to != nil {
		o.Model, o.Profile = to.Model.String(), to.Profile.String()
		o.Target = join(o.Model, "@", o.Profile)
	}
}

// describePart says what the open request carries of a reply, and what it does to a preview.
func (r *rows) describePart() {
	o, step := &r.open, r.step
	o.Method, o.Steps, o.Part = r.reply.Methods[step.Operation], step.Steps, new(messageOf(step, r.reply.Words))
	if step.Preview {
		o.Send, o.Unqueued = 0, true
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

func (r *rows) outage(step *fault.Step, atMs int64) {
	o := Outage{Answer: step.Label, On: safetext.Model(step.On), StartMs: atMs, EndMs: atMs + step.OutageMs}
	for _, m := range r.chain {
		if m.Target.IsNamed(step.On) {
			o.Models = append(o.Models, m.Target.Model.String())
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

func (r *rows) decision(e retry.Event, loop *wire.Loop) {
	o := &r.open
	o.Action = loop.Action(e)
	if e.Decision == retry.Retrying {
		r.sender = loop.Layer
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

func (r *rows) note(n wire.Note, atMs int64) {
	after := len(r.Requests)
	if r.open.reply != nil {
		after++
	}
	r.Events = append(r.Events, Event{
		Kind: EventKind(n.Kind), StartMs: atMs, EndMs: atMs + n.LastsMs, After: after, Model: n.Model, Profile: n.Profile, Text: n.Text,
	})
}

func (o *openRow) wait(layer wire.Layer, span clock.Span, arithmetic ...string) {
	o.settlePause()
	o.backoff, o.WaitLayer = span, string(layer)
	o.explain(arithmetic...)
}

// hold notes a layer's demand for ms between two moments, of which shortMs is still to come.
func (o *openRow) hold(layer wire.Layer, ms, shortMs int64) {
	b := o.backoff
	floor := b.Drawn + shortMs
	o.backoff = clock.Span{Drawn: max(b.Drawn, floor), Shortest: max(b.Shortest, floor), Longest: max(b.Longest, floor)}
	o.settlePause()
	if shortMs <= 0 {
		return
	}
	o.WaitLayer = string(layer)
	switch layer {
	case wire.GroupQuota:
		o.explain("group-quota: a group gets 20 requests a minute, and they are used up")
	case wire.Throttle:
		o.explain(fmt.Sprintf("throttle: attempts start %s apart, so the wait is %d ms", human.Exact(ms), floor))
	default:
		o.explain(fmt.Sprintf("%s: holds the request for %d ms, whatever the policy", layer, ms))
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
