package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleUnknownChannel = Rule{
	Name:      "unknown-channel",
	Severity:  Error,
	What:      "A channel that is neither built in nor named under `plugins`. It is only a warning unless it is one slip from a built-in channel, and the config shows no plugin that could supply it.",
	Why:       "OpenClaw does not start unless an installed plugin has that channel, which the file alone does not show.",
	Example:   `{ channels: { telegran: { enabled: true } } }`,
	ExampleOn: release.Latest,
	Repair:    "Correct the name, or name the channel's plugin in `plugins.entries`. The fix turns the channel on, and is unsafe.",
}
