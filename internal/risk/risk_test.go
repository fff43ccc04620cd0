package risk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/risk"
)

var homes = []struct{ name, release, text string }{
	{"no fallback", "2026.9.6", `{ agents: { defaults: { model: "anthropic/a" } }, channels: { telegram: {} } }`},
	{"a late fallback", "2026.9.6", `{ channels: { telegram: { streaming: { mode: "partial" } }, discord: { enabled: false } },
		agents: { defaults: { model: { primary: "anthropic/a", fallbacks: ["openrouter/b"] } },
			entries: { main: { default: true }, twin: {}, solo: { model: { primary: "anthropic/a", fallbacks: ["anthropic/b"] } } } } }`},
	{"a retry block", "2026.7.1", `{ agents: { defaults: { model: { primary: "anthropic/a", fallbacks: ["openrouter/b"] } } },
		channels: { telegram: {}, discord: { accounts: { default: {}, work: { retry: { attempts: 12 } } } } } }`},
}

func load(tb testing.TB, text string) *config.Config {
	tb.Helper()
	c, err := config.Loader{}.Load(&syntax.File{Name: "openclaw.json", Text: text})
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func TestWeakPoints(t *testing.T) {
	var got strings.Builder
	for _, home := range homes {
		points, unseen := risk.Of(load(t, home.text), risk.Options{Inputs: effective.Inputs{Release: home.release}})
		fmt.Fprintf(&got, "# %s\nunseen: %q\n", home.name, unseen.Texts())
		for _, p := range points {
			fmt.Fprintf(&got, "%s %s %s %v\n  %s\n  %s\n  %s\n", p.Severity, p.Topic, p.Channel, p.Causes, p.Text, p.Repair, p.Command)
		}
	}
	testkit.Golden(t, testkit.Path("testdata", "golden", "formats", "risks.txt"), got.String())
}

func BenchmarkOf(b *testing.B) {
	for _, home := range homes {
		c := load(b, home.text)
		b.Run(home.name, func(b *testing.B) {
			for b.Loop() {
				risk.Of(c, risk.Options{Inputs: effective.Inputs{Release: home.release}})
			}
		})
	}
}
