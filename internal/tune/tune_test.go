package tune_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/tune"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim"
)

func resolve(t *testing.T, in effective.Inputs) *whatif.Case {
	t.Helper()
	k, err := whatif.Resolve(config.Loader{}.Defaults(), in)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func TestTune(t *testing.T) {
	for _, tc := range []struct {
		in     effective.Inputs
		goal   whatif.Goal
		want   retry.Policy
		reason string
	}{
		{in: effective.Inputs{Script: "503@1s"}, want: sim.Telegram.DefaultPolicy()},
		{in: effective.Inputs{Script: "503@20s"}, want: retry.Policy{Attempts: 7, MinDelayMs: 400, MaxDelayMs: 30000, Jitter: 0.1}},
		// The middle draw would get by with six.
		{in: effective.Inputs{Script: "503@15s", Channel: sim.Discord},
			want: retry.Policy{Attempts: 7, MinDelayMs: 500, MaxDelayMs: 30000, Jitter: 0.1}},
		{in: effective.Inputs{Script: "503@20s"}, goal: whatif.Goal{WithinMs: 25000, MaxRequests: 3},
			want: retry.Policy{Attempts: 3, MinDelayMs: 20000, MaxDelayMs: 30000, Jitter: 0.1}},
		{in: effective.Inputs{Script: "503@20s"}, goal: whatif.Goal{WithinMs: 10000}, reason: "outage alone"},
		{in: effective.Inputs{Script: "503x5"}, goal: whatif.Goal{MaxRequests: 4}, reason: "no policy was found"},
		{in: effective.Inputs{Script: "503@20s", Release: "2026.7.1"}, reason: "503 is never retried"},
		{in: effective.Inputs{Script: "503@20s", Release: "2026.7.1", Operation: "media"}, reason: "never retried on a media upload"},
		{in: effective.Inputs{Script: "ECONNREFUSED@20s", Release: "latest"}, reason: "no retry setting"},
		{in: effective.Inputs{Script: "503@20s", Channel: sim.OpenAI}, reason: "model calls"},
	} {
		tc.in.Operation = cmp.Or(tc.in.Operation, cmp.Or(tc.in.Channel, sim.Telegram).DefaultOperation())
		k := resolve(t, tc.in)
		got, err := tune.For(k, tc.goal, tc.in.Script)
		if err != nil {
			t.Fatal(err)
		}
		if tc.reason != "" {
			if got.After != nil || !strings.Contains(got.Reason, tc.reason) {
				t.Errorf("%+v: got %+v, %q", tc.in, got.After, got.Reason)
			}
			continue
		}
		if got.After == nil || got.After.Policy != tc.want {
			t.Fatalf("%+v: got %+v, %q", tc.in, got.After, got.Reason)
		}
		if sample, err := k.Simulator.WithPolicy(got.After.Policy).Sample(t.Context(), 1, 500); err != nil || sample.Delivered != 500 {
			t.Errorf("%+v: %+v, %v", tc.in, sample, err)
		}
	}
}

func tuneFor(t *testing.T, in effective.Inputs, goal whatif.Goal, survive ...string) *tune.Tuning {
	t.Helper()
	tuning, err := tune.For(resolve(t, in), goal, survive...)
	if err != nil {
		t.Fatal(err)
	}
	return tuning
}

func changes(t *tune.Tuning) string {
	var texts []string
	for _, c := range t.Changes {
		texts = append(texts, fmt.Sprintf("%s=%s", c.Setting.Name(), c.To))
	}
	return strings.Join(texts, " ")
}

func TestAProposalMeetsEveryGoal(t *testing.T) {
	backed := func(version string) effective.Inputs {
		return effective.Inputs{Release: version, Channel: sim.Anthropic, Settings: settings.Of(settings.Fallbacks, "openai/a")}
	}
	for _, tc := range []struct {
		in      effective.Inputs
		goal    whatif.Goal
		survive []string
		want    string
	}{
		{effective.Inputs{}, whatif.Goal{}, []string{"503x9", "503@20s"}, "attempts=10"},
		{effective.Inputs{}, whatif.Goal{}, []string{"503@20s", "503x9"}, "attempts=10"},
		{effective.Inputs{}, whatif.Goal{MaxRequests: 5}, []string{"503x4", "503@20s"}, "attempts=5 minDelayMs=1500"},
		{effective.Inputs{Channel: sim.Discord}, whatif.Goal{}, []string{"45s"}, "attempts=8"},
		{effective.Inputs{Release: "2026.7.1", Channel: sim.Discord, Operation: "reply"}, whatif.Goal{}, []string{"ECONNREFUSED@5s"},
			"attempts=5"},
		{effective.Inputs{Release: "2026.9.6", Operation: "reply", Settings: settings.Of(settings.Streaming, "partial")}, whatif.Goal{},
			[]string{"ECONNREFUSED@20s"}, `mode="off"`},
		{effective.Inputs{Operation: "reaction"}, whatif.Goal{WithinMs: 8000}, []string{"timeout"}, "timeoutSeconds=5"},
		{backed("2026.9.6"), whatif.Goal{FallbackWithinMs: 10_000}, []string{"529:on=anthropic@10m"}, "maxRetries=2"},
		{effective.Inputs{Release: "2026.9.6", Settings: settings.Of(settings.Fallbacks, "anthropic/b").With(settings.MaxRetries, "0")},
			whatif.Goal{FallbackWithinMs: 120_000}, nil, ""},
		// The lowest draw would get by with eight.
		{effective.Inputs{Release: "2026.7.1", Operation: "message",
			Settings: settings.Of(settings.Attempts, "8").With(settings.MinDelay, "1000").With(settings.Jitter, "0.5")},
			whatif.Goal{}, []string{"connect-timeout@150s"}, "attempts=9"},
		{backed("2026.9.6"), whatif.Goal{FallbackWithinMs: 10_000}, []string{"529x2"}, ""},
		{backed("2026.9.6"), whatif.Goal{}, []string{"429@2m"}, "maxRetryDelayMs=120000"},
		{backed("2026.7.1"), whatif.Goal{FallbackWithinMs: 10_000}, []string{"429:on=anthropic@10m"}, "rateLimitedProfileRotations=0"},
		{backed("2026.7.1"), whatif.Goal{}, []string{"529@20s"}, "overloadedBackoffMs=20000"},
		{effective.Inputs{Release: "2026.9.1", Operation: "run"}, whatif.Goal{}, []string{"529@10s"}, "maxRetries=5"},
	} {
		got := tuneFor(t, tc.in, tc.goal, tc.survive...)
		if !got.Met || changes(got) != tc.want {
			t.Errorf("%+v, %v: got %q, %s", tc.in, tc.survive, changes(got), got.Reason)
			continue
		}
		for _, g := range got.Goals {
			in := got.Proposal.Inputs()
			in.Script = g.Script
			missed := resolve(t, in).Simulator.Find(func(r sim.Result) bool {
				return r.Outcome != sim.Delivered || tc.goal.FallbackWithinMs > 0 && r.FallbackMs > tc.goal.FallbackWithinMs
			})
			if missed != nil {
				t.Errorf("%+v misses the goal: %+v", in, missed.Result)
			}
		}
	}
}

func TestWhatIsSaidWhenNoSettingWillDo(t *testing.T) {
	for _, tc := range []struct {
		in        effective.Inputs
		goal      whatif.Goal
		survive   []string
		want, not string
	}{
		{effective.Inputs{Release: "2026.7.1"}, whatif.Goal{}, []string{"ECONNREFUSED@9s", "502"}, "502 is never retried", "timeoutSeconds"},
		{effective.Inputs{Release: "2026.7.1", Operation: "media"}, whatif.Goal{}, []string{"timeout"}, "channels.telegram.timeoutSeconds",
			"no setting helps"},
		{effective.Inputs{Release: "2026.9.6", Operation: "media"}, whatif.Goal{}, []string{"timeout"}, "no retry setting", "timeoutSeconds"},
		{effective.Inputs{Release: "2026.7.1", Channel: sim.OpenAI, Operation: "request"}, whatif.Goal{}, []string{"429:retry-after=120"},
			"WAIT_SECONDS 120", "fallback"},
		{effective.Inputs{Release: "2026.9.6", Channel: sim.OpenAI, Operation: "request"}, whatif.Goal{}, []string{"429:retry-after=120"},
			"model calls", "WAIT_SECONDS"},
		{effective.Inputs{Release: "2026.9.6", Operation: "run"}, whatif.Goal{FallbackWithinMs: 10_000}, nil, "no fallback model", "no value"},
		{effective.Inputs{Release: "2026.9.6", Operation: "run"}, whatif.Goal{}, []string{"529@100s"},
			"a fallback model on another provider would", "WAIT_SECONDS"},
		{effective.Inputs{Release: "2026.9.6", Channel: sim.Anthropic, Settings: settings.Of(settings.Fallbacks, "openai/a")},
			whatif.Goal{FallbackWithinMs: 10_000}, []string{"timeout:on=anthropic@1h"},
			"models.providers.anthropic.timeoutSeconds 10 and maxRetries 0", "another provider"},
		{effective.Inputs{Channel: sim.Discord}, whatif.Goal{WithinMs: 85_000, MaxRequests: 10}, []string{"timeoutx4 503x5", "503@80s"},
			"for all of them", "never"},
	} {
		got := tuneFor(t, tc.in, tc.goal, tc.survive...)
		if got.Met || got.After != nil || got.Proposal != nil || !strings.Contains(got.Reason, tc.want) || strings.Contains(got.Reason, tc.not) {
			t.Errorf("%+v, %v: got %q, %s", tc.in, tc.survive, changes(got), got.Reason)
		}
	}
}

func TestADurationIsTunedForTheKindsThatCanBeSurvived(t *testing.T) {
	got := tuneFor(t, effective.Inputs{Release: "2026.7.1", Operation: "message"}, whatif.Goal{}, "45 s")
	var hopeless []string
	for _, g := range got.Goals {
		if g.After == nil {
			hopeless = append(hopeless, strings.TrimSuffix(g.Script, "@45s"))
		}
	}
	if want := []string{"500", "502", "503", "ECONNRESET", "socket-closed", "timeout"}; got.Met || changes(got) != "attempts=8" ||
		!slices.Equal(hopeless, want) {
		t.Errorf("got %q, and nothing for %v", changes(got), hopeless)
	}
}

func TestSampledBoundsMeetNoGoal(t *testing.T) {
	in := effective.Inputs{Release: "2026.9.6", Script: "529@10m"}
	for i := range 12 {
		in = in.With(settings.Fallbacks, append(in.Settings.List(settings.Fallbacks), fmt.Sprint("openai/m", i))...)
	}
	k := resolve(t, in)
	if b, err := k.Simulator.Bounds(); err != nil || !b.Sampled || b.CanFail {
		t.Fatalf("this needs a script that every seed gets through, with no proof: %+v, %v", b, err)
	}
	got, err := tune.For(k, whatif.Goal{}, in.Script)
	if err != nil || got.After != nil && got.After.Bounds.Sampled || got.After == nil && !strings.Contains(got.Reason, "to prove it") {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestOnARealReleaseTheGoalIsTheWholeReplyOrTurn(t *testing.T) {
	turn := tuneFor(t, effective.Inputs{Release: "2026.9.6", Channel: sim.Anthropic}, whatif.Goal{}, "529@5s")
	if !turn.Met || turn.Operation != "run" || len(turn.Changes) > 0 {
		t.Errorf("a call fails, but the whole turn gets through as it is: %+v", turn)
	}
	const script = "ENOTFOUNDx2 parse-error ENOTFOUNDx2"
	in := effective.Inputs{Release: "2026.7.1"}
	if reply := tuneFor(t, in, whatif.Goal{}, "502"); reply.Operation != "reply" {
		t.Errorf("got %+v", reply)
	}
	in = effective.Inputs{Release: "2026.9.6"}.With(settings.Streaming, "partial")
	if reply := tuneFor(t, in, whatif.Goal{}, script); !reply.Met || changes(reply) != `mode="off"` {
		t.Errorf("a streamed reply does not get through: %+v", reply)
	}
	in.Operation = "message"
	if send := tuneFor(t, in, whatif.Goal{}, script); !send.Met || len(send.Changes) > 0 {
		t.Errorf("the single send that was asked about does: %+v", send)
	}
}
