package release

import "cmp"

// Queue is what a release does with a bot's final reply, around its sends.
type Queue struct {
	Replays Replays
	// LadderMs has the wait after each failed send but the last.
	LadderMs []int64
	// TimerMs, if above 0, is the period of a timer that looks at the queue.
	TimerMs int64
	// PollMs, if above 0, is how long an idle Telegram poll takes. Without a timer, only a poll that succeeds makes a look.
	PollMs int64
	// BudgetFirst says that the last send is given up as over budget, whatever its error.
	BudgetFirst bool
	// UnsentWhileResting says that Telegram's 421 and resting routes count as never sent, if they end a send.
	UnsentWhileResting bool
	// DiscordTimeoutFrom is the first send whose closing timeout Discord replays. Before 2026.9.3, deliverOutboundPayloads
	// takes the timeout for a send that was called off (isDeliveryAbortError), and deletes the entry; a replay does not.
	DiscordTimeoutFrom int
	// DiscordErrorHoldMs is how long a turn in a server's channel shows its error reaction after a failed send (waitForTerminalHold).
	DiscordErrorHoldMs int64

	// Streaming is Telegram's mode where a config names none.
	Streaming string
	// ModeBeatsBlocks says that a streaming mode in the config keeps agents.defaults.blockStreamingDefault from applying.
	ModeBeatsBlocks bool
	Preview         Preview
	DiscordPreview  DiscordPreview
	Blocks          Blocks
}

// Blocks is how block streaming sends a text.
type Blocks struct {
	// Characters is the size of a block, or 0 if all of the text is one.
	Characters int
	// DeadlineMs, if above 0, is the time after which a block that is still being sent drops those behind it (deliverBlockReply).
	DeadlineMs int64
	// Resends says that all of a Telegram reply is queued if the blocks that failed never connected, and none was too slow.
	Resends bool
}

// Replays says which failed sends a queue repeats.
type Replays string

// The rules, in the order that releases had them.
const (
	ReplaysAll    Replays = "all"    // on Discord; Telegram's replies are not queued at all
	ReplaysNone   Replays = "none"   // as it cannot tell whether a send that began has arrived
	ReplaysUnsent Replays = "unsent" // those that never connected
)

// Preview is how a streamed Telegram reply first goes out.
type Preview struct {
	// Attempts bounds the tries of a preview that is rate-limited or never connects.
	Attempts int
	// WaitsOutHints says that the tries after the model's end wait for a 429's hint, and that there is one more.
	WaitsOutHints bool
	// PlainText says that a preview whose formatting is refused is sent again without.
	PlainText bool
	// AlwaysResends says that the reply is sent as a message even if its preview may have arrived.
	AlwaysResends bool
	// ClaimsReply says that a try after the model's end marks the reply as dispatched (createDirectPendingFinalCustody),
	// so that the queue will not take it.
	ClaimsReply bool
	// PostsPages says that the preview itself posts the later pages of a long text (planTelegramTextDeliveryPages).
	PostsPages bool
	// SkipsQueue says that nothing is queued once a preview has been posted (a projection sequence that is not isFresh).
	SkipsQueue bool
	// LazyUpdates says that a piece which adds no word counts as an update (updateLazy).
	LazyUpdates bool
	// InProgressMode says that the mode progress streams the reply too.
	InProgressMode bool
}

// DiscordPreview is how a streamed Discord reply is previewed.
type DiscordPreview struct {
	// Coalesces says that text which came during a slow request waits for the throttle too (coalesceInFlight).
	Coalesces bool
	// LeastBlock is the characters that the mode block waits for (EmbeddedBlockChunker).
	LeastBlock int
	// StaysOnFailure keeps the preview if the reply's first send fails (retainOnError).
	StaysOnFailure bool
	// DeletesTwice tries a failed delete once more (cleanupPendingMessages).
	DeletesTwice bool
}

// The streaming modes, but for off.
const (
	PartialStreaming  = "partial"
	BlockStreaming    = "block"
	ProgressStreaming = "progress"
)

// Previews reports whether a Telegram reply first goes out as a preview. An empty mode is the release's default.
func (q *Queue) Previews(mode string) bool {
	mode = cmp.Or(mode, q.Streaming)
	return mode == PartialStreaming || mode == BlockStreaming || mode == ProgressStreaming && q.Preview.InProgressMode
}

var queues = newTable[Queue]("queue")

// Queue returns nil where what becomes of a reply is not known.
func (t Target) Queue() *Queue { return queues.of(t) }
