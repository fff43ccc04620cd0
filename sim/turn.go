package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim/internal/layers"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Turn is what a whole model turn, the operation "run", has to work with. A nil
// setting takes its default, and one that the release does not read has no effect.
type Turn struct {
	// Primary and Fallbacks are written provider/model. With no primary, it is one model of the scenario's channel.
	Primary   string
	Fallbacks []string
	// Providers are keyed by name, or by provider/model for what is one model's own. "anthropic" and "openai" need no entry.
	Providers map[string]Provider
	// FromCLI says that the turn is `openclaw agent`, and not the answer to a chat message.
	FromCLI bool
	// AtMs, if set, says when each of several turns is asked for. They share a session, cooldowns and the script.
	AtMs []int64
	// DeadlineSeconds is agents.defaults.timeoutSeconds, or 0.
	DeadlineSeconds int64
	// Runtime names the program that calls the primary, if that is not OpenClaw. It is not simulated: see [Bounds.Runtime].
	Runtime string

	// These are retry.provider.* in settings.json.
	MaxRetries      *int
	MaxRetryDelayMs *int64

	// These are auth.cooldowns.
	RateLimitedProfileRotations, OverloadedProfileRotations *int
	OverloadedBackoffMs                                     int64

	// RunRetries is agents.defaults.runRetries.
	RunRetries struct{ Base, PerProfile, Min, Max *int }
}

// Provider is one source of models.
type Provider struct {
	API  provider.API
	Host provider.Host
	// Profiles are its stored keys and logins, in the order of use. IsOrdered says that auth.order fixes that.
	Profiles  []Profile
	IsOrdered bool
	// InlineKey says that the config holds its apiKey.
	InlineKey bool
	// NeverCools says that OpenClaw puts none of its keys on cooldown, as with OpenRouter.
	NeverCools bool
	// TimeoutSeconds is 0 unless it is set.
	TimeoutSeconds int64
}

// Profile is a stored auth profile.
type Profile = outer.Profile

// maxChain limits a turn's models, and each provider's profiles.
const maxChain = 50

// The limits on [Turn.AtMs].
const (
	MaxTurns     = 50
	LatestTurnMs = 24 * 3_600_000
)

// NewRun is [New] for the operation "run", with a chain of models.
func NewRun(s Scenario, turn Turn) (*Simulator, error) {
	s.Channel, s.Operation = cmp.Or(s.Channel, Anthropic), wholeTurn
	turn.Fallbacks, turn.Providers, turn.AtMs = slices.Clone(turn.Fallbacks), maps.Clone(turn.Providers), slices.Clone(turn.AtMs)
	return prepare(s, turn)
}

func (t Turn) models() []string { return distinct(slices.Concat([]string{t.Primary}, t.Fallbacks)) }

func providerOf(model string) string {
	provider, _, _ := strings.Cut(model, "/")
	return provider
}

func (t Turn) provider(model string) Provider {
	p, isOwn := t.Providers[model]
	id := Channel(providerOf(model))
	if !isOwn {
		p = t.Providers[string(id)]
	}
	if p.API == "" && (id == Anthropic || id == OpenAI) {
		p.API = provider.APIOf(id)
	}
	return p
}

func (t Turn) check() error {
	if len(t.Fallbacks) >= maxChain {
		return fmt.Errorf("the chain is past the limit of %d models", maxChain)
	}
	for _, model := range t.models() {
		switch p := t.provider(model); {
		case !strings.Contains(model, "/"):
			return fmt.Errorf("%s names no provider: write provider/model", safetext.Quoted(model))
		case p.API == "":
			return fmt.Errorf("the provider of %s speaks no API that can be simulated", safetext.Quoted(model))
		case len(p.Profiles) > maxChain:
			return fmt.Errorf("the provider of %s is past the limit of %d auth profiles", safetext.Quoted(model), maxChain)
		}
	}
	switch turns := len(t.AtMs); {
	case valueOr(t.MaxRetries, 0) < 0:
		return errors.New("maxRetries cannot be below 0")
	case turns > MaxTurns:
		return fmt.Errorf("%d turns are past the limit of %d", turns, MaxTurns)
	case turns > 0 && (!slices.IsSorted(t.AtMs) || t.AtMs[0] < 0 || t.AtMs[turns-1] > LatestTurnMs):
		return errors.New("the turns' times must be in order, from 0 to 24h")
	}
	return nil
}

func valueOr[T any](setting *T, otherwise T) T {
	if setting == nil {
		return otherwise
	}
	return *setting
}

// on fills in what a release makes of the turn.
func (t Turn) on(target release.Target, sdkCap string) outer.Turn {
	recovery := target.Recovery()
	if !recovery.ReadsCooldowns {
		t.RateLimitedProfileRotations, t.OverloadedProfileRotations, t.OverloadedBackoffMs, t.RunRetries = nil, nil, 0, Turn{}.RunRetries
	}
	turn := outer.Turn{
		Recovery: recovery, FromChat: !t.FromCLI, Several: len(t.AtMs) > 1, MaxRetries: t.MaxRetries,
		RateLimitRotations: valueOr(t.RateLimitedProfileRotations, 1), OverloadRotations: valueOr(t.OverloadedProfileRotations, 1),
		OverloadBackoffMs: wire.WholeMs(float64(t.OverloadedBackoffMs)),
	}
	if recovery.ReadsMaxRetryDelay() {
		turn.MaxRetryDelayMs = valueOr(t.MaxRetryDelayMs, recovery.Backoff.MaxRetryDelayMs)
	}
	limit, _ := target.ParseCap(sdkCap)
	providers, names := map[string]*outer.Provider{}, t.models()
	for _, model := range names {
		id, p := providerOf(model), t.provider(model)
		if providers[id] == nil {
			providers[id] = &outer.Provider{
				Profiles: p.Profiles, IsOrdered: p.IsOrdered, InlineKey: p.InlineKey, NeverCools: p.NeverCools, CallLimit: t.callLimit(len(p.Profiles)),
			}
		}
		m := &outer.Model{
			Name: safetext.ModelName(model), Provider: providers[id], Protocol: p.API.Protocol(), Wordings: provider.WordingsOf(target, id, p.API),
		}
		m.SDK, m.StallConfigured = layers.ModelCall(target.Traits, m.Protocol.Client, wire.Turn, limit), p.TimeoutSeconds > 0
		if m.Protocol.API == provider.ChatGPT && recovery.ChatGPTRetries > 0 {
			m.SDK = layers.SDK{OwnRetries: valueOr(t.MaxRetries, recovery.ChatGPTRetries), NoRetries: "not retried"}
		}
		m.Hangs = !m.StallConfigured && p.Host == provider.Local && m.Protocol.NoFirstEventLimit
		m.StallMs = wire.WholeMs(1000 * float64(t.stallSeconds(p, m.Hangs)))
		turn.Chain = append(turn.Chain, m)
	}
	for _, model := range t.Fallbacks {
		turn.Fallbacks = append(turn.Fallbacks, turn.Chain[slices.Index(names, model)])
	}
	return turn
}

// stallSeconds returns how long a model may be silent (resolveLlmIdleTimeoutMs).
func (t Turn) stallSeconds(p Provider, hangs bool) int64 {
	const hosted, selfHosted, usualDeadline = 120, 300, 48 * 3600
	switch {
	case hangs:
		return cmp.Or(t.DeadlineSeconds, usualDeadline)
	case p.Host != provider.Hosted:
		return cmp.Or(p.TimeoutSeconds, selfHosted)
	}
	return cmp.Or(p.TimeoutSeconds, hosted)
}

func (t Turn) callLimit(profiles int) int {
	r := t.RunRetries
	least, most := valueOr(r.Min, 32), valueOr(r.Max, 160)
	return max(1, least, min(most, valueOr(r.Base, 24)+valueOr(r.PerProfile, 8)*max(1, profiles)))
}
