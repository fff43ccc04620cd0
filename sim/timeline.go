package sim

import (
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Outcome is how a run ends.
type Outcome string

// The outcomes. A flow is delivered only if every step is, and a reply only if all of it is in the chat.
const (
	Delivered Outcome = "delivered"
	Failed    Outcome = "failed"
	// Parked is a reply that stays in the queue until the gateway next starts.
	Parked Outcome = "parked"
)

// Loss is why a reply is given up.
type Loss string

// The losses.
const (
	// LostUnproven follows an error that does not prove to the queue that nothing was sent.
	LostUnproven = Loss(wire.Unproven)
	// LostBudget follows the queue's last send.
	LostBudget = Loss(wire.BudgetSpent)
	// LostInPreview is a streamed reply that never reaches the queue.
	LostInPreview = Loss(wire.InPreview)
	// LostUnqueued follows a send that does not go through the queue.
	LostUnqueued = Loss(wire.Unqueued)
	// LostPartSent follows a send of which a part has arrived, which the queue never replays.
	LostPartSent = Loss(wire.PartSent)
	// LostUnnoticed is a reply that lacks a part, though OpenClaw takes it for sent.
	LostUnnoticed Loss = "unnoticed"
)

// Result is how one run went, without the detail.
type Result struct {
	Outcome      Outcome `json:"outcome"`
	RequestCount int     `json:"request_count"`
	// AttemptsUsed is the most of Policy.Attempts that any one step needed.
	AttemptsUsed int   `json:"attempts_used"`
	ElapsedMs    int64 `json:"elapsed_ms"`
	// LastRequestMs is when the last request was made.
	LastRequestMs int64 `json:"last_request_ms"`
	// MayDuplicate says that something was posted again after an answer that
	// left open whether the server had acted.
	MayDuplicate bool `json:"may_duplicate"`
	// EarlyRetry says that a request came before the server's hint had passed.
	EarlyRetry bool `json:"early_retry"`
	// Failover says that the wait cap ended retries that the SDK would have made.
	Failover bool `json:"failover"`

	// Sends counts a reply's passes through the channel's layers; previews are not among them.
	Sends int `json:"sends,omitempty"`
	// Loss is set for a reply that failed. MayHaveArrived says that the server may have posted it all the same.
	Loss           Loss `json:"loss,omitempty"`
	MayHaveArrived bool `json:"may_have_arrived,omitempty"`
	// Seen and Missing say what the reader of a reply is left with, and Doubled that some of it is there twice.
	Seen    Seen    `json:"seen,omitempty"`
	Missing Missing `json:"missing,omitzero"`
	Doubled bool    `json:"doubled,omitempty"`
	// WholeMs is when a reply that is delivered was first whole.
	WholeMs int64 `json:"-"`

	// AnsweredBy is the model that delivered a run.
	AnsweredBy string `json:"answered_by,omitempty"`
	// FellBack says that a run asked a fallback model, first at FallbackMs.
	FellBack   bool  `json:"fell_back,omitempty"`
	FallbackMs int64 `json:"fallback_ms,omitempty"`
}

// Timeline is one run, request by request.
type Timeline struct {
	Channel   Channel      `json:"channel"`
	Operation string       `json:"operation"`
	Policy    retry.Policy `json:"policy"`
	Requests  []Request    `json:"requests"`
	Outages   []Outage     `json:"outages,omitempty"`
	// Models is a run's chain, the primary first.
	Models []string `json:"models,omitempty"`
	Events []Event  `json:"events,omitempty"`
	// Shape is set for a reply, and Chat has the messages that are left of it, oldest first.
	Shape *Shape    `json:"reply,omitempty"`
	Chat  []Message `json:"chat,omitempty"`
	// WholeAtMs is [Result.WholeMs], for a reply that is delivered. Freeze is set if that stood still for long.
	WholeAtMs *int64  `json:"whole_ms,omitempty"`
	Freeze    *Freeze `json:"freeze,omitempty"`
	Result
	// PrimaryNextMs is when a turn would next send a request to the primary. It is set if a run fails, or a fallback answers.
	PrimaryNextMs *int64 `json:"primary_next_ms,omitempty"`
	// Turns is set if a run has several. The rest of the timeline is then the first.
	Turns []TurnTimeline `json:"turns,omitempty"`
	// Caveats say what was not simulated that could change the conclusion.
	Caveats []string `json:"caveats,omitempty"`

	judged int
}

// The values of [Request.Layer] and [Request.WaitLayer] that a renderer tells apart.
const (
	LayerFlow       = string(wire.Flow)
	LayerThrottle   = string(wire.Throttle)
	LayerGroupQuota = string(wire.GroupQuota)
	LayerScheduler  = string(wire.Scheduler)
	LayerPreview    = string(wire.Preview)
	LayerQueue      = string(wire.Queue)
)

// The values of [Request.Operation] that only a preview has.
const (
	Edit   = string(wire.Edit)
	Delete = string(wire.Delete)
)

// Request is one HTTP request, its answer, and what came of it.
type Request struct {
	AtMs   int64  `json:"at_ms"`
	Answer string `json:"answer"`
	// WaitMs is the whole deliberate pause before the next request; 0 on the last.
	WaitMs int64 `json:"wait_ms"`
	// Reason says why the request was or was not repeated.
	Reason string `json:"reason"`
	// Fault and Action are the halves of Reason: what went wrong, if anything, and what was done.
	Fault  string `json:"-"`
	Action string `json:"-"`
	OK     bool   `json:"ok"`

	Step      int    `json:"step"` // of a flow, from 1
	Operation string `json:"operation"`
	Send      int    `json:"send,omitempty"` // of a reply, from 1; 0 for a preview
	// These are for a reply: the API's method, what it carries, the steps in its send, and whether that goes around the queue.
	Method   string   `json:"method,omitempty"`
	Part     *Message `json:"part,omitempty"`
	Steps    int      `json:"-"`
	Unqueued bool     `json:"unqueued,omitempty"`
	// Target is where a run's request went: Model, and then "@" and Profile if a stored key was used.
	Target  string `json:"target,omitempty"`
	Model   string `json:"-"`
	Profile string `json:"-"`
	// Layer sent the request: flow (a step's first), attempt-loop, sdk, fallback, scheduler,
	// routes, 421-repeat or http-client; in a reply also preview or queue; in a run also
	// recovery, next-profile or next-model.
	Layer string `json:"layer"`
	// StallMs is how long the answer took. It is not part of WaitMs.
	StallMs int64 `json:"stall_ms"`

	// WaitLayer set the length of the pause: attempt-loop, sdk, throttle, group-quota, scheduler, preview, queue or recovery.
	WaitLayer string `json:"wait_layer,omitempty"`
	// BackoffMs is the attempt loop's share of WaitMs.
	BackoffMs int64 `json:"backoff_ms"`
	// WaitMinMs and WaitMaxMs are what other draws could have made of this pause.
	WaitMinMs int64 `json:"wait_min_ms"`
	WaitMaxMs int64 `json:"wait_max_ms"`
	// HintMs is the wait that the server asked for, if it did.
	HintMs int64 `json:"hint_ms,omitempty"`
	// Arithmetic shows how the pause was worked out, a line for each step.
	Arithmetic []string `json:"arithmetic,omitempty"`

	// EarlyRetry says that the next request comes before HintMs has passed.
	EarlyRetry bool `json:"early_retry"`
	// MayDuplicate says that an earlier request may already have posted this.
	MayDuplicate bool `json:"may_duplicate"`
}

// Outage is the time during which a step such as 503@20s applied.
type Outage struct {
	Answer  string `json:"answer"`
	On      string `json:"on,omitempty"` // the provider or model, if it is only one's
	StartMs int64  `json:"start_ms"`
	EndMs   int64  `json:"end_ms"`
	// Models are those of a run's chain that it applies to.
	Models []string `json:"-"`
}

// Event is something that happens beside the requests of a reply or a run.
type Event struct {
	Kind    EventKind `json:"kind"`
	StartMs int64     `json:"start_ms"`
	EndMs   int64     `json:"end_ms"`
	// After is how many requests came before it.
	After   int    `json:"after"`
	Model   string `json:"model,omitempty"`
	Profile string `json:"profile,omitempty"`
	Text    string `json:"text"`
}

// EventKind says what an [Event] is.
type EventKind string

// The kinds.
const (
	// EventCooldown is the time for which an auth profile is passed over.
	EventCooldown = EventKind(wire.Cooldown)
	// EventSkipped is a model that gets no request, as all its keys are cooling down.
	EventSkipped = EventKind(wire.Skipped)
	// EventWindow is the time within which a model's retries must end.
	EventWindow = EventKind(wire.Window)
	// EventTurn begins one of several turns, in a timeline that [Timeline.Joined] returns.
	EventTurn EventKind = "turn"
	// EventRestart is the time for which the gateway is down.
	EventRestart = EventKind(wire.Restart)
)
