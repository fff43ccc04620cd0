package lint_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/stainless"
)

func repair(t *testing.T, c *config.Config, version string, unsafe bool) lint.Repair {
	t.Helper()
	on := testkit.Target(t, version)
	r, err := lint.ApplyFixes(c, unsafe, func(c *config.Config) []lint.Finding { return lint.Check(c, on, lint.Options{}) })
	if err != nil {
		t.Fatalf("%v:\n%s", err, c.Files[0].Text)
	}
	return r
}

// Each NAME.json5 has its results beside it.
func TestFixGoldens(t *testing.T) {
	inputs, _ := filepath.Glob(testkit.Path("testdata", "fixes", "*.json5"))
	if len(inputs) == 0 {
		t.Fatal("no inputs")
	}
	for _, path := range inputs {
		c := parse(t, testkit.Read(t, path))
		var results strings.Builder
		results.WriteString("=== --fix\n" + repair(t, c, "2026.7.1", false).After.Files[0].Text)
		results.WriteString("=== --fix --unsafe-fixes\n" + repair(t, c, "2026.7.1", true).After.Files[0].Text)
		results.WriteString("=== --fix --unsafe-fixes --openclaw latest\n" + repair(t, c, "latest", true).After.Files[0].Text)
		testkit.Golden(t, strings.TrimSuffix(path, ".json5")+".fixed", results.String())
	}
}

func policies(c *config.Config, on release.Target) (all []retry.Policy) {
	for _, chat := range channel.WithBlock() {
		accounts := c.Accounts(chat, on.Traits)
		for _, id := range accounts.IDs() {
			all = append(all, on.Clamp(accounts.InForce(id).Written()))
		}
	}
	return all
}

func comments(c *config.Config) (all []string) {
	for _, comment := range c.Files[0].Comments {
		if !strings.Contains(comment.Text(), safetext.RemovalNote) {
			all = append(all, comment.Text())
		}
	}
	return all
}

// numbers returns every number in a file as written, quoted or not, and hidden by a duplicate or not.
func numbers(n *syntax.Node) []float64 {
	if value, err := strconv.ParseFloat(strings.Trim(n.Text(), `"'`), 64); err == nil {
		return []float64{value}
	}
	var all []float64
	for _, m := range n.Members() {
		all = append(all, numbers(m.Value)...)
	}
	return all
}

// droppedNumber returns a number that is no default and that a fix has lost. It
// may have become a count of attempts, or a share.
func droppedNumber(before, after *config.Config) string {
	left := append(numbers(after.Files[0].Root), 3, 400, 500, 30000, 0.1)
	for _, n := range numbers(before.Files[0].Root) {
		if !math.IsNaN(n) && !slices.Contains(left, n) && !slices.Contains(left, n+1) && !slices.Contains(left, n/100) {
			return fmt.Sprint(n)
		}
	}
	return ""
}

// holdsPromises checks what --fix promises for any config.
func holdsPromises(t *testing.T, c *config.Config) {
	t.Helper()
	before, on := c.Files[0].Text, testkit.Target(t, "2026.7.1")
	for _, mode := range []struct {
		version string
		unsafe  bool
	}{{"2026.7.1", false}, {"2026.7.1", true}, {"latest", false}, {"latest", true}} {
		after := repair(t, c, mode.version, mode.unsafe).After
		fixed, problem := after.Files[0].Text, ""
		switch {
		case c.Root == nil:
		case repair(t, after, mode.version, mode.unsafe).Fixed > 0:
			problem = "a second run changes it"
		case !slices.Equal(comments(c), comments(after)):
			problem = "the comments changed"
		case json.Valid([]byte(before)) && !json.Valid([]byte(fixed)):
			problem = "it is no longer strict JSON"
		case !strings.Contains(strings.ReplaceAll(before, "\r\n", ""), "\n") && strings.Contains(strings.ReplaceAll(fixed, "\r\n", ""), "\n"):
			problem = "a bare LF came in"
		case mode.version == on.Version && !mode.unsafe && len(lint.Errors(c, on, lint.Options{})) == 0 &&
			!slices.Equal(policies(c, on), policies(after, on)):
			problem = "a safe fix changed the policy"
		case !mode.unsafe && droppedNumber(c, after) != "":
			problem = "a safe fix dropped " + droppedNumber(c, after)
		case mode.version == "latest" && mode.unsafe && len(after.Blocks()) > 0:
			problem = "a retired block is left"
		}
		if problem != "" {
			t.Fatalf("%+v: %s\nbefore:\n%s\nafter:\n%s", mode, problem, before, fixed)
		}
	}
}

func TestFixesOnRecordedConfigs(t *testing.T) {
	for _, tc := range configCases(t) {
		holdsPromises(t, tc.load(t))
	}
}

func TestFixesOnRandomLayouts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		holdsPromises(t, parse(t, randomConfig(r)))
	}
}

func randomConfig(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	strict, newline := r.IntN(3) == 0, pick("\n", "\r\n")
	gap := func() string {
		if strict || r.IntN(6) > 0 {
			return pick("", " ", newline+"  ")
		}
		return pick(" /* a, b */ ", " // c, } d"+newline, "/**/")
	}
	member := func(key, value string) string {
		quote := `"`
		if !strict {
			quote = pick("", "'", `"`)
		}
		return gap() + quote + key + quote + gap() + ":" + gap() + value + gap()
	}
	object := func(most int, next func() string) string {
		members := make([]string, r.IntN(most+1))
		for i := range members {
			members[i] = next()
		}
		if len(members) > 0 && !strict && r.IntN(2) == 0 {
			members = append(members, gap())
		}
		return "{" + strings.Join(members, ",") + gap() + "}"
	}
	setting := func(keys ...string) string {
		return member(pick(keys...), pick("3", "3", "400", "30000", "0.1", "5", "0", "10", strconv.Itoa(11+2*r.IntN(400)), `"4"`, `"2s"`, "null"))
	}
	block := func() string {
		return member(pick("retry", "retry", "retry", "Retry"), object(3, func() string {
			return setting("attempts", "attempts", "minDelayMs", "maxDelayMs", "jitter", "maxRetries", "delayMs", "factor")
		}))
	}
	own := func() string {
		return pick(block(), block(), setting("attempts", "jitter", "retries"), member("name", `"x"`))
	}
	channel := object(3, func() string {
		return pick(own(), member("accounts", object(2, func() string { return member(pick("a", "b"), object(2, own)) })))
	})
	return "{" + member("channels", "{"+member("telegram", channel)+"}") + "}"
}

func TestNoFixDeletesASettingThatStrayedIntoABlock(t *testing.T) {
	const text = `{ channels: { telegram: { retry: { attempts: 5, botToken: "x", allowFrom: [1] } } } }`
	for _, version := range []string{"2026.7.1", "latest"} {
		if r := repair(t, parse(t, text), version, true); r.Fixed > 0 {
			t.Errorf("%s: got %s", version, r.After.Files[0].Text)
		}
	}
}

func TestSafeFixesDoNotGuessOrReachTooFar(t *testing.T) {
	const shared, telegram = `{ $include: "part" }`, "{ channels: { telegram: "
	for _, files := range []map[string]string{
		{"openclaw.json": telegram + "{ retry: { maxDelay: 120, minDelay: '2', jitterPercent: 1 } } } }"},
		{"openclaw.json": telegram + "{ retry: { attempts: 9, attempts: 3 } } } }"},
		{"openclaw.json": telegram + "{ retry: { $include: 'part', attempts: 3 } } } }", "part": "{ attempts: 8 }"},
		{"openclaw.json": telegram + "{ retry: { attemptMs: 50, mixDelayMs: 900 } } } }"},
		{"openclaw.json": telegram + "{ retry: { attempt: 5000 } } } }"},
		{"openclaw.json": telegram + "{ retry: { maxDelayMs: '30.000', minDelayMs: '1.000 ms' } } } }"},
		{"openclaw.json": telegram + "{ retry: { maxDelayMs: 30.000ms } } } }"},
		{"openclaw.json": telegram + "{ retry: { minDelayMs: '500m' } } } }"},
		{"openclaw.json": telegram + "{ retry: { maxDelayS: 7200 } } } }"},
		{"openclaw.json": telegram + "{ retry: { attempts: 6 }, accounts: { a: { maxDelayMs: 20000 } } } } }"},
		{"openclaw.json": telegram + "{ retry: { $include: 'part', attempts: null } } } }", "part": "{ attempts: 8 }"},
		{"openclaw.json": telegram + "{ $include: 'part', retry: { attempts: 3 } } } }", "part": "{ retry: { attempts: 8 } }"},
		{"openclaw.json": telegram + shared + ", discord: { retry: " + shared + " } } }", "part": "{ jitter: 0.3 }"},
		{"openclaw.json": telegram + "{ retry: " + shared + " } }, cron: { retry: " + shared + " } }", "part": "{ maxAttempts: 6 }"},
	} {
		if r := repair(t, configCase{Files: files, Env: map[string]string{}}.load(t), "2026.7.1", false); r.Fixed > 0 {
			t.Errorf("%v: got %+v", files, r.Changes)
		}
	}
}

func TestASharedFileIsFixedWhenEveryUseAgrees(t *testing.T) {
	files := map[string]string{
		"openclaw.json": `{ channels: { telegram: { $include: "a" }, discord: { $include: "a" } } }`, "a": `{ retry: { $include: "b" } }`,
		"b": "{ maxAttempts: 6 }",
	}
	r := repair(t, configCase{Files: files, Env: map[string]string{}}.load(t), "2026.7.1", false)
	if len(r.Changes) != 1 || r.Changes[0].Text != "{ attempts: 6 }" {
		t.Errorf("got %+v", r.Changes)
	}
}

func TestSafeFixes(t *testing.T) {
	block := func(settings string) string { return "{ channels: { telegram: { retry: { " + settings + " } } } }" }
	for _, tc := range []struct{ on, before, after string }{
		{"2026.7.1", block("maxDelayMs: '2 mins', minDelayMs: '0.250s'"), block("maxDelayMs: 120000, minDelayMs: 250")},
		{"2026.7.1", block("maxDelayMs: 5mins, jitter: '1.000'"), block("maxDelayMs: 300000, jitter: 1")},
		{"2026.7.1", block("jitter: 5"), block("jitter: 0.05")},
		{"2026.7.1", block("jitter: 50"), block("jitter: 0.5")},
		{"2026.7.1", block("jitter: 4"), block("jitter: 4")},
		{"2026.7.1", block("jitter: 51"), block("jitter: 51")},
		{"latest", block("attempts: 9, attempts: 3"), block("attempts: 9, attempts: 3")},
		{"latest", block("attempts: 3, attempts: 3"), "{ channels: { telegram: { } } }"},
		{"latest", `{ "env": { "CAP": 10 } }`, `{ "env": { "vars": { "CAP": "10" } } }`},
		{"latest", `{ env: { CAP: "10", vars: { A: "b" } } }`, `{ env: { vars: { A: "b", CAP: "10" } } }`},
		{"latest", "{ env: {\n  CAP: '10', // why\n  vars: {\n    A: 'b',\n  },\n} }",
			"{ env: {\n  vars: {\n    A: 'b',\n    CAP: '10', // why\n  },\n} }"},
		{"latest", `{ env: { CAP: "10", vars: { CAP: "20" } } }`, `{ env: { CAP: "10", vars: { CAP: "20" } } }`},
	} {
		spelt := func(text string) string { return strings.ReplaceAll(text, "CAP", stainless.CapVariable) }
		if got := repair(t, parse(t, spelt(tc.before)), tc.on, false).After.Files[0].Text; got != spelt(tc.after) {
			t.Errorf("%s:\ngot  %s\nwant %s", tc.before, got, tc.after)
		}
	}
}

func TestAFixThatBreaksTheFileIsRefused(t *testing.T) {
	breaks := func(c *config.Config) []lint.Finding {
		if c.Root == nil {
			return nil
		}
		return []lint.Finding{{Fix: &lint.Fix{Edits: []edit.Edit{edit.Replace(c.Root.Span, "{")}}}}
	}
	if r, err := lint.ApplyFixes(parse(t, "{}"), false, breaks); err == nil || len(r.Changes) > 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}
