package release

// Class is what OpenClaw takes a failed model call for. The names are those in its log.
type Class string

// The classes.
const (
	RateLimit     Class = "rate_limit"
	Overloaded    Class = "overloaded"
	ServerError   Class = "server_error"
	Timeout       Class = "timeout"
	Auth          Class = "auth"
	AuthPermanent Class = "auth_permanent"
	Billing       Class = "billing"
	ModelNotFound Class = "model_not_found"
	Format        Class = "format"
	Unclassified  Class = "unknown"
)

// Recovery is what a release does in a model turn after a call has failed.
type Recovery struct {
	// SortsErrorsAs names a release whose recorded reading of providers' errors holds here, if the nearest one's does not.
	SortsErrorsAs string
	// Backoff is nil on a release that has no general retry of a model.
	Backoff *Backoff
	// RateLimitLadderMs has the waits after a short rate limit, where there is no Backoff.
	RateLimitLadderMs []int64
	// ShortHintMs, if above 0, means that only a short rate limit is retried: one whose hint is
	// no longer than this or, if no hint is read, one that names a per-minute limit.
	ShortHintMs float64

	// ChatGPTRetries is how often ChatGPT's own client repeats a request, in place of an SDK (DEFAULT_MAX_RETRIES).
	ChatGPTRetries int

	// BlindRetries is how often an unclassified failure is repeated at once.
	BlindRetries int
	// RepeatsServerErrors says that a server error gets those too (replaySafeSilentErrorFailure).
	RepeatsServerErrors bool
	// BlindFailureEndsTurn says that no fallback follows those.
	BlindFailureEndsTurn bool
	// BlamesThinking says that a model which is "not supported" is asked once more, with thinking off (pickFallbackThinkingLevel).
	BlamesThinking bool
	// RetriesSilence says that a lone model is asked once more after a silence.
	RetriesSilence bool
	// MistakesSecondSilence says that a silence after a silence is taken for the model's last failure before them:
	// normalizeEmbeddedRunAttempt takes the transcript's last assistant message when an attempt has none of its own.
	MistakesSecondSilence bool
	// Rerun and OverloadRerunsMs say when a chat starts a failed turn again. The
	// second has the pauses for a turn in which every model was overloaded.
	Rerun            Rerun
	OverloadRerunsMs []int64
	// ReadsCooldowns says that auth.cooldowns and agents.defaults.runRetries apply.
	ReadsCooldowns bool

	// Cooldowns says how each class marks an auth profile. Others leave no mark.
	Cooldowns map[Class]Cooldown
	// KeepsCoolingProfiles says that a profile which is cooling down when a model's turn comes, even for
	// another model, goes last. Otherwise one that is cooling down for this model is left out.
	KeepsCoolingProfiles bool
	// MarksInlineKey says that a key in models.providers is marked for auth and billing.
	MarksInlineKey bool

	// ProbesAnyCooldown says that a probe can use a profile that is locked for billing.
	ProbesAnyCooldown bool
	// ReturnsToProfile says that a chat goes back to an earlier profile of auth.order whose fault was a rate limit.
	ReturnsToProfile bool
	// RechecksAllowance says that a blocked ChatGPT login is asked about every five minutes.
	RechecksAllowance bool
	// SticksMs, if above 0, says that a chat stays on a fallback, and tries the primary once in this long.
	SticksMs int64

	// WriteEndsTurn says that no other profile or model follows a call that ran a tool which writes (isCurrentAttemptReplaySafe).
	WriteEndsTurn bool
	// RetriesAfterWrite and RetriesSilenceAfterWrite say that the same model can be retried all the same.
	RetriesAfterWrite, RetriesSilenceAfterWrite bool
	// ClosesAfterNetworkFault says that such a turn gets a closing call after a network fault too, and not only after a silence.
	ClosesAfterNetworkFault bool
}

// Backoff is a release's retry of a model after a transient failure.
type Backoff struct {
	// Retries is the budget where maxRetries is not set.
	Retries int
	// RateLimitRetries, if above 0, is the budget for rate limits, and after one the most that maxRetries can give.
	RateLimitRetries   int
	FirstMs, LongestMs float64
	// WindowMs is how long after the first failure a wait may end.
	WindowMs               int64
	WindowSparesRateLimits bool
	// SuccessRestartsWindow says that the window starts again after a tool call.
	SuccessRestartsWindow bool
	// MaxRetryDelayMs is that setting's default, or 0 if it is not read. A turn with fallbacks moves on at a longer rate-limit hint.
	MaxRetryDelayMs int64
}

// Rerun is the failures after which a chat pauses for [RerunMs], once, and starts the turn again.
type Rerun string

// The kinds of failure.
const (
	NoRerun          Rerun = ""
	AfterOpenAIError Rerun = "after-openai-error" // a chain of one model ends with OpenAI's own 500 or 502
	AfterTimeout     Rerun = "after-timeout"      // the last model ends with class timeout
)

// RerunMs is the pause before a [Rerun].
const RerunMs = 2500

// Cooldown is the mark that a class of failure leaves on an auth profile.
type Cooldown struct {
	Ms int64
	// AllModels says that it holds for more than the model that failed.
	AllModels bool
	// Doubles says that each such mark lasts twice as long as the one before.
	Doubles bool
}

// Cooldown returns the mark that a class leaves, which lasts 0 ms if there is none.
func (r *Recovery) Cooldown(class Class) Cooldown { return r.Cooldowns[class] }

// ReadsMaxRetries reports whether retry.provider.maxRetries in settings.json bears on a turn.
func (r *Recovery) ReadsMaxRetries() bool { return r.Backoff != nil }

// ReadsMaxRetryDelay is the same for retry.provider.maxRetryDelayMs.
func (r *Recovery) ReadsMaxRetryDelay() bool {
	return r.Backoff != nil && r.Backoff.MaxRetryDelayMs > 0
}

var recoveries = newTable[Recovery]("recovery")

// Recovery returns nil where the rest of a turn is not known.
func (t Target) Recovery() *Recovery { return recoveries.of(t) }
