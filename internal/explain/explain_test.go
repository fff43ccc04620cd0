package explain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
)

func load(t *testing.T, text string) *config.Config {
	t.Helper()
	if text == "" {
		return config.Loader{}.Defaults()
	}
	f, err := config.Read("openclaw.json", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	c, err := config.Loader{}.Load(f)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func explainText(t *testing.T, configText, asked, log string) *Report {
	t.Helper()
	x := New(load(t, configText), Options{Release: asked, Keep: 10})
	if err := x.Read("log", strings.NewReader(log)); err != nil {
		t.Fatal(err)
	}
	return x.Report()
}

func recorded(t *testing.T, id string) string {
	t.Helper()
	return testkit.Read(t, testkit.Path("testdata", "logs", id+".log"))
}

func TestWhereTheReleaseComesFrom(t *testing.T) {
	const old, recent = `{meta:{lastTouchedVersion:"2026.7.35"}}`, `{meta:{lastTouchedVersion:"2026.9.4"}}`
	for _, c := range []struct{ log, config, asked, want string }{
		{"9.6-two-sends-file", recent, "2026.9.5", "2026.9.5 flag false"},
		{"9.6-two-sends-file", recent, "", "2026.9.6 log false"},
		{"9.6-two-models-console", recent, "", "2026.9.4 config false"},
		{"9.6-two-models-console", old, "", "2026.9.6 log true"},
		{"9.6-tg-403-cli-plain", old, "", "2026.9.6 log true"},
		{"7.1-two-models-console", recent, "", "2026.7.1 log true"},
		{"7.1-two-models-console", old, "", "2026.7.35 config false"},
		{"9.6-tg-429-recovers-console", "", "", "2026.9.6 default true"},
	} {
		r := explainText(t, c.config, c.asked, recorded(t, c.log)).OpenClaw
		if got := fmt.Sprint(r.Version, " ", r.Source, " ", r.Guessed); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestNextSteps(t *testing.T) {
	steady := recorded(t, "9.6-model-503-steady-console")
	answered := strings.Replace(steady[:strings.LastIndex(steady, "next=none")], "decision=surface_error", "decision=fallback_model", 1) +
		"next=anthropic/m\nmodel fallback decision: decision=candidate_succeeded candidate=anthropic/m\n"
	const preview = "telegram stream preview failed: Network request for 'sendMessage' failed!"
	for name, c := range map[string]struct{ log, asked, want string }{
		"the window ends retries":    {steady, "", "[fallback] yes; [setting upgrade] no"},
		"a slow fallback":            {answered, "", "[setting] yes"},
		"a budget that was cut":      {recorded(t, "9.6-model-all-fail-console"), "", "[fallback] yes; [setting] maybe; [upgrade] no"},
		"a release with no retries":  {recorded(t, "7.1-model-529-twice-file"), "", "[fallback] yes; [upgrade] maybe; [setting] no"},
		"a rate limit, with a block": {recorded(t, "7.1-tg-parse-error-and-tg-429-spent-console"), "", "[setting] maybe; [upgrade] no"},
		"a rate limit, without":      {recorded(t, "9.6-tg-429-spent-and-tg-timeout-console"), "", "[setting upgrade] no"},
		"a preview":                  {preview, "latest", "[setting upgrade] no"},
		"a retry that was answered":  {recorded(t, "9.6-model-529-twice-file"), "", ""},
		"a replay that differs":      {steady, "2026.7.1", ""},
	} {
		incidents := explainText(t, "", c.asked, c.log).Recent
		var got []string
		for _, advice := range incidents[len(incidents)-1].Next {
			got = append(got, fmt.Sprint(advice.Changes, " ", advice.Helps))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAReplayThatDiffersSaysSo(t *testing.T) {
	got := explainText(t, "", "2026.7.1", recorded(t, "9.6-model-529-twice-file")).Recent[0]
	if got.Reproduces || !strings.Contains(strings.Join(got.Notes, " "), "does not go as the log did") {
		t.Errorf("%+v", got)
	}
}

const lostTo502 = "telegram final reply failed: Call to 'sendMessage' failed! (502: Bad Gateway)\n"

func TestAReplyThatEndsOtherwiseIsNotReproduced(t *testing.T) {
	got := explainText(t, "", "2026.6.11", lostTo502+"x: drained delivery e on telegram").Recent[0]
	if got.Outcome != "delivered" || got.Command == "" || got.Reproduces {
		t.Errorf("%+v", got)
	}
}

func TestTheSameFaultIsReplayedOnEachSideOfAnUpgrade(t *testing.T) {
	got := explainText(t, "", "", "OpenClaw 2026.7.1 (eb377ac)\n"+lostTo502+"OpenClaw 2026.9.6 (eb377ac)\n"+lostTo502).Recent
	if len(got) != 2 || !strings.Contains(got[0].Command, "2026.7.1") || !strings.Contains(got[1].Command, "2026.9.6") {
		t.Errorf("%+v", got)
	}
}

func TestScriptsOfRepliesFollowTheConfig(t *testing.T) {
	const five = `{channels:{telegram:{streaming:{mode:"off"},retry:{attempts:5}}}}`
	const replayed502 = "telegram final reply failed: Call to 'sendMessage' failed! (502: Bad Gateway)\nx: drained delivery e on telegram"
	for log, want := range map[string]string{
		recorded(t, "7.1-tg-parse-error-and-tg-429-spent-console"): "429:retry_after=2x5",
		replayed502: "ECONNREFUSEDx4 502 ok",
	} {
		incidents := explainText(t, five, "2026.7.1", log).Recent
		if got := incidents[len(incidents)-1]; got.Script != want || !got.Guessed || !got.Reproduces {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestEndlessVarietyIsCountedButNotKept(t *testing.T) {
	const count = 3 * mostReplays
	var log strings.Builder
	for i := range count {
		fmt.Fprintf(&log, "model fallback decision: decision=candidate_failed candidate=openai/g%d next=none detail=401\n", i)
	}
	seen, advised := 0, 0
	x := New(load(t, ""), Options{Keep: 2, Each: func(i Incident) {
		seen++
		advised += min(1, len(i.Next))
	}})
	err := x.Read("log", strings.NewReader(log.String()))
	r, tallied := x.Report(), 0
	for _, tally := range r.Summary {
		tallied += tally.Count
	}
	if err != nil || seen != count || tallied != count || advised != mostAdvised || len(r.Recent) != 2 || len(r.Notes) != 1 {
		t.Errorf("%v: %d seen, %d tallied, %d advised, %d kept, notes %q", err, seen, tallied, advised, len(r.Recent), r.Notes)
	}
	if len(r.Summary) > count/10 || len(x.replays) > mostReplays {
		t.Errorf("%d tallies and %d answers", len(r.Summary), len(x.replays))
	}
}

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	variables := testkit.Variables(map[string]string{"HOME": t.TempDir(), "OPENCLAW_HOME": dir})
	testkit.Lay(t, dir, map[string]string{
		"openclaw-2026-09-04.log":          "2026-09-04T23:00:00Z [a] b",
		"openclaw-2026-09-05.1.log":        "2026-09-05T09:00:00Z [a] b",
		"openclaw-2026-09-05.log":          "2026-09-05T23:00:00Z [a] b",
		"openclaw-2026-09-06.1.log":        "2026-09-06T05:00:00Z [a] b",
		"openclaw-2026-09-06.log":          "2026-09-06T10:00:00Z [a] b\nno time",
		"openclaw-2026-09-07.log":          "\n\x00\x00",
		"openclaw-2026-09-08.log":          "",
		"openclaw-my--work-2026-09-07.log": "2026-09-07T10:00:00Z [a] b",
		"own.1.log":                        "2026-09-07T09:00:00Z [a] b",
		"own.log":                          "2026-09-07T10:00:00Z [a] b",
	})
	const lastDay = "openclaw-2026-09-05.log openclaw-2026-09-06.1.log openclaw-2026-09-06.log"
	for _, c := range []struct{ config, profile, want string }{
		{"", "", lastDay},
		{"", "my-work", "openclaw-my--work-2026-09-07.log"},
		{`{meta:{lastTouchedVersion:"2026.7.1"}}`, "my-work", lastDay},
		{`{logging:{file:"~/own.log"}}`, "", "own.1.log own.log"},
		{`{logging:{file:"~/openclaw-YYYY-MM-DD.log"}}`, "my-work", lastDay},
	} {
		loaded, err := config.Loader{Env: config.Ambient(variables, c.profile)}.Load(&syntax.File{Text: cmp.Or(c.config, "{}")})
		if err != nil {
			t.Fatal(err)
		}
		got, _, err := Locate(loaded, []string{filepath.Join(dir, "missing"), dir}, time.Time{})
		if strings.ReplaceAll(strings.Join(got, " "), dir+"/", "") != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
	_, _, err := Locate(config.Loader{Env: config.Ambient(variables, "other")}.Defaults(), []string{dir}, time.Time{})
	if err == nil || !strings.Contains(err.Error(), "openclaw-other-DATE.log") {
		t.Errorf("got %v", err)
	}
}
