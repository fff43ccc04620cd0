package explain

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/whatif"
)

const decision = "model fallback decision: decision=candidate_"

func TestOfTwoWarningsTheOngoingComesFirst(t *testing.T) {
	r := explainText(t, "", "", "2026-01-01T10:00:00Z [telegram] getUpdates conflict\n"+
		"2026-01-01T11:00:00Z [feishu] dispatch complete (queuedFinal=false, replies=0)")
	if len(r.Causes) != 2 || r.Causes[0].Cause != logs.NoReply {
		t.Errorf("%+v", r.Causes)
	}
}

func TestTheFallbackThatIsAdvised(t *testing.T) {
	failed := func(model, next string) string {
		return decision + "failed candidate=" + model + " reason=overloaded next=" + next + "\n"
	}
	const unnamed = "Embedded agent failed before reply: 529 Overloaded"
	for _, c := range []struct{ config, log, want string }{
		{"", failed("openai/g", "none"), "anthropic/claude-sonnet-5"},
		{"", failed("anthropic/m", "none"), "openai/gpt-5.4"},
		{"", failed("anthropic/m", "none") + failed("openai/g", "none"), "google/gemini-3.1-pro-preview"},
		{"", failed("anthropic/m", "openai/g"), ""},
		{"", unnamed, ""},
		{`{agents:{defaults:{model:"anthropic/m"}}}`, unnamed, "openai/gpt-5.4"},
		{`{agents:{entries:{a:{model:"anthropic/m"}}}}`, failed("anthropic/m", "none"), ""},
	} {
		if got := explainText(t, c.config, "2026.9.6", c.log).Causes[0]; strings.TrimPrefix(got.Command, whatif.AddFallback) != c.want {
			t.Errorf("%+v: got %q", c, got.Command)
		}
	}
}

func TestNothingIsSaidOfAChannelThatTheConfigLacks(t *testing.T) {
	got := strings.Join(explainText(t, `{channels:{discord:{}}}`, "", "[a] b").NeverLogged, "\n")
	if strings.Contains(got, "Telegram") || !strings.Contains(got, "Discord") {
		t.Error(got)
	}
}

func TestARepairSaysWhatItsLineHolds(t *testing.T) {
	const lane = "[diagnostic] lane task error: lane=session:agent:a:main error="
	for log, want := range map[string]string{
		"[a] b\n" + lane + `"Error: database is locked"`:                         `the error is at line 2 ("database is locked")`,
		lane + `"x is secret" errorName=RangeError`:                              `the error is at line 1 ("RangeError")`,
		"[openclaw] Uncaught exception: Error: ENOSPC: no space left on device":  "free some space",
		"[openclaw] Unhandled promise rejection: Cannot find module 'x'":         "install OpenClaw or that plugin again",
		"Gateway failed to start: Refusing to bind gateway to lan without auth.": "set gateway.auth.token",
		"[diagnostic] stalled session: sessionId=s activeWorkKind=model_call":    "timeoutSeconds ends such waits",
		"[telegram] getUpdates conflict: Conflict: webhook is active; use x":     "deletes the webhook",
		"[whatsapp] web reconnect: max attempts reached":                         `it gave up at line 1 ("max attempts reached")`,
	} {
		if got := explainText(t, "", "", log).Causes; len(got) != 1 || !strings.Contains(got[0].Repair, want) {
			t.Errorf("%s: %+v", log, got)
		}
	}
}

func TestAFallbackThatCameSoonEnoughNeedsNoSetting(t *testing.T) {
	const failure = "embedded run agent end: runId=a isError=true model=m provider=anthropic error=x rawError=529\n"
	const retry = "transient same-model retry 1/4 for anthropic/m reason=overloaded: delayMs=900\n"
	log := strings.Repeat(failure+retry, 4) + failure +
		decision + "failed candidate=anthropic/m next=openai/g\n" + decision + "succeeded candidate=openai/g"
	if got := explainText(t, "", "2026.9.6", log).Recent[0]; !got.Reproduces || got.Next != nil {
		t.Errorf("%+v", got)
	}
}

func TestAStatusThatMeantSomethingElseIsNotReplayed(t *testing.T) {
	got := explainText(t, "", "2026.9.6", decision+"failed candidate=openai/g next=none detail=400 Model Not Exist").Recent[0]
	if got.Cause != logs.UnknownModel || got.Command != "" {
		t.Errorf("%+v", got)
	}
}

func TestTheDirectoryWithTheNewestLogIsRead(t *testing.T) {
	stale, fresh := t.TempDir(), t.TempDir()
	testkit.Lay(t, stale, map[string]string{"openclaw-2026-09-01.log": "2026-09-01T10:00:00Z [a] b"})
	testkit.Lay(t, fresh, map[string]string{"openclaw-2026-09-06.log": "2026-09-06T10:00:00Z [a] b"})
	if got, _, err := Locate(load(t, ""), []string{stale, fresh}, time.Time{}); len(got) != 1 || filepath.Dir(got[0]) != fresh {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestASleepThatIsOverNamesNoTimeToCome(t *testing.T) {
	const asleep = "2026-01-01T10:00:00Z transient same-model retry 1/9 for p/m reason=rate_limit: delayMs=7200000\n"
	for log, want := range map[string]string{
		asleep: "sleep until 12:00",
		asleep + "2026-01-01T10:30:00Z [gateway] received SIGTERM; shutting down\n": "sleep for 2 h",
	} {
		if got := explainText(t, "", "", log).Causes[0].Text; !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMoreAttemptsAreAdvisedWithTheirPrice(t *testing.T) {
	next := explainText(t, `{channels:{discord:{}}}`, "2026.7.1", "[discord] final reply failed: Error: 502 Bad Gateway").Recent[0].Next
	if len(next) == 0 || !strings.HasSuffix(next[0].Text, "but a retry can post twice") {
		t.Errorf("%+v", next)
	}
}
