package safetext_test

import (
	"testing"

	"github.com/retrylint/retrylint/internal/text/safetext"
)

func TestNamesAreShownAndTokensAreNot(t *testing.T) {
	for _, name := range []string{"customer-support-bot-2026-eu", "Customer_Support_Bot_v2", "alerts.production.eu-west-1.primary.fallback"} {
		if got := safetext.Key(name); got != name {
			t.Errorf("%s is shown as %s", name, got)
		}
	}
	for _, token := range []string{
		"123e4567-e89b-12d3-a456-426614174000", "xoxb-1234567890-abcdefgh-ijklmnop", "ab12-cd34-ef56-gh78-ij90-kl12",
		"sk-ant-api03-Zx9Qw8Er7Ty6", "AbCdEf123456GhIjKl", "1000:fake-bot-token",
	} {
		if got := safetext.Key(token); got != safetext.Hidden {
			t.Errorf("%s is shown", got)
		}
	}
}

func TestWhatALineShows(t *testing.T) {
	for line, want := range map[string]string{
		"attempts: 3, // login admin hunter2":        "attempts: 3, // ***",
		"/* a few words */ a: 1 /**/ # more":         "/* *** */ a: 1 /**/ # ***",
		"// " + safetext.RemovalNote:                 "// " + safetext.RemovalNote,
		`a: "hi \u{1F916} there"`:                    `a: "***\u{1F916}***"`,
		`a: "C:\users\me", b: "\\u \u0041\x41"`:      `a: "***\u***", b: "***"`,
		"{a: __LISTEN_PORT__, b: ${SPARE}, c: [$N]}": "{a: __LISTEN_PORT__, b: ${SPARE}, c: [$N]}",
		"a: __hunter2__, b: $ECRET1, c: %AB%CD":      "a: ***, b: ***, c: ***",
	} {
		if got := safetext.NewMask(line).Show(0, len(line)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestKeysThatNameAPersonOrAChatAreHidden(t *testing.T) {
	for _, key := range []string{
		"+15555550123", "+1 (555) 555-0123", "-1001234567890", "123456789", "15555550123@s.whatsapp.net", "tg:123456789",
		"120363041234567890@g.us", "-1001234567890:topic:7", "U01ABCDEF23", "@alice:example.org", "!room:example.org",
	} {
		if got := safetext.Key(key); got != safetext.Hidden {
			t.Errorf("%s is shown as %s", key, got)
		}
	}
	for _, key := range []string{"0", "12", "*", "work2", "openai/gpt-5.4", "DISCORD_TOKEN", "@openclaw/discord"} {
		if got := safetext.Key(key); got != key {
			t.Errorf("%s is shown as %s", key, got)
		}
	}
}

func TestWhichScriptsAreShown(t *testing.T) {
	for script, want := range map[string]bool{
		"UND_ERR_RESPONSE_STATUS_CODEx3 ok": true, "529:on=anthropic/claude-sonnet-4-5-20250929@10m": true, "429:retry_after=2": true,
		"AAHFq3xk9vLwZ8pAAHFq3xk9vLwZ8p": false, "JBSWYDPEHPKPXPJBSWYDPEHPKPXP": false, "529:on=AAHFq3xk9vLwZ8pAAHFq3xk9v": false,
	} {
		if safetext.IsScript(script) != want {
			t.Errorf("%s: got %v", script, !want)
		}
	}
}
