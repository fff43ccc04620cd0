package compare

import (
	"cmp"
	"slices"

	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/whatif"
	"github.com/retrylint/retrylint/sim"
)

// Difference is a fault that ends differently for a send, a reply, a call or a turn.
type Difference struct {
	// Channel is a chat channel, or the provider of a call or of a turn's primary model.
	Channel   string          `json:"channel"`
	Accounts  []safetext.Name `json:"accounts,omitempty"`
	Agents    []safetext.Name `json:"agents,omitempty"`
	Operation string          `json:"operation"`
	// Trend and Aspect are those of the gravest change for the worse or, with none, for the better.
	Trend  Trend  `json:"trend"`
	Aspect Aspect `json:"aspect"`
	// Aspects has all that changes, the gravest first. Mixed says that some of it is for the worse and some for the better.
	Aspects []Aspect `json:"aspects"`
	Mixed   bool     `json:"mixed"`
	// Minor marks an operation other than the channel's usual one, such as a reaction.
	Minor bool `json:"minor"`
	// Long marks a difference for a long, streamed reply, which is listed where that fares otherwise than a short one.
	Long bool `json:"long,omitempty"`
	// Only After has the settings that would change it.
	Before whatif.Effect `json:"before"`
	After  whatif.Effect `json:"after"`
}

// Trend is which way a difference goes.
type Trend string

// The trends.
const (
	Worse   Trend = "worse"
	Better  Trend = "better"
	Neutral Trend = "neutral"
)

// Aspect is what differs.
type Aspect string

// The aspects.
const (
	Retrying   Aspect = "retrying" // whether any outage is outlasted
	Parking    Aspect = "parking"  // whether a reply that is given up waits for a restart, or is lost
	Fallback   Aspect = "fallback" // whether and when a turn asks a fallback model
	Survival   Aspect = "survival" // the longest outage that is outlasted
	Duplicates Aspect = "duplicates"
	Lateness   Aspect = "lateness"
	Failover   Aspect = "failover"
	EarlyRetry Aspect = "early-retry"
	Requests   Aspect = "requests"
)

var gravestFirst = []Aspect{Retrying, Parking, Fallback, Survival, Duplicates, Lateness, Failover, EarlyRetry, Requests}

// gains returns how each aspect moves: above zero for the better.
func gains(before, after whatif.Effect) map[Aspect]int {
	copes := func(e whatif.Effect) bool { return e.SurvivesMs > 0 || e.Retried && !e.IsWhole() }
	gains := map[Aspect]int{
		Retrying: gain(copes(before), copes(after)),
		Fallback: cmp.Or(gain(before.CanFallBack, after.CanFallBack), gain(before.AlwaysFallsBack, after.AlwaysFallsBack),
			-roughGain(before.LatestFallbackMs, after.LatestFallbackMs)),
	}
	if before.Beyond != "" && after.Beyond != "" {
		gains[Parking] = gain(before.Beyond == sim.Parked, after.Beyond == sim.Parked)
	}
	if gains[Retrying] != 0 { // what is not retried cannot be doubled, and that is no comfort
		return gains
	}
	// A lower bound that is the smaller of the two proves nothing.
	if survival := roughGain(before.SurvivesMs, after.SurvivesMs); survival > 0 && !before.AtLeast || survival < 0 && !after.AtLeast {
		gains[Survival] = survival
	}
	// Lateness is that of the longest outage survived, so it compares only where that is the same.
	if human.RoughlyEqual(before.SurvivesMs, after.SurvivesMs) && before.LateMs > 0 && after.LateMs > 0 {
		gains[Lateness] = -roughGain(before.LateMs, after.LateMs)
	}
	gains[Duplicates] = -gain(before.MayDuplicate, after.MayDuplicate)
	gains[Failover], gains[EarlyRetry] = gain(before.Failover, after.Failover), -gain(before.EarlyRetry, after.EarlyRetry)
	return gains
}

// roughGain compares two times as a user would see them.
func roughGain(beforeMs, afterMs int64) int {
	if human.RoughlyEqual(beforeMs, afterMs) {
		return 0
	}
	return cmp.Compare(afterMs, beforeMs)
}

func gain(before, after bool) int {
	switch {
	case after && !before:
		return 1
	case before && !after:
		return -1
	}
	return 0
}

// judge sets the trend and the aspects.
func (d *Difference) judge() {
	gains := gains(d.Before, d.After)
	d.Aspects = slices.DeleteFunc(slices.Clone(gravestFirst), func(a Aspect) bool { return gains[a] == 0 })
	switch worse := slices.IndexFunc(d.Aspects, func(a Aspect) bool { return gains[a] < 0 }); {
	case worse >= 0:
		d.Trend, d.Aspect, d.Mixed = Worse, d.Aspects[worse], slices.ContainsFunc(d.Aspects, func(a Aspect) bool { return gains[a] > 0 })
	case len(d.Aspects) > 0:
		d.Trend, d.Aspect = Better, d.Aspects[0]
	default:
		d.Trend, d.Aspect, d.Aspects = Neutral, Requests, []Aspect{Requests}
	}
}

// worstFirst puts what gets worse first, and within a trend the gravest aspect, then the greatest swing.
func worstFirst(a, b Difference) int {
	trends := []Trend{Worse, Better, Neutral}
	return cmp.Or(
		slices.Index(trends, a.Trend)-slices.Index(trends, b.Trend),
		gain(b.Minor, a.Minor),
		slices.Index(gravestFirst, a.Aspect)-slices.Index(gravestFirst, b.Aspect),
		cmp.Compare(b.swingMs(), a.swingMs()),
	)
}

func (d Difference) swingMs() int64 {
	ms := d.After.SurvivesMs - d.Before.SurvivesMs
	if d.Aspect == Fallback {
		ms = d.After.LatestFallbackMs - d.Before.LatestFallbackMs
	}
	return max(ms, -ms)
}
