package sim

import "github.com/retrylint/retrylint/sim/internal/clock"

// Bounds is the range of results that jitter allows.
type Bounds struct {
	// Sampled says that there were too many ways for the run to go, and that
	// these are only the extremes of some seeds. Otherwise no draws lead outside them.
	Sampled bool `json:"sampled"`

	CanDeliver    bool  `json:"can_deliver"`
	CanFail       bool  `json:"can_fail"`
	EarliestMs    int64 `json:"earliest_ms"`
	LatestMs      int64 `json:"latest_ms"`
	MinRequests   int   `json:"min_requests"`
	MaxRequests   int   `json:"max_requests"`
	CanDuplicate  bool  `json:"can_duplicate"`
	CanRetryEarly bool  `json:"can_retry_early"`
}

// add takes in a run that ends between earliestMs and r.ElapsedMs.
func (b *Bounds) add(r Result, earliestMs int64) {
	if b.MaxRequests == 0 {
		b.EarliestMs, b.MinRequests = earliestMs, r.RequestCount
	}
	b.CanDeliver = b.CanDeliver || r.Outcome == Delivered
	b.CanFail = b.CanFail || r.Outcome == Failed
	b.EarliestMs, b.LatestMs = min(b.EarliestMs, earliestMs), max(b.LatestMs, r.ElapsedMs)
	b.MinRequests, b.MaxRequests = min(b.MinRequests, r.RequestCount), max(b.MaxRequests, r.RequestCount)
	b.CanDuplicate = b.CanDuplicate || r.MayDuplicate
	b.CanRetryEarly = b.CanRetryEarly || r.EarlyRetry
}

// effort is a budget of simulated requests.
type effort int

// One search may make this many, which takes about a tenth of a second.
const searchEffort effort = 3 * MaxRequests

func (e *effort) spend(r Result) (left bool) {
	*e -= effort(r.RequestCount + r.AttemptsUsed/2)
	return *e > 0
}

// Bounds works out every way that the run can go, with each wait drawn on its
// own. The extreme draws would not do: in an outage, a slightly short wait can
// cost a whole further attempt, and so end latest.
func (s *Simulator) Bounds() (Bounds, error) {
	var b Bounds
	budget := searchEffort
	if s.explore(nil, &budget, func(r Result, earliestMs int64) bool { b.add(r, earliestMs); return true }) {
		return b, nil
	}
	b = Bounds{Sampled: true}
	err := s.probe(func(_ func() Draws, r Result) bool { b.add(r, r.ElapsedMs); return true })
	return b, err
}

// explore calls visit for each path until it returns false. A path's result is
// its worst case. It reports whether the budget and the request limit held.
func (s *Simulator) explore(ranges []drawRange, budget *effort, visit func(r Result, earliestMs int64) bool) bool {
	zone := &clock.Zone{}
	for {
		w := world{Simulator: s, clock: zone, draws: Pin(0), drawRanges: ranges}
		if w.run() != nil {
			return false
		}
		if !visit(w.result, w.read(clock.Total)) || !zone.NextPath() {
			return true
		}
		const datedReplyCost = 20
		if *budget -= effort(datedReplyCost * w.datedReplies); !budget.spend(w.result) {
			return false
		}
	}
}

// probe calls visit for the extreme draws and then for seeds, until it returns
// false. It fails only if no run stays within the request limit.
func (s *Simulator) probe(visit func(draws func() Draws, r Result) bool) error {
	const seeds = 1000
	budget, failure := searchEffort, ErrTooManyRequests
	for i := -1; i <= seeds; i++ {
		draws := func() Draws {
			if i <= 0 {
				return Pin(float64(-i))
			}
			return Seed(uint64(i))
		}
		r, err := s.Result(draws())
		if err == nil {
			failure = nil
		}
		if err == nil && !visit(draws, r) || !budget.spend(r) {
			break
		}
	}
	return failure
}

// Find returns a run for which bad is true, or nil if it finds none. bad must
// stay true when a run gets longer or makes more requests. It tries seeds
// first, and then narrows each draw in turn, which reaches the rare corners of
// [Simulator.Bounds].
func (s *Simulator) Find(bad func(Result) bool) *Timeline {
	var found Draws
	_ = s.probe(func(draws func() Draws, r Result) bool {
		if bad(r) {
			found = draws()
		}
		return found == nil
	})
	if found == nil {
		found = s.narrowDraws(bad)
	}
	if t, err := s.Run(found); err == nil && bad(t.Result) {
		return t
	}
	return nil
}

func (s *Simulator) narrowDraws(bad func(Result) bool) Draws {
	const halvings = 32 // enough to single out any whole millisecond that a timer can hold
	budget := 10 * searchEffort
	var ranges []drawRange
	requests := 0 // of the bad path last seen; it has no more waits than attempts
	possible := func() (found bool) {
		s.explore(ranges, &budget, func(r Result, _ int64) bool {
			if found = bad(r); found {
				requests = max(r.RequestCount, r.AttemptsUsed)
			}
			return budget.spend(r) && !found
		})
		return found
	}
	for budget > 0 && possible() && len(ranges) < requests {
		ranges = append(ranges, anyDraw)
		r := &ranges[len(ranges)-1]
		for range halvings {
			low, middle := r.low, (r.low+r.high)/2
			if r.low = middle; !possible() {
				r.low, r.high = low, middle
			}
		}
		low := r.low
		if r.low = r.high; !possible() {
			r.low, r.high = low, low
		}
	}
	return func() (u float64) {
		if len(ranges) > 0 {
			u, ranges = ranges[0].low, ranges[1:]
		}
		return u
	}
}
