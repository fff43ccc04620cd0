package channel_test

import (
	"testing"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/retry"
)

func TestOnlyAChatChannelHasAPolicy(t *testing.T) {
	for id, minDelayMs := range map[channel.ID]float64{channel.Telegram: 400, channel.Discord: 500, channel.OpenAI: 0, "slack": 0} {
		got := id.DefaultPolicy()
		if got.MinDelayMs != minDelayMs || id.HasBlock() == (got == retry.Policy{}) {
			t.Errorf("%s: got %+v", id, got)
		}
	}
}
