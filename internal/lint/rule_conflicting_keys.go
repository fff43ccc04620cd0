package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleConflictingKeys = Rule{
	Name:     "conflicting-keys",
	Severity: Error,
	What: "`tools.exec.mode` beside `security` or `ask`, " +
		"or a `gateway.channelStaleEventThresholdMinutes` below the interval of the health check.",
	Why:       "Each key is valid alone, but OpenClaw refuses a config that has them together.",
	Example:   `{ tools: { exec: { mode: "ask", security: "full" } } }`,
	ExampleOn: release.Latest,
	Repair:    "Keep either `mode` or the other two. Raise the threshold, or lower `gateway.channelHealthCheckMinutes`.",
}
