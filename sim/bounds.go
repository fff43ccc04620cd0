package sim

import "github.com/retrylint/retrylint/sim/internal/clock"

// Bounds is the range of results that jitter allows, and for a reply every phase of the queue's looks.
type Bounds struct {
	// Sampled says that there were too many ways for the run to go, and that
	// these are only the extremes of some seeds. Otherwise no draws lead outside them.
	Sampled bool `json:"sampled"`
	// Runtime is [Turn.Runtime]. With one, these are the bounds of OpenClaw's own runtime, and count as sampled.
	Runtime string `json:"runtime,omitempty"`

	CanDeliver    bool  `json:"can_deliver"`
	CanFail       bool  `json:"can_fail"`
	EarliestMs    int64 `json:"earliest_ms"`
	LatestMs      int64 `json:"latest_ms"`
	MinRequests   int   `json:"min_requests"`
	MaxRequests   int   `json:"max_requests"`
	CanDuplicate  bool  `json:"can_duplicate"`
	CanRetryEarly bool  `json:"can_retry_early"`

	// EarliestLastRequestMs is the soonest that the last request can be made. If the
	// script is one fault that never ends, that is the longest outage always outlasted.
	EarliestLastRequestMs int64 `json:"-"`

	// CanPark is for a reply, which may then be neither delivered nor failed.
	CanPark bool `json:"can_park,omitempty"`
	// IsShaped says that a reply is more than a short text, so that its times are not all lateness.
	IsShaped bool `json:"-"`
	// CanLosePart and CanLoseAll say what the reader of a reply that is not delivered can be left with.
	CanLosePart bool `json:"can_lose_part,omitempty"`
	CanLoseAll  bool `json:"can_lose_all,omitempty"`

	// The rest is for a run. The times are those of the first request to a fallback, where there is one.
	CanFallBack        bool  `json:"can_fall_back,omitempty"`
	AlwaysFallsBack    bool  `json:"always_falls_back,omitempty"`
	EarliestFallbackMs int64 `json:"earliest_fallback_ms,omitempty"`
	LatestFallbackMs   int64 `json:"latest_fallback_ms,omitempty"`
	// AnsweredBy is the model that answers, if it is the same whenever one does.
	AnsweredBy string `json:"answered_by,omitempty"`
}

// add takes in the run that w has just played.
func (b *Bounds) add(w *world) {
	r, earliestMs := &w.result, w.earliest.elapsedMs
	if !b.CanDeliver && !b.CanFail && !b.CanPark {
		b.EarliestMs, b.MinRequests, b.AlwaysFallsBack = earliestMs, r.RequestCount, true
		b.EarliestLastRequestMs = w.earliestLastRequestMs()
	}
	b.EarliestLastRequestMs = min(b.EarliestLastRequestMs, w.earliestLastRequestMs())
	if r.Outcome == Delivered {
		b.addAnswer(r.AnsweredBy)
	}
	if r.FellBack {
		b.addFallback(w.earliest.fallbackMs, r.FallbackMs)
	} else {
		b.AlwaysFallsBack = false
	}
	b.CanFail = b.CanFail || r.Outcome == Failed
	b.IsShaped = w.reply != nil && !w.reply.IsShort()
	b.CanLosePart, b.CanLoseAll = b.CanLosePart || r.Seen == SeenPartial, b.CanLoseAll || r.Seen == SeenNothing
	b.CanPark = b.CanPark || r.Outcome == Parked
	b.EarliestMs, b.LatestMs = min(b.EarliestMs, earliestMs), max(b.LatestMs, r.ElapsedMs)
	b.MinRequests, b.MaxRequests = min(b.MinRequests, r.RequestCount), max(b.MaxRequests, r.RequestCount)
	b.CanDuplicate = b.CanDuplicate || r.MayDuplicate
	b.CanRetryEarly = b.CanRetryEarly || r.EarlyRetry
}

// earliestLastRequestMs also counts back from the last answer, as what followed it may have ruled out the soonest times.
func (w *world) earliestLastRequestMs() int64 {
	answeredMs, _ := w.sinceStart(clock.Answer)
	ms := max(w.result.LastRequestMs, answeredMs-w.longestStallMs)
	if w.movesScript() {
		return w.outlastedMs(ms)
	}
	return ms
}

func (b *Bounds) addAnswer(model string) {
	if !b.CanDeliver {
		b.CanDeliver, b.AnsweredBy = true, model
	} else if model != b.AnsweredBy {
		b.AnsweredBy = ""
	}
}

func (b *Bounds) addFallback(earliestMs, latestMs int64) {
	if !b.CanFallBack {
		b.CanFallBack, b.EarliestFallbackMs = true, earliestMs
	}
	b.EarliestFallbackMs, b.LatestFallbackMs = min(b.EarliestFallbackMs, earliestMs), max(b.LatestFallbackMs, latestMs)
}

// effort is a budget of simulated requests.
type effort int

// One search may make this many, which takes about a tenth of a second.
const searchEffort effort = 3 * MaxRequests

func (e *effort) spend(w *world) (left bool) {
	*e -= effort(w.limit.requests + w.result.AttemptsUsed/2)
	return *e > 0
}

// Bounds works out every way that the run can go, with each wait drawn on its
// own. The extreme draws would not do: in an outage, a slightly short wait can
// cost a whole further attempt, and so end latest.
func (s *Simulator) Bounds() (Bounds, error) {
	b := Bounds{Sampled: s.skipsStarts && s.movesScript() || s.turn.Runtime != "", Runtime: s.turn.Runtime}
	budget := searchEffort
	if s.explore(nil, &budget, func(w *world) bool { b.add(w); return true }) {
		return b, nil
	}
	b = Bounds{Sampled: true, Runtime: s.turn.Runtime}
	err := s.probe(func(_ func() Draws, w *world) bool { b.add(w); return true })
	return b, err
}

// explore calls visit after each path until it returns false. A path's result is
// its worst case. It reports whether the budget and the request limit held.
func (s *Simulator) explore(ranges []drawRange, budget *effort, visit func(*world) bool) bool {
	zone := clock.NewZone(s.watches)
	w := s.newWorld(zone, true)
	defer w.close()
	w.drawRanges = ranges
	// A step on a zone costs more with each stopwatch, of which a turn has one for each auth profile.
	const datedReplyCost, cheapWatches = 20, 12
	surcharge := s.watches.Count() / cheapWatches
	for lowest := Pin(0); ; {
		if w.run(lowest) != nil {
			return false
		}
		if !visit(w) || !zone.NextPath() {
			return true
		}
		*budget -= effort(datedReplyCost*w.cursor.DatedReplies + surcharge*w.limit.requests)
		if !budget.spend(w) {
			return false
		}
	}
}

// probe calls visit after the extreme draws and then after seeds, until it
// returns false. It fails only if no run stays within the request limit.
func (s *Simulator) probe(visit func(draws func() Draws, w *world) bool) error {
	const seeds = 1000
	w := s.newWorld(clock.NewPoint(s.watches), true)
	budget, failure := searchEffort, ErrTooManyRequests
	for i := -1; i <= seeds; i++ {
		draws := func() Draws {
			if i <= 0 {
				return Pin(float64(-i))
			}
			return Seed(uint64(i))
		}
		err := w.run(draws())
		if err == nil {
			failure = nil
		}
		if err == nil && !visit(draws, w) || !budget.spend(w) {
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
	_ = s.probe(func(draws func() Draws, w *world) bool {
		if bad(w.result) {
			found = draws()
		}
		return found == nil
	})
	if found == nil {
		found = s.narrowDraws(bad)
	}
	if t, err := s.timeline(found, true); err == nil && bad(t.Judged()) {
		return t
	}
	return nil
}

func (s *Simulator) narrowDraws(bad func(Result) bool) Draws {
	const halvings = 32 // enough to single out any whole millisecond that a timer can hold
	budget := 10 * searchEffort
	var ranges []drawRange
	drawn := 0 // on the bad path last seen
	possible := func() (found bool) {
		s.explore(ranges, &budget, func(w *world) bool {
			found = bad(w.result)
			if found {
				drawn = w.drawn
			}
			return budget.spend(w) && !found
		})
		return found
	}
	for budget > 0 && possible() && len(ranges) < drawn {
		ranges = append(ranges, anyDraw)
		r := &ranges[len(ranges)-1]
		for range halvings {
			low, middle := r.low, (r.low+r.high)/2
			r.low = middle
			if !possible() {
				r.low, r.high = low, middle
			}
		}
		low := r.low
		r.low = r.high
		if !possible() {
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
