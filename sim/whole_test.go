package sim_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/sim"
)

func prepareRun(tb testing.TB, release, script string, turn sim.Turn) *sim.Simulator {
	tb.Helper()
	simulator, err := sim.NewRun(sim.Scenario{Release: release, Script: script}, turn)
	if err != nil {
		tb.Fatal(err)
	}
	return simulator
}

// chain returns a turn of Anthropic's and OpenAI-compatible models, whose providers each have these profiles.
func chain(names []string, profiles ...string) (turn sim.Turn) {
	for _, name := range names {
		m := sim.Model{Name: name}
		if m.API = provider.OpenAIResponses; strings.HasPrefix(name, "anthropic/") {
			m.API = provider.AnthropicMessages
		}
		for _, id := range profiles {
			m.Profiles = append(m.Profiles, sim.Profile{ID: safetext.NameShownAs(id, id)})
		}
		turn.Models = append(turn.Models, m)
	}
	return turn
}

var withFallback = chain([]string{"anthropic/claude-sonnet-4-5", "openai/gpt-4.1"})

func ExampleNewRun() {
	simulator, _ := sim.NewRun(sim.Scenario{Release: "2026.9.6", Script: "529:on=anthropic@10m"}, withFallback)
	bounds, _ := simulator.Bounds()
	fmt.Println(bounds.AnsweredBy, "answers after", bounds.EarliestFallbackMs, "to", bounds.LatestFallbackMs, "ms")
	// Output: openai/gpt-4.1 answers after 60001 to 90000 ms
}

func TestAFaultOnOneModelLeavesTheOthersAlone(t *testing.T) {
	turn := chain([]string{"anthropic/sonnet", "anthropic/haiku", "local/llama3:8b", "openai/gpt-4.1"})
	for script, want := range map[string]string{
		"400:on=anthropic/sonnet@1h":                      "anthropic/haiku",
		"400:on=Anthropic@1h":                             "local/llama3:8b",
		"400:on=anthropicx2 400:on=local/llama3:8b":       "openai/gpt-4.1",
		"400:on=openai 400":                               "anthropic/sonnet",
		"ECONNREFUSED:on=anthropic@1h":                    "local/llama3:8b",
		"429:on=anthropic/sonnet:retry-after=61 400 400 ": "openai/gpt-4.1",
	} {
		if got, _ := prepareRun(t, "2026.9.6", script, turn).Result(sim.Pin(0.5)); got.AnsweredBy != want || got.EarlyRetry {
			t.Errorf("%s: got %+v, want %s", script, got, want)
		}
	}
}

func TestARunTellsOfCooldownsAndSkippedModels(t *testing.T) {
	turn := chain([]string{"anthropic/sonnet", "anthropic/haiku", "openai/gpt-4.1"}, "anthropic:a")
	timeline, _ := prepareRun(t, "2026.9.6", "529 401", turn).Run(sim.Pin(0.5))
	var got []string
	for _, e := range timeline.Events {
		got = append(got, fmt.Sprint(e.Kind, " ", e.Model, " ", e.StartMs, e.EndMs, e.After))
	}
	want := []string{"window anthropic/sonnet 0 90000 1", "cooldown anthropic/sonnet 1000 31000 2", "skipped anthropic/haiku 1000 1000 2"}
	if !slices.Equal(got, want) || timeline.FallbackMs != 1000 || timeline.Requests[1].Target != "anthropic/sonnet@anthropic:a" {
		t.Errorf("got %q in %+v", got, timeline)
	}
}

func TestRepliesAndTurnsRefuseWhatDoesNotFit(t *testing.T) {
	for want, s := range map[string]sim.Scenario{
		"name a release":                 {Operation: "reply"},
		"is not known on":                {Operation: "run", Channel: sim.OpenAI, Release: "2026.1.29"},
		"a reply goes to a chat channel": {Operation: "reply", Channel: sim.OpenAI, Release: "latest"},
		"a run is a model's":             {Operation: "run", Release: "latest"},
		"has no operation":               {Operation: "flow:reply,message", Release: "latest"},
		"use the operation reply":        {Script: "503 restart", Release: "latest"},
		"takes no duration":              {Script: "restart@5s", Operation: "reply", Release: "latest"},
		"1,000 restarts":                 {Script: "restartx600 restartx600", Operation: "reply", Release: "latest"},
		"use the operation run":          {Script: "529:on=anthropic", Channel: sim.Anthropic, Release: "latest"},
		"did you mean anthropic?":        {Script: "529:on=antropic", Channel: sim.Anthropic, Operation: "run", Release: "latest"},
		"takes only html":                {Script: "429:body=quota", Release: "latest"},
		"use 400:body=billing, ":         {Script: "503:body=quota", Channel: sim.OpenAI},
	} {
		if _, err := sim.New(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
	if _, err := sim.New(sim.Scenario{Operation: "reply"}); !errors.Is(err, sim.ErrNotKnown) {
		t.Errorf("got %v", err)
	}
}

// Discord's nonce is new for each send, so it does not protect a replay.
func TestADuplicateIsSeenAcrossSends(t *testing.T) {
	for script, want := range map[string]bool{"503": false, "ENOTFOUNDx2 503": true, "ENOTFOUNDx3": false} {
		got := play(t, sim.Scenario{Release: "2026.9.6", Channel: sim.Discord, Operation: "reply", Script: script}, sim.Pin(0.5))
		if got.MayDuplicate != want || got.Outcome != sim.Delivered {
			t.Errorf("%s: got %+v", script, got.Result)
		}
	}
}

func TestBoundsCoverEveryPhaseOfTheQueue(t *testing.T) {
	// The first send ends at 2 s, and is due 5 s later. The timer looks within 5 s of that.
	simulator := prepare(t, sim.Scenario{Release: "2026.9.6", Operation: "reply", Script: "ECONNREFUSEDx3"})
	b, _ := simulator.Bounds()
	if usual, _ := simulator.Result(sim.Seed(1)); usual.ElapsedMs != 10_000 || b.EarliestMs != 7000 || b.LatestMs != 11_999 {
		t.Errorf("got %+v within %+v", usual, b)
	}
	if simulator.Find(func(r sim.Result) bool { return r.ElapsedMs >= b.LatestMs }) == nil {
		t.Error("the latest run was not found")
	}
}

func TestTheRequestLimitStopsAnOuterLoop(t *testing.T) {
	simulator := prepare(t, sim.Scenario{Release: "2026.7.1", Channel: sim.Discord, Operation: "reply", Script: "ENOTFOUNDx999999 restart"}).
		WithPolicy(attempts(sim.Discord, 1<<30))
	if r, err := simulator.Result(sim.Seed(1)); !errors.Is(err, sim.ErrTooManyRequests) || r.RequestCount != sim.MaxRequests+1 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestScriptWarnings(t *testing.T) {
	for _, tc := range []struct {
		sim.Scenario
		want string
	}{
		{sim.Scenario{Script: "429:retry_after=1,500"}, "a hint of 1 and then the status 500"},
		{sim.Scenario{Script: "429:retry_after=1, 500 429,500 429:retry_after=1x2,500 429:retry_after=1,ok"}, ""},
		{sim.Scenario{Script: "429:retry-after=3"}, "write retry_after"},
		{sim.Scenario{Script: "429:body=html:retry_after=3"}, "cannot carry"},
		{sim.Scenario{Script: "429:retry-after=45s", Channel: sim.Discord}, "is never read"},
		{sim.Scenario{Script: "429:retry-after-ms=45", Channel: sim.Discord}, "has no retry-after-ms"},
		{sim.Scenario{Script: "429:retry-after=45 429:retry_after=2 429:retry-after=date+3", Channel: sim.Discord}, ""},
		{sim.Scenario{Script: "429:retry_after=3", Channel: sim.OpenAI}, "write retry-after"},
		{sim.Scenario{Script: "429:retry_after=3", Channel: sim.OpenAI, Operation: "run", Release: "2026.9.6"}, ""},
	} {
		if got := strings.Join(prepare(t, tc.Scenario).ScriptWarnings(), "\n"); !strings.Contains(got, tc.want) || tc.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", tc.Script, got, tc.want)
		}
	}
}

func TestUnreachedSteps(t *testing.T) {
	for script, want := range map[string][]string{
		"429 ok 503@1h ok 500x2": {"503@1h", "500x2"},
		"429 503 ok":             nil,
		"400 ok":                 nil,
		"503@401ms 500":          nil,
		"503@1250ms 500":         nil, // only high draws get there
		"503@2s 500":             {"500"},
	} {
		if got := prepare(t, sim.Scenario{Script: script}).Unreached(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func randomScript(r *rand.Rand, answers ...string) string {
	steps := make([]string, 1+r.IntN(4))
	for i := range steps {
		steps[i] = pick(r, answers...)
		if steps[i] != "restart" {
			steps[i] += pick(r, "", "x2", "x5", "x12", fmt.Sprintf("@%ds", 1+r.IntN(100)), fmt.Sprintf("@%dm", 1+r.IntN(14)))
		}
	}
	return strings.Join(steps, " ")
}

func randomWhole(t *testing.T, r *rand.Rand) (*sim.Simulator, string) {
	t.Helper()
	release := pick(r, "2026.7.1", "2026.9.6")
	if r.IntN(2) == 0 {
		s := sim.Scenario{
			Release: release, Channel: pick(r, sim.Telegram, sim.Discord), Operation: "reply", Streaming: pick(r, "off", "off", "partial"),
			Script: randomScript(r, "ECONNREFUSED", "ENOTFOUND", "ENOTFOUND", "connect-timeout", "502", "429:retry_after=3", "restart"),
		}
		return prepare(t, s), fmt.Sprintf("%+v", s)
	}
	profiles := []string{"a", "b", "c"}[:r.IntN(4)]
	turn := chain(append([]string{"anthropic/sonnet"}, []string{"anthropic/haiku", "openai/gpt"}[r.IntN(3):]...), profiles...)
	turn.FromCLI = r.IntN(2) == 0
	script := randomScript(r, "529", "529:on=anthropic", "500", "429:retry-after=20", "429:body=plain:retry-after=1", "401", "404", "timeout",
		"connect-timeout")
	return prepareRun(t, release, script, turn), fmt.Sprintf("%s %s %+v", release, script, turn)
}

func TestNoReplyOrTurnFallsOutsideItsBounds(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	const cases = 200
	proved := 0
	for seed := range uint64(cases) {
		simulator, about := randomWhole(t, r)
		timeline, err := simulator.Run(sim.Seed(seed))
		if err != nil {
			t.Fatal(about, err)
		}
		addsUp(t, about, timeline)
		b, err := simulator.Bounds()
		if err != nil || b.Sampled {
			continue
		}
		proved++
		s, _ := simulator.Sample(t.Context(), seed, 50)
		if s.ElapsedMs.Min < b.EarliestMs || s.ElapsedMs.Max > b.LatestMs || s.Requests.Min < int64(b.MinRequests) ||
			s.Requests.Max > int64(b.MaxRequests) ||
			s.Delivered > 0 && !b.CanDeliver || s.Parked > 0 && !b.CanPark || s.Delivered+s.Parked < s.Runs && !b.CanFail ||
			s.MayDuplicate > 0 && !b.CanDuplicate || s.FellBack > 0 && !b.CanFallBack || s.FellBack < s.Runs && b.AlwaysFallsBack ||
			timeline.FellBack && (timeline.FallbackMs < b.EarliestFallbackMs || timeline.FallbackMs > b.LatestFallbackMs) {
			t.Fatalf("%s:\n%+v is outside\n%+v", about, s, b)
		}
	}
	if proved < cases*9/10 {
		t.Errorf("only %d of %d cases had sound bounds", proved, cases)
	}
}

func BenchmarkSampleRun(b *testing.B) {
	simulator := prepareRun(b, "2026.9.6", "429x9", withFallback)
	if s, err := simulator.Sample(b.Context(), 1, b.N); err != nil || s.Requests.Min != 10 {
		b.Fatal(s, err)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
}
