package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleUnknownAgent = Rule{
	Name:      "unknown-agent",
	Severity:  Error,
	What:      "A binding, a heartbeat or a `broadcast` list that names an agent which the config does not have. It is a warning where the release lets it through.",
	Why:       "OpenClaw does not start, and its doctor does not repair it.",
	Example:   `{ bindings: [{ agentId: "work", match: { channel: "telegram" } }] }`,
	ExampleOn: release.Latest,
	Repair:    "Correct the id, or add the agent.",
}
