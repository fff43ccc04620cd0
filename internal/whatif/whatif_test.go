package whatif_test

import (
	"fmt"
	"testing"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

func resolve(t *testing.T, in effective.Inputs) *whatif.Case {
	t.Helper()
	k, err := whatif.Resolve(config.Loader{}.Defaults(), in)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func TestTheOutageSurvivedIsTheLongest(t *testing.T) {
	for _, version := range []string{"documented", "2026.5.2", "2026.7.1", "2026.9.6"} {
		for _, channel := range []sim.Channel{sim.Telegram, sim.Discord, sim.Anthropic, sim.OpenAI} {
			in := effective.Inputs{Release: version, Channel: channel, Settings: settings.Of(settings.Attempts, "8")}
			for _, c := range singles(t, in) {
				fails := func(ms int64) bool {
					in.Operation, in.Script = c.Operation, fmt.Sprintf("%s@%dms", c.Fault, ms)
					b, err := resolve(t, in).Simulator.Bounds()
					return err != nil || b.CanFail
				}
				// A bare 429 gains a hint as an outage, which makes it another fault.
				if c.Fault != "429" && (c.SurvivesMs > 0 && fails(c.SurvivesMs) || !fails(c.SurvivesMs+c.SurvivesMs/100+1)) {
					t.Errorf("%s, %s: %+v", version, channel, c)
				}
			}
		}
	}
}

func TestTheCommandHasEveryChoice(t *testing.T) {
	turn := effective.Inputs{Channel: "OpenRouter", Operation: "run", Agent: "main"}.With(settings.Entry, settings.FromCLI).
		With(settings.Fallbacks, "openai/a", "anthropic/b").With(settings.AuthProfiles, "0").With(settings.MaxRetryDelay, "0")
	reply := effective.Inputs{Operation: "reply"}.With(settings.Streaming, "off").With(settings.TelegramTimeout, "9")
	for want, in := range map[string]effective.Inputs{
		"--channel openrouter --operation run --agent main --entry cli --fallback openai/a --fallback anthropic/b " +
			"--auth-profiles 0 --max-retry-delay 0 ok": turn,
		"--operation reply --streaming off --timeout-seconds 9 ok": reply,
		"--operation message --streaming off ok":                   effective.Inputs{Operation: "message"}.With(settings.Streaming, "off"),
	} {
		in.Release, in.Seed = "2026.9.6", effective.DefaultSeed
		if got := resolve(t, in).Command(); got != "retrylint simulate --no-config --openclaw 2026.9.6 "+want {
			t.Error(got)
		}
	}
}
