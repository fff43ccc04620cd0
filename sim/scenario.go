// Package sim replays a script of server answers through the engine in package
// retry, on a virtual clock, as the documented policy or a real OpenClaw release
// would. Equal inputs give equal results on every platform.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/suggest"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/server"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Channel is the service that requests go to.
type Channel = channel.ID

// The channels.
const (
	Telegram  = channel.Telegram
	Discord   = channel.Discord
	Slack     = channel.Slack
	WhatsApp  = channel.WhatsApp
	Anthropic = channel.Anthropic
	OpenAI    = channel.OpenAI
)

// Shape is the kind of reply that a bot gives: long, streamed, with a file, to a group.
type Shape = channel.Shape

// Channels lists every channel.
func Channels() []Channel { return channel.All() }

const (
	wholeReply = channel.Reply
	wholeTurn  = channel.Run
)

// Scenario is what to simulate. Every field has a default.
type Scenario struct {
	// Release is a version such as "2026.7.1", "latest" or "documented" (the default).
	Release string
	// Channel defaults to Telegram.
	Channel Channel
	// Operation is one of the channel's Operations, a flow such as "flow:media,message",
	// or "reply" on a chat channel, "run" on a model provider.
	Operation string
	// Script lists the server's answers, as in "429:retry_after=2 503x2 ok".
	// When it runs out, requests succeed.
	Script string
	// Policy, if zero, is the channel's default. It has no effect on a model
	// provider, nor on a release that refuses the retry block.
	Policy retry.Policy
	// SDKCap is the value of OPENCLAW_SDK_RETRY_MAX_WAIT_SECONDS.
	SDKCap string
	// TimeoutSeconds is channels.telegram.timeoutSeconds, or 0.
	TimeoutSeconds int64
	// VerbatimDNS says that channels.telegram.network.dnsResultOrder is "verbatim".
	VerbatimDNS bool
	// Streaming is the channel's streaming.mode, or "" for the release's default. Only a reply heeds it.
	Streaming string
	// BlockStreaming says that the text goes out in blocks, and with no preview.
	BlockStreaming bool
	// Shape is for a reply.
	Shape Shape
	// FromAnyRequest lets a reply's script begin at any of its requests. Bounds then cover each, a result is
	// that of the worst, and the time of its last request counts from the script's start to the last that could save it.
	FromAnyRequest bool
	// Webhook says that channels.telegram.webhookUrl is set, so that no poll prompts the queue.
	Webhook bool
}

// ErrNotKnown is in the error for "reply" or "run" on a target of which that is not known.
var ErrNotKnown = errors.New("not known")

// Simulator runs one scenario, any number of times and from any number of goroutines.
type Simulator struct {
	*clients
	script    string
	steps     []fault.Step
	endpoints []*server.Endpoint // one for each of a turn's models, or else one
	// starts has the numbers of requests that may go before the script, and skipsStarts says that some are left out.
	starts      []int
	skipsStarts bool
	// judged is the one of several turns that a result is about.
	judged int
}

// New checks a scenario and prepares it. A fault in the script is a [*ScriptError].
func New(s Scenario) (*Simulator, error) { return prepare(s, Turn{}) }

func prepare(scenario Scenario, turn Turn) (_ *Simulator, err error) {
	on := cmp.Or(scenario.Channel, Telegram)
	if !slices.Contains(Channels(), on) {
		return nil, fmt.Errorf("unknown channel %q: %s", on, suggest.Advice(string(on), channel.Names()))
	}
	scenario.Channel, scenario.Operation = on, cmp.Or(scenario.Operation, on.DefaultOperation())
	if scenario.Operation == wholeTurn && turn.Models == nil {
		turn.Models = []Model{{Name: string(on) + "/default", Access: provider.Access{API: provider.APIOf(on)}}}
	}
	s := &Simulator{clients: &clients{scenario: scenario, turn: turn}, judged: max(0, len(turn.AtMs)-1)}
	if s.target, err = release.Parse(cmp.Or(scenario.Release, release.Documented), release.FromFlag); err != nil {
		return nil, err
	}
	if s.operations, err = parseOperations(on, scenario.Operation); err != nil {
		return nil, err
	}
	if err := s.checkKnown(); err != nil {
		return nil, err
	}
	if err := s.assemble(); err != nil {
		return nil, err
	}
	if scenario.FromAnyRequest && s.reply != nil {
		if err := s.findStarts(); err != nil {
			return nil, err
		}
	}
	return s.WithScript(scenario.Script)
}

func (s *Simulator) checkKnown() error {
	switch on, operation := s.scenario.Channel, s.scenario.Operation; {
	case operation != wholeReply && operation != wholeTurn:
		return nil
	case s.target.IsDocumented():
		return fmt.Errorf("a whole %s is %w from OpenClaw's documentation: name a release", operation, ErrNotKnown)
	case operation == wholeReply && s.target.Queue() == nil:
		return fmt.Errorf("what becomes of a reply after its first send is %w on %s", ErrNotKnown, s.target.Name())
	case operation == wholeReply && !on.KnowsReplies(s.target):
		return fmt.Errorf("what becomes of a reply on %s is %w on %s", on.Title(), ErrNotKnown, s.target.Name())
	case operation == wholeReply:
		return s.scenario.Shape.Check()
	case s.target.Recovery() == nil:
		return fmt.Errorf("the rest of a turn after its first call is %w on %s", ErrNotKnown, s.target.Name())
	}
	return checkLimits(s.turn)
}

// WithScript returns a simulator for the same scenario with another script. A fault in it is a [*ScriptError].
func (s *Simulator) WithScript(text string) (_ *Simulator, err error) {
	other := *s
	if other.steps, err = s.parseScript(text); err != nil {
		return nil, err
	}
	other.script, other.endpoints = text, nil
	for _, check := range s.whole.Checks {
		other.endpoints = append(other.endpoints, server.NewEndpoint(s.service, other.steps, check))
	}
	return &other, nil
}

// WithPolicy returns a simulator for the same scenario under another policy.
// It costs far less than [New].
func (s *Simulator) WithPolicy(p retry.Policy) *Simulator {
	other := *s
	other.clients = new(*s.clients)
	other.scenario.Policy = p
	_ = other.assemble() // no policy makes it fail
	return &other
}

// Policy returns the settings that the attempt loop really uses. In a run, that is the loop which retries a model.
func (s *Simulator) Policy() retry.Policy { return s.whole.Policy }

func parseOperations(on channel.ID, text string) ([]wire.Step, error) {
	switch {
	case text == on.WholeOperation():
		return nil, nil
	case text == wholeReply:
		return nil, fmt.Errorf("a reply goes to a chat channel; on %s, use the operation run", on)
	case text == wholeTurn:
		return nil, fmt.Errorf("a run is a model's whole turn, on anthropic or openai; on %s, use the operation reply", on)
	}
	if on.DefaultOperation() == wholeReply {
		return nil, fmt.Errorf("on %s only the operation reply is simulated", on.Title())
	}
	names, choices, also := []string{text}, append(on.Operations(), on.WholeOperation()), ""
	if on.IsChat() {
		also = " (or a flow, as in flow:media,message)"
		if steps, isFlow := strings.CutPrefix(text, channel.FlowPrefix); isFlow {
			names, choices, also = strings.Split(steps, ","), on.Operations(), ""
		}
	}
	operations := make([]wire.Step, len(names))
	for i, name := range names {
		name = strings.TrimSpace(name)
		if !slices.Contains(on.Operations(), name) {
			return nil, fmt.Errorf("%s has no operation %q: %s%s", on, name, suggest.Advice(name, choices), also)
		}
		operations[i] = wire.Step{Operation: wire.Operation(name), From: i, To: i + 1}
		if name == channel.Media && channel.IsFlow(text) {
			operations[i].To = i // it has no caption, as its text follows
		}
	}
	return wire.Numbered(operations...), nil
}
