package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleUnsetVariable = Rule{
	Name:      "unset-variable",
	Severity:  Warning,
	What:      "A variable that is not set here, and that must give one of a few words, a URL or the like, or a secret that the gateway needs to start.",
	Why:       "OpenClaw leaves an unset variable as it is written, and then refuses it. The gateway may have a variable that this shell does not.",
	Example:   `{ gateway: { mode: "local", bind: "${GATEWAY_BIND}" } }`,
	ExampleOn: release.Latest,
	Repair:    "Set it where the gateway runs, or in the `.env` file beside the config.",
}
