package logs

// shape is one kind of line. Tags are no guide (a model's errors are tagged [telegram]), so its words are looked for anywhere.
type shape struct {
	words string
	// eras are the releases that print it, if not all do.
	eras Eras
	// isInfo says that it goes to standard output, as warnings and errors do not.
	isInfo bool
	// read takes the fields into an event, and reports whether the line is what it seemed.
	read func(*record, *event) bool
	// then is what the event does to the incidents and the causes.
	then func(*Reader, *event)
}

// The two streams of the console.
const info, warning = true, false

// shapes are the lines whose fields join them into incidents. The others that are understood are in phrases.txt.
// Those marked "source" were read in OpenClaw's code; the rest were seen in real logs.
var shapes []shape

// roleShapes has what the phrases of phrases.txt do, by their role.
var roleShapes map[role]shape

// The tables are filled here since their functions look words up in them.
func init() {
	roleShapes = map[role]shape{
		statement: {read: readStatement, then: (*Reader).countLine},
		echo:      {read: readEcho, then: (*Reader).turnFailed},
		works:     {isInfo: true, read: readWorking, then: (*Reader).partWorked},
		failure:   {read: readUnknown, then: (*Reader).unknownFailure},
	}
	shapes = []shape{
		{"[model-fetch] response ", 0, info, readResponse, (*Reader).modelResponded},
		{"[model-fetch] error ", 0, warning, readFetchError, (*Reader).modelResponded},
		{"embedded run agent end", 0, warning, readAgentEnd, (*Reader).callFailed},
		{"transient same-model retry ", From9, warning, readRetryWithHint, (*Reader).retryDue},
		{"rate-limit same-model retry ", Before8 | In8, warning, readRateLimitRetry, (*Reader).retryDue},
		{"[llm-idle-timeout] ", Before8 | In8, warning, readIdleTimeout, (*Reader).retryDue},
		{"Transient HTTP provider error before reply", Before8 | In8, warning, nil, (*Reader).turnRepeated},
		{"Overloaded provider before reply", In8, warning, nil, (*Reader).turnRepeated},
		{"transient retry window elapsed for ", From9, warning, readWindowElapsed, (*Reader).retriesEnded},
		{"rate-limit retry floor ", From9, warning, readRetryFloor, (*Reader).retriesEnded},
		{"embedded run failover decision", 0, warning, readFailover, (*Reader).failoverDecided},
		{"auth profile failure state updated", 0, warning, readCooldown, (*Reader).profileCooled},
		{"fallbacks disabled by user model override", 0, warning, readRun, (*Reader).runPinned}, // source
		{"embedded run timeout: ", 0, warning, runEnding(TurnTimeout), (*Reader).runEnded},
		{"embedded run timeout after", 0, warning, runEnding(TurnTimeout), (*Reader).runEnded}, // source
		{"empty response retries exhausted", 0, warning, runEnding(EmptyAnswer), (*Reader).runEnded},
		{"reasoning-only retries exhausted", 0, warning, runEnding(EmptyAnswer), (*Reader).runEnded}, // source
		{"incomplete turn detected", 0, warning, runEnding(EmptyAnswer), (*Reader).runEnded},
		{"lane task error: ", 0, warning, readLaneError, (*Reader).modelGivenUp},
		{"model fallback decision", 0, warning, readFallback, (*Reader).fallbackDecided},
		{"candidate_failed ", 0, warning, readFallback, (*Reader).fallbackDecided}, // as people shorten it
		{"candidate_succeeded ", 0, warning, readFallback, (*Reader).fallbackDecided},
		{"skip_candidate ", 0, warning, readFallback, (*Reader).fallbackDecided},
		{"agent failed before reply", 0, warning, readEcho, (*Reader).agentFailed},
		{"message processed: ", 0, warning, readEcho, (*Reader).messageFailed},

		{"Inbound message telegram:", 0, info, readInbound, (*Reader).chatAsked},
		{"outbound send ok ", 0, info, readSendOK, (*Reader).sendSucceeded},
		{"sendMessage failed: ", 0, warning, readSendError, (*Reader).sendFailed},
		{"message failed: ", 0, warning, readSendError, (*Reader).sendFailed},
		{"degrade=plain-fallback", 0, warning, readSendError, (*Reader).sendFailed},
		{"reply failed: ", 0, warning, readSendError, (*Reader).replyFailed},
		{"reply failed (target=", 0, warning, readDiscordReplyError, (*Reader).replyFailed}, // source
		{"stream preview send failed (retrying): ", 0, warning, readSendError, (*Reader).previewFailed},
		{"stream preview failed: ", 0, warning, readSendError, (*Reader).previewGivenUp},
		{"dispatched with no queued reply payloads", 0, warning, readNothingSent, (*Reader).nothingSent},

		{" not ready for retry yet", 0, info, readEntryBefore, (*Reader).entryWaits},
		{"retry failed for entry ", 0, warning, readReplayError, (*Reader).replayFailed},
		{"Retry failed for delivery ", 0, warning, readReplayError, (*Reader).replayFailed}, // source
		{" delivery state is ", 0, warning, readUnproven, (*Reader).entryDropped},
		{" exceeded max retries", 0, warning, entryEnding(QueueGaveUp), (*Reader).entryDropped}, // source
		{" hit permanent error", 0, warning, entryEnding(Rejected), (*Reader).entryDropped},     // source
		{"drained delivery ", 0, info, readEntryAfter, (*Reader).entryDelivered},
		{"Recovered delivery ", 0, info, readEntryAfter, (*Reader).entryDelivered},
		{"Delivery recovery complete: ", 0, info, readRecoveryTotals, (*Reader).echoed},

		{"loading configuration…", 0, info, nil, (*Reader).gatewayStarted},
		{"Gateway failed to start: Invalid config", 0, warning, readRefusal, (*Reader).configRefused},
		{"Invalid config at ", 0, warning, readRefusal, (*Reader).configRefused}, // source
		{"config is invalid", 0, warning, readRefusal, (*Reader).configRefused},
		{"config reload skipped (invalid config)", 0, warning, readReloadRefusal, (*Reader).configRefused},
		{"Refusing to run automatic gateway startup migrations", 0, warning, readMigrationRefusal, (*Reader).configRefused},
		{"OpenClaw 20", 0, info, readBanner, nil},
		{"(current v", 0, info, readUpdateNotice, nil},          // source
		{"this command is running ", 0, info, readVersion, nil}, // source
	}
}
