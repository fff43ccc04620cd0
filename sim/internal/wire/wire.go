// Package wire is the meeting point of the simulated world and the clients
// that run in it: what a client may do, and what it gets back.
package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
)

// Operation is one kind of request.
type Operation string

// The operations.
const (
	Message  Operation = "message"
	Media    Operation = "media"
	Reaction Operation = "reaction"
	Poll     Operation = "poll"
	Sticker  Operation = "sticker"
	Edit     Operation = "edit"
	Delete   Operation = "delete"
	Turn     Operation = "turn"
)

// IsSend reports whether the operation posts something, which a repeat can post twice.
func (o Operation) IsSend() bool { return o == Message || o == Media || o == Poll || o == Sticker }

// Layer names a part of a client that sends requests or makes them wait.
type Layer string

// The layers. The names are part of the JSON output.
const (
	Flow        Layer = "flow"
	Fallback    Layer = "fallback"
	AttemptLoop Layer = "attempt-loop"
	Throttle    Layer = "throttle"
	GroupQuota  Layer = "group-quota"
	Misdirected Layer = "421-repeat"
	Routes      Layer = "routes"
	HTTPClient  Layer = "http-client"
	Scheduler   Layer = "scheduler"
	SDK         Layer = "sdk"

	Preview     Layer = "preview"
	Queue       Layer = "queue"
	Recovery    Layer = "recovery"
	NextProfile Layer = "next-profile"
	NextModel   Layer = "next-model"
)

// Reply is a scripted answer as a client sees it.
type Reply struct {
	fault.Answer
	// Err is nil for a success. It is a real network error, or what the
	// client's Check made of a real HTTP response.
	Err error
	// Verdict holds what does not depend on the client: the fault's name, the
	// wait that the server asked for, and whether the server can have acted.
	Verdict retry.Verdict
	// HeaderWaits are those that its headers name, as [HeaderWaits] reads them strictly.
	HeaderWaits []float64
}

// Result is nil for a success, and otherwise a [Failure].
func (r *Reply) Result() error {
	if r.Err == nil {
		return nil
	}
	return Failure{r}
}

// Failure is a failed reply on its way out to an attempt loop.
type Failure struct{ *Reply }

func (f Failure) Error() string { return f.Err.Error() }

func (f Failure) Unwrap() error { return f.Err }

// LayerError is a failure that comes from a layer and not from the server.
type LayerError string

// The layers' errors.
const (
	ErrDeadline    LayerError = "timeout at the deadline"
	ErrResting     LayerError = "the remaining routes are resting"
	ErrUploadSpent LayerError = "the upload is spent"
)

func (e LayerError) Error() string { return string(e) }

// Loop is an attempt loop, with the words that a timeline needs for it.
type Loop struct {
	retry.Retrier
	Layer Layer
	// Ungoverned says that the scenario's policy is not this loop's.
	Ungoverned bool
	// Pass, if set, lets a wait go by in place of the clock, or refuses to.
	Pass func(wait clock.Span) error
	// Refusal says what becomes of an error that Classify does not retry.
	Refusal string
	// Describe, if set, words each decision in place of the usual words.
	Describe func(retry.Event) string
	// Explain gives the arithmetic behind a wait.
	Explain func(attempt int, hint retry.Hint, draw float64) []string
}

// Action words a decision for a timeline.
func (l *Loop) Action(e retry.Event) string {
	switch {
	case l.Describe != nil:
		return l.Describe(e)
	case e.Decision == retry.Retrying:
		return fmt.Sprintf("retried, attempt %d of %d", e.Attempt+1, l.Attempts)
	case e.Decision == retry.Exhausted:
		return "no attempts left"
	}
	return l.Refusal
}

// Sending returns the operation that runs the loop with one request for each attempt.
func (l *Loop) Sending(w World, deadlineMs int64) retry.Operation {
	return func(ctx context.Context) error {
		return w.Retry(ctx, l, func(context.Context) error {
			reply, _, _ := w.Send(deadlineMs)
			return reply.Result()
		})
	}
}

// World is what a client runs in.
type World interface {
	Clock() clock.Clock
	// Send makes a request. If the server stalls, it gives up at the deadline
	// and sets cut.
	Send(deadlineMs int64) (reply *Reply, stalledMs int64, cut bool)
	// Hold has layer pause until w reads ms.
	Hold(layer Layer, w clock.Watch, ms int64)
	// Handoff says which layer acts on the last answer, and what it does.
	Handoff(layer Layer, action string)
	// Retry runs op in the real attempt loop, on this world's clock and draws.
	Retry(ctx context.Context, loop *Loop, op retry.Operation) error
	// Flow runs each step of the scenario's operation, or of a reply's current send, as a [retry.Flow].
	Flow(ctx context.Context, run func(context.Context, Step) error) error
	// Address makes a step the one that requests carry, and returns the one before.
	Address(s Step) Step
}

// Check turns a failed response into a client's error.
type Check func(resp *http.Response, now time.Time) error

// Client is one way of talking to one service.
type Client struct {
	Check Check
	// Start begins a process, and returns how it carries out the scenario's
	// operation. What the process learns, such as a route, lasts from call to call.
	Start func(w World) retry.Operation
	// Policy is what its attempt loop uses.
	Policy retry.Policy
	// HintCapMs, if above 0, promises that all longer hints have the same effect.
	HintCapMs float64
	// Nonces says that the server can recognise a repeated send.
	Nonces bool
}

// EachStep is the Start of a client whose process learns nothing.
func EachStep(step func(context.Context, World, Step) error) func(World) retry.Operation {
	return func(w World) retry.Operation {
		return func(ctx context.Context) error {
			return w.Flow(ctx, func(ctx context.Context, s Step) error { return step(ctx, w, s) })
		}
	}
}

// ErrFailover is in the error of a run whose retries the wait cap ended.
var ErrFailover = errors.New("surfaced for failover")
