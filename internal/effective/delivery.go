package effective

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

// StreamingOffCost is the other side of any advice to turn streaming off.
const StreamingOffCost = "but a reply then shows only once it is written, " +
	"and one 502 or reset loses it where a preview would have got through"

// Delivery is how a reply is streamed, and what else shapes it besides the block.
type Delivery struct {
	Streaming     string `json:"streaming"`
	StreamingFrom Origin `json:"streaming_from"`
	// Blocks is where block streaming is turned on, if it is. There is then no preview.
	Blocks *Origin `json:"block_streaming,omitempty"`
	// Webhook is where webhookUrl is set, if it is.
	Webhook *Origin `json:"webhook,omitempty"`
}

// Delivery is nil on a release whose replies are not known, and on a channel that shows no text early unless it is told to.
func (s *Setup) Delivery() *Delivery {
	queue := s.target.Queue()
	if queue == nil || !settings.Streaming.On(s.Channel()) || s.scenario.Streaming == "" && !s.Channel().StreamsByDefault() {
		return nil
	}
	d := Delivery{Streaming: s.scenario.Streaming, StreamingFrom: originOr(s.streamingAt, ByFlag)}
	if d.Streaming == "" {
		d.Streaming, d.StreamingFrom.Source = queue.Streaming, ByDefault
	}
	if s.scenario.BlockStreaming && d.Streaming != settings.StreamingOff {
		d.Blocks = new(OriginAt(s.blocksAt))
	}
	if s.scenario.Webhook {
		d.Webhook = new(originOr(s.webhookAt, ByFlag))
	}
	return &d
}

// Previews reports whether a reply's text first goes out as a preview, or in blocks, which ignore the retry block and the queue.
func (s *Setup) Previews() bool {
	d := s.Delivery()
	return d != nil && s.target.Queue().Previews(d.Streaming)
}

func (s *Setup) readDelivery(accounts *config.Accounts, name string) {
	s.scenario.Streaming, s.streamingAt = s.inputs.Settings.Text(settings.Streaming), syntax.Span{}
	if s.scenario.Streaming == "" {
		s.scenario.Streaming, s.streamingAt = s.writtenStreaming(accounts, name)
	}
	s.readBlocks(accounts, name)
	s.scenario.Shape = s.inputs.chosenShape()
	if !settings.Updates.On(s.Channel()) {
		return
	}
	url := accounts.Get(name, "webhookUrl")
	s.scenario.Webhook = strings.TrimSpace(url.AsString()) != ""
	if s.scenario.Webhook {
		s.webhookAt = url.Span
	}
	if chosen := s.inputs.Settings; chosen.Has(settings.Updates) {
		s.scenario.Webhook, s.webhookAt = chosen.Text(settings.Updates) == settings.Webhook, syntax.Span{}
	}
}

// writtenStreaming also reads the older spellings. An account's streaming replaces the channel's whole.
func (s *Setup) writtenStreaming(accounts *config.Accounts, name string) (mode string, at syntax.Span) {
	streaming := accounts.Get(name, "streaming")
	for _, n := range []*syntax.Node{streaming.Get("mode"), streaming, accounts.Get(name, "streamMode")} {
		mode := strings.ToLower(strings.TrimSpace(s.config.Substitute(n.AsString())))
		if slices.Contains(settings.Streaming.Kind.Choices, mode) {
			return mode, n.Span
		}
	}
	switch {
	case streaming.IsTrue():
		return release.PartialStreaming, streaming.Span
	case streaming.Kind() == syntax.Bool:
		return settings.StreamingOff, streaming.Span
	}
	return "", syntax.Span{}
}

// readBlocks works out whether block streaming is on, as OpenClaw's resolveChannelStreamingBlockEnabled does.
func (s *Setup) readBlocks(accounts *config.Accounts, name string) {
	written := accounts.Get(name, "streaming").Get("block", "enabled")
	if written.Kind() != syntax.Bool {
		written = accounts.Get(name, "blockStreaming")
	}
	s.scenario.BlockStreaming = written.IsTrue()
	if queue := s.target.Queue(); written.Kind() != syntax.Bool && queue != nil && (s.scenario.Streaming == "" || !queue.ModeBeatsBlocks) {
		written = s.config.Root.Get("agents", "defaults", "blockStreamingDefault")
		s.scenario.BlockStreaming = written.AsString() == "on"
	}
	if s.scenario.BlockStreaming {
		s.blocksAt = written.Span
	}
}

// chosenShape returns the kind of reply that the inputs ask about.
func (in Inputs) chosenShape() sim.Shape {
	chosen := in.Settings
	return sim.Shape{
		Chunks: int(chosen.Number(settings.Chunks)), StreamsMs: int64(chosen.Number(settings.StreamsFor)),
		Media: chosen.Text(settings.WithMedia) == "true", Group: chosen.Text(settings.Group) == "true",
	}
}

// NamesShape reports whether the inputs say what kind of reply they ask about.
func (in Inputs) NamesShape() bool { return slices.ContainsFunc(settings.Shape, in.Settings.Has) }

// FromAnyRequest returns the setup in which a reply's script may begin at any of its requests, as a real outage does.
func (s *Setup) FromAnyRequest() *Setup {
	other := *s
	other.scenario.FromAnyRequest = true
	return &other
}

// replyArea returns the recordings that a reply needs besides those of a short text.
func (s *Setup) replyArea() release.Area {
	c, d := s.scenario, s.Delivery()
	hasBlocks := d != nil && d.Blocks != nil
	switch {
	case c.Operation != channel.Reply:
	case c.Shape.Media && !c.Channel.HasBlock():
		return release.Unrecorded
	// The recorder stands in for the part of OpenClaw that cuts blocks, and real gateways were asked only about a short text.
	case hasBlocks && (!c.Shape.IsShort() || !c.Channel.StreamsByDefault() || !s.Previews()):
		return release.Unrecorded
	case hasBlocks || !c.Shape.IsShort() || !c.Channel.StreamsByDefault() && s.Previews():
		return c.Channel.ShapesArea()
	}
	return 0
}

// IsOn reports whether a config has a channel's section, and does not switch it off.
func IsOn(section *syntax.Node) bool {
	enabled := section.Get("enabled")
	return section != nil && (enabled == nil || enabled.IsTrue())
}

// OtherChannels lists the chat channels that a config turns on, and that have no simulation. The names are safe to print.
func OtherChannels(c *config.Config) (names []string) {
	for _, m := range c.Root.Get("channels").Members() {
		isChannel := m.Value.Kind() == syntax.Object && keys.IsChannelID(m.Key)
		if isChannel && !channel.ID(m.Key).IsChat() && IsOn(m.Value) {
			names = append(names, safetext.Key(m.Key))
		}
	}
	return names
}
