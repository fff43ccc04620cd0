package outer

import (
	"context"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// A reply's text is counted in words, as the recorder writes them.
const (
	wordLength = 9 // with its space
	shortWords = 80
)

// WordsIn returns how many whole words fit in so many characters.
func WordsIn(characters int) int { return characters / wordLength }

// Text is a reply's content, on a channel whose messages hold Limit words.
type Text struct {
	channel.Shape
	Words, Limit int
}

// NewText returns the content of a shape, where a message holds so many characters.
func NewText(shape channel.Shape, characters int) Text {
	t := Text{Shape: shape, Words: shortWords, Limit: WordsIn(characters)}
	if shape.Chunks > 1 {
		t.Words = WordsIn(shape.Chunks*characters - characters/2)
	}
	return t
}

// Cut returns a message for each so many words of the text, from one of them on.
func (t Text) Cut(from, words int) (steps []wire.Step) {
	for ; from < t.Words; from += words {
		steps = append(steps, wire.Step{Operation: wire.Message, From: from, To: min(from+words, t.Words)})
	}
	return steps
}

// Steps returns the flow of a channel on which a file goes with the first chunk.
func (t Text) Steps() []wire.Step {
	steps := t.Cut(0, t.Limit)
	if t.Media {
		steps[0].Operation = wire.Media
	}
	return wire.Numbered(steps...)
}

// Reply is a bot's final reply on one channel of a release.
type Reply struct {
	Text
	// Queue is nil on a channel whose replies never go through it.
	Queue *release.Queue
	// Judge reads the error of an attempt in one of the queue's sends, the first being 1.
	Judge func(err error, send int) Proof
	// Polled says that each poll for incoming messages prompts the queue.
	Polled bool
	// ErrorHoldMs is how long the turn lasts after its send has failed. A restart waits for it.
	ErrorHoldMs int64
	// Client makes its sends.
	Client wire.Client
	// Start begins a gateway whose bot does more than that.
	Start func(wire.World) Bot
	// Steps is the flow that sends all of it.
	Steps []wire.Step
	// Stream, if set, takes the reply from the model's first word on. Otherwise it is sent once it is written.
	Stream func(context.Context, *Delivery) error
	// Methods has the API's name for each operation.
	Methods map[wire.Operation]string

	sinceSend, sinceStop, looks, backoffEnd clock.Watch
}

// Bot is a channel's bot in one gateway.
type Bot struct {
	// Send runs a flow as the queue does, and Direct as the bot does by itself.
	Send, Direct retry.Operation
	// Request is a single attempt, as a preview makes it.
	Request func(wire.Operation) error
}

// Whole returns the reply, ready to play.
func (r *Reply) Whole(watches *clock.Watches) wire.Whole {
	r.sinceSend, r.sinceStop, r.looks = watches.New(), watches.New(), watches.New()
	if r.Stream != nil {
		r.backoffEnd = watches.New()
	}
	play := func(ctx context.Context, stage wire.Stage) error {
		d := &Delivery{Reply: r, Stage: stage}
		d.attempts = attempts{World: stage, delivery: d}
		d.startGateway()
		if r.Stream != nil {
			err := r.Stream(ctx, d)
			d.finishLater()
			return err
		}
		d.AwaitModel()
		return d.Send(ctx, wire.Flow, r.Steps)
	}
	return wire.Whole{Play: play, Policy: r.Client.Policy}
}

// Delivery is one reply on its way.
type Delivery struct {
	*Reply
	Stage wire.Stage
	// Sends counts the queue's sends of the latest flow.
	Sends int
	// AfterFirstSend, if set, hears how each flow's first send went. The turn is over before any replay.
	AfterFirstSend func(delivered bool)

	attempts attempts
	// bot belongs to the gateway that is running, with its throttle and routes.
	bot Bot
	// later is a job that runs beside the sends, once the run is laterMs old.
	later   func()
	laterMs int64
}

// NowMs is the age of the run. It is exact until the first wait that has jitter.
func (d *Delivery) NowMs() int64 {
	ms, _ := d.Stage.Clock().Lead(clock.Total, clock.Origin)
	return ms
}

// WaitUntil has a preview wait until the run is so old.
func (d *Delivery) WaitUntil(ms int64, arithmetic string) {
	d.Stage.Pause(wire.Preview, clock.Total, ms, arithmetic)
}

// AwaitModel waits for the model's last word.
func (d *Delivery) AwaitModel() {
	if d.StreamsMs > 0 {
		d.WaitUntil(d.writtenMs(), "preview: waits for the model to end")
	}
}

// Request makes a single attempt at a preview's step, between or within sends.
func (d *Delivery) Request(step wire.Step, fallback bool) error {
	step.Preview, step.Number, step.Steps = true, 1, 1
	before := d.Stage.Address(step)
	if fallback {
		d.Stage.Handoff(wire.Fallback, "sent again as plain text")
	}
	err := d.bot.Request(step.Operation)
	d.Stage.Address(before)
	return err
}

// SendDirect runs a flow once, without the queue.
func (d *Delivery) SendDirect(ctx context.Context, layer wire.Layer, steps []wire.Step) error {
	d.attempts.clear()
	d.Stage.BeginSend(layer, steps, false)
	err := d.bot.Direct(ctx)
	if d.AfterFirstSend != nil {
		d.AfterFirstSend(err == nil)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	d.Stage.Then(layer, "this send is not queued")
	return wire.Unqueued
}

// Later has a job run once the run is so old, in its turn among the attempts of any sends.
func (d *Delivery) Later(ms int64, job func()) { d.later, d.laterMs = job, ms }

func (d *Delivery) finishLater() {
	if job := d.later; job != nil {
		d.later = nil
		d.WaitUntil(d.laterMs, "preview: stays for a moment before it is deleted")
		job()
	}
}
