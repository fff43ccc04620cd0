// Package logs finds in an OpenClaw log why messages went unanswered, and the incidents that can be replayed.
//
// Bytes become lines (lines.go), a line becomes a record (record.go), and a record with a known phrase becomes an event
// (phrases.txt, shapes.go). Events are joined into incidents (requests.go, turn_lines.go, replies.go), and both are counted by
// cause (findings.go). A log is private and untrusted, so no text of it leaves this package but plain names, OpenClaw's own
// words, and the keys of a refused config.
package logs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
)

// Kind is what failed.
type Kind string

// The kinds.
const (
	ModelCall Kind = "model"   // one model's requests in one turn
	Reply     Kind = "reply"   // a reply, and its life in the delivery queue
	Preview   Kind = "preview" // a reply that was being streamed
	Send      Kind = "send"    // a message that the log does not show to be a final reply
)

// Unnamed stands for a chat channel or a provider that the log does not name.
const Unnamed channel.ID = "unknown"

// Outcome is how something ended, as far as the log shows.
type Outcome string

// The outcomes.
const (
	Delivered Outcome = "delivered"
	Failed    Outcome = "failed"
	Parked    Outcome = "parked"
	Unknown   Outcome = "unknown"
)

// Ending is the reason for an outcome, where the log gives one.
type Ending string

// The endings.
const (
	Unexplained   Ending = ""
	WindowElapsed Ending = "window-elapsed" // the time allowed for retries ran out
	HintTooLong   Ending = "hint-too-long"  // the server asked for a longer wait than is allowed
	KeyDisabled   Ending = "key-disabled"   // an earlier failure had disabled the API key, so no request was made
	NotReplayed   Ending = "not-replayed"   // the queue would not risk a duplicate
	QueueGaveUp   Ending = "queue-gave-up"  // the queue's sends were used up
	Rejected      Ending = "rejected"       // the queue met an error that it takes for permanent
	Replayed      Ending = "replayed"       // the queue sent it later
	AsPlainText   Ending = "as-plain-text"  // it was sent again without formatting
)

// Incident is one model's requests in one turn, or one reply's sends, of which at least one failed.
type Incident struct {
	Kind Kind
	// Channel is a chat channel, a model provider or Unnamed.
	Channel channel.ID
	// Model, Account and Chat may be empty. Chat is shortened.
	Model, Account, Chat string
	Span
	// Class is that of the fault that decided it.
	Class
	Facts
	// Faults has each failed request of a model call or a preview. Of other sends a log shows only the last error of each.
	Faults  []Fault
	Outcome Outcome
	Ending  Ending
	// LockedBy is the earlier answer that had disabled the key, if the log has it.
	LockedBy Fault
	// FailoverTo is the provider/model that was tried next.
	FailoverTo string
	// MaxRetries is the budget of retries, if the log shows one.
	MaxRetries int
	// Rotations counts the moves to another auth profile.
	Rotations int
	// Restarted says that the gateway started again while the reply was queued.
	Restarted bool
	// Unsure says that lines were joined by their order alone, or could belong to another turn.
	Unsure bool
	// Turn is the whole of which a model call is part.
	Turn    *Turn
	Release Release

	first, last, lastFailure position
}

// Span is where in the logs something is.
type Span struct {
	File  string `json:"file"`
	Lines [2]int `json:"lines"` // the first and the last
	// EndFile has the last line, if File does not.
	EndFile string `json:"end_file,omitempty"`
	Start   Time   `json:"start,omitzero"`
	End     Time   `json:"end,omitzero"`
}

// Turn is the work on one incoming message, over all the models that were tried.
type Turn struct {
	// Calls are the models that had a failure, in order.
	Calls   []*Incident
	Agent   string
	Outcome Outcome
	// AnsweredBy is the provider/model of the fallback that answered, if the log names it.
	AnsweredBy string
}

// Target is the provider/model of a model call, or as much of it as is known.
func (i *Incident) Target() string { return strings.TrimSuffix(string(i.Channel)+"/"+i.Model, "/") }

// LastFault returns the latest fault, or zero if there is none.
func (i *Incident) LastFault() Fault {
	if len(i.Faults) == 0 {
		return Fault{}
	}
	return i.Faults[len(i.Faults)-1]
}

// Time is when a line was written. Some forms have no date, and some lines no time at all.
type Time struct {
	at            time.Time
	known, isDate bool
}

// String gives the time as the log had it, in RFC 3339 or as HH:MM:SS. It is empty if the time is not known.
func (t Time) String() string { return t.format("2006-01-02T15:04:05.000Z07:00") }

// MarshalText is [Time.String].
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// Short is [Time.String] to the second, without the zone.
func (t Time) Short() string { return t.format(time.DateTime) }

// Clock is the hour and the minute, after the month and the day if they are not those of other.
func (t Time) Clock(other Time) string {
	switch {
	case !t.known:
		return ""
	case t.isDate && t.format(time.DateOnly) != other.format(time.DateOnly):
		return t.at.Format("Jan 2 15:04")
	}
	return t.at.Format("15:04")
}

// Date returns the time, or zero if the log gave no date.
func (t Time) Date() time.Time {
	if !t.isDate {
		return time.Time{}
	}
	return t.at
}

func (t Time) format(withDate string) string {
	switch {
	case !t.known:
		return ""
	case t.isDate:
		return t.at.Format(withDate)
	}
	return t.at.Format(time.TimeOnly)
}

// Since returns how long after earlier t is, if both say.
func (t Time) Since(earlier Time) (time.Duration, bool) {
	if !t.known || !earlier.known || t.isDate != earlier.isDate {
		return 0, false
	}
	const day = 24 * time.Hour
	gap := time.Duration(t.at.UnixMilli()-earlier.at.UnixMilli()) * time.Millisecond
	if !t.isDate && gap < -day/2 {
		gap += day // past midnight
	}
	return gap, true
}

// follows reports whether t can be up to limit after earlier. Without times, the order of the lines is enough.
func (t Time) follows(earlier Time, limit time.Duration) bool {
	gap, _ := t.Since(earlier)
	return !t.precedes(earlier) && gap <= limit
}

// precedes reports whether t is surely before other, as where logs were joined end to end.
func (t Time) precedes(other Time) bool {
	const disorder = 2 * time.Second // a terminal rounds to seconds, and two streams may swap lines
	gap, _ := t.Since(other)
	return gap < -disorder
}

// later returns next, unless it is unknown or surely before t.
func later(t, next Time) Time {
	if next.known && !next.precedes(t) {
		return next
	}
	return t
}

func (t Time) add(d time.Duration) Time {
	t.at = t.at.Add(d)
	return t
}

// cover widens the incident to include an event's line.
func (i *Incident) cover(e *event) {
	if i.first.line == 0 || e.line < i.first.line {
		i.first = e.position
	}
	if e.line > i.last.line {
		i.last = e.position
	}
	if e.fault.Cause != "" && e.line > i.lastFailure.line && e.ending != NotReplayed {
		i.lastFailure = e.position
	}
	if !e.at.known && e.trace == "" && i.first.line != i.last.line {
		i.Unsure = true
	}
	i.add(e.facts)
}

// settleClass gives the incident the class of its latest fault that has one, unless a line has named it.
func (i *Incident) settleClass(otherwise Class) {
	for _, f := range slices.Backward(i.Faults) {
		if !i.isKnown() && f.isKnown() {
			i.Class = f.Class
		}
	}
	i.Class = cmp.Or(i.Class, otherwise)
}

// shortChat keeps enough of an id to tell chats apart.
func shortChat(id string) string {
	const shown = 3
	if id == "" {
		return ""
	}
	return "…" + id[max(len(id)-shown, len(id)/2):]
}
