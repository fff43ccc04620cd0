package logs

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
)

// Fault is the answer to one request.
type Fault struct {
	// Step is zero if the log does not say what the answer was.
	fault.Step
	// Guessed marks a step that the log does not prove. Alike then lists the others that print the same lines.
	Guessed bool
	Alike   []fault.Kind
}

func guess(kind fault.Kind, alike ...fault.Kind) Fault {
	return Fault{Step: fault.Named(kind), Guessed: true, Alike: alike}
}

func guessStatus(status int) Fault { return Fault{Step: fault.HTTP(status), Guessed: true} }

// The faults of a connection, split as the delivery queue splits them.
var (
	neverSent = guess(fault.Refused, fault.NotFound, fault.TryAgain, fault.ConnectTimeout)
	maybeSent = guess(fault.Reset, fault.Timeout, fault.TimedOut, fault.SocketClosed, fault.FetchFailed)
	stalled   = guess(fault.Timeout, fault.Reset, fault.TimedOut, fault.SocketClosed, fault.FetchFailed)
	// anyNetwork stands until a later line tells which.
	anyNetwork = guess(fault.Reset, slices.Concat([]fault.Kind{fault.Refused}, neverSent.Alike, maybeSent.Alike)...)
)

// is reports whether two faults are the same answer, and as much in doubt.
func (f Fault) is(other Fault) bool {
	return f.Kind == other.Kind && f.Status == other.Status && slices.Equal(f.Alike, other.Alike)
}

func isFailing(status int) bool { return status >= 400 && status <= 599 }

// amend adds a wording and a server's hint to a status that lacks them.
func (f *Fault) amend(body string, hint time.Duration) {
	if f.Status != 0 && f.Body == "" {
		f.Step = f.WithBody(body)
	}
	switch {
	case f.Status == 0 || hint == 0 || f.HasHint():
	case hint%time.Second == 0:
		f.Step = f.WithHeader(fault.RetryAfterHeader, strconv.Itoa(int(hint.Seconds())))
	default:
		f.Step = f.WithHeader(fault.RetryAfterMs, strconv.FormatInt(hint.Milliseconds(), 10))
	}
}

// bodyOf finds the wordings that change what OpenClaw does with a status.
func bodyOf(text string) string {
	switch status := number(text); {
	case status == 429 && (strings.Contains(text, "insufficient_quota") || strings.Contains(text, "exceeded your current quota")):
		return fault.QuotaBody
	case status == 400 && strings.Contains(text, "credit balance"):
		return fault.BillingBody
	}
	return ""
}

func transportFault(errorName, code string) Fault {
	kind, known := fault.KindOfCode(code)
	switch {
	case known:
		return Fault{Step: fault.Named(kind)}
	case errorName == "AbortError" || errorName == "TimeoutError":
		return Fault{Step: fault.Named(fault.Timeout)}
	}
	return guess(fault.FetchFailed)
}

type wording struct {
	text  string
	fault Fault
}

func faultWorded(text string, wordings []wording) Fault {
	for _, w := range wordings {
		if strings.Contains(text, w.text) {
			return w.fault
		}
	}
	return Fault{}
}

// providerWordings stand in where a log has an error's body but not its status.
var providerWordings = []wording{
	{"overloaded", guessStatus(529)},
	{"rate_limit_error", guessStatus(429)},
	{"rate limit", guessStatus(429)},
	{"authentication_error", guessStatus(401)},
	{"permission_error", guessStatus(403)},
	{"not_found_error", guessStatus(404)},
	{"credit balance", Fault{Step: fault.HTTP(400).WithBody(fault.BillingBody), Guessed: true}},
	{"api_error", guessStatus(500)},
	{"timed out", stalled},
	{"Connection error", anyNetwork},
	{"fetch failed", anyNetwork},
}

func providerFault(text string) Fault {
	if status := number(strings.TrimPrefix(text, "HTTP ")); isFailing(status) {
		return Fault{Step: fault.HTTP(status)}
	}
	return faultWorded(text, providerWordings)
}

// classFault guesses from the class that OpenClaw gave a failure, which is all that some lines have.
func classFault(reason string) Fault {
	return map[string]Fault{
		"rate_limit": guessStatus(429), "overloaded": guessStatus(529), "server_error": guessStatus(500), "timeout": stalled,
		"auth": guessStatus(401), "billing": guessStatus(402), "model_not_found": guessStatus(404), "format": guessStatus(400),
	}[reason]
}

func bestFault(text, reason string) Fault {
	if f := providerFault(text); !f.IsZero() {
		return f
	}
	return classFault(reason)
}

func telegramFault(text string) Fault {
	_, answer, _ := strings.Cut(text, "' failed! (")
	status := number(answer)
	switch {
	case strings.Contains(answer, "can't parse entities"):
		return Fault{Step: fault.Named(fault.ParseError)}
	case isFailing(status):
		f := Fault{Step: fault.HTTP(status)}
		if seconds := number(wordAfter(answer, "retry after ")); seconds > 0 {
			f.Seconds = new(float64(seconds))
		}
		return f
	case strings.Contains(text, "Network request for '"):
		return anyNetwork
	case strings.Contains(text, "Request to '") && strings.Contains(text, "timed out"):
		return Fault{Step: fault.Named(fault.Timeout)}
	}
	return Fault{}
}

// discordWordings are from Discord's table of error codes: its client shows the status only when there is no message.
var discordWordings = []wording{
	{"Missing Permissions", guessStatus(403)},
	{"Missing Access", guessStatus(403)},
	{"Unknown Channel", guessStatus(404)},
	{"Invalid Form Body", guessStatus(400)},
	{"rate limited", guessStatus(429)},
	{"fetch failed", anyNetwork},
	{"aborted", stalled},
}

func discordFault(text string) Fault {
	if status := number(wordAfter(text, "Discord API request failed (")); isFailing(status) {
		return Fault{Step: fault.HTTP(status)}
	}
	return faultWorded(text, discordWordings)
}
