package logs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
)

// Fault is the answer to one request.
type Fault struct {
	// Step is zero if the log does not say what the answer was.
	fault.Step
	Class
	// Guessed marks a step that the log does not prove. Alike then lists the others that print the same lines.
	Guessed bool
	Alike   []fault.Kind
	// isExact says that the class comes from words that say more than a status does.
	isExact bool
}

func guess(kind fault.Kind, alike ...fault.Kind) Fault {
	return Fault{Step: fault.Named(kind), Class: Class{Cause: Network}, Guessed: true, Alike: alike}
}

// named returns the fault of a connection that the log names.
func named(kind fault.Kind) Fault {
	kind = fault.Kind(strings.Clone(string(kind))) // it must not keep its line in memory
	if kind == fault.Timeout || kind == fault.HeadersTimeout {
		return Fault{Step: fault.Named(kind), Class: Class{Cause: Timeout}}
	}
	return Fault{Step: fault.Named(kind), Class: Class{Cause: Network}}
}

// What a status means from a provider and from a chat service, if its words say no more. Any other 5xx is a server error.
var (
	modelStatuses = map[int]Cause{
		401: KeyRefused, 402: Billing, 403: KeyRefused, 404: UnknownModel, 408: Timeout, 413: ContextOverflow, 429: RateLimit, 529: Overloaded,
	}
	chatStatuses = map[int]Cause{401: TokenRevoked, 429: RateLimit}
)

func statusFault(status int, causes map[int]Cause, otherwise Cause) Fault {
	if status >= 500 {
		otherwise = ServerError
	}
	return Fault{Step: fault.HTTP(status), Class: Class{Cause: cmp.Or(causes[status], otherwise)}}
}

// ModelStatus returns a provider's answer that has only a status.
func ModelStatus(status int) Fault { return statusFault(status, modelStatuses, BadRequest) }

// The faults of a connection, split as the delivery queue splits them.
var (
	neverSent = guess(fault.Refused, fault.NotFound, fault.TryAgain, fault.ConnectTimeout)
	maybeSent = guess(fault.Reset, fault.Timeout, fault.TimedOut, fault.SocketClosed, fault.FetchFailed)
	stalled   = guess(fault.Timeout, fault.Reset, fault.TimedOut, fault.SocketClosed, fault.FetchFailed)
	// anyNetwork stands until a later line tells which.
	anyNetwork = guess(fault.Reset, slices.Concat([]fault.Kind{fault.Refused}, neverSent.Alike, maybeSent.Alike)...)
)

// answerNamed returns the fault of a heading's option answer. A status that only words suggest is a guess.
func answerNamed(name string) Fault {
	switch status := number(name); {
	case name == "any-network":
		return anyNetwork
	case name == "stalled":
		return stalled
	case status != 0:
		return Fault{Step: fault.HTTP(status), Guessed: true}
	}
	return Fault{Step: fault.Named(fault.Kind(name))}
}

// is reports whether two faults are the same answer, and as much in doubt.
func (f Fault) is(other Fault) bool {
	return f.Kind == other.Kind && f.Status == other.Status && slices.Equal(f.Alike, other.Alike)
}

func isFailing(status int) bool { return status >= 400 && status <= 599 }

// amend adds what a later line says of the same request.
func (f *Fault) amend(later *event) {
	isBetter := later.fault.isExact && !f.isExact && !later.isEcho && later.fault.Cause != InternalError ||
		f.Cause == KeyRefused && later.fault.Cause == LoginExpired
	if isBetter || !f.isKnown() && later.fault.isKnown() {
		f.Class, f.isExact = later.fault.Class, later.fault.isExact
	}
	switch {
	case f.Cause != Billing || f.Body != "":
	case f.Status == 400:
		f.Step = f.WithBody(fault.BillingBody)
	case f.Status == 429:
		f.Step = f.WithBody(fault.QuotaBody)
	}
	switch hint := later.hint; {
	case f.Status == 0 || hint == 0 || f.HasHint():
	case hint%time.Second == 0:
		f.Step = f.WithHeader(fault.RetryAfterHeader, strconv.Itoa(int(hint.Seconds())))
	default:
		f.Step = f.WithHeader(fault.RetryAfterMs, strconv.FormatInt(hint.Milliseconds(), 10))
	}
}

// statedAnswer returns the status or the network code that an error's text states, if it states one.
func statedAnswer(text string) (status int, kind fault.Kind) {
	text = strings.TrimLeft(text, `: "`)
	for _, marker := range [...]string{"' failed! (", "", "Error: ", "HTTP ", "status code ", "request failed (", "API error ("} {
		_, rest, _ := strings.Cut(text, marker)
		if status := number(rest); isFailing(status) && (len(rest) == 3 || !isLetter(rest[3])) {
			return status, ""
		}
	}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return (c < 'A' || c > 'Z') && c != '_' }) {
		if kind, isKnown := fault.KindOfCode(word); isKnown {
			return 0, kind
		}
	}
	return 0, ""
}

// reasons gives the cause for each class that OpenClaw gives a failure. Its "timeout" is also said of resets and of 500s.
var reasons = map[string]Cause{
	"rate_limit": RateLimit, "overloaded": Overloaded, "server_error": ServerError, "timeout": Timeout, "auth": KeyRefused,
	"auth_permanent": KeyRefused, "billing": Billing, "model_not_found": UnknownModel, "format": BadRequest,
	"context_overflow": ContextOverflow, "empty_response": EmptyAnswer, "tls_certificate": Network,
}

// readModelError reads the text of a model's error and OpenClaw's class for it, either of which may be empty.
// The fault has a status only if the text states one.
func (e *event) readModelError(text, reason string) {
	said, reasonCause := known.model.best(text, ""), reasons[reason]
	e.fault = Fault{Class: cmp.Or(said.says.fault.Class, Class{Cause: cmp.Or(reasonCause, UnknownCause)})}
	if reasonCause != "" && reasonCause != Timeout && reasonCause != BadRequest {
		e.fault.Cause = reasonCause
	}
	switch status, kind := statedAnswer(text); {
	case status != 0:
		e.fault = ModelStatus(status)
	case kind != "":
		e.fault = named(kind)
	case said.says.fault.Cause == Network:
		e.fault = anyNetwork
	case e.fault.Cause == StreamCut:
		e.fault.Step, e.fault.Guessed = fault.Named(fault.SocketClosed), true
		e.fault.After = fault.AfterText
	}
	if said.role == modelWords {
		e.fault.Class, e.fault.isExact, e.words = said.says.fault.Class, true, said.words
	}
	// OpenClaw locks the key after what it takes for a billing error, whatever else the words say.
	if reasonCause == Billing && e.fault.Cause != Cooldown {
		e.fault.Class, e.fault.isExact = Class{Cause: Billing}, true
	}
	switch e.fault.Cause {
	case UsageLimit:
		e.facts.Resets = resetsIn(text)
	case Cooldown:
		e.fault.Variant = map[Cause]string{Billing: "billing", KeyRefused: "key"}[reasonCause]
		if minutes := number(wordAfter(text, "Retry after about ")); minutes > 0 && e.at.known {
			e.facts.Until = e.at.add(time.Duration(minutes) * time.Minute)
		}
	default:
	}
}

// clientOf returns the chat channel whose client has worded an error, or "".
func clientOf(text string) channel.ID { return known.clients.best(text, "").says.channel }

// readChatError reads the error of a send on the event's channel.
func (e *event) readChatError(text string) {
	words := known.chats.best(text, e.channel).says.fault
	switch status, kind := statedAnswer(text); {
	case !words.IsZero():
		e.fault = words
	case status != 0:
		e.fault = statusFault(status, chatStatuses, Refused)
		if seconds := number(wordAfter(text, "retry after ")); seconds > 0 {
			e.fault.Seconds = new(float64(seconds))
		}
	case kind != "":
		e.fault = named(kind)
	case words.Cause == Network:
		e.fault = anyNetwork
	default:
		e.fault = Fault{Class: cmp.Or(words.Class, Class{UnknownCause, sendVariant})}
	}
}
