package logs

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// event is what one line says. Each shape fills in the fields that it has.
type event struct {
	position
	eras    Eras
	version string
	build   Release

	trace, run, entry    string
	agent, account, chat string
	channel              channel.ID
	// isChat says that the failure is a chat channel's, and not a provider's.
	isChat bool
	// subsystem and shape are those of a line that no phrase knows.
	subsystem, shape string
	// part is what the line shows at work.
	part string
	// target and next are each a provider/model.
	target, next string

	fault   Fault
	outcome Outcome
	ending  Ending
	facts   Facts
	// isEcho says that the line does not show a failure by itself.
	isEcho bool
	// isSession marks a lane that is one session's, isRotation a move to another auth profile, and isAbort a request that was stopped.
	isSession, isRotation, isAbort bool
	// hint is the wait that a provider asked for.
	hint time.Duration
	// took is how long the request lasted, and wait how long until the next.
	took, wait time.Duration
	// retry counts from 1, up to budget.
	retry, budget int
	// sdkMayRetry marks a request of a client that some releases let retry by itself.
	sdkMayRetry bool
	// text is the rest of the line, for the few events that span lines or name several models. It must not be kept.
	text string
}

func milliseconds(text string) time.Duration { return time.Duration(number(text)) * time.Millisecond }

func joinTarget(provider, model string) string {
	if provider == "" || model == "" {
		return ""
	}
	return safetext.Model(name(provider + "/" + model))
}

func targetName(text string) string {
	provider, model, _ := strings.Cut(text, "/")
	return joinTarget(provider, model)
}

// chatName drops a group's minus sign, and anything that follows the id.
func chatName(text string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(text, "-"), ":")
	return name(id)
}

// readSession reads a key such as agent:main:telegram:direct:700000001.
func (e *event) readSession(key string) {
	parts := strings.SplitN(strings.TrimPrefix(key, "session:"), ":", 7)
	if len(parts) < 2 || parts[0] != "agent" {
		return
	}
	e.agent = name(parts[1])
	for i := 2; i < len(parts)-1; i++ {
		if parts[i] == "direct" || parts[i] == "group" || parts[i] == "channel" {
			e.chat = chatName(parts[i+1])
		}
	}
}

func readRequest(r *record, e *event) bool {
	e.target, e.took = joinTarget(r.pair("provider"), r.pair("model")), milliseconds(r.pair("elapsedMs"))
	e.sdkMayRetry, e.isEcho = r.pair("api") != "anthropic-messages", true // it may be a background call
	return e.target != ""
}

func readResponse(r *record, e *event) bool {
	status := number(r.pair("status"))
	if status/100 == 2 {
		e.outcome = Delivered
		return readRequest(r, e)
	}
	e.fault = ModelStatus(status)
	if r.pair("contentType") == "text/html" {
		e.fault.Step = e.fault.WithBody(fault.HTMLBody)
	}
	return isFailing(status) && readRequest(r, e)
}

func readFetchError(r *record, e *event) bool {
	e.fault, e.isAbort = guess(fault.FetchFailed), r.pair("name") == "AbortError"
	if kind, isKnown := fault.KindOfCode(r.pair("causeCode")); isKnown {
		e.fault = named(kind)
	} else if e.isAbort || r.pair("name") == "TimeoutError" {
		e.fault = named(fault.Timeout)
	}
	return readRequest(r, e)
}

func readAgentEnd(r *record, e *event) bool {
	_, said, _ := strings.Cut(r.after, " error=")
	said, raw, _ := strings.Cut(said, " rawError=")
	said, raw = cmp.Or(r.member("error"), said), cmp.Or(r.member("rawErrorPreview"), raw)
	e.run, e.target = name(r.field("runId")), joinTarget(r.field("provider"), r.field("model"))
	// OpenClaw's own words for the error are often wrong: a cut stream "timed out".
	if e.readModelError(raw, r.member("failoverReason")); !e.fault.isKnown() {
		e.readModelError(said, "")
	}
	e.hint = time.Duration(number(wordAfter(raw, "; Retry-After: "))) * time.Second
	e.isEcho = e.target == ""
	return r.field("isError") != "false"
}

// readRetry reads "N/BUDGET for M reason=R: delayMs=D".
func readRetry(r *record, e *event) bool {
	e.retry, e.wait = number(r.after), milliseconds(r.pair("delayMs"))
	e.target = targetName(wordAfter(r.after, " for "))
	if e.wait > time.Minute && e.at.known {
		e.facts.Wakes = e.at.add(e.wait)
	}
	if e.fault.Cause == "" { // the form that gives a reason, and obeys a hint
		e.fault.Cause, e.budget = cmp.Or(reasons[r.pair("reason")], UnknownCause), number(wordAfter(r.after, "/"))
		// No backoff can be this long, so the server asked for it.
		if longestBackoff := min(30*time.Second, 1500*time.Millisecond<<min(max(e.retry-1, 0), 5)); e.wait > longestBackoff {
			e.hint = e.wait
		}
	}
	return e.target != ""
}

func readTarget(r *record, e *event) bool {
	e.target = targetName(firstWord(r.after))
	return e.target != ""
}

func readRetryFloor(r *record, e *event) bool {
	e.target, e.hint = targetName(wordAfter(r.after, " for ")), milliseconds(r.after)
	return e.target != ""
}

func readFailover(r *record, e *event) bool {
	_, raw, _ := strings.Cut(r.after, " rawError=")
	e.run, e.isRotation = name(r.field("runId")), r.field("decision") == "rotate_profile"
	e.target = cmp.Or(targetName(r.pair("from")), joinTarget(r.member("provider"), r.member("model")))
	e.readModelError(cmp.Or(r.member("rawErrorPreview"), raw), cmp.Or(r.pair("reason"), r.member("failoverReason")))
	e.isEcho = e.target == ""
	return r.field("decision") != "continue_normal"
}

// readFallback leaves the outcome empty for the form that drops all fields.
func readFallback(r *record, e *event) bool {
	e.run = name(r.member("runId"))
	e.target = cmp.Or(targetName(r.pair("candidate")), joinTarget(r.member("candidateProvider"), r.member("candidateModel")))
	decision := r.field("decision")
	if strings.Contains(r.words, "_") {
		decision = strings.TrimSpace(r.words)
	}
	switch decision {
	case "candidate_failed", "skip_candidate":
		_, detail, _ := strings.Cut(r.after, " detail=")
		e.outcome = Failed
		e.readModelError(cmp.Or(r.member("errorPreview"), detail), r.field("reason"))
		if decision == "skip_candidate" && e.fault.Cause != NoKey {
			e.fault = Fault{Class: Class{Cooldown, e.fault.Variant}}
		}
		e.next = cmp.Or(targetName(r.pair("next")), joinTarget(r.member("nextCandidateProvider"), r.member("nextCandidateModel")))
	case "candidate_succeeded":
		e.outcome = Delivered
	case "":
		return r.after == ""
	default:
		return false
	}
	return e.target != "" || e.outcome == Failed
}

func readInbound(r *record, e *event) bool {
	e.chat = chatName(strings.TrimPrefix(firstWord(r.after), "group:"))
	return e.chat != ""
}

func readSendOK(r *record, e *event) bool {
	e.account, e.chat = name(r.pair("accountId")), chatName(r.pair("chatId"))
	return true
}

func readSendError(r *record, e *event) bool {
	text, chat := r.errorText(), cmp.Or(r.field("chatId"), wordAfter(r.after, "(chat_id="))
	if strings.HasSuffix(r.words, "target=") { // "KIND:ID session=KEY): ERROR"
		e.readSession(r.pair("session"))
		target := firstWord(r.after)
		chat = target[strings.LastIndexByte(target, ':')+1:]
		_, text, _ = strings.Cut(text, "): ")
	}
	e.channel, e.isChat, e.chat = cmp.Or(e.channel, clientOf(text), r.chatChannel()), true, chatName(chat)
	e.facts.Partial = strings.Contains(text, "CHANNEL_PARTIAL_DELIVERY")
	e.readChatError(text)
	return e.channel != ""
}

func readNothingSent(r *record, e *event) bool {
	e.readSession(r.pair("sessionKey"))
	switch subsystem := r.header().subsystem; {
	case strings.HasSuffix(subsystem, "turn/kernel"):
		e.eras = Before8
	case strings.HasSuffix(subsystem, "turn/execution"):
		e.eras = In8 | From9
	}
	if r.pair("cause") == "completed" {
		e.outcome = Parked
	}
	e.channel, e.isChat, e.isEcho = r.chatChannel(), true, true
	return true
}

// readEntry reads a line of the delivery queue. It takes all the ids that someone has blanked for one.
func readEntry(r *record, e *event) bool {
	id, text := firstWord(r.after), r.after
	if strings.HasPrefix(r.words, " ") {
		space := strings.LastIndexByte(r.before, ' ')
		if noun := r.before[:max(space, 0)]; !strings.HasSuffix(noun, "entry") && !strings.HasSuffix(noun, "Delivery") {
			return false
		}
		id = r.before[space+1:]
	} else {
		_, text, _ = strings.Cut(text, ": ")
	}
	if strings.Contains(r.before, "Outbound delivery retry") {
		e.eras = In8 | From9 // the queue's timer
	}
	e.entry, e.channel = cmp.Or(name(id), "?"), cmp.Or(clientOf(text), r.chatChannel())
	if e.outcome == Parked || e.outcome == Failed && e.ending != NotReplayed {
		if e.readChatError(text); e.outcome == Failed && !e.fault.isKnown() {
			e.fault = Fault{} // such a line need not have an error
		}
	}
	return id != ""
}

func readVersion(r *record, e *event) bool {
	e.version = strings.TrimSuffix(name(firstWord(r.after)), ".")
	e.eras = ErasOf(e.version)
	return e.eras != 0
}

// readBanner reads "OpenClaw 2026.9.6 (eb377ac)". Without the commit it may be someone's remark.
func readBanner(r *record, e *event) bool {
	r.after = "20" + r.after
	_, rest, _ := strings.Cut(r.after, " ")
	commit := firstWord(strings.TrimPrefix(rest, "("))
	_, err := strconv.ParseUint(commit, 16, 64)
	return strings.HasPrefix(rest, "(") && err == nil && readVersion(r, e)
}
