package report_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/lint"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/output/paint"
	"github.com/retrylint/retrylint/internal/output/report"
)

// outputs returns what each format, and --diff, makes of a config.
func outputs(t *testing.T, name, text string) map[string]string {
	t.Helper()
	c, err := config.Loader{}.Load(&syntax.File{Name: name, Text: text})
	if err != nil {
		t.Fatal(err)
	}
	check := func(c *config.Config) []lint.Finding { return lint.Check(c, release.Default(), lint.Options{}) }
	files := []report.File{{Name: name, OpenClaw: release.Default().Claim(release.Config),
		Findings: report.Locate(check(c), report.ConfigExcerpts)}}
	var plain, json, github, sarif, diff bytes.Buffer
	report.Text(&plain, files, paint.Palette{})
	report.GitHub(&github, files)
	repair, err := lint.ApplyFixes(c, true, check)
	if err := errors.Join(err, report.JSON(&json, files), report.SARIF(&sarif, files, "v0")); err != nil {
		t.Fatal(err)
	}
	for _, change := range repair.Changes {
		text, _ := report.Diff(change)
		diff.WriteString(text)
	}
	return map[string]string{"txt": plain.String(), "json": json.String(), "github": github.String(), "sarif": sarif.String(),
		"diff": diff.String()}
}

func TestFormats(t *testing.T) {
	const text = "{\n\tchannels: { discord: {\n\t\tname: '語😀', retry: { attempts: 1 } },\n\ttelegram: { retry: {\n\t\tjitter: 10 } } },\n}\n"
	for format, output := range outputs(t, "my dir/a,b:100%.json", text) {
		testkit.Golden(t, testkit.Path("testdata", "golden", "formats", "findings."+format), output)
	}
}

func TestNoTokenInAnyOutput(t *testing.T) {
	tokens := []string{"7211234567:AAHsecretFq3xSECRETk9v_Lw-secretZ8p", "MTIzsecretNDU2.GsecretA.secretSECRET-secret_x9Y",
		"1000:SECRET-TOKEN"}
	places := []string{
		`botToken: "%s"`, `"anyKey":'%s'`, `list: ["%s"]`, `botToken: %s`, "botToken: `%s`", `botToken: “%s”`, `botToken "%s"`, `botToken: "%s`,
		`botToken: %s"`, `"botToken: "%s"`, `/* old: %s */ a: 1`, `/* "%s" */ a: 1`, `botToken = %s`, `"%s"`, `%s`,
		`accounts: { "%s": { retry: { attempts: 0 } } }`, `accounts: { "%s": { retry: { attempts: 4 } } }`, `accounts: { a: "%s" }`,
		`accounts: { a: { retry: { attempts: "%s", "%[1]s": 1 } } }`, `accounts: { a: { retry: "%s" } }`, `$include: "%s"`,
		`config: "u:secret@h", script: "x -p secret", channel: "%s"`, `password: 'secret' : "%s"`,
		`url: "https://x.test/bot%s/a"`, `botToken: "${T:-%s}"`, `accounts: { a: { retry: { jitter: "${T:-%s}" } } }`,
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, token := range tokens {
		for _, place := range places {
			text := "{ channels: { telegram: { " + fmt.Sprintf(place, token) + ", retry: { maxAttempts: 4 } } } } // " + token
			// Breaking the text outside the tokens moves the syntax error about.
			variants := []string{text}
			for range 12 {
				if at := r.IntN(len(text)); strings.Count(text[:at]+"\x00"+text[at+1:], token) == strings.Count(text, token) {
					variants = append(variants, text[:at]+[]string{"", `"`, "'", "\n", "{", ":", ","}[r.IntN(7)]+text[at+1:])
				}
			}
			for _, variant := range variants {
				for format, output := range outputs(t, "openclaw.json", variant) {
					if _, results, isSARIF := strings.Cut(output, `"artifacts"`); isSARIF {
						output = results // the rules' own texts speak of secrets
					}
					if strings.Contains(strings.ToLower(output), "secret") || strings.Contains(output, "7211234567") {
						t.Fatalf("%s of %s:\n%s", format, variant, output)
					}
				}
			}
		}
	}
}

func TestUsersTextCannotActOnATerminalOrALog(t *testing.T) {
	const text = "{ channels: { telegram: { /* \x1b[2J \u009b \u202e ##[error] */ retry: " +
		"{ '\\u001b]0;x\\u0007\\n::error::forged\\r##[error]': 1 } } } }"
	for format, output := range outputs(t, "::error::a\n::error::b\x1b[0m\u009b", text) {
		forged := strings.Count("\n"+output, "\n::error::")
		if forged > 0 || strings.ContainsAny(output, "\x1b\a\r\u009b\u202e") || strings.Contains(output, "##[") || output == "" {
			t.Errorf("%s: %q", format, output)
		}
	}
}

func TestALongLineIsShownThroughAWindow(t *testing.T) {
	padding := strings.Repeat("é: 1, ", 5000)
	output := outputs(t, "a", "{"+padding+"channels: { discord: { retry: { attempts: 1 } } }, "+padding+"}")["txt"]
	if len(output) > 2000 || !strings.Contains(output, "a:1:30044: warning") || !utf8.ValidString(output) {
		t.Errorf("%.3000s", output)
	}
}

func TestDiffDropsContextSoThatItApplies(t *testing.T) {
	const before = "{\n  token: 'x',\n  attempts: 1,\n  token2: 'y',\n  jitter: 2 }"
	for _, tc := range []struct{ old, new, want string }{
		{"attempts: 1", "attempts: 5", "@@ -3,1 +3,1 @@\n-  attempts: 1,\n+  attempts: 5,\n"},
		{"  attempts: 1,\n", "", "@@ -3,1 +2,0 @@\n-  attempts: 1,\n"},
		{"  attempts: 1,\n", "  attempts: 1,\n  maxDelayMs: 3,\n", "@@ -3,0 +4,1 @@\n+  maxDelayMs: 3,\n"},
		{"jitter: 2", "jitter: 3", "@@ -5,1 +5,1 @@\n-  jitter: 2 }\n\\ No newline at end of file\n+  jitter: " +
			"3 }\n\\ No newline at end of file\n"},
	} {
		diff, masked := report.Diff(edit.Change{File: &syntax.File{Name: "f", Text: before}, Text: strings.Replace(before, tc.old, tc.new, 1)})
		if diff != "--- f\n+++ f\n"+tc.want || masked {
			t.Errorf("%+v: got %q, masked %v", tc, diff, masked)
		}
	}
}

func TestAConfigWithAKeyNamedTestsIsMaskedAsAConfig(t *testing.T) {
	output := outputs(t, "a", `{ tests: [], channels: { telegram: { script: "my private bot", retry: { attempts: 0 } } } }`)["txt"]
	if strings.Contains(output, "private") || !strings.Contains(output, `script: "***"`) {
		t.Error(output)
	}
}

func findingsIn(t *testing.T, text string) []report.Finding {
	t.Helper()
	var parsed struct{ Findings []report.Finding }
	if err := json.Unmarshal([]byte(outputs(t, "a", text)["json"]), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed.Findings
}

func TestTheEditsInJSONMakeTheFix(t *testing.T) {
	for before, after := range map[string]string{
		`name: "語😀", retry: { 'maxRetries': 4 }`: `name: "語😀", retry: { 'attempts': 5 }`,
		`retry: { maxDelayMs: "30 mins" }`:       `retry: { maxDelayMs: 1800000 }`,
		`jitter: 0.3, retry: { attempts: 4 }`:    `retry: { attempts: 4, jitter: 0.3 }`,
		`maxDelayMs: 9000`:                       `retry: { maxDelayMs: 9000 }`,
	} {
		text := []rune("{ channels: { discord: { " + before + " } } }")
		fixable := slices.DeleteFunc(findingsIn(t, string(text)), func(f report.Finding) bool { return f.Fix == "" })
		for _, e := range slices.Backward(fixable[0].Edits) {
			text = slices.Replace(text, e.Column-1, e.EndColumn-1, []rune(e.Text)...)
		}
		if string(text) != "{ channels: { discord: { "+after+" } } }" {
			t.Errorf("%s: got %s", before, string(text))
		}
	}
}

func TestNoOutputShowsAComment(t *testing.T) {
	const text = "{ channels: { slack: {\n retry: { // login admin hunter2\n attempts: 4 } } } }"
	for format, output := range outputs(t, "a", text) {
		if strings.Contains(output, "hunter2") || output == "" {
			t.Errorf("%s: %s", format, output)
		}
	}
}

func TestAFingerprintSurvivesAMove(t *testing.T) {
	const text = "{ channels: { discord: { retry: { a: 1, b: 1 } } } }"
	prints := func(text string) []string {
		return regexp.MustCompile(`primaryLocationLineHash": ".*"`).FindAllString(outputs(t, "a", text)["sarif"], -1)
	}
	if here, moved := prints(text), prints("\n\n  "+text); len(here) != 3 || here[1] == here[2] || !slices.Equal(here, moved) {
		t.Errorf("got %v, then %v", here, moved)
	}
}

func TestNoPartOfAMaskedDiffApplies(t *testing.T) {
	source := edit.Change{File: &syntax.File{Name: "a", Text: "{\n  port: 1,\n}\n"}, Text: "{\n}\n"}
	destination := edit.Change{File: &syntax.File{Name: "b", Text: "{\n}\n"}, Text: "{\n  token: 'hush',\n}\n"}
	diff, masked := report.Diff(source, destination)
	if !masked || strings.Contains(diff, "@@") || strings.Contains(diff, "hush") || !strings.Contains(diff, "@ line 1\n {\n+  token: ") {
		t.Errorf("masked %t:\n%s", masked, diff)
	}
}

func TestSARIFEscapesNoBracketAndMakesNoLink(t *testing.T) {
	output := outputs(t, "a", `{ gateway: { "[a](b)": 1 }, agents: { defaults: { model: { fallbacks: "a/b" } } } }`)["sarif"]
	if !strings.Contains(output, "put it in [ ]") || !strings.Contains(output, "gateway.[a] (b)") || strings.Contains(output, "](b)") {
		t.Error(output)
	}
}

func TestNoOutputShowsAPhoneNumberOrAChatThatIsAKey(t *testing.T) {
	const text = `{ channels: { telegram: { retry: {}, dms: { "+15555550123": { a: 1 } }, groups: { "-1001234567890": { requireMenton: ` +
		`true } } } } }`
	for format, output := range outputs(t, "a", text) {
		if strings.Contains(output, "5555550") || strings.Contains(output, "1234567") || output == "" {
			t.Errorf("%s: %s", format, output)
		}
	}
}
