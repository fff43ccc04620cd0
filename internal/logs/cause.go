package logs

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// Cause is why a message got no answer, or a late one.
type Cause string

// The causes.
const (
	ConfigRefused   Cause = "config-refused"
	StartBlocked    Cause = "start-blocked"
	CrashLoop       Cause = "crash-loop"
	TokenRevoked    Cause = "token-revoked"
	SecondPoller    Cause = "second-poller"
	ChannelDown     Cause = "channel-down"
	PollingStall    Cause = "polling-stall"
	NoKey           Cause = "no-key"
	LoginExpired    Cause = "login-expired"
	KeyRefused      Cause = "key-refused"
	Billing         Cause = "billing"
	UnknownModel    Cause = "unknown-model"
	UsageLimit      Cause = "usage-limit"
	Cooldown        Cause = "cooldown"
	InternalError   Cause = "internal-error"
	Stuck           Cause = "stuck"
	ContextOverflow Cause = "context-overflow"
	BadRequest      Cause = "bad-request"
	RateLimit       Cause = "rate-limit"
	Overloaded      Cause = "overloaded"
	ServerError     Cause = "server-error"
	Network         Cause = "network"
	Timeout         Cause = "timeout"
	TurnTimeout     Cause = "turn-timeout"
	StreamCut       Cause = "stream-cut"
	EmptyAnswer     Cause = "empty-answer"
	Refused         Cause = "rejected"
	Interrupted     Cause = "interrupted"
	NoReply         Cause = "no-reply"
	UnknownCause    Cause = "unknown"
)

// Class is a cause and, where it has several repairs, the variant that a line shows.
type Class struct {
	Cause   Cause  `json:"cause"`
	Variant string `json:"-"`
}

// The variants that the code gives. Those of phrases.txt are in its headings.
const (
	reloadVariant = "reload"
	turnVariant   = "turn"
	sendVariant   = "send"
	queueVariant  = "queue"
)

// isKnown reports whether c names a cause.
func (c Class) isKnown() bool { return c.Cause != "" && c.Cause != UnknownCause }

// Facts are what a log says of a failure beside its cause. Each may be missing.
type Facts struct {
	// Wakes is when a sleeping turn tries again, and Until when a cooldown ends.
	Wakes, Until Time
	// Resets is when a provider says that its limit ends, as in "in 3 days".
	Resets string
	// Limit is the time that a turn was allowed.
	Limit time.Duration
	// Pinned says that a chat's /model had switched the fallbacks off, and Partial that a part of the reply arrived.
	Pinned, Partial bool
	// HasFallback says that the turn had a model to fall back on.
	HasFallback bool
}

// add takes in the facts of a later line.
func (f *Facts) add(later Facts) {
	*f = Facts{
		cmp.Or(later.Wakes, f.Wakes), cmp.Or(later.Until, f.Until), cmp.Or(later.Resets, f.Resets), cmp.Or(later.Limit, f.Limit),
		later.Pinned || f.Pinned, later.Partial || f.Partial, later.HasFallback || f.HasFallback,
	}
}

var resetTime = regexp.MustCompile(
	`^(?:s| at| in|s at|s in|) ~?(\d[\d:.-]{0,9}(?: \d\d:\d\d)?) ?((?:[ap]m|minutes?|min|hours?|days?)\b)?( \([A-Za-z_/]{3,30}\))?`)

// resetsIn returns when a provider says that a limit ends, in words that are safe to print.
func resetsIn(text string) string {
	for _, marker := range [...]string{"reset", "ry again", "regain access on"} {
		_, rest, _ := strings.Cut(text, marker)
		switch m := resetTime.FindStringSubmatch(rest); {
		case m == nil:
		case m[2] == "am" || m[2] == "pm":
			return "at " + m[1] + m[2] + m[3]
		case m[2] != "":
			return "in " + m[1] + " " + m[2]
		case strings.ContainsAny(m[1], ":-"):
			return "at " + m[1] + m[3]
		}
	}
	return ""
}
