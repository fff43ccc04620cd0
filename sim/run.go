package sim

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/retrylint/retrylint/sim/internal/clock"
)

// MaxRequests is the most requests that one run may make.
const MaxRequests = 100_000

// ErrTooManyRequests is the error of a run that would pass [MaxRequests].
var ErrTooManyRequests = errors.New("the run needs more than the limit of 100,000 simulated requests: " +
	"shorten the script, or allow fewer attempts")

// highestDraw is the last number in [0, 1).
var highestDraw = math.Nextafter(1, 0)

// Draws supplies a run's jitter: a number in [0, 1) for each wait, in order.
type Draws func() float64

// Seed returns the draws that belong to a seed. They serve one run.
func Seed(seed uint64) Draws {
	const stream = 0x9e3779b97f4a7c15
	source := rand.NewPCG(seed*stream, stream)
	return func() float64 { return float64(source.Uint64()>>11) / (1 << 53) }
}

// Pin returns draws that are all u, kept within [0, 1).
func Pin(u float64) Draws {
	u = min(max(0, u), highestDraw)
	if math.IsNaN(u) {
		u = 0
	}
	return func() float64 { return u }
}

// Run plays the scenario once. The only error is [ErrTooManyRequests].
//
// By convention, a reply begins just after a look at the delivery queue.
// [Simulator.Bounds] and [Simulator.Sample] cover the other moments too.
func (s *Simulator) Run(draws Draws) (*Timeline, error) { return s.timeline(draws, false) }

func (s *Simulator) timeline(draws Draws, drawsPhases bool) (*Timeline, error) {
	w := s.newWorld(clock.NewPoint(s.watches), drawsPhases)
	w.logs = true
	if err := w.run(draws); err != nil {
		return nil, err
	}
	t := new(Timeline{Channel: s.scenario.Channel, Operation: s.scenario.Operation, Policy: s.Policy(), Models: s.models()}.with(w.turns[0]))
	if len(s.turn.AtMs) > 0 {
		t.Turns, t.judged = w.turns, s.judged
	}
	if s.reply != nil {
		t.describeChat(s.reply, w.ledger.Chat)
	}
	t.Caveats = s.caveats(t)
	return t, nil
}

// Result is [Simulator.Run] without the timeline, and many times faster.
func (s *Simulator) Result(draws Draws) (Result, error) {
	w := s.newWorld(clock.NewPoint(s.watches), false)
	defer w.close()
	if s.movesScript() {
		return w.worstResult(draws)
	}
	err := w.run(draws)
	return w.result, err
}
