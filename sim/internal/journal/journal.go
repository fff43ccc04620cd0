// Package journal is what a run writes down: its events in order, and a ledger
// of what the server may have posted. A timeline is derived from the events.
package journal

import (
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Event is one of the types below.
type Event interface{ isEvent() }

type event struct{}

func (event) isEvent() {}

// Step says which step the requests that follow carry.
type Step struct {
	event
	wire.Step
}

// Request is a request and its answer.
type Request struct {
	event
	Reply                 *wire.Reply
	Target                *wire.Target // nil outside a run
	Send                  int          // of a reply, from 1
	AtMs, StallMs, HintMs int64
	Unqueued              bool
	// Early says that it comes before the last answer's hint has passed.
	Early, MayDuplicate bool
}

// Outage begins a step such as 503@20s.
type Outage struct {
	event
	Step *fault.Step
	AtMs int64
}

// Handoff says which layer acts on the last answer, and what it does.
type Handoff struct {
	event
	Layer  wire.Layer
	Action string
	// Follows says that it comes after what an inner layer did, and not in its place.
	Follows bool
}

// Decision is what an attempt loop made of an error.
type Decision struct {
	event
	retry.Event
	Layer  wire.Layer
	Action string
}

// Wait is a pause of a loop, or of a layer around a reply or turn.
type Wait struct {
	event
	Layer wire.Layer
	Span  clock.Span
	// Governed says that the policy set it.
	Governed   bool
	Arithmetic []string
}

// Hold is a layer's demand for Ms between two moments, of which ShortMs is still to come.
type Hold struct {
	event
	Layer       wire.Layer
	Ms, ShortMs int64
}

// Note is something that happens beside the requests.
type Note struct {
	event
	wire.Note
	AtMs int64
}
