package sim_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim"
)

func TestExtremeDrawsAreNotTheExtremeResults(t *testing.T) {
	scenario := sim.Scenario{Channel: sim.Discord, Script: "503@15s", Policy: attempts(sim.Discord, 8)}
	for draw, want := range map[float64]int64{0: 28400, 0.999: 17047, 0.3: 30260} {
		if got := play(t, scenario, sim.Pin(draw)).ElapsedMs; got != want {
			t.Errorf("draw %v: got %d, want %d", draw, got, want)
		}
	}
	// The latest run makes its sixth request 1 ms before the outage ends, then waits 16 s + 10%.
	simulator := prepare(t, scenario)
	want := sim.Bounds{CanDeliver: true, EarliestMs: 15000, LatestMs: 14999 + 17600, MinRequests: 6, MaxRequests: 7, CanDuplicate: true,
		EarliestLastRequestMs: 15000}
	if got, err := simulator.Bounds(); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	if simulator.Find(func(r sim.Result) bool { return r.ElapsedMs >= want.LatestMs }) == nil {
		t.Error("the latest run was not found")
	}
	if found := simulator.Find(func(r sim.Result) bool { return r.ElapsedMs > want.LatestMs }); found != nil {
		t.Errorf("found %+v", found.Result)
	}
}

func TestTooManyPathsAreLabelledSampled(t *testing.T) {
	p := retry.Policy{Attempts: 1 << 40, MinDelayMs: 1, MaxDelayMs: 1000, Jitter: 1}
	if b, err := prepare(t, sim.Scenario{Script: "503@10m 504@10m", Policy: p}).Bounds(); err != nil || !b.Sampled || !b.CanDeliver {
		t.Errorf("got %+v, %v", b, err)
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomScenario(r *rand.Rand) sim.Scenario {
	s := sim.Scenario{
		Release: pick(r, "documented", "2026.5.2", "2026.5.28", "2026.7.1", "2026.9.6"),
		Channel: pick(r, sim.Telegram, sim.Telegram, sim.Telegram, sim.Discord, sim.OpenAI),
		Policy: retry.Policy{
			Attempts: 1 + r.IntN(12), MinDelayMs: pick(r, 0, 300, 700, 950, 2000, 1.1e9),
			MaxDelayMs: pick(r, 0, 1100, 5000, 30000, 9e9), Jitter: pick(r, 0, 0.1, 0.5, 1),
		},
	}
	if s.Channel.IsChat() {
		s.Operation = pick(r, "message", "reaction", "reaction", "media", "flow:media,message,message")
	}
	steps := make([]string, 1+r.IntN(3))
	for i := range steps {
		steps[i] = pick(r, "429", "429", "429:retry_after=1.5", "503", "ECONNREFUSED", "socket-closed", "ETIMEDOUT", "connect-timeout", "timeout",
			"429:retry-after=date+3") +
			pick(r, "", "x3", "x20", fmt.Sprintf("@%dms", 1+r.IntN(3000)), fmt.Sprintf("@%ds", 1+r.IntN(70)))
	}
	s.Script = strings.Join(steps, " ")
	return s
}

func TestNoDrawsFallOutsideTheBounds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const scenarios = 300
	proved := 0
	for range scenarios {
		scenario := randomScenario(r)
		simulator := prepare(t, scenario)
		b, err := simulator.Bounds()
		if err != nil || b.Sampled {
			continue
		}
		proved++
		for seed := range uint64(40) {
			draws := sim.Seed(seed)
			if seed%2 == 0 { // the corners are where bounds break
				draws = func() float64 { return pick(r, 0, 0.9999999999, r.Float64()) }
			}
			got, _ := simulator.Result(draws)
			if got.ElapsedMs < b.EarliestMs || got.ElapsedMs > b.LatestMs || got.RequestCount < b.MinRequests || got.RequestCount > b.MaxRequests ||
				got.Outcome == sim.Failed && !b.CanFail || got.Outcome == sim.Delivered && !b.CanDeliver ||
				got.MayDuplicate && !b.CanDuplicate || got.EarlyRetry && !b.CanRetryEarly {
				t.Fatalf("%+v:\n%+v is outside\n%+v", scenario, got, b)
			}
		}
	}
	if proved < scenarios*9/10 {
		t.Errorf("only %d of %d scenarios had sound bounds", proved, scenarios)
	}
}

func TestTimelinesAddUp(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(1000) {
		scenario := randomScenario(r)
		timeline := play(t, scenario, sim.Seed(seed))
		if quick, _ := prepare(t, scenario).Result(sim.Seed(seed)); quick != timeline.Result {
			t.Fatalf("%+v: Result gives %+v, Run %+v", scenario, quick, timeline.Result)
		}
		addsUp(t, fmt.Sprintf("%+v", scenario), timeline)
	}
}

func addsUp(t *testing.T, about string, timeline *sim.Timeline) {
	t.Helper()
	now := timeline.Requests[0].AtMs
	for _, request := range timeline.Requests {
		if request.AtMs != now || request.WaitMs < request.WaitMinMs || request.WaitMs > request.WaitMaxMs || request.Reason == "" ||
			request.Layer == "" {
			t.Fatalf("%s: at %d ms comes %+v", about, now, request)
		}
		now += request.StallMs + request.WaitMs
	}
}
