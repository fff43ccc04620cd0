package effective

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/sim"
)

// Delivery is what shapes a Telegram reply, besides the block.
type Delivery struct {
	Streaming     string `json:"streaming"`
	StreamingFrom Origin `json:"streaming_from"`
	// Webhook is where webhookUrl is set, if it is.
	Webhook *Origin `json:"webhook,omitempty"`
}

// Delivery is nil unless the channel is Telegram, on a release whose replies are known.
func (s *Setup) Delivery() *Delivery {
	queue := s.target.Queue()
	if s.Channel() != sim.Telegram || queue == nil {
		return nil
	}
	d := Delivery{Streaming: s.scenario.Streaming, StreamingFrom: originOr(s.streamingAt, ByFlag)}
	if d.Streaming == "" {
		d.Streaming, d.StreamingFrom.Source = queue.Streaming, ByDefault
	}
	if s.scenario.Webhook {
		d.Webhook = new(originOr(s.webhookAt, ByFlag))
	}
	return &d
}

func (s *Setup) readDelivery(accounts *config.Accounts, name string) {
	s.scenario.Streaming, s.streamingAt = s.inputs.Settings.Text(settings.Streaming), syntax.Span{}
	if s.scenario.Streaming == "" {
		s.scenario.Streaming, s.streamingAt = s.writtenStreaming(accounts, name)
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
