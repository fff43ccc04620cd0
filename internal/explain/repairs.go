package explain

import "github.com/retrylint/retrylint/internal/logs"

// wording is how a cause is told. {who} is the provider or the chat channel, {model} the provider/model and {line} the last line.
type wording struct {
	text, repair, command string
	// fallbackHelps says that a model on another provider would have answered. passes says that the cause ends by itself.
	fallbackHelps, passes bool
}

const (
	restart     = "openclaw gateway restart"
	doctor      = "openclaw doctor --fix"
	probe       = "openclaw channels status --probe"
	modelStatus = "openclaw models status"
	addKey      = "openclaw models auth paste-api-key --provider {who}"
	addFallback = "openclaw models fallbacks add PROVIDER/MODEL"
	listJobs    = "openclaw cron list --all"
)

// wordings has each cause by its name and then its variant, if it has one. "chat" is the variant for a chat service's fault.
var wordings = map[logs.Cause]map[string]wording{
	logs.ConfigRefused: {
		"":       {text: "the gateway refuses its config", repair: "correct the file, then start the gateway"},
		"reload": {text: "an edit of the config was refused", repair: "the gateway runs on the old one; correct the file before any restart"},
	},
	logs.StartBlocked: {
		"": {text: "the gateway did not start", repair: "mend what {line} names, then start it", command: doctor},
		"mode": {
			text:   "the gateway did not start: gateway.mode is missing, or the config cannot be read",
			repair: `check the file for a syntax error; if it has none, set gateway.mode to "local"`,
		},
		"migration": {
			text:   "the gateway did not start, as a start-up migration stopped",
			repair: "mend the plugin or the file that {line} and the next name, then start it", command: doctor,
		},
		"running": {text: "another gateway has the port or the lock", repair: "stop it, or run only that one", command: "openclaw gateway status"},
	},
	logs.CrashLoop: {"": {
		text:   "the gateway keeps dying, so its channels are not started",
		repair: "mend the error before {line}; restart it after 5 minutes without a crash", command: restart,
	}},
	logs.TokenRevoked: {"": {
		text: "{who} refuses the bot's token", repair: "no message comes in until you put a new token in the config and restart", command: restart,
	}},
	logs.SecondPoller: {"": {
		text: "another program takes this {who} bot's messages", repair: "stop the other gateway, script or webhook, or give it a bot of its own",
	}},
	logs.ChannelDown: {
		"":        {text: "{who} lost its connection", repair: "OpenClaw tries again by itself; if it goes on, probe the channel", command: probe},
		"stopped": {text: "{who} has stopped for good", repair: "mend what {line} names, then restart the gateway", command: restart},
		"unsent":  {text: "{who} was not connected when a reply was due", repair: "connect it; a queued reply is then tried again", command: probe},
		"logged-out": {
			text: "{who} is logged out", repair: "link it again", command: "openclaw channels login --channel {who}",
		},
		"conflict": {text: "another client has taken the {who} session", repair: "close that one, then restart the gateway", command: restart},
		"intents":  {text: "{who} withholds messages from the bot", repair: "switch on its Message Content Intent in the Developer Portal"},
	},
	logs.PollingStall: {"": {
		text: "polls of {who} hung, so no message came in", repair: "OpenClaw starts them again; if it recurs, look at the network or the proxy",
	}},
	logs.NoKey: {"": {text: "no key is set for {who}, so it was not asked", repair: "add one", command: addKey}},
	logs.LoginExpired: {"": {
		text: "the login for {who} has expired", repair: "sign in again", command: "openclaw models auth login --provider {who}",
	}},
	logs.KeyRefused: {"": {text: "{who} refuses the key", repair: "replace it where you set it, or add another", command: addKey}},
	logs.Billing:    {"": {text: "the {who} account has no credit left", repair: "top it up"}},
	logs.UnknownModel: {"": {
		text: "{model} is no known model", repair: "correct it in agents.defaults.model, or in the agent's or the job's own", command: "openclaw models list",
	}},
	logs.UsageLimit: {"": {text: "the {who} plan's usage limit is spent", repair: "retries cannot help: wait for the reset", fallbackHelps: true}},
	logs.Cooldown: {
		"":        {text: "{who} was not asked, as an earlier failure has it cooling down", repair: "wait, or mend that failure", command: modelStatus},
		"key":     {text: "{who} was not asked, as its key is locked", repair: "mend the key or the credit that failed before, and wait out the lock"},
		"billing": {text: "{who} was not asked, as a billing error has locked its key", repair: "top up the account, and wait out the lock"},
	},
	logs.InternalError: {
		"":       {text: "an error inside the gateway, not at a provider", repair: "{line} has it; restart, and upgrade if it recurs", command: restart},
		"memory": {text: "the gateway ran out of memory", repair: "give it more, or run fewer agents at once"},
	},
	logs.Stuck: {
		"":         {text: "a turn made no progress, and holds up its chat", repair: "send /stop in that chat; if it stays silent, restart", command: restart},
		"model":    {text: "a turn has waited minutes for its model", repair: "send /stop; models.providers.ID.timeoutSeconds ends such waits"},
		"incoming": {text: "an incoming {who} message keeps failing or waiting", repair: "{line} says why; restart, and send it again", command: restart},
	},
	logs.ContextOverflow: {"": {
		text: "the chat is too long for {model}", repair: "retries cannot help: send /new in that chat, or use a model with a larger context",
	}},
	logs.BadRequest: {"": {
		text: "{who} refuses the request as malformed", repair: "send /new in that chat; if new chats fail too, look at the model's settings",
	}},
	logs.RateLimit: {
		"":     {text: "{who} limits the rate of requests", repair: "ask less often", fallbackHelps: true, passes: true},
		"chat": {text: "a reply met the rate limit of {who}", repair: "send less often; switching streaming off saves the most", passes: true},
	},
	logs.Overloaded: {"": {text: "{who} is overloaded", repair: "wait for it to pass", fallbackHelps: true, passes: true}},
	logs.ServerError: {
		"":     {text: "{who} had a server error", repair: "wait for it to pass", fallbackHelps: true, passes: true},
		"chat": {text: "a reply met a server error at {who}", repair: "ask again if it did not arrive; the fault is not yours", passes: true},
	},
	logs.Network: {
		"":     {text: "the connection to {who} failed", repair: "look at the network, the proxy and baseUrl", fallbackHelps: true, passes: true},
		"chat": {text: "a reply met a network fault on its way to {who}", repair: "ask again if it did not arrive; look at the network", passes: true},
	},
	logs.Timeout: {
		"":     {text: "{who} did not answer in time", repair: "raise the provider's timeoutSeconds if it is only slow", fallbackHelps: true, passes: true},
		"chat": {text: "a reply timed out on its way to {who}", repair: "ask again if it did not arrive; look at the network", passes: true},
	},
	logs.TurnTimeout: {
		"":    {text: "a turn ran out of time", repair: "raise agents.defaults.timeoutSeconds, or use a faster model"},
		"job": {text: "a scheduled job ran out of time", repair: "raise the job's timeout", command: "openclaw cron edit ID --timeout-seconds N"},
	},
	logs.StreamCut: {"": {
		text: "the answer of {who} broke off after it had begun", repair: "look for a proxy that cuts long streams", fallbackHelps: true, passes: true,
	}},
	logs.EmptyAnswer: {"": {
		text: "{model} answered with no text", repair: "ask again, or send /new; if it recurs, use another model", passes: true,
	}},
	logs.Refused: {
		"":           {text: "{who} refused a reply", repair: "see that the chat or topic exists, and that the bot is in it and not blocked"},
		"formatting": {text: "{who} refused a reply's formatting", repair: "ask again if the plain text did not arrive", passes: true},
	},
	logs.Interrupted: {"": {
		text: "a reply or a job was cut off, and is not sent again", repair: "it may have arrived: look in the chat, and ask again if not",
	}},
	logs.NoReply: {
		"":         {text: "a {who} message was handled, and nothing was sent", repair: "the model may have chosen silence; nothing retries, so ask again"},
		"dropped":  {text: "an incoming {who} message was dropped", repair: "{line} says why; send it again"},
		"filtered": {text: "an allowlist or a hook kept a message from the agent", repair: "{line} names it; allow that chat if it should be answered"},
		"private": {
			text: "the agent answered, but not through the message tool", repair: `set messages.groupChat.visibleReplies to "automatic"`,
		},
		"subagent": {text: "a subagent's result was never announced", repair: "OpenClaw may have given up on it: ask the agent for the result"},
		"job":      {text: "a scheduled job is switched off or skipped", repair: "{line} says why; mend the job and enable it", command: listJobs},
	},
	logs.UnknownCause: {
		"":      {text: "a failure that retrylint does not know"},
		"turn":  {text: "a turn failed before any reply, with an error that retrylint does not know"},
		"send":  {text: "a {who} send failed, with an error that retrylint does not know"},
		"queue": {text: "a queued message was not delivered at once, and the log does not say why"},
		"job":   {text: "a scheduled job or a heartbeat failed, with an error that retrylint does not know"},
	},
}
