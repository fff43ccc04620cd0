package sim

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/journal"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// rows derives a timeline's requests from a run's events.
type rows struct {
	*Timeline
	step   journal.Step
	sender wire.Layer // of the next request
	open   openRow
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

func (t *Timeline) derive(events []journal.Event) {
	r := rows{Timeline: t, step: journal.Step{Number: 1, Operation: wire.Operation(t.Operation)}, sender: wire.Flow}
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
		// A later send of a reply keeps the layer that began it.
		r.step = e
		if e.Number > 1 {
			r.sender = wire.Flow
		}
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

func (r *rows) request(e journal.Request) {
	o := &r.open
	o.settlePause()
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
	if e.Target != nil {
		o.Model, o.Profile, o.Target = e.Target.Model, e.Target.Profile, join(e.Target.Model, "@", e.Target.Profile)
	}
}

func (r *rows) outage(e journal.Outage) {
	o := Outage{Answer: e.Step.Label, On: e.Step.On, StartMs: e.AtMs, EndMs: e.AtMs + e.Step.OutageMs}
	for _, model := range r.Models {
		if o.On == "" || (&wire.Target{Model: model}).Matches(o.On) {
			o.Models = append(o.Models, model)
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
	if e.Layer == wire.Throttle {
		o.explain(fmt.Sprintf("throttle: attempts start %s apart, so the wait is %d ms", human.Exact(e.Ms), floor))
	} else {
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
