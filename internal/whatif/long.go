package whatif

import (
	"strconv"

	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/sim"
)

// LongReply is the reply that answers are also given for, unless a shape is named. A short text alone would flatter.
var LongReply = sim.Shape{Chunks: 2, StreamsMs: 10_000}

// AsAsked returns the case as tables and goals take it: an outage can begin anywhere in a reply whose shape is named.
func (k *Case) AsAsked() *Case {
	if k.Scenario().Operation != channel.Reply || !k.Inputs().NamesShape() || k.Scenario().FromAnyRequest {
		return k
	}
	if moved, err := Prepare(k.FromAnyRequest()); err == nil {
		return moved
	}
	return k
}

// Long returns the case of [LongReply], or nil for any but a reply whose shape is not named.
func (k *Case) Long() *Case {
	if k.Scenario().Operation != channel.Reply || k.Inputs().NamesShape() {
		return nil
	}
	shape := settings.Of(settings.Chunks, strconv.Itoa(LongReply.Chunks)).With(settings.StreamsFor, strconv.FormatInt(LongReply.StreamsMs, 10))
	long, _ := prepared(k.FromAnyRequest().With(shape)) // every channel has that shape
	return long
}

// LongDiffers reports whether a long reply survives for over a tenth less, or more, than a short one does.
func (e Effect) LongDiffers() bool {
	return e.Long != nil && 10*min(e.SurvivesMs, e.Long.SurvivesMs) < 9*max(e.SurvivesMs, e.Long.SurvivesMs)
}
