package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleConflictingKeys = Rule{
	Name:      "conflicting-keys",
	Severity:  Error,
	What:      "Keys that cannot stand together as they are, such as `tools.exec.mode` beside `security`, or `allow` beside `alsoAllow`.",
	Why:       "Each key is valid alone, but OpenClaw refuses a config that has them together.",
	Example:   `{ tools: { exec: { mode: "ask", security: "full" } } }`,
	ExampleOn: release.Latest,
	Repair:    "Change one of the two, as the message says.",
}
