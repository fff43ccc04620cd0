package lint_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/retry/stainless"
	"github.com/retrylint/retrylint/sim"
)

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	c, err := config.Loader{}.Load(&syntax.File{Name: "openclaw.json", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEachRuleFindsItsExample(t *testing.T) {
	for _, r := range lint.Rules() {
		c, err := r.LoadExample()
		if err != nil {
			t.Fatal(err)
		}
		on, _ := r.ExampleTarget(c)
		findings := lint.Check(c, on, lint.Options{})
		if !slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.Rule() == r.Name && f.Severity == r.Severity && f.Repair != "" }) {
			t.Errorf("%s: got %+v", r.Name, findings)
		}
	}
}

func TestWhichRulesFire(t *testing.T) {
	const every = "documented 2026.5.2 2026.6.35 2026.7.1"
	for _, tc := range []struct{ channels, on, want string }{
		{"telegram: { retry: { attempts: 5, jitter: 0.2 } }, discord: { retry: { attempts: 5, jitter: 0.2 } }", every, ""},
		{"telegram: { dmPolicy: 1, dmPolicy: 2 }, slack: {}, slack: {}", every, ""},
		{"telegram: { retry: { attempts: 4 } }, telegram: {}", every, "warning duplicate-key"},
		{"telegram: { retry: { maxDelayMs: 5000 } }", "2026.5.2 2026.6.35", "warning hint-cut-short"},
		{"telegram: { retry: { maxDelayMs: 5000 } }", "documented 2026.7.1", ""},
		{"discord: { retry: { maxDelayMs: 5000 } }", every, ""},
		{"telegram: { retry: { minDelayMs: 0 } }", "documented 2026.5.2", "warning no-wait"},
		{"telegram: { retry: { minDelayMs: 0 } }", "2026.7.1", ""},
		{"telegram: { retry: { maxDelayMs: 300 } }", every, "warning min-above-max"},
		{"telegram: { retry: { maxDelayMs: 2147483647 } }", "2026.7.1", "warning timer-limit"},
		{"telegram: { retry: { maxDelayMs: 2147483647 } }", "2026.5.2 2026.5.28", ""},
		{"discord: { retry: { attempts: 9007199254740991, minDelayMs: 100, maxDelayMs: 100 } }", every, "warning slow-send"},
		{"telegram: { retry: { attempts: 9 } }", every, ""},
		{"telegram: { retry: { attempts: 5, minDelayMs: 30000 } }", every, "warning slow-send"},
		{"telegram: { retry: { attempts: 5, minDelayMs: 29999, maxDelayMs: 29999 } }", "documented", ""},
		{"telegram: { retry: { attempts: 11 } }", every, "warning slow-send"},
		{`telegram: { accounts: { "My Bot": { retry: { attempts: 4 } } } }`, "2026.5.2", "warning unread-block"},
		{`telegram: { accounts: { "My Bot": { retry: { attempts: 4 } } } }`, "2026.7.1", ""},
		{"telegram: { retry: { attempts: 5 }, accounts: { a: { retry: { attempts: 3 } } } }", every, ""},
		{"telegram: { retry: { attempts: 5 }, accounts: { a: { retry: {} } } }", every, "warning account-drops-tuning"},
		{"matrix: { accounts: { a: { retry: {} } } }", every, "warning unread-block"},
		{"zulip: { retry: {} }, lime: { retry: {} }", every, "warning unknown-channel, warning unknown-channel"},
		{"telgrm: { retry: {} }", every, "error unknown-channel"},
		{"Line: { retry: {} }, slakc: { retry: {} }", every, "error unknown-channel, error unknown-channel"},
		{"telegram: { retry: { attempts: 0, x: 1 } }", "2026.7.2-beta.4 2026.8.1 latest", "error retired-block"},
		{"discord: { retry: { attempts: 1 } } // retrylint-disable-line single-attempt -- on purpose\n", every, ""},
		{"/* retrylint-disable-next-line no-wait, single-attempt */\ndiscord: { retry: { attempts: 1 } }", every, ""},
		{"// retrylint-disable-next-line single-attempt\n\ndiscord: { retry: { attempts: 1 } }", every, "warning single-attempt"},
		{"discord: { retry: { attempts: 1 } },\n\n// retrylint-disable single-attempt\n", every, ""},
		{"// retrylint-disable syntax\n// retrylint-disable\n", every, "warning bad-directive, warning bad-directive"},
	} {
		for version := range strings.FieldsSeq(tc.on) {
			var got []string
			for _, f := range lint.Check(parse(t, "{ channels: { "+tc.channels+" } }"), testkit.Target(t, version),
				lint.Options{RetryOnly: true, Disabled: []string{"upgrade-removes-block", "replies-skip-block"}}) {
				got = append(got, string(f.Severity)+" "+f.Rule())
			}
			if strings.Join(got, ", ") != tc.want {
				t.Errorf("%s on %s: got %q, want %q", tc.channels, version, got, tc.want)
			}
		}
	}
}

func TestSyntaxHints(t *testing.T) {
	for text, want := range map[string]string{
		"\xff\xfe{\x00}\x00": "UTF-16", "{\x00}\x00": "UTF-16", "": "holds no config", "{% if x %}{}": "template", "{a: <%= x %>}": "template",
		"channels:\n  telegram: {}": "not YAML", `"channels": {}`: "not YAML", "```json\n{}": "Markdown", "{\n<<<<<<< HEAD": "merge",
		"{a: “x”}": "typographic", "{aMs: 30_000}": "separators", "{aMs: 2s}": "2000", "{aMs: 400 ms}": "400", "{a: 03}": "start with 0",
		"{a: 10%}": "percentages", "{a: 30 * 1000}": "arithmetic", "{a: ${N}}": "only inside strings", "{a: True}": "true, false",
		"{a: 1\n b: 2}": "comma is probably missing", "{# note\n}": "starts with //", `{a: "C:\users"}`: "backslash",
		`{a: "\u{1F916}"}`: `pair \uD83E\uDD16`, `{a: '\u{e9}'}`: `write \u00E9`, "{a: __PORT__}": "template", "{a: [@X@]}": "template",
		"{a: {b: 1}": "line 1, column 1 is never closed", "{a: 'x\n'}": "close the string", "{}}": "too many", "{\u200b}": "delete it",
	} {
		if findings := lint.Check(parse(t, text), testkit.Target(t, "documented"), lint.Options{}); len(findings) != 1 ||
			!strings.Contains(findings[0].Repair, want) {
			t.Errorf("%q: got %+v, want help with %q", text, findings, want)
		}
	}
}

func TestAViolationIsFoundAmongManyAccounts(t *testing.T) {
	var accounts strings.Builder
	for i := range 8 {
		fmt.Fprintf(&accounts, "a%d: { retry: { attempts: %d } }, ", i, 7-i)
	}
	found := lint.Errors(parse(t, "{ channels: { discord: { accounts: { "+accounts.String()+"} } } }"), testkit.Target(t, "2026.7.1"),
		lint.Options{})
	if len(found) != 1 || found[0].Path[3] != "a7" || found[0].Span.Text() != "0" {
		t.Errorf("got %+v", found)
	}
}

func TestTheCapIsAdvisedOnlyWhereItActs(t *testing.T) {
	c := parse(t, `{ models: { retry: {} }, env: { vars: { `+stainless.CapVariable+`: "5m" } } }`)
	for version, want := range map[string]string{"documented": "unreadable-cap", "2026.8.1": "unreadable-cap", "2026.7.1": "unreadable-cap",
		"2026.9.6": "unused-cap"} {
		found := lint.Check(c, testkit.Target(t, version), lint.Options{})
		if len(found) != 2 || found[1].Rule() != want || strings.Contains(found[0].Repair, stainless.CapVariable) != (want == "unreadable-cap") {
			t.Errorf("%s: got %+v", version, found)
		}
		turn, err := sim.New(sim.Scenario{Release: version, Channel: sim.OpenAI, Script: "429:retry-after=30", SDKCap: "5"})
		if err != nil {
			t.Fatal(err)
		}
		if r, _ := turn.Result(sim.Pin(0)); r.Failover != (want == "unreadable-cap") {
			t.Errorf("%s: the simulator disagrees: %+v", version, r)
		}
	}
}

func TestARetiredSettingDoesNotBlockASimulation(t *testing.T) {
	for text, want := range map[string]int{`{ cron: { retry: { maxAttempts: 3 } } }`: 0, `{ channels: { slack: { retry: {} } } }`: 1} {
		blockers := lint.Blockers(parse(t, text), testkit.Target(t, "2026.9.6"))
		if len(blockers) != want {
			t.Errorf("%s: got %+v", text, blockers)
		}
	}
}

func TestRetryOnlyIsAFilter(t *testing.T) {
	c := parse(t, `{ env: { vars: { `+stainless.CapVariable+`: "5" } }, ai: { retries: 1 }, bye: 1, cron: { retry: {} },
		agents: { defaults: { timeoutSeconds: "1", workspace: 1 } } }`)
	on := testkit.Target(t, "2026.9.6")
	all, filtered := lint.Run(c, on, lint.Options{}), lint.Run(c, on, lint.Options{RetryOnly: true})
	kept := slices.DeleteFunc(all.Findings, func(f lint.Finding) bool { return f.Path[0] == "bye" || slices.Contains(f.Path, "workspace") })
	if len(kept) != 4 || !reflect.DeepEqual(filtered.Findings, kept) || filtered.OtherErrors != 2 {
		t.Errorf("got %+v and %d other errors, want %+v and 2", filtered.Findings, filtered.OtherErrors, kept)
	}
}

func TestAChannelIsJudgedAlikeWithOrWithoutABlock(t *testing.T) {
	for config, isRefused := range map[string]bool{
		`channels: { telgrm: { %s } }`: true, `channels: { slak: { %s } }`: true, `channels: { zulip: { %s } }`: false,
		`plugins: { allow: ["Slak"] }, channels: { slak: { %s } }`: false, `plugins: { allow: ["slak"] }, channels: { slak: { %s } }`: false,
	} {
		for _, inside := range []string{"", "retry: {}"} {
			text := "{" + fmt.Sprintf(config, inside) + "}"
			if errors := lint.Errors(parse(t, text), testkit.Target(t, "2026.7.1"), lint.Options{}); len(errors) > 0 != isRefused {
				t.Errorf("%s: got %+v", text, errors)
			}
		}
	}
}

func TestABlockThatRepliesGoAround(t *testing.T) {
	const tuned, off = "retry: { attempts: 5 }", `streaming: { mode: "off" }`
	for _, tc := range []struct{ telegram, on, want string }{
		{tuned, "2026.7.1", "channels.telegram.retry"},
		{tuned + `, streaming: { mode: "partial" }, accounts: { a: {}, b: {} }`, "2026.7.35", "channels.telegram.retry"},
		{tuned + "," + off, "2026.7.1", ""},
		{tuned + "," + off, "2026.5.2", "channels.telegram.retry"},
		{tuned + "," + off + `, accounts: { a: { streaming: { mode: "partial" }, ` + tuned + " }, b: {} }", "2026.7.1",
			"channels.telegram.accounts.a.retry"},
		{"retry: { attempts: 3 }", "2026.7.1", ""},
		{tuned, "documented", ""},
		{tuned, "latest", ""},
	} {
		var got []string
		for _, f := range lint.Check(parse(t, "{ channels: { telegram: { "+tc.telegram+" } } }"), testkit.Target(t, tc.on), lint.Options{}) {
			if f.Rule() == "replies-skip-block" {
				got = append(got, strings.Join(f.Path, "."))
			}
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s on %s: got %q", tc.telegram, tc.on, got)
		}
	}
}

func checkFiles(t *testing.T, files map[string]string) []lint.Finding {
	t.Helper()
	c := configCase{Files: files, Env: map[string]string{}}.load(t)
	return lint.Check(c, testkit.Target(t, "documented"), lint.Options{RetryOnly: true, Disabled: []string{"upgrade-removes-block"}})
}

func TestADirectiveInTheMainFileCoversItsIncludes(t *testing.T) {
	const main = `{ channels: { discord: { retry: { $include: "part" } } } }`
	for directive, want := range map[string]int{"": 1, "// retrylint-disable single-attempt\n": 0} {
		if found := checkFiles(t, map[string]string{"openclaw.json": directive + main, "part": "{ attempts: 1 }"}); len(found) != want {
			t.Errorf("%q: got %+v", directive, found)
		}
	}
}

func TestAFileIncludedTwiceIsReportedOnce(t *testing.T) {
	const main = `{ channels: { discord: { $include: "part" }, telegram: { $include: "part" } } }`
	if found := checkFiles(t, map[string]string{"openclaw.json": main, "part": "{ retry: { attempts: 0 } }"}); len(found) != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestAnUnknownRootKeyIsNoErrorOutsideTheReleasesChecked(t *testing.T) {
	c := parse(t, "{ ai: { retryStrategy: {} } }")
	for version, want := range map[string]bool{"2026.7.1": true, "2026.4.1": false, "2027.1.1": false} {
		if found := lint.Check(c, testkit.Target(t, version), lint.Options{}); len(found) == 0 || lint.Has(found, lint.Error) != want {
			t.Errorf("%s: got %+v", version, found)
		}
	}
}
