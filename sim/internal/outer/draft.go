package outer

import (
	"math"

	"github.com/retrylint/retrylint/sim/internal/wire"
)

// The model writes at an even pace, a piece at a time, and does not wait for the preview.
const (
	pieceMs         = 250
	firstPieceWords = 5
)

const (
	longAgo = math.MinInt64 / 2
	never   = math.MaxInt64
)

func (t Text) pieces() int64 { return (t.StreamsMs + pieceMs - 1) / pieceMs }

func (t Text) writtenMs() int64 { return t.pieces() * pieceMs }

// wordsAfter is how much is written with one of the pieces, the first being 0.
func (t Text) wordsAfter(piece int64) int {
	if piece == t.pieces() {
		return t.Words
	}
	return firstPieceWords + int(float64(t.Words-firstPieceWords)*(float64(piece)/float64(t.pieces())))
}

// Draft keeps a preview up with the model, one request at a time, as OpenClaw's createDraftStreamLoop does.
// Nothing in it has jitter, so it can read the clock.
type Draft struct {
	*Delivery
	// ThrottleMs is the time from an update that succeeded to the next.
	ThrottleMs int64
	// Coalesces makes text that came during a request wait for the throttle too.
	Coalesces bool
	// AnswersFirst puts an answer before a piece of the same instant, as it does not pass through a throttle's timers.
	AnswersFirst bool
	// Lazy makes a piece that adds no word count as an update.
	Lazy bool
	// KeepsStale puts the text of a failed update back in the place of any newer.
	KeepsStale bool
	// MostBlock, if above 0, lets the text through only in blocks of so many words, and of at least LeastBlock.
	LeastBlock, MostBlock int
	// Show brings the preview up to so many words, and reports whether it did. With final, the model has ended.
	Show func(words int, final bool) bool
	// OnEnd hears that the model has ended. It may call [Draft.Offer], or stop the draft.
	OnEnd func()

	// Stopped drops all further updates.
	Stopped bool
	// Ended says that the model has, and InFlight that a request is under way or about to be.
	Ended, InFlight bool

	nowMs, sentMs       int64
	timerMs, timerSetMs int64
	piece               int64
	// seen is the text that was last looked at, and pending the one that waits, or 0.
	seen, pending        int
	isUnseen, isMidPiece bool
	// flushes counts the calls to flush that are waiting their turn. A failure ends one of them.
	flushes int
	final   bool
}

// Follow plays the model's writing, and the updates that are under way when it ends.
func (p *Draft) Follow() {
	p.sentMs, p.timerMs = longAgo, never
	for !p.Ended {
		p.happen(never)
		p.flush()
	}
	p.final = true
	p.AwaitModel()
}

// Flush tries the text that is pending once more.
func (p *Draft) Flush() {
	p.flushes++
	p.flush()
}

// Request makes an attempt at a step, while the model goes on.
func (p *Draft) Request(step wire.Step, fallback bool) error {
	p.WaitUntil(p.nowMs, "preview: waits for its next update")
	err := p.Delivery.Request(step, fallback)
	answeredMs := p.Delivery.NowMs()
	untilMs := answeredMs
	if p.AnswersFirst {
		untilMs--
	}
	for p.isMidPiece {
		p.write()
	}
	for p.happen(untilMs) {
	}
	p.nowMs = answeredMs
	return err
}

// NowMs is the age of the run.
func (p *Draft) NowMs() int64 { return max(p.nowMs, p.Delivery.NowMs()) }

// happen plays the next of the model's pieces, its end and the draft's timer, if that is no later than untilMs.
// At one instant they come in the order in which their timers were set.
func (p *Draft) happen(untilMs int64) bool {
	writes := p.piece <= p.pieces()
	modelMs, setMs := min(p.piece, p.pieces())*pieceMs, (p.piece-1)*pieceMs
	// After a short text in one piece, the model is taken to end once the preview has had its answer.
	waits := !writes && p.InFlight && p.Words == shortWords && p.StreamsMs == 0
	switch {
	case p.Ended || waits || min(modelMs, p.timerMs) > untilMs:
		return false
	case p.timerMs < modelMs || p.timerMs == modelMs && p.timerSetMs < setMs:
		p.nowMs, p.timerMs = max(p.nowMs, p.timerMs), never
		p.flushes++
	case writes:
		p.nowMs = max(p.nowMs, modelMs)
		p.write()
	default:
		p.nowMs, p.Ended = max(p.nowMs, modelMs), true
		p.OnEnd()
		// An update that the end sets off at once does not know yet that it is the last.
		p.timerMs, p.final = never, p.InFlight || p.flushes == 0
	}
	return true
}

func (p *Draft) write() {
	words := p.wordsAfter(p.piece)
	switch p.isMidPiece = p.MostBlock > 0 && words > p.seen+p.LeastBlock; {
	case p.isMidPiece:
		p.seen = min(words-1, p.seen+p.MostBlock) // the last word may not be whole yet
		p.Offer(p.seen)
		return // the piece may hold another block
	case p.MostBlock > 0:
	case p.Lazy:
		p.Offer(words)
		p.isUnseen = true
	case words != p.seen:
		p.seen = words
		p.Offer(words)
	}
	p.piece++
}

// Offer makes so many words the text to show next.
func (p *Draft) Offer(words int) {
	if p.Stopped {
		return
	}
	p.pending, p.isUnseen = words, false
	switch {
	case !p.InFlight && p.timerMs == never && p.nowMs-p.sentMs >= p.ThrottleMs:
		p.flushes++
	case !p.InFlight || !p.Coalesces:
		p.schedule()
	}
}

func (p *Draft) schedule() {
	if p.timerMs == never {
		p.timerMs, p.timerSetMs = max(p.nowMs, p.sentMs+p.ThrottleMs), p.nowMs
	}
}

func (p *Draft) flush() {
	for p.flushes > 0 && p.pending > 0 && !p.Stopped {
		words, final, isSame := p.pending, p.final, p.isUnseen && p.pending == p.seen
		if p.isUnseen {
			p.seen = words
		}
		p.pending, p.isUnseen, p.final, p.InFlight = 0, false, p.Ended, true
		shown := isSame || p.Show(words, final)
		p.InFlight = false
		if !shown {
			p.flushes--
			if p.pending == 0 || p.KeepsStale {
				p.pending, p.isUnseen = words, false
			}
			continue
		}
		p.sentMs = p.nowMs
		if p.Coalesces && p.pending > 0 {
			p.schedule()
			break
		}
	}
	p.flushes = 0
}
