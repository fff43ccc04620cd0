package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/openclaw/config"
)

func agentIn(t *testing.T, files texts, id string) (*config.Config, config.Agent) {
	t.Helper()
	c := load(t, inHome(t, files, nil, ""))
	agent, err := c.Agent(id)
	if err != nil {
		t.Fatal(err)
	}
	return c, agent
}

func TestChain(t *testing.T) {
	const shared = `defaults: {model: {primary: "a/1", fallbacks: ["b/2"]}}`
	for _, tc := range []struct{ agents, id, want string }{
		{``, "", "[] false"},
		{`defaults: {model: " A/x/y "}`, "", "[a/x/y] false"},
		{`defaults: {model: {primary: "a/1", fallbacks: ["a/1"]}}`, "", "[a/1] true"},
		{`defaults: {model: {primary: "a/1", fallbacks: ["2", "b/3", "a/2"]}}`, "", "[a/1 a/2 b/3] true"},
		{`defaults: {model: {fallbacks: ["b/2"]}}`, "", "[openai/default b/2] true"},
		{`defaults: {model: {primary: "Fast", fallbacks: ["b/slow"]}, models: {"a/1": {alias: "fast"}, "b/2": {alias: "slow"}}}`, "", "[a/1 b/2] true"},
		{`defaults: {model: "sonnet", models: {"anthropic/claude-sonnet-5": {}}}`, "", "[anthropic/claude-sonnet-5] false"},
		{`defaults: {model: "1", models: {"a/1": {}}}`, "", "[a/1] false"},
		{`defaults: {model: "1", models: {"a/1": {}, "b/1": {}}}`, "", "[openai/1] false"},
		{`defaults: {model: {primary: "a/1@a:work", fallbacks: ["b/2@20251001", "c/3@q4_k_m@x"]}}`, "", "[a/1 b/2@20251001 c/3@q4_k_m] true"},
		{shared + `, entries: {x: {}, y: {model: "c/3"}}`, "", "[a/1 b/2] true"},
		{shared + `, entries: {x: {}, y: {model: "c/3"}}`, "Y", "[c/3] false"},
		{shared + `, list: [{id: "x"}, {id: "y", default: true, model: {fallbacks: ["c/3"]}}]`, "", "[a/1 c/3] true"},
		{shared + `, list: [{id: "x", model: {fallbacks: []}}]`, "x", "[a/1] false"},
	} {
		c, agent := agentIn(t, texts{"openclaw.json": "{agents: {" + tc.agents + "}}"}, tc.id)
		chain := c.Chain(agent)
		var names []string
		for _, m := range chain.Models {
			names = append(names, m.Name())
		}
		if got := fmt.Sprint(names, chain.HasFallbacks()); got != tc.want {
			t.Errorf("%s: got %s, want %s", tc.agents, got, tc.want)
		}
	}
}

func TestProvider(t *testing.T) {
	c, _ := agentIn(t, texts{"openclaw.json": `{
		models: {providers: {
			Mine: {baseUrl: "http://192.168.1.4:8000/v1", apiKey: "k", timeoutSeconds: 30, models: [{id: "odd", api: "anthropic-messages"}]},
			minimax: {api: "openai-completions"}}},
		auth: {
			profiles: {k: {provider: "openai", mode: "api_key"}, o: {provider: "openai", mode: "oauth"}, a: {provider: "anthropic"}, b: {provider: "anthropic"}},
			order: {anthropic: ["b", "k", "stored", "b"]}}}`}, "")
	for name, want := range map[string]string{
		"anthropic/x":  "anthropic-messages [b stored] key=false timeout=0 own=false",
		"openai/x":     "openai-responses [o k] key=false timeout=0 own=false",
		"openrouter/x": "openai-completions [] key=false timeout=0 own=false",
		"minimax/x":    "openai-completions [] key=false timeout=0 own=false",
		"ollama/x":     "ollama [] key=false timeout=0 own=true",
		"mine/x":       "openai-completions [] key=true timeout=30 own=true",
		"mine/odd":     "anthropic-messages [] key=true timeout=30 own=true",
	} {
		provider, id, _ := strings.Cut(name, "/")
		p, err := c.Provider(config.Model{Provider: provider, ID: id})
		var profiles []string
		for _, profile := range p.Profiles {
			profiles = append(profiles, profile.ID)
		}
		got := fmt.Sprintf("%s %v key=%t timeout=%v own=%t", p.API, profiles, p.InlineKey, p.TimeoutSeconds.Value, p.SelfHosted)
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, want)
		}
	}
}

func TestUnknownNamesAreErrors(t *testing.T) {
	c, agent := agentIn(t, texts{"openclaw.json": "{agents: {entries: {helper: {\nmodel: 'antropic/x'}}}}"}, "")
	_, noAgent := c.Agent("helpr")
	_, noModel := c.Model(agent, "haiku")
	_, noProvider := c.Provider(c.Chain(agent).Models[0])
	for want, err := range map[string]error{
		`there is no agent "helpr": did you mean`:                                   noAgent,
		`"haiku" is not a model`:                                                    noModel,
		`openclaw.json:2: there is no provider "antropic": did you mean anthropic?`: noProvider,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAPastedTokenIsNotRepeated(t *testing.T) {
	const token = "sk-ant-api03-Zk3J9xQ2mL8vB7nR4tY6wE1uI5oP0aSd"
	c, agent := agentIn(t, texts{"openclaw.json": "{}"}, "")
	_, noAgent := c.Agent(token)
	_, noModel := c.Model(agent, token)
	_, noProvider := c.Provider(config.Model{Provider: token})
	for _, err := range []error{noAgent, noModel, noProvider} {
		if err == nil || strings.Contains(err.Error(), token) {
			t.Errorf("got %v", err)
		}
	}
}
