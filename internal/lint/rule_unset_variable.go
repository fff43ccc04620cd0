package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleUnsetVariable = Rule{
	Name:      "unset-variable",
	Severity:  Warning,
	What:      "A `${VARIABLE}` that must give one of a few words, and that is not set here.",
	Why:       "OpenClaw leaves an unset variable as it is written, and then refuses it. The gateway may have a variable that this shell does not.",
	Example:   `{ gateway: { bind: "${GATEWAY_BIND}" } }`,
	ExampleOn: release.Latest,
	Repair:    "Set it in `env.vars`, or write the word itself.",
}
