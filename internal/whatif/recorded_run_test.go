package whatif_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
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
	Want                        observedTurn
}

type observedTurn struct {
	WaitsMs []int64 `json:"waits_ms"`
	Outcome sim.Outcome
	Targets []string
}

func (r recordedTurn) replay() (observedTurn, error) {
	vars := map[string]string{"HOME": "/nonexistent"}
	maps.Copy(vars, r.Env)
	files := config.Overlay(config.Disk{}, map[string]string{
		"openclaw.json":                     string(r.Config),
		"agents/main/agent/settings.json":   string(r.Settings),
		"workspace/.openclaw/settings.json": string(r.WorkspaceSettings),
	})
	c, err := config.Loader{Env: config.Ambient(testkit.Variables(vars), ""), Source: files}.LoadFile("openclaw.json")
	if err != nil {
		return observedTurn{}, err
	}
	in := effective.Inputs{Release: r.OpenClaw, Operation: channel.Run, Script: r.Script}
	k, err := whatif.Resolve(c, in.With(settings.Entry, cmp.Or(r.Entry, settings.FromCLI)))
	if err != nil {
		return observedTurn{}, err
	}
	timeline, err := k.Simulator.Run(sim.Pin(r.Draw))
	if err != nil {
		return observedTurn{}, err
	}
	o := observedTurn{Outcome: timeline.Outcome}
	for _, request := range timeline.Requests {
		o.WaitsMs, o.Targets = append(o.WaitsMs, request.WaitMs), append(o.Targets, request.Target)
	}
	o.WaitsMs = o.WaitsMs[:len(o.WaitsMs)-1]
	return o, nil
}

func TestRecordedWholeTurns(t *testing.T) {
	t.Parallel()
	for _, r := range testkit.Recorded[recordedTurn](t, "recovery") {
		got, err := r.replay()
		if err != nil || !reflect.DeepEqual(got, r.Want) {
			t.Errorf("%s on %s: %s, draw %v\n got %+v, %v\nwant %+v", r.ID, r.OpenClaw, r.Script, r.Draw, got, err, r.Want)
		}
	}
}
