package expect_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/expect"
	"github.com/retrylint/retrylint/internal/json5/syntax"
)

func verdict(t *testing.T, test string) expect.Verdict {
	t.Helper()
	t.Chdir(t.TempDir())
	testkit.Lay(t, ".", map[string]string{
		"many.json":  `{ channels: { discord: { retry: { attempts: 1000 } } } }`,
		"chain.json": `{ agents: { defaults: { model: { primary: "anthropic/claude-sonnet-4-5", fallbacks: ["openai/gpt-4.1"] } } } }`,
	})
	suite, err := expect.LoadSuite(&syntax.File{Text: fmt.Sprintf(`{ version: 1, tests: [{ name: "t", %s }] }`, test)}, "")
	if err != nil || len(suite.Slips) > 0 {
		t.Fatal(err, suite.Slips)
	}
	v, err := suite.Tests[0].Check()
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestEachExpectationHoldsAtItsLimitAndBreaksPastIt(t *testing.T) {
	const (
		run    = `openclaw: "2026.9.6", config: "chain.json", operation: "run", `
		rerun  = `openclaw: "2026.7.1", channel: "openai", operation: "run", script: "500x3", `
		reply  = `openclaw: "2026.9.6", operation: "reply", `
		parked = `openclaw: "2026.7.1", channel: "discord", operation: "reply", script: "ENOTFOUND@1m", `
	)
	for test, want := range map[string][]string{
		`channel: "discord", script: "503 429:retry_after=45", expect: { maxRequests: 2, noDuplicates: true, noEarlyRetry: true }`: {
			"at most 2 requests", "no duplicates", "no early retry",
		},
		`script: "429 429", expect: { maxRequests: 3, noDuplicates: true, noEarlyRetry: true, within: 1320 }`: nil,
		`script: "429 429", expect: { within: 1319 }`:                                                         {"an end within 1.319 s"},
		`script: "400", expect: { within: 0, outcome: "failed" }`:                                             nil,
		`script: "429", expect: { within: 0, outcome: "failed" }`: {
			"outcome failed", "an end within 0 ms",
		},
		`script: "503@1200ms", expect: { outcome: "delivered" }`: {"outcome delivered"},

		parked + `expect: { outcome: "parked" }`:    nil,
		parked + `expect: { outcome: "delivered" }`: {"outcome delivered"},
		parked + `expect: { outcome: "failed" }`:    {"outcome failed"},
		// By convention this takes 10 s; at another phase of the queue's timer it takes longer.
		reply + `script: "ECONNREFUSEDx3", expect: { within: "11s" }`: {"an end within 11 s"},
		reply + `script: "ECONNREFUSEDx3", expect: { within: "12s" }`: nil,

		// Only a chat runs the turn again.
		rerun + `entry: "chat", expect: { outcome: "delivered" }`: nil,
		rerun + `entry: "cli", expect: { outcome: "delivered" }`:  {"outcome delivered"},

		run + `script: "401", expect: { answeredBy: "OpenAI/gpt-4.1" }`:                      nil,
		run + `script: "529", expect: { answeredBy: "openai/gpt-4.1" }`:                      {"an answer from openai/gpt-4.1"},
		run + `script: "401x2", expect: { answeredBy: "openai/gpt-4.1" }`:                    {"an answer from openai/gpt-4.1"},
		run + `script: "529:on=anthropic@88s", expect: { answeredBy: "openai/gpt-4.1" }`:     {"an answer from openai/gpt-4.1"},
		run + `script: "529:on=anthropic@90001ms", expect: { answeredBy: "openai/gpt-4.1" }`: nil,
	} {
		v := verdict(t, test)
		if !slices.Equal(v.Broken, want) || v.Passed != (want == nil) || (v.Timeline == nil) != v.Passed {
			t.Errorf("%s:\ngot %q, passed %v, with a timeline %v; want %q", test, v.Broken, v.Passed, v.Timeline != nil, want)
		}
	}
}

func TestTheBoundsBreakAnExpectationEvenIfNoRunIsFoundToShowIt(t *testing.T) {
	const test = `config: "many.json", channel: "discord", script: "503x900 504@115s", expect: { within: %d }`
	latestMs := verdict(t, fmt.Sprintf(test, 1)).Bounds.LatestMs
	if v := verdict(t, fmt.Sprintf(test, latestMs-1)); v.Passed || v.Timeline != nil || v.Bounds.Sampled {
		t.Errorf("got passed %v, a timeline %v, and %+v", v.Passed, v.Timeline != nil, v.Bounds)
	}
}

// Reading a pipe or a device could block for ever.
func TestAConfigMustBeARegularFile(t *testing.T) {
	text := `{ version: 1, config: ".", tests: [{ name: "t", script: "503", expect: { maxRequests: 1 } }] }`
	suite, err := expect.LoadSuite(&syntax.File{Text: text}, "")
	if err != nil || len(suite.Slips) != 1 || suite.Slips[0].Text != ". is not a regular file" {
		t.Errorf("got %+v, %v", suite.Slips, err)
	}
}

func TestTheWholeReplyIsMentionedOnlyWhereItEndsOtherwise(t *testing.T) {
	for test, want := range map[string]bool{
		`openclaw: "2026.9.6", script: "ECONNREFUSED@30s"`:                     true,
		`openclaw: "2026.9.6", script: "502"`:                                  false,
		`openclaw: "2026.9.6", script: "429"`:                                  false,
		`openclaw: "2026.9.6", script: "ECONNREFUSED@30s", operation: "media"`: false,
		`script: "ECONNREFUSED@30s"`:                                           false,
	} {
		if v := verdict(t, test+`, expect: { maxRequests: 9 }`); (v.Then != nil) != want {
			t.Errorf("%s: got %+v", test, v.Then)
		}
	}
}
