package effective

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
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
	// Notes say when another model or key may be the one that is asked.
	Notes []string `json:"notes,omitempty"`

	turn sim.Turn
}

// Model is one of a [Chain].
type Model struct {
	Name string `json:"name"`
	Origin
	Provider string `json:"provider"`
	// Protocol is the API that it speaks, and API the provider whose client calls it alike.
	Protocol provider.API `json:"protocol"`
	API      sim.Channel  `json:"api"`
	// Profiles are in the order of use.
	Profiles []Profile `json:"profiles,omitempty"`
	// Timeout is the provider's timeoutSeconds, if it is set.
	Timeout    *Setting `json:"timeout,omitempty"`
	SelfHosted bool     `json:"self_hosted,omitempty"`
}

// Profile is an auth profile.
type Profile struct {
	ID safetext.Name `json:"id"`
	// Mode is "api_key", "token" or "oauth", if the config says.
	Mode string `json:"mode,omitempty"`
	Origin
}

// link is a model of the chain as the config has it. Its names are not safe to print.
type link struct {
	models.Model
	provider models.Provider
	runtime  models.Runtime
}

// Chain returns the models and settings of the operation run, and nil for any other.
func (s *Setup) Chain() *Chain {
	if s.chain == nil {
		return nil
	}
	ch := *s.chain
	ch.Models, ch.Settings, ch.Notes, ch.turn = slices.Clone(ch.Models), slices.Clone(ch.Settings), s.otherChoices(), sim.Turn{}
	return &ch
}

// Turn returns the chain as the simulator takes it. It is zero unless the operation is run.
func (s *Setup) Turn() sim.Turn {
	if s.chain == nil {
		return sim.Turn{}
	}
	return s.chain.turn
}

// Fallbacks returns the real names of a whole turn's fallbacks, which are not safe to print.
func (s *Setup) Fallbacks() (names []string) {
	for _, l := range s.links[min(1, len(s.links)):] {
		names = append(names, l.Name())
	}
	return names
}

// ShownModel returns how results name one of a whole turn's models, and "" if the chain does not have it.
func (s *Setup) ShownModel(name string) string {
	if i := slices.IndexFunc(s.links, func(l link) bool { return strings.EqualFold(l.Name(), name) }); i >= 0 {
		return s.chain.Models[i].Name
	}
	return ""
}

// Runtime returns the program that calls a whole turn's primary, with a name that is safe to print.
func (s *Setup) Runtime() models.Runtime {
	if s.chain == nil {
		return models.Runtime{}
	}
	return s.links[0].runtime
}

// resolveModel settles the provider and, for a whole turn, the chain. A single
// call does not read the chain, so a fault there does not stop it.
func (s *Setup) resolveModel() (err error) {
	if s.agent, err = s.config.Agent(strings.TrimSpace(s.inputs.Agent)); err != nil {
		return err
	}
	s.models = models.For(s.config, s.target)
	written := s.models.Chain(s.agent)
	chain := s.fromProvider(written)
	primary := chain.Models[0]
	p, err := s.models.Provider(primary)
	switch {
	case err != nil && primary.At.File == nil && keys.Latest().HasChannel(primary.Provider):
		return fmt.Errorf("replies on %s are not simulated: only those on Telegram, Discord, Slack and WhatsApp are", primary.Provider)
	case err != nil && primary.At.File == nil:
		return unknownChannel(primary.Provider, written)
	case err != nil:
		return err
	}
	s.links = nil
	s.inputs.Channel, s.scenario.Channel = sim.Channel(p.ID), p.API.Protocol().Client
	if s.inputs.Channel.Kind() == channel.Model && s.scenario.Operation != channel.Run { // its single calls were recorded
		s.scenario.Channel = s.inputs.Channel
	}
	s.scenario.SDKCap = cmp.Or(s.inputs.Settings.Text(settings.SDKCap), s.config.SDKCap().Value)
	if chosen := s.inputs.Settings.List(settings.Fallbacks); chosen != nil {
		if chain, err = s.withFallbacks(primary, chosen); err != nil {
			return err
		}
	}
	if s.scenario.Operation != channel.Run {
		return nil
	}
	s.noteStart(written, primary)
	return s.resolveChain(chain)
}

// fromProvider returns the chain from the first model of the provider that was asked for.
func (s *Setup) fromProvider(chain models.Chain) models.Chain {
	asked := string(s.inputs.Channel)
	if asked == "" && s.config.Name() == "" {
		asked = s.scriptedProvider()
	}
	switch first := slices.IndexFunc(chain.Models, func(m models.Model) bool { return asked == "" || m.Provider == asked }); {
	case first < 0:
		return models.ChainOf(models.Model{Provider: asked, ID: "default"})
	case first > 0: // it is listed again, as OpenClaw still acts as if there were a fallback
		return models.ChainOf(append(slices.Clip(chain.Models[first:]), chain.Models[first])...)
	}
	return chain
}

// scriptedProvider returns the first provider that the script's on= names, and that is no fallback's, or "".
func (s *Setup) scriptedProvider() string {
	steps, _ := fault.Parse(s.inputs.Script) // the simulator reports a bad script
	for _, step := range steps {
		isFallback := func(name string) bool { return strings.HasPrefix(strings.ToLower(name), step.On+"/") }
		_, isBuiltIn := provider.CatalogOf(s.target).API(step.On, "")
		if isBuiltIn && !slices.ContainsFunc(s.inputs.Settings.List(settings.Fallbacks), isFallback) {
			return step.On
		}
	}
	return ""
}

func unknownChannel(name string, written models.Chain) error {
	names := channel.Names()
	for _, m := range written.Models {
		if shown := safetext.Model(m.Provider); !slices.Contains(names, shown) {
			names = append(names, shown)
		}
	}
	if meant, found := suggest.Closest(name, names); found {
		return fmt.Errorf("unknown channel %s: did you mean %s?", safetext.Quoted(name), meant)
	}
	return fmt.Errorf("unknown channel %s: %s, or another model provider that is built in or in models.providers",
		safetext.Quoted(name), suggest.Advice(name, names))
}

func (s *Setup) withFallbacks(primary models.Model, chosen []string) (models.Chain, error) {
	chain := models.ChainOf(primary)
	for _, name := range chosen {
		if strings.EqualFold(strings.TrimSpace(name), settings.NoFallback) {
			if len(chosen) > 1 {
				return chain, errors.New("the fallback none cannot go with others")
			}
			continue
		}
		m, err := s.models.Model(s.agent, name)
		if err == nil {
			_, err = s.models.Provider(m)
		}
		if err != nil {
			return chain, err
		}
		if !chain.Add(m) {
			s.note(UnusedOverride, safetext.Model(m.Name())+" is in the chain already, so it is not tried again")
		}
	}
	return chain, nil
}

func (s *Setup) resolveChain(chain models.Chain) error {
	chosen := s.inputs.Settings
	s.chain = &Chain{Agent: safetext.Key(s.agent.ID), Entry: chosen.Text(settings.Entry), HasFallbacks: len(chain.Written) > 1}
	turn, played := &s.chain.turn, map[string]sim.Model{}
	for _, named := range chain.Models {
		p, err := s.models.Provider(named)
		if err != nil {
			return err
		}
		m := s.describeModel(named, p)
		s.chain.Models, s.links = append(s.chain.Models, m), append(s.links, link{named, p, s.models.Runtime(s.agent, named)})
		played[named.Name()] = m.played(named.Name(), p.Access)
	}
	for _, named := range chain.Written {
		turn.Models = append(turn.Models, played[named.Name()])
	}
	turn.FromCLI, turn.AtMs = s.chain.Entry == settings.FromCLI, chosen.Times(settings.TurnsAt)
	if s.Runtime().IsCertain() {
		turn.Runtime = s.Runtime().Name
	}
	return s.resolveTurnSettings()
}

// describeModel returns the chain's next model, with what the flags suppose of the primary's provider.
func (s *Setup) describeModel(named models.Model, p models.Provider) Model {
	protocol, chosen, isPrimarys := p.API.Protocol(), s.inputs.Settings, p.ID == string(s.inputs.Channel)
	m := Model{
		Name: safetext.Model(named.Name()), Origin: originOr(named.At, ByFlag), Provider: safetext.Model(p.ID),
		Protocol: protocol.API, API: protocol.Client, SelfHosted: p.Host != provider.Hosted,
	}
	if len(s.links) == 0 {
		m.Origin = originOr(named.At, ByDefault)
	}
	if seconds := chosen.Number(settings.ProviderTimeout); seconds > 0 && isPrimarys {
		m.Timeout = &Setting{Key: config.TimeoutKey, Value: seconds, Origin: Origin{Source: ByFlag}}
	} else if seconds, _ := p.Timeout.AsNumber(); seconds >= 1 {
		m.Timeout = &Setting{Key: config.TimeoutKey, Value: seconds, Origin: OriginAt(p.Timeout.Span)}
	}
	count := len(p.Profiles)
	if chosen.Has(settings.AuthProfiles) && isPrimarys {
		count = int(chosen.Number(settings.AuthProfiles))
	}
	for i := range count {
		if i < len(p.Profiles) {
			m.Profiles = append(m.Profiles, Profile{profileName(p.Profiles[i].ID), p.Profiles[i].Mode, OriginAt(p.Profiles[i].At)})
		} else {
			m.Profiles = append(m.Profiles, Profile{ID: profileName(p.ID + ":key" + strconv.Itoa(i+1)), Origin: Origin{Source: ByFlag}})
		}
	}
	return m
}

// played returns the model as the simulator takes it.
func (m Model) played(name string, access provider.Access) sim.Model {
	played := sim.Model{Name: name, Access: access}
	played.API = m.Protocol
	if m.Timeout != nil {
		played.TimeoutSeconds = int64(min(m.Timeout.Value, js.MaxSafeInteger))
	}
	for _, profile := range m.Profiles {
		played.Profiles = append(played.Profiles, sim.Profile{ID: profile.ID, Mode: profile.Mode})
	}
	return played
}

// profileName hides each part of PROVIDER:NAME that could be a token.
func profileName(id string) safetext.Name {
	provider, name, found := strings.Cut(id, ":")
	if !found {
		return safetext.KeyName(id)
	}
	return safetext.NameShownAs(id, safetext.Key(provider)+":"+safetext.Key(name))
}

func originOr(at syntax.Span, otherwise Source) Origin {
	if at.File == nil {
		return Origin{Source: otherwise}
	}
	return OriginAt(at)
}
