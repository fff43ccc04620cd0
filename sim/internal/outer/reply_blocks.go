package outer

import (
	"cmp"
	"context"
	"errors"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// InBlocks returns the [Reply.Stream] of block streaming, which follows OpenClaw's createBlockReplyPipeline.
// Each block is a send of its own, through the queue or around it, and a file follows them.
func InBlocks(rules release.Blocks, queued bool, watches *clock.Watches) func(context.Context, *Delivery) error {
	sinceBlock := watches.New()
	return func(ctx context.Context, d *Delivery) (lost error) {
		d.AwaitModel()
		c, send := d.Stage.Clock(), d.SendDirect
		if queued {
			send = d.Send
		}
		isSlow, resends := false, rules.Resends && !queued
		d.AfterFirstSend = func(bool) { isSlow = rules.DeadlineMs > 0 && !clock.Before(c, sinceBlock, rules.DeadlineMs) }
		for _, block := range d.Cut(0, cmp.Or(WordsIn(rules.Characters), d.Words)) {
			if isSlow {
				d.Stage.Then(wire.Flow, "this block took too long, so those behind it are dropped")
				break
			}
			c.Reset(sinceBlock)
			err := send(ctx, wire.Flow, wire.Numbered(Text{Words: block.To}.Cut(block.From, d.Limit)...))
			// The blocks behind one that has sat in the queue were queued within seconds of it, and share its fate.
			if ctx.Err() != nil || errors.Is(err, wire.ErrParked) || errors.Is(err, wire.BudgetSpent) {
				return err
			}
			lost, resends = cmp.Or(lost, err), resends && !isSlow && (err == nil || d.isReplayable(d.attempts.errors))
		}
		switch {
		case resends && lost != nil:
			d.Stage.Then(wire.Queue, "sent as a message instead")
			return d.Send(ctx, wire.Queue, d.Steps)
		case d.Media:
			return cmp.Or(d.Send(ctx, wire.Flow, wire.Numbered(wire.Step{Operation: wire.Media})), lost)
		}
		return lost
	}
}
