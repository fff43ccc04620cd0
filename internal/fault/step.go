// Package fault is the language in which a server's answers are listed: the typed step, its reader and its writer.
package fault

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/text/human"
)

// The options. The last three are response headers.
const (
	BodyHint          = "retry_after"
	global            = "global"
	body              = "body"
	on                = "on"
	profile           = "profile"
	after             = "after"
	RetryAfterHeader  = "retry-after"
	RetryAfterMs      = "retry-after-ms"
	shouldRetryHeader = "x-should-retry"
)

var optionNames = []string{BodyHint, global, body, on, profile, after, RetryAfterHeader, RetryAfterMs, shouldRetryHeader}

// noHeader is the value of [RetryAfterHeader] that sets [Answer.NoHeader].
const noHeader = "none"

// The values of the option body that mean something in themselves. Each provider has more.
const (
	HTMLBody    = "html"
	QuotaBody   = "quota"
	PlanBody    = "plan"
	PlainBody   = "plain"
	BillingBody = "billing"
	UsageBody   = "usage"
)

// Phase is how far a model turn has got when an answer comes.
type Phase string

// The phases.
const (
	Early      Phase = ""      // nothing has been said yet
	AfterStart Phase = "start" // the stream has opened
	AfterText  Phase = "text"  // it has carried some text
	AfterTool  Phase = "tool"  // the model has called a tool that writes
	AfterRead  Phase = "read"  // it has called one that only reads
)

// InStream reports whether the answer breaks a stream that began with a status of 200.
func (p Phase) InStream() bool { return p == AfterStart || p == AfterText }

// FollowsTool reports whether a tool call comes first.
func (p Phase) FollowsTool() bool { return p == AfterTool || p == AfterRead }

// Answer is what the server does with one request.
type Answer struct {
	Label    string // as it was typed; only [Parse] sets it
	Kind     Kind
	Status   int               // 0 for a network fault
	Seconds  *float64          // the hint in the body
	Body     string            // the option of that name
	Global   bool              // Discord's limit is on all routes
	HTML     bool              // the body is not JSON
	Headers  map[string]string // as typed
	NoHeader bool              // there is no Retry-After, even in a 429 outage
	After    Phase
}

// HasHint reports whether the answer names a wait in any way.
func (a Answer) HasHint() bool {
	return a.Seconds != nil || a.Headers[RetryAfterHeader] != "" || a.Headers[RetryAfterMs] != ""
}

// HasDate reports whether a header's value depends on the time.
func (a Answer) HasDate() bool {
	for _, value := range a.Headers {
		if _, ok := DateOffset(value); ok {
			return true
		}
	}
	return false
}

// HintSeconds returns the body's hint or else the number in the Retry-After header, which may be NaN.
func (a Answer) HintSeconds() float64 {
	if a.Seconds != nil && *a.Seconds >= 0 {
		return *a.Seconds
	}
	if whole, err := strconv.ParseInt(a.Headers[RetryAfterHeader], 0, 64); err == nil {
		return float64(whole) // some releases read hexadecimal
	}
	return js.ParseFloat(a.Headers[RetryAfterHeader])
}

// DateOffset reads a header value such as date+90 as seconds from now.
func DateOffset(value string) (seconds int64, ok bool) {
	offset, isDate := strings.CutPrefix(value, "date")
	seconds, err := strconv.ParseInt(offset, 10, 32)
	return seconds, isDate && err == nil && !js.IsDigits(offset)
}

// Step is an answer, given so many times or for so long. The zero value is no step, and is written as "".
type Step struct {
	Answer
	Times      int64  // 0 is once, in a step that was not parsed
	OutageMs   int64  // if above 0, Times does not apply
	On         string // the provider or model that alone gets this answer, if any
	Profile    string // the auth profile that alone gets it, if any, without its provider
	Start, End int    // where the step is in the script, in bytes
}

// HTTP returns the step that answers with a failing status.
func HTTP(status int) Step { return Step{Answer: Answer{Status: status}} }

// Named returns the step for an answer that has a name, such as [Reset] or [OK].
func Named(kind Kind) Step { return Step{Answer: Answer{Kind: kind, Status: statuses[kind]}} }

// IsZero reports whether s is no step.
func (s Step) IsZero() bool { return s.Kind == Status && s.Status == 0 }

// WithBody returns s in a wording, such as [QuotaBody].
func (s Step) WithBody(name string) Step {
	s.Body, s.HTML = name, name == HTMLBody
	return s
}

// WithHeader returns s with one more response header, such as [RetryAfterHeader].
func (s Step) WithHeader(name, value string) Step {
	headers := map[string]string{}
	maps.Copy(headers, s.Headers)
	headers[name] = value
	s.Headers = headers
	return s
}

// Lasting returns s as an outage.
func (s Step) Lasting(ms int64) Step {
	s.OutageMs = ms
	return s
}

// Repeated returns s as an answer that is given so many times.
func (s Step) Repeated(times int64) Step {
	s.Times = times
	return s
}

// CountsDown reports whether the step's hint is the time left in its outage.
func (s Step) CountsDown() bool {
	return s.OutageMs > 0 && s.Status == http.StatusTooManyRequests && !s.HasHint() && !s.NoHeader && !s.After.InStream()
}

// Name returns the step without its options, such as 429 or ECONNRESET.
func (s Step) Name() string {
	if s.Kind == Status && s.Status != 0 {
		return strconv.Itoa(s.Status)
	}
	return string(s.Kind)
}

// String writes the step as [Parse] reads it.
func (s Step) String() string {
	text := s.Name()
	add := func(given bool, option, value string) {
		if given {
			text += ":" + option + "=" + value
		}
	}
	add(s.Body != "", body, s.Body)
	if s.Seconds != nil {
		add(true, BodyHint, human.Number(*s.Seconds))
	}
	add(s.Global, global, "true")
	add(s.NoHeader, RetryAfterHeader, noHeader)
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		add(true, name, s.Headers[name])
	}
	add(s.After != Early, after, string(s.After))
	add(s.Profile != "", profile, s.Profile)
	add(s.On != "", on, s.On)
	switch {
	case s.OutageMs > 0:
		return text + "@" + duration(s.OutageMs)
	case s.Times > 1:
		return text + "x" + strconv.FormatInt(s.Times, 10)
	}
	return text
}

// duration writes ms in the largest unit that holds it exactly.
func duration(ms int64) string {
	switch {
	case ms%3_600_000 == 0:
		return strconv.FormatInt(ms/3_600_000, 10) + "h"
	case ms%60_000 == 0:
		return strconv.FormatInt(ms/60_000, 10) + "m"
	}
	return human.Number(float64(ms)/1000) + "s"
}

// Script writes steps as a script, in which equal neighbours are counted: 503x2 ok.
func Script(steps ...Step) string {
	var words []string
	var last Step // the latest word's step, without its count
	var times int64
	for _, step := range steps {
		count := cmp.Or(step.Times, 1)
		step.Times = 0
		if len(words) == 0 || step.OutageMs > 0 || step.String() != last.String() {
			words, last, times = append(words, ""), step, 0
		}
		times += count
		step.Times = times
		words[len(words)-1] = step.String()
	}
	return strings.Join(words, " ")
}
