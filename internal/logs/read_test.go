package logs

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

const (
	failed529 = "[model-fetch] response provider=anthropic api=anthropic-messages model=m status=529 elapsedMs=9 " +
		"dispatcher=new contentType=application/json\n"
	netError = "Network request for 'sendMessage' failed!\n"
)

func agentEnd(run string) string {
	return "embedded run agent end: runId=" + run + " isError=true model=m provider=anthropic error=Busy rawError=529: {}\n"
}

func retryLine(n, delayMs int) string {
	return fmt.Sprintf("transient same-model retry %d/8 for anthropic/m reason=overloaded: delayMs=%d\n", n, delayMs)
}

// These are put together from recorded lines and, for Discord and the queue's limits, from the source.
func TestPastes(t *testing.T) {
	for name, c := range map[string]struct{ log, want string }{
		"retries without their agent end": {
			failed529 + retryLine(1, 931) + failed529 + retryLine(2, 2185),
			"anthropic/m [529 529] unknown",
		},
		"the start is cut off":             {retryLine(3, 4000), "anthropic/m [  ] unknown"},
		"a wait that only a hint explains": {failed529 + retryLine(1, 2008), "anthropic/m [529:retry-after-ms=2008] unknown"},
		"two runs on one model": {
			failed529 + failed529 + agentEnd("a") + agentEnd("b"),
			"anthropic/m [529] unknown; anthropic/m [529] unknown",
		},
		"a request that no turn claims": {failed529, ""},
		"another chat's answer, asked later": {
			failed529 + retryLine(1, 900) + "Inbound message telegram:5 -> @b\noutbound send ok accountId=a chatId=5\n",
			"anthropic/m [529] unknown",
		},
		"an answer before the retry was due": {
			"10:00:00 " + failed529 + "10:00:00 " + retryLine(5, 20000) + "10:00:05 outbound send ok accountId=a chatId=5\n",
			"anthropic/m [529 529 529 529 529] unknown",
		},
		"a failure takes back an answer": {
			failed529 + retryLine(1, 900) + "outbound send ok accountId=a chatId=5\n" + failed529 + retryLine(2, 900),
			"anthropic/m [529 529] unknown",
		},
		"past midnight": {
			"23:59:59 " + failed529 + "23:59:59 " + retryLine(1, 1400) + "00:00:01 " + failed529 + "00:00:01 " + retryLine(2, 900),
			"anthropic/m [529 529] unknown",
		},
		"an hour apart": {
			"10:00:00 " + failed529 + "10:00:00 " + retryLine(1, 900) + "11:00:00 " + failed529 + "11:00:00 " + retryLine(1, 900),
			"anthropic/m [529] unknown; anthropic/m [529] unknown",
		},
		"only the last line": {
			"Embedded agent failed before reply: All models failed (2): anthropic/m: Busy (overloaded) | openai/g: 500 Sorry (timeout) | HTTP 500",
			"anthropic/m [] failed; openai/g [500] failed",
		},
		"another profile answers": {
			agentEnd("a") + "embedded run failover decision: runId=a stage=assistant decision=rotate_profile reason=overloaded " +
				"from=anthropic/m profile=sha256:1\noutbound send ok accountId=a chatId=5",
			"anthropic/m [529] delivered",
		},
		"only the retry lines": {
			retryLine(1, 900) + "transient retry window elapsed for anthropic/m after 1/8 retries",
			"anthropic/m [ ] unknown",
		},
		"only the decision": {
			"model fallback decision: decision=candidate_failed requested=a/b candidate=openai/g reason=rate_limit next=none detail=Slow",
			"openai/g [] failed",
		},
		"a spent quota": {
			"embedded run agent end: runId=a isError=true model=g provider=openai error=x rawError=429 insufficient_quota",
			"openai/g [429:body=quota] unknown",
		},
		"a host out of reach": {
			"[model-fetch] error provider=a model=m causeCode=EHOSTUNREACH\n" + "embedded run agent end: provider=a model=m",
			"a/m [EHOSTUNREACH] unknown",
		},
		"an error that OpenClaw rewords": {
			"[telegram] sendMessage failed: Call to 'sendMessage' failed! (400: Bad Request: chat not found)\n" +
				"[telegram] final reply failed: OutboundDeliveryError: Telegram send failed: chat not found (chat_id=5).",
			"telegram [400] failed",
		},
		"a lone send":                 {"[telegram] sendMessage failed: " + netError, "telegram [ECONNRESET] unknown"},
		"typing":                      {"[telegram] sendChatAction failed: " + netError, ""},
		"another channel":             {"[slack] final reply failed: Error: no", "slack [] unknown"},
		"a message that quotes a log": {`telegram inbound: chatId=5 preview="final reply failed: ` + netError, ""},
		"an error that quotes a log": {
			"embedded run agent end: runId=a isError=true model=m provider=p error=x rawError=400 drained delivery e on telegram",
			"p/m [400] unknown",
		},
		"a record cut short": {
			`{"0":"x","1":"` + strings.TrimSpace(retryLine(1, 900)) + `","_meta":{"run`,
			"anthropic/m [] unknown",
		},
		"an entry from before the log": {"Recovered delivery e1 on telegram", "telegram [] delivered"},
		"Discord": {
			"[discord] final reply failed (target=channel:123456 session=agent:main:discord:channel:123456): DiscordError: Missing Permissions",
			"discord [403] failed",
		},
		"Discord's status": {
			"discord final reply failed (target=channel:1): Error: Discord API request failed (502)",
			"discord [502] failed",
		},
		"the queue's budget": {
			"telegram final reply failed: " + netError + "sendMessage failed: " + netError +
				"x: retry failed for entry e1: " + netError + "x: entry e1 exceeded max retries (5/5)",
			"telegram [ECONNREFUSED ECONNREFUSED] failed",
		},
		"a status that is replayed all the same": {
			"telegram final reply failed: Call to 'sendMessage' failed! (502: Bad Gateway)\nx: drained delivery e1 on telegram",
			"telegram [502] delivered",
		},
	} {
		if got, _ := readAll(t, c.log); brief(got) != c.want {
			t.Errorf("%s: got %q, want %q", name, brief(got), c.want)
		}
	}
}

func TestEachIncidentHasTheReleaseOfItsTime(t *testing.T) {
	got, summary := readAll(t, "OpenClaw 2026.7.1 (eb377ac)\n"+agentEnd("a")+agentEnd("b")+failed529+retryLine(1, 900))
	var releases []Release
	for _, i := range got {
		releases = append(releases, i.Release)
	}
	old := Release{Version: "2026.7.1", Eras: Before8}
	if want := []Release{old, old, {Eras: From9}}; !slices.Equal(releases, want) || summary.Release != want[2] {
		t.Errorf("got %v and %v, want %v", releases, summary.Release, want)
	}
}

func TestRefusalInARecordNamesEveryKeyAndNoChat(t *testing.T) {
	_, summary := readAll(t, `{"time":"2026-01-01T00:00:00Z","message":"Gateway failed to start: Invalid config at f:\n`+
		`f:3 — channels.telegram.groups.-1001234567: Unrecognized keys: \"a\", \"b\"\ngateway.port: Invalid input\nRun it"}`)
	want := []Problem{{"channels.telegram.groups.…567", "a"}, {"channels.telegram.groups.…567", "b"}, {"gateway.port", ""}}
	if !slices.Equal(summary.Refusal.Problems, want) {
		t.Errorf("got %v, want %v", summary.Refusal.Problems, want)
	}
}

func TestBadInputIsNamedAndKeepsWhatCameBefore(t *testing.T) {
	for log, want := range map[string]string{
		"":                           "it is empty",
		"\r\n\n":                     "it is empty",
		strings.Repeat("PK\x00", 20): "it is binary",
		gzipped(agentEnd("a"))[:20]:  "unexpected EOF",
		agentEnd("a") + strings.Repeat("x", maxLineBytes+3): "line 2 is longer than the limit of 1 MiB",
	} {
		found := 0
		_, err := read(strings.NewReader(log), func(*Incident) { found++ })
		if err == nil || !strings.Contains(err.Error(), want) || found != strings.Count(log, "agent end") {
			t.Errorf("got %v and %d incidents, want %q", err, found, want)
		}
	}
}

// Each line is long, and has an id of its own: neither the lines nor the ids may pile up.
func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	const rounds, allowed = 6 * maxHeld, 2 << 20
	source, sink := io.Pipe()
	go func() {
		padding := strings.Repeat("x", 2000)
		for i := range rounds {
			fmt.Fprintf(sink, "%s %s%s x: entry e%d not ready for retry yet\n", padding, agentEnd(fmt.Sprint("r", i)), padding, i)
		}
		sink.Close()
	}()
	// The heap is measured once the log is read, since how many lines are being parsed at any earlier time is up to the scheduler.
	found := 0
	r := NewReader(time.Time{}, func(*Incident) { found++ })
	before := heap()
	err := r.Read("log", source)
	grown := heap() - before
	r.Close(time.Time{})
	if err != nil || found != 2*rounds || grown > allowed {
		t.Errorf("%v: %d incidents, and the heap grew by %d bytes", err, found, grown)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range testkit.LogCases(f) {
		if len(c.Text) < 4000 {
			f.Add(c.Text)
		}
	}
	for _, c := range testkit.CauseCases(f) {
		if len(c.Text) < 1500 {
			f.Add(folded(80, false)(c.Text))
		}
	}
	loadPhrases()
	for _, p := range slices.Concat(known.lines.lists...) {
		if p.role.isStep() {
			f.Add("entry e" + p.words + "1/2 for a/b$(id) provider=\x1b[2J model=`x` lane=session:agent:;:direct:1 " + p.also + "\n")
		}
	}
	plain := regexp.MustCompile(`^[\w./:@=… -]*$`)
	f.Fuzz(func(t *testing.T, log string) {
		summary, _ := read(strings.NewReader(log), func(i *Incident) {
			texts := append(steps(i), string(i.Channel), i.Model, i.Account, i.Chat, i.FailoverTo, i.Release.Version)
			if i.Turn != nil {
				texts = append(texts, i.Turn.Agent, i.Turn.AnsweredBy)
			}
			if all := strings.Join(texts, " "); !plain.MatchString(all) || i.Channel == "" || i.Lines[0] < 1 || i.Lines[1] < i.Lines[0] {
				t.Errorf("%+v", *i)
			}
		})
		for _, f := range summary.Findings {
			texts := fmt.Sprint(f.Channel, f.Model, f.Answer, f.Subsystem, f.Shape, strings.NewReplacer("(", "", ")", "").Replace(f.Resets))
			if !plain.MatchString(texts) || f.Cause == "" || strings.ContainsAny(f.Words, "\x1b\r\n$`") || f.Count < 1 || f.Lines[0] < 1 {
				t.Errorf("%+v", f)
			}
		}
		if summary.Refusal != nil && strings.ContainsAny(fmt.Sprint(summary.Refusal.Problems), "\x1b\r\n\a") {
			t.Errorf("%q", summary.Refusal.Problems)
		}
		IsLog(log)
	})
}

// BenchmarkRead reads the excerpts of each form over and over, so it meets far more incidents than a real log has.
func BenchmarkRead(b *testing.B) {
	for _, form := range []string{"file", "console", "cli-json"} {
		var once []byte
		for _, c := range testkit.LogCases(b) {
			if c.Form == form {
				once = append(once, c.Text...)
			}
		}
		log := []byte(testkit.OnLaterDays(string(once), 10<<20/len(once)))
		b.Run(form, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := read(bytes.NewReader(log), func(*Incident) {}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
