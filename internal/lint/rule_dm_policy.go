package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleDMPolicy = Rule{
	Name:      "dm-policy",
	Severity:  Warning,
	What:      "Telegram's or Discord's `dmPolicy` is `open` without `\"*\"` in `allowFrom`, or `allowlist` with nobody in it.",
	Why:       "OpenClaw starts, and the bot then drops direct messages.",
	Example:   `{ channels: { telegram: { dmPolicy: "open" } } }`,
	ExampleOn: release.Latest,
	Repair:    "Fill in `allowFrom`.",
}
