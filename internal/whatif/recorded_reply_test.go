package whatif_test

import (
	"reflect"
	"strconv"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/sim"
)

// observedReply is what the recorder notes of a whole reply.
type observedReply struct {
	Requests     int
	WaitsMs      []int64 `json:"waits_ms"`
	Outcome      sim.Outcome
	MayDuplicate bool  `json:"may_duplicate"`
	ElapsedMs    int64 `json:"elapsed_ms"`
	// Sends has the requests of each send through the queue, and Unqueued counts the rest.
	Sends    []int
	Unqueued int
	Reason   sim.Loss

	// The rest is for a case that names a shape.
	Seen             sim.Seen
	Messages         int
	Missing, Methods []string
	Doubled          bool
	WholeMs          *int64 `json:"whole_ms"`
}

func withShape(in effective.Inputs, shape sim.Shape) effective.Inputs {
	return in.With(settings.Chunks, strconv.Itoa(shape.Chunks)).With(settings.StreamsFor, strconv.FormatInt(shape.StreamsMs, 10)).
		With(settings.WithMedia, strconv.FormatBool(shape.Media)).With(settings.Group, strconv.FormatBool(shape.Group))
}

func observeReply(t *sim.Timeline, isShaped bool) observedReply {
	o := observedReply{Requests: len(t.Requests), Outcome: t.Outcome, MayDuplicate: t.MayDuplicate, ElapsedMs: t.ElapsedMs, Reason: t.Loss}
	o.WaitsMs, o.Sends = []int64{}, []int{}
	send := 0
	for _, r := range t.Requests {
		o.WaitsMs = append(o.WaitsMs, r.WaitMs)
		switch {
		case r.Unqueued:
			o.Unqueued++
		case r.Send != send:
			o.Sends, send = append(o.Sends, 1), r.Send
		default:
			o.Sends[len(o.Sends)-1]++
		}
		if isShaped {
			o.Methods = append(o.Methods, r.Method)
		}
	}
	o.WaitsMs = o.WaitsMs[:len(o.WaitsMs)-1]
	// The recorder can tell only a spent budget from other losses.
	if t.Outcome == sim.Failed && t.Loss != sim.LostBudget {
		o.Reason = sim.LostUnproven
	}
	if isShaped {
		o.Seen, o.Messages, o.Missing, o.Doubled, o.WholeMs = t.Seen, len(t.Chat), t.Missing.Names(), t.Doubled, t.WholeAtMs
	}
	return o
}

var replyAreas = []string{"delivery", "delivery-shapes", "delivery-discord-shapes", "delivery-slack", "delivery-whatsapp"}

func TestALongReplyIsCalledRecordedOnlyWhereItsChannelHasOne(t *testing.T) {
	for _, id := range []sim.Channel{sim.Telegram, sim.Discord} {
		isHeld := map[string]bool{}
		for _, area := range replyAreas {
			for _, r := range testkit.Recorded[inputs](t, area) {
				if r.Channel == id && r.Reply != nil && !r.Reply.IsShort() {
					isHeld[r.OpenClaw] = true
				}
			}
		}
		for _, served := range release.All() {
			k := caseOf(t, inputs{OpenClaw: served.Version, Channel: id, Operation: "reply", Config: []byte("{}"), Reply: &sim.Shape{Chunks: 2}})
			if got := k.Claim().Evidence; (got == release.Recorded) != isHeld[served.Version] {
				t.Errorf("%s on %s is %s; has recordings: %v", id, served.Version, got, isHeld[served.Version])
			}
		}
	}
}

func TestRecordedReplies(t *testing.T) {
	type recordedReply struct {
		inputs
		Want observedReply
	}
	for _, area := range replyAreas {
		for _, r := range testkit.Recorded[recordedReply](t, area) {
			timeline, err := caseOf(t, r.inputs).Simulator.Run(sim.Pin(r.Draw))
			if err != nil {
				t.Fatalf("%v: %v", r.inputs, err)
			}
			for i, method := range r.Want.Methods {
				if method == "connection" { // the recorder's name for a WhatsApp send that finds none
					r.Want.Methods[i] = "sendMessage"
				}
			}
			if got := observeReply(timeline, r.Reply != nil); !reflect.DeepEqual(got, r.Want) {
				t.Errorf("%v %+v\n got %+v\nwant %+v", r.inputs, r.Reply, got, r.Want)
			}
		}
	}
}
