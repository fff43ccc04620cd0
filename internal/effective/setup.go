// Package effective works out what is in force: it joins a config and a user's
// choices into a target, an account, a block and a scenario.
package effective

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/sim"
)

// Setup is inputs resolved against a config. It never changes: for another
// config or other inputs, call [Resolve] again.
type Setup struct {
	inputs   Inputs
	config   *config.Config
	target   release.Target
	scenario sim.Scenario
	notices  []Notice

	// These are for a chat channel.
	accountID, accountName string
	block                  config.Block
	streamingAt, webhookAt syntax.Span

	// These are for a model provider.
	agent   config.Agent
	chain   *Chain
	standIn bool // some provider is simulated by the API that it speaks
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
	if in.Streaming != "" && !slices.Contains(StreamingModes(), in.Streaming) {
		return nil, fmt.Errorf("there is no streaming mode %s: %s", safetext.Quoted(in.Streaming), suggest.Advice(in.Streaming, StreamingModes()))
	}
	s := Setup{inputs: in.clone(), config: c, target: target}
	s.scenario = sim.Scenario{Release: target.Version, Channel: in.Channel, Script: in.Script, Operation: in.OperationOrDefault()}
	if in.Channel.IsChat() {
		accounts := s.Accounts()
		s = s.forAccount(accounts, cmp.Or(strings.TrimSpace(in.Account), accounts.Default()))
		s.noteChat(accounts)
		return &s, nil
	}
	if err := s.resolveModel(); err != nil {
		return nil, err
	}
	s.noteModel()
	return &s, nil
}

func (s Setup) forAccount(accounts *config.Accounts, name string) Setup {
	s.accountID, s.block = config.NormalID(name), accounts.InForce(name)
	s.accountName, s.scenario.Policy = accounts.Shown(name), s.block.Written()
	for key, value := range s.inputs.Overrides {
		s.scenario.Policy = config.WithSetting(s.scenario.Policy, key, value)
	}
	if s.Channel() == sim.Telegram {
		seconds, _ := accounts.Get(name, config.TimeoutKey).AsNumber()
		s.scenario.TimeoutSeconds = 0
		if seconds >= 1 {
			s.scenario.TimeoutSeconds = int64(min(seconds, js.MaxSafeInteger))
		}
		s.scenario.TimeoutSeconds = cmp.Or(s.inputs.TimeoutSeconds, s.scenario.TimeoutSeconds)
		s.readDelivery(accounts, name)
		s.scenario.VerbatimDNS = accounts.Get(name, "network").Get("dnsResultOrder").AsString() == "verbatim"
	}
	return s
}

// On returns the same inputs resolved for another release.
func (s *Setup) On(name string) (*Setup, error) {
	in := s.inputs
	in.Release, in.ReleaseSource = name, release.FromFlag
	return Resolve(s.config, in)
}

// Story returns the same inputs resolved for the channel's whole story: reply or run.
func (s *Setup) Story() (*Setup, error) {
	if s.Channel().IsChat() && s.target.Queue() != nil {
		other := *s
		other.inputs.Operation, other.scenario.Operation = channel.Reply, channel.Reply
		return &other, nil
	}
	in := s.inputs
	in.Operation = s.Channel().Story()
	return Resolve(s.config, in)
}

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
	accounts := s.Accounts()
	for _, id := range accounts.IDs() {
		other := s.forAccount(accounts, id)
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

// AccountID returns the account in force, or "" for a model provider.
func (s *Setup) AccountID() string { return s.accountID }

// AccountName is [Setup.AccountID], safe to print.
func (s *Setup) AccountName() string { return s.accountName }

// Block returns the block in force, which is zero for a model provider.
func (s *Setup) Block() config.Block { return s.block }

// Accounts returns the accounts of the channel. It reads them anew at each call.
func (s *Setup) Accounts() *config.Accounts {
	return s.config.Accounts(channel.ID(s.Channel()), s.target.Traits)
}

// Draws returns the jitter for one run.
func (s *Setup) Draws() sim.Draws { return s.inputs.Draws() }

// IsTunable reports whether a retry block can govern the requests.
func (s *Setup) IsTunable() bool { return s.Channel().IsChat() && !s.target.Has(release.RefusesBlock) }

// Area is the part of OpenClaw that the setup is about.
func (s *Setup) Area() release.Area { return channel.ID(s.Channel()).Area(s.scenario.Operation) }

// Claim states the target, and how sure we are of this channel on it.
func (s *Setup) Claim() release.Claim { return s.ClaimOf(s.Area()) }

// ClaimOf is [Setup.Claim] for other areas.
func (s *Setup) ClaimOf(area release.Area) release.Claim {
	claim := s.target.Claim(area)
	if s.standIn && !s.target.IsDocumented() {
		claim.Evidence = release.Inferred
	}
	return claim
}
