package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleMissingKey = Rule{
	Name:      "missing-key",
	Severity:  Error,
	What:      "An object without a key that it needs. A model provider that is not built in needs `baseUrl` and `models`.",
	Why:       "OpenClaw does not start. A secret reference without its `provider` is the usual cause.",
	Example:   `{ gateway: { auth: { token: { source: "env", id: "GATEWAY_TOKEN" } } } }`,
	ExampleOn: release.Latest,
	Repair:    "Add the key.",
}
