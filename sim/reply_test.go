package sim_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim"
)

func randomReply(r *rand.Rand) sim.Scenario {
	s := sim.Scenario{
		Release: pick(r, "2026.5.2", "2026.6.11", "2026.7.1", "2026.7.1", "2026.7.35", "2026.9.6", "2026.9.6"), Operation: "reply",
		Channel: pick(r, sim.Telegram, sim.Telegram, sim.Telegram, sim.Discord), Streaming: pick(r, "", "off", "partial", "partial", "block"),
		BlockStreaming: r.IntN(8) == 0,
		Shape: sim.Shape{
			Chunks: pick(r, 1, 1, 2, 3), StreamsMs: pick[int64](r, 0, 1000, 2600, 6000, 24_000), Media: r.IntN(5) == 0, Group: r.IntN(4) == 0,
		},
	}
	if r.IntN(3) == 0 {
		s.Policy = retry.Policy{Attempts: 1 + r.IntN(5), MinDelayMs: pick(r, 300.0, 1500), MaxDelayMs: 5000, Jitter: pick(r, 0.1, 0.5)}
	}
	if r.IntN(8) == 0 {
		s.Release, s.Channel, s.Shape.Media = "latest", pick(r, sim.Slack, sim.WhatsApp), false
	}
	return s
}

var replyFaults = []string{"ECONNREFUSED", "ECONNREFUSED", "socket-closed", "timeout", "502", "429", "429:retry_after=3"}

func TestNoReplyFallsOutsideItsBounds(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 400 {
		scenario := randomReply(r)
		for range 1 + r.IntN(3) {
			scenario.Script += pick(r, "", "", "ok ", "okx3 ", "ok@4s ") + pick(r, replyFaults...) + pick(r, "", "x4", "@3s", "@40s") + " "
		}
		simulator := prepare(t, scenario)
		b, err := simulator.Bounds()
		if err != nil || b.Sampled {
			t.Fatalf("%+v: not proved: %v", scenario, err)
		}
		for range 10 {
			timeline, _ := simulator.Run(func() float64 { return pick(r, 0, 0.9999999999, r.Float64()) })
			got := timeline.Result
			canEndSo := map[sim.Seen]bool{sim.SeenWhole: b.CanDeliver, sim.SeenPartial: b.CanLosePart, sim.SeenNothing: b.CanLoseAll}
			if got.ElapsedMs < b.EarliestMs || got.ElapsedMs > b.LatestMs || got.RequestCount < b.MinRequests || got.RequestCount > b.MaxRequests ||
				!canEndSo[got.Seen] || got.MayDuplicate && !b.CanDuplicate || (got.Seen == sim.SeenWhole) != (got.Outcome == sim.Delivered) {
				t.Fatalf("%+v:\n%+v is outside\n%+v", scenario, got, b)
			}
			addsUp(t, fmt.Sprintf("%+v", scenario), timeline)
		}
	}
}

// The longest outage that a reply is said to survive must hold for any shorter one, wherever it begins.
func TestAReplyOutlastsWhatItsHardestStartDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 300 {
		scenario, fault := randomReply(r), pick(r, "ECONNREFUSED", "ECONNREFUSED", "502", "socket-closed", "timeout", "429:retry_after=3")
		clean := play(t, scenario, sim.Pin(0)).RequestCount
		scenario.Script, scenario.FromAnyRequest = fault+"@24h", true
		simulator := prepare(t, scenario)
		all, _ := simulator.Bounds()
		hardest, _ := simulator.Hardest().Bounds()
		if hardest.EarliestLastRequestMs != all.EarliestLastRequestMs {
			t.Fatalf("%+v: the hardest start outlasts %d ms, but some start only %d",
				scenario, hardest.EarliestLastRequestMs, all.EarliestLastRequestMs)
		}
		survivesMs := min(all.EarliestLastRequestMs, 24*3_600_000)
		scenario.FromAnyRequest = false
		for try := 0; try < 12 && survivesMs > 0; try++ {
			scenario.Script = strings.Repeat("ok ", r.IntN(clean)) + fmt.Sprintf("%s@%dms", fault, pick(r, survivesMs, 1+r.Int64N(survivesMs)))
			if got := play(t, scenario, sim.Seed(uint64(try))); got.Outcome != sim.Delivered {
				t.Fatalf("%+v: said to survive %d ms, but got %+v", scenario, survivesMs, got.Result)
			}
		}
	}
}

func TestWhatTheChatHoldsAtTheEnd(t *testing.T) {
	const whole = 100
	for name, tc := range map[string]struct {
		sim.Scenario
		chat   []sim.Message
		loss   sim.Loss
		freeze *sim.Freeze
	}{
		"a skipped start": {
			Scenario: sim.Scenario{Script: "ECONNREFUSED@5s", Shape: sim.Shape{Chunks: 2}},
			chat:     []sim.Message{{From: 67, To: whole}}, loss: sim.LostPartSent,
		},
		"a stale preview": {
			Scenario: sim.Scenario{Script: "okx2 ENOTFOUND@30s", Streaming: "partial", Shape: sim.Shape{StreamsMs: 5000}},
			chat:     []sim.Message{{To: 20, Preview: true}}, loss: sim.LostUnqueued,
		},
		"the oldest queue, which sends it all again": {
			Scenario: sim.Scenario{Release: "2026.5.2", Channel: sim.Discord, Script: "ok 502x3 restart", Shape: sim.Shape{Chunks: 2}},
			chat:     []sim.Message{{To: 67}, {To: 67}, {From: 67, To: whole}}, freeze: &sim.Freeze{EndMs: 61_500},
		},
		"a dropped file": {
			Scenario: sim.Scenario{Script: "413", Channel: sim.Discord, Shape: sim.Shape{Media: true}},
			chat:     []sim.Message{{To: whole}}, loss: sim.LostUnnoticed,
		},
		"a group's quota": {
			Scenario: sim.Scenario{Streaming: "partial", Shape: sim.Shape{StreamsMs: 30_000, Group: true}},
			chat:     []sim.Message{{To: whole, Preview: true}}, freeze: &sim.Freeze{StartMs: 19_000, EndMs: 60_000},
		},
	} {
		tc.Release, tc.Operation = cmp.Or(tc.Release, "2026.9.6"), "reply"
		got := play(t, tc.Scenario, sim.Pin(0.5))
		if !slices.Equal(got.Chat, tc.chat) || got.Loss != tc.loss || fmt.Sprint(got.Freeze) != fmt.Sprint(tc.freeze) {
			t.Errorf("%s: got %+v, %q, %+v", name, got.Chat, got.Loss, got.Freeze)
		}
	}
}

func TestRepliesRefuseWhatTheyCannotHave(t *testing.T) {
	for want, s := range map[string]sim.Scenario{
		"1 to 50 chunks, not 51":             {Shape: sim.Shape{Chunks: 51}},
		"at most 30 min":                     {Shape: sim.Shape{StreamsMs: 30*60_000 + 1}},
		"a file on Slack":                    {Channel: sim.Slack, Shape: sim.Shape{Media: true}},
		"on Slack only the operation reply":  {Channel: sim.Slack, Operation: "message"},
		"WhatsApp has a socket":              {Channel: sim.WhatsApp, Script: "ENOTFOUND"},
		"on WhatsApp is not known on OpenCl": {Channel: sim.WhatsApp, Release: "2026.7.1"},
	} {
		s.Release, s.Operation = cmp.Or(s.Release, "latest"), cmp.Or(s.Operation, "reply")
		if _, err := sim.New(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", s, err, want)
		}
	}
}

func BenchmarkSampleReply(b *testing.B) {
	for name, shape := range map[string]sim.Shape{"short": {}, "long": {Chunks: 3, StreamsMs: 10_000}} {
		simulator := prepare(b, sim.Scenario{Release: "2026.7.1", Operation: "reply", Script: "ECONNREFUSED@3m", Shape: shape})
		b.Run(name, func(b *testing.B) {
			if _, err := simulator.Sample(b.Context(), 1, b.N); err != nil {
				b.Fatal(err)
			}
		})
	}
}
