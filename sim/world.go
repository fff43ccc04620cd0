package sim

import (
	"context"
	"errors"
	"sync"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/ledger"
	"github.com/retrylint/retrylint/sim/internal/server"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// world is the [wire.Stage] that a scenario is played on, one run at a time.
type world struct {
	*Simulator
	clock  clock.Clock
	ledger ledger.Ledger
	// drawRanges narrows the first draws when the clock is a zone.
	drawRanges []drawRange
	// drawsPhases leaves the phase of a queue's timer to a draw. By convention it is 0.
	drawsPhases bool
	logs        bool
	// start is how many requests succeed before the script begins.
	start int
	// conversation is nil outside a whole turn.
	conversation wire.Conversation
	// hooks are what puts a loop on this world's clock.
	hooks retry.Retrier

	runState
}

// runState is what each run starts afresh.
type runState struct {
	draws  Draws
	drawn  int
	cursor server.Cursor
	limit  requestLimit
	turnState
	// turns has what was written down of each turn, or of the one send or reply, if the run is logged.
	turns []TurnTimeline

	endpoint *server.Endpoint
	to       *wire.Target // nil outside a turn
	askedMs  int64        // the hint in the last answer from there
	flow     []wire.Step  // what Flow runs
	step     wire.Step    // what requests carry
	loop     activeLoop
	// unqueued says that the current send is not the queue's, and wasWhole that the chat has held all of the reply.
	unqueued, wasWhole bool
	// startMs is when the script began. skipped says that a flow has gone on without a step, whose last request was at skippedMs.
	// lastTryMs is when the last request but a delete was made.
	startMs, skippedMs, lastTryMs             int64
	lastFailed, skipped, endsInDelete, gaveUp bool
}

// turnState is what each of a run's turns starts afresh.
type turnState struct {
	rows   *rows // nil unless the run is logged
	result Result
	// earliest holds the other ends of the times in result, which differ on a zone.
	earliest struct{ elapsedMs, fallbackMs int64 }
	// longestStallMs is the most that the last answer can have taken.
	longestStallMs int64
	// turnAtMs is when the turn was asked for. The times in result count from then.
	turnAtMs int64
}

// requestLimit is the context of a run, which ends once that has passed [MaxRequests]. Nothing waits on it, so it needs no channel.
type requestLimit struct {
	context.Context
	requests int // of all turns
}

func (l *requestLimit) Err() error {
	if l.requests > MaxRequests {
		return ErrTooManyRequests
	}
	return nil
}

// worlds keeps those that are closed, as one table of faults plays hundreds of runs.
var worlds = sync.Pool{New: func() any {
	w := &world{}
	w.hooks = retry.Retrier{Clock: w, Delay: w.delay, OnEvent: w.decided}
	return w
}}

func (s *Simulator) newWorld(c clock.Clock, drawsPhases bool) *world {
	w, _ := worlds.Get().(*world)
	*w = world{Simulator: s, clock: c, drawsPhases: drawsPhases, ledger: w.ledger, hooks: w.hooks}
	if s.whole.Converse != nil {
		w.conversation = s.whole.Converse(w)
	}
	return w
}

// close gives the world up for reuse.
func (w *world) close() { worlds.Put(w) }

// run plays the scenario from time zero, and leaves the outcome in w.result. Unless it is logged, it ends with the turn that is judged.
func (w *world) run(draws Draws) error {
	w.clock.Rewind()
	w.ledger.Clear()
	w.runState = runState{}
	w.draws, w.endpoint, w.flow, w.limit.Context = draws, w.endpoints[0], w.operations, context.Background()
	w.cursor.Steps, w.cursor.Clock, w.cursor.HintCapMs = w.steps, w.clock, w.client.HintCapMs
	if w.drawsPhases && w.movesScript() {
		w.drawStart()
	}
	if w.conversation != nil {
		w.conversation.Rewind()
	}
	for turn := range w.Turns() {
		w.playTurn(turn)
		if w.limit.Err() != nil || !w.logs && turn == w.judged {
			break
		}
	}
	return w.limit.Err()
}

// playTurn plays one of a run's turns, or else its send or reply.
func (w *world) playTurn(turn int) {
	if turn < len(w.turn.AtMs) {
		w.turnState, w.cursor.CalledTool, w.to = turnState{turnAtMs: w.turn.AtMs[turn]}, false, nil
		w.clock.PassUntil(clock.Total, w.turnAtMs)
	}
	if w.logs {
		w.rows = w.newRows()
	}
	if w.conversation != nil {
		w.conclude(w.conversation.Play(&w.limit))
	} else {
		w.conclude(w.whole.Play(&w.limit, w))
	}
	if w.logs {
		w.turns = append(w.turns, w.turnTimeline())
	}
}

func (w *world) conclude(err error) {
	if w.reply != nil {
		w.concludeReply(err)
		return
	}
	r := &w.result
	w.earliest.elapsedMs, r.ElapsedMs = w.sinceStart(clock.Origin)
	if err != nil {
		r.Outcome, r.Failover = Failed, errors.Is(err, wire.ErrFailover)
		return
	}
	r.Outcome = Delivered
	if w.to != nil {
		r.AnsweredBy = w.to.Model.String()
	}
}

// sinceStart returns the least and the most time from the turn's start to that of a stopwatch.
func (w *world) sinceStart(end clock.Watch) (least, most int64) {
	least, most = w.clock.Lead(clock.Total, end)
	return least - w.turnAtMs, most - w.turnAtMs
}

func (w *world) Clock() clock.Clock { return w.clock }

// read is exact only on a point clock, which is the only kind that is logged.
func (w *world) read(watch clock.Watch) int64 {
	ms, _ := w.clock.Lead(watch, clock.Origin)
	return ms
}

func (w *world) Flow(ctx context.Context, run func(context.Context, wire.Step) error) error {
	steps := make([]retry.Operation, len(w.flow))
	for i := range steps {
		steps[i] = func(ctx context.Context) error {
			w.Address(w.flow[i])
			err := run(ctx, w.flow[i])
			if err == nil {
				w.goOn()
			}
			return err
		}
	}
	return retry.Flow(ctx, steps...)
}

func (w *world) Address(step wire.Step) (before wire.Step) {
	before, w.step = w.step, step
	if w.logs {
		w.rows.address(step)
	}
	return before
}

func (w *world) Direct(t *wire.Target) {
	if t != w.to {
		w.to, w.endpoint, w.askedMs = t, w.endpoints[t.Place], 0
	}
	if t.Place > 0 && !w.result.FellBack {
		w.result.FellBack = true
		w.earliest.fallbackMs, w.result.FallbackMs = w.sinceStart(clock.Origin)
	}
}

func (w *world) Send(deadlineMs int64) (reply *wire.Reply, stalledMs int64, cut bool) {
	reply = w.request()
	stalledMs, cut = w.endpoint.Stall(reply.Kind, deadlineMs)
	w.clock.Pass(clock.Fixed(stalledMs))
	w.answered(reply, stalledMs)
	return reply, stalledMs, cut
}

func (w *world) SendWithin(watch clock.Watch, ms int64) *wire.Reply {
	reply, longestStallMs := w.request(), int64(0)
	if reply.Kind == fault.Timeout { // a turn lifts the HTTP client's own limits, so nothing else stalls
		w.clock.PassUntil(watch, ms)
		longestStallMs = ms
	}
	w.answered(reply, longestStallMs)
	return reply
}

var overLimit = &wire.Reply{Err: ErrTooManyRequests}

// request takes the next answer from the script, and notes what asking risked.
func (w *world) request() *wire.Reply {
	r := &w.result
	r.RequestCount++
	if w.limit.requests++; w.limit.Err() != nil {
		return overLimit
	}
	isEarly := w.askedMs > 0 && w.read(clock.Answer) < w.askedMs
	mayDuplicate := w.step.Operation.IsSend() && w.ledger.MayDuplicate(w.step, r.Sends, w.client.Nonces)
	r.EarlyRetry, r.MayDuplicate = r.EarlyRetry || isEarly, r.MayDuplicate || mayDuplicate

	if r.RequestCount <= w.start+1 {
		w.startMs = w.read(clock.Total)
	}
	reply, outage := server.Success, (*fault.Step)(nil)
	if r.RequestCount > w.start {
		reply, outage = w.cursor.Answer(w.endpoint, w.to)
	}
	atMs := w.read(clock.Total)
	r.LastRequestMs, w.askedMs = atMs-w.turnAtMs, wire.WholeMs(reply.Verdict.Hint.Ms)
	if w.endsInDelete = w.step.Operation == wire.Delete; !w.endsInDelete {
		w.lastTryMs = atMs
	}
	if w.logs {
		if outage != nil {
			w.rows.outage(outage, atMs)
		}
		request := Request{AtMs: atMs, Send: r.Sends, Unqueued: w.unqueued, HintMs: w.askedMs, MayDuplicate: mayDuplicate}
		w.rows.request(request, reply, w.to, isEarly)
	}
	return reply
}

func (w *world) answered(reply *wire.Reply, longestStallMs int64) {
	w.clock.Reset(clock.Answer)
	w.lastFailed, w.longestStallMs = reply.Err != nil, longestStallMs
	w.noteAnswer(reply)
	if w.logs {
		w.rows.open.StallMs = w.read(clock.Total) - w.rows.open.AtMs
	}
}

func (w *world) BeginSend(layer wire.Layer, steps []wire.Step, queued bool) {
	w.result.Sends++
	w.flow, w.unqueued = steps, !queued
	if startsOver := steps[0].From == 0 && steps[0].HasText(); layer == wire.Flow && !startsOver {
		w.goOn()
	}
	w.Then(layer, "")
}

func (w *world) TakeRestart() bool { return w.cursor.TakeRestart() }

func (w *world) Outage() (ms int64, restartFollows bool) {
	return w.cursor.OutageMs, w.cursor.RestartsAfterOutage()
}

func (w *world) Logs() bool { return w.logs }

func (w *world) Handoff(layer wire.Layer, action string) {
	if w.logs {
		w.rows.sender, w.rows.open.Action = layer, action
	}
}

func (w *world) Then(layer wire.Layer, action string) {
	if w.logs {
		w.Handoff(layer, join(w.rows.open.Action, "; ", action))
	}
}

func (w *world) Note(n wire.Note) {
	if w.logs {
		w.rows.note(n, w.read(clock.Total))
	}
}
