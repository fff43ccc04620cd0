package sim_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim"
)

func prepare(tb testing.TB, s sim.Scenario) *sim.Simulator {
	tb.Helper()
	simulator, err := sim.New(s)
	if err != nil {
		tb.Fatal(err)
	}
	return simulator
}

func play(t *testing.T, s sim.Scenario, draws sim.Draws) *sim.Timeline {
	t.Helper()
	timeline, err := prepare(t, s).Run(draws)
	if err != nil {
		t.Fatal(err)
	}
	return timeline
}

func attempts(channel sim.Channel, n int) retry.Policy {
	p := channel.DefaultPolicy()
	p.Attempts = n
	return p
}

func Example() {
	simulator, _ := sim.New(sim.Scenario{Release: "2026.7.1", Script: "429 503"})
	timeline, _ := simulator.Run(sim.Seed(1))
	for _, r := range timeline.Requests {
		fmt.Println(r.AtMs, r.Reason)
	}
	// Output:
	// 0 rate limited: retried, attempt 2 of 3
	// 1000 service unavailable: not retried on sends
}

func TestTimelines(t *testing.T) {
	for want, s := range map[string]sim.Scenario{
		"0 429, 400 ECONNRESET, 1200 200":                          {Script: " 429,econnreset\t200"},
		"0 503, 400 ok":                                            {Script: "503@400ms"},
		"0 503, 400 503, 1200 ok":                                  {Script: "503@401ms"},
		"0 429, 400 503, 1200 503, 2800 504, 6000 ok":              {Script: "429 503@1s 504", Policy: attempts(sim.Telegram, 9)},
		"0 429:retry_after=45, 30000 429:retry_after=15, 45750 ok": {Script: "429@45s"},
		"0 429:retry_after=1, 1050 429:retry_after=1, 2100 ok":     {Script: "429:retry_after=1@2s"},
		"0 429:retry-after=3, 3000 ok":                             {Script: "429@2.5s", Channel: sim.OpenAI},
		"0 500, 437 429:retry-after=date+2, 2000 ok":               {Script: "500 429:retry-after=date+2", Channel: sim.OpenAI},
		"0 timeout, 60400 ok":                                      {Script: "timeout"},
		"0 timeout, 15500 ok":                                      {Script: "timeout@10s", Channel: sim.Discord},
		"0 503, 500 503, 1500 503": {Script: "503x9", Channel: sim.Discord, Release: "latest",
			Policy: attempts(sim.Discord, 9)},
		"0 503": {Script: "503", Channel: sim.Discord, Release: "2026.4.29"},
	} {
		var got []string
		for _, r := range play(t, s, sim.Pin(0.5)).Requests {
			got = append(got, fmt.Sprint(r.AtMs, " ", r.Answer))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%+v: got %q, want %q", s, got, want)
		}
	}
}

func TestMarks(t *testing.T) {
	for _, tc := range []struct {
		sim.Scenario
		duplicate, early bool
	}{
		{sim.Scenario{Script: "ECONNREFUSED connect-timeout"}, false, false},
		{sim.Scenario{Script: "ETIMEDOUT 429"}, true, false},
		{sim.Scenario{Script: "429 429 503"}, false, false}, // nothing follows the 503
		{sim.Scenario{Script: "503", Operation: "reaction"}, false, false},
		{sim.Scenario{Script: "503 ok", Operation: "flow:reaction,message"}, false, false},
		{sim.Scenario{Script: "socket-closed", Release: "2026.7.1"}, true, false},
		{sim.Scenario{Script: "503:retry_after=9", Release: "2026.7.1", Channel: sim.Discord}, true, true},
		{sim.Scenario{Script: "503", Release: "2026.6.35", Channel: sim.Discord}, false, false},
		{sim.Scenario{Script: "429:retry_after=31"}, false, true},
		{sim.Scenario{Script: "429:retry_after=31", Release: "2026.7.1"}, false, false},
	} {
		if got := play(t, tc.Scenario, sim.Pin(0.5)); got.MayDuplicate != tc.duplicate || got.EarlyRetry != tc.early {
			t.Errorf("%+v: got %+v", tc.Scenario, got.Result)
		}
	}
}

func TestScriptErrorsPointAtTheStep(t *testing.T) {
	for step, want := range map[string]string{
		"timout": "did you mean timeout?", "5o3": "did you mean 503?", "5xx": "did you mean 500?", "503*3": "did you mean 503x3?",
		"302": "400 to 599", "503x0": "from 1", "503x99999999999999999999": "from 1", "503@20": "with a unit", "503@-1s": "above 0",
		"503x2@5s": "not both", "503@5sx2": "not both", "ok:retry_after=1": "no options", "429:retryafter=1": "did you mean retry_after?",
		"429:retry_after=2s": "plain number", "429:retry_after=NaN": "plain number", "429:retry_after": "needs a value",
		"429:retry_after=1e10": "limit", "429:retry-after=0x7fffffffff": "limit", "502:body=xml": "only html", "parse-error": "only Telegram",
	} {
		_, err := sim.New(sim.Scenario{Channel: sim.Discord, Script: "ok " + step + " ok"})
		if e, ok := errors.AsType[*sim.ScriptError](err); !ok || e.Script[e.Start:e.End] != step || !strings.Contains(e.Message, want) {
			t.Errorf("%s: got %v, want %q", step, err, want)
		}
	}
}

func TestRequestLimit(t *testing.T) {
	for script, want := range map[string]error{"429x99999": nil, "429x100000": sim.ErrTooManyRequests, "503@1s": sim.ErrTooManyRequests} {
		_, err := prepare(t, sim.Scenario{Script: script, Policy: retry.Policy{Attempts: math.MaxInt}}).Result(sim.Seed(1))
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", script, err, want)
		}
	}
}

// Users pin seeds in their own docs, so the sequence must never change.
func TestSeedsAreStable(t *testing.T) {
	if got := play(t, sim.Scenario{Script: "429 503"}, sim.Seed(1)).ElapsedMs; got != 1149 {
		t.Errorf("got %d", got)
	}
}

func TestSampleMatchesItsRunsOnAnyNumberOfCores(t *testing.T) {
	simulator := prepare(t, sim.Scenario{Channel: sim.Discord, Script: "503@15s", Policy: attempts(sim.Discord, 6)})
	const runs = 501
	var delivered int
	var times []int64
	for i := range runs {
		r, _ := simulator.Result(sim.Seed(7 + uint64(i)))
		if times = append(times, r.ElapsedMs); r.Outcome == sim.Delivered {
			delivered++
		}
	}
	slices.Sort(times)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var first *sim.Sample
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		s, err := simulator.Sample(t.Context(), 7, runs)
		if first = cmp.Or(first, s); err != nil || !reflect.DeepEqual(s, first) {
			t.Fatalf("%d cores: %+v, %v; want %+v", cores, s, err, first)
		}
	}
	d, binned := first.ElapsedMs, 0
	for _, bin := range d.Histogram {
		binned += bin.Runs
	}
	got, want := []int64{d.Min, d.P50, d.P90, d.P99, d.Max}, []int64{times[0], times[250], times[450], times[495], times[500]}
	if first.Delivered != delivered || delivered == runs || binned != runs || !slices.Equal(got, want) {
		t.Errorf("got %+v; want %d delivered and times %v", first, delivered, want)
	}
}

func BenchmarkSample(b *testing.B) {
	for _, release := range []string{"documented", "2026.7.1"} {
		b.Run(release, func(b *testing.B) {
			simulator := prepare(b, sim.Scenario{Release: release, Script: "429 ECONNREFUSED ok"})
			if _, err := simulator.Sample(b.Context(), 1, b.N); err != nil {
				b.Fatal(err)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
			b.ReportMetric(float64(memory.HeapSys)/(1<<20), "heap-MiB")
		})
	}
}
