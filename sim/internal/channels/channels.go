// Package channels has an adapter for each chat channel: how a release sends there, and what
// becomes of a reply. A new channel is one file here, and one row in internal/openclaw/channel.
package channels

import (
	"errors"
	"slices"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/server"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// Adapter is one chat channel, on one release and with one account's settings.
type Adapter interface {
	// Service is the way in which the channel's server answers.
	Service() server.Service
	// Sender returns the client of single operations and flows.
	Sender(watches *clock.Watches) wire.Client
	// Reply returns the way that a bot's reply takes, or an error for a shape that it cannot have.
	Reply(watches *clock.Watches) (*outer.Reply, error)
	// Refuses says why the channel cannot give an answer, or is "".
	Refuses(a fault.Answer) string
	// Misreads says how to write a hint that the channel would not see, or is "".
	Misreads(a fault.Answer, typed string) string
	// Caveats names what was not simulated, where it bears on a run.
	Caveats(r Run) []string
}

var adapters = map[channel.ID]func(base) Adapter{
	channel.Telegram: func(b base) Adapter { return &telegramAdapter{base: b} },
	channel.Discord:  func(b base) Adapter { return &discordAdapter{b} },
	channel.Slack:    func(b base) Adapter { return &slackAdapter{b} },
	channel.WhatsApp: func(b base) Adapter { return &whatsAppAdapter{b} },
}

// Of returns a chat channel's adapter, or nil for a model provider.
func Of(id channel.ID, s Settings) Adapter {
	if !id.IsChat() {
		return nil
	}
	return adapters[id](base{s.Target.Traits, s, id})
}

// Settings are what an adapter is told of a scenario. Each heeds those that its channel has.
type Settings struct {
	Target release.Target
	// Policy is the one in force.
	Policy         retry.Policy
	TimeoutSeconds int64
	VerbatimDNS    bool
	Webhook        bool
	Streaming      string
	// Blocks says that block streaming is on.
	Blocks bool
	Shape  channel.Shape
}

// Run is what an adapter is told of a run that is over.
type Run struct {
	// Operations is nil for a whole reply.
	Operations []wire.Operation
	Script     []fault.Step
	Delivered  bool
	Sends      int
}

func (r Run) isReply() bool { return r.Operations == nil }

func (r Run) meets(test func(fault.Step) bool) bool { return slices.ContainsFunc(r.Script, test) }

// base is what every adapter embeds. Its methods suit a channel that has nothing of its own to say.
type base struct {
	release.Traits
	Settings
	id channel.ID
}

func (*base) Service() server.Service { return server.Discord }

func (*base) Refuses(a fault.Answer) string {
	if a.Kind == fault.ParseError {
		return "only Telegram answers parse-error; use 400"
	}
	return ""
}

func (b *base) Caveats(Run) []string { return []string{b.id.Evidence()} }

// reply returns one with no preview and no queue, on a channel whose messages hold so many characters.
func (b *base) reply(client wire.Client, characters int, methods map[wire.Operation]string) *outer.Reply {
	text := outer.NewText(b.Shape, characters)
	return &outer.Reply{Text: text, Steps: text.Steps(), Client: client, Methods: methods}
}

// answerIn returns the answer that an error stands for. For a layer's own error, that is an empty one.
func answerIn(err error) *wire.Reply {
	if f, answered := errors.AsType[wire.Failure](err); answered {
		return f.Reply
	}
	return noAnswer
}

var noAnswer = &wire.Reply{}

// notes is a list of caveats.
type notes []string

func (n *notes) add(applies bool, text string) {
	if applies {
		*n = append(*n, text)
	}
}
