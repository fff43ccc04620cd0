package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleBadForm = Rule{
	Name:      "bad-form",
	Severity:  Error,
	What:      "A string or a name in the wrong form: a duration, a size, a URL, a path, a time of day, or a setting that a sandbox forbids.",
	Why:       "OpenClaw does not start. Its printed schema shows few of these limits.",
	Example:   `{ agents: { defaults: { heartbeat: { every: "30 minutes" } } } }`,
	ExampleOn: release.Latest,
	Repair:    "Write it in the form that the message gives.",
}
