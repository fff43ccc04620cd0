package whatif_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

func wholeTable(t *testing.T, in effective.Inputs) *whatif.Table {
	t.Helper()
	whole, err := resolve(t, in).Whole()
	if err != nil {
		t.Fatal(err)
	}
	return whole.Table(whole.Effects())
}

func singles(t *testing.T, in effective.Inputs) []whatif.Effect {
	t.Helper()
	return slices.Concat(whatif.EffectsOf(resolve(t, in).Singles(), true)...)
}

func row(t *testing.T, in effective.Inputs, fault string) whatif.Effect {
	t.Helper()
	faults := wholeTable(t, in).Faults
	return faults[slices.IndexFunc(faults, func(e whatif.Effect) bool { return e.Fault == fault })]
}

func TestAWholeReplyOrTurnSurvivesItsFigureAndNoMore(t *testing.T) {
	for _, version := range []string{"2026.7.1", "2026.8.1", "2026.9.1", "2026.9.6"} {
		for _, in := range []effective.Inputs{
			{Operation: "reply"},
			{Operation: "reply", Settings: settings.Of(settings.Streaming, "off").With(settings.Attempts, "8").With(settings.Jitter, "0.5")},
			{Operation: "reply", Channel: sim.Discord},
			{Operation: "run", Channel: sim.OpenAI},
			{Operation: "run", Settings: settings.Of(settings.Fallbacks, "anthropic/b", "openai/c").With(settings.AuthProfiles, "2")},
			{Operation: "run", Settings: settings.Of(settings.Fallbacks, "anthropic/b", "openai/c", "openai/d")},
		} {
			in.Release = version
			for _, e := range wholeTable(t, in).Faults {
				through := func(ms int64) (sim.Bounds, bool) {
					in.Script = fmt.Sprintf("%s@%dms", e.Fault, ms)
					b, err := resolve(t, in).Simulator.Bounds()
					return b, err == nil && !b.CanFail && !b.CanPark
				}
				// A bare 429 gains a hint as an outage, which makes it another fault.
				if e.Fault == "429" {
					continue
				}
				if b, survives := through(max(1, e.SurvivesMs)); survives != (e.SurvivesMs > 0) || survives && in.Operation == "reply" &&
					b.LatestMs != e.LateMs {
					t.Errorf("%+v: %+v, but %+v", in, e, b)
				}
				if _, survives := through(e.SurvivesMs + e.SurvivesMs/100 + 1); survives && !e.AtLeast {
					t.Errorf("%+v: %+v survives longer", in, e)
				}
			}
		}
	}
}

func TestWhatHelpsAWholeReplyOrTurn(t *testing.T) {
	for _, tc := range []struct {
		in     effective.Inputs
		fault  string
		want   []string
		beyond sim.Outcome
	}{
		{effective.Inputs{Release: "2026.9.6"}, "502", nil, sim.Failed},
		{effective.Inputs{Release: "2026.9.6", Settings: settings.Of(settings.Streaming, "partial")}, "ECONNREFUSED",
			[]string{"streaming off"}, sim.Failed},
		{effective.Inputs{Release: "2026.7.1"}, "429:retry_after=45", []string{"retry block"}, sim.Failed},
		{effective.Inputs{Release: "2026.7.1", Channel: sim.Discord}, "ECONNREFUSED", []string{"retry block"}, sim.Parked},
		{effective.Inputs{Release: "2026.9.6", Channel: sim.Anthropic}, "529", []string{"maxRetries"}, sim.Failed},
		{effective.Inputs{Release: "2026.9.6", Settings: settings.Of(settings.Fallbacks, "openai/a")}, "429:retry-after=120",
			[]string{"maxRetryDelayMs"}, sim.Failed},
		{effective.Inputs{Release: "2026.7.1", Settings: settings.Of(settings.Fallbacks, "anthropic/a")}, "529",
			[]string{"overloadedBackoffMs"}, sim.Failed},
		{effective.Inputs{Release: "2026.7.1", Channel: sim.Anthropic}, "timeout", []string{"the provider's timeoutSeconds"}, sim.Failed},
	} {
		if got := row(t, tc.in, tc.fault); !slices.Equal(got.Settings, tc.want) || got.Beyond != tc.beyond {
			t.Errorf("%+v: %+v", tc.in, got)
		}
	}
}

func TestAFallbackCanFailATurnThatWouldHaveWaited(t *testing.T) {
	alone := effective.Inputs{Release: "2026.9.6", Operation: "run"}
	backed := alone.With(settings.Fallbacks, "anthropic/b")
	limitMs := wholeTable(t, backed).LongestHintMs
	for _, tc := range []struct {
		in   effective.Inputs
		ms   int64
		want sim.Outcome
	}{{alone, limitMs + 1000, sim.Delivered}, {backed, limitMs, sim.Delivered}, {backed, limitMs + 1000, sim.Failed}} {
		tc.in.Script = fmt.Sprintf("429@%dms", tc.ms)
		if got, err := resolve(t, tc.in).Timeline(); err != nil || got.Outcome != tc.want {
			t.Errorf("%+v: %+v, %v", tc.in, got, err)
		}
	}
}

// The lowest draw makes its last request at 156 s: attempts that find every route resting make none.
func TestTheLowestDrawNeedNotGiveUpFirst(t *testing.T) {
	in := effective.Inputs{Release: "2026.7.1",
		Settings: settings.Of(settings.Attempts, "8").With(settings.MinDelay, "1000").With(settings.Jitter, "0.5")}
	faults := singles(t, in)
	got := faults[slices.IndexFunc(faults, func(c whatif.Effect) bool { return c.Fault == "connect-timeout" })].SurvivesMs
	for ms, canFail := range map[int64]bool{got: false, got + 1: true} {
		in.Script = fmt.Sprintf("connect-timeout@%dms", ms)
		if b, err := resolve(t, in).Simulator.Bounds(); err != nil || b.CanFail != canFail || got < 137_860 || got >= 156_000 {
			t.Errorf("%s: %+v, %v", in.Script, b, err)
		}
	}
}

func TestNoSettingHelpsOnlyWhereNoneDoes(t *testing.T) {
	for _, tc := range []struct {
		in    effective.Inputs
		fault string
		want  bool
	}{
		{effective.Inputs{Release: "2026.7.1"}, "502", true},
		{effective.Inputs{Release: "2026.7.1"}, "timeout", false},
		{effective.Inputs{Release: "2026.7.1", Settings: settings.Of(settings.Attempts, "1")}, "ECONNREFUSED", false},
		{effective.Inputs{Release: "2026.9.6"}, "timeout", true},
		{effective.Inputs{Release: "2026.9.6", Channel: sim.Anthropic}, "529", false},
	} {
		faults := singles(t, tc.in)
		if got := faults[slices.IndexFunc(faults, func(c whatif.Effect) bool { return c.Fault == tc.fault })]; got.NoSettingHelps != tc.want {
			t.Errorf("%+v: %+v", tc.in, got)
		}
	}
}

func TestManyRoutedAttemptsGetAProvedLowerBound(t *testing.T) {
	for _, c := range singles(t, effective.Inputs{Release: "2026.7.1", Settings: settings.Of(settings.Attempts, "100")}) {
		if isRouted := c.Fault == "socket-closed" && c.Operation == "reaction"; c.Sampled || c.SurvivesMore != isRouted {
			t.Errorf("%+v", c)
		}
	}
}

func TestASurveyNamesEachAccountsOwnStreaming(t *testing.T) {
	c, err := config.Loader{}.Load(&syntax.File{Text: `{ channels: { telegram: { accounts: {
		a: { retry: {}, streaming: { mode: "off" } },
		b: { retry: {}, streaming: { mode: "off" } } } } } }`})
	if err != nil {
		t.Fatal(err)
	}
	survey, err := whatif.TakeSurvey(c, effective.Inputs{Release: "2026.7.1", Channel: sim.Telegram}, false)
	if err != nil {
		t.Fatal(err)
	}
	lines := map[string]int{}
	for _, sender := range survey.Channels {
		lines[sender.Accounts[0].Real()] = sender.Reply.Delivery.StreamingFrom.Line
	}
	if lines["a"] != 2 || lines["b"] != 3 {
		t.Error(lines)
	}
}

// A long chain is cut to prove a bound, and the script may name a model that is then gone.
func TestATableIgnoresTheUsersScript(t *testing.T) {
	in := effective.Inputs{Release: "2026.9.6", Script: "529:on=anthropic@10m 503:on=mistral"}.
		With(settings.Fallbacks, "openai/a", "groq/b", "mistral/c")
	if e := row(t, in, "529"); !e.SurvivesMore || e.SurvivesMs == 0 {
		t.Errorf("got %+v", e)
	}
}
