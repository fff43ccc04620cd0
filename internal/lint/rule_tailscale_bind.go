package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleTailscaleBind = Rule{
	Name:      "tailscale-bind",
	Severity:  Error,
	What:      "A gateway that Tailscale serves or funnels, and that is not bound to loopback.",
	Why:       "OpenClaw does not start.",
	Example:   `{ gateway: { bind: "lan", tailscale: { mode: "serve" } } }`,
	ExampleOn: release.Latest,
	Repair:    "Bind it to `\"loopback\"`, or turn the Tailscale mode off.",
}
