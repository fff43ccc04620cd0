package whatif_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

type recordedTurn struct {
	ID, OpenClaw, Entry, Script string
	Config, Settings            json.RawMessage
	WorkspaceSettings           json.RawMessage `json:"workspace_settings"`
	Env                         map[string]string
	Draw                        float64
	TurnsAtMs                   []int64 `json:"turns_at_ms"`
	Want                        struct {
		observedTurn
		Turns []struct {
			observedTurn
			CoolingUntilMs map[string]int64 `json:"cooling_until_ms"`
		}
	}
}

type observedTurn struct {
	WaitsMs []int64 `json:"waits_ms"`
	Outcome sim.Outcome
	Targets []string
}

func (r recordedTurn) prepare() (*whatif.Case, error) {
	vars := map[string]string{"HOME": "/nonexistent"}
	maps.Copy(vars, r.Env)
	files := map[string]string{
		"openclaw.json":                     string(r.Config),
		"agents/main/agent/settings.json":   string(r.Settings),
		"workspace/.openclaw/settings.json": string(r.WorkspaceSettings),
	}
	c, err := config.Loader{Env: config.Ambient(testkit.Variables(vars), "")}.WithTexts(files).LoadFile("openclaw.json")
	if err != nil {
		return nil, err
	}
	var times []string
	for _, ms := range r.TurnsAtMs {
		times = append(times, strconv.FormatInt(ms, 10))
	}
	in := effective.Inputs{Release: r.OpenClaw, Operation: channel.Run, Script: r.Script}
	return whatif.Resolve(c, in.With(settings.Entry, cmp.Or(r.Entry, settings.FromCLI)).With(settings.TurnsAt, strings.Join(times, ",")))
}

func observeTurn(outcome sim.Outcome, requests []sim.Request) observedTurn {
	o := observedTurn{Outcome: outcome, WaitsMs: []int64{}, Targets: []string{}}
	for i, request := range requests {
		if o.Targets = append(o.Targets, request.Target); i+1 < len(requests) {
			o.WaitsMs = append(o.WaitsMs, request.WaitMs)
		}
	}
	return o
}

func TestRecordedWholeTurns(t *testing.T) {
	t.Parallel()
	for _, r := range testkit.Recorded[recordedTurn](t, "recovery") {
		k, err := r.prepare()
		if err != nil {
			t.Errorf("%s on %s: %v", r.ID, r.OpenClaw, err)
			continue
		}
		timeline, err := k.Simulator.Run(sim.Pin(r.Draw))
		if err != nil {
			t.Fatal(r.ID, err)
		}
		got, want := []observedTurn{observeTurn(timeline.Outcome, timeline.Requests)}, []observedTurn{r.Want.observedTurn}
		for i, turn := range timeline.Turns {
			got, want = append(got, observeTurn(turn.Outcome, turn.Requests)), append(want, r.Want.Turns[i].observedTurn)
			for profile, untilMs := range r.Want.Turns[i].CoolingUntilMs {
				isIt := func(e sim.Event) bool {
					return e.Kind == sim.EventCooldown && e.Profile == profile && e.EndMs == untilMs
				}
				if !strings.HasPrefix(profile, "inline") && !slices.ContainsFunc(timeline.Joined().Events, isIt) {
					t.Errorf("%s on %s: after turn %d, %s does not cool until %d", r.ID, r.OpenClaw, i+1, profile, untilMs)
				}
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s on %s: %s, draw %v\n got %+v\nwant %+v", r.ID, r.OpenClaw, r.Script, r.Draw, got, want)
		}
	}
}

// TestTheBoundsOfEachRecordedTurnHoldItsSeeds covers what a conversation carries over: cooldowns end at times that jitter moves.
func TestTheBoundsOfEachRecordedTurnHoldItsSeeds(t *testing.T) {
	t.Parallel()
	for _, r := range testkit.Recorded[recordedTurn](t, "recovery") {
		k, err := r.prepare()
		if err != nil || len(r.TurnsAtMs) < 2 {
			continue
		}
		for turn := range k.Simulator.Turns() {
			one := k.Simulator.ForTurn(turn)
			b, _ := one.Bounds()
			for seed := range uint64(5) {
				got, _ := one.Result(sim.Seed(seed))
				isInside := b.EarliestMs <= got.ElapsedMs && got.ElapsedMs <= b.LatestMs &&
					b.MinRequests <= got.RequestCount && got.RequestCount <= b.MaxRequests
				if !b.Sampled && (!isInside || got.Outcome == sim.Failed && !b.CanFail || got.Outcome == sim.Delivered && !b.CanDeliver) {
					t.Errorf("%s on %s, turn %d, seed %d: %+v is outside %+v", r.ID, r.OpenClaw, turn+1, seed, got, b)
				}
			}
		}
	}
}
