package sim

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/sim/internal/clock"
)

// A long stream's middle is left out of the requests at which a script may begin.
const firstStarts, lastStarts = 20, 40

// findStarts lists the requests at which the script may begin: all that the reply makes when nothing goes wrong.
func (s *Simulator) findStarts() error {
	clean, err := s.WithScript("")
	if err != nil {
		return err
	}
	r, err := clean.Result(Pin(0))
	for start := range r.RequestCount {
		if start < firstStarts || start >= r.RequestCount-lastStarts {
			s.starts = append(s.starts, start)
		}
	}
	s.skipsStarts = len(s.starts) < r.RequestCount
	return err
}

// movesScript reports whether the script can begin at more than one request. One that begins with ok has been placed already.
func (s *Simulator) movesScript() bool {
	return len(s.starts) > 0 && len(s.steps) > 0 && s.steps[0].Kind != fault.OK
}

// drawStart picks the request at which the script begins, as the phase of the queue is picked.
func (w *world) drawStart() {
	w.Phase(clock.Outage, int64(len(w.starts))) // no outage has begun, so its stopwatch is free
	w.start = w.starts[clock.Settle(w.clock, clock.Outage, clock.Origin, func(i int64) int64 { return i })]
}

// goOn notes that a reply moves on to its next part, and so gives up the last if that has failed.
func (w *world) goOn() {
	if w.lastFailed && !w.skipped {
		w.skipped, w.skippedMs = true, w.result.LastRequestMs
	}
}

// outlastedMs returns for how long a script that has been moved could have lasted, and still have let all of the reply through.
func (w *world) outlastedMs(lastRequestMs int64) int64 {
	switch {
	case w.result.Outcome == Delivered && (!w.gaveUp || !w.endsInDelete): // or a shorter one would let the delete through
		return math.MaxInt64
	case w.skipped:
		return w.skippedMs - w.startMs
	case w.endsInDelete: // a delete saves nothing
		return w.lastTryMs - w.startMs
	}
	return lastRequestMs - w.startMs
}

// eachStart plays the script from each of its starts, the last first, until visit returns false.
func (w *world) eachStart(draws Draws, visit func(Result) bool) error {
	for _, w.start = range slices.Backward(w.starts) {
		if err := w.run(draws); err != nil {
			return err
		}
		w.result.LastRequestMs = w.earliestLastRequestMs()
		if !visit(w.result) {
			break
		}
	}
	return nil
}

// worstResult returns the result of the start that outlasts least or, if all deliver, that ends last.
func (w *world) worstResult(draws Draws) (worst Result, err error) {
	worst.LastRequestMs = math.MaxInt64
	err = w.eachStart(draws, func(r Result) bool {
		if cmp.Or(cmp.Compare(r.LastRequestMs, worst.LastRequestMs), cmp.Compare(worst.ElapsedMs, r.ElapsedMs)) <= 0 {
			worst = r
		}
		return worst.LastRequestMs > 0
	})
	return worst, err
}

// Hardest returns the simulator without the starts that cannot be the one to outlast least, whose bounds cost most.
func (s *Simulator) Hardest() *Simulator {
	const longestPhaseMs = 30_000 // the lowest draws give the shortest waits, so only the queue's phase can gain on them
	if !s.movesScript() {
		return s
	}
	w := s.newWorld(clock.NewPoint(s.watches), false)
	defer w.close()
	outlasts, least := map[int]int64{}, int64(math.MaxInt64)
	err := w.eachStart(Pin(0), func(r Result) bool {
		outlasts[w.start], least = r.LastRequestMs, min(least, r.LastRequestMs)
		return least > 0
	})
	if err != nil {
		return s
	}
	other := *s
	other.starts = slices.DeleteFunc(slices.Clone(s.starts), func(start int) bool {
		ms, played := outlasts[start]
		return !played || ms-longestPhaseMs > least || least == 0 && ms > 0
	})
	return &other
}
