package sim

import (
	"cmp"
	"errors"

	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/ledger"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Seen is how much of a reply the reader is left with, taking no ambiguous request to have acted.
type Seen string

// The amounts.
const (
	SeenWhole   Seen = "whole"
	SeenPartial Seen = "partial"
	SeenNothing Seen = "nothing"
)

// Missing says what a partial reply lacks. Text is all of its words.
type Missing = ledger.Missing

// Message is what a request carries of a reply, or what a chat holds of it.
type Message struct {
	// From and To are its place in the text, in percent. They are equal if it has no text.
	From    int  `json:"from"`
	To      int  `json:"to"`
	Media   bool `json:"media,omitempty"`
	Preview bool `json:"preview,omitempty"`
}

func messageOf(s wire.Step, words int) Message {
	// Rounding up keeps a few words from looking like none, and 99 a text that lacks a few from looking whole.
	percent := func(word int) int {
		if word == words {
			return 100
		}
		return min(99, (100*word+words-1)/words)
	}
	return Message{From: percent(s.From), To: percent(s.To), Media: s.Operation == wire.Media, Preview: s.Preview}
}

// noteAnswer brings the chat up to date with the answer to the current step.
func (w *world) noteAnswer(reply *wire.Reply) {
	switch {
	case reply.Err != nil:
		if w.step.Operation.IsSend() && !reply.Verdict.Unprocessed {
			w.ledger.Doubt(w.step, w.result.Sends)
		}
	case w.reply != nil:
		w.ledger.Apply(w.step)
		mayComplete := w.step.To == w.reply.Words || w.step.Operation == wire.Media || w.result.Sends > 1
		if !w.wasWhole && mayComplete {
			lacks, _ := w.ledger.Compare(w.reply.Words, w.reply.Media)
			w.wasWhole = lacks == Missing{}
			_, w.result.WholeMs = w.clock.Lead(clock.Total, clock.Origin)
		}
	}
}

// concludeReply judges a reply by what the chat holds, whatever OpenClaw makes of it.
func (w *world) concludeReply(err error) {
	r := &w.result
	lacks, doubled := w.ledger.Compare(w.reply.Words, w.reply.Media)
	// What a gateway does after a reply's last request delays nothing.
	w.earliest.elapsedMs, r.ElapsedMs = w.clock.Lead(clock.Total, clock.Answer)
	w.gaveUp = err != nil
	r.Doubled, r.MayDuplicate = doubled, r.MayDuplicate || doubled
	if lacks == (Missing{}) {
		r.Outcome, r.Seen = Delivered, SeenWhole
		return
	}
	r.Seen, r.WholeMs = SeenNothing, 0
	if len(w.ledger.Chat) > 0 {
		r.Seen, r.Missing = SeenPartial, lacks
	}
	if errors.Is(err, wire.ErrParked) {
		r.Outcome = Parked
		return
	}
	loss, _ := errors.AsType[wire.Loss](err)
	r.Outcome, r.Loss, r.MayHaveArrived = Failed, cmp.Or(Loss(loss), LostUnnoticed), w.ledger.MayHoldMore()
}

// noticeableFreezeMs is how long a preview must stand still for a timeline to say so.
const noticeableFreezeMs = 10_000

// Freeze is the longest time for which a reply that arrives stood unfinished in the chat, without a change.
type Freeze struct {
	StartMs int64 `json:"start_ms"`
	EndMs   int64 `json:"end_ms"`
}

// describeChat adds what the reader saw to the timeline of a reply.
func (t *Timeline) describeChat(reply *outer.Reply, chat []wire.Step) {
	t.Shape = new(reply.Shape)
	t.Shape.Chunks = max(1, t.Shape.Chunks)
	for _, step := range chat {
		t.Chat = append(t.Chat, messageOf(step, reply.Words))
	}
	if t.Seen != SeenWhole {
		return
	}
	t.WholeAtMs = new(t.WholeMs)
	longest, changedMs := Freeze{}, int64(-1)
	for _, r := range t.Requests {
		if !r.OK || r.AtMs > t.WholeMs {
			continue
		}
		if changedMs >= 0 && r.AtMs-changedMs > longest.EndMs-longest.StartMs {
			longest = Freeze{changedMs, r.AtMs}
		}
		changedMs = r.AtMs
	}
	if longest.EndMs-longest.StartMs >= noticeableFreezeMs {
		t.Freeze = &longest
	}
}
