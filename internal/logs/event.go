package logs

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
)

// event is what one line says. Each shape fills in the fields that it has.
type event struct {
	line    int
	at      Time
	eras    Eras
	version string
	build   Release

	trace, run, entry    string
	agent, account, chat string
	channel channel.ID
	// target and next are each a provider/model.
	target, next string

	fault   Fault
	outcome Outcome
	ending  Ending
	// body is a provider's wording, and hint the wait that it asked for. Both belong to the last fault.
	body string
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
	e.sdkMayRetry = r.pair("api") != "anthropic-messages"
	return e.target != ""
}

func readResponse(r *record, e *event) bool {
	switch {
	case r.pair("dispatcher") != "":
		e.eras = In8 | From9
	case strings.Contains(r.after, " contentType="):
		e.eras = Before8
	}
	status := number(r.pair("status"))
	if status/100 == 2 {
		e.outcome = Delivered
		return readRequest(r, e)
	}
	e.fault.Step = fault.HTTP(status)
	if r.pair("contentType") == "text/html" {
		e.fault.Step = e.fault.WithBody(fault.HTMLBody)
	}
	return isFailing(status) && readRequest(r, e)
}

func readFetchError(r *record, e *event) bool {
	e.fault = transportFault(r.pair("name"), r.pair("causeCode"))
	return readRequest(r, e)
}

func readAgentEnd(r *record, e *event) bool {
	_, said, _ := strings.Cut(r.after, " error=")
	_, raw, _ := strings.Cut(said, " rawError=")
	raw = cmp.Or(r.member("rawErrorPreview"), raw, r.member("error"), said)
	e.run, e.target = name(r.field("runId")), joinTarget(r.field("provider"), r.field("model"))
	e.fault, e.body = providerFault(raw), bodyOf(raw)
	e.hint = time.Duration(number(wordAfter(raw, "; Retry-After: "))) * time.Second
	return r.field("isError") != "false"
}

// readRetry reads "N/BUDGET for M reason=R: delayMs=D".
func readRetry(r *record, e *event) bool {
	e.retry, e.wait = number(r.after), milliseconds(r.pair("delayMs"))
	e.target = targetName(wordAfter(r.after, " for "))
	return e.target != ""
}

func readRateLimitRetry(r *record, e *event) bool {
	e.fault = classFault("rate_limit")
	return readRetry(r, e)
}

func readRetryWithHint(r *record, e *event) bool {
	if !readRetry(r, e) {
		return false
	}
	e.fault, e.budget = classFault(r.pair("reason")), number(wordAfter(r.after, "/"))
	// No backoff can be this long, so the server asked for it.
	longestBackoff := min(30*time.Second, 1500*time.Millisecond<<min(max(e.retry-1, 0), 5))
	if e.wait > longestBackoff {
		e.hint = e.wait
	}
	return true
}

func readIdleTimeout(r *record, e *event) bool {
	e.target, e.fault = targetName(firstWord(r.after)), Fault{Step: fault.Named(fault.Timeout)}
	return e.target != "" && strings.Contains(r.after, "retrying same model")
}

func readWindowElapsed(r *record, e *event) bool {
	e.target, e.ending = targetName(firstWord(r.after)), WindowElapsed
	return e.target != ""
}

func readRetryFloor(r *record, e *event) bool {
	e.target, e.ending = targetName(wordAfter(r.after, " for ")), HintTooLong
	e.fault, e.hint = classFault("rate_limit"), milliseconds(r.after)
	return e.target != ""
}

// readRotation skips the other decisions, which only repeat a failure.
func readRotation(r *record, e *event) bool {
	if r.field("decision") != "rotate_profile" {
		return false
	}
	e.run = name(r.field("runId"))
	e.target = cmp.Or(targetName(r.pair("from")), joinTarget(r.member("provider"), r.member("model")))
	e.fault = classFault(cmp.Or(r.pair("reason"), r.member("failoverReason")))
	return e.target != ""
}

// readLaneError skips the twin that every such line has for the lane that all sessions share.
func readLaneError(r *record, e *event) bool {
	lane := r.pair("lane")
	e.readSession(lane)
	_, provider, _ := strings.Cut(r.after, "Inline API key for provider ")
	if strings.Contains(provider, "is temporarily disabled") {
		provider = strings.TrimRight(firstWord(strings.TrimLeft(provider, `\"`)), `\`)
		e.channel, e.ending = cmp.Or(channel.ID(name(provider)), Unnamed), KeyDisabled
	}
	if strings.Contains(r.after, "FailoverError") || r.member("errorName") == "FailoverError" {
		e.outcome = Failed
	}
	return strings.HasPrefix(lane, "session:")
}

// readFallback leaves the outcome empty for the form that drops all fields.
func readFallback(r *record, e *event) bool {
	e.run = name(r.member("runId"))
	e.target = cmp.Or(targetName(r.pair("candidate")), joinTarget(r.member("candidateProvider"), r.member("candidateModel")))
	switch r.field("decision") {
	case "candidate_failed":
		_, detail, _ := strings.Cut(r.after, " detail=")
		e.outcome, e.fault = Failed, bestFault(cmp.Or(r.member("errorPreview"), detail), r.field("reason"))
		e.next = cmp.Or(targetName(r.pair("next")), joinTarget(r.member("nextCandidateProvider"), r.member("nextCandidateModel")))
	case "candidate_succeeded":
		e.outcome = Delivered
	case "":
		return r.after == ""
	default:
		return false
	}
	return e.target != ""
}

func readRest(r *record, e *event) bool {
	e.text = r.after
	return true
}

func readTurnError(r *record, e *event) bool {
	e.fault = providerFault(r.after)
	return readRest(r, e)
}

func readProcessed(r *record, e *event) bool {
	e.readSession(r.pair("sessionKey"))
	return r.pair("outcome") == "error"
}

func readInbound(r *record, e *event) bool {
	e.chat = chatName(strings.TrimPrefix(firstWord(r.after), "group:"))
	return e.chat != ""
}

func readSendOK(r *record, e *event) bool {
	e.account, e.chat = name(r.pair("accountId")), chatName(r.pair("chatId"))
	return true
}

// readSendError knows Telegram by the wording of its client, as other channels have lines like these.
func readSendError(r *record, e *event) bool {
	e.channel, e.fault = channel.Telegram, telegramFault(r.after)
	e.chat = chatName(cmp.Or(r.field("chatId"), wordAfter(r.after, "(chat_id=")))
	return !e.fault.IsZero()
}

func readTelegramReplyError(r *record, e *event) bool {
	return readSendError(r, e) || r.mentions(string(channel.Telegram))
}

func readDiscordReplyError(r *record, e *event) bool {
	e.readSession(r.pair("session"))
	target := firstWord(r.after)
	_, text, _ := strings.Cut(r.after, "): ")
	e.channel, e.fault = channel.Discord, discordFault(text)
	e.chat = chatName(target[strings.LastIndexByte(target, ':')+1:])
	return r.mentions(string(channel.Discord))
}

func readNothingSent(r *record, e *event) bool {
	e.readSession(r.pair("sessionKey"))
	switch {
	case r.mentions("turn/kernel"):
		e.eras = Before8
	case r.mentions("turn/execution"):
		e.eras = In8 | From9
	}
	if r.pair("cause") == "completed" {
		e.outcome = Parked
	}
	return r.pair("channel") == string(channel.Telegram)
}

func (e *event) readEntry(r *record, id string) bool {
	switch {
	case strings.Contains(r.before, "Telegram reconnect drain") || r.mentions(string(channel.Telegram)) || strings.HasSuffix(r.after, " on "+string(channel.Telegram)):
		e.channel = channel.Telegram
	case r.mentions(string(channel.Discord)) || strings.HasSuffix(r.after, " on "+string(channel.Discord)):
		e.channel = channel.Discord
	}
	if strings.Contains(r.before, "Outbound delivery retry") {
		e.eras = In8 | From9 // the queue's timer
	}
	e.entry = name(id)
	return e.entry != ""
}

// readEntryBefore reads "entry ID PHRASE" and "Delivery ID PHRASE".
func readEntryBefore(r *record, e *event) bool {
	space := strings.LastIndexByte(r.before, ' ')
	noun := r.before[:max(space, 0)]
	return (strings.HasSuffix(noun, "entry") || strings.HasSuffix(noun, "Delivery")) && e.readEntry(r, r.before[space+1:])
}

func readEntryAfter(r *record, e *event) bool {
	named := channel.ID(wordAfter(r.after, " on "))
	return (named == "" || named == channel.Telegram || named == channel.Discord) && e.readEntry(r, firstWord(r.after))
}

func entryEnding(ending Ending) func(*record, *event) bool {
	return func(r *record, e *event) bool {
		e.ending, e.fault = ending, telegramFault(r.after)
		return readEntryBefore(r, e)
	}
}

const refusesReplay = "refusing blind replay"

func readUnproven(r *record, e *event) bool {
	e.ending = NotReplayed
	return strings.Contains(r.after, refusesReplay) && readEntryBefore(r, e)
}

func readReplayError(r *record, e *event) bool {
	if !e.readEntry(r, firstWord(r.after)) {
		return false
	}
	e.fault = telegramFault(r.after)
	switch {
	case strings.Contains(r.after, refusesReplay):
		e.ending = NotReplayed
	case !e.fault.IsZero():
		e.channel = channel.Telegram
	default:
		e.fault = discordFault(r.after)
	}
	return true
}

func readMigrationRefusal(r *record, _ *event) bool {
	return strings.Contains(r.after, "config validity changed")
}

func readVersion(r *record, e *event) bool {
	e.version = strings.TrimSuffix(name(firstWord(r.after)), ".")
	e.eras = ErasOf(e.version)
	return e.eras != 0
}

func readUpdateNotice(r *record, e *event) bool {
	return strings.Contains(r.before, "update available") && readVersion(r, e)
}

// readBanner reads "OpenClaw 2026.9.6 (eb377ac)". Without the commit it may be someone's remark.
func readBanner(r *record, e *event) bool {
	r.after = "20" + r.after
	_, rest, _ := strings.Cut(r.after, " ")
	commit := firstWord(strings.TrimPrefix(rest, "("))
	_, err := strconv.ParseUint(commit, 16, 64)
	return strings.HasPrefix(rest, "(") && err == nil && readVersion(r, e)
}
