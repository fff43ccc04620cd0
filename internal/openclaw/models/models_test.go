package models_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/models"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

func resolver(t *testing.T, text, version, agentID string, vars map[string]string) (models.Resolver, config.Agent) {
	t.Helper()
	files := map[string]string{"openclaw.json": text}
	c, err := config.Loader{Env: config.Ambient(testkit.Variables(vars), "")}.WithTexts(files).LoadFile("openclaw.json")
	if err != nil {
		t.Fatal(err)
	}
	agent, err := c.Agent(agentID)
	if err != nil {
		t.Fatal(err)
	}
	target, _ := release.Parse(version, release.FromFlag)
	return models.For(c, target), agent
}

func TestRecordedChains(t *testing.T) {
	type recording struct {
		ID, OpenClaw string
		Config       json.RawMessage
		Env          map[string]string
		Want         struct{ Chain []string }
	}
	for _, c := range testkit.Recorded[recording](t, "chains") {
		r, agent := resolver(t, string(c.Config), c.OpenClaw, "", c.Env)
		var got []string
		for _, m := range r.Chain(agent).Models {
			got = append(got, strings.TrimSuffix(m.Name()+" in "+r.Runtime(agent, m).Name, " in "))
		}
		if !slices.Equal(got, c.Want.Chain) {
			t.Errorf("%s on %s: got %q, want %q", c.ID, c.OpenClaw, got, c.Want.Chain)
		}
	}
}

func TestChain(t *testing.T) {
	const shared = `defaults: {model: {primary: "a/1", fallbacks: ["b/2"]}}`
	for _, tc := range []struct{ agents, id, want string }{
		{`defaults: {model: " A/x/y "}`, "", "[a/x/y] false"},
		{`defaults: {model: {primary: "a/1", fallbacks: ["a/1"]}}`, "", "[a/1] true"},
		{`defaults: {model: {primary: "a/1", fallbacks: ["2", "b/3", "a/2"]}}`, "", "[a/1 a/2 b/3] true"},
		{`defaults: {model: {primary: "Fast", fallbacks: ["b/slow"]}, models: {"a/1": {alias: "fast"}, "b/2": {alias: "slow"}}}`, "",
			"[a/1 b/2] true"},
		{`defaults: {model: "1", models: {"a/1": {}}}`, "", "[a/1] false"},
		{`defaults: {model: "1", models: {"a/1": {}, "b/1": {}}}`, "", "[openai/1] false"},
		{`defaults: {model: {primary: "a/1@a:work", fallbacks: ["b/2@20251001", "c/3@q4_k_m@x"]}}`, "", "[a/1 b/2@20251001 c/3@q4_k_m] true"},
		{shared + `, entries: {x: {}, y: {model: "c/3"}}`, "", "[a/1 b/2] true"},
		{shared + `, entries: {x: {}, y: {model: "c/3"}}`, "Y", "[c/3] false"},
		{shared + `, list: [{id: "x"}, {id: "y", default: true, model: {fallbacks: ["c/3"]}}]`, "", "[a/1 c/3] true"},
		{shared + `, list: [{id: "x", model: {fallbacks: []}}]`, "x", "[a/1] false"},
	} {
		r, agent := resolver(t, "{agents: {"+tc.agents+"}}", release.Latest, tc.id, nil)
		chain := r.Chain(agent)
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
	r, _ := resolver(t, `{
		models: {providers: {
			Mine: {baseUrl: "http://192.168.1.4:8000/v1", apiKey: "k", timeoutSeconds: 30, models: [{id: "odd", api: "anthropic-messages"}]},
			minimax: {api: "openai-completions"}, vllm: {baseUrl: "http://gpu:8000/v1"}}},
		auth: {
			profiles: {k: {provider: "openai", mode: "api_key"}, o: {provider: "openai", mode: "oauth"},
				a: {provider: "anthropic"}, b: {provider: "anthropic"}},
			order: {anthropic: ["b", "k", "stored", "b"]}}}`, release.Latest, "", nil)
	for name, want := range map[string]string{
		"anthropic/x":                  "anthropic-messages [b stored] key=false timeout=0 host=0",
		"openai/x":                     "openai-chatgpt-responses [o k] key=false timeout=0 host=0",
		"openrouter/x":                 "openai-completions [] key=false timeout=0 host=0",
		"github-copilot/claude-opus-5": "anthropic-messages [] key=false timeout=0 host=0",
		"minimax/x":                    "openai-completions [] key=false timeout=0 host=0",
		"vllm/x":                       "openai-completions [] key=false timeout=0 host=1",
		"ollama/x":                     "ollama [] key=false timeout=0 host=2",
		"ollama/x:cloud":               "ollama [] key=false timeout=0 host=0",
		"mine/x":                       "openai-completions [] key=true timeout=30 host=2",
		"mine/odd":                     "anthropic-messages [] key=true timeout=30 host=2",
	} {
		provider, id, _ := strings.Cut(name, "/")
		p, err := r.Provider(models.Model{Provider: provider, ID: id})
		var profiles []string
		for _, profile := range p.Profiles {
			profiles = append(profiles, profile.ID)
		}
		seconds, _ := p.Timeout.AsNumber()
		got := fmt.Sprintf("%s %v key=%t timeout=%v host=%d", p.API, profiles, p.InlineKey, seconds, p.Host)
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, want)
		}
	}
}

func TestCodexIsCertainOnlyWithItsPlugin(t *testing.T) {
	for plugins, want := range map[string]models.Runtime{
		`{}`:                                   {Name: models.Codex, IfInstalled: true},
		`{entries: {codex: {enabled: true}}}`:  {Name: models.Codex},
		`{entries: {codex: {enabled: false}}}`: {},
		`{allow: ["telegram"]}`:                {},
		`{deny: ["codex"]}`:                    {},
	} {
		r, agent := resolver(t, "{plugins: "+plugins+"}", release.Latest, "", nil)
		if got := r.Runtime(agent, r.Chain(agent).Models[0]); got != want {
			t.Errorf("%s: got %+v, want %+v", plugins, got, want)
		}
	}
}

func TestUnknownNamesAreErrors(t *testing.T) {
	const token = "123456789:AAH3k2j4h5g6f7d8s9a0qwertyuiopasdfg"
	r, agent := resolver(t, "{agents: {entries: {helper: {\nmodel: 'antropic/x'}}}}", release.Latest, "", nil)
	_, noModel := r.Model(agent, "haiku")
	_, noProvider := r.Provider(r.Chain(agent).Models[0])
	_, secretModel := r.Model(agent, token)
	_, secretProvider := r.Provider(models.Model{Provider: token})
	for want, err := range map[string]error{
		`"haiku" is not a model`: noModel,
		`openclaw.json:2: there is no provider "antropic": did you mean anthropic?`: noProvider,
		"is not a model":       secretModel,
		"there is no provider": secretProvider,
	} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(strings.ToLower(err.Error()), "aah3k") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
