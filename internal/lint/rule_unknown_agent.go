package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleUnknownAgent = Rule{
	Name:      "unknown-agent",
	Severity:  Error,
	What:      "A binding to an agent that the config does not have.",
	Why:       "OpenClaw does not start, and its doctor does not repair it.",
	Example:   `{ bindings: [{ agentId: "work", match: { channel: "telegram" } }] }`,
	ExampleOn: release.Latest,
	Repair:    "Correct the id, or add the agent.",
}
