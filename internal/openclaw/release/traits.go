package release

// Trait is a behaviour in which releases differ. behaviour/traits.json says, by its name, which of them have it.
type Trait uint8

// The traits, each with a line of Markdown that says what a release with it does.
var (
	RefusesBlock   = newTrait("RefusesBlock", "The `retry` block is refused; built-in timings apply")
	RefusesOldKeys = newTrait("RefusesOldKeys",
		"`timeoutSeconds`, `cron.retry`, the `qqbot` channel and variables directly under `env` are refused")
	UpwardHintJitter = newTrait("UpwardHintJitter", "Jitter only lengthens a hinted wait")
	DelaysFitTimer   = newTrait("DelaysFitTimer", "Delay settings are cut to 2,147,483,647 ms")
	DelayLimit       = newTrait("DelayLimit", "Delay settings and waits are cut to 2,147,000,000 ms")

	TokenListsDefaultAccount    = newTrait("TokenListsDefaultAccount", "A channel-level token adds the account `default`")
	NormalisedAccountKeys       = newTrait("NormalisedAccountKeys", "Telegram finds an account key such as `\"My Bot\"`")
	SkipsUnspellableAccountKeys = newTrait("SkipsUnspellableAccountKeys", "Telegram ignores an account key with no Latin letter or digit")
	PicksAccountWithoutToken    = newTrait("PicksAccountWithoutToken", "Telegram picks its default account without looking for tokens")

	Throttle                = newTrait("Throttle", "Telegram attempts start at least 1 s apart")
	FetchFailedChangesRoute = newTrait("FetchFailedChangesRoute", "Telegram changes route after `fetch-failed`")
	RouteCooling            = newTrait("RouteCooling", "A Telegram route rests after five faults")
	FinalRepliesUseBlock    = newTrait("FinalRepliesUseBlock", "Final Telegram replies use the block")
	MethodDeadlines         = newTrait("MethodDeadlines", "Telegram gives up on a message after 60 s, media 30 s, a reaction 10 s")
	RetriesMisdirected      = newTrait("RetriesMisdirected", "Telegram changes route after 421, and retries it")
	TelegramKnowsNetDown    = newTrait("TelegramKnowsNetDown", "Telegram changes route after `ENETDOWN`, and retries it")
	RichText                = newTrait("RichText",
		"Telegram texts go out as rich messages, with no plain-text fallback and no 60 s deadline")
	CaptionFallback            = newTrait("CaptionFallback", "Telegram captions fall back to plain text")
	VerbatimDisablesRoutes     = newTrait("VerbatimDisablesRoutes", "`dnsResultOrder: \"verbatim\"` leaves Telegram one route")
	SendHintCap                = newTrait("SendHintCap", "Telegram sends obey a hint of up to 60 s, whatever `maxDelayMs` says")
	SendsRetryConnectTimeout   = newTrait("SendsRetryConnectTimeout", "Telegram sends retry `connect-timeout`")
	ReactionsRetryOpaqueErrors = newTrait("ReactionsRetryOpaqueErrors", "Telegram reactions retry deadlines and error pages that are not JSON")
	DeadlineOnAllSends         = newTrait("DeadlineOnAllSends", "Telegram gives up on a poll or sticker after 60 s")
	SkipsFailedChunks          = newTrait("SkipsFailedChunks", "Telegram sends the later chunks of a text after one fails")
	SendsRetryUnsentErrors     = newTrait("SendsRetryUnsentErrors", "Telegram sends retry resting routes and a 421 that is not JSON")

	DiscordScheduler      = newTrait("DiscordScheduler", "Discord requeues a 429 three times in each attempt")
	DiscordRetriesFaults  = newTrait("DiscordRetriesFaults", "Discord retries 408, 5xx and network faults")
	DigitsOnlyRetryAfter  = newTrait("DigitsOnlyRetryAfter", "Discord ignores a `Retry-After` header with a fraction")
	HoldKeepsFloatError   = newTrait("HoldKeepsFloatError", "Discord can wait 1 ms longer than a fractional hint")
	GatewayDownAttempts   = newTrait("GatewayDownAttempts", "Discord makes two more attempts while its gateway socket is down")
	MediaTooLargeFallback = newTrait("MediaTooLargeFallback", "Discord sends the caption as text after a 413")
	Nonces                = newTrait("Nonces", "Discord sends carry a nonce that guards against duplicates")

	OwnTurnTransport       = newTrait("OwnTurnTransport", "Anthropic turns use no SDK and make one request; OpenAI turns get the wait cap")
	StrictGuardNumbers     = newTrait("StrictGuardNumbers", "The wait cap reads only plain digits, in headers and in its variable")
	GuardedOneShots        = newTrait("GuardedOneShots", "One-shot model calls get the wait cap")
	OneShotsSkipSDKRetries = newTrait("OneShotsSkipSDKRetries", "One-shot model calls make one request")
	OpenAIHintCeiling      = newTrait("OpenAIHintCeiling", "The OpenAI SDK ignores a hint above 60 s or below zero")
	TurnsSkipSDKRetries    = newTrait("TurnsSkipSDKRetries", "OpenAI turns make one request")
)

// traitNames and traitDescriptions are indexed by Trait.
var traitNames, traitDescriptions []string

func newTrait(name, description string) Trait {
	traitNames, traitDescriptions = append(traitNames, name), append(traitDescriptions, description)
	return Trait(len(traitNames) - 1)
}

func (t Trait) String() string { return traitNames[t] }

// Description says in a line of Markdown what a release with the trait does.
func (t Trait) Description() string { return traitDescriptions[t] }
