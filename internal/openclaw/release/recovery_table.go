package release

import (
	"slices"
	"sync"
)

// recoveries gives each release as a change to the one before it.
var recoveries = sync.OnceValue(func() []Row[*Recovery] {
	var rows []Row[*Recovery]
	var mainline Recovery
	for _, step := range recoverySteps {
		r := mainline
		if r.Backoff != nil {
			r.Backoff = new(*r.Backoff)
		}
		step.Value(&r)
		if step.Reach == Mainline {
			mainline = r
		}
		rows = append(rows, Row[*Recovery]{step.Version, step.Reach, &r})
	}
	slices.SortFunc(rows, func(a, b Row[*Recovery]) int {
		v, _ := parseOfficial(a.Version)
		w, _ := parseOfficial(b.Version)
		return v.Compare(w)
	})
	return rows
})

const cooldownMs = 30_000

// recoverySteps is in order of descent: each row changes the mainline row above it.
var recoverySteps = []Row[func(*Recovery)]{
	{"2026.6.8", Mainline, func(r *Recovery) {
		r.RateLimitLadderMs, r.ShortHintMs = []int64{10_000, 20_000, 30_000}, 60_000
		r.BlindFailureEndsTurn, r.RetriesSilence = true, true
		r.Rerun, r.ReadsCooldowns, r.KeepsCoolingProfiles = AfterOpenAIError, true, true
		r.cool(
			Cooldown{Class: RateLimit, Ms: cooldownMs},
			Cooldown{Class: Timeout, Ms: cooldownMs},
			Cooldown{Class: ModelNotFound, Ms: cooldownMs, AllModels: true},
			Cooldown{Class: Auth, Ms: cooldownMs, AllModels: true},
			Cooldown{Class: Overloaded, Ms: cooldownMs, AllModels: true},
			Cooldown{Class: Billing, Ms: 18_000_000, AllModels: true},
		)
		// Anthropic's status is not seen, so its failures go by their text alone.
		r.classes = []classRule{
			{statuses: []int{503}, body: "html", class: Timeout},
			{statuses: []int{503}, api: AnthropicAPI, class: Timeout},
			{statuses: []int{400}, body: "billing", api: AnthropicAPI, class: Billing},
			{statuses: []int{400, 402, 422, 501, 520}, api: AnthropicAPI, class: Unclassified},
			{statuses: []int{409}, class: Unclassified},
		}
	}},
	{"2026.6.9", Mainline, func(r *Recovery) { r.BlindRetries = 3 }},
	{"2026.6.35", Maintenance, retriesOpenAIPlainLimit},
	{"2026.7.33", Maintenance, retriesOpenAIPlainLimit},
	{"2026.7.2-beta.4", Mainline, func(r *Recovery) { // the line whose first stable release is 2026.8.1
		r.PlainLimitIsShort, r.AnthropicHints = []API{AnthropicAPI, OpenAIAPI}, FirstHeader
		r.Rerun, r.OverloadRerunsMs = AfterTimeout, []int64{2500, 5000, 10_000, 20_000, 30_000, 30_000, 30_000, 30_000, 30_000, 30_000}
		r.BlindFailureEndsTurn, r.ReadsCooldowns, r.KeepsCoolingProfiles, r.MarksInlineKey = false, false, false, true
		r.MistakesSecondSilence = true
		r.cool(Cooldown{Class: Overloaded}, Cooldown{Class: ModelNotFound, Ms: cooldownMs})
		r.classes = []classRule{
			{statuses: []int{429}, body: "quota", api: OpenAIAPI, class: Billing},
			{statuses: []int{503}, body: "html", class: Timeout},
			{statuses: []int{409}, api: AnthropicAPI, class: Unclassified},
		}
	}},
	{"2026.9.1", Mainline, func(r *Recovery) {
		r.Backoff = &Backoff{Retries: 3, FirstMs: 1000, LongestMs: 30_000, WindowMs: 90_000}
		r.RateLimitLadderMs, r.RetriesSilence, r.Rerun, r.OverloadRerunsMs = nil, false, NoRerun, nil
		r.MistakesSecondSilence = false
	}},
	{"2026.9.2", Mainline, func(r *Recovery) {
		r.cool(Cooldown{Class: Billing, Ms: 600_000, AllModels: true})
	}},
	{"2026.9.3", Mainline, func(r *Recovery) {
		r.Backoff.Retries, r.Backoff.RateLimitRetries, r.Backoff.WindowSparesRateLimits = 8, 9, true
		r.ShortHintMs, r.AnthropicHints, r.OpenAIHints = 0, LargestHeader, LargestHint
		r.cool(Cooldown{Class: RateLimit, Ms: cooldownMs, Doubles: true})
	}},
	{"2026.9.4", Mainline, func(r *Recovery) {
		r.classify(classRule{statuses: []int{409}, class: Format}, classRule{statuses: []int{500}, api: OpenAIAPI, class: ServerError})
	}},
	{"2026.9.5", Mainline, func(r *Recovery) {
		r.AnthropicHints = LargestHint
	}},
	{"2026.9.6", Mainline, func(r *Recovery) {
		r.Backoff.MaxRetryDelayMs = 60_000
		r.classify(
			classRule{statuses: []int{503}, body: "html", class: ServerError},
			classRule{statuses: []int{500, 502}, class: ServerError},
		)
	}},
}

func retriesOpenAIPlainLimit(r *Recovery) { r.PlainLimitIsShort = []API{OpenAIAPI} }

// cool and classify put rules before the inherited ones, since the first that matches counts.
func (r *Recovery) cool(marks ...Cooldown) { r.Cooldowns = slices.Concat(marks, r.Cooldowns) }

func (r *Recovery) classify(rules ...classRule) { r.classes = slices.Concat(rules, r.classes) }

// recordedRuns are the releases that testdata/recorded holds whole turns of.
var recordedRuns = []string{
	"2026.6.8", "2026.6.9", "2026.6.10", "2026.6.11", "2026.6.33", "2026.6.34", "2026.6.35",
	"2026.7.1", "2026.7.33", "2026.7.34", "2026.7.35", "2026.8.1", "2026.8.2",
	"2026.9.1", "2026.9.2", "2026.9.3", "2026.9.4", "2026.9.5", "2026.9.6",
}
