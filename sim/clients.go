package sim

import (
	"context"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/channels"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/layers"
	"github.com/retrylint/retrylint/sim/internal/outer"
	"github.com/retrylint/retrylint/sim/internal/server"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// clients is all that plays a scenario, whatever its script.
type clients struct {
	scenario   Scenario
	turn       Turn
	target     release.Target
	operations []wire.Step // none for a whole reply or turn

	service server.Service
	chat    channels.Adapter   // nil for a model provider
	reply   *outer.Reply       // nil for any other operation
	chain   []*outer.Candidate // for a whole turn
	client  wire.Client        // for any other
	whole   wire.Whole
	watches clock.Watches
}

// assemble builds them from the scenario: package retry as it is for the documented policy, or wrapped in a release's layers.
func (c *clients) assemble() (err error) {
	c.watches, c.service = clock.Watches{}, server.Models
	if c.chat = channels.Of(c.scenario.Channel, c.chatSettings()); c.chat != nil {
		c.service = c.chat.Service()
	}
	limit, _ := c.target.ParseCap(c.scenario.SDKCap)
	switch {
	case c.scenario.Operation == wholeTurn:
		c.chain, c.whole = c.turn.Plan(c.target, limit, &c.watches)
		return nil
	case c.scenario.Operation == wholeReply:
		if c.reply, err = c.chat.Reply(&c.watches); err != nil {
			return err
		}
		c.client, c.whole = c.reply.Client, c.reply.Whole(&c.watches)
	case c.chat != nil:
		c.client = c.chat.Sender(&c.watches)
	default:
		c.client = layers.ModelCall(c.target, c.scenario.Channel, c.operations[0].Operation, limit).Client()
	}
	if c.reply == nil {
		c.whole = wire.Whole{Policy: c.client.Policy, Play: func(ctx context.Context, w wire.Stage) error { return c.client.Start(w)(ctx) }}
	}
	c.whole.Checks = []wire.Check{c.client.Check}
	return nil
}

func (c *clients) chatSettings() channels.Settings {
	s := c.scenario
	if s.Operation != wholeReply {
		s.Shape = Shape{}
	}
	policy := s.Channel.DefaultPolicy()
	if s.Policy != (retry.Policy{}) && !c.target.Has(release.RefusesBlock) {
		policy = c.target.Clamp(s.Policy)
	}
	return channels.Settings{
		Target: c.target, Policy: policy, TimeoutSeconds: s.TimeoutSeconds, VerbatimDNS: s.VerbatimDNS,
		Webhook: s.Webhook, Streaming: s.Streaming, Blocks: s.BlockStreaming, Shape: s.Shape,
	}
}
