package lint

import (
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

var ruleStaleStamp = Rule{
	Name:     "stale-stamp",
	Severity: Warning,
	What:     "A `meta.lastTouchedVersion` whose release refuses the file, while a later one accepts all of it.",
	Why:      "The file is then judged by that later release. If the stamped one is what runs, it does not start.",
	Example: "{\n  meta: { lastTouchedVersion: \"2026.7.1\" },\n  gateway: { mode: \"local\" },\n" +
		"  tools: { exec: { timeoutSeconds: 90 } },\n}",
	ExampleOn: ByItsStamp,
	Repair:    "Name the release that runs with `--openclaw`. OpenClaw renews the stamp when it next writes the file.",
	check: func(p *pass) {
		if stamp, isStamped := p.Stamp(); isStamped && p.target.Source == release.FromConfig && stamp.Version != p.target.Version {
			p.report(at(p.Root.Get(config.StampPath...).Span, config.StampPath,
				stamp.Name()+" refuses this file, so it is judged by "+p.target.Version+", which accepts it",
				"if "+stamp.Version+" is what runs, see its errors with --openclaw "+stamp.Version))
		}
	},
}
