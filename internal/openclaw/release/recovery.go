package release

import (
	"net/http"
	"slices"
)

// API is the protocol that a model provider speaks. A chat channel has none.
type API string

// The APIs.
const (
	AnthropicAPI API = "anthropic"
	OpenAIAPI    API = "openai"
)

// Class is what OpenClaw takes a failed model call for. The names are those in its log.
type Class string

// The classes.
const (
	RateLimit     Class = "rate_limit"
	Overloaded    Class = "overloaded"
	ServerError   Class = "server_error"
	Timeout       Class = "timeout"
	Auth          Class = "auth"
	Billing       Class = "billing"
	ModelNotFound Class = "model_not_found"
	Format        Class = "format"
	Unclassified  Class = "unknown"
)

// Recovery is what a release does in a model turn after a call has failed.
type Recovery struct {
	// Backoff is nil on a release that has no general retry of a model.
	Backoff *Backoff
	// RateLimitLadderMs has the waits after a short rate limit, where there is no Backoff.
	RateLimitLadderMs []int64
	// ShortHintMs, if above 0, means that only a short rate limit is retried: one whose hint is
	// no longer than this or, if no hint is read, one that names a per-minute limit.
	ShortHintMs float64
	// PlainLimitIsShort lists the APIs on which a 429 that names no period is short too.
	PlainLimitIsShort []API
	// HintsByAPI says how the wait that a provider asks for is read.
	HintsByAPI map[API]Hints

	// BlindRetries is how often an unclassified failure is repeated at once.
	BlindRetries int
	// BlindFailureEndsTurn says that no fallback follows those.
	BlindFailureEndsTurn bool
	// RetriesSilence says that a lone model is asked once more after a silence.
	RetriesSilence bool
	// MistakesSecondSilence says that a silence after a silence is taken for the model's last failure before them.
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

	// Classes and then CommonClasses, which every release has, say what an answer is taken for. The first rule that matches counts.
	Classes, CommonClasses []ClassRule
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
	// MaxRetryDelayMs is that setting's default, or 0 if it is not read. A turn with fallbacks moves on at a longer rate-limit hint.
	MaxRetryDelayMs int64
}

// Hints is how recovery reads the wait that a provider asks for.
type Hints string

// The readings.
const (
	NoHints       Hints = ""
	FirstHeader   Hints = "first-header"   // retry-after-ms, or else retry-after, rounded up to a second
	LargestHeader Hints = "largest-header" // the larger of the two, rounded up to a second
	LargestHint   Hints = "largest-hint"   // the largest of the two and of a wait named in the message
)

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

// ClassRule matches an answer. Empty fields match any; status 0 is a transport fault.
type ClassRule struct {
	Statuses []int
	Body     string
	API      API
	Class    Class
}

// Class says what the release takes an answer for. body is the script's option of that name.
// A status that was not recorded is taken for a 502 or a 422.
func (r *Recovery) Class(api API, status int, body string) Class {
	for _, rules := range [][]ClassRule{r.Classes, r.CommonClasses} {
		for _, rule := range rules {
			if rule.matches(api, status, body) {
				return rule.Class
			}
		}
	}
	if status >= http.StatusInternalServerError {
		return r.Class(api, http.StatusBadGateway, body)
	}
	return r.Class(api, http.StatusUnprocessableEntity, body)
}

func (r ClassRule) matches(api API, status int, body string) bool {
	return slices.Contains(r.Statuses, status) && (r.Body == "" || r.Body == body) && (r.API == "" || r.API == api)
}

// Lists reports whether the class of a status is recorded, and not assumed.
func (r *Recovery) Lists(status int) bool {
	lists := func(rule ClassRule) bool { return slices.Contains(rule.Statuses, status) }
	return slices.ContainsFunc(r.Classes, lists) || slices.ContainsFunc(r.CommonClasses, lists)
}

// Hints returns how the hints of an API are read.
func (r *Recovery) Hints(api API) Hints { return r.HintsByAPI[api] }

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
