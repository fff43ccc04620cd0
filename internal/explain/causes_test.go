package explain

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/logs"
)

func causeLog(t *testing.T, id string) string {
	t.Helper()
	return testkit.Read(t, testkit.Path("testdata", "logs", "causes", id+".log"))
}

func TestTheWordsForEachCase(t *testing.T) {
	var out strings.Builder
	for _, c := range testkit.CauseCases(t) {
		x := New(load(t, ""), Options{})
		if err := x.Read("log", strings.NewReader(c.Text)); err != nil {
			t.Fatal(err)
		}
		r := x.Report()
		fmt.Fprintln(&out, c.ID)
		for _, cause := range r.Causes {
			fmt.Fprintf(&out, "  %s %s: %s (%s)\n", cause.Severity, cause.Cause, cause.Text, cause.When)
			if cause.Cause != logs.UnknownCause {
				fmt.Fprintln(&out, strings.TrimRight("    "+cause.Repair+" | "+cause.Command, " |"))
			}
		}
		for _, note := range r.Notes {
			fmt.Fprintln(&out, "  note:", note)
		}
	}
	testkit.Golden(t, testkit.Path("testdata", "golden", "causes.txt"), out.String())
}

func TestEveryClassHasItsWords(t *testing.T) {
	var classes []logs.Class
	phrases := testkit.Read(t, testkit.Path("internal", "logs", "phrases.txt"))
	for _, heading := range regexp.MustCompile(`(?m)^\[\S+ ([\w-]+)(?: ([\w-]+))?[ \]]`).FindAllStringSubmatch(phrases, -1) {
		classes = append(classes, logs.Class{Cause: logs.Cause(heading[1]), Variant: heading[2]})
	}
	if len(classes) == 0 {
		t.Error("no heading has a cause")
	}
	source := testkit.Read(t, testkit.Path("internal", "logs", "cause.go"))
	for _, cause := range regexp.MustCompile(`Cause = "(.*)"`).FindAllStringSubmatch(source, -1) {
		classes = append(classes, logs.Class{Cause: logs.Cause(cause[1])})
	}
	for _, class := range classes {
		if w := wordings()[class]; w.text == "" || w.repair == "" && class.Cause != logs.UnknownCause {
			t.Errorf("%+v", class)
		}
	}
}

func TestNoReplayOrAdviceForWhatCannotBePlayed(t *testing.T) {
	for _, id := range []string{"context-overflow-9.6", "empty-answer-9.6", "no-api-key", "feishu-reply-failed", "plan-limit-9.6"} {
		if got := explainText(t, "", "", causeLog(t, id)).Recent[0]; got.Command != "" || got.Next != nil {
			t.Errorf("%s: %+v", id, got)
		}
	}
	pinned := strings.ReplaceAll(causeLog(t, "override-disables-fallbacks"), "github-copilot", "openai")
	_, free, _ := strings.Cut(pinned, "\n")
	with, without := explainText(t, "", "", pinned).Recent[0], explainText(t, "", "", free).Recent[0]
	if with.Next != nil || without.Next == nil {
		t.Errorf("under /model: %+v; without it: %+v", with.Next, without.Next)
	}
}

func TestAPartlyLostReplyIsReplayedAsOne(t *testing.T) {
	got := explainText(t, "", "", causeLog(t, "long-reply-part-lost-9.6")).Recent[0]
	if !got.Reproduces || !strings.HasSuffix(got.Command, "--chunks 2 ok 502") {
		t.Errorf("%+v", got)
	}
}

func TestALockedKeyIsReplayedAfterTheTurnThatLockedIt(t *testing.T) {
	config := testkit.Read(t, testkit.Path("testdata", "logs", "gateway-9.6", "openclaw.json"))
	got := explainText(t, config, "2026.9.6", recorded(t, "9.6-model-401-and-model-401-again-console")).Recent[1]
	if !got.Reproduces || !strings.Contains(got.Command, "--turns-at") || !strings.HasSuffix(got.Command, " 401") {
		t.Errorf("%+v", got)
	}
}

func TestACutStreamIsReplayedAsOne(t *testing.T) {
	for _, id := range []string{"stream-cut-7.1", "stream-cut-9.6"} {
		if got := explainText(t, "", "", causeLog(t, id)).Recent[0]; !got.Reproduces || !strings.Contains(got.Command, ":after=text") {
			t.Errorf("%s: %+v", id, got)
		}
	}
}

func TestLive(t *testing.T) {
	dir := t.TempDir()
	c := load(t, fmt.Sprintf(`{logging:{file:%q}}`, filepath.Join(dir, "own.log")))
	if _, err := LiveCauses(c, Options{}); err == nil || !strings.Contains(err.Error(), "there is no log at") {
		t.Errorf("got %v", err)
	}
	testkit.Lay(t, dir, map[string]string{
		"own.1.log": causeLog(t, "login-expired"),
		"own.log":   causeLog(t, "a-bad-night-9.6") + "[a] tick failed\n[b] tick failed\n",
	})
	night := time.Date(2026, 12, 29, 22, 0, 0, 0, time.UTC)
	for want, o := range map[string]Options{
		"error stopped, error billing, error rate-limit, warning server-error, note unknown": {Now: night},
		"error stopped, error billing, warning rate-limit, warning server-error, note " +
			"unknown": {Now: night.Add(5 * time.Hour)},
		"error stopped, error billing, note " +
			"unknown": {Since: night.Add(-450 * time.Second)},
		"error stopped, error billing, error rate-limit, warning login-expired, warning server-error, note unknown": {Since: night.AddDate(-1, 0,
			0)},
	} {
		items, err := LiveCauses(c, o)
		var got []string
		for _, it := range items {
			got = append(got, fmt.Sprint(it.Severity, " ", it.Topic))
		}
		if err != nil || !slices.Equal(got, strings.Split(want, ", ")) {
			t.Errorf("%+v: got %q, %v", o, got, err)
		}
	}
}

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 9, 6, 10, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"90m": "09-06 08:30", "2d": "09-04 10:00", "09:15": "09-06 09:15", "22:30": "09-05 22:30", "2026-09-01": "09-01 00:00",
		"2026-09-01T07:00": "09-01 07:00", "5": "", "": "", "-2d": "", "2days": "", "soon": "",
	} {
		if got, err := ParseSince(text, now); (err != nil) != (want == "") || err == nil && got.Format("01-02 15:04") != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestNoCommandThatErasesCommentsIsOffered(t *testing.T) {
	log := testkit.Read(t, testkit.Path("docs", "examples", "home", "gateway.log"))
	for _, c := range []struct{ config, place string }{
		{`{agents: {defaults: {model: "openai/gpt-5.4"}}}`, ""},
		{`{agents: {defaults: {model: "openai/gpt-5.4"}}} // a note`, ", in agents.defaults.model.fallbacks"},
		{`{channels: {slack: {retry: 1}}} // its error keeps it out of replays`, ", in agents.defaults.model.fallbacks"},
		{`{agents: {list: [{id: "a", model: "openai/gpt-5.4"}]}}`, ", in the agent's own model.fallbacks"},
	} {
		x := New(load(t, c.config), Options{})
		if err := x.Read("log", strings.NewReader(log)); err != nil {
			t.Fatal(err)
		}
		causes := x.Report().Causes
		cause := causes[slices.IndexFunc(causes, func(cause Cause) bool { return cause.Cause == logs.Overloaded })]
		if !strings.HasSuffix(cause.Repair, "a key for"+c.place) || strings.Contains(cause.Command, "fallbacks add") != (c.place == "") {
			t.Errorf("%s: %s | %s", c.config, cause.Repair, cause.Command)
		}
	}
}
