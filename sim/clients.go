package sim

import (
	"context"
	"net/http"
	"time"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/stainless"
	"github.com/retrylint/retrylint/sim/internal/channels"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/layers"
	"github.com/retrylint/retrylint/sim/internal/server"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// assemble builds all that plays the scenario, and the stopwatches that it needs.
func (s *Simulator) assemble() (err error) {
	s.watches, s.chat = clock.Watches{}, channels.Of(s.scenario.Channel, s.chatSettings())
	if s.scenario.Operation == wholeTurn {
		turn := s.turn.on(s.target, s.scenario.SDKCap)
		s.chain, s.whole = turn.Chain, turn.Whole(&s.watches)
		return nil
	}
	if s.scenario.Operation == wholeReply {
		if s.reply, err = s.chat.Reply(&s.watches); err != nil {
			return err
		}
		s.client, s.whole = s.reply.Client, s.reply.Whole(&s.watches)
	} else {
		client := s.newClient()
		s.client = client
		s.whole = wire.Whole{Policy: client.Policy, Play: func(ctx context.Context, w wire.Stage) error { return client.Start(w)(ctx) }}
	}
	s.whole.Checks = map[wire.Reader]wire.Check{{}: s.client.Check}
	return nil
}

// newClient picks what runs: package retry as it is for the documented policy,
// or wrapped in a release's layers.
func (s *Simulator) newClient() wire.Client {
	if s.chat != nil {
		return s.chat.Sender(&s.watches)
	}
	limit, _ := s.target.ParseCap(s.scenario.SDKCap)
	if s.target.IsDocumented() {
		return documentedModelCall(limit)
	}
	return layers.ModelCall(s.target.Traits, s.scenario.Channel, s.operations[0].Operation, limit).Client()
}

func (s *Simulator) service() server.Service {
	if s.chat != nil {
		return s.chat.Service()
	}
	return server.Models
}

func (s *Simulator) chatSettings() channels.Settings {
	c := s.scenario
	if c.Operation != wholeReply {
		c.Shape = Shape{}
	}
	return channels.Settings{
		Target: s.target, Policy: s.channelPolicy(), TimeoutSeconds: c.TimeoutSeconds, VerbatimDNS: c.VerbatimDNS,
		Webhook: c.Webhook, Streaming: c.Streaming, Blocks: c.BlockStreaming, Shape: c.Shape,
	}
}

func (s *Simulator) channelPolicy() retry.Policy {
	if s.scenario.Policy == (retry.Policy{}) || s.target.Has(release.RefusesBlock) {
		return s.scenario.Channel.DefaultPolicy()
	}
	return s.target.Clamp(s.scenario.Policy)
}

func documentedModelCall(limit stainless.Cap) wire.Client {
	return layers.SDK{Guard: func(resp *http.Response, now time.Time) string {
		if limit.Apply(resp, now) {
			return layers.AboveCap(limit)
		}
		return ""
	}}.Client()
}
