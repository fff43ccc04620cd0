package whatif_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/whatif"
)

func BenchmarkSurvey(b *testing.B) {
	var accounts strings.Builder
	for attempts := 2; attempts <= 101; attempts++ {
		fmt.Fprintf(&accounts, "a%d: { retry: { attempts: %[1]d } },", attempts)
	}
	for _, bc := range []struct{ name, release, text string }{
		{"three models", "2026.9.6", `{ agents: { defaults: { model: { primary: "anthropic/a", fallbacks: ["anthropic/b", "openai/c"] } } } }`},
		{"100 telegram accounts", "2026.7.1", "{ channels: { telegram: { accounts: {" + accounts.String() + "} } } }"},
		{"100 discord accounts", "2026.7.1", "{ channels: { discord: { accounts: {" + accounts.String() + "} } } }"},
	} {
		c, err := config.Loader{}.Load(&syntax.File{Text: bc.text})
		if err != nil {
			b.Fatal(err)
		}
		b.Run(bc.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := whatif.TakeSurvey(c, effective.Inputs{Release: bc.release}, false); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
