package whatif

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/settings"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim"
)

const (
	// manyTimes is how often a fault is repeated to stand for one that never ends, where time cannot.
	manyTimes = 500
	// horizonMs is the longest outage that a reply is put through.
	horizonMs = 24 * 3_600_000
)

// Effect is what a fault that does not go away does to a send, a reply, a call or a turn, whatever
// the random waits. In a turn, the fault is that of every model.
type Effect struct {
	Fault     string `json:"fault"`
	Operation string `json:"operation"`
	Retried   bool   `json:"retried"`
	Requests  int    `json:"requests"`
	// SurvivesMs is the longest outage that always ends in delivery. AtLeast says that longer ones were not tried.
	SurvivesMs int64 `json:"survives_ms"`
	AtLeast    bool  `json:"at_least"`
	// SurvivesMore says that SurvivesMs is what the first attempts or models alone are proved to outlast.
	SurvivesMore bool `json:"survives_more,omitempty"`
	// Sampled says that there were too many ways to go for a proof.
	Sampled bool `json:"sampled,omitempty"`
	// LateMs is the latest that a reply arrives in an outage of SurvivesMs.
	LateMs       int64 `json:"late_ms,omitempty"`
	MayDuplicate bool  `json:"may_duplicate"`
	// Beyond is the worst end of a reply or turn in an outage that it does not survive.
	Beyond sim.Outcome `json:"beyond,omitempty"`
	// CutShort says that the reader is then left with a part of the reply.
	CutShort bool `json:"cut_short,omitempty"`
	// Long is the effect on [LongReply], where this one is on a short reply because no shape was named. It names no settings.
	Long *Effect `json:"long,omitempty"`

	// These are for a single send or call.
	EarlyRetry bool `json:"early_retry"`
	Failover   bool `json:"failover"`

	// These say when a turn first asks a fallback.
	CanFallBack        bool  `json:"can_fall_back,omitempty"`
	AlwaysFallsBack    bool  `json:"always_falls_back,omitempty"`
	EarliestFallbackMs int64 `json:"earliest_fallback_ms,omitempty"`
	LatestFallbackMs   int64 `json:"latest_fallback_ms,omitempty"`

	// Settings names those that would let a send or a reply survive longer, or that change a call's or a turn's times.
	Settings       []string `json:"settings"`
	NoSettingHelps bool     `json:"no_setting_helps"`
}

// IsWhole reports whether the effect is on a whole reply or turn.
func (e Effect) IsWhole() bool { return e.Operation == channel.Reply || e.Operation == channel.Run }

// IsLike reports whether a user would see no difference between two effects, their faults and settings aside.
func (e Effect) IsLike(other Effect) bool {
	if !e.IsWhole() && (e.Retried != other.Retried || e.Requests != other.Requests) {
		return false
	}
	return e.AtLeast == other.AtLeast && e.Sampled == other.Sampled && e.MayDuplicate == other.MayDuplicate && e.Beyond == other.Beyond &&
		e.EarlyRetry == other.EarlyRetry && e.Failover == other.Failover &&
		e.CanFallBack == other.CanFallBack && e.AlwaysFallsBack == other.AlwaysFallsBack &&
		human.RoughlyEqual(e.SurvivesMs, other.SurvivesMs) && human.RoughlyEqual(e.LateMs, other.LateMs) &&
		human.RoughlyEqual(e.EarliestFallbackMs, other.EarliestFallbackMs) && human.RoughlyEqual(e.LatestFallbackMs, other.LatestFallbackMs)
}

// CommonFaults returns the faults of the case's table.
func (k *Case) CommonFaults() []fault.Common {
	switch operation := k.Scenario().Operation; {
	case operation == channel.Reply:
		return fault.Catalogue(fault.OfReply)
	case operation == channel.Run:
		return fault.Catalogue(fault.OfTurn)
	case k.Channel().IsChat():
		return fault.Catalogue(fault.OfSend)
	}
	return fault.Catalogue(fault.OfCall)
}

// Effects returns the effect of each common fault, with the settings that bear on it.
func (k *Case) Effects() []Effect {
	k = k.AsAsked()
	return k.effects(k.Probes())
}

// effects leaves out a fault that the channel cannot have.
func (k *Case) effects(probes []Remedy) (table []Effect) {
	long := k.Long()
	for _, f := range k.CommonFaults() {
		e, err := k.Effect(f.Step, probes)
		if err != nil {
			continue
		}
		if long != nil {
			onLong, _ := long.Effect(f.Step, nil) // its script has just been played
			e.Long = &onLong
		}
		table = append(table, e)
	}
	return table
}

// EffectsOf returns each case's [Case.Effects], with or without their settings. It works out equal ones once.
func EffectsOf(cases []*Case, withSettings bool) [][]Effect {
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	tables, keys, first := make([][]Effect, len(cases)), make([]string, len(cases)), map[string]int{}
	for i, k := range slices.Backward(cases) { // turns come last, and take longest
		keys[i] = k.Key()
		if _, seen := first[keys[i]]; seen {
			continue
		}
		first[keys[i]] = i
		work.Go(func() error {
			if withSettings {
				tables[i] = k.Effects()
			} else {
				tables[i] = k.AsAsked().effects(nil)
			}
			return nil
		})
	}
	_ = work.Wait() // none of them fails
	for i, key := range keys {
		tables[i] = tables[first[key]]
	}
	return tables
}

// Key is equal for cases that play alike, as those of many accounts and agents do.
func (k *Case) Key() string {
	turn, _ := json.Marshal(k.Turn()) // it holds only plain values
	return fmt.Sprintf("%+v%s", k.Scenario(), turn)
}

// LongOutage returns a script, fit to show, in which a fault goes on for an hour.
func LongOutage(f fault.Step) string {
	const hourMs, times = 3_600_000, 100
	if f.Lasting(hourMs).CountsDown() { // as an outage, it would carry a hint of the whole hour
		return f.Repeated(times).String()
	}
	return f.Lasting(hourMs).String()
}

// Endless returns a script in which a fault outlasts all that the case does about it.
func (k *Case) Endless(f fault.Step) string {
	switch operation := k.Scenario().Operation; {
	case operation == channel.Run:
		return f.Repeated(sim.MaxRequests).String()
	case operation == channel.Reply && k.Simulator.Policy().Attempts <= manyTimes: // a day of more would take too long to follow
		return f.Lasting(horizonMs).String()
	}
	return f.Repeated(manyTimes).String()
}

// Effect works out what one fault does, and which of the probes would change that.
func (k *Case) Effect(f fault.Step, probes []Remedy) (Effect, error) {
	endless, err := k.WithScript(k.Endless(f))
	if err != nil {
		return Effect{}, err
	}
	hardest := &Case{endless.Setup, endless.Simulator.Hardest()}
	low := quickest(hardest.Simulator)
	proof, isCut := hardest.provable(low)
	b := bounds(proof)
	e := Effect{
		Fault: f.String(), Operation: k.Scenario().Operation, Retried: low.RequestCount > 1, Requests: min(low.RequestCount, manyTimes),
		SurvivesMs: b.EarliestLastRequestMs, AtLeast: low.Outcome == sim.Delivered && (isCut || alwaysDelivers(b)), SurvivesMore: isCut,
		Sampled: b.Sampled, Settings: []string{}, CanFallBack: b.CanFallBack, AlwaysFallsBack: b.AlwaysFallsBack,
		EarliestFallbackMs: b.EarliestFallbackMs, LatestFallbackMs: b.LatestFallbackMs,
	}
	switch e.Operation {
	case channel.Run:
		e.AtLeast, e.Beyond = isCut, sim.Failed
	case channel.Reply:
		k.addArrival(&e, f, b)
	default:
		e.MayDuplicate, e.EarlyRetry, e.Failover = low.MayDuplicate, low.EarlyRetry, low.Failover
	}
	if low.Outcome != sim.Delivered && probes != nil {
		if f.Kind != fault.Timeout && f.Kind != fault.ConnectTimeout {
			probes = slices.DeleteFunc(slices.Clone(probes), func(p Remedy) bool { return p.isDeadline })
		}
		endless.addSettings(&e, low, probes)
	}
	return e, nil
}

// provable returns a simulator whose bounds can be proved. Where the random waits decide the number of requests, each further
// attempt or model multiplies the ways to go, so it then has only the first few, which prove a lower bound.
func (k *Case) provable(low sim.Result) (proof *sim.Simulator, isCut bool) {
	const mostRoutedAttempts, mostFallbacks = 48, 2
	isRouted := k.Channel().HasRoutes() && k.Scenario().Operation != channel.Reply && low.RequestCount != low.AttemptsUsed
	if isRouted && low.AttemptsUsed > mostRoutedAttempts {
		fewer := k.Simulator.Policy()
		fewer.Attempts = mostRoutedAttempts
		return k.Simulator.WithPolicy(fewer), true
	}
	fallbacks := k.Fallbacks()
	if len(fallbacks) > mostFallbacks && k.Target().Recovery().Backoff != nil && low.RequestCount != play(k.Simulator, 1).RequestCount {
		if shorter, err := k.With(settings.Of(settings.Fallbacks, fallbacks[:mostFallbacks]...)); err == nil {
			return shorter.Simulator, true
		}
	}
	return k.Simulator, false
}

// addArrival notes how a reply ends in an endless outage, whose bounds are b, and in the longest one that it survives.
func (k *Case) addArrival(e *Effect, f fault.Step, b sim.Bounds) {
	e.SurvivesMs, e.CutShort = min(e.SurvivesMs, horizonMs), b.CanLosePart
	writtenMs := k.Scenario().Shape.StreamsMs
	switch {
	case e.AtLeast && k.Simulator.Policy().Attempts > manyTimes:
		e.MayDuplicate = b.CanDuplicate
		return
	case e.AtLeast:
		e.MayDuplicate, e.LateMs = b.CanDuplicate, b.LatestMs-writtenMs
		return
	case b.CanFail:
		e.Beyond = sim.Failed
	default:
		e.Beyond = sim.Parked
	}
	if longest, err := k.Simulator.WithScript(f.Lasting(e.SurvivesMs).String()); err == nil && e.SurvivesMs > 0 {
		b = bounds(longest)
		e.LateMs, e.MayDuplicate, e.Sampled = b.LatestMs-writtenMs, b.CanDuplicate, e.Sampled || b.Sampled
	}
}

// addSettings notes the probes under which the case's script goes otherwise than in before.
func (k *Case) addSettings(e *Effect, before sim.Result, probes []Remedy) {
	waitsLonger := false
	for _, p := range probes {
		// Several changes together are named only if none does it alone.
		if slices.Contains(e.Settings, p.Name) || p.isCombined && len(e.Settings) > 0 {
			continue
		}
		after, ok := p.Quickest(k.Scenario().Script)
		if !ok {
			continue
		}
		differs := after.LastRequestMs != before.LastRequestMs || after.FallbackMs != before.FallbackMs
		if after.LastRequestMs > before.LastRequestMs || differs && !k.Channel().IsChat() {
			e.Settings = append(e.Settings, p.Name)
		}
		waitsLonger = waitsLonger || lastStallMs(after) > lastStallMs(before)
	}
	// A longer deadline helps a send that is only slow. On a real release, a call goes on to fallback models, which are a setting.
	goesOn := e.Failover || !k.Channel().IsChat() && k.IsFirstPart()
	e.NoSettingHelps = len(e.Settings) == 0 && !goesOn && (e.IsWhole() || !waitsLonger)
}

// lastStallMs returns how long a run waits for its last answer.
func lastStallMs(r sim.Result) int64 { return r.ElapsedMs - r.LastRequestMs }
