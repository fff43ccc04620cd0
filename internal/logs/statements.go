package logs

import (
	"cmp"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// This file reads the lines that show a cause, or its end, without being a request or a send.

func providerName(text string) channel.ID {
	provider, _, _ := strings.Cut(strings.TrimRight(firstWord(strings.TrimLeft(text, `\"=`)), `\`), "/")
	return channel.ID(safetext.Model(name(provider)))
}

// readStatement reads a line whose phrase gives its cause.
func readStatement(r *record, e *event) bool {
	e.readSession(r.pair("sessionKey"))
	e.words = r.words
	// The error that the line quotes may say more than its own words do.
	var quoted *phrase
	switch e.fault.Cause {
	case CrashLoop:
		return true
	case StartBlocked:
		quoted = known.lines.best(r.after, "")
	case InternalError:
		quoted = known.model.best(r.errorText(), "")
	default:
		e.channel, e.isChat, quoted = r.chatChannel(), true, known.chats.best(r.errorText(), "")
	}
	class := quoted.says.fault.Class
	saysWhyDown := e.fault.Cause == ChannelDown && (class.Cause == TokenRevoked || class.Cause == SecondPoller)
	if class.Cause == e.fault.Cause && (!e.isChat || class.Variant != "") || saysWhyDown {
		e.fault.Class, e.words = class, quoted.words
	}
	return true
}

// readEcho reads a line that says that a turn or a send failed, and may give the error.
func readEcho(r *record, e *event) bool {
	own, text := cmp.Or(e.fault.Class, Class{UnknownCause, turnVariant}), r.errorText()
	e.readSession(cmp.Or(r.pair("sessionKey"), r.pair("lane")))
	e.isEcho, e.text = true, r.words+text
	if _, quoted, found := strings.Cut(text, ` error=`); found {
		text = quoted
	}
	if own.Variant == sendVariant || own.Cause == NoReply || clientOf(text) != "" {
		e.channel, e.isChat = cmp.Or(clientOf(text), r.chatChannel()), true
		e.readChatError(text)
	} else {
		_, provider, _ := strings.Cut(r.text, "for provider ")
		e.channel = providerName(cmp.Or(r.pair("provider"), provider, wordAfter(text, "token refresh failed for ")))
		e.readModelError(text, "")
	}
	if own.isKnown() || !e.fault.isKnown() {
		e.fault, e.words = Fault{Class: own}, r.words
	}
	return r.pair("outcome") == "" || r.pair("outcome") == "error"
}

// readLaneError reads the error that ended a run. Each has a twin for the lane that all sessions share.
func readLaneError(r *record, e *event) bool {
	readEcho(r, e)
	_, quoted, _ := strings.Cut(r.after, ` error="`)
	errorName := r.field("errorName")
	if first := firstWord(quoted); errorName == "" && strings.HasSuffix(first, "Error") {
		errorName = first
	}
	e.isSession = strings.HasPrefix(r.pair("lane"), "session:")
	switch {
	case strings.Contains(quoted, "Inline API key for provider ") && e.fault.Cause == Cooldown:
		e.channel, e.ending, e.fault.Variant = cmp.Or(e.channel, Unnamed), KeyDisabled, "key"
	case errorName == "FailoverError":
		e.outcome = Failed
	case errorName == "AbortError" || errorName == "CommandLaneClearedError" || errorName == "GatewayDrainingError":
		e.fault = Fault{} // someone stopped it
	case errorName != "" && !e.fault.isKnown():
		e.fault.Class, e.words = Class{Cause: InternalError}, name(errorName) // OpenClaw wraps what a provider did in a FailoverError
	}
	return true
}

// readRun reads a line about a model's run. One that ends it has a cause that no request shows.
func readRun(r *record, e *event) bool {
	e.run, e.target = name(cmp.Or(r.field("runId"), r.pair("run"))), targetName(r.pair("provider"))
	e.facts.Limit = milliseconds(r.pair("timeoutMs"))
	return !strings.Contains(r.after, "tool-authored") // there the tool has given the answer
}

func readCooldown(r *record, e *event) bool {
	e.channel, e.isEcho = providerName(r.field("provider")), true
	e.readModelError("", r.field("reason"))
	if ms := max(valueOf(r.fields, "cooldownUntil").Int(), valueOf(r.fields, "disabledUntil").Int()); ms > 0 && e.at.isDate {
		e.facts.Until = e.at.add(time.UnixMilli(ms).Sub(e.at.at))
	}
	e.run = name(cmp.Or(r.field("runId"), r.pair("run")))
	return e.channel != ""
}

// readRecoveryTotals reads "0 recovered, 1 failed, 0 skipped".
func readRecoveryTotals(r *record, _ *event) bool {
	return number(wordAfter(r.after, "recovered, "))+number(wordAfter(r.after, "failed, ")) > 0
}

func readWorking(r *record, e *event) bool {
	e.channel = r.chatChannel()
	if e.part == aProvider {
		e.channel = providerName(r.after)
	}
	return true
}

func (r *Reader) partWorked(e *event) { r.atWork(e.part, string(e.channel), e) }

// channelRevived counts a restart, unless the gateway has yet to start its channels: on a slow host its monitor comes first.
func (r *Reader) channelRevived(e *event) {
	e.isEcho = r.working[part{kind: starting}].isAfter(r.working[part{kind: aChannel}])
	if !e.isEcho {
		r.countLine(e)
	}
}
