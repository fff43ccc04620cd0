// Package settings is the one table of what a user can set or suppose. A row gives a what-if flag, its place in
// the replay command, an explorer field, a key of expectation files, the values that `tune` tries, and where it is written.
package settings

import (
	"math"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry/stainless"
)

// Setting is a row of the table.
type Setting struct {
	// Flag names its flag, Label its field in the explorer, and TestKey its key in an expectation file. Each may be empty.
	Flag, Label, TestKey string
	// Key is its path from Place, joined with dots.
	Key   string
	Place Place
	Kind  Kind
	// About says what it is, for the flag's help and the explorer.
	About string
	// Called names it, or its one change that helps, in a table of faults. It is empty if its name will do.
	Called string
	// Default is its value where nothing sets it, if that is the same everywhere.
	Default string

	// On reports whether it bears on a channel or a model provider.
	On func(channel.ID) bool
	// Whole says that only a whole reply or turn heeds it.
	Whole bool
	// ReadBy reports whether a release has it. It is nil if all do.
	ReadBy func(release.Target) bool

	// Tries are the values that the search for what would help tries, the mildest first.
	Tries []string
}

// Place is where a setting is written.
type Place int

// The places.
const (
	Supposed   Place = iota // it describes the question, and no file holds it
	ByHand                  // only the user can write it
	InBlock                 // in the retry block of a chat channel or account
	InChannel               // beside that block
	InConfig                // elsewhere in the config
	InSettings              // in the agent's settings.json
)

// Values of the settings below.
const (
	StreamingOff = "off"
	Polling      = "polling"
	Webhook      = "webhook"
	NoFallback   = "none"
	FromChat     = "chat"
	FromCLI      = "cli"
)

// MostProfiles limits [AuthProfiles].
const MostProfiles = 50

// The settings of a chat channel.
var (
	Attempts = inBlock("attempts", "attempts", config.Attempts, "tries in all, the first included", count(1, js.MaxSafeInteger))
	MinDelay = inBlock("min-delay", "min", config.MinDelayMs, "the first wait, which then doubles", delay(js.MaxSafeInteger))
	MaxDelay = inBlock("max-delay", "max", config.MaxDelayMs, "the cap on every wait", delay(js.MaxSafeInteger))
	Jitter   = inBlock("jitter", "jitter", config.Jitter, "random spread, as a share of the wait", share)

	Streaming = &Setting{
		Flag: "streaming", Label: "streaming", Key: "streaming.mode", Place: InChannel, On: channel.ID.HasBlock, Whole: true,
		Kind:  choice("mode", StreamingOff, release.PartialStreaming, "block", "progress"),
		About: "the previews of a reply", Called: "streaming off", Tries: []string{StreamingOff},
	}
	TelegramTimeout = &Setting{
		Flag: "timeout-seconds", Key: config.TimeoutKey, Place: InChannel, On: isTelegram, Kind: count(1, math.MaxInt32),
		ReadBy: func(t release.Target) bool { return !t.Has(release.RefusesOldKeys) },
		// The last is longer than the HTTP client's own limit, whose error is not the deadline's.
		About: "the deadline of each Telegram request", Tries: strings.Fields("60 30 15 120 5 600"),
	}
	Updates = &Setting{
		Flag: "updates", Place: ByHand, On: isTelegram, Whole: true, Kind: choice("way", Polling, Webhook), Default: Polling,
		About: "how Telegram's messages come in", Called: "polling, not a webhook", Tries: []string{Polling},
	}
)

// The shape of a reply.
var (
	Chunks = &Setting{
		Flag: "chunks", Label: "chunks", TestKey: "chunks", On: channel.ID.IsChat, Whole: true, Kind: count(1, channel.MaxChunks),
		Default: "1", About: "how many messages the reply's text fills",
	}
	StreamsFor = &Setting{
		Flag: "streams-for", Label: "streams", TestKey: "streamsFor", On: channel.ID.IsChat, Whole: true, Kind: delay(channel.MaxStreamsMs),
		Default: "0", About: "how long the model takes to write the reply",
	}
	WithMedia = &Setting{
		Flag: "with-media", Label: "file", TestKey: "withMedia", On: channel.ID.IsChat, Whole: true, Kind: toggle,
		Default: "false", About: "a file goes with the reply",
	}
	Group = &Setting{
		Flag: "group", Label: "group", TestKey: "group", On: channel.ID.IsChat, Whole: true, Kind: toggle,
		Default: "false", About: "the reply goes to a group",
	}

	Shape = []*Setting{Chunks, StreamsFor, WithMedia, Group}
)

// The settings of a model turn.
var (
	Entry = &Setting{
		Flag: "entry", Label: "entry", TestKey: "entry", On: isModel, Whole: true, Kind: choice("entry", FromChat, FromCLI),
		Default: FromChat, About: "what starts the turn",
	}
	TurnsAt = &Setting{
		Flag: "turns-at", Label: "turns", TestKey: "turnsAt", On: isModel, Whole: true, Kind: times,
		About: "when each of several turns is asked for",
	}
	Fallbacks = &Setting{
		Flag: "fallback", Label: "fallback", Place: ByHand, On: isModel, Whole: true, Kind: models,
		About: "the fallback models, in order, or none",
	}
	AuthProfiles = &Setting{
		Flag: "auth-profiles", Label: "profiles", Place: ByHand, On: isModel, Whole: true, Kind: count(0, MostProfiles),
		About: "how many keys or logins the primary's provider has",
	}
	ProviderTimeout = &Setting{
		Flag: "provider-timeout", Key: "models.providers.NAME." + config.TimeoutKey, Place: ByHand, On: isModel, Whole: true,
		Kind: count(1, math.MaxInt32), About: "how long the primary's provider may be silent",
		Called: "the provider's " + config.TimeoutKey, Tries: strings.Fields("60 30 10 5 300"),
	}
	MaxRetries = &Setting{
		Flag: "max-retries", Label: "retries", Key: "retry.provider.maxRetries", Place: InSettings, On: isModel, Whole: true,
		Kind: count(0, math.MaxInt32), ReadBy: recovery((*release.Recovery).ReadsMaxRetries),
		About: "the retries of each model", Tries: strings.Fields("0 1 2 3 4 5 6 7 8 9 10 12 16 24"),
	}
	MaxRetryDelay = &Setting{
		Flag: "max-retry-delay", Label: "max delay", Key: "retry.provider.maxRetryDelayMs", Place: InSettings, On: isModel, Whole: true,
		Kind: delay(math.MaxInt32), ReadBy: recovery((*release.Recovery).ReadsMaxRetryDelay),
		About: "the longest rate limit to wait out before a fallback", Tries: delayTries(),
	}
	RateLimitRotations = cooldown("rate-limit-rotations", "429 keys", "rateLimitedProfileRotations", "further keys tried in a rate limit")
	OverloadRotations  = cooldown("overload-rotations", "529 keys", "overloadedProfileRotations", "further keys tried in an overload")
	OverloadBackoff    = &Setting{
		Flag: "overload-backoff", Label: "529 wait", Key: "auth.cooldowns.overloadedBackoffMs", Place: InConfig, On: isModel, Whole: true,
		Kind: delay(math.MaxInt32), ReadBy: readsCooldowns, Default: "0",
		About: "the pause before the next key or model in an overload", Tries: append([]string{"0"}, delayTries()...),
	}
	SDKCap = &Setting{
		Flag: "sdk-cap", Label: "cap", Key: stainless.CapVariable, Place: ByHand, On: isModel, Kind: capSeconds,
		ReadBy: func(t release.Target) bool {
			return !t.Has(release.TurnsSkipSDKRetries) || !t.Has(release.OneShotsSkipSDKRetries)
		},
		About: "the longest hint that a model's SDK waits for", Tries: strings.Fields("120 30 300 10 600 1 3600 off"),
	}

	// These only guard against a runaway turn. An agent's own runRetries replaces the default one whole.
	CallsBase       = callLimit("base")
	CallsPerProfile = callLimit("perProfile")
	CallsMin        = callLimit("min")
	CallsMax        = callLimit("max")

	TurnTimeout = &Setting{Key: "agents.defaults.timeoutSeconds", Place: InConfig, On: isModel, Whole: true}
)

// Block lists the settings of the retry block.
var Block = []*Setting{Attempts, MinDelay, MaxDelay, Jitter}

// All is the table, in the order of flags and fields.
var All = slices.Concat(Block, []*Setting{
	Streaming, TelegramTimeout, Updates, Chunks, StreamsFor, WithMedia, Group,
	Entry, TurnsAt, Fallbacks, AuthProfiles, ProviderTimeout, MaxRetries, MaxRetryDelay,
	RateLimitRotations, OverloadRotations, OverloadBackoff, SDKCap, CallsBase, CallsPerProfile, CallsMin, CallsMax, TurnTimeout,
})

func inBlock(flag, label, key, about string, kind Kind) *Setting {
	return &Setting{
		Flag: flag, Label: label, Key: config.BlockKey + "." + key, Place: InBlock, Kind: kind, About: about, On: channel.ID.HasBlock,
		ReadBy: func(t release.Target) bool { return !t.Has(release.RefusesBlock) },
	}
}

func cooldown(flag, label, key, about string) *Setting {
	return &Setting{
		Flag: flag, Label: label, Key: "auth.cooldowns." + key, Place: InConfig, On: isModel, Whole: true, Kind: count(0, math.MaxInt32),
		ReadBy: readsCooldowns, Default: "1", About: about, Tries: strings.Fields("0 1 2 3 5 10"),
	}
}

const callLimits = "agents.defaults.runRetries."

func callLimit(key string) *Setting {
	return &Setting{Key: callLimits + key, Place: InConfig, On: isModel, Whole: true, ReadBy: readsCooldowns}
}

func isTelegram(id channel.ID) bool { return id == channel.Telegram }

func isModel(id channel.ID) bool { return !id.IsChat() }

var readsCooldowns = recovery(func(r *release.Recovery) bool { return r.ReadsCooldowns })

func recovery(reads func(*release.Recovery) bool) func(release.Target) bool {
	return func(t release.Target) bool { return t.Recovery() != nil && reads(t.Recovery()) }
}

// Name returns the last key of the setting's path or, if it has none, its flag.
func (s *Setting) Name() string {
	if s.Key == "" {
		return "--" + s.Flag
	}
	return s.Key[strings.LastIndexByte(s.Key, '.')+1:]
}

// Describe says what the setting is, under its name in a file where that is not plain from its label.
func (s *Setting) Describe() string {
	text := s.About
	if s.IsWritable() && s.Kind.Form != Word && s.Name() != s.Label {
		text = s.Name() + ": " + text
	}
	if s.Kind.Hint != "" {
		text += " (" + s.Kind.Hint + ")"
	}
	return text
}

// Path returns the keys that lead to the setting from its place.
func (s *Setting) Path() []string { return strings.Split(s.Key, ".") }

// IsReadBy reports whether a release has the setting.
func (s *Setting) IsReadBy(t release.Target) bool { return s.ReadBy == nil || s.ReadBy(t) }

// IsWritable reports whether [Write] can write the setting.
func (s *Setting) IsWritable() bool { return s.Place >= InBlock }

// MarshalText makes a setting its key in JSON.
func (s *Setting) MarshalText() ([]byte, error) { return []byte(s.Key), nil }
