//go:build dev

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// mockProvider is one that the recorder serves.
type mockProvider struct {
	name     string
	models   string
	wordings string
	// api is set for one that is not built in, or that the config has to describe.
	api string
}

var mockProviders = []mockProvider{
	{name: "anthropic", models: "claude-sonnet-4-5 claude-haiku-4-5", wordings: "400:extra 400:spend 401:expired 403:org 429:extra"},
	{name: "openai", models: "gpt-5.5", wordings: "400:plan 401:expired 429:usage 429:usage 503:busy"},
	{name: "minimax", models: "MiniMax-M2.7", wordings: "401:key 429:rate 429:usage 500:credits 500:internal 529:busy"},
	{name: "openrouter", models: "qwen/qwen3-coder deepseek/deepseek-chat",
		wordings: "400:upstream 401:key 402:credits 402:afford 403:spend 404:model 429:rate 429:daily 429:upstream 502:upstream"},
	{name: "google", models: "gemini-2.5-flash gemini-2.5-pro",
		wordings: "400:key 400:region 404:model 429:rate 429:daily 429:plain 500:internal 503:busy 504:deadline"},
	{name: "ollama", models: "kimi-k2.5:cloud", api: "ollama",
		wordings: "400:tools 401:key 404:model 429:usage 500:memory 500:internal 503:busy"},
	{name: "deepseek", models: "deepseek-chat", api: "openai-completions", wordings: "400:model 401:key 402:credits 503:busy"},
	{name: "zai", models: "glm-4.7", api: "openai-completions", wordings: "429:busy 429:credits 429:plan 429:rate 429:usage"},
	{name: "moonshot", models: "kimi-k2.5", api: "openai-completions", wordings: "401:key 429:busy 429:credits 429:daily 429:rate"},
	{name: "proxy", models: "large small", api: "anthropic-messages", wordings: "429:plain 429:quota 400:billing"},
}

const commonFaults = "429 429 429:body=quota 529 503 500 401 402 404 400 ECONNRESET ECONNREFUSED timeout"

// randomConversation makes one to three turns that mix providers, logins and late faults.
func randomConversation(r *rand.Rand, id string) turnCase {
	c := turnCase{ID: id, Operation: "run", Entry: pick(r, "", "chat", "chat"), Draw: pick(r, 0, 0.999, float64(r.IntN(1000))/1000)}
	var chain []string
	var providers []mockProvider
	for range pick(r, 1, 2, 2, 2, 2, 3) {
		p := pick(r, slices.Concat(mockProviders, mockProviders[:2], mockProviders[:1], providers, providers)...)
		chain = append(chain, p.name+"/"+pick(r, strings.Fields(p.models)...))
		if !slices.Contains(providers, p) {
			providers = append(providers, p)
			c.addMockProvider(r, p)
		}
	}
	model := &c.Config.Agents.Defaults.Model
	c.Channel, model.Primary, model.Fallbacks = providers[0].name, chain[0], chain[1:]
	// Each request costs the recorder a third of a second, so long runs of retries are kept rare.
	c.Settings.Retry.Provider.MaxRetries = pick(r, nil, new(0), new(0), new(0), new(1), new(1), new(1), new(2))
	if later := pick(r, 0, 1, 1, 2, 2); later > 0 {
		c.TurnsAtMs = []int{0}
		for range later {
			c.TurnsAtMs = append(c.TurnsAtMs, c.TurnsAtMs[len(c.TurnsAtMs)-1]+1000*pick(r, 1+r.IntN(25), 1+r.IntN(70), 1+r.IntN(700)))
		}
	}
	steps := []string{c.randomStep(r, providers[0])}
	for range pick(r, 0, 1, 1, 2) {
		steps = append(steps, c.randomStep(r, pick(r, providers...)))
	}
	c.Script = strings.Join(steps, " ")
	return c
}

func (c *turnCase) addMockProvider(r *rand.Rand, p mockProvider) {
	mode, ordered := "api_key", r.IntN(4) > 0
	if p.name == "openai" {
		mode = pick(r, "api_key", "oauth")
	}
	profiles := pick(r, 0, 1, 1, 2)
	for i := range profiles {
		if p.name == "anthropic" {
			mode = pick(r, "api_key", "token", "oauth")
		}
		c.addProfile(p.name, i, mode, ordered)
	}
	var entry provider
	if profiles == 0 && (p.api != "" || r.IntN(3) == 0) {
		entry.APIKey = "fake-key-env"
	}
	if p.api != "" {
		entry.API, entry.BaseURL = p.api, "https://provider.test"
		for id := range strings.FieldsSeq(p.models) {
			entry.Models = append(entry.Models, map[string]string{"id": id, "name": id})
		}
	}
	c.setProvider(p.name, entry)
}

// randomStep makes a fault in p's words.
func (c *turnCase) randomStep(r *rand.Rand, p mockProvider) string {
	step := pick(r, pick(r, strings.Fields(commonFaults)...), strings.Replace(pick(r, strings.Fields(p.wordings)...), ":", ":body=", 1))
	if strings.HasPrefix(step, "429") {
		step += pick(r, "", "", ":retry-after=none", fmt.Sprint(":retry-after=", r.IntN(130)))
	}
	switch after := pick(r, "", "", "", "", "", "start", "text", "tool", "tool", "read"); {
	case after == "" || step == "ECONNREFUSED":
	case after == "start" || after == "text":
		step = pick(r, step, step, step, "eof", "socket-closed") + ":after=" + after
	default:
		step += ":after=" + after
	}
	switch {
	case slices.Contains(c.StoredProfiles, p.name+":b") && r.IntN(2) == 0:
		step += ":profile=a:on=" + p.name
	case r.IntN(4) > 0:
		step += ":on=" + p.name
	}
	return step + pick(r, "", fmt.Sprint("x", 2+r.IntN(3)), fmt.Sprintf("@%ds", 1+r.IntN(100)), fmt.Sprintf("@%dm", 1+r.IntN(20)))
}
