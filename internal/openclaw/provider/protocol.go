// Package provider holds what each OpenClaw release knows of model providers: the protocols that they speak,
// which of them are built in, and what their errors are taken for.
package provider

import "github.com/retrylint/retrylint/internal/openclaw/channel"

// API is a protocol's name, as models.providers.NAME.api has it.
type API string

// The APIs that have been recorded.
const (
	AnthropicMessages API = "anthropic-messages"
	OpenAIResponses   API = "openai-responses"
	OpenAICompletions API = "openai-completions"
	ChatGPT           API = "openai-chatgpt-responses"
	Google            API = "google-generative-ai"
	Ollama            API = "ollama"
)

// Protocol is how OpenClaw talks to the providers that speak one API.
type Protocol struct {
	API API
	// Client is the provider whose calls are made alike: OpenAI's go through its SDK, and Anthropic's through none.
	Client channel.ID
	// AsksAllowance says that after a rate limit OpenClaw asks how much of a login's allowance is left (probeWhamForCooldown).
	AsksAllowance bool
	// NoFirstEventLimit says that only the idle watchdog ends a silence, and a model on the user's own network has none.
	NoFirstEventLimit bool
	// LeadsWithStatus says that an error's text begins with its status, which isTransientHttpError looks for.
	LeadsWithStatus bool
	// NeedsNoKey says that OpenClaw falls back on a made-up key, which never cools down.
	NeedsNoKey bool

	// wordings names the provider whose recorded errors speak for one that has no recordings of its own.
	wordings string
}

var protocols = []Protocol{
	{API: OpenAICompletions, Client: channel.OpenAI, wordings: "custom", LeadsWithStatus: true},
	{API: OpenAIResponses, Client: channel.OpenAI, wordings: "openai", LeadsWithStatus: true},
	{API: ChatGPT, Client: channel.OpenAI, wordings: "chatgpt", LeadsWithStatus: true, AsksAllowance: true},
	{API: AnthropicMessages, Client: channel.Anthropic, wordings: "proxy"},
	{API: Google, Client: channel.Anthropic, wordings: "google"},
	{API: Ollama, Client: channel.Anthropic, wordings: "ollama", LeadsWithStatus: true, NoFirstEventLimit: true, NeedsNoKey: true},
}

// nearestAPI gives, for an API that was never recorded, the one whose code it shares.
var nearestAPI = map[API]API{"azure-openai-responses": OpenAIResponses, "openai-codex-responses": ChatGPT, "google-vertex": Google}

// Protocol returns the API's row. One that was never recorded gets the nearest, or else that of a custom provider.
func (api API) Protocol() Protocol {
	for _, p := range protocols {
		if p.API == api || p.API == nearestAPI[api] {
			return p
		}
	}
	return protocols[0]
}

// APIOf returns the API of one of the two providers that are channels of their own.
func APIOf(id channel.ID) API {
	if id == channel.Anthropic {
		return AnthropicMessages
	}
	return OpenAIResponses
}

// Access is how a provider is reached, and how OpenClaw treats its keys.
type Access struct {
	API  API
	Host Host
	// IsOrdered says that auth.order fixes the order of its profiles. Otherwise, of those of one mode, the one longest unused comes first.
	IsOrdered bool
	// InlineKey says that models.providers holds its key. That counts only if it has no profiles.
	InlineKey bool
	// NeverCools is set for the routers whose profiles are not put on cooldown (isAuthCooldownBypassedForProvider).
	NeverCools bool
}

// Host is where a model runs, which decides how long it may be silent (resolveLlmIdleTimeoutMs).
type Host int

// The hosts.
const (
	Hosted     Host = iota
	SelfHosted      // a server of the user's own
	Local           // on this machine, or its network
)
