package retry

import "time"

// Verdict is what a classifier makes of an error.
type Verdict struct {
	// Retry says that another attempt may succeed.
	Retry bool
	// Unprocessed says that the error proves that the server did not act.
	Unprocessed bool
	// Hint is the wait that the server asked for, if any.
	Hint Hint
	// Reason names the fault in a few words, such as "rate limited".
	Reason string
}

// Decision is what a [Retrier] does after an attempt.
type Decision int

// The decisions. All but Retrying end the call.
const (
	Succeeded Decision = iota // the attempt worked
	Retrying                  // another attempt follows after Event.Wait
	Permanent                 // the classifier does not retry this error
	Exhausted                 // no attempts are left
	Unsafe                    // the server may have acted on an at-most-once request
	Canceled                  // the context ended
)

func (d Decision) String() string {
	names := [...]string{"succeeded", "retrying", "permanent", "exhausted", "unsafe", "canceled"}
	if d < 0 || int(d) >= len(names) {
		return "unknown"
	}
	return names[d]
}

// Event reports one decision. Each attempt has one; a wait that the context
// interrupts adds a second, Canceled.
type Event struct {
	Decision Decision
	Attempt  int // counted from 1
	Err      error
	Verdict  Verdict

	// The rest is set only when Decision is Retrying.
	Wait time.Duration
	// Early says that the retry comes before the server's hint has passed.
	Early bool
	// MayDuplicate says that the server may already have acted on the request.
	MayDuplicate bool
}
