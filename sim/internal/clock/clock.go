// Package clock is virtual time, in whole milliseconds. A run sees it only
// through stopwatches, so the same run can follow one instant ([Point]) or
// every instant that jitter allows ([Zone]).
package clock

import "sort"

// Watch names a stopwatch. All start at zero.
type Watch int

// The stopwatches.
const (
	origin  Watch = iota // always reads zero; a Zone states its bounds against it
	Total                // since the run began
	Outage               // since the current outage began
	Answer               // since the last answer
	Attempt              // since the last attempt began
	Route                // Route+i: since route i began to rest

	watches = Route + Routes
)

// Routes is how many route stopwatches there are.
const Routes = 3

// Span is a length of time that depends on a draw.
type Span struct{ Drawn, Shortest, Longest int64 }

// Fixed is a span that no draw changes.
func Fixed(ms int64) Span { return Span{ms, ms, ms} }

// Clock is a set of stopwatches.
type Clock interface {
	Reset(w Watch)
	Pass(s Span)
	// PassUntil lets time pass, if need be, until w reads ms.
	PassUntil(w Watch, ms int64)
	// Before reports whether w reads less than ms.
	Before(w Watch, ms int64) bool
	// Read returns the least and the most that w can read.
	Read(w Watch) (least, most int64)
}

// Settle returns f of w's reading. f must be monotonic. A [Zone] takes one path
// for each value that f can have, which is why callers round inside f.
func Settle(c Clock, w Watch, f func(ms int64) int64) int64 {
	for {
		least, most := c.Read(w)
		if least >= most || f(least) == f(most) {
			return f(least)
		}
		// Splitting at a change near the middle keeps every path short.
		from := least + (most-least)/2
		if f(from) == f(most) {
			from = least
		}
		change := sort.Search(int(most-from), func(i int) bool { return f(from+int64(i)) != f(from) })
		c.Before(w, from+int64(change))
	}
}

// Point is the clock of one run.
type Point struct {
	now     int64
	started [watches]int64
}

// Reset implements [Clock].
func (p *Point) Reset(w Watch) { p.started[w] = p.now }

// Pass implements [Clock].
func (p *Point) Pass(s Span) { p.now += s.Drawn }

// PassUntil implements [Clock].
func (p *Point) PassUntil(w Watch, ms int64) { p.now = max(p.now, p.started[w]+ms) }

// Before implements [Clock].
func (p *Point) Before(w Watch, ms int64) bool { return p.now-p.started[w] < ms }

// Read implements [Clock].
func (p *Point) Read(w Watch) (least, most int64) { return p.now - p.started[w], p.now - p.started[w] }
