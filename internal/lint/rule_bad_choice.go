package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleBadChoice = Rule{
	Name:      "bad-choice",
	Severity:  Error,
	What:      "A value that is not one of the words that its key takes.",
	Why:       "OpenClaw does not start. Letter case counts, and so does what a `${VARIABLE}` is set to.",
	Example:   `{ gateway: { bind: "LAN" } }`,
	ExampleOn: release.Latest,
	Repair:    "Write one of the choices that the message lists. The fix picks the nearest, and is unsafe.",
}
