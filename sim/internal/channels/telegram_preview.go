package channels

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry/telegram"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

const (
	previewThrottleMs = 1000
	// previewHintCapMs is the longest that a preview waits on a hint.
	previewHintCapMs = 60_000
	// previewDwellMs is the least time for which a preview is shown before it is deleted.
	previewDwellMs = 4000
	// previewBlockLimit is the characters in a preview's page under the mode block.
	previewBlockLimit = 800
)

var retriedOnEdits = []int{0, http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusGatewayTimeout}

// telegramPreview is one reply's preview, as OpenClaw's createTelegramDraftStream keeps it.
type telegramPreview struct {
	outer.Draft
	release.Preview
	sender *telegramAdapter
	// page is the words that one message of it holds.
	page int

	// from and shown are the words in the current page, which is in the chat if shown is the greater.
	from, shown int
	postedMs    int64
	// mayHaveLanded says that the page's post failed in a way that leaves open whether it is there.
	mayHaveLanded bool
	failures      int
	// resumeMs is when the latest hint ends. wakeMs is what it was once the model had ended and any request then under way too.
	resumeMs, wakeMs int64
	// claimed says that a request was begun after the model had ended.
	claimed bool
}

// stream previews the reply, and then sends whatever the preview has not shown.
func (t *telegramAdapter) stream(ctx context.Context, d *outer.Delivery) error {
	p := &telegramPreview{Preview: t.Target.Queue().Preview, sender: t, page: d.Limit, wakeMs: -1}
	if t.Streaming == release.BlockStreaming {
		p.page = outer.WordsIn(previewBlockLimit)
	}
	p.Draft = outer.Draft{
		Delivery: d, ThrottleMs: previewThrottleMs, Lazy: p.LazyUpdates, KeepsStale: !p.PostsPages, Show: p.update, OnEnd: p.ended,
	}
	p.Follow()
	p.finish()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	isFinished := p.isFinished()
	err := p.sendRest(ctx)
	if isFinished && !p.PostsPages && p.Sends <= 1 {
		p.finish() // the turn's clean-up stops the stream again, which sends any stale text that is still pending
	}
	return err
}

func (p *telegramPreview) isFinished() bool { return p.shown == p.goal() && p.isPosted() }

func (p *telegramPreview) isPosted() bool { return p.shown > p.from }

// goal is the text that the preview is to end with: all of it, or its first chunk, cut between words.
func (p *telegramPreview) goal() int {
	if p.PostsPages {
		return p.Words
	}
	return min(p.Words, p.page)
}

func (p *telegramPreview) ended() {
	if p.shown != p.goal() || !p.PostsPages {
		p.Offer(p.goal())
	}
	if !p.InFlight {
		p.wakeMs = p.resumeMs
	}
}

// update shows the first page of a text that is still growing, and every page of a final one.
func (p *telegramPreview) update(words int, final bool) bool {
	defer func() {
		if p.Ended && p.wakeMs < 0 {
			p.wakeMs = p.resumeMs
		}
	}()
	full := p.page + 1 // a page that overflows is cut in mid-word
	if !final {
		return p.NowMs() >= p.resumeMs && p.show(min(words, full))
	}
	for words-p.from > p.page {
		if (p.PostsPages || !p.isPosted()) && !p.show(p.from+full) {
			return false
		}
		p.from = min(p.shown, p.from+p.page)
		p.shown = p.from
	}
	return words > p.from && p.show(words)
}

// show posts or edits the current page, unless it holds just these words already.
func (p *telegramPreview) show(to int) bool {
	if to == p.shown {
		return true
	}
	step := wire.Step{Operation: wire.Message, From: p.from, To: min(to, p.from+p.page)}
	if p.isPosted() {
		step.Operation = wire.Edit
	}
	if p.failures > 0 && p.Stage.Logs() {
		p.Stage.Handoff(wire.Preview, fmt.Sprintf("preview retried, try %d of %d", p.failures+1, p.Attempts))
	}
	p.claimed = p.claimed || p.Ended
	err := p.Request(step, false)
	if p.PlainText && err != nil && telegram.IsParseError(err) {
		err = p.Request(step, true)
	}
	if err != nil {
		p.failed(step.Operation, err)
		return false
	}
	if !p.isPosted() {
		p.postedMs = p.NowMs()
	}
	p.shown, p.failures, p.resumeMs = to, 0, 0
	return true
}

func (p *telegramPreview) failed(op wire.Operation, err error) {
	f, isRetryable := answerIn(err), p.sender.retriesSend(err)
	if op == wire.Edit {
		// A repeated edit does no harm, so any fault of the network will do, or the word "timeout" (isRecoverableTelegramNetworkError).
		isRetryable = f.HTML || p.Judge(err, 0) == outer.Replayable || slices.Contains(retriedOnEdits, f.Status)
	} else {
		isRejected := !f.HTML && f.Status >= http.StatusBadRequest && f.Status < http.StatusInternalServerError
		p.mayHaveLanded = !isRetryable && !isRejected
	}
	p.failures++
	p.Stopped = !isRetryable || p.failures >= p.Attempts
	if f.Verdict.Hint.Given && !p.Stopped {
		p.resumeMs = p.NowMs() + wire.WholeMs(min(f.Verdict.Hint.Ms, previewHintCapMs))
	}
	if p.failures > 1 {
		p.Stage.Handoff(wire.Preview, "preview given up")
	} else {
		p.Stage.Handoff(wire.Preview, "preview not retried")
	}
}

// finish makes the last tries at the whole text, as the stream's stop does.
func (p *telegramPreview) finish() {
	const waits = "preview: waits out the hint, up to 60 s"
	tries := 1
	if p.WaitsOutHints {
		tries = 2
		p.WaitUntil(p.wakeMs, waits)
	}
	p.Flush()
	for ; tries > 0 && !p.Stopped && p.shown != p.goal(); tries-- {
		if p.WaitsOutHints {
			p.WaitUntil(p.resumeMs, waits)
		}
		p.update(p.goal(), true)
	}
}

// sendRest follows OpenClaw's createLaneTextDeliverer.
func (p *telegramPreview) sendRest(ctx context.Context) error {
	var lost error
	switch rest := p.Cut(p.shown, p.page); {
	case p.mayHaveLanded && !p.AlwaysResends:
		p.Stage.Then(wire.Preview, "it is taken to have arrived, so the reply is not sent")
		lost = wire.InPreview
	case !p.isFinished():
		return p.sendInstead(ctx)
	case rest != nil:
		if err := p.SendDirect(ctx, wire.Flow, wire.Numbered(rest...)); err != nil {
			return err
		}
	}
	if !p.Media {
		return lost
	}
	return cmp.Or(p.send(ctx, wire.Flow, wire.Numbered(wire.Step{Operation: wire.Media}), p.isFinished() || p.from > 0), lost)
}

// sendInstead deletes an unfinished page, and sends the text as ordinary messages.
func (p *telegramPreview) sendInstead(ctx context.Context) error {
	if p.isPosted() {
		p.Later(p.postedMs+previewDwellMs, func() { deletePreview(p.Delivery) })
	}
	steps := p.Steps
	if p.PostsPages && p.from > 0 {
		steps = telegramSteps(p.Text, p.from)
	}
	// The text of a reply with a file is not matched to the transcript, so only a finished page keeps it from the queue.
	return p.send(ctx, wire.Fallback, steps, p.from > 0 || p.isPosted() && !p.Media)
}

func (p *telegramPreview) send(ctx context.Context, layer wire.Layer, steps []wire.Step, afterPreview bool) error {
	isDirect := p.SkipsQueue && afterPreview
	switch {
	case !isDirect && p.ClaimsReply && p.claimed:
		p.Stage.Then(wire.Preview, "the reply is discarded")
		return wire.InPreview
	case layer == wire.Fallback:
		p.Stage.Then(layer, "sent as a message instead")
	}
	if isDirect {
		return p.SendDirect(ctx, layer, steps)
	}
	if layer == wire.Fallback && p.Queue != nil {
		layer = wire.Queue
	}
	return p.Send(ctx, layer, steps)
}

// deletePreview tries once, and reports whether the preview is gone.
func deletePreview(d *outer.Delivery) bool {
	return d.Request(wire.Step{Operation: wire.Delete}, false) == nil
}
