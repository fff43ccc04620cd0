package whatif_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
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

type inputs struct {
	ID, OpenClaw, Operation, Account, Script string
	Channel                                  sim.Channel
	Config                                   json.RawMessage
	Env                                      map[string]string
	Draw                                     float64
	Reply                                    *sim.Shape
}

type recording struct {
	inputs
	Want observed
}

// observed is what the recorder notes of a run. Which fields it fills depends on the channel.
type observed struct {
	Requests          int
	WaitsMs           []int64 `json:"waits_ms"`
	Outcome           sim.Outcome
	BackoffMs         []int64 `json:"backoff_ms"`
	StallsS           []int64 `json:"stalls_s"`
	StepsDelivered    []int   `json:"steps_delivered"`
	PlainTextFallback bool    `json:"plain_text_fallback"`
	DeadlineMs        int64   `json:"deadline_ms"`
	Steps             []int
	TextFallback      bool  `json:"text_fallback"`
	DistinctNonces    int   `json:"distinct_nonces"`
	Failover          bool  `json:"surfaced_for_failover"`
	MayDuplicate      *bool `json:"may_duplicate"`
}

func observe(r recording, k *whatif.Case, t *sim.Timeline) observed {
	o := observed{Requests: len(t.Requests), WaitsMs: []int64{}, Outcome: t.Outcome, Failover: t.Failover}
	telegram, discord := r.Channel == sim.Telegram && !k.Target().IsDocumented(), r.Channel == sim.Discord && !k.Target().IsDocumented()
	flow := strings.HasPrefix(r.Operation, "flow:")
	if r.Want.MayDuplicate != nil {
		o.MayDuplicate = &t.MayDuplicate
	}
	if telegram {
		o.BackoffMs = []int64{}
	}
	if telegram && flow {
		o.StepsDelivered = []int{}
	}
	for i, request := range t.Requests {
		if i < len(t.Requests)-1 {
			o.WaitsMs = append(o.WaitsMs, request.WaitMs)
			if telegram {
				o.BackoffMs = append(o.BackoffMs, request.BackoffMs)
			}
		}
		if telegram && request.StallMs > 0 {
			o.StallsS = append(o.StallsS, request.StallMs/1000)
		}
		if telegram && flow && request.OK {
			o.StepsDelivered = append(o.StepsDelivered, request.Step)
		}
		if discord && flow {
			o.Steps = append(o.Steps, request.Step-1)
		}
		if discord && request.Answer == "timeout" {
			o.DeadlineMs = request.StallMs
		}
		o.PlainTextFallback = o.PlainTextFallback || telegram && request.Layer == "fallback"
		o.TextFallback = o.TextFallback || discord && request.Layer == "fallback"
	}
	if discord && k.Target().Has(release.Nonces) && r.Operation != "reaction" {
		// A step has one nonce, and its fallback another.
		for _, request := range t.Requests {
			if request.Layer == "flow" || request.Layer == "fallback" {
				o.DistinctNonces++
			}
		}
	}
	return o
}

// caseOf resolves a recording's inputs, as the command line would.
func caseOf(t *testing.T, r inputs) *whatif.Case {
	t.Helper()
	vars := map[string]string{"HOME": "/nonexistent"}
	maps.Copy(vars, r.Env)
	c, err := config.Loader{Env: config.Ambient(testkit.Variables(vars), "")}.Load(&syntax.File{Text: string(r.Config)})
	if err != nil {
		t.Fatal(err)
	}
	// The recorder's name for a one-shot call through OpenClaw's own library.
	operation := strings.Replace(r.Operation, "simple", "request", 1)
	in := effective.Inputs{Release: r.OpenClaw, Channel: r.Channel, Account: r.Account, Operation: operation, Script: r.Script}
	if r.Reply != nil {
		in = withShape(in, *r.Reply)
	}
	k, err := whatif.Resolve(c, in)
	if err != nil {
		t.Fatalf("%s on %s: %v", r.ID, r.OpenClaw, err)
	}
	return k
}

func (r inputs) String() string {
	return fmt.Sprintf("%s on %s: %s %s, draw %v, %s", r.ID, r.OpenClaw, r.Operation, r.Script, r.Draw, r.Config)
}

func replay(t *testing.T, recordings []recording) {
	t.Helper()
	for _, r := range recordings {
		k := caseOf(t, r.inputs)
		timeline, err := k.Simulator.Run(sim.Pin(r.Draw))
		if err != nil {
			t.Fatalf("%v: %v", r.inputs, err)
		}
		got := observe(r, k, timeline)
		if !reflect.DeepEqual(got, r.Want) {
			t.Errorf("%v\n got %+v\nwant %+v", r.inputs, got, r.Want)
		}
	}
}

func TestRecordedReleases(t *testing.T) {
	for _, area := range []string{"telegram", "discord", "models"} {
		t.Run(area, func(t *testing.T) { replay(t, testkit.Recorded[recording](t, area)) })
	}
}

func TestDocumentedPolicy(t *testing.T) {
	replay(t, testkit.Cases[recording](t, testkit.Path("testdata", "derived", "documented.jsonl")))
}
