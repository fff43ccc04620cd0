package logs

// role is what a phrase shows. It is the first word of its heading in phrases.txt.
type role string

// The roles that are not steps. A step is a line whose fields join it into an incident, or name the release.
const (
	statement    role = "line"     // a line that shows its cause
	echo         role = "echo"     // a line that often repeats a failure, and so counts only if no other is near
	revived      role = "revived"  // a line that restarts a channel, which may only be late to start
	works        role = "works"    // a line that shows a part at work, which ends its causes
	harmless     role = "harmless" // a line that does not bear on a reply
	failure      role = "failure"  // a word that makes any other line an unknown failure
	modelWords   role = "model"    // words of a model's error
	vagueWords   role = "vague"    // the same, but outweighed by a status
	chatWords    role = "chat"     // words of a chat service's error
	clientWords  role = "client"   // words that only one channel's client uses
	channelNames role = "channels" // the names of chat channels
)

func (r role) isStep() bool {
	return r != statement && r != echo && r != revived && r != works && r != harmless && r != failure
}

// shape is how the lines of one role are read. Either function may be nil.
type shape struct {
	// read takes the fields into an event, and reports whether the line is what it seemed.
	read func(*record, *event) bool
	// then is what the event does to the incidents and the causes.
	then func(*Reader, *event)
}

var shapes = map[role]shape{
	statement: {readStatement, (*Reader).countLine},
	echo:      {readEcho, (*Reader).turnFailed},
	revived:   {readStatement, (*Reader).channelRevived},
	works:     {readWorking, (*Reader).partWorked},
	failure:   {readUnknown, (*Reader).unknownFailure},

	"response":       {readResponse, (*Reader).modelResponded},
	"fetch-error":    {readFetchError, (*Reader).modelResponded},
	"call-error":     {readAgentEnd, (*Reader).callFailed},
	"retry":          {readRetry, (*Reader).retryDecided},
	"retry-decision": {readTarget, (*Reader).retryDecided},
	"retry-floor":    {readRetryFloor, (*Reader).retryDecided},
	"rerun":          {nil, (*Reader).turnRepeated},
	"failover":       {readFailover, (*Reader).failoverDecided},
	"cooldown":       {readCooldown, (*Reader).profileCooled},
	"pinned":         {readRun, (*Reader).runPinned},
	"run-end":        {readRun, (*Reader).runEnded},
	"lane-error":     {readLaneError, (*Reader).modelGivenUp},
	"fallback":       {readFallback, (*Reader).fallbackDecided},
	"turn-error":     {readEcho, (*Reader).agentFailed},
	"message-end":    {readEcho, (*Reader).messageFailed},

	"inbound":      {readInbound, (*Reader).chatAsked},
	"sent":         {readSendOK, (*Reader).sendSucceeded},
	"send-error":   {readSendError, (*Reader).sendFailed},
	"reply-error":  {readSendError, (*Reader).replyFailed},
	"preview":      {readSendError, (*Reader).previewFailed},
	"nothing-sent": {readNothingSent, (*Reader).nothingSent},
	"entry":        {readEntry, (*Reader).entryChanged},
	"queue-totals": {readRecoveryTotals, (*Reader).echoed},

	"start":   {nil, (*Reader).gatewayStarted},
	"refusal": {readRefusal, (*Reader).configRefused},
	"banner":  {readBanner, nil},
	"version": {readVersion, nil},
}
