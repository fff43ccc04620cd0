package logs

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrylint/retrylint/internal/dev/testkit"
)

func causesOf(s Summary) (causes []string) {
	for _, f := range s.Findings {
		if f.isKnown() {
			causes = append(causes, strings.TrimSpace(fmt.Sprint(f.Cause, " ", f.Channel)))
		}
	}
	return causes
}

func briefFindings(s Summary) string {
	var words []string
	for _, f := range s.Findings {
		words = append(words, strings.Join(strings.Fields(fmt.Sprint(f.Cause, " ", f.Channel, f.Subsystem, " ", f.Shape, " x", f.Count)), " "))
	}
	return strings.Join(words, "; ")
}

func TestEachCauseIsNamedAndNoneInvented(t *testing.T) {
	for _, c := range testkit.CauseCases(t) {
		_, summary := readAll(t, c.Text)
		allowed := append(strings.Split(strings.Join(c.Want.Causes, "|"), "|"), c.Want.Also...)
		for _, either := range c.Want.Causes {
			if !slices.ContainsFunc(summary.Findings, func(f Finding) bool { return slices.Contains(strings.Split(either, "|"), string(f.Cause)) }) {
				t.Errorf("%s: %s is not in %q", c.ID, either, briefFindings(summary))
			}
		}
		for _, f := range summary.Findings {
			if (f.isKnown() || c.Basis == "recorded") && !slices.Contains(allowed, string(f.Cause)) {
				t.Errorf("%s: %s is invented, in %q", c.ID, f.Cause, briefFindings(summary))
			}
		}
	}
}

// The recordings that have a line range are parts of one long log, of which the file's form was kept too.
func TestAWholeRecordingNamesEachCauseInBothForms(t *testing.T) {
	wanted := map[string][]string{}
	for _, c := range testkit.CauseCases(t) {
		if c.Lines != nil {
			wanted[c.File] = append(wanted[c.File], c.Want.Causes...)
		}
	}
	for file, causes := range wanted {
		_, console := readAll(t, testkit.Read(t, testkit.Path("testdata", "logs", file)))
		_, records := readAll(t, testkit.Read(t, testkit.Path("testdata", "logs", strings.Replace(file, "console.log", "file.log.gz", 1))))
		for _, cause := range causes {
			if !slices.ContainsFunc(console.Findings, func(f Finding) bool { return string(f.Cause) == cause }) {
				t.Errorf("%s: %s is not in %q", file, cause, briefFindings(console))
			}
		}
		if !slices.Equal(causesOf(console), causesOf(records)) {
			t.Errorf("%s:\nconsole %s\nfile    %s", file, briefFindings(console), briefFindings(records))
		}
	}
	if len(wanted) == 0 {
		t.Error("no recording")
	}
}

func eachLine(change func(line string) string) func(string) string {
	return func(log string) string {
		var out strings.Builder
		for line := range strings.Lines(log) {
			out.WriteString(change(strings.TrimSuffix(line, "\n")) + "\n")
		}
		return out.String()
	}
}

func prefixed(prefix string) func(string) string {
	return eachLine(func(line string) string { return prefix + line })
}

func enveloped(format string) func(string) string {
	return eachLine(func(line string) string {
		text, _ := json.Marshal(line + "\n")
		return fmt.Sprintf(format, text)
	})
}

// folded wraps as fold does, or with atSpaces as a mail program does.
func folded(width int, atSpaces bool) func(string) string {
	return eachLine(func(line string) string {
		var parts []string
		for rest := []rune(line); ; {
			if len(rest) <= width {
				return strings.Join(append(parts, string(rest)), "\n")
			}
			end, next := width, width
			if space := strings.LastIndexByte(string(rest[:width+1]), ' '); atSpaces && space > 0 {
				end = len([]rune(string(rest[:width+1])[:space]))
				next = end + 1
			}
			parts, rest = append(parts, string(rest[:end])), rest[next:]
		}
	})
}

func gzipped(log string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, log)
	w.Close()
	return packed.String()
}

func allLogs(t *testing.T) map[string]string {
	t.Helper()
	all := map[string]string{}
	for _, c := range testkit.CauseCases(t) {
		all[c.ID] = c.Text
	}
	for _, c := range testkit.LogCases(t) {
		all[c.ID] = c.Text
	}
	return all
}

func TestLogsAsPeopleHoldThemGiveTheSameAnswer(t *testing.T) {
	ids := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	always := func(string) bool { return true }
	isConsole := func(log string) bool {
		return !strings.ContainsAny(log, "\x1b\r") && !strings.Contains(log, `"time":"`)
	}
	hasOneTurn := func(log string) bool { return !strings.Contains(log, "700000002 ->") && isConsole(log) }
	hasTimes := func(log string) bool { return LastTime(log).known }
	for name, c := range map[string]struct {
		change  func(string) string
		applies func(string) bool
	}{
		"CR": {func(log string) string { return strings.ReplaceAll(log, "\n", "\r") }, always},
		"a NUL hole": {func(log string) string {
			return strings.Replace(log, "\n", "\n"+strings.Repeat("\x00", 3*blockBytes), 1)
		}, always},
		"gzip":              {gzipped, always},
		"a container":       {prefixed("discord-bot-1  | "), always},
		"pm2":               {prefixed("0|slack-bot  | "), always},
		"a process":         {prefixed("discord[812]: "), always},
		"json-file":         {enveloped(`{"log":%s,"stream":"stderr","time":"2026-01-01T00:00:00Z"}`), hasTimes},
		"pm2 --json":        {enveloped(`{"message":%s,"timestamp":"2026-01-01T00:00:00Z","type":"err","app_name":"discord"}`), hasTimes},
		"journalctl's JSON": {enveloped(`{"_COMM":"discord","MESSAGE":%s,"__REALTIME_TIMESTAMP":"1767225600000000"}`), hasTimes},
		"folded at 80":      {folded(80, false), isConsole},
		"folded at 120":     {folded(120, false), isConsole},
		"wrapped at 80":     {folded(80, true), isConsole},
		"wrapped at 120":    {folded(120, true), isConsole},
		"blanked ids":       {func(log string) string { return ids.ReplaceAllString(log, "<redacted>") }, hasOneTurn},
		"twice over":        {func(log string) string { return log + log }, hasTimes},
		"each line twice":   {eachLine(func(line string) string { return line + "\n" + line }), hasTimes},
	} {
		for id, log := range allLogs(t) {
			if !c.applies(log) || strings.Contains(log, " \n(") && name != "CR" { // that paste has been wrapped already
				continue
			}
			if name == "blanked ids" && strings.HasPrefix(id, "9.6-every-cause") {
				continue // that host was so slow that only the ids show a retry to be of the same turn
			}
			want, wantSummary := readAll(t, log)
			got, summary := readAll(t, c.change(log))
			if brief(got) != brief(want) || !slices.Equal(causesOf(summary), causesOf(wantSummary)) {
				t.Errorf("%s, %s:\ngot  %s: %s\nwant %s: %s", id, name, brief(got), briefFindings(summary), brief(want), briefFindings(wantSummary))
			}
		}
	}
}

func TestCutLinesAreNoticedAndInventNothing(t *testing.T) {
	for id, log := range allLogs(t) {
		_, whole := readAll(t, log)
		if whole.Files[0].CutAt != 0 {
			t.Errorf("%s is taken to be cut", id)
		}
		for _, width := range []int{80, 120} {
			cuts := 0
			_, summary := readAll(t, eachLine(func(line string) string {
				cuts += count(len([]rune(line)) > width)
				return string([]rune(line)[:min(width, len([]rune(line)))])
			})(log))
			if cuts >= 3 && LastTime(log).known && summary.Files[0].CutAt != width {
				t.Errorf("%s at %d: not noticed", id, width)
			}
			for _, p := range cmp.Or(summary.Refusal, &Refusal{}).Problems {
				if !slices.ContainsFunc(whole.Refusal.Problems, func(w Problem) bool { return w.Path == p.Path && !differ(w.Key, p.Key) }) {
					t.Errorf("%s at %d: %+v", id, width, p)
				}
			}
			for _, f := range summary.Findings {
				if f.Cause == StartBlocked && summary.Refusal != nil && !slices.Contains(causesOf(whole), string(f.Cause)) {
					t.Errorf("%s at %d: a refusal became %+v", id, width, f)
				}
				if f.Channel != "" && !strings.Contains(strings.ToLower(log), string(f.Channel)) || f.Answer != "" && !strings.Contains(log, f.Answer) {
					t.Errorf("%s at %d: %+v", id, width, f)
				}
			}
		}
	}
}

func TestALogWithoutTimesIsDoubledOnlyIfItsRunsAre(t *testing.T) {
	turn := failed529 + agentEnd("a") + "model fallback decision: decision=candidate_failed candidate=anthropic/m next=none\n"
	const send = "final reply failed: Call to 'sendMessage' failed! (502: Bad Gateway)\n"
	for log, want := range map[string]string{
		turn + turn:                                   "overloaded anthropic x1, 3 again",
		turn + "\n" + strings.TrimSpace(turn):         "overloaded anthropic x1, 3 again",
		turn + strings.Replace(turn, "=a ", "=b ", 1): "overloaded anthropic x2, 0 again",
		send + "x\n" + send + "x\n":                   "server-error telegram x2, 0 again",
	} {
		if _, s := readAll(t, log); fmt.Sprint(briefFindings(s), ", ", s.Repeats, " again") != want {
			t.Errorf("%s: got %s and %d, want %s", log, briefFindings(s), s.Repeats, want)
		}
	}
}

func TestALogThatIsNewestFirstIsRefused(t *testing.T) {
	for _, c := range testkit.LogCases(t) {
		lines := strings.Split(c.Text, "\n")
		slices.Reverse(lines)
		err := NewReader(time.Time{}, func(*Incident) {}).Read("log", strings.NewReader(strings.Join(lines, "\n")))
		if len(lines) > 8 && (err == nil || !strings.Contains(err.Error(), "tac")) {
			t.Errorf("%s: %v", c.ID, err)
		}
	}
}

func TestLinesFromTheSource(t *testing.T) {
	const decision = "model fallback decision: decision=candidate_failed candidate=p/m next=none "
	for log, want := range map[string]string{
		"[plugins] acme: sync failed for Alice Smith +15551234567: hunter2":           "unknown plugins … sync failed for … x1",
		"[a] write failed id=1\n[a] write failed id=2\n[b] tick failed":               "unknown a write failed x2; unknown b tick failed x1",
		`{"time":"2026-01-01T00:00:00Z","level":"error","message":"lock is missing"}`: "unknown lock is missing x1",
		"2026-01-01T00:00:00Z debug cron tick failed":                                 "",
		"[cron] done: 3 recovered, 0 failed, errors=0":                                "",
		"[telegram] sendChatAction failed: Network request for 'x' failed!":           "",
		"[a] tick failed: cleanup failed":                                             "unknown a tick failed x1",
		"[slack] final reply failed: Error: An API error occurred: not_in_channel":    "rejected slack x1",
		"[signal] final reply failed: Error: connect ECONNREFUSED 127.0.0.1:8080":     "network signal x1",
		"[discord] stream preview failed: Missing Permissions":                        "",
		"[telegram] Polling stall detected (no completed getUpdates for 2m)":          "polling-stall telegram x1",

		"loading configuration…\n[telegram:default] health-monitor: restarting (reason: stopped)":             "",
		"loading configuration…\n[telegram] starting provider\n[telegram:default] health-monitor: restarting": "channel-down telegram x1",

		"[whatsapp] WhatsApp session logged out. Run `x` to relink.":                "channel-down whatsapp x1",
		"[gateway] gateway restart-loop breaker tripped: 3 unclean boot(s)":         "crash-loop x1",
		"[model-fetch] error provider=p model=m name=TypeError causeCode=ENOTFOUND": "network p x1",
		"[model-fetch] response provider=p model=claude-haiku-4-5 status=529":       "",
		"[diagnostic] lane task error: lane=main error=\"AbortError: by user\"":     "",
		decision + "reason=auth detail=400 API key not valid":                       "key-refused p x1",
		decision + "reason=rate_limit detail=429 quota: RequestsPerMinute":          "rate-limit p x1",
		decision + "reason=rate_limit detail=429 free-models-per-day":               "usage-limit p x1",
		decision + "reason=billing detail=429 Please recharge":                      "billing p x1",
		decision + "reason=overloaded detail=LLM request timed out.":                "overloaded p x1",
		decision + "reason=unknown detail=odd":                                      "unknown p x1",
		`{"0":"{\"module\":\"cron\"}","1":{"error":"cron: job execution timed out"},"_meta":{},"time":"2026-01-01T00:00:00Z",` +
			`"message":"cron: job run returned error status"}`: "turn-timeout x1",
	} {
		if _, summary := readAll(t, log); briefFindings(summary) != want {
			t.Errorf("%s\ngot %q, want %q", log, briefFindings(summary), want)
		}
	}
}

func TestWhatEndsACause(t *testing.T) {
	at := func(minute int, text string) string {
		return fmt.Sprintf("2026-01-01T10:%02d:00.000Z %s\n", minute, text)
	}
	failed := func(detail string) string {
		return at(0, "lane task error: lane=session:agent:a:telegram:direct:5 error=\"x\" errorName=FailoverError") +
			at(0, "model fallback decision: decision=candidate_failed candidate=p/m next=none detail="+detail)
	}
	ask, send := "Inbound message telegram:5 -> @b", "outbound send ok chatId=5"
	revoked, poller := at(0, "[telegram] channel exited: Unauthorized"), at(0, "[telegram] getUpdates conflict")
	asleep := at(0, "transient same-model retry 1/9 for p/m reason=rate_limit: delayMs=2400000")
	for name, c := range map[string]struct {
		log       string
		isOngoing bool
	}{
		"a key, after a long silence":     {failed("401") + at(59, "[a] b"), true},
		"a key, after its notice":         {at(0, ask) + failed("401") + at(0, send), true},
		"a key, after an answer":          {failed("401") + at(1, ask) + at(2, send), false},
		"a key, after its success":        {failed("401") + at(1, "[model-fetch] response provider=p model=m status=200"), false},
		"a key, after another's success":  {failed("401") + at(1, "[model-fetch] response provider=q model=m status=200"), true},
		"an overload, just now":           {failed("529") + at(5, "[a] b"), true},
		"an overload, long ago":           {failed("529") + at(30, "[a] b"), false},
		"a sleep":                         {asleep + at(30, "[a] b"), true},
		"a sleep that has ended":          {asleep + at(50, "[a] b"), false},
		"a token":                         {revoked + at(59, "[a] b"), true},
		"a token, just after a restart":   {revoked + at(5, "[telegram] starting provider"), true},
		"a token, well after a restart":   {revoked + at(5, "[telegram] starting provider") + at(9, "[a] b"), false},
		"a token, after another channel":  {revoked + at(5, "[whatsapp] Inbound message +1 -> +2"), true},
		"a poller, when a message passes": {poller + at(1, ask), true},
		"a poller, long ago":              {poller + at(30, "[a] b"), false},
		"a start":                         {at(0, "Gateway start blocked: x") + at(59, "[a] b"), true},
		"a start, after the next":         {at(0, "Gateway start blocked: x") + at(1, "[gateway] http server listening"), false},
	} {
		if _, s := readAll(t, c.log); len(s.Findings) != 1 || s.Findings[0].Ongoing != c.isOngoing {
			t.Errorf("%s: %+v", name, s.Findings)
		}
	}
}

// The golden shows how each statement in the recorded releases is classed, and docs/limits.md has its totals.
func TestStatementsKeepTheirClass(t *testing.T) {
	type statement struct{ Area, Text string }
	var rows []string
	totals := map[string]int{}
	for _, s := range testkit.Cases[statement](t, testkit.Path("testdata", "logs", "statements.jsonl")) {
		NewReader(time.Time{}, nil)
		text := strings.Join(strings.Fields(s.Text), " ")
		_, p := parseRecord(strings.ReplaceAll(text, "{}", "x"))
		kind, class := "no word of failure", ""
		switch {
		case p == nil || p.role == works:
		case p.role == failure:
			kind = "unknown"
		case p.role == harmless:
			kind = "harmless"
		case p.says.fault.isKnown() && !p.role.isStep():
			kind, class = "classed", string(p.says.fault.Cause)
		default:
			kind, class = "classed", "by its error"
		}
		totals[kind]++
		rows = append(rows, fmt.Sprintf("%s | %s | %s", cmp.Or(class, kind), s.Area, string([]rune(text)[:min(len([]rune(text)), 90)])))
	}
	slices.Sort(rows)
	testkit.Golden(t, testkit.Path("testdata", "golden", "log-statements.txt"), fmt.Sprintln(len(rows), totals)+strings.Join(rows, "\n")+"\n")
}

func TestDistinctUnknownLinesAreCountedButNotKept(t *testing.T) {
	const lines, allowed = 60_000, 8 << 20
	words := strings.Fields(vocabularyFile)
	source, sink := io.Pipe()
	go func() {
		var block bytes.Buffer
		for i := range lines {
			fmt.Fprintf(&block, "2026-01-01T00:00:00.001Z [a] tick failed %s %s id=%d\n", words[i%len(words)], words[i/len(words)], i)
			if i%1000 == 999 {
				_, _ = block.WriteTo(sink)
			}
		}
		sink.Close()
	}()
	before, r := heap(), NewReader(time.Time{}, func(*Incident) {})
	err := r.Read("log", source)
	grown, counted := heap()-before, 0
	summary := r.Close(time.Time{})
	for _, f := range summary.Findings {
		counted += f.Count
	}
	if err != nil || grown > allowed || len(summary.Findings) > 2*mostFindings || counted < lines*9/10 {
		t.Errorf("%v: %d findings count %d lines, and the heap grew by %d bytes", err, len(summary.Findings), counted, grown)
	}
}

func heap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
