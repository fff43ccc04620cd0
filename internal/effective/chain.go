package effective

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/sim"
)

// Chain is what a whole turn has to work with. Its names are safe to print.
type Chain struct {
	Agent string `json:"agent"`
	Entry string `json:"entry"`
	// Models has the primary first, and no repeats.
	Models []Model `json:"models"`
	// HasFallbacks is true even of a list that only repeats the primary, as it is for OpenClaw.
	HasFallbacks bool `json:"has_fallbacks"`
	// Settings are the numbers that govern the turn, of those that the release reads.
	Settings []TurnSetting `json:"settings"`
	// Deadline is agents.defaults.timeoutSeconds, if it is set.
	Deadline *Setting `json:"deadline,omitempty"`
}

// Model is one of a [Chain].
type Model struct {
	Name string `json:"name"`
	Origin
	Provider string `json:"provider"`
	// API is the recorded provider that stands in for this one.
	API sim.Channel `json:"api"`
	// Profiles are in the order of use.
	Profiles []Profile `json:"profiles,omitempty"`
	// Timeout is the provider's timeoutSeconds, if it is set.
	Timeout    *Setting `json:"timeout,omitempty"`
	SelfHosted bool     `json:"self_hosted,omitempty"`

	provider config.Provider
}

// Profile is an auth profile.
type Profile struct {
	ID string `json:"id"`
	Origin
}

// NamesModels reports whether the config gives the agent a chain.
func (s *Setup) NamesModels() bool { return len(s.config.Chain(s.agent).Models) > 0 }

// Chain returns the models and settings of the operation run, and nil for any other.
func (s *Setup) Chain() *Chain {
	if s.chain == nil {
		return nil
	}
	ch := *s.chain
	ch.Models, ch.Settings = slices.Clone(ch.Models), slices.Clone(ch.Settings)
	return &ch
}

// Turn returns the chain as the simulator takes it. It is zero unless the operation is run.
func (s *Setup) Turn() sim.Turn {
	if s.chain == nil {
		return sim.Turn{}
	}
	t := sim.Turn{Primary: s.chain.Models[0].Name, FromCLI: s.chain.Entry == settings.FromCLI, Providers: map[string]sim.Provider{}}
	for _, m := range slices.Backward(s.chain.Models) {
		p := sim.Provider{API: m.API, InlineKey: m.provider.InlineKey, NeverCools: m.provider.NeverCools}
		if m.Timeout != nil {
			p.TimeoutSeconds = int64(min(m.Timeout.Value, js.MaxSafeInteger))
		}
		for _, profile := range m.Profiles {
			p.Profiles = append(p.Profiles, profile.ID)
		}
		t.Providers[m.Provider] = p
	}
	for _, m := range s.chain.Models[1:] {
		t.Fallbacks = append(t.Fallbacks, m.Name)
	}
	if s.chain.HasFallbacks && len(t.Fallbacks) == 0 {
		t.Fallbacks = []string{t.Primary}
	}
	for _, setting := range s.chain.Settings {
		setting.applyTo(&t)
	}
	return t
}

// resolveModel settles the provider and, for a whole turn, the chain. A single
// call does not read the chain, so a fault there does not stop it.
func (s *Setup) resolveModel() error {
	agent, err := s.config.Agent(strings.TrimSpace(s.inputs.Agent))
	if err != nil {
		return err
	}
	s.agent = agent
	written := s.config.Chain(agent)
	models, hasFallbacks := s.fromProvider(written)
	provider, err := s.config.Provider(models[0])
	switch {
	case err != nil && models[0].At.File == nil:
		return unknownChannel(models[0].Provider, written)
	case err != nil:
		return err
	}
	api, _ := provider.API.Like()
	s.inputs.Channel, s.scenario.Channel = sim.Channel(provider.ID), sim.Channel(api)
	if isRecorded(provider.ID) && s.scenario.Operation != channel.Run {
		s.scenario.Channel = s.inputs.Channel
	}
	s.scenario.SDKCap = cmp.Or(s.inputs.Settings.Text(settings.SDKCap), s.config.SDKCap().Value)
	if chosen := s.inputs.Settings.List(settings.Fallbacks); chosen != nil {
		models, err = s.withFallbacks(models[0], chosen)
		if err != nil {
			return err
		}
		hasFallbacks = !isNone(chosen[0])
	}
	if s.scenario.Operation != channel.Run {
		s.noteProvider(provider)
		return nil
	}
	s.noteStart(written, models[0])
	return s.resolveChain(models, hasFallbacks)
}

// fromProvider returns the chain from the first model of the provider that was asked for.
func (s *Setup) fromProvider(written config.Chain) (models []config.Model, hasFallbacks bool) {
	provider := string(s.inputs.Channel)
	first := slices.IndexFunc(written.Models, func(m config.Model) bool { return provider == "" || m.Provider == provider })
	if first < 0 {
		return []config.Model{{Provider: cmp.Or(provider, string(channel.Anthropic)), ID: "default"}}, false
	}
	return written.Models[first:], written.HasFallbacks()
}

func unknownChannel(name string, written config.Chain) error {
	var names []string
	for _, id := range channel.All() {
		names = append(names, string(id))
	}
	for _, m := range written.Models {
		if shown := safetext.Model(m.Provider); !slices.Contains(names, shown) {
			names = append(names, shown)
		}
	}
	if meant, found := suggest.Closest(name, names); found {
		return fmt.Errorf("unknown channel %s: did you mean %s?", safetext.Quoted(name), meant)
	}
	return fmt.Errorf("unknown channel %s: %s, or another model provider that is built in or in models.providers", safetext.Quoted(name), suggest.Advice(name, names))
}

func isNone(fallback string) bool {
	return strings.EqualFold(strings.TrimSpace(fallback), settings.NoFallback)
}

func isRecorded(provider string) bool { return channel.ID(provider).Kind() == channel.Model }

func (s *Setup) withFallbacks(primary config.Model, chosen []string) ([]config.Model, error) {
	models := []config.Model{primary}
	if slices.ContainsFunc(chosen, isNone) {
		if len(chosen) > 1 {
			return nil, errors.New("the fallback none cannot go with others")
		}
		return models, nil
	}
	for _, name := range chosen {
		m, err := s.config.Model(s.agent, name)
		if err == nil {
			_, err = s.config.Provider(m)
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(models, func(earlier config.Model) bool { return earlier.Name() == m.Name() }) {
			s.note(UnusedOverride, safetext.Model(m.Name())+" is in the chain already, so it is not tried again")
			continue
		}
		models = append(models, m)
	}
	return models, nil
}

func (s *Setup) resolveChain(models []config.Model, hasFallbacks bool) error {
	s.chain = &Chain{Agent: safetext.Key(s.agent.ID), Entry: s.inputs.Settings.Text(settings.Entry), HasFallbacks: hasFallbacks}
	s.fallbacks = nil
	for i, named := range models {
		provider, err := s.config.Provider(named)
		if err != nil {
			return err
		}
		api, _ := provider.API.Like()
		m := Model{
			Name: safetext.Model(named.Name()), Origin: originOr(named.At, ByFlag), Provider: safetext.Model(provider.ID), API: sim.Channel(api),
			Profiles: s.profiles(provider), Timeout: settingOf(config.TimeoutKey, provider.TimeoutSeconds), SelfHosted: provider.SelfHosted, provider: provider,
		}
		if i == 0 {
			m.Origin = originOr(named.At, ByDefault)
		} else {
			s.fallbacks = append(s.fallbacks, named.Name())
		}
		if seconds := s.inputs.Settings.Number(settings.ProviderTimeout); seconds > 0 && named.Provider == models[0].Provider {
			m.Timeout = &Setting{Key: config.TimeoutKey, Value: seconds, Origin: Origin{Source: ByFlag}}
		}
		s.chain.Models = append(s.chain.Models, m)
		s.noteProvider(provider)
		s.noteKeys(named, provider)
	}
	return s.resolveTurnSettings()
}

func (s *Setup) profiles(p config.Provider) []Profile {
	count := len(p.Profiles)
	if s.inputs.Settings.Has(settings.AuthProfiles) && p.ID == string(s.inputs.Channel) {
		count = int(s.inputs.Settings.Number(settings.AuthProfiles))
	}
	var profiles []Profile
	for i := range count {
		if i < len(p.Profiles) {
			profiles = append(profiles, Profile{profileName(p.Profiles[i].ID), OriginAt(p.Profiles[i].At)})
		} else {
			profiles = append(profiles, Profile{safetext.Model(p.ID) + ":key" + strconv.Itoa(i+1), Origin{Source: ByFlag}})
		}
	}
	return profiles
}

// profileName hides each part of PROVIDER:NAME that could be a token.
func profileName(id string) string {
	provider, name, found := strings.Cut(id, ":")
	if !found {
		return safetext.Key(id)
	}
	return safetext.Key(provider) + ":" + safetext.Key(name)
}

func originOr(at syntax.Span, otherwise Source) Origin {
	if at.File == nil {
		return Origin{Source: otherwise}
	}
	return OriginAt(at)
}

func settingOf(key string, n config.Number) *Setting {
	if !n.IsSet() || n.Value < 1 {
		return nil
	}
	return &Setting{Key: key, Value: n.Value, Origin: OriginAt(n.At)}
}
