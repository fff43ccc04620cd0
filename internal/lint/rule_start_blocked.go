package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

var ruleStartBlocked = Rule{
	Name:     "start-blocked",
	Severity: Warning,
	What: "A valid config with which the gateway exits: one with no `gateway.mode`, a network `bind` with no token or password, " +
		"or hooks with no token, among others. The mode is asked only of a file that is live, stamped or has a `gateway` section.",
	Why:       "`openclaw config validate` passes such a file. It is a warning because a flag or a variable of the gateway's can make up for it.",
	Example:   `{ gateway: { port: 18789 } }`,
	ExampleOn: release.Latest,
	Repair:    "Add what the message names. If the gateway's command line supplies it, switch the rule off on that line.",
}
