// Package effective works out what is in force: it joins a config and a user's
// choices into a target, an account, a block and a scenario.
package effective

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// Setup is inputs resolved against a config. It never changes: for another
// config or other inputs, call [Resolve] again.
type Setup struct {
	inputs   Inputs
	config   *config.Config
	target   release.Target
	scenario sim.Scenario
	notices  item.List

	// These are for a chat channel.
	accounts                         *config.Accounts
	account                          safetext.Name
	block                            config.Block
	streamingAt, blocksAt, webhookAt syntax.Span

	// These are for a model provider.
	agent  config.Agent
	models models.Resolver
	chain  *Chain
	links  []link // one for each of the chain's models
	// written has the numbers that the agent's files set.
	written map[*settings.Setting]config.Number
}

// Resolve works out what is in force. It is the simulator that checks the operation and the script.
//
// With no channel, a model's operation goes to the provider of the agent's
// primary, and any other to Telegram. A script or a choice that only a whole reply or turn heeds implies that operation.
func Resolve(c *config.Config, in Inputs) (*Setup, error) {
	in.Channel = sim.Channel(strings.ToLower(strings.TrimSpace(string(in.Channel))))
	if in.Operation == "" {
		in.Operation = in.impliedOperation()
	}
	target, err := in.targetIn(c)
	if err != nil {
		return nil, err
	}
	if in.Channel == "" && in.Operation != channel.Run && !slices.Contains(channel.Anthropic.Operations(), in.Operation) {
		in.Channel = sim.Telegram
	}
	s := Setup{inputs: in.clone(), config: c, target: target}
	s.scenario = sim.Scenario{Release: target.Version, Channel: in.Channel, Script: in.Script}
	s.scenario.Operation = cmp.Or(in.Operation, in.Channel.DefaultOperation())
	if in.Channel.IsChat() {
		s.accounts = c.Accounts(in.Channel, target.Traits)
		s = s.forAccount(cmp.Or(strings.TrimSpace(in.Account), s.accounts.Default()))
		s.noteChat()
		return &s, nil
	}
	if err := s.resolveModel(); err != nil {
		return nil, err
	}
	s.noteModel()
	return &s, nil
}

func (s Setup) forAccount(name string) Setup {
	s.account = safetext.NameShownAs(config.NormalID(name), s.accounts.Shown(name))
	s.readAccount()
	return s
}

// readAccount fills in the scenario from the account's settings and the chosen ones.
func (s *Setup) readAccount() {
	accounts, name, chosen := s.accounts, s.account.Real(), s.inputs.Settings
	s.block = accounts.InForce(name)
	s.scenario.Policy = s.block.Written()
	for _, setting := range settings.Block {
		if chosen.Has(setting) {
			s.scenario.Policy = config.WithSetting(s.scenario.Policy, setting.Name(), chosen.Number(setting))
		}
	}
	if settings.TelegramTimeout.On(s.Channel()) {
		seconds, _ := accounts.Get(name, config.TimeoutKey).AsNumber()
		s.scenario.TimeoutSeconds = 0
		if seconds = cmp.Or(chosen.Number(settings.TelegramTimeout), seconds); seconds >= 1 {
			s.scenario.TimeoutSeconds = int64(min(seconds, js.MaxSafeInteger))
		}
	}
	s.readDelivery(accounts, name)
	s.scenario.VerbatimDNS = accounts.Get(name, "network").Get("dnsResultOrder").AsString() == "verbatim"
}

// On returns the same inputs resolved for another release.
func (s *Setup) On(name string) (*Setup, error) {
	in := s.inputs
	in.Release, in.ReleaseSource = name, release.FromFlag
	return Resolve(s.config, in)
}

// As returns the setup for another operation of its channel.
func (s *Setup) As(operation string) (*Setup, error) {
	other := *s
	other.inputs.Operation, other.scenario.Operation, other.notices, other.chain = operation, operation, nil, nil
	if target, _ := other.inputs.targetIn(s.config); target.Version != s.target.Version { // another release stands in
		return Resolve(s.config, other.inputs)
	}
	if s.Channel().IsChat() {
		other.noteChat()
		return &other, nil
	}
	err := other.resolveModel()
	other.noteModel()
	return &other, err
}

// With returns the setup with these settings chosen too. It reads no file again, and keeps the notices of s.
func (s *Setup) With(values settings.Values) (*Setup, error) {
	other := *s
	other.inputs.Settings, other.notices = s.inputs.Settings.And(values), slices.Clip(s.notices)
	if s.Channel().IsChat() {
		other.readAccount()
		return &other, nil
	}
	return &other, other.resolveModel()
}

// ImpliesWhole reports whether the script or the choices would ask for a whole reply or turn, if they named no operation.
func (s *Setup) ImpliesWhole() bool { return s.inputs.impliedOperation() != "" }

// WithScript returns what [Resolve] would for another script, without reading the config again.
func (s *Setup) WithScript(script string) *Setup {
	other := *s
	other.inputs.Script, other.scenario.Script = script, script
	return &other
}

// EachAccount returns a setup for the account that was asked for, or else for
// every account of a chat channel. All have the notices of s.
func (s *Setup) EachAccount() []*Setup {
	if s.inputs.Account != "" || !s.Channel().IsChat() {
		return []*Setup{s}
	}
	var each []*Setup
	for _, id := range s.accounts.IDs() {
		other := s.forAccount(id)
		other.inputs.Account = id
		each = append(each, &other)
	}
	return each
}

// Inputs returns a copy of the user's choices, with the channel filled in.
func (s *Setup) Inputs() Inputs { return s.inputs.clone() }

// Config returns the config that the inputs were resolved against.
func (s *Setup) Config() *config.Config { return s.config }

// Target returns the OpenClaw to predict.
func (s *Setup) Target() release.Target { return s.target }

// Scenario returns what to simulate. Its policy is the block with the overrides, before any clamping.
func (s *Setup) Scenario() sim.Scenario { return s.scenario }

// Channel returns where the requests go. For a provider that was not recorded, it is the one that stands in.
func (s *Setup) Channel() sim.Channel { return s.scenario.Channel }

// Name returns the chat channel or the provider, safe to print.
func (s *Setup) Name() string { return safetext.Model(string(s.inputs.Channel)) }

// Account returns the account in force, which is zero for a model provider.
func (s *Setup) Account() safetext.Name { return s.account }

// Agent returns the agent whose whole turn this is, and zero for any other operation.
func (s *Setup) Agent() safetext.Name {
	if s.chain == nil {
		return safetext.Name{}
	}
	return safetext.KeyName(s.agent.ID)
}

// Block returns the block in force, which is zero for a model provider.
func (s *Setup) Block() config.Block { return s.block }

// Accounts returns the accounts of a chat channel.
func (s *Setup) Accounts() *config.Accounts { return s.accounts }

// Draws returns the jitter for one run.
func (s *Setup) Draws() sim.Draws { return s.inputs.Draws() }

// IsTunable reports whether a retry block can govern the requests.
func (s *Setup) IsTunable() bool {
	return s.Channel().HasBlock() && !s.target.Has(release.RefusesBlock)
}

// Area is the part of OpenClaw that the setup is about.
func (s *Setup) Area() release.Area { return s.Channel().Area(s.scenario.Operation) | s.replyArea() }
