package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleNeedsPlugin = Rule{
	Name:      "needs-plugin",
	Severity:  Warning,
	What:      "A `tools.web.search.provider` that the release does not ship, and whose plugin the config does not name.",
	Why:       "OpenClaw refuses the config unless the plugin is installed. Several that were once built in no longer are.",
	Example:   `{ tools: { web: { search: { provider: "duckduckgo" } } } }`,
	ExampleOn: release.Latest,
	Repair:    "Install the plugin and name it in `plugins.entries`, or choose a provider that is built in.",
}
