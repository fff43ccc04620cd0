package whatif

import (
	"math"
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/effective"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/retry/stainless"
	"github.com/retrylint/retrylint/sim"
)

// A bare 429 is in neither list as an outage: there it gains a hint, which makes it another fault.
var (
	replyFaults = []string{"429:retry_after=45", "500", "502", "503", "ECONNRESET", "ECONNREFUSED", "ENOTFOUND", "socket-closed", "timeout", "connect-timeout"}
	runFaults   = []string{"429", "429:retry-after=30", "429:retry-after=120", "500", "503", "529", "ECONNRESET", "timeout", "401"}
)

// horizonMs is the longest outage that a reply is put through.
const horizonMs = 24 * 3_600_000

// Story is what the common faults do to a whole reply or run.
type Story struct {
	Operation string           `json:"operation"`
	Evidence  release.Evidence `json:"evidence"`
	// Delivery is set for a reply on Telegram, and Chain for a run.
	Delivery *effective.Delivery `json:"delivery,omitempty"`
	Chain    *effective.Chain    `json:"chain,omitempty"`
	Faults   []Endurance         `json:"faults"`
	// WindowMs, if above 0, ends a model's retries whatever maxRetries says.
	WindowMs               int64 `json:"window_ms,omitempty"`
	WindowSparesRateLimits bool  `json:"window_spares_rate_limits,omitempty"`
	// LongestHintMs, if above 0, is the longest rate-limit hint that a turn with a fallback waits out.
	LongestHintMs int64 `json:"longest_hint_ms,omitempty"`
}

// Endurance is how a whole story fares in an outage of one kind, for any jitter
// and any phase of the queue. In a run, the outage is that of every model.
type Endurance struct {
	Fault string `json:"fault"`
	// SurvivesMs is the longest outage that always ends in delivery. AtLeast says that longer ones were not tried.
	SurvivesMs int64 `json:"survives_ms"`
	AtLeast    bool  `json:"at_least,omitempty"`
	// Sampled says that there were too many ways to go for a proof.
	Sampled bool `json:"sampled,omitempty"`
	// LateMs is the latest that a reply arrives in an outage of SurvivesMs, and MayDuplicate says that it can arrive twice.
	LateMs       int64 `json:"late_ms,omitempty"`
	MayDuplicate bool  `json:"may_duplicate,omitempty"`
	// Beyond is the worst end of an outage that is not survived.
	Beyond sim.Outcome `json:"beyond,omitempty"`

	// These say when a run first asks a fallback.
	CanFallBack        bool  `json:"can_fall_back,omitempty"`
	AlwaysFallsBack    bool  `json:"always_falls_back,omitempty"`
	EarliestFallbackMs int64 `json:"earliest_fallback_ms,omitempty"`
	LatestFallbackMs   int64 `json:"latest_fallback_ms,omitempty"`

	// Settings are those that would let a reply survive longer, or that change a run's times.
	Settings []string `json:"settings"`
}

// IsLike reports whether a user would see no difference between two, their faults and settings aside.
func (e Endurance) IsLike(other Endurance) bool {
	return e.AtLeast == other.AtLeast && e.Sampled == other.Sampled && e.MayDuplicate == other.MayDuplicate && e.Beyond == other.Beyond &&
		e.CanFallBack == other.CanFallBack && e.AlwaysFallsBack == other.AlwaysFallsBack &&
		human.RoughlyEqual(e.SurvivesMs, other.SurvivesMs) && human.RoughlyEqual(e.LateMs, other.LateMs) &&
		human.RoughlyEqual(e.EarliestFallbackMs, other.EarliestFallbackMs) && human.RoughlyEqual(e.LatestFallbackMs, other.LatestFallbackMs)
}

// StoryTable plays the common faults on the case's whole reply or run. Where that is not known, the error is [sim.ErrNoStory].
func (k *Case) StoryTable() (*Story, error) {
	whole, err := k.Story()
	if err != nil {
		return nil, err
	}
	return whole.storyOf(whole.endurances()), nil
}

func (k *Case) storyOf(faults []Endurance) *Story {
	story := &Story{Operation: k.Scenario().Operation, Evidence: k.Claim().Evidence, Delivery: k.Delivery(), Chain: k.Chain(), Faults: faults}
	if story.Chain == nil {
		return story
	}
	if backoff := k.Target().Recovery().Backoff; backoff != nil {
		story.WindowMs, story.WindowSparesRateLimits = backoff.WindowMs, backoff.WindowSparesRateLimits
	}
	for _, knob := range story.Chain.Settings {
		if knob.Key == config.MaxRetryDelay {
			story.LongestHintMs = int64(*knob.Value)
		}
	}
	return story
}

func (k *Case) endurances() []Endurance {
	faults, endure, probes := replyFaults, k.replyEndurance, k.replyProbes
	if k.Scenario().Operation == channel.Run {
		faults, endure, probes = runFaults, k.runEndurance, k.runProbes
	}
	table, others := make([]Endurance, len(faults)), probes()
	for i, fault := range faults {
		table[i] = endure(fault, others)
	}
	return table
}

// probe is the same story under another value of a setting.
type probe struct {
	setting string
	*sim.Simulator
	// needs lists the settings whose own probes, if they help, make this one needless.
	needs []string
}

func outage(fault string, ms int64) string { return fault + "@" + strconv.FormatInt(ms, 10) + "ms" }

func repeated(fault string, times int) string { return fault + "x" + strconv.Itoa(times) }

// bounds is for a script of our own. A run that passes the request limit proves nothing, and counts as sampled.
func bounds(s *sim.Simulator) sim.Bounds {
	b, err := s.Bounds()
	b.Sampled = b.Sampled || err != nil
	return b
}

func alwaysDelivers(b sim.Bounds) bool { return b.CanDeliver && !b.CanFail && !b.CanPark }

func (k *Case) replyEndurance(fault string, probes []probe) Endurance {
	script := outage(fault, horizonMs)
	// With more attempts than that, a whole day of them would take too long to follow.
	isCounted := k.Simulator.Policy().Attempts > persistence
	if isCounted {
		script = repeated(fault, persistence)
	}
	endless := play(k.Simulator, script)
	b := bounds(endless)
	e := Endurance{Fault: fault, SurvivesMs: min(b.EarliestLastRequestMs, horizonMs), AtLeast: alwaysDelivers(b), Sampled: b.Sampled, Settings: []string{}}
	if e.AtLeast {
		e.MayDuplicate = b.CanDuplicate
		if !isCounted {
			e.LateMs = b.LatestMs
		}
		return e
	}
	e.Beyond = sim.Failed
	if !b.CanFail {
		e.Beyond = sim.Parked
	}
	if e.SurvivesMs > 0 {
		longest := bounds(play(k.Simulator, outage(fault, e.SurvivesMs)))
		e.LateMs, e.MayDuplicate, e.Sampled = longest.LatestMs, longest.CanDuplicate, e.Sampled || longest.Sampled
	}
	before := quickest(endless)
	for _, p := range probes {
		needless := slices.ContainsFunc(p.needs, func(setting string) bool { return slices.Contains(e.Settings, setting) })
		if !needless && quickest(play(p.Simulator, script)).LastRequestMs > before.LastRequestMs {
			e.Settings = append(e.Settings, p.setting)
		}
	}
	return e
}

// patientTimeoutSeconds is longer than the HTTP client's own limit, whose error is not the deadline's.
const patientTimeoutSeconds = 600

func (k *Case) replyProbes() []probe {
	const block, streaming = "retry block", "streaming off"
	var probes []probe
	add := func(applies bool, setting string, change func(*sim.Scenario), needs ...string) {
		if applies {
			scenario := k.Scenario()
			change(&scenario)
			probes = append(probes, probe{setting, must(sim.New(scenario)), needs})
		}
	}
	moreAttempts := func(s *sim.Scenario) {
		p := k.Simulator.Policy()
		p.Attempts, p.MinDelayMs, p.MaxDelayMs = min(p.Attempts, persistence)+4, max(p.MinDelayMs, 1000), max(p.MaxDelayMs, 30_000)
		s.Policy = p
	}
	noPreview := func(s *sim.Scenario) { s.Streaming = effective.StreamingOff }
	add(k.IsTunable(), block, moreAttempts)
	add(k.streams(), streaming, noPreview)
	add(k.streams() && k.IsTunable(), streaming+" with a "+block, func(s *sim.Scenario) { moreAttempts(s); noPreview(s) }, block, streaming)
	add(k.readsTimeout(), config.TimeoutKey, func(s *sim.Scenario) { s.TimeoutSeconds = patientTimeoutSeconds })
	add(k.Scenario().Webhook, "polling, not a webhook", func(s *sim.Scenario) { s.Webhook = false })
	return probes
}

// streams reports whether there is a streaming mode to turn off.
func (k *Case) streams() bool {
	d := k.Delivery()
	return d != nil && d.Streaming != effective.StreamingOff && k.Scenario().Operation == channel.Reply
}

func (k *Case) readsTimeout() bool {
	return k.Channel() == sim.Telegram && !k.Target().Has(release.RefusesOldKeys)
}

// endlessCalls is more than any turn makes.
const endlessCalls = sim.MaxRequests

func (k *Case) runEndurance(fault string, probes []probe) Endurance {
	script := repeated(fault, endlessCalls)
	endless := play(k.Simulator, script)
	low, high := quickest(endless), result(endless, 1)

	// Where jitter decides the number of requests, each model multiplies the ways to go. The first few prove a lower bound.
	const mostModels = 3
	turn := k.Turn()
	isCut := len(turn.Fallbacks) >= mostModels && low.RequestCount != high.RequestCount && k.Target().Recovery().Backoff != nil
	if isCut {
		turn.Fallbacks = turn.Fallbacks[:mostModels-1]
		endless = play(must(sim.NewRun(k.Scenario(), turn)), script)
	}
	b := bounds(endless)
	e := Endurance{
		Fault: fault, SurvivesMs: b.EarliestLastRequestMs, AtLeast: isCut, Sampled: b.Sampled, Beyond: sim.Failed, Settings: []string{},
		CanFallBack: b.CanFallBack, AlwaysFallsBack: b.AlwaysFallsBack, EarliestFallbackMs: b.EarliestFallbackMs, LatestFallbackMs: b.LatestFallbackMs,
	}
	for _, p := range probes {
		if slices.Contains(e.Settings, p.setting) {
			continue
		}
		other := quickest(play(p.Simulator, script))
		if other.LastRequestMs != low.LastRequestMs || other.FallbackMs != low.FallbackMs {
			e.Settings = append(e.Settings, p.setting)
		}
	}
	return e
}

// runProbes tries both ends of each knob that a user would turn.
func (k *Case) runProbes() []probe {
	var probes []probe
	for _, knob := range k.tunableKnobs() {
		ends := []float64{0, effective.MostProfiles}
		if effective.IsDelay(knob.Key) {
			ends = []float64{1, math.MaxInt32}
		}
		for _, value := range ends {
			probes = append(probes, probe{setting: knob.Name(), Simulator: k.withKnobs(map[config.Knob]float64{knob.Key: value}).Simulator})
		}
	}
	if k.capHasEffect() {
		for _, limit := range []string{"1", "off"} {
			scenario := k.Scenario()
			scenario.SDKCap = limit
			probes = append(probes, probe{setting: stainless.CapVariable, Simulator: must(sim.NewRun(scenario, k.Turn()))})
		}
	}
	turn := k.Turn()
	for name, p := range turn.Providers {
		p.TimeoutSeconds += patientTimeoutSeconds
		turn.Providers[name] = p
	}
	return append(probes, probe{setting: "the provider's " + config.TimeoutKey, Simulator: must(sim.NewRun(k.Scenario(), turn))})
}
