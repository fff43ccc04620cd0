package compare

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

func TestDifferencesAreRankedWorstFirst(t *testing.T) {
	survives := func(ms int64) whatif.Effect { return whatif.Effect{Retried: true, Requests: 3, SurvivesMs: ms} }
	doubling := func(e whatif.Effect) whatif.Effect {
		e.MayDuplicate = true
		return e
	}
	want := []Difference{
		{Before: survives(1000), Trend: Worse, Aspect: Retrying},
		{Before: survives(90_000), After: survives(2000), Trend: Worse, Aspect: Survival},
		{Before: survives(6000), After: survives(2000), Trend: Worse, Aspect: Survival},
		{Before: survives(1000), After: doubling(survives(9000)), Trend: Worse, Aspect: Duplicates, Mixed: true},
		{Before: survives(90_000), Trend: Worse, Aspect: Retrying, Minor: true},
		{After: doubling(survives(1000)), Trend: Better, Aspect: Retrying},
		{Before: doubling(survives(1000)), After: survives(1000), Trend: Better, Aspect: Duplicates},
		{Before: survives(1000), After: whatif.Effect{Retried: true, Requests: 4, SurvivesMs: 1000}, Trend: Neutral, Aspect: Requests},
	}
	var got []Difference
	for _, w := range slices.Backward(want) {
		d := Difference{Before: w.Before, After: w.After, Minor: w.Minor}
		d.judge()
		d.Aspects = nil
		got = append(got, d)
	}
	if slices.SortStableFunc(got, worstFirst); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestGains(t *testing.T) {
	type effect = whatif.Effect
	type moves = map[Aspect]int
	fallsBack := func(survivesMs, atMs int64) effect {
		return effect{SurvivesMs: survivesMs, CanFallBack: true, AlwaysFallsBack: true, LatestFallbackMs: atMs}
	}
	for name, c := range map[string]struct {
		before, after effect
		want          moves
	}{
		"more patience delays the fallback": {fallsBack(1000, 0), fallsBack(120_000, 90_000), moves{Survival: 1, Fallback: -1}},
		"no fallback is not an early one":   {fallsBack(1000, 5000), effect{SurvivesMs: 1000}, moves{Fallback: -1}},
		"lost and no longer parked":         {effect{Beyond: sim.Parked}, effect{Beyond: sim.Failed}, moves{Parking: -1}},
		"a lost reply does not arrive once": {effect{SurvivesMs: 1000, MayDuplicate: true}, effect{}, moves{Retrying: -1}},
		"a lower bound proves no loss":      {effect{SurvivesMs: 9000}, effect{SurvivesMs: 1000, AtLeast: true}, nil},
		"later in the same outage": {effect{SurvivesMs: 1000, LateMs: 2000}, effect{SurvivesMs: 1000, LateMs: 9000},
			moves{Lateness: -1}},
		"later in a longer outage": {effect{SurvivesMs: 1000, LateMs: 2000}, effect{SurvivesMs: 8000, LateMs: 9000}, moves{Survival: 1}},
	} {
		got := gains(c.before, c.after)
		if maps.DeleteFunc(got, func(_ Aspect, gain int) bool { return gain == 0 }); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// The second account's id prints as ***, which once paired it with the first.
func TestAReleaseDoesNotDifferFromItself(t *testing.T) {
	c, err := config.Loader{}.Load(&syntax.File{Name: "c.json", Text: `{ channels: { discord: { accounts: {
		alpha: { retry: { attempts: 9 } }, SupportBot2026Prod: { retry: { attempts: 1 } } } } } }`})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Faults(c, effective.Inputs{Release: "2026.7.1"}, "2026.7.1", true); err != nil || got.Differs || got.Unchanged == 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhatAnUpgradeWouldRefuse(t *testing.T) {
	for text, want := range map[string]string{
		`{ channels: { telegram: {} } }`: "",
		`{ gateway: { prot: 1 } }`:       "may not start: it refuses gateway.prot",
		`{ meta: { lastTouchedAt: "x" }, channels: { telegram: { retry: { attempts: 9 } } } }`: "would start, but drop channels.telegram.retry",
	} {
		c, err := config.Loader{}.Load(&syntax.File{Name: "c.json", Text: text})
		if err != nil {
			t.Fatal(err)
		}
		got := strings.Join(UpgradeItems(c, testkit.Target(t, "2026.7.1")).Texts(), "")
		if !strings.HasSuffix(got, want) || want == "" && got != "" || UpgradeItems(c, release.Newest()) != nil {
			t.Errorf("%s: got %q", text, got)
		}
	}
}
