package lint

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry/stainless"
)

var ruleUnusedCap = Rule{
	Name:      "unused-cap",
	Severity:  Warning,
	What:      "`" + stainless.CapVariable + "` in the config or a `.env` file, on a release whose model calls skip the SDK's retries.",
	Why:       "The cap ends the SDK's retries early. Where there are none, it does nothing.",
	Example:   "{ env: { vars: { " + stainless.CapVariable + `: "10" } } }`,
	ExampleOn: "2026.9.6",
	Repair:    "Remove it. `retrylint policy` names the settings that shape a model turn.",
	check: func(p *pass) {
		if v := p.SDKCap(); v.Span.File != nil && v.Value != "" && !CapHasEffect(p.target) {
			p.report(at(v.Span, []string{stainless.CapVariable},
				fmt.Sprintf("%s does nothing on %s, whose model calls skip the SDK's retries", stainless.CapVariable, p.target.Name()),
				"remove it; `retrylint policy` names the settings that shape a model turn"))
		}
	},
}

// CapHasEffect reports whether any model call on target has SDK retries for the cap to end.
func CapHasEffect(target release.Target) bool {
	return !target.Has(release.TurnsSkipSDKRetries) || !target.Has(release.OneShotsSkipSDKRetries)
}

// modelAdvice says how the retries of model calls can be shaped on the target.
func (p *pass) modelAdvice() string {
	if CapHasEffect(p.target) {
		return "model calls are retried by the provider's SDK and then fail over: list agents.defaults.model.fallbacks, " +
			"and cap the SDK's waits with " + stainless.CapVariable
	}
	return "OpenClaw itself retries a model turn and then fails over: list agents.defaults.model.fallbacks, " +
		"and see `retrylint policy` for the runner's settings"
}
