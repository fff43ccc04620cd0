// Package channels has an adapter for each chat channel: how a release sends there, and what
// becomes of a reply. A new channel is one file here, and one row in internal/openclaw/channel.
package channels

import (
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

var adapters = map[channel.ID]func(Settings) Adapter{
	channel.Telegram: newTelegram,
	channel.Discord:  newDiscord,
	channel.Slack:    func(s Settings) Adapter { return slackAdapter{s} },
	channel.WhatsApp: func(s Settings) Adapter { return whatsAppAdapter{s} },
}

// Of returns a chat channel's adapter, or nil for a model provider.
func Of(id channel.ID, s Settings) Adapter {
	if !id.IsChat() {
		return nil
	}
	return adapters[id](s)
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

// plainReply is the reply of a channel that has no previews and one method, before it is given any queue.
func plainReply(client wire.Client, text outer.Text, method string) *outer.Reply {
	return &outer.Reply{
		Text: text, Steps: text.Steps(), Client: client, Methods: map[wire.Operation]string{wire.Message: method, wire.Media: method},
		Start: func(w wire.World) outer.Bot { return outer.Bot{Send: client.Start(w)} },
	}
}

// notes is a list of caveats.
type notes []string

func (n *notes) add(applies bool, text string) {
	if applies {
		*n = append(*n, text)
	}
}

// refusesParseError is the Refuses of any channel but Telegram.
func refusesParseError(a fault.Answer) string {
	if a.Kind == fault.ParseError {
		return "only Telegram answers parse-error; use 400"
	}
	return ""
}
