package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleAgentRoster = Rule{
	Name:      "agent-roster",
	Severity:  Error,
	What:      "Several agents with no default or with two, a default beside `agents.ownership`, or ids in `agents.list` that repeat or are not in lower case.",
	Why:       "Earlier releases put these right without a word. Those that have `agents.entries` refuse them.",
	Example:   `{ agents: { list: [{ id: "home" }, { id: "work" }] } }`,
	ExampleOn: release.Latest,
	Repair:    "Give one agent `default: true`, or set `agents.ownership` to `\"explicit\"` and bind each channel to an agent.",
}
