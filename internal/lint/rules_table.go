package lint

import "github.com/retrylint/retrylint/internal/openclaw/release"

// These rules have no code of their own: their findings come from the release's table.

var ruleBadChoice = Rule{
	Name:      "bad-choice",
	Severity:  Error,
	What:      "A value that is not one of the words that its key takes.",
	Why:       "OpenClaw does not start. Letter case counts, and so does what a `${VARIABLE}` is set to.",
	Example:   `{ gateway: { mode: "local", bind: "LAN" } }`,
	ExampleOn: release.Latest,
	Repair:    "Write one of the choices that the message lists. The fix picks the nearest, and is unsafe.",
}

var ruleMissingKey = Rule{
	Name:      "missing-key",
	Severity:  Error,
	What:      "An object without a key that it needs. A model provider that is not built in needs `baseUrl` and `models`.",
	Why:       "OpenClaw does not start. A secret reference without its `provider` is the usual cause.",
	Example:   `{ gateway: { auth: { token: { source: "env", id: "GATEWAY_TOKEN" } } } }`,
	ExampleOn: release.Latest,
	Repair:    "Add the key.",
}

var ruleBadForm = Rule{
	Name:      "bad-form",
	Severity:  Error,
	What:      "A string or a name in the wrong form: a duration, a size, a URL, a path, a time of day, or a setting that a sandbox forbids.",
	Why:       "OpenClaw does not start. Its printed schema shows few of these limits.",
	Example:   `{ agents: { defaults: { heartbeat: { every: "30 minutes" } } } }`,
	ExampleOn: release.Latest,
	Repair:    "Write it in the form that the message gives.",
}

var ruleConflictingKeys = Rule{
	Name:      "conflicting-keys",
	Severity:  Error,
	What:      "Keys that cannot stand together as they are, such as `tools.exec.mode` beside `security`, or `allow` beside `alsoAllow`.",
	Why:       "Each key is valid alone, but OpenClaw refuses a config that has them together.",
	Example:   `{ tools: { exec: { mode: "ask", security: "full" } } }`,
	ExampleOn: release.Latest,
	Repair:    "Change one of the two, as the message says.",
}

var ruleTailscaleBind = Rule{
	Name:      "tailscale-bind",
	Severity:  Error,
	What:      "A gateway that Tailscale serves or funnels, and that is not bound to loopback.",
	Why:       "OpenClaw does not start.",
	Example:   `{ gateway: { bind: "lan", tailscale: { mode: "serve" } } }`,
	ExampleOn: release.Latest,
	Repair:    "Bind it to `\"loopback\"`, or turn the Tailscale mode off.",
}

var ruleUnknownChannel = Rule{
	Name:     "unknown-channel",
	Severity: Error,
	What: "A channel that is neither built in nor named under `plugins`. " +
		"It is only a warning unless it is a plain slip for a built-in channel, and the config shows no plugin that could supply it.",
	Why:       "OpenClaw does not start unless an installed plugin has that channel, which the file alone does not show.",
	Example:   `{ channels: { telegran: { enabled: true } } }`,
	ExampleOn: release.Latest,
	Repair:    "Correct the name, or name the channel's plugin in `plugins.entries`. The fix turns the channel on, and is unsafe.",
}

var ruleAgentRoster = Rule{
	Name:     "agent-roster",
	Severity: Error,
	What: "Several agents with no default or with two, a default beside `agents.ownership`, " +
		"or ids in `agents.list` that repeat or are not in lower case.",
	Why:       "Earlier releases put these right without a word. Those that have `agents.entries` refuse them.",
	Example:   `{ agents: { list: [{ id: "home" }, { id: "work" }] } }`,
	ExampleOn: release.Latest,
	Repair:    "Give one agent `default: true`, or set `agents.ownership` to `\"explicit\"` and bind each channel to an agent.",
}

var ruleUnknownAgent = Rule{
	Name:     "unknown-agent",
	Severity: Error,
	What: "A binding, a heartbeat or a `broadcast` list that names an agent which the config does not have. " +
		"It is a warning where the release lets it through.",
	Why:       "OpenClaw does not start, and its doctor does not repair it.",
	Example:   `{ bindings: [{ agentId: "work", match: { channel: "telegram" } }] }`,
	ExampleOn: release.Latest,
	Repair:    "Correct the id, or add the agent.",
}

var ruleStartBlocked = Rule{
	Name:     "start-blocked",
	Severity: Warning,
	What: "A valid config with which the gateway exits: one with no `gateway.mode`, a network `bind` with no token or password, " +
		"or hooks with no token, among others. The mode is asked only of a file that is live, stamped or has a `gateway` section.",
	Why: "`openclaw config validate` passes such a file. " +
		"It is a warning because a flag or a variable of the gateway's can make up for it.",
	Example:   `{ gateway: { port: 18789 } }`,
	ExampleOn: release.Latest,
	Repair:    "Add what the message names. If the gateway's command line supplies it, switch the rule off on that line.",
}

var ruleUnsetVariable = Rule{
	Name:     "unset-variable",
	Severity: Warning,
	What: "A variable that is not set here, and that must give one of a few words, a URL or the like, " +
		"or a secret that the gateway needs to start.",
	Why: "OpenClaw leaves an unset variable as it is written, and then refuses it. " +
		"The gateway may have a variable that this shell does not.",
	Example:   `{ gateway: { mode: "local", bind: "${GATEWAY_BIND}" } }`,
	ExampleOn: release.Latest,
	Repair:    "Set it where the gateway runs, or in the `.env` file beside the config.",
}

var ruleDMPolicy = Rule{
	Name:      "dm-policy",
	Severity:  Warning,
	What:      "Telegram's or Discord's `dmPolicy` is `open` without `\"*\"` in `allowFrom`, or `allowlist` with nobody in it.",
	Why:       "OpenClaw starts, and the bot then drops direct messages.",
	Example:   `{ channels: { telegram: { dmPolicy: "open" } } }`,
	ExampleOn: release.Latest,
	Repair:    "Fill in `allowFrom`.",
}
