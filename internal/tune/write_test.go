package tune_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/tune"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

func TestOnceWrittenAProposalMeetsItsGoalWithNoFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	written := 0
	for range 60 {
		version, block := pick("2026.7.1", "2026.9.1", "2026.9.6"), ""
		if version == "2026.7.1" {
			block = pick("", "retry: { attempts: 2, jitter: 0.3 },", "retry: { minDelayMs: 900, maxDelayMs: 100 },")
		}
		section := block + pick("", `streaming: { mode: "partial" },`) + pick("", "accounts: { a: {}, b: { "+block+" } }")
		text := `{ agents: { defaults: { model: { primary: "anthropic/a", fallbacks: ["openrouter/b"] } } },
			channels: { telegram: { ` + section + " }, discord: { " + block + " } } }"
		testkit.Lay(t, ".", map[string]string{"openclaw.json": text})
		c, err := config.Loader{}.LoadFile("openclaw.json")
		if err != nil {
			t.Fatal(err)
		}
		in := effective.Inputs{Release: version, Channel: sim.Channel(pick("telegram", "telegram", "discord", "anthropic"))}
		if in.Channel == sim.Telegram && strings.Contains(section, "accounts") {
			in.Account = pick("", "a", "b")
		}
		script := pick("ECONNREFUSED@20s", "503@30s", "429x12", "429@2m", "529x20")
		k, err := whatif.Resolve(c, in)
		if err != nil {
			t.Fatal(err)
		}
		tuning, err := tune.For(k, whatif.Goal{}, script)
		if err != nil || len(tuning.Changes) == 0 {
			continue
		}
		changes, err := effective.Changes(c, tuning.Proposed()...)
		after, _ := c.With(changes...)
		in.Operation = tuning.Operation
		if k, _ = whatif.Resolve(after, in); err != nil || !k.Survives(script) {
			t.Errorf("%s, %s on %s: %v is not in force: %v", text, script, version, changes, err)
		}
		written++
	}
	if written < 10 {
		t.Errorf("only %d cases had anything to write", written)
	}
}
